/* Vertex normals from the faces that meet at each position. */
#include "mesh/basis/stars.h"

/* Faces that meet at exactly the crease angle are smoothed, whatever the rounding. */
#define CREASE_MARGIN 1e-6

#define FALLBACK ((nmti_vec3){0, 1, 0})

const char *const nmt_normals_names[] = {"keep", "angle", "area", "area-angle", "flat", NULL};

typedef struct smoother {
    nmti_geometry shape;
    nmti_smoothing smoothing;
    float least_cosine;
    nmti_vec4 *faces; /* for each triangle, its face's unit normal and area; or zero */
    nmti_stars stars;
    nmti_ring *rings;
    nmti_claims claims;
} smoother;

float nmti_corner_angle(const nmti_geometry *shape, size_t triangle, unsigned k)
{
    const uint32_t *corner = shape->indices + 3 * triangle;
    const nmti_vec3 *p = shape->positions, none = {0};
    nmti_vec3 a = nmti_unit_or(nmti_sub(p[corner[(k + 1) % 3]], p[corner[k]]), none);
    nmti_vec3 b = nmti_unit_or(nmti_sub(p[corner[(k + 2) % 3]], p[corner[k]]), none);
    return atan2f(nmti_length(nmti_cross(a, b)), nmti_dot(a, b) + 0.0f);
}

static void measure_faces(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const smoother *s = self;
    const nmti_vec3 *p = s->shape.positions;
    for (size_t t = begin; t < end; t++) {
        size_t start = nmti_face_start(&s->shape, t);
        nmti_vec3 sum = {0};
        for (size_t i = start; i < start + nmti_face_triangles(&s->shape, start); i++) {
            const uint32_t *c = s->shape.indices + 3 * i;
            sum = nmti_add(sum, nmti_cross(nmti_sub(p[c[1]], p[c[0]]), nmti_sub(p[c[2]], p[c[0]])));
        }
        float area = nmti_length(sum);
        s->faces[t] = area > 0 && area < INFINITY ? nmti_with_w(nmti_scale(sum, 1 / area), area)
                                                  : (nmti_vec4){0};
    }
}

/* How many of a face's triangles have this vertex. */
static float times_in_face(const nmti_geometry *shape, size_t triangle, uint32_t vertex)
{
    size_t start = nmti_face_start(shape, triangle), times = 0;
    for (size_t c = 3 * start; c < 3 * (start + nmti_face_triangles(shape, start)); c++)
        times += shape->indices[c] == vertex;
    return (float)times;
}

static float weight_of(const smoother *s, uint32_t corner, uint32_t vertex)
{
    size_t triangle = nmti_corner_triangle(corner);
    float area = s->faces[triangle].w;
    if (s->smoothing.method == NMT_NORMALS_FLAT)
        return 1;
    if (s->smoothing.method == NMT_NORMALS_AREA)
        return area / times_in_face(&s->shape, triangle, vertex);
    float angle = nmti_corner_angle(&s->shape, triangle, corner % 4);
    return s->smoothing.method == NMT_NORMALS_ANGLE ? angle : angle * area;
}

/* The ring's `kind` is the smoothing group, where 0 is flat. */
static void fill_ring(const smoother *s, const nmti_ring *ring, const uint32_t *corners,
                      uint32_t count)
{
    const uint32_t *groups = s->shape.smoothing_groups;
    for (uint32_t i = 0; i < count; i++) {
        size_t triangle = nmti_corner_triangle(corners[i]);
        ring->vertex[i] = nmti_corner_vertex(s->shape.indices, corners[i], 0);
        ring->next[i] = s->stars.welded[nmti_corner_vertex(s->shape.indices, corners[i], 1)];
        ring->previous[i] = s->stars.welded[nmti_corner_vertex(s->shape.indices, corners[i], 2)];
        ring->kind[i] = s->smoothing.method == NMT_NORMALS_FLAT ? 0 : groups ? groups[triangle] : 1;
        nmti_vec3 share =
            nmti_scale(nmti_xyz(s->faces[triangle]), weight_of(s, corners[i], ring->vertex[i]));
        ring->x[i] = share.x;
        ring->y[i] = share.y;
        ring->z[i] = share.z;
    }
}

static bool is_smooth_edge(const smoother *s, const nmti_ring *ring, const uint32_t *corners,
                           uint32_t a, uint32_t b)
{
    nmti_vec4 one = s->faces[nmti_corner_triangle(corners[a])];
    nmti_vec4 other = s->faces[nmti_corner_triangle(corners[b])];
    return ring->kind[a] == ring->kind[b] &&
           nmti_dot(nmti_xyz(one), nmti_xyz(other)) >= s->least_cosine;
}

/* With a crease angle, a group is a fan that no sharp edge cuts. */
static void group_by_fans(const smoother *s, const nmti_ring *ring, const uint32_t *corners,
                          uint32_t count)
{
    nmti_ring_link(ring, 0, count);
    for (uint32_t seed = 0; seed < count; seed++) {
        if (ring->group[seed] != NMTI_UNLINKED)
            continue;
        ring->group[seed] = seed;
        for (int side = 0; side < 2; side++) {
            const uint32_t *link = side ? ring->before : ring->after;
            for (uint32_t last = seed, i = link[seed];
                 i != NMTI_UNLINKED && ring->group[i] == NMTI_UNLINKED; i = link[i]) {
                bool has_area = s->faces[nmti_corner_triangle(corners[i])].w > 0;
                if (has_area && !is_smooth_edge(s, ring, corners, last, i))
                    break;
                ring->group[i] = seed;
                last = has_area ? i : last;
            }
        }
    }
}

/* Without one, it is every corner at the position with the same smoothing group. */
static void group_by_number(const nmti_ring *ring, uint32_t count)
{
    bool mixed = false;
    for (uint32_t i = 0; i < count; i++) {
        ring->keys[i] = (uint64_t)ring->kind[i] << 32 | i;
        mixed |= ring->kind[i] != ring->kind[0];
    }
    if (mixed)
        nmti_sort_keys(ring->keys, count);
    for (uint32_t i = 0, seed = 0; i < count; i++) {
        uint32_t corner = (uint32_t)ring->keys[i];
        if (i == 0 || ring->kind[corner] != ring->kind[seed])
            seed = corner;
        ring->group[corner] = seed;
    }
}

static void settle_star(smoother *s, size_t list, const nmti_ring *ring, const uint32_t *corners,
                        uint32_t count)
{
    fill_ring(s, ring, corners, count);
    if (s->smoothing.crease < NMTI_NO_CREASE)
        group_by_fans(s, ring, corners, count);
    else
        group_by_number(ring, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t seed = ring->group[i];
        if (seed != i) {
            ring->x[seed] += ring->x[i];
            ring->y[seed] += ring->y[i];
            ring->z[seed] += ring->z[i];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = nmti_corner_triangle(corners[i]);
        nmti_vec3 normal = nmti_xyz(s->faces[triangle]);
        if (ring->kind[i] != 0)
            normal = nmti_unit_or(nmti_ring_share(ring, ring->group[i]), normal);
        if (nmti_dot(normal, normal) > 0)
            nmti_claim_vertex(
                &s->claims, list,
                (nmti_corner_value){triangle, ring->vertex[i], nmti_with_w(normal, 1)});
    }
}

static void settle_range(void *self, size_t begin, size_t end, int worker)
{
    smoother *s = self;
    nmti_ring *ring = &s->rings[worker];
    for (size_t v = begin; v < end; v++) {
        uint32_t first = s->stars.first[v], count = s->stars.first[v + 1] - first;
        if (!nmti_ring_reserve(s->claims.task, ring, count))
            return;
        settle_star(s, begin / NMTI_STARS_PER_RANGE, ring, s->stars.corners + first, count);
    }
}

bool nmti_make_normals(nmti_task *task, const nmti_geometry *shape, nmti_smoothing smoothing,
                       nmti_split *normals)
{
    smoother s = {.shape = *shape, .smoothing = smoothing};
    s.shape.normals = NULL;
    s.shape.uvs = NULL;
    s.least_cosine = (float)(cos(smoothing.crease / NMTI_DEGREES_PER_RADIAN) - CREASE_MARGIN);
    s.faces = nmti_alloc(task, shape->triangle_count, sizeof *s.faces);
    s.rings = nmti_zalloc(task, (size_t)task->job.threads, sizeof *s.rings);
    if (!s.faces || !s.rings || !nmti_stars_build(task, &s.shape, measure_faces, &s, &s.stars) ||
        !nmti_claims_begin(&s.claims, task, shape, nmti_star_ranges(shape)) ||
        !nmti_parallel_for(task, shape->vertex_count, NMTI_STARS_PER_RANGE, settle_range, &s))
        return false;
    nmti_stars_release(task, &s.stars);
    nmti_rings_release(task, s.rings);
    nmti_free(task, s.faces);
    if (!nmti_claims_settle(&s.claims))
        return false;
    *normals = nmti_claims_end(&s.claims);
    for (size_t v = 0; v < shape->vertex_count; v++)
        if (normals->values[v].w == 0)
            normals->values[v] = nmti_with_w(FALLBACK, 1);
    return true;
}
