#include "mesh/basis/weld.h"

#include "base/threads.h"

#include <string.h>

#define VERTICES_PER_RANGE 16384
#define BATCH 64 /* slots that are prefetched at once */
#define MIXER 0x9E3779B97F4A7C15u

/* An open-addressed table that threads fill together. A slot holds a vertex plus one, under as many
 * bits of its hash as there is room for: most mismatches then need no read of the vertex. */
typedef struct welding {
    nmti_geometry geometry;
    uint32_t *slots, *welded;
    uint32_t slot_mask, vertex_mask;
} welding;

static inline uint64_t mix(uint64_t hash, float a, float b)
{
    /* Adding zero turns -0 into 0. */
    float pair[2] = {a + 0.0f, b + 0.0f};
    uint64_t bits;
    memcpy(&bits, pair, sizeof bits);
    hash = (hash ^ bits) * MIXER;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_of(const nmti_geometry *geometry, size_t v)
{
    nmti_vec3 p = geometry->positions[v],
              n = geometry->normals ? geometry->normals[v] : (nmti_vec3){0};
    nmti_vec2 uv = geometry->uvs ? geometry->uvs[v] : (nmti_vec2){0};
    return mix(mix(mix(mix(0, p.x, p.y), p.z, n.x), n.y, n.z), uv.x, uv.y) * MIXER;
}

static inline bool same_vertex(const nmti_geometry *geometry, size_t a, size_t b)
{
    const nmti_vec2 *uv = geometry->uvs;
    return nmti_same(geometry->positions[a], geometry->positions[b]) &&
           (!geometry->normals || nmti_same(geometry->normals[a], geometry->normals[b])) &&
           (!uv || (uv[a].x == uv[b].x && uv[a].y == uv[b].y));
}

static inline uint32_t first_slot(const welding *w, uint64_t hash)
{
    return (uint32_t)(hash >> 32) & w->slot_mask;
}

/* The lowest of equal vertices ends up in the slot, whichever thread comes first. */
static inline void insert(const welding *w, uint32_t vertex, uint64_t hash)
{
    uint32_t entry = ((uint32_t)hash & ~w->vertex_mask) | (vertex + 1);
    w->welded[vertex] = vertex;
    for (uint32_t at = first_slot(w, hash);;) {
        uint32_t held = __atomic_load_n(&w->slots[at], __ATOMIC_ACQUIRE);
        uint32_t other = (held & w->vertex_mask) - 1;
        if (held &&
            ((held ^ entry) > w->vertex_mask || !same_vertex(&w->geometry, vertex, other))) {
            at = (at + 1) & w->slot_mask;
        } else if (other < vertex) {
            w->welded[vertex] = other;
            return;
        } else if (__atomic_compare_exchange_n(&w->slots[at], &held, entry, false, __ATOMIC_ACQ_REL,
                                               __ATOMIC_RELAXED)) {
            if (held)
                w->welded[other] = vertex;
            return;
        }
    }
}

static void weld_range(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const welding w = *(const welding *)self;
    for (; begin < end; begin += BATCH) {
        size_t count = NMTI_MIN(end - begin, BATCH);
        uint64_t hashes[BATCH];
        for (size_t i = 0; i < count; i++) {
            hashes[i] = hash_of(&w.geometry, begin + i);
            __builtin_prefetch(&w.slots[first_slot(&w, hashes[i])], 1);
        }
        for (size_t i = 0; i < count; i++)
            insert(&w, (uint32_t)(begin + i), hashes[i]);
    }
}

uint32_t *nmti_weld(nmti_task *task, const nmti_geometry *geometry)
{
    size_t count = geometry->vertex_count, above = 1;
    while (above <= count)
        above *= 2;
    welding w = {*geometry, nmti_zalloc(task, 2 * above, sizeof(uint32_t)),
                 nmti_alloc(task, count, sizeof(uint32_t)), (uint32_t)(2 * above - 1),
                 (uint32_t)(above - 1)};
    if (!w.slots || !w.welded ||
        !nmti_parallel_for(task, count, VERTICES_PER_RANGE, weld_range, &w))
        return NULL;
    nmti_free(task, w.slots);
    for (size_t v = 0; v < count; v++)
        w.welded[v] = w.welded[w.welded[v]];
    return w.welded;
}
