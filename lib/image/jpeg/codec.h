/* JPEG, by libjpeg-turbo's scanline calls. */
#ifndef NMTI_IMAGE_JPEG_CODEC_H
#define NMTI_IMAGE_JPEG_CODEC_H

#include "image/format.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

#define NMTI_JPEG_MARKER 0xff
#define NMTI_JPEG_MARKER_SIZE 2
#define NMTI_JPEG_START_OF_SCAN 0xda
#define NMTI_JPEG_RESTART_NUMBERS 8

/* Some encoders pad a scan with a few bytes. More are what is left after a damaged code. */
#define NMTI_JPEG_MOST_PADDING 16

/* Fails the task and jumps to `escape` at an error, or at damage that libjpeg would paper over. */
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
