/* What a normal map says about its surface: heights, ambient occlusion and curvature. Each is a
 * planar image of one channel, with NaN in the holes. Lengths are in texels. */
#ifndef NMTI_NORMAL_RELIEF_RELIEF_H
#define NMTI_NORMAL_RELIEF_RELIEF_H

#include "normal/held_map.h"
#include "normal/relief/multigrid.h"

/* An OpenGL tangent-space map, and which of its texels are neighbours. Background and NaN are
 * holes. */
typedef struct nmti_relief_source {
    nmti_task *task;
    nmti_held_map map;
    nmti_vec2 flat;          /* the X and Y that stand for no slope */
    nmt_edge edges[2];       /* across and down; never AUTO */
    const uint32_t *islands; /* NULL, or for each texel its UV island, and 0 outside them */
} nmti_relief_source;

/* Given the map, fills `flat` and `edges`. */
void nmti_settle_source(nmti_relief_source *source, nmt_edge edge);

/* Makes the finest level: an edge between each two neighbours, with the rise along it. */
bool nmti_level_from_slopes(const nmti_relief_source *source, nmti_level *level);

/* After the solver: restores the fine detail that a rise between two texels averages away. */
bool nmti_sharpen_heights(nmti_multigrid *grid);

/* Then: puts each island's mean height at 0, and NaN in the holes. */
bool nmti_centre_islands(nmti_multigrid *grid);

/* Fills the finest level's `sources` with a value that differs from island to island. */
bool nmti_number_islands(nmti_multigrid *grid);

/* Mean curvature, positive where the surface is convex. */
bool nmti_curvature_of(const nmti_relief_source *source, nmti_image *curvature);

/* The cosine-weighted share of the sky that each texel sees. Only its own island hides any, and
 * only within `distance`. `islands` is NULL if there is one island with no holes. */
bool nmti_occlusion_of(const nmti_relief_source *source, const nmti_image *heights,
                       const nmti_image *islands, float distance, nmti_image *open);

#endif
