/* Union-find. Each item starts as its own parent, and a set is named by its lowest item. */
#ifndef NMTI_BASE_DISJOINT_SETS_H
#define NMTI_BASE_DISJOINT_SETS_H

#include "base/memory.h"

static inline uint32_t *nmti_sets_make(nmti_task *task, size_t count)
{
    uint32_t *parents = nmti_alloc(task, count, sizeof *parents);
    for (size_t i = 0; parents && i < count; i++)
        parents[i] = (uint32_t)i;
    return parents;
}

static inline uint32_t nmti_set_of(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

static inline void nmti_sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = nmti_set_of(parents, a), b = nmti_set_of(parents, b);
    parents[NMTI_MAX(a, b)] = NMTI_MIN(a, b);
}

#endif
