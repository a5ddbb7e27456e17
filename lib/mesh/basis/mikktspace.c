/* The steps of MikkTSpace, and its rules for quads. */
#include "mesh/basis/mikktspace.h"

#include "mesh/basis/tangents.h"

#include <string.h>

#define TRIANGLES_PER_RANGE 32768

static void quad_corners(const uint32_t *indices, uint32_t quad[4])
{
    bool cut_from_first = indices[3] == indices[0] && indices[4] == indices[2];
    quad[0] = indices[0];
    quad[1] = indices[1];
    quad[2] = indices[4];
    quad[3] = cut_from_first ? indices[5] : indices[2];
}

/* Along the diagonal that is shorter in the texture, or else in space. */
static bool cuts_from_first(const nmti_geometry *geometry, const uint32_t quad[4])
{
    float in_texture[2], in_space[2];
    for (int d = 0; d < 2; d++) {
        nmti_vec2 from = geometry->uvs[quad[d]], to = geometry->uvs[quad[d + 2]];
        nmti_vec3 across = {to.x - from.x, to.y - from.y, 0};
        in_texture[d] = nmti_dot(across, across);
        across = nmti_sub(geometry->positions[quad[d + 2]], geometry->positions[quad[d]]);
        in_space[d] = nmti_dot(across, across);
    }
    return in_texture[0] != in_texture[1] ? in_texture[0] < in_texture[1]
                                          : in_space[0] <= in_space[1];
}

typedef struct recutting {
    const nmti_geometry *geometry;
    uint32_t *indices;
} recutting;

static void recut_range(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    static const uint8_t cuts[2][6] = {{0, 1, 3, 1, 2, 3}, {0, 1, 2, 0, 2, 3}};
    const recutting *r = self;
    const nmti_geometry *geometry = r->geometry;
    for (size_t t = begin + (nmti_face_start(geometry, begin) != begin); t < end; t++) {
        uint32_t *to = r->indices + 3 * t, quad[4];
        if (!geometry->starts_quad[t]) {
            memcpy(to, geometry->indices + 3 * t, 3 * sizeof *to);
            continue;
        }
        quad_corners(geometry->indices + 3 * t++, quad);
        const uint8_t *cut = cuts[cuts_from_first(geometry, quad)];
        for (size_t c = 0; c < NMTI_COUNT(cuts[0]); c++)
            to[c] = quad[cut[c]];
    }
}

/* In a quad with a degenerate half, a corner takes the tangent of a good corner at its position. */
static void repair_degenerate_quad(nmti_mikk *mikk, size_t start, size_t good_half)
{
    nmti_splitter *splitter = mikk->splitter;
    const nmti_geometry *geometry = splitter->geometry;
    const uint32_t *given = geometry->indices + 3 * start,
                   *good = mikk->geometry.indices + 3 * good_half;
    const uint32_t *now = splitter->split.indices ? splitter->split.indices + 3 * start : given;
    for (size_t c = 0; c < 6; c++) {
        if (given[c] == good[0] || given[c] == good[1] || given[c] == good[2])
            continue;
        for (size_t from = 0; from < 6; from++) {
            nmti_vec4 tangent = splitter->split.values[now[from]];
            if (given[from] == given[c] || tangent.w == 0 ||
                !nmti_same(geometry->positions[given[from]], geometry->positions[given[c]]))
                continue;
            tangent = nmti_tangent_along(nmti_xyz(tangent), geometry->normals[given[c]], tangent.w);
            nmti_splitter_assign(splitter, 0,
                                 (nmti_corner_value){(uint32_t)start, given[c], tangent});
            return;
        }
    }
}

static bool repair_degenerate_quads(nmti_mikk *mikk)
{
    if (!nmti_splitter_flush(mikk->splitter))
        return false;
    for (size_t t = 0; t < mikk->geometry.triangle_count; t++) {
        if (mikk->faces[t].kind == NMTI_FACE_DEGENERATE_HALF) {
            size_t start = nmti_face_start(&mikk->geometry, t);
            repair_degenerate_quad(mikk, start, t == start ? t + 1 : start);
        }
    }
    return true;
}

bool nmti_mikktspace_tangents(nmti_splitter *splitter, nmti_task *task,
                              const nmti_geometry *geometry)
{
    nmti_mikk mikk = {.geometry = *geometry, .splitter = splitter};
    recutting recut = {geometry, NULL};
    if (geometry->starts_quad) {
        mikk.geometry.indices = recut.indices =
            nmti_alloc(task, geometry->triangle_count, 3 * sizeof(uint32_t));
        if (!recut.indices || !nmti_parallel_for(task, geometry->triangle_count,
                                                 TRIANGLES_PER_RANGE, recut_range, &recut))
            return false;
    }
    mikk.faces = nmti_alloc(task, geometry->triangle_count, sizeof *mikk.faces);
    mikk.rings = nmti_zalloc(task, (size_t)task->job.threads, sizeof *mikk.rings);
    if (!mikk.faces || !mikk.rings ||
        !nmti_adjacency_build(task, &mikk.geometry, NMTI_CHOOSE(nmti_mikk_faces), &mikk,
                              &mikk.adjacency) ||
        (mikk.has_unmapped && !nmti_mikk_orient_unmapped(task, &mikk)) ||
        !nmti_splitter_begin(splitter, task, geometry, nmti_ring_ranges(geometry)) ||
        !nmti_parallel_for(task, geometry->vertex_count, NMTI_RINGS_PER_RANGE,
                           NMTI_CHOOSE(nmti_mikk_vertices), &mikk))
        return false;
    nmti_adjacency_release(task, &mikk.adjacency);
    nmti_rings_release(task, mikk.rings);
    if (geometry->starts_quad && !repair_degenerate_quads(&mikk))
        return false;
    nmti_free(task, mikk.faces);
    nmti_free(task, recut.indices);
    return true;
}
