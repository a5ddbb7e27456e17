/* Checks on the arrays of a mesh. The loops do not stop early, so that they vectorise. */
#include "mesh/basis/basis.h"

#include <float.h>

#define UNIT_TOLERANCE 2e-4f /* of the squared length */

bool nmti_all_finite(const float *values, size_t count)
{
    int faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= !(fabsf(values[i]) <= FLT_MAX);
    return !faults;
}

bool nmti_all_unit(const nmti_vec3 *vectors, size_t count)
{
    int faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= !(fabsf(nmti_dot(vectors[i], vectors[i]) - 1) <= UNIT_TOLERANCE);
    return !faults;
}

bool nmti_check_indices(nmti_task *task, const char *name, const uint32_t *indices, size_t count,
                        size_t vertex_count)
{
    int faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= indices[i] >= (uint32_t)vertex_count;
    while (faults && *indices < vertex_count)
        indices++;
    return !faults || nmti_fail(task, NMT_ERR_INPUT,
                                "index %u of %s is out of range: it has %zu vertices; export the "
                                "model again",
                                *indices, name, vertex_count);
}

bool nmti_check_positions(nmti_task *task, const char *name, const nmti_vec3 *positions,
                          size_t count)
{
    if (nmti_all_finite((const float *)positions, 3 * count))
        return true;
    size_t vertex = 0;
    while (nmti_all_finite((const float *)(positions + vertex), 3))
        vertex++;
    return nmti_fail(task, NMT_ERR_INPUT,
                     "the position of vertex %zu of %s is NaN or infinite; export the model again",
                     vertex, name);
}
