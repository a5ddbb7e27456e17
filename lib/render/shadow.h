/* What each method prepares for one light. The model casts shadows; the ground does not. */
#ifndef NMTI_RENDER_SHADOW_H
#define NMTI_RENDER_SHADOW_H

#include "render/batch.h"
#include "render/drawing.h"

/* The widest that a shadow's edge is blurred to either side, in texels of its map. */
#define NMTI_WIDEST_BLUR 24
#define NMTI_SEARCH_TAPS 12
#define NMTI_BLUR_TAPS 32

/* The model's inverse depth as a light sees it: in one view, or in six if the light is close. */
typedef struct nmti_shadow_map {
    int view_count;
    nmti_view views[6];
    float *inverse_depth[6];
    size_t pitch;
    float softness; /* texels of blur for each unit of inverse depth between caster and receiver */
    nmti_vec2 search[NMTI_SEARCH_TAPS], blur[NMTI_BLUR_TAPS]; /* spread over the unit disc */
} nmti_shadow_map;

bool nmti_shadow_map_build(nmti_task *task, const nmti_scene *scene, const nmti_view *camera,
                           nmti_vec3 light, nmti_shadow_map *map);

/* Multiplies NMTI_PLANE_UNSHADOWED by the share of the light that each fragment sees. */
typedef void nmti_filter_shadow_fn(const nmti_shadow_map *map, nmti_batch *batch);
NMTI_DECLARE_KERNEL(nmti_filter_shadow);

/* The sides of the model's triangles, grouped by the places that they join. */
typedef struct nmti_edges {
    size_t triangle_count, place_count;
    nmti_vec3 *points; /* of each place; vertices at one position have one place */
    uint32_t *places;  /* of each corner */
    nmti_bins sides;   /* by their lower place. A side has the number of its first corner. */
} nmti_edges;

bool nmti_edges_find(nmti_task *task, const nmti_scene *scene, nmti_edges *edges);

/* Adds the boundary of the space in shadow to a drawing for nmti_draw_counts(), and sorts it. */
bool nmti_draw_shadow_volume(nmti_drawing *drawing, const nmti_edges *edges, nmti_vec3 light);

#endif
