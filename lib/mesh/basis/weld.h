/* Which vertices are the same, by value. */
#ifndef NMTI_MESH_BASIS_WELD_H
#define NMTI_MESH_BASIS_WELD_H

#include "mesh/basis/basis.h"

/* For each vertex, the first with the same position, and the same normal and UV if the mesh has
 * those. */
uint32_t *nmti_weld(nmti_task *task, const nmti_geometry *geometry);

#endif
