#include "mesh/basis/tangents.h"

/* Beyond this, +X is too near the normal to give a direction. */
#define NEARLY_PARALLEL 0.99f

nmti_vec4 nmti_any_tangent(nmti_vec3 normal, float w)
{
    nmti_vec3 axis =
        fabsf(normal.x) < NEARLY_PARALLEL ? (nmti_vec3){1, 0, 0} : (nmti_vec3){0, 1, 0};
    return nmti_with_w(nmti_unit_or(nmti_flatten(axis, normal), axis), w);
}

bool nmti_make_tangents(nmti_task *task, const nmti_geometry *shape, nmt_tangents basis,
                        nmti_split *tangents)
{
    nmti_claims claims;
    if (!(basis == NMT_TANGENTS_LENGYEL ? nmti_claim_lengyel(&claims, task, shape)
                                        : nmti_claim_mikktspace(&claims, task, shape)) ||
        !nmti_claims_settle(&claims))
        return false;
    *tangents = nmti_claims_end(&claims);
    for (size_t v = 0; v < shape->vertex_count; v++)
        if (tangents->values[v].w == 0)
            tangents->values[v] = nmti_any_tangent(shape->normals[v], NMTI_DEFAULT_SIGN);
    return basis != NMT_TANGENTS_SEAMLESS || nmti_smooth_seams(task, shape, tangents);
}
