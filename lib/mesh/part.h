/* A mesh's triangles in plain arrays, while normals and tangents are made for them. */
#ifndef NMTI_MESH_PART_H
#define NMTI_MESH_PART_H

#include "mesh/basis/basis.h"
#include "mesh/meshes.h"

#define NMTI_TEXTURE_UV_SET (-1)

/* Neighbouring primitives that share their vertices; usually just one. */
typedef struct nmti_part {
    size_t mesh, first_primitive, primitive_count;
    struct json_t *json;    /* the first primitive */
    size_t *first_triangle; /* of each primitive, and one more */
    int uv_set;
    nmti_uv_transform tangent_transform; /* tangents follow the UVs with this applied */
    /* `normals` and `uvs` are NULL where there are none. A normal that is not usable is zero. */
    nmti_geometry geometry;
    const nmti_vec4 *tangents; /* NULL, or unit; all zero where the stored one is not usable */
    /* The element of the accessors that each vertex came from; NULL if they are the same. Vertices
     * are renumbered by splitting, and where a part uses few of those that it shares. */
    const uint32_t *origin;

    size_t bad_normals;
    size_t bad_tangents; /* stored ones that glTF forbids, or that give no frame */
    bool has_stored_tangents;
    bool reversed; /* the stored bitangents point down the texture */

    size_t vertices_added;
    nmt_tangents basis; /* of new tangents */
    bool has_new_normals, has_new_tangents;
    bool reordered; /* its triangles are in another order */
    bool wanted;    /* by the next nmti_parts_make_*() */
} nmti_part;

typedef struct nmti_parts {
    nmti_part *items;
    size_t count;
} nmti_parts;

/* The parts of a mesh that have triangles. Refuses indices out of range and positions that are not
 * finite. `uv_set` may be NMTI_TEXTURE_UV_SET: that of each normal texture, or 0. */
bool nmti_mesh_parts(nmti_model *model, size_t mesh, int uv_set, nmti_parts *parts);

/* Fills `tangents`, `bad_tangents` and `reversed` from the file, if it has tangents. If those
 * ignore the texture transform, `tangent_transform` becomes the identity. */
bool nmti_part_read_tangents(nmti_model *model, nmti_part *part);

/* Does only the last of that, so that new tangents light the surface as the stored ones do. */
bool nmti_part_match_stored_tangents(nmti_model *model, nmti_part *part);

/* The part's geometry as its tangents see it. The UVs are a copy if there is a transform. */
bool nmti_part_tangent_geometry(nmti_task *task, const nmti_part *part, nmti_geometry *geometry);

/* Both treat the wanted parts as one surface, as a baker does: a change of material is no seam.
 * NMT_NORMALS_KEEP and NMT_TANGENTS_AUTO keep what is usable, and make the rest. */
bool nmti_parts_make_normals(nmti_task *task, nmti_parts parts, nmti_smoothing smoothing);
bool nmti_parts_make_tangents(nmti_task *task, nmti_parts parts, nmt_tangents basis);

/* The smoothing that this part gets, with NMT_NORMALS_KEEP resolved. */
nmti_smoothing nmti_part_smoothing(const nmti_part *part, nmti_smoothing asked);

/* Keeps the `count` vertices that `rows` names, in that order. The caller renumbers the indices. */
bool nmti_part_select(nmti_task *task, nmti_part *part, const uint32_t *rows, size_t count);

/* Welds equal vertices, and orders triangles for the vertex cache and vertices for fetching. */
bool nmti_part_optimize(nmti_model *model, nmti_part *part);

/* Puts what changed back into the part's primitives. Morph targets follow; `smoothing` is that
 * with which any new normals were made. */
bool nmti_part_store(nmti_model *model, const nmti_part *part, nmti_smoothing smoothing);

/* What a check reports of one primitive with triangles. */
typedef struct nmti_tangent_health {
    size_t mesh, primitive;
    int material;
    bool has_uvs, missing;
    size_t invalid, vertex_count;
    bool reversed;          /* B = w cross(N, T) points down the texture, which suits a `dx` map */
    bool follows_transform; /* of a normal texture that is rotated or mirrored */
} nmti_tangent_health;

/* For each such primitive of each mesh. */
nmti_tangent_health *nmti_model_tangent_health(nmti_model *model, size_t *count);

#endif
