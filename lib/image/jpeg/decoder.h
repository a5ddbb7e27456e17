/* What the parts of the JPEG reader share. */
#ifndef NMTI_IMAGE_JPEG_DECODER_H
#define NMTI_IMAGE_JPEG_DECODER_H

#include "image/jpeg/codec.h"
#include "image/orientation.h"

#define NMTI_JPEG_EXIF (JPEG_APP0 + 1)

typedef struct nmti_jpeg_file {
    nmti_layout stored;
    nmti_orientation orientation;
    uint32_t interval_rows;  /* 0 unless restart markers cut it into rows that are independent */
    size_t *interval_starts; /* and one more, after the end marker */
} nmti_jpeg_file;

/* Calls to libjpeg need a setjmp() on `errors.escape` first. */
typedef struct nmti_jpeg_decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_progress_mgr progress;
    nmti_jpeg_errors errors;
    nmti_input input;
    size_t evicted;
} nmti_jpeg_decoder;

/* Reads the header, keeping comments and EXIF if asked. Lasts as long as the task. */
nmti_jpeg_decoder *nmti_jpeg_begin_decoder(nmti_task *task, nmti_input input, bool with_markers);

#endif
