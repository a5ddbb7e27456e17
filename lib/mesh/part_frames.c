/* Making normals and tangents for the parts of a mesh together. */
#include "mesh/gltf/primitive.h"
#include "mesh/part.h"

#include <string.h>

/* Adds `count` items to an array that will have `total`. It is zero where a part has none. */
static void *extend(nmti_task *task, const void *joined, size_t total, size_t at, const void *items,
                    size_t count, size_t size)
{
    uint8_t *to = (uint8_t *)joined;
    if (items && (to || (to = nmti_zalloc(task, total, size))))
        memcpy(to + at * size, items, count * size);
    return to;
}

static bool join(nmti_task *task, nmti_parts parts, nmti_geometry *all)
{
    size_t v = 0, t = 0;
    for (const nmti_part *part = parts.items; part < parts.items + parts.count; part++) {
        const nmti_geometry *one = &part->shape;
        if (!part->wanted)
            continue;
#define JOIN(field, at, count, width)                                             \
    all->field = extend(task, all->field, all->count, at, one->field, one->count, \
                        (width) * sizeof *one->field)
        JOIN(positions, v, vertex_count, 1);
        JOIN(normals, v, vertex_count, 1);
        JOIN(uvs, v, vertex_count, 1);
        JOIN(kept, v, vertex_count, 1);
        JOIN(indices, t, triangle_count, 3);
        JOIN(starts_quad, t, triangle_count, 1);
        JOIN(smoothing_groups, t, triangle_count, 1);
#undef JOIN
        if (!nmti_running(task))
            return false;
        for (size_t c = 3 * t; c < 3 * (t + one->triangle_count); c++)
            ((uint32_t *)all->indices)[c] += (uint32_t)v;
        v += one->vertex_count;
        t += one->triangle_count;
    }
    return true;
}

/* The wanted parts as one shape: a copy, unless there is only one. */
static bool unite(nmti_task *task, nmti_parts parts, nmti_geometry *all, size_t *wanted)
{
    const nmti_geometry *last = NULL;
    *all = (nmti_geometry){0};
    *wanted = 0;
    for (const nmti_part *part = parts.items; part < parts.items + parts.count; part++) {
        if (part->wanted) {
            last = &part->shape;
            all->vertex_count += last->vertex_count;
            all->triangle_count += last->triangle_count;
            ++*wanted;
        }
    }
    if (all->vertex_count > NMTI_MAX_CORNERS)
        return nmti_fail(task, NMT_ERR_LIMIT, "a mesh has more vertices than %u triangles can use",
                         NMT_MAX_TRIANGLES);
    if (*wanted == 1)
        *all = *last;
    return *wanted <= 1 || join(task, parts, all);
}

static const void *selected(nmti_task *task, const void *values, size_t words, const uint32_t *rows,
                            size_t count)
{
    nmti_accessor array = nmti_accessor_of(values, 0, NMTI_U32, words);
    return values && nmti_accessor_gather(task, &array, rows, count, 1) ? array.data : NULL;
}

bool nmti_part_select(nmti_task *task, nmti_part *part, const uint32_t *rows, size_t count)
{
    nmti_geometry *shape = &part->shape;
    shape->vertex_count = count;
    shape->positions = selected(task, shape->positions, 3, rows, count);
    shape->normals = selected(task, shape->normals, 3, rows, count);
    shape->uvs = selected(task, shape->uvs, 2, rows, count);
    part->tangents = selected(task, part->tangents, 4, rows, count);
    part->origin = part->origin ? selected(task, part->origin, 1, rows, count) : rows;
    return nmti_running(task);
}

/* One part's share of the split of the whole, where it starts at `first_vertex` and `first_corner`.
 * `renumbered` has a zero for each added vertex of the whole. */
static bool take_share(nmti_task *task, const nmti_split *whole, const nmti_geometry *all,
                       size_t first_vertex, size_t first_corner, uint32_t *renumbered,
                       const nmti_geometry *shape, nmti_split *share)
{
    size_t count = shape->vertex_count, corners = 3 * shape->triangle_count, most = 0;
    *share = (nmti_split){count, whole->values + first_vertex, NULL, NULL};
    for (size_t c = 0; whole->indices && c < corners; c++)
        most += whole->indices[first_corner + c] >= all->vertex_count;
    if (most == 0)
        return true;
    share->values = nmti_alloc(task, count + most, sizeof *share->values);
    share->sources = nmti_alloc(task, most, sizeof(uint32_t));
    share->indices = nmti_alloc(task, corners, sizeof(uint32_t));
    if (!share->values || !share->sources || !share->indices)
        return false;
    memcpy(share->values, whole->values + first_vertex, count * sizeof *share->values);
    for (size_t c = 0; c < corners; c++) {
        uint32_t vertex = whole->indices[first_corner + c];
        uint32_t *copy =
            vertex < all->vertex_count ? NULL : &renumbered[vertex - all->vertex_count];
        if (copy && !*copy) {
            *copy = (uint32_t)share->vertex_count++;
            share->values[*copy] = whole->values[vertex];
            share->sources[*copy - count] = shape->indices[c];
        }
        share->indices[c] = copy ? *copy : shape->indices[c];
    }
    return true;
}

static bool add_vertices(nmti_task *task, nmti_part *part, const nmti_split *split)
{
    size_t count = part->shape.vertex_count;
    uint32_t *rows = nmti_alloc(task, split->vertex_count, sizeof *rows);
    if (!rows)
        return false;
    for (size_t v = 0; v < count; v++)
        rows[v] = (uint32_t)v;
    memcpy(rows + count, split->sources, (split->vertex_count - count) * sizeof *rows);
    part->vertices_added += split->vertex_count - count;
    part->shape.indices = split->indices;
    return nmti_part_select(task, part, rows, split->vertex_count);
}

typedef bool take_fn(nmti_task *task, nmti_part *part, nmti_vec4 *values);

static bool share_out(nmti_task *task, nmti_parts parts, const nmti_geometry *all, size_t wanted,
                      const nmti_split *whole, take_fn *take)
{
    uint32_t *renumbered =
        nmti_zalloc(task, whole->vertex_count - all->vertex_count, sizeof *renumbered);
    size_t vertex = 0, corner = 0;
    for (nmti_part *part = parts.items; renumbered && part < parts.items + parts.count; part++) {
        if (!part->wanted)
            continue;
        nmti_split share = *whole;
        if (wanted > 1 &&
            !take_share(task, whole, all, vertex, corner, renumbered, &part->shape, &share))
            return false;
        vertex += part->shape.vertex_count;
        corner += 3 * part->shape.triangle_count;
        part->shape.kept = NULL;
        if ((share.indices && !add_vertices(task, part, &share)) || !take(task, part, share.values))
            return false;
    }
    const void *copies[] = {all->positions, all->normals, all->uvs, all->kept, all->indices};
    for (size_t i = 0; wanted > 1 && i < NMTI_COUNT(copies); i++)
        nmti_free(task, (void *)copies[i]);
    return renumbered;
}

static bool take_normals(nmti_task *task, nmti_part *part, nmti_vec4 *values)
{
    nmti_vec3 *normals = nmti_alloc(task, part->shape.vertex_count, sizeof *normals);
    for (size_t v = 0; normals && v < part->shape.vertex_count; v++)
        normals[v] = nmti_xyz(values[v]);
    part->shape.normals = normals;
    part->has_new_normals = true;
    return normals;
}

static bool keep_usable_normals(nmti_task *task, nmti_geometry *shape)
{
    nmti_vec4 *kept = nmti_alloc(task, shape->vertex_count, sizeof *kept);
    for (size_t v = 0; kept && v < shape->vertex_count; v++)
        kept[v] = nmti_with_w(shape->normals[v], nmti_length(shape->normals[v]) > 0);
    shape->kept = kept;
    return kept;
}

nmti_smoothing nmti_part_smoothing(const nmti_part *part, nmti_smoothing asked)
{
    if (asked.method != NMT_NORMALS_KEEP)
        return asked;
    /* glTF draws a primitive without normals flat. */
    bool smooth = part->bad_normals || part->shape.smoothing_groups;
    return (nmti_smoothing){smooth ? NMT_NORMALS_ANGLE : NMT_NORMALS_FLAT, NMTI_NO_CREASE};
}

/* A file that names no smoothing group is flat only until smooth normals are asked for. */
static void ignore_unused_groups(nmti_geometry *shape)
{
    for (size_t t = 0; shape->smoothing_groups && t < shape->triangle_count; t++)
        if (shape->smoothing_groups[t] != 0)
            return;
    shape->smoothing_groups = NULL;
}

bool nmti_parts_make_normals(nmti_task *task, nmti_parts parts, nmti_smoothing smoothing)
{
    bool keeping = smoothing.method == NMT_NORMALS_KEEP;
    nmti_smoothing chosen = {NMT_NORMALS_FLAT, NMTI_NO_CREASE};
    for (nmti_part *part = parts.items; part < parts.items + parts.count; part++) {
        if (part->wanted && chosen.method == NMT_NORMALS_FLAT)
            chosen = nmti_part_smoothing(part, smoothing);
        if (part->wanted && keeping && part->shape.normals &&
            !keep_usable_normals(task, &part->shape))
            return false;
    }
    nmti_geometry all;
    nmti_split normals;
    size_t wanted;
    if (!unite(task, parts, &all, &wanted))
        return false;
    if (!keeping)
        ignore_unused_groups(&all);
    return wanted == 0 || (nmti_make_normals(task, &all, chosen, &normals) &&
                           share_out(task, parts, &all, wanted, &normals, take_normals));
}

static bool take_tangents(nmti_task *task, nmti_part *part, nmti_vec4 *values)
{
    (void)task;
    part->tangents = values;
    part->has_new_tangents = true;
    return true;
}

/* A repair follows its neighbours: among reversed bitangents it is reversed too. */
static bool take_repairs(nmti_task *task, nmti_part *part, nmti_vec4 *values)
{
    for (size_t v = 0; part->reversed && v < part->shape.vertex_count; v++)
        if (part->tangents[v].w == 0)
            values[v].w = -values[v].w;
    return take_tangents(task, part, values);
}

bool nmti_parts_make_tangents(nmti_task *task, nmti_parts parts, nmt_tangents basis)
{
    bool keeping = basis == NMT_TANGENTS_AUTO;
    for (nmti_part *part = parts.items; part < parts.items + parts.count; part++)
        part->shape.kept = keeping && part->wanted ? part->tangents : NULL;
    nmti_geometry all;
    nmti_split tangents;
    size_t wanted;
    return unite(task, parts, &all, &wanted) &&
           (wanted == 0 || (nmti_make_tangents(task, &all, basis, &tangents) &&
                            share_out(task, parts, &all, wanted, &tangents,
                                      keeping ? take_repairs : take_tangents)));
}
