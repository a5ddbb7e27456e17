/* Several streams read in step, for a stage that needs the same rows of each. While one thread
 * decodes a band of one, another can decode a band of the next. */
#ifndef NMTI_IMAGE_STREAM_SIDE_H
#define NMTI_IMAGE_STREAM_SIDE_H

#include "image/stream.h"

typedef struct nmti_side {
    nmti_layout layout;
    uint8_t **rows;     /* by y. A row is valid, and may be changed, until its band is done. */
    atomic_bool failed; /* the task's error may be this side's */
} nmti_side;

/* Makes `stream` run the steps of `source`, and keep their rows. Sides come before the stream's
 * own steps, of which the first must yield. The stream may be wider and higher than a side.
 * The last side's rows need no copy, so only that first step may use them. */
nmti_side *nmti_stream_add_side(nmti_stream *stream, const nmti_stream *source, bool is_last);

#endif
