/* Tangent smoothing groups: MikkTSpace's tangents, averaged where only a UV seam separates them. */
#include "mesh/basis/tangents.h"
#include "mesh/basis/weld.h"

/* Cosines. A tile turned by 45 degrees stays apart. A mirror doubles any slant, so it gets 60. */
#define LEAST_AGREEMENT 0.72f
#define LEAST_MIRRORED_AGREEMENT 0.5f

#define NO_VERTEX UINT32_MAX

typedef struct member {
    float weight;       /* the angles of its corners; 0 if it is in no group */
    float sign;         /* which turns its tangent towards its leader's */
    uint32_t leader;    /* the first vertex of its group */
    uint32_t next_lead; /* of a leader: that of the next group at this point */
    uint32_t head;      /* of a welded vertex: the first leader at this point */
    nmti_vec3 sum;      /* of a leader */
} member;

/* 1 or -1 if the tangents belong together; else 0. A mirror across u reverses the tangent, and one
 * across v does not. Without a mirror, a reversed tangent is a tile turned upside down. */
static float alignment(nmti_vec4 a, nmti_vec4 b)
{
    float cosine = nmti_dot(nmti_xyz(a), nmti_xyz(b));
    if (a.w == b.w)
        return cosine > LEAST_AGREEMENT ? 1.0f : 0.0f;
    return fabsf(cosine) > LEAST_MIRRORED_AGREEMENT ? copysignf(1, cosine) : 0.0f;
}

/* Groups differ by a large angle, so a position has only a few. */
static void join_group(member *members, const nmti_vec4 *tangents, uint32_t vertex, uint32_t point)
{
    member *m = &members[vertex];
    uint32_t *lead = &members[point].head;
    while (*lead != NO_VERTEX && (m->sign = alignment(tangents[*lead], tangents[vertex])) == 0)
        lead = &members[*lead].next_lead;
    if (*lead == NO_VERTEX) {
        *lead = vertex;
        m->sign = 1;
    }
    m->leader = *lead;
    nmti_vec3 *sum = &members[*lead].sum;
    *sum = nmti_add(*sum, nmti_scale(nmti_xyz(tangents[vertex]), m->sign * m->weight));
}

static uint32_t source_of(const nmti_geometry *geometry, const nmti_split *split, uint32_t vertex)
{
    return vertex < geometry->vertex_count ? vertex
                                           : split->sources[vertex - geometry->vertex_count];
}

bool nmti_smooth_seams(nmti_task *task, const nmti_geometry *geometry, nmti_split *tangents)
{
    nmti_geometry without_uvs = *geometry;
    without_uvs.uvs = NULL;
    uint32_t *points = nmti_weld(task, &without_uvs);
    member *members = nmti_alloc(task, tangents->vertex_count, sizeof *members);
    if (!points || !members)
        return false;
    for (size_t v = 0; v < tangents->vertex_count; v++)
        members[v] = (member){.next_lead = NO_VERTEX, .head = NO_VERTEX};
    const uint32_t *indices = tangents->indices ? tangents->indices : geometry->indices;
    for (size_t t = 0; t < geometry->triangle_count; t++)
        if (nmti_gradient_of(geometry, geometry->indices + 3 * t).uv_area != 0)
            for (unsigned k = 0; k < 3; k++)
                members[indices[3 * t + k]].weight += nmti_corner_angle(geometry, t, k);
    for (uint32_t v = 0; v < tangents->vertex_count; v++)
        if (members[v].weight > 0)
            join_group(members, tangents->values, v, points[source_of(geometry, tangents, v)]);
    for (uint32_t v = 0; v < tangents->vertex_count; v++) {
        const member *m = &members[v];
        if (m->weight > 0)
            tangents->values[v] = nmti_tangent_along(
                nmti_scale(members[m->leader].sum, m->sign),
                geometry->normals[source_of(geometry, tangents, v)], tangents->values[v].w);
    }
    nmti_free(task, points);
    nmti_free(task, members);
    return true;
}
