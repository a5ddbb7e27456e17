/* One primitive of a mesh, given by its JSON. */
#ifndef NMTI_MESH_GLTF_PRIMITIVE_H
#define NMTI_MESH_GLTF_PRIMITIVE_H

#include "mesh/gltf/accessor.h"
#include "mesh/meshes.h"

/* -1 if it has none. */
int nmti_primitive_material(const json_t *primitive);

size_t nmti_primitive_vertex_count(const nmti_model *model, const json_t *primitive);

/* The primitive as a list of triangles, whatever its mode; none if it is points or lines. */
bool nmti_primitive_triangles(nmti_model *model, size_t mesh, const json_t *primitive,
                              const uint32_t **indices, size_t *count);

/* Makes `to` use the attributes and morph targets of `from`, which once were equal to its own. */
bool nmti_primitive_share_vertices(nmti_model *model, json_t *to, const json_t *from);

#endif
