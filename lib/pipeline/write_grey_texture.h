/* A grey image, such as height or roughness, as BC4. Its samples are not taken for vectors. */
#ifndef NMTI_PIPELINE_WRITE_GREY_TEXTURE_H
#define NMTI_PIPELINE_WRITE_GREY_TEXTURE_H

#include "image/texture/writer.h"

/* Gives a writer that has begun all its levels, from interleaved samples. NMT_ERR_LOSS if they are
 * not grey. Alpha is ignored. */
bool nmti_write_grey_levels(nmti_texture_writer *writer, nmti_stream *stream);

#endif
