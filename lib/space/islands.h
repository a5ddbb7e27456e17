/* Which UV island each texel of a map belongs to. */
#ifndef NMTI_SPACE_ISLANDS_H
#define NMTI_SPACE_ISLANDS_H

#include "space/atlas.h"

/* A number for each texel, row by row; 0 where there is no face. Faces that share a corner, in
 * space and on the map, are one island, whatever their materials. So are faces that lie on each
 * other, as mirrored halves do. */
uint32_t *nmti_atlas_islands(nmti_task *task, const nmti_atlas *atlas);

#endif
