/* The work of MikkTSpace on each triangle, and at each vertex. */
#include "mesh/basis/mikktspace.h"

#include "base/simd.h"
#include "mesh/basis/tangents.h"

#define BLOCK 64 /* corners weighed at once */

NMTI_INLINE nmti_mikk_face face_of(const nmti_geometry *geometry, size_t triangle, float *uv_area)
{
    const uint32_t *corner = geometry->indices + 3 * triangle;
    const nmti_vec3 *p = geometry->positions;
    nmti_gradient g = nmti_gradient_of(geometry, corner);
    float squared = nmti_dot(g.along_u, g.along_u);
    *uv_area = fabsf(g.uv_area);
    if (nmti_same(p[corner[0]], p[corner[1]]) || nmti_same(p[corner[0]], p[corner[2]]) ||
        nmti_same(p[corner[1]], p[corner[2]]))
        return (nmti_mikk_face){.kind = NMTI_FACE_DEGENERATE};
    if (!(*uv_area > FLT_MIN && squared > 0 && squared <= FLT_MAX &&
          nmti_dot(g.along_v, g.along_v) > 0))
        return (nmti_mikk_face){.kind = NMTI_FACE_UNMAPPED};
    return (nmti_mikk_face){nmti_scale(g.along_u, copysignf(1, g.uv_area) / sqrtf(squared)),
                            g.uv_area > 0 ? NMTI_FACE_UPRIGHT : NMTI_FACE_MIRRORED};
}

/* The halves of a quad are mirrored alike: as the one with more of the texture is. */
NMTI_INLINE void reconcile_halves(nmti_mikk_face half[2], const float uv_area[2])
{
    bool first_degenerate = half[0].kind == NMTI_FACE_DEGENERATE;
    if (half[0].kind <= NMTI_FACE_MIRRORED && half[1].kind <= NMTI_FACE_MIRRORED)
        half[0].kind = half[1].kind = half[uv_area[0] < uv_area[1]].kind;
    else if (first_degenerate != (half[1].kind == NMTI_FACE_DEGENERATE))
        half[!first_degenerate].kind = NMTI_FACE_DEGENERATE_HALF;
}

void NMTI_KERNEL(nmti_mikk_faces)(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const nmti_geometry geometry = ((const nmti_mikk *)self)->geometry;
    nmti_mikk_face *faces = ((const nmti_mikk *)self)->faces;
    bool has_unmapped = false;
    for (size_t t = begin + (nmti_face_start(&geometry, begin) != begin); t < end; t++) {
        float uv_area[2];
        faces[t] = face_of(&geometry, t, &uv_area[0]);
        has_unmapped |= faces[t].kind == NMTI_FACE_UNMAPPED;
        if (nmti_face_triangles(&geometry, t) == 2) {
            faces[t + 1] = face_of(&geometry, t + 1, &uv_area[1]);
            reconcile_halves(&faces[t++], uv_area);
            has_unmapped |= faces[t].kind == NMTI_FACE_UNMAPPED;
        }
    }
    if (has_unmapped)
        __atomic_store_n(&((nmti_mikk *)self)->has_unmapped, true, __ATOMIC_RELAXED);
}

typedef struct planes {
    float x[BLOCK], y[BLOCK], z[BLOCK];
} planes;

typedef struct block {
    planes normal, along_u, to_next, to_previous;
} block;

NMTI_INLINE void put(planes *to, size_t i, nmti_vec3 v)
{
    to->x[i] = v.x;
    to->y[i] = v.y;
    to->z[i] = v.z;
}

NMTI_INLINE nmti_vec3 get(const planes *from, size_t i)
{
    return (nmti_vec3){from->x[i], from->y[i], from->z[i]};
}

NMTI_INLINE void gather(const nmti_mikk *mikk, const uint32_t *corners, size_t count,
                        const nmti_ring *ring, size_t at, block *restrict b)
{
    const nmti_vec3 *p = mikk->geometry.positions;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = nmti_corner_vertex(mikk->geometry.indices, corners[i], 0);
        uint32_t next = nmti_corner_vertex(mikk->geometry.indices, corners[i], 1);
        uint32_t previous = nmti_corner_vertex(mikk->geometry.indices, corners[i], 2);
        nmti_mikk_face face = mikk->faces[nmti_corner_triangle(corners[i])];
        put(&b->normal, i, mikk->geometry.normals[vertex]);
        put(&b->along_u, i, face.along_u);
        put(&b->to_next, i, nmti_sub(p[next], p[vertex]));
        put(&b->to_previous, i, nmti_sub(p[previous], p[vertex]));
        ring->vertex[at + i] = vertex;
        ring->next[at + i] = mikk->adjacency.welded[next];
        ring->previous[at + i] = mikk->adjacency.welded[previous];
        ring->kind[at + i] = face.kind;
    }
}

/* Abramowitz and Stegun, 4.4.46: as good as a float. */
NMTI_INLINE float arc_cosine(float cosine)
{
    static const float terms[] = {-0.0012624911f, 0.0066700901f, -0.0170881256f, 0.0308918810f,
                                  -0.0501743046f, 0.0889789874f, -0.2145988016f, 1.5707963050f};
    float x = NMTI_MIN(fabsf(cosine), 1.0f), sum = terms[0];
    for (size_t i = 1; i < NMTI_COUNT(terms); i++)
        sum = sum * x + terms[i];
    float angle = sum * sqrtf(1 - x);
    return cosine < 0 ? (float)NMTI_PI - angle : angle;
}

NMTI_INLINE void weigh(const block *b, float *restrict x, float *restrict y, float *restrict z)
{
    for (size_t i = 0; i < BLOCK; i++) {
        nmti_vec3 normal = get(&b->normal, i);
        nmti_vec3 along = nmti_flatten(get(&b->along_u, i), normal);
        nmti_vec3 next = nmti_flatten(get(&b->to_next, i), normal);
        nmti_vec3 previous = nmti_flatten(get(&b->to_previous, i), normal);
        float lengths = nmti_length(next) * nmti_length(previous);
        float angle = arc_cosine(nmti_dot(next, previous) / NMTI_MAX(lengths, FLT_MIN));
        float length = nmti_length(along);
        float weight = angle / NMTI_MAX(length, FLT_MIN);
        x[i] = along.x * weight;
        y[i] = along.y * weight;
        z[i] = along.z * weight;
    }
}

/* One welded vertex, whose corners are `begin`..`end` of the ring. */
typedef struct one_ring {
    nmti_splitter *splitter;
    size_t list;
    const nmti_ring *ring;
    const uint32_t *corners; /* indexed like the ring */
    uint32_t begin, end;
    nmti_vec3 normal;
} one_ring;

/* True of nearly every vertex: its few corners have one orientation, and form a chain. */
NMTI_INLINE bool is_one_fan(const one_ring *s)
{
    const nmti_ring *ring = s->ring;
    uint32_t count = s->end - s->begin, kind = ring->kind[s->begin];
    if (count > NMTI_LANES || kind > NMTI_FACE_MIRRORED)
        return false;
    uint32_t all = (1u << count) - 1;
    uint32_t alike = i32x8_bits(NMTI_EQUAL(i32x8_load(ring->kind + s->begin), (int32_t)kind));
    i32x8 previous = i32x8_load(ring->previous + s->begin);
    uint32_t after[NMTI_LANES + 1], led = 0, forks = all & ~alike;
    for (uint32_t i = 0; i < count; i++) {
        after[i] = all & i32x8_bits(NMTI_EQUAL(previous, (int32_t)ring->next[s->begin + i]));
        forks |= after[i] & (led | (after[i] - 1));
        led |= after[i];
    }
    after[NMTI_LANES] = 0;
    uint32_t starts = all & ~led, at = starts ? starts & -starts : 1, reached = at;
    for (uint32_t i = 1; i < count; i++)
        reached |= at = after[__builtin_ctz(at | 1u << NMTI_LANES)];
    return !forks && reached == all;
}

NMTI_INLINE bool assign(const one_ring *s, uint32_t i, nmti_vec4 tangent)
{
    return nmti_splitter_assign(
        s->splitter, s->list,
        (nmti_corner_value){nmti_corner_triangle(s->corners[i]), s->ring->vertex[i], tangent});
}

NMTI_INLINE nmti_vec4 tangent_of(const one_ring *s, nmti_vec3 sum, uint32_t kind)
{
    return nmti_tangent_along(sum, s->normal, kind == NMTI_FACE_UPRIGHT ? 1.0f : -1.0f);
}

NMTI_INLINE void assign_one_fan(const one_ring *s)
{
    const nmti_ring *ring = s->ring;
    nmti_vec3 sum = {0};
    uint32_t other_vertices = 0;
    for (uint32_t i = s->begin; i < s->end; i++) {
        sum = nmti_add(sum, nmti_ring_vector(ring, i));
        other_vertices |= ring->vertex[i] ^ ring->vertex[s->begin];
    }
    nmti_vec4 tangent = tangent_of(s, sum, ring->kind[s->begin]);
    if (!assign(s, s->begin, tangent) || other_vertices)
        for (uint32_t i = s->begin + 1; i < s->end; i++)
            assign(s, i, tangent);
}

/* Makes a group of the fan that `seed` is in, and leaves its sum as the seed's vector. */
static void grow_fan(const nmti_ring *ring, uint32_t seed)
{
    nmti_vec3 sum = nmti_ring_vector(ring, seed);
    ring->group[seed] = seed;
    for (int side = 0; side < 2; side++) {
        const uint32_t *link = side ? ring->before : ring->after;
        for (uint32_t i = link[seed]; i != NMTI_UNLINKED; i = link[i]) {
            if (ring->group[i] != NMTI_UNLINKED ||
                (ring->kind[i] != ring->kind[seed] &&
                 ring->kind[i] != nmti_unmapped_like(ring->kind[seed])))
                break;
            ring->group[i] = seed;
            sum = nmti_add(sum, nmti_ring_vector(ring, i));
        }
    }
    ring->x[seed] = sum.x;
    ring->y[seed] = sum.y;
    ring->z[seed] = sum.z;
}

static bool is_in_quad(const nmti_geometry *geometry, uint32_t corner)
{
    return nmti_face_triangles(geometry, nmti_face_start(geometry, nmti_corner_triangle(corner))) ==
           2;
}

static void assign_fans(const one_ring *s)
{
    const nmti_ring *ring = s->ring;
    for (uint32_t i = s->begin; i < s->end; i++)
        if (ring->kind[i] >= NMTI_FACE_DEGENERATE)
            ring->next[i] = ring->previous[i] = NMTI_UNLINKED;
    nmti_ring_link(ring, s->begin, s->end);
    for (uint32_t i = s->begin; i < s->end; i++)
        if (ring->kind[i] <= NMTI_FACE_MIRRORED && ring->group[i] == NMTI_UNLINKED)
            grow_fan(ring, i);

    nmti_vec4 first = {0};
    for (uint32_t i = s->begin; i < s->end; i++) {
        if (ring->kind[i] >= NMTI_FACE_DEGENERATE)
            continue;
        uint32_t seed = ring->group[i];
        /* The other half of a quad may have an answer. */
        if (seed == NMTI_UNLINKED && is_in_quad(s->splitter->geometry, s->corners[i]))
            continue;
        nmti_vec4 tangent = seed == NMTI_UNLINKED
                                ? nmti_any_tangent(s->normal, NMTI_DEFAULT_SIGN)
                                : tangent_of(s, nmti_ring_vector(ring, seed), ring->kind[seed]);
        assign(s, i, tangent);
        first = first.w == 0 ? tangent : first;
    }
    for (uint32_t i = s->begin; first.w != 0 && i < s->end; i++)
        if (ring->kind[i] == NMTI_FACE_DEGENERATE)
            assign(s, i, first);
}

void NMTI_KERNEL(nmti_mikk_vertices)(void *self, size_t begin, size_t end, int worker)
{
    const nmti_mikk mikk = *(const nmti_mikk *)self;
    const uint32_t *first = mikk.adjacency.first, *corners = mikk.adjacency.corners + first[begin];
    size_t count = first[end] - first[begin];
    if (!nmti_ring_reserve(mikk.splitter->task, &mikk.rings[worker], count + BLOCK))
        return;
    const nmti_ring ring = mikk.rings[worker];
    block b = {0};
    for (size_t at = 0; at < count; at += BLOCK) {
        gather(&mikk, corners + at, NMTI_MIN(count - at, BLOCK), &ring, at, &b);
        weigh(&b, ring.x + at, ring.y + at, ring.z + at);
    }
    one_ring s = {mikk.splitter, begin / NMTI_RINGS_PER_RANGE, &ring, corners, 0, 0, {0, 0, 0}};
    for (size_t v = begin; v < end; v++) {
        s.begin = s.end;
        s.end = first[v + 1] - first[begin];
        s.normal = mikk.geometry.normals[v];
        if (s.begin < s.end && is_one_fan(&s))
            assign_one_fan(&s);
        else if (s.begin < s.end)
            assign_fans(&s);
    }
}
