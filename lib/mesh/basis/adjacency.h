/* Vertex-to-corner adjacency: the triangle corners that meet at each welded vertex. */
#ifndef NMTI_MESH_BASIS_ADJACENCY_H
#define NMTI_MESH_BASIS_ADJACENCY_H

#include "base/threads.h"
#include "mesh/basis/splitter.h"

#define NMTI_RINGS_PER_RANGE 1024
#define NMTI_UNLINKED UINT32_MAX

/* A corner is four times its triangle, plus 0, 1 or 2. */
static inline uint32_t nmti_corner_triangle(uint32_t corner)
{
    return corner / 4;
}

/* The vertex `step` corners further round the corner's triangle. */
static inline uint32_t nmti_corner_vertex(const uint32_t *indices, uint32_t corner, unsigned step)
{
    static const uint8_t wrapped[] = {0, 1, 2, 0, 1};
    return indices[(size_t)(corner / 4) * 3 + wrapped[corner % 4 + step]];
}

typedef struct nmti_adjacency {
    uint32_t *welded;  /* see nmti_weld() */
    uint32_t *first;   /* for each vertex, and one more: the offset of its list in `corners` */
    uint32_t *corners; /* for each vertex, in the order of the triangles */
} nmti_adjacency;

/* Listing corners keeps one thread busy, so the others are given `face_work` on the triangles. */
bool nmti_adjacency_build(nmti_task *task, const nmti_geometry *geometry, nmti_range_fn *face_work,
                          void *self, nmti_adjacency *adjacency);
void nmti_adjacency_release(nmti_task *task, nmti_adjacency *adjacency);

static inline size_t nmti_ring_ranges(const nmti_geometry *geometry)
{
    return geometry->vertex_count / NMTI_RINGS_PER_RANGE + 1;
}

/* One thread's scratch arrays for the one-rings of some vertices. Each has a vector of padding. */
typedef struct nmti_ring {
    uint32_t *vertex;
    /* The welded vertices after and before the corner. NMTI_UNLINKED in both leaves it out. */
    uint32_t *next, *previous;
    uint32_t *after, *before; /* see nmti_ring_link() */
    uint32_t *kind;
    float *x, *y, *z; /* what the corner adds to its vertex */
    uint32_t *group;
    uint64_t *keys; /* two for each corner */
    size_t capacity;
} nmti_ring;

/* `ring` starts zeroed. Its contents are lost when it grows. */
bool nmti_ring_reserve(nmti_task *task, nmti_ring *ring, size_t count);
void nmti_rings_release(nmti_task *task, nmti_ring *rings);

/* Pairs the corners `begin`..`end` of one vertex that share an edge in opposite directions, which
 * makes fans. Where more than two share it they are paired in order, as MikkTSpace does.
 * Also sets each `group` to NMTI_UNLINKED. */
void nmti_ring_link(const nmti_ring *ring, uint32_t begin, uint32_t end);

void nmti_sort_keys(uint64_t *keys, size_t count);

static inline nmti_vec3 nmti_ring_vector(const nmti_ring *ring, uint32_t i)
{
    return (nmti_vec3){ring->x[i], ring->y[i], ring->z[i]};
}

#endif
