/* Triangles that are clipped to a view, projected, and sorted into strips of its picture. */
#ifndef NMTI_RENDER_DRAWING_H
#define NMTI_RENDER_DRAWING_H

#include "render/view.h"
#include "space/raster.h"

/* Rows of pixels whose samples stay in a core's cache. */
#define NMTI_STRIP_ROWS 4

/* Where a pixel is sampled. Each sample has a column and a row of the pixel to itself, so a picture
 * is rasterised with `count` rows for each row of pixels, each of them shifted sideways. */
typedef struct nmti_sampling {
    int count;
    nmti_vec2 offsets[NMT_MAX_SAMPLES]; /* from the pixel's centre, from the top down */
} nmti_sampling;

nmti_sampling nmti_sampling_of(int count);

/* X is in pixels and Y in rows of samples. Z is 1 / depth, which is linear in both. */
typedef struct nmti_projected {
    nmti_vec3 corners[3];
    int32_t tag;
} nmti_projected;

typedef struct nmti_drawing {
    nmti_task *task;
    nmti_view view;
    const nmti_sampling *sampling;
    nmti_projected *triangles;
    size_t count, capacity;
    nmti_bins strips;
    size_t fullest_strip;
} nmti_drawing;

/* A corner in homogeneous form: at (x, y) / depth in the picture, with an inverse depth of weight /
 * depth. */
typedef struct nmti_clip_point {
    double x, y, depth, weight;
} nmti_clip_point;

/* The place `v / weight` in scene space. With a weight of 0 it is infinitely far along `v`. */
static inline nmti_clip_point nmti_clip_point_of(const nmti_view *view, nmti_vec3 v, float weight)
{
    nmti_vec3 p = nmti_view_parts(view, nmti_sub(v, nmti_scale(view->eye, weight)));
    double focal = view->focal;
    return (nmti_clip_point){focal * p.x + 0.5 * view->width * p.z,
                             0.5 * view->height * p.z - focal * p.y, p.z, weight};
}

void nmti_drawing_begin(nmti_drawing *drawing, nmti_task *task, const nmti_view *view,
                        const nmti_sampling *sampling);

/* Keeps the part that is in view. Triangles that share corners stay watertight. */
bool nmti_drawing_add(nmti_drawing *drawing, const nmti_clip_point corners[3], int32_t tag);

bool nmti_drawing_sort(nmti_drawing *drawing);

void nmti_drawing_release(nmti_drawing *drawing);

/* The samples of one strip: rows that are `pitch` apart, with room for a whole vector after each.
 */
typedef struct nmti_strip {
    uint32_t number;
    size_t pitch;
    float *inverse_depth; /* 0 where nothing is seen */
    int32_t *seen;        /* the triangle's place in the strip's list, plus 1; or 0 */
} nmti_strip;

static inline nmti_interval nmti_strip_rows(const nmti_drawing *drawing, uint32_t strip)
{
    uint32_t first = strip * NMTI_STRIP_ROWS;
    uint32_t end = NMTI_MIN(first + NMTI_STRIP_ROWS, drawing->view.height);
    int32_t samples = drawing->sampling->count;
    return (nmti_interval){(int32_t)first * samples, (int32_t)end * samples};
}

/* Draws over what the strip holds, keeping the nearest. `seen` may be NULL. */
typedef void nmti_draw_nearest_fn(const nmti_drawing *drawing, const nmti_strip *strip);
NMTI_DECLARE_KERNEL(nmti_draw_nearest);

/* Adds to `counts`, which are laid out as the strip. With a `bias`, each triangle adds its tag,
 * signed by its winding, where it is no nearer than what is seen times that bias. With a bias of 0
 * it adds 1 wherever it lies. */
typedef void nmti_draw_counts_fn(const nmti_drawing *drawing, const nmti_strip *strip, float bias,
                                 int32_t *counts);
NMTI_DECLARE_KERNEL(nmti_draw_counts);

#endif
