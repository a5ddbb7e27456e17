/* What the files of the PNG format share. */
#ifndef NMTI_IMAGE_PNG_CODEC_H
#define NMTI_IMAGE_PNG_CODEC_H

#include "image/format.h"

/* The bits of a colour type. */
enum {
    NMTI_PNG_PALETTE = 1,
    NMTI_PNG_COLOUR = 2,
    NMTI_PNG_ALPHA = 4,
};

#define NMTI_PNG_HEADER_SIZE 13

/* A picture's decoder. */
typedef struct nmti_png_file {
    uint8_t depth, colour_type;
    bool interlaced, has_palette, has_transparency;
    size_t data_offset, data_end; /* of the run of IDAT chunks */
    size_t data_size;
    struct nmti_png_chunk *kept; /* checked, to pass on to a PNG output */
    size_t kept_count;
} nmti_png_file;

bool nmti_png_open(nmti_picture *picture);

/* The tuned path: 8 and 16 bits, without palette, transparency chunk or interlacing. */
bool nmti_png_read_plain(nmti_picture *picture, nmti_stream *stream);

/* Every other PNG, by libpng. */
bool nmti_png_read_expanded(nmti_picture *picture, nmti_stream *stream);

bool nmti_png_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts);

/* The image data (IDAT) chunks alone, not interlaced. */
bool nmti_png_write_data(nmti_stream *stream, nmti_output *output, bool compress_best);

#endif
