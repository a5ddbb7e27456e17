/* WebP, by libwebp, which works on whole images. */
#ifndef NMTI_IMAGE_WEBP_CODEC_H
#define NMTI_IMAGE_WEBP_CODEC_H

#include "image/format.h"

bool nmti_webp_open(nmti_picture *picture);
bool nmti_webp_decode(nmti_picture *picture, nmti_image *image);
bool nmti_webp_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts);

#endif
