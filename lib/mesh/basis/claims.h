/* From a value for each corner to a value for each vertex. The first corner to claim a vertex sets
 * it; a corner that needs another value is listed, and later gets a copy of the vertex. */
#ifndef NMTI_MESH_BASIS_CLAIMS_H
#define NMTI_MESH_BASIS_CLAIMS_H

#include "mesh/basis/basis.h"

typedef struct nmti_corner_value {
    uint32_t triangle, vertex;
    nmti_vec4 value; /* its w is not 0 */
} nmti_corner_value;

typedef struct nmti_claim_list {
    nmti_corner_value *claims;
    size_t count, capacity;
} nmti_claim_list;

typedef struct nmti_claims {
    nmti_task *task;
    const nmti_geometry *shape;
    nmti_split split;       /* w is 0 at a vertex that is not claimed yet */
    nmti_claim_list *lists; /* one for each range of work, so that threads leave no trace */
    size_t list_count;
    uint32_t *copy_before; /* for a vertex, its newest copy; for a copy, the one before; else 0 */
} nmti_claims;

bool nmti_claims_begin(nmti_claims *claims, nmti_task *task, const nmti_geometry *shape,
                       size_t list_count);

/* Threads may claim at once, if they use different vertices and lists. True if the vertex itself
 * serves; failure shows in the task. */
bool nmti_claim_disputed(nmti_claims *claims, size_t list, nmti_corner_value claim);
static inline bool nmti_claim_vertex(nmti_claims *claims, size_t list, nmti_corner_value claim)
{
    nmti_vec4 *value = &claims->split.values[claim.vertex];
    if (value->w != 0)
        return nmti_claim_disputed(claims, list, claim);
    *value = claim.value;
    return true;
}

/* Adds the vertices that the listed claims need. More claims may follow. */
bool nmti_claims_settle(nmti_claims *claims);

/* Frees all but the result. */
nmti_split nmti_claims_end(nmti_claims *claims);

#endif
