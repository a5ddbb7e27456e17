/* The mesh side of a conversion: from one space or basis to another. */
#ifndef NMTI_JOBS_CONVERT_SPACE_H
#define NMTI_JOBS_CONVERT_SPACE_H

#include "space/change.h"

typedef struct nmti_space_change nmti_space_change;

/* Checks `opts->mesh`, loads the meshes, chooses the faces and makes their tangents. The frames of
 * `opts->from` and `opts->output.to` are used where a basis names none. */
nmti_space_change *nmti_space_change_prepare(nmti_task *task, const nmt_convert_opts *opts);

/* Takes a map in `from_space` (`gl`, if tangent) to `to_space` (the same). `udim` is the tile's
 * number, or 0. `object_axes` is set if an object or world map is read. */
bool nmti_space_change_apply(nmti_space_change *change, nmti_map *map, int udim,
                             nmt_axes *object_axes);

/* The faces that the map is read for. */
nmti_surfaces nmti_space_change_faces(const nmti_space_change *self);

#endif
