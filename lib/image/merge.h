/* Puts an image together from single channels of others. */
#ifndef NMTI_IMAGE_MERGE_H
#define NMTI_IMAGE_MERGE_H

#include "image/stream.h"

typedef struct nmti_merged_channel {
    const nmti_image *image; /* interleaved; NULL for black */
    uint8_t channel;
    bool inverted;
} nmti_merged_channel;

/* Begins a stream as large as the largest image, to which the others are stretched. It has 8 bits
 * if they all do, and otherwise 16. At least one channel has an image, and all must last until the
 * stream has run. */
bool nmti_stream_merged(nmti_stream *stream, nmti_task *task, const nmti_merged_channel *channels,
                        uint32_t count);

#endif
