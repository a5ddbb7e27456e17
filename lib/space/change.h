/* Takes a map from one space or basis to another, on faces that are already chosen. */
#ifndef NMTI_SPACE_CHANGE_H
#define NMTI_SPACE_CHANGE_H

#include "mesh/surface.h"
#include "normal/map.h"

/* Surfaces that all have UVs. */
typedef struct nmti_surfaces {
    const nmti_surface *items;
    size_t count;
} nmti_surfaces;

typedef struct nmti_change_side {
    nmt_space space;
    nmti_surfaces surfaces; /* with the tangents of this side's basis */
    nmt_frame frame;
} nmti_change_side;

typedef struct nmti_change {
    nmti_change_side from, to;
    bool other_mesh; /* else both sides have the same triangles. Tangent to tangent only. */
    nmti_surfaces neighbours; /* faces that were not chosen, and that padding may have to avoid */
    int udim;                 /* the map's tile, or 0 */
    nmt_axes object_axes;     /* zero: found when reading, and the identity when writing */
    nmt_axes usual_axes;      /* if not zero, used where the axes cannot be found */
    int32_t padding;          /* texels */
    bool overlap_first;
    nmti_vec3 background; /* of an object or world map */
} nmti_change;

/* A tangent-space map comes and goes as `gl`. `axes_read` is set if an object or world map is read.
 */
bool nmti_map_change_space(nmti_map *map, const nmti_change *change, nmt_axes *axes_read);

#endif
