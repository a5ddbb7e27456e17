/* Normals and tangents for triangles in plain arrays. */
#ifndef NMTI_MESH_BASIS_BASIS_H
#define NMTI_MESH_BASIS_BASIS_H

#include "base/memory.h"
#include "mesh/geometry.h"

/* A value for each vertex, where vertices were added for corners that need different values. */
typedef struct nmti_split {
    size_t vertex_count;
    nmti_vec4 *values;
    uint32_t *sources; /* for each added vertex, the one that it copies */
    uint32_t *indices; /* NULL if no vertex was added */
} nmti_split;

/* Every tangent is of unit length and perpendicular to its normal, however bad the triangles. */
bool nmti_make_tangents(nmti_task *task, const nmti_geometry *geometry, nmt_tangents basis,
                        nmti_split *tangents);

typedef struct nmti_smoothing {
    nmt_normals method;
    float crease; /* degrees; NMTI_NO_CREASE smooths all that meets at a point */
} nmti_smoothing;
#define NMTI_NO_CREASE 180.0f

bool nmti_make_normals(nmti_task *task, const nmti_geometry *geometry, nmti_smoothing smoothing,
                       nmti_split *normals);

/* These refuse arrays that nmti_geometry does not allow. `name` says which it is: "mesh 3". */
bool nmti_check_indices(nmti_task *task, const char *name, const uint32_t *indices, size_t count,
                        size_t vertex_count);
bool nmti_check_positions(nmti_task *task, const char *name, const nmti_vec3 *positions,
                          size_t count);

bool nmti_all_finite(const float *values, size_t count);

/* To within what rounding and 16-bit storage explain. */
bool nmti_all_unit(const nmti_vec3 *vectors, size_t count);

/* The angle at corner `k` of a triangle, in radians. */
float nmti_corner_angle(const nmti_geometry *geometry, size_t triangle, unsigned k);

/* How the position changes with u and with V up, each times `uv_area`. */
typedef struct nmti_gradient {
    nmti_vec3 along_u, along_v;
    float uv_area; /* doubled; negative where the texture is mirrored */
} nmti_gradient;

static inline nmti_gradient nmti_gradient_of(const nmti_geometry *geometry,
                                             const uint32_t corner[3])
{
    const nmti_vec3 *p = geometry->positions;
    const nmti_vec2 *uv = geometry->uvs;
    nmti_vec3 e1 = nmti_sub(p[corner[1]], p[corner[0]]), e2 = nmti_sub(p[corner[2]], p[corner[0]]);
    float up = geometry->v_up ? 1.0f : -1.0f;
    float u1 = uv[corner[1]].x - uv[corner[0]].x, v1 = up * (uv[corner[1]].y - uv[corner[0]].y);
    float u2 = uv[corner[2]].x - uv[corner[0]].x, v2 = up * (uv[corner[2]].y - uv[corner[0]].y);
    return (nmti_gradient){nmti_sub(nmti_scale(e1, v2), nmti_scale(e2, v1)),
                           nmti_sub(nmti_scale(e2, u1), nmti_scale(e1, u2)), u1 * v2 - v1 * u2};
}

/* The first triangle of the face that a triangle belongs to, and how many that face has. */
static inline size_t nmti_face_start(const nmti_geometry *geometry, size_t triangle)
{
    return triangle -
           (geometry->starts_quad && triangle > 0 && geometry->starts_quad[triangle - 1]);
}

static inline size_t nmti_face_triangles(const nmti_geometry *geometry, size_t start)
{
    return geometry->starts_quad && geometry->starts_quad[start] ? 2 : 1;
}

static inline bool nmti_same(nmti_vec3 a, nmti_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline nmti_vec4 nmti_with_w(nmti_vec3 v, float w)
{
    return (nmti_vec4){v.x, v.y, v.z, w};
}

#endif
