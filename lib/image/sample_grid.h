/* A few thousand texels from all over a picture: enough to tell what kind of picture it is. */
#ifndef NMTI_IMAGE_SAMPLE_GRID_H
#define NMTI_IMAGE_SAMPLE_GRID_H

#include "image/stream.h"

/* Patches lie on JPEG's grid of blocks, and show how neighbouring texels differ. */
#define NMTI_PATCH_SIDE 8u
#define NMTI_PATCH_TEXELS ((size_t)NMTI_PATCH_SIDE * NMTI_PATCH_SIDE)

typedef struct nmti_sample {
    nmti_layout layout;     /* of the picture */
    uint32_t columns, rows; /* one texel is taken from each cell of this grid */
    uint8_t *stored;        /* the texels as the picture has them */
    size_t count;
    uint32_t patch_columns, patch_rows; /* a coarser grid, with one patch from each cell */
    size_t patch_count;                 /* their texels follow the first `count`, row by row */
    bool is_complete;
    float *channel[4]; /* red, green, blue and alpha; integers as 0..1 */
} nmti_sample;

/* Has `sample` filled when the stream of stored samples has run. */
bool nmti_sample_stream(nmti_sample *sample, nmti_stream *stream);

/* Fills `sample` now. */
bool nmti_sample_image(nmti_sample *sample, nmti_task *task, const nmti_image *image);

#endif
