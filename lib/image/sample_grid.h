/* A few thousand texels from all over a picture: enough to tell what kind of picture it is. */
#ifndef NMTI_IMAGE_SAMPLE_GRID_H
#define NMTI_IMAGE_SAMPLE_GRID_H

#include "image/stream.h"

typedef struct nmti_sample {
    nmti_layout layout;     /* of the picture */
    uint32_t columns, rows; /* one texel is taken from each cell of this grid */
    uint8_t *stored;        /* the texels as the picture has them */
    size_t count;
    bool is_complete;
    float *channel[4];               /* red, green, blue and alpha; integers as 0..1 */
    const struct nmti_cloud *as_rgb; /* what nmti_cloud_of() gives for plain rgb; may be NULL */
} nmti_sample;

/* Has `sample` filled when the stream of stored samples has run. */
bool nmti_sample_stream(nmti_sample *sample, nmti_stream *stream);

/* Fills `sample` now. */
bool nmti_sample_image(nmti_sample *sample, nmti_task *task, const nmti_image *image);

#endif
