#include "mesh/basis/adjacency.h"

#include "mesh/basis/weld.h"

#include <stdlib.h>

#define TRIANGLES_PER_RANGE 16384
#define RING_SLACK 64
#define LARGEST_UNSORTED_RING 32

static void list_corners(const nmti_geometry *geometry, nmti_adjacency adjacency)
{
    const uint32_t *indices = geometry->indices;
    size_t triangle_count = geometry->triangle_count, vertex_count = geometry->vertex_count;
    /* A counting sort: each list's end advances as it fills, and becomes the next list's start. */
    uint32_t *end = adjacency.first + 1;
    for (size_t c = 0; c < 3 * triangle_count; c++)
        end[adjacency.welded[indices[c]]]++;
    uint32_t total = 0;
    for (size_t v = 0; v < vertex_count; v++) {
        uint32_t size = end[v];
        end[v] = total;
        total += size;
    }
    for (size_t t = 0; t < triangle_count; t++)
        for (size_t k = 0; k < 3; k++)
            adjacency.corners[end[adjacency.welded[indices[3 * t + k]]]++] = (uint32_t)(4 * t + k);
}

typedef struct building {
    const nmti_geometry *geometry;
    nmti_adjacency adjacency;
    nmti_range_fn *face_work;
    void *self;
} building;

/* The first range lists the corners, and the others work on triangles. */
static void build_range(void *self, size_t begin, size_t end, int worker)
{
    const building *b = self;
    size_t list_end = b->geometry->triangle_count < TRIANGLES_PER_RANGE ? 0 : TRIANGLES_PER_RANGE;
    if (begin == 0)
        list_corners(b->geometry, b->adjacency);
    if (begin >= list_end)
        b->face_work(b->self, begin - list_end, end - list_end, worker);
}

bool nmti_adjacency_build(nmti_task *task, const nmti_geometry *geometry, nmti_range_fn *face_work,
                          void *self, nmti_adjacency *adjacency)
{
    size_t count = geometry->triangle_count;
    adjacency->welded = nmti_weld(task, geometry);
    adjacency->first = nmti_zalloc(task, geometry->vertex_count + 1, sizeof(uint32_t));
    adjacency->corners = nmti_alloc(task, count, 3 * sizeof(uint32_t));
    /* A small mesh is one range, which starts no thread. */
    count += count < TRIANGLES_PER_RANGE ? 0 : TRIANGLES_PER_RANGE;
    return adjacency->welded && adjacency->first && adjacency->corners &&
           nmti_parallel_for(task, count, TRIANGLES_PER_RANGE, build_range,
                             &(building){geometry, *adjacency, face_work, self});
}

void nmti_adjacency_release(nmti_task *task, nmti_adjacency *adjacency)
{
    nmti_free(task, adjacency->welded);
    nmti_free(task, adjacency->first);
    nmti_free(task, adjacency->corners);
}

bool nmti_ring_reserve(nmti_task *task, nmti_ring *ring, size_t count)
{
    if (count + RING_SLACK <= ring->capacity)
        return true;
    nmti_free(task, ring->keys);
    size_t capacity = NMTI_MAX(count + RING_SLACK, 2 * ring->capacity);
    uint32_t **words[] = {&ring->vertex, &ring->next, &ring->previous, &ring->after,
                          &ring->before, &ring->kind, &ring->group};
    float **floats[] = {&ring->x, &ring->y, &ring->z};
    *ring = (nmti_ring){0};
    ring->keys = nmti_zalloc(task, capacity,
                             2 * sizeof(uint64_t) + NMTI_COUNT(words) * sizeof(uint32_t) +
                                 NMTI_COUNT(floats) * sizeof(float));
    if (!ring->keys)
        return false;
    uint32_t *free_space = (uint32_t *)(ring->keys + 2 * capacity);
    for (size_t i = 0; i < NMTI_COUNT(words); i++, free_space += capacity)
        *words[i] = free_space;
    for (size_t i = 0; i < NMTI_COUNT(floats); i++, free_space += capacity)
        *floats[i] = (float *)free_space;
    ring->capacity = capacity;
    return true;
}

void nmti_rings_release(nmti_task *task, nmti_ring *rings)
{
    for (int worker = 0; worker < task->job.threads; worker++)
        nmti_free(task, rings[worker].keys);
    nmti_free(task, rings);
}

static void link_pair(const nmti_ring *ring, uint32_t from, uint32_t to)
{
    if (ring->next[from] != NMTI_UNLINKED) {
        ring->after[from] = to;
        ring->before[to] = from;
    }
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

void nmti_sort_keys(uint64_t *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
}

static void link_by_sorting(const nmti_ring *ring, uint32_t begin, uint32_t end)
{
    size_t count = end - begin;
    uint64_t *leaving = ring->keys, *arriving = ring->keys + count;
    for (uint32_t i = begin; i < end; i++) {
        leaving[i - begin] = (uint64_t)ring->next[i] << 32 | i;
        arriving[i - begin] = (uint64_t)ring->previous[i] << 32 | i;
    }
    nmti_sort_keys(leaving, count);
    nmti_sort_keys(arriving, count);
    for (size_t l = 0, a = 0; l < count && a < count;) {
        uint64_t to = leaving[l] >> 32, from = arriving[a] >> 32;
        if (to == from)
            link_pair(ring, (uint32_t)leaving[l], (uint32_t)arriving[a]);
        l += to <= from;
        a += from <= to;
    }
}

void nmti_ring_link(const nmti_ring *ring, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        ring->after[i] = ring->before[i] = ring->group[i] = NMTI_UNLINKED;
    if (end - begin > LARGEST_UNSORTED_RING) {
        link_by_sorting(ring, begin, end);
        return;
    }
    for (uint32_t i = begin; i < end; i++)
        for (uint32_t j = begin; j < end && ring->after[i] == NMTI_UNLINKED; j++)
            if (ring->previous[j] == ring->next[i] && ring->before[j] == NMTI_UNLINKED)
                link_pair(ring, i, j);
}
