/* TIFF is read by libtiff's strip, tile and scanline calls. Its RGBA calls would premultiply. */
#ifndef NMTI_IMAGE_TIFF_CODEC_H
#define NMTI_IMAGE_TIFF_CODEC_H

#include "image/format.h"
#include "image/orientation.h"
#include "image/tiff/directory.h"

#include <tiffio.h>

/* One thread at a time may use it. Errors, and warnings of lost data, fail the task. */
typedef struct nmti_tiff_handle {
    TIFF *tiff;
    nmti_task *task;
    nmti_bytes input;
    uint64_t at;
    bool claims_too_much; /* libtiff has declined to allocate more than the file could fill */
} nmti_tiff_handle;

typedef enum nmti_tiff_access {
    NMTI_TIFF_HEADERS, /* unmapped, so that no read past the end goes unseen */
    NMTI_TIFF_TEXELS,
} nmti_tiff_access;

nmti_tiff_handle *nmti_tiff_open_input(nmti_picture *picture, nmti_tiff_access access);

/* For a call that failed, perhaps without a message. Evaluates to false. */
bool nmti_tiff_corrupt(nmti_task *task, const char *cause);

typedef struct nmti_tiff_file {
    nmti_layout stored;
    nmti_orientation orientation;
    uint16_t bits, sample_format, samples, photometric, compression, predictor;
    bool planar, tiled;
    uint32_t chunk_width, chunk_height; /* of a strip or tile */
    const uint16_t *palette[3];
    uint16_t alpha_kind; /* EXTRASAMPLE_* */
    nmti_bytes description;
    nmti_tiff_directory kept; /* the other fields that pass on to a TIFF output */
} nmti_tiff_file;

/* Fills `description` and `kept`, and the picture's metadata from them. */
bool nmti_tiff_read_fields(nmti_picture *picture, nmti_tiff_file *file);

/* True unless the stored samples are already those of the picture. */
bool nmti_tiff_needs_converting(const nmti_tiff_file *file);

/* Turns `count` samples as libtiff gives them into the picture's type. An index becomes three. */
void nmti_tiff_convert(const nmti_tiff_file *file, const uint8_t *from, size_t count, void *to);

bool nmti_tiff_open(nmti_picture *picture);
bool nmti_tiff_read(nmti_picture *picture, nmti_stream *stream);
bool nmti_tiff_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts);

#endif
