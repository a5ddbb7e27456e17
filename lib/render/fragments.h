/* One strip on its way from samples to pixels. */
#ifndef NMTI_RENDER_FRAGMENTS_H
#define NMTI_RENDER_FRAGMENTS_H

#include "render/renderer.h"

/* The samples of a pixel that see one triangle, and are hidden from the same lights. */
typedef struct nmti_fragment {
    float x, y;       /* their mean place */
    float share;      /* of the pixel */
    uint32_t pixel;   /* its index in `sums`, for the first plane */
    int32_t shadows;  /* a bit for each of those lights */
    uint32_t earlier; /* the triangle's fragment before this one, or 0 */
} nmti_fragment;

/* A row of `sums` has three planes for the pass, and then this one. */
#define NMTI_COVERAGE_PLANE 3
#define NMTI_SUM_PLANES 4

typedef struct nmti_framebuffer {
    const nmti_renderer *renderer;
    nmti_strip strip;
    int32_t *shadows;         /* for each sample; NULL if no stencil is drawn */
    nmti_fragment *fragments; /* from 1 */
    uint32_t *latest;         /* for each value of `strip.seen`: its last fragment, or 0 */
    float *sums;              /* planes that are `strip.pitch` apart, for each row of pixels */
    nmti_batch *batch;
} nmti_framebuffer;

/* Fills `fragments` and `latest`, which is all zero. */
typedef void nmti_find_fragments_fn(const nmti_framebuffer *framebuffer);
NMTI_DECLARE_KERNEL(nmti_find_fragments);

/* Adds every fragment's share of the pass to `sums`. */
typedef void nmti_shade_fragments_fn(const nmti_framebuffer *framebuffer);
NMTI_DECLARE_KERNEL(nmti_shade_fragments);

/* Fills NMTI_PLANE_RESULT from the interpolated planes, which hold whole vectors. */
typedef void nmti_shade_batch_fn(const nmti_renderer *renderer, const nmti_object *object,
                                 nmti_batch *batch);
NMTI_DECLARE_KERNEL(nmti_shade_batch);

/* Turns one row of sums into three planes: linear colours, or the pass as its type stores it. */
typedef void nmti_resolve_row_fn(const nmti_renderer *renderer, const float *sums, float *row);
NMTI_DECLARE_KERNEL(nmti_resolve_row);

#endif
