#include "trace/fan.h"

#include "base/threads.h"

#define SOUNDINGS 7        /* along an edge, of the distance to the high mesh */
#define MOST_TRIANGLES 256 /* that one strip reaches into */
#define LEAST_COSINE 0.25f /* between a face's normal and its rays */
#define EDGES_AT_ONCE 1024

static nmti_vec3 mix(nmti_vec3 a, nmti_vec3 b, float share)
{
    return nmti_along(a, nmti_sub(b, a), share);
}

/* The normal of an edge's own face, a share of the way along it. */
static nmti_vec3 side_normal(const nmti_fans *f, uint32_t edge, float share)
{
    const nmti_vec3 *normals = f->edges.normals;
    return nmti_unit_or(mix(normals[edge], normals[nmti_next_corner(edge)], share), normals[edge]);
}

static nmti_vec3 bisector(const nmti_fans *f, uint32_t edge, float share, nmti_vec3 own)
{
    uint32_t twin = f->edges.twins[edge];
    bool reversed = nmti_corner_across(&f->edges, edge, edge) != twin;
    return nmti_unit_or(nmti_add(own, side_normal(f, twin, reversed ? 1 - share : share)), own);
}

/* Scaled so that the part along `normal` is 1. */
static nmti_vec3 mitred(nmti_vec3 unit, nmti_vec3 normal)
{
    return nmti_scale(unit, 1 / NMTI_MAX(nmti_dot(unit, normal), LEAST_COSINE));
}

/* On the edge itself. Near its ends it turns to the vertex's normal, which all edges there share.
 */
static nmti_vec3 edge_direction(const nmti_fans *f, uint32_t edge, float share, nmti_vec3 own)
{
    uint32_t next = nmti_next_corner(edge), end = share < 0.5f ? edge : next;
    float length = nmti_distance(f->low->positions[edge], f->low->positions[next]);
    float turn = 1 - NMTI_MIN(share, 1 - share) * length / NMTI_MIN(f->widths[edge], length / 2);
    nmti_vec3 middle = bisector(f, edge, share, own);
    if (turn <= 0)
        return middle;
    nmti_vec3 at_end = nmti_unit_or(f->edges.cage_normals[f->edges.vertices[end]], middle);
    return nmti_unit_or(mix(middle, mitred(at_end, middle), turn), middle);
}

nmti_vec3 nmti_fan_direction(const nmti_fans *f, const nmti_low_probe *probe)
{
    nmti_vec3 upright = f->low->normals[3 * (size_t)probe->triangle];
    upright = nmti_unit_or(
        nmti_corners_mix(nmti_low_corners(f->edges.normals, probe->triangle), probe->weights),
        upright);
    /* Where strips cross, each counts by its nearness, so that on an edge only its own does. */
    nmti_vec3 lean = {0};
    float total = 0;
    for (size_t i = f->starts[probe->triangle]; i < f->starts[probe->triangle + 1]; i++) {
        uint32_t edge = f->strips[i];
        nmti_vec3 from = f->low->positions[edge], to = f->low->positions[nmti_next_corner(edge)];
        float share = nmti_nearest_share(probe->point, from, to);
        float away = nmti_distance(probe->point, mix(from, to, share)) / f->widths[edge];
        if (!(away < 1))
            continue;
        nmti_vec3 own = side_normal(f, edge, share);
        nmti_vec3 on_edge = nmti_sub(mitred(edge_direction(f, edge, share, own), own), own);
        float weight = (1 - away) / (away * away + 1e-8f);
        lean = nmti_along(lean, on_edge, weight * (1 - away));
        total += weight;
    }
    return total > 0 ? nmti_unit_or(nmti_along(upright, lean, 1 / total), upright) : upright;
}

/* A round bevel of width w leaves a gap of w tan(a / 2) along the bisector, where a is the angle
 * from there to the face's normal. A high mesh that stands out needs no more than its height. */
static float width_for(float height, float cosine)
{
    float slope = sqrtf(NMTI_MAX(1 - cosine, 1e-6f) / (1 + cosine));
    return fabsf(height) / (height > 0 ? NMTI_MAX(slope, 0.5f) : slope);
}

/* The second greatest of several, so that one chip in the edge does not widen the whole strip. */
static float measure_strip(const nmti_fans *f, const nmti_reach *reach, uint32_t edge)
{
    nmti_vec3 from = f->low->positions[edge], to = f->low->positions[nmti_next_corner(edge)];
    nmti_low_probe probes[NMTI_PACKET];
    nmti_hit hits[NMTI_PACKET];
    float cosines[NMTI_PACKET], greatest = 0, second = 0;
    for (int i = 0; i < SOUNDINGS; i++) {
        /* Near an end the gap is that of the corner, which is wider. */
        float share = 0.25f + 0.5f * (float)i / (SOUNDINGS - 1);
        nmti_vec3 own = side_normal(f, edge, share);
        probes[i] = (nmti_low_probe){.triangle = edge / 3,
                                     .point = mix(from, to, share),
                                     .direction = bisector(f, edge, share, own)};
        cosines[i] = NMTI_MAX(nmti_dot(own, probes[i].direction), 0);
    }
    NMTI_EACH_LANE (i, nmti_reach_find(reach, probes, (1u << SOUNDINGS) - 1, hits)) {
        float width = width_for(hits[i].distance, cosines[i]);
        second = NMTI_MAX(second, NMTI_MIN(width, greatest));
        greatest = NMTI_MAX(greatest, width);
    }
    return NMTI_MIN(NMTI_MAX(second, reach->others.tolerance), reach->furthest);
}

typedef struct measuring {
    nmti_fans *fans;
    const nmti_reach *reach;
} measuring;

static void measure_strips(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const measuring *m = self;
    nmti_fans *f = m->fans;
    for (uint32_t edge = (uint32_t)begin; edge < end; edge++)
        if (f->edges.sharp[edge] && edge < f->edges.twins[edge])
            f->widths[edge] = f->widths[f->edges.twins[edge]] = measure_strip(f, m->reach, edge);
}

/* Edges of one surface do not cross, so they are nearest at an end of one of them. */
static float gap_between(const nmti_vec3 *positions, uint32_t a, uint32_t b)
{
    const nmti_vec3 ends[4] = {positions[a], positions[nmti_next_corner(a)], positions[b],
                               positions[nmti_next_corner(b)]};
    float least = INFINITY;
    for (int i = 0; i < 4; i++) {
        const nmti_vec3 *other = i < 2 ? ends + 2 : ends;
        float gap = nmti_distance(ends[i], nmti_nearest_on_segment(ends[i], other[0], other[1]));
        least = NMTI_MIN(least, gap);
    }
    return least;
}

/* Lists the triangles that an edge's strip reaches into. `marks` holds, for each triangle, one more
 * than the last edge that listed it. */
static size_t spread(const nmti_fans *f, uint32_t edge, uint32_t *marks, uint32_t *reached)
{
    const nmti_low_face *faces = f->low->faces;
    nmti_vec3 own_side = nmti_sub(faces[edge / 3].normal, faces[f->edges.twins[edge] / 3].normal);
    size_t count = 1;
    reached[0] = edge / 3;
    marks[edge / 3] = marks[f->edges.twins[edge] / 3] = edge + 1;
    for (size_t i = 0; i < count; i++)
        for (uint32_t c = 3 * reached[i]; c < 3 * reached[i] + 3 && count < MOST_TRIANGLES; c++) {
            uint32_t next = f->edges.twins[c] / 3;
            if (f->edges.twins[c] == NMTI_NO_CORNER || f->edges.sharp[c] ||
                marks[next] == edge + 1 || nmti_dot(faces[next].normal, own_side) < 0 ||
                gap_between(f->low->positions, edge, c) >= f->widths[edge])
                continue;
            marks[next] = edge + 1;
            reached[count++] = next;
        }
    return count;
}

/* Counts each triangle's strips into `starts`, or with `strips` lists them from the back. */
static bool sort_strips(nmti_task *task, nmti_fans *f)
{
    size_t triangles = f->low->world.triangle_count;
    uint32_t *marks = nmti_zalloc(task, triangles, sizeof *marks), reached[MOST_TRIANGLES];
    for (uint32_t edge = 0; marks && edge < 3 * triangles; edge++)
        for (size_t i = f->edges.sharp[edge] ? spread(f, edge, marks, reached) : 0; i-- > 0;) {
            if (f->strips)
                f->strips[--f->starts[reached[i]]] = edge;
            else
                f->starts[reached[i]]++;
        }
    nmti_free(task, marks);
    return nmti_running(task);
}

bool nmti_fans_prepare(nmti_task *task, const nmti_reach *reach, nmti_fans *f)
{
    size_t triangles = reach->low->world.triangle_count;
    *f = (nmti_fans){.low = reach->low,
                     .widths = nmti_zalloc(task, triangles, 3 * sizeof *f->widths),
                     .starts = nmti_zalloc(task, triangles + 1, sizeof *f->starts)};
    if (!f->widths || !f->starts || !nmti_low_edges_find(task, f->low, &f->edges) ||
        !nmti_parallel_for(task, 3 * triangles, EDGES_AT_ONCE, measure_strips,
                           &(measuring){f, reach}) ||
        !sort_strips(task, f))
        return false;
    for (size_t t = 0; t < triangles; t++)
        f->starts[t + 1] += f->starts[t];
    f->strips = nmti_alloc(task, f->starts[triangles], sizeof *f->strips);
    return f->strips && sort_strips(task, f);
}
