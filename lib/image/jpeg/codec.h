/* JPEG, by libjpeg-turbo's scanline calls. */
#ifndef NMTI_IMAGE_JPEG_CODEC_H
#define NMTI_IMAGE_JPEG_CODEC_H

#include "image/format.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

#define NMTI_JPEG_MARKER 0xff
#define NMTI_JPEG_RESTART_NUMBERS 8

/* Some encoders pad a scan with a few bytes. More than this means that the data is damaged. */
#define NMTI_JPEG_MAX_PADDING 16

/* Fails the task and jumps to `escape` at an error, or at damage that libjpeg would ignore. */
typedef struct nmti_jpeg_errors {
    struct jpeg_error_mgr manager;
    nmti_task *task;
    jmp_buf escape;
} nmti_jpeg_errors;

struct jpeg_error_mgr *nmti_jpeg_errors_begin(nmti_jpeg_errors *errors, nmti_task *task);

bool nmti_jpeg_open(nmti_picture *picture);
bool nmti_jpeg_read(nmti_picture *picture, nmti_stream *stream);
bool nmti_jpeg_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts);

#endif
