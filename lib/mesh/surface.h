/* A model's triangles with their frames: what space conversion, checks and the preview work on. */
#ifndef NMTI_MESH_SURFACE_H
#define NMTI_MESH_SURFACE_H

#include "mesh/geometry.h"
#include "mesh/texture.h"

/* One primitive as one node places it. Indices are in range and every value is finite. */
typedef struct nmti_surface {
    /* Positions are in the mesh's own space. Normals are made if the file has none. UVs are V up,
     * and NULL if there are none. They come from `uv_set`, and have `uv_transform` applied. */
    nmti_geometry geometry;
    int uv_set;
    nmti_uv_transform uv_transform; /* of the normal texture */
    nmti_wrap wrap_u, wrap_v;       /* of the normal texture */
    /* The frame of the normal texture: made ones follow the transformed UVs. Unit, with w = 1 or -1
     * and B = w cross(N, T). NULL without UVs, or for `derivative`. */
    const nmti_vec4 *tangents;
    nmt_tangents source; /* of the tangents; never AUTO */

    nmti_affine to_world;
    size_t mesh, primitive; /* surfaces that share both are instances, and share their arrays */
    int material;           /* -1 if there is none */
    const char *object_name, *material_name; /* "" if unnamed */
} nmti_surface;

typedef struct nmti_surface_query {
    nmt_tangents tangents; /* STORED fails on a primitive with UVs and no tangents */
    nmt_face_filter faces;
} nmti_surface_query;

/* The surfaces of the default scene, or of every mesh if there is no scene, in the file's order.
 * A name that matches nothing is refused with a list of the names there are. */
nmti_surface *nmti_model_surfaces(nmti_model *model, const nmti_surface_query *query,
                                  size_t *count);

#endif
