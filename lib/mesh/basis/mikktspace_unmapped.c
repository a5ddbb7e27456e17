/* Which way the triangles without UV area count as mirrored. */
#include "mesh/basis/mikktspace.h"

/* The ring's `vertex` holds each corner's number. */
static void add_ring(const nmti_mikk *mikk, const nmti_ring *ring, uint32_t vertex, uint32_t *count)
{
    const nmti_adjacency *adjacency = &mikk->adjacency;
    uint32_t begin = *count;
    for (uint32_t c = adjacency->first[vertex]; c < adjacency->first[vertex + 1]; c++) {
        uint32_t corner = adjacency->corners[c];
        if (mikk->faces[nmti_corner_triangle(corner)].kind >= NMTI_FACE_DEGENERATE)
            continue;
        ring->vertex[*count] = corner;
        ring->next[*count] =
            adjacency->welded[nmti_corner_vertex(mikk->geometry.indices, corner, 1)];
        ring->previous[*count] =
            adjacency->welded[nmti_corner_vertex(mikk->geometry.indices, corner, 2)];
        ++*count;
    }
    nmti_ring_link(ring, begin, *count);
}

static uint32_t *kind_at(const nmti_mikk *mikk, const nmti_ring *ring, uint32_t i)
{
    return &mikk->faces[nmti_corner_triangle(ring->vertex[i])].kind;
}

static void spread(const nmti_mikk *mikk, const nmti_ring *ring, uint32_t seed,
                   const uint32_t *link)
{
    uint32_t kind = *kind_at(mikk, ring, seed);
    for (uint32_t i = link[seed]; i != NMTI_UNLINKED && ring->group[i] == NMTI_UNLINKED;
         i = link[i]) {
        uint32_t *met = kind_at(mikk, ring, i);
        if (*met == NMTI_FACE_UNMAPPED)
            *met = nmti_unmapped_like(kind);
        if (*met != kind && *met != nmti_unmapped_like(kind))
            return;
        ring->group[i] = seed;
    }
}

/* Returns how many corners the marked vertices have. */
static size_t mark_vertices(const nmti_mikk *mikk, bool *marked)
{
    size_t corners = 0;
    for (size_t c = 0; c < 3 * mikk->geometry.triangle_count; c++) {
        uint32_t v = mikk->adjacency.welded[mikk->geometry.indices[c]];
        if (mikk->faces[c / 3].kind == NMTI_FACE_UNMAPPED && !marked[v]) {
            marked[v] = true;
            corners += mikk->adjacency.first[v + 1] - mikk->adjacency.first[v];
        }
    }
    return corners;
}

bool nmti_mikk_orient_unmapped(nmti_task *task, nmti_mikk *mikk)
{
    bool *marked = nmti_zalloc(task, mikk->geometry.vertex_count, sizeof *marked);
    nmti_ring ring = {0};
    if (!marked || !nmti_ring_reserve(task, &ring, mark_vertices(mikk, marked)))
        return false;
    uint32_t count = 0, seeds = 0;
    for (uint32_t v = 0; v < mikk->geometry.vertex_count; v++)
        if (marked[v])
            add_ring(mikk, &ring, v, &count);
    for (uint32_t i = 0; i < count; i++)
        if (*kind_at(mikk, &ring, i) <= NMTI_FACE_MIRRORED)
            ring.keys[seeds++] = (uint64_t)ring.vertex[i] << 32 | i;
    nmti_sort_keys(ring.keys, seeds);
    for (uint32_t s = 0; s < seeds; s++) {
        uint32_t seed = (uint32_t)ring.keys[s];
        if (ring.group[seed] != NMTI_UNLINKED)
            continue;
        ring.group[seed] = seed;
        spread(mikk, &ring, seed, ring.after);
        spread(mikk, &ring, seed, ring.before);
    }
    nmti_free(task, marked);
    nmti_free(task, ring.keys);
    return true;
}
