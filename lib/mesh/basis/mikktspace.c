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
static bool cuts_from_first(const nmti_geometry *shape, const uint32_t quad[4])
{
    float in_texture[2], in_space[2];
    for (int d = 0; d < 2; d++) {
        nmti_vec2 from = shape->uvs[quad[d]], to = shape->uvs[quad[d + 2]];
        nmti_vec3 across = {to.x - from.x, to.y - from.y, 0};
        in_texture[d] = nmti_dot(across, across);
        across = nmti_sub(shape->positions[quad[d + 2]], shape->positions[quad[d]]);
        in_space[d] = nmti_dot(across, across);
    }
    return in_texture[0] != in_texture[1] ? in_texture[0] < in_texture[1]
                                          : in_space[0] <= in_space[1];
}

typedef struct recutting {
    const nmti_geometry *shape;
    uint32_t *indices;
} recutting;

static void recut_range(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    static const uint8_t cuts[2][6] = {{0, 1, 3, 1, 2, 3}, {0, 1, 2, 0, 2, 3}};
    const recutting *r = self;
    const nmti_geometry *shape = r->shape;
    for (size_t t = begin + (nmti_face_start(shape, begin) != begin); t < end; t++) {
        uint32_t *to = r->indices + 3 * t, quad[4];
        if (!shape->starts_quad[t]) {
            memcpy(to, shape->indices + 3 * t, 3 * sizeof *to);
            continue;
        }
        quad_corners(shape->indices + 3 * t++, quad);
        const uint8_t *cut = cuts[cuts_from_first(shape, quad)];
        for (size_t c = 0; c < NMTI_COUNT(cuts[0]); c++)
            to[c] = quad[cut[c]];
    }
}

/* In a quad with a collapsed half, a corner takes the tangent of a sound corner at its point. */
static void mend_collapsed_quad(nmti_mikk *mikk, size_t start, size_t sound)
{
    nmti_claims *claims = mikk->claims;
    const nmti_geometry *shape = claims->shape;
    const uint32_t *given = shape->indices + 3 * start, *good = mikk->shape.indices + 3 * sound;
    const uint32_t *now = claims->split.indices ? claims->split.indices + 3 * start : given;
    for (size_t c = 0; c < 6; c++) {
        if (given[c] == good[0] || given[c] == good[1] || given[c] == good[2])
            continue;
        for (size_t from = 0; from < 6; from++) {
            nmti_vec4 tangent = claims->split.values[now[from]];
            if (given[from] == given[c] || tangent.w == 0 ||
                !nmti_same(shape->positions[given[from]], shape->positions[given[c]]))
                continue;
            tangent = nmti_tangent_along(nmti_xyz(tangent), shape->normals[given[c]], tangent.w);
            nmti_claim_vertex(claims, 0, (nmti_corner_value){(uint32_t)start, given[c], tangent});
            return;
        }
    }
}

static bool mend_collapsed_quads(nmti_mikk *mikk)
{
    if (!nmti_claims_settle(mikk->claims))
        return false;
    for (size_t t = 0; t < mikk->shape.triangle_count; t++) {
        if (mikk->faces[t].kind == NMTI_FACE_COLLAPSED_HALF) {
            size_t start = nmti_face_start(&mikk->shape, t);
            mend_collapsed_quad(mikk, start, t == start ? t + 1 : start);
        }
    }
    return true;
}

bool nmti_claim_mikktspace(nmti_claims *claims, nmti_task *task, const nmti_geometry *shape)
{
    nmti_mikk mikk = {.shape = *shape, .claims = claims};
    recutting recut = {shape, NULL};
    if (shape->starts_quad) {
        mikk.shape.indices = recut.indices =
            nmti_alloc(task, shape->triangle_count, 3 * sizeof(uint32_t));
        if (!recut.indices || !nmti_parallel_for(task, shape->triangle_count, TRIANGLES_PER_RANGE,
                                                 recut_range, &recut))
            return false;
    }
    mikk.faces = nmti_alloc(task, shape->triangle_count, sizeof *mikk.faces);
    mikk.rings = nmti_zalloc(task, (size_t)task->job.threads, sizeof *mikk.rings);
    if (!mikk.faces || !mikk.rings ||
        !nmti_stars_build(task, &mikk.shape, NMTI_CHOOSE(nmti_mikk_faces), &mikk, &mikk.stars) ||
        (mikk.has_unmapped && !nmti_mikk_find_followers(task, &mikk)) ||
        !nmti_claims_begin(claims, task, shape, nmti_star_ranges(shape)) ||
        !nmti_parallel_for(task, shape->vertex_count, NMTI_STARS_PER_RANGE,
                           NMTI_CHOOSE(nmti_mikk_stars), &mikk))
        return false;
    nmti_stars_release(task, &mikk.stars);
    nmti_rings_release(task, mikk.rings);
    if (shape->starts_quad && !mend_collapsed_quads(&mikk))
        return false;
    nmti_free(task, mikk.faces);
    nmti_free(task, recut.indices);
    return true;
}
