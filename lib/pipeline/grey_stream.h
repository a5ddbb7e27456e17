/* Makes a picture of a quantity that has holes. */
#ifndef NMTI_PIPELINE_GREY_STREAM_H
#define NMTI_PIPELINE_GREY_STREAM_H

#include "image/stream.h"

typedef struct nmti_grey_image {
    nmti_image image;   /* planar, with one channel; NaN is a hole */
    float black, range; /* with no range, everything is mid-grey */
    float empty;        /* the value far inside a hole */
    bool has_holes;
} nmti_grey_image;

/* Begins a planar stream, with black at 0 and white at 1. Islands are padded, so that filtering
 * does not draw on the holes. The texels must last until the stream has run. */
bool nmti_stream_from_grey(nmti_stream *stream, nmti_task *task, nmti_grey_image grey);

#endif
