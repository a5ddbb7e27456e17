#include "mesh/basis/splitter.h"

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

bool nmti_splitter_begin(nmti_splitter *splitter, nmti_task *task, const nmti_geometry *geometry,
                         size_t list_count)
{
    *splitter = (nmti_splitter){
        .task = task,
        .geometry = geometry,
        .split = {geometry->vertex_count,
                  nmti_zalloc(task, geometry->vertex_count, sizeof(nmti_vec4)), NULL, NULL},
        .lists = nmti_zalloc(task, list_count, sizeof *splitter->lists),
        .list_count = list_count};
    if (splitter->split.values && geometry->kept)
        memcpy(splitter->split.values, geometry->kept,
               geometry->vertex_count * sizeof *geometry->kept);
    return splitter->split.values && splitter->lists;
}

bool nmti_splitter_defer(nmti_splitter *splitter, size_t list, nmti_corner_value corner)
{
    const nmti_vec4 *kept = splitter->geometry->kept;
    if (same_value(splitter->split.values[corner.vertex], corner.value) ||
        (kept && kept[corner.vertex].w != 0))
        return true;
    nmti_corner_list *to = &splitter->lists[list];
    nmti_corner_value *listed =
        nmti_reserve(splitter->task, to->items, &to->capacity, to->count + 1, sizeof corner);
    if (listed) {
        to->items = listed;
        listed[to->count++] = corner;
    }
    return false;
}

/* Room is made for the worst case; pages that are never touched cost nothing. */
static bool make_room(nmti_splitter *splitter, size_t more)
{
    nmti_task *task = splitter->task;
    nmti_split *split = &splitter->split;
    const nmti_geometry *geometry = splitter->geometry;
    size_t most = split->vertex_count + more;
    bool first = !split->indices;
    if (!(split->values = nmti_resize(task, split->values, most, sizeof *split->values)) ||
        !(split->sources =
              nmti_resize(task, split->sources, most - geometry->vertex_count, sizeof(uint32_t))) ||
        !(splitter->copy_before = nmti_resize(task, splitter->copy_before, most, sizeof(uint32_t))))
        return false;
    if (!first)
        return true;
    memset(splitter->copy_before, 0, geometry->vertex_count * sizeof(uint32_t));
    split->indices = nmti_alloc(task, geometry->triangle_count, 3 * sizeof(uint32_t));
    if (split->indices)
        memcpy(split->indices, geometry->indices, geometry->triangle_count * 3 * sizeof(uint32_t));
    return split->indices;
}

static uint32_t find_or_add_copy(nmti_splitter *splitter, const nmti_corner_value *corner)
{
    nmti_split *split = &splitter->split;
    uint32_t copy = splitter->copy_before[corner->vertex];
    for (int searched = 0; copy && searched < COPIES_SEARCHED; searched++) {
        if (same_value(split->values[copy], corner->value))
            return copy;
        copy = splitter->copy_before[copy];
    }
    copy = (uint32_t)split->vertex_count++;
    split->values[copy] = corner->value;
    split->sources[copy - splitter->geometry->vertex_count] = corner->vertex;
    splitter->copy_before[copy] = splitter->copy_before[corner->vertex];
    splitter->copy_before[corner->vertex] = copy;
    return copy;
}

/* A quad has one value at each corner, however it is cut into triangles. */
static void move_to_copy(nmti_splitter *splitter, const nmti_corner_value *corner)
{
    const nmti_geometry *geometry = splitter->geometry;
    uint32_t copy = find_or_add_copy(splitter, corner);
    size_t start = nmti_face_start(geometry, corner->triangle);
    for (size_t c = 3 * start; c < 3 * (start + nmti_face_triangles(geometry, start)); c++)
        if (geometry->indices[c] == corner->vertex)
            splitter->split.indices[c] = copy;
}

bool nmti_splitter_flush(nmti_splitter *splitter)
{
    size_t listed = 0;
    for (size_t l = 0; l < splitter->list_count; l++)
        listed += splitter->lists[l].count;
    if (!nmti_running(splitter->task) || (listed > 0 && !make_room(splitter, listed)))
        return false;
    for (size_t l = 0; l < splitter->list_count; l++) {
        nmti_corner_list *list = &splitter->lists[l];
        for (size_t i = 0; i < list->count; i++)
            move_to_copy(splitter, &list->items[i]);
        nmti_free(splitter->task, list->items);
        *list = (nmti_corner_list){0};
    }
    return true;
}

nmti_split nmti_splitter_end(nmti_splitter *splitter)
{
    nmti_free(splitter->task, splitter->lists);
    nmti_free(splitter->task, splitter->copy_before);
    return splitter->split;
}
