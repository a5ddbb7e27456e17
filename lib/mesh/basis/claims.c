#include "mesh/basis/claims.h"

#include <string.h>

/* Unit vectors this close differ only by rounding: 0.0006 degrees. */
#define SAME_DISTANCE_SQUARED 1e-10f

/* Keeps the time linear at a vertex with thousands of values, which may then be copied twice. */
#define COPIES_SEARCHED 32

static bool same_value(nmti_vec4 a, nmti_vec4 b)
{
    nmti_vec3 apart = nmti_sub(nmti_xyz(a), nmti_xyz(b));
    return a.w == b.w && nmti_dot(apart, apart) <= SAME_DISTANCE_SQUARED;
}

bool nmti_claims_begin(nmti_claims *claims, nmti_task *task, const nmti_geometry *shape,
                       size_t list_count)
{
    *claims = (nmti_claims){.task = task,
                            .shape = shape,
                            .split = {shape->vertex_count,
                                      nmti_zalloc(task, shape->vertex_count, sizeof(nmti_vec4)),
                                      NULL, NULL},
                            .lists = nmti_zalloc(task, list_count, sizeof *claims->lists),
                            .list_count = list_count};
    if (claims->split.values && shape->kept)
        memcpy(claims->split.values, shape->kept, shape->vertex_count * sizeof *shape->kept);
    return claims->split.values && claims->lists;
}

bool nmti_claim_disputed(nmti_claims *claims, size_t list, nmti_corner_value claim)
{
    const nmti_vec4 *kept = claims->shape->kept;
    if (same_value(claims->split.values[claim.vertex], claim.value) ||
        (kept && kept[claim.vertex].w != 0))
        return true;
    nmti_claim_list *to = &claims->lists[list];
    nmti_corner_value *listed =
        nmti_reserve(claims->task, to->claims, &to->capacity, to->count + 1, sizeof claim);
    if (listed) {
        to->claims = listed;
        listed[to->count++] = claim;
    }
    return false;
}

/* Room is made for the worst case; pages that are never touched cost nothing. */
static bool make_room(nmti_claims *claims, size_t more)
{
    nmti_task *task = claims->task;
    nmti_split *split = &claims->split;
    const nmti_geometry *shape = claims->shape;
    size_t most = split->vertex_count + more;
    bool first = !split->indices;
    if (!(split->values = nmti_resize(task, split->values, most, sizeof *split->values)) ||
        !(split->sources =
              nmti_resize(task, split->sources, most - shape->vertex_count, sizeof(uint32_t))) ||
        !(claims->copy_before = nmti_resize(task, claims->copy_before, most, sizeof(uint32_t))))
        return false;
    if (!first)
        return true;
    memset(claims->copy_before, 0, shape->vertex_count * sizeof(uint32_t));
    split->indices = nmti_alloc(task, shape->triangle_count, 3 * sizeof(uint32_t));
    if (split->indices)
        memcpy(split->indices, shape->indices, shape->triangle_count * 3 * sizeof(uint32_t));
    return split->indices;
}

static uint32_t find_or_add_copy(nmti_claims *claims, const nmti_corner_value *claim)
{
    nmti_split *split = &claims->split;
    uint32_t copy = claims->copy_before[claim->vertex];
    for (int searched = 0; copy && searched < COPIES_SEARCHED; searched++) {
        if (same_value(split->values[copy], claim->value))
            return copy;
        copy = claims->copy_before[copy];
    }
    copy = (uint32_t)split->vertex_count++;
    split->values[copy] = claim->value;
    split->sources[copy - claims->shape->vertex_count] = claim->vertex;
    claims->copy_before[copy] = claims->copy_before[claim->vertex];
    claims->copy_before[claim->vertex] = copy;
    return copy;
}

/* A quad has one value at each corner, however it is cut into triangles. */
static void grant(nmti_claims *claims, const nmti_corner_value *claim)
{
    const nmti_geometry *shape = claims->shape;
    uint32_t copy = find_or_add_copy(claims, claim);
    size_t start = nmti_face_start(shape, claim->triangle);
    for (size_t c = 3 * start; c < 3 * (start + nmti_face_triangles(shape, start)); c++)
        if (shape->indices[c] == claim->vertex)
            claims->split.indices[c] = copy;
}

bool nmti_claims_settle(nmti_claims *claims)
{
    size_t listed = 0;
    for (size_t l = 0; l < claims->list_count; l++)
        listed += claims->lists[l].count;
    if (!nmti_running(claims->task) || (listed > 0 && !make_room(claims, listed)))
        return false;
    for (size_t l = 0; l < claims->list_count; l++) {
        nmti_claim_list *list = &claims->lists[l];
        for (size_t i = 0; i < list->count; i++)
            grant(claims, &list->claims[i]);
        nmti_free(claims->task, list->claims);
        *list = (nmti_claim_list){0};
    }
    return true;
}

nmti_split nmti_claims_end(nmti_claims *claims)
{
    nmti_free(claims->task, claims->lists);
    nmti_free(claims->task, claims->copy_before);
    return claims->split;
}
