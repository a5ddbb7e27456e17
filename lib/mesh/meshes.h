/* Questions about a model's meshes that need no vertex data. */
#ifndef NMTI_MESH_MESHES_H
#define NMTI_MESH_MESHES_H

#include "mesh/texture.h"

/* For messages: mesh "name", or mesh 3. */
const char *nmti_mesh_label(nmti_model *model, size_t mesh);

size_t nmti_mesh_primitive_count(const nmti_model *model, size_t mesh);

/* True if any primitive has the attribute, which is named as in glTF: "TANGENT", "TEXCOORD_1". */
bool nmti_model_has_attribute(const nmti_model *model, const char *name);

/* Gives a primitive's own material for `nth` 0, and then those of its KHR_materials_variants.
 * `*material` is -1 where there is none. False once `nth` is past the last. */
bool nmti_mesh_material(const nmti_model *model, size_t mesh, size_t primitive, size_t nth,
                        int *material);

/* The texture that a primitive's tangents are for: the first normal texture, or that of a
 * clearcoat, among its materials. Without one, it has no `json` and default values. */
nmti_texture_use nmti_mesh_normal_texture(const nmti_model *model, size_t mesh, size_t primitive);

/* False if the primitive has another normal texture, which needs different tangents. */
bool nmti_mesh_normal_textures_agree(const nmti_model *model, size_t mesh, size_t primitive);

/* The part of a texture's transform that changes tangents: the identity, unless it rotates or
 * mirrors. */
nmti_uv_transform nmti_tangent_transform(nmti_uv_transform transform);

/* For each mesh, the first one that differs from it only in its materials; often itself. */
size_t *nmti_model_find_duplicate_meshes(nmti_model *model);

/* Makes a duplicate use the vertices and indices of its `original` again, after those changed. */
bool nmti_mesh_share_geometry(nmti_model *model, size_t duplicate, size_t original);

#endif
