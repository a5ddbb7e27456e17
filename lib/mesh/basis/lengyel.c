/* Lengyel, "Computing Tangent Space Basis Vectors for an Arbitrary Mesh", 2001. Mirrored triangles
 * are summed apart from the others, as they would cancel. */
#include "mesh/basis/tangents.h"
#include "mesh/basis/weld.h"

typedef struct sums {
    nmti_vec3 along_u, along_v;
} sums;

static bool is_mapped(nmti_gradient g)
{
    return fabsf(g.uv_area) > FLT_MIN &&
           nmti_dot(g.along_u, g.along_u) / (g.uv_area * g.uv_area) <= FLT_MAX;
}

static nmti_vec4 tangent_of(sums sum, nmti_vec3 normal)
{
    bool mirrored = nmti_dot(nmti_cross(normal, sum.along_u), sum.along_v) < 0;
    return nmti_tangent_along(sum.along_u, normal, mirrored ? -1.0f : 1.0f);
}

bool nmti_lengyel_tangents(nmti_splitter *splitter, nmti_task *task, const nmti_geometry *geometry)
{
    enum {
        UPRIGHT,
        MIRRORED,
        UNMAPPED
    };
    uint32_t *welded = nmti_weld(task, geometry);
    uint8_t *sides = nmti_alloc(task, geometry->triangle_count, 1);
    sums(*totals)[2] = nmti_zalloc(task, geometry->vertex_count, sizeof *totals);
    if (!welded || !sides || !totals || !nmti_splitter_begin(splitter, task, geometry, 1))
        return false;
    for (size_t t = 0; t < geometry->triangle_count; t++) {
        nmti_gradient g = nmti_gradient_of(geometry, geometry->indices + 3 * t);
        sides[t] = !is_mapped(g) ? UNMAPPED : g.uv_area < 0 ? MIRRORED : UPRIGHT;
        for (size_t k = 0; k < 3 && sides[t] != UNMAPPED; k++) {
            sums *sum = &totals[welded[geometry->indices[3 * t + k]]][sides[t]];
            sum->along_u = nmti_add(sum->along_u, nmti_scale(g.along_u, 1 / g.uv_area));
            sum->along_v = nmti_add(sum->along_v, nmti_scale(g.along_v, 1 / g.uv_area));
        }
    }
    for (uint32_t t = 0; t < geometry->triangle_count; t++) {
        for (size_t k = 0; k < 3 && sides[t] != UNMAPPED; k++) {
            uint32_t v = geometry->indices[3 * (size_t)t + k];
            nmti_vec4 tangent = tangent_of(totals[welded[v]][sides[t]], geometry->normals[v]);
            nmti_splitter_assign(splitter, 0, (nmti_corner_value){t, v, tangent});
        }
    }
    nmti_free(task, welded);
    nmti_free(task, sides);
    nmti_free(task, totals);
    return true;
}
