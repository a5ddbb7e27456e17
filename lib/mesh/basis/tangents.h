/* What the tangent bases share. */
#ifndef NMTI_MESH_BASIS_TANGENTS_H
#define NMTI_MESH_BASIS_TANGENTS_H

#include "mesh/basis/claims.h"

#include <float.h>

/* Each begins `claims`, and leaves unclaimed the vertices that no usable triangle touches. */
bool nmti_claim_mikktspace(nmti_claims *claims, nmti_task *task, const nmti_geometry *shape);
bool nmti_claim_lengyel(nmti_claims *claims, nmti_task *task, const nmti_geometry *shape);

/* Averages tangents across UV seams, where position and normal are shared. */
bool nmti_smooth_seams(nmti_task *task, const nmti_geometry *shape, nmti_split *tangents);

/* For where the UVs say nothing: the reference's +X, as far as the normal allows. */
nmti_vec4 nmti_any_tangent(nmti_vec3 normal, float w);
#define NMTI_DEFAULT_SIGN (-1.0f)

static inline nmti_vec3 nmti_flatten(nmti_vec3 v, nmti_vec3 normal)
{
    return nmti_sub(v, nmti_scale(normal, nmti_dot(normal, v)));
}

/* The unit tangent nearest to `direction`. */
static inline nmti_vec4 nmti_tangent_along(nmti_vec3 direction, nmti_vec3 normal, float w)
{
    /* Less than this part of the squared length is what rounding leaves of a parallel vector. */
    const float least_part = 1e-6f;
    nmti_vec3 flat = nmti_flatten(direction, normal);
    float squared = nmti_dot(flat, flat);
    if (squared > FLT_MIN && squared > least_part * nmti_dot(direction, direction))
        return nmti_with_w(nmti_scale(flat, 1 / sqrtf(squared)), w);
    return nmti_any_tangent(normal, w);
}

#endif
