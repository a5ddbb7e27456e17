/* Values for whole islands. Going up the levels, an island ends as one node without edges, and all
 * its texels descend from that node. */
#include "normal/relief/relief.h"

#include <string.h>

static void keep_connected(const nmti_level *level, size_t y, const float *plane, float *values)
{
    const uint8_t *connected = level->connected + y * level->pitch;
    const float *row = plane + y * level->pitch;
    for (size_t x = 0, span = level->span; x < span; x++)
        values[x] = row[x] * connected[x];
}

static void take_heights(const nmti_level *level, size_t y, float *values)
{
    keep_connected(level, y, level->heights, values);
}

static void take_counts(const nmti_level *level, size_t y, float *values)
{
    keep_connected(level, y, level->sources, values);
}

static void count_texels(const nmti_level *level, size_t y, float *restrict values)
{
    const uint8_t *connected = level->connected + y * level->pitch;
    for (size_t x = 0, span = level->span; x < span; x++)
        values[x] = connected[x];
}

typedef struct descent descent;
typedef void row_update(const descent *d, size_t first_node, const float *from_parents);

struct descent {
    const nmti_multigrid *grid;
    const nmti_level *level;
    bool in_heights; /* or else in the sources */
    row_update *update;
    uint32_t nodes_above;
};

static void descend_rows(void *self, size_t begin, size_t end, int worker)
{
    const descent *d = self;
    const nmti_level *level = d->level;
    float *values = nmti_multigrid_scratch(d->grid, worker);
    for (size_t y = begin; y < end; y++) {
        memset(values, 0, level->span * sizeof *values);
        if (level < d->grid->levels + d->grid->count - 1)
            nmti_add_from_parents(d->grid, level, y,
                                  d->in_heights ? level[1].heights : level[1].sources, 1, values);
        d->update(d, y * level->pitch, values);
    }
}

static bool descend(nmti_multigrid *grid, bool in_heights, row_update *coarse, row_update *finest)
{
    descent d = {grid, .in_heights = in_heights};
    for (int i = grid->count - 1; i >= 0; i--) {
        d.level = &grid->levels[i];
        d.update = i > 0 ? coarse : finest;
        if (!nmti_level_for(grid->task, d.level, d.level->rows, NMTI_LEVEL_BAND, descend_rows, &d))
            return false;
        d.nodes_above += (uint32_t)(d.level->rows * d.level->pitch);
    }
    return true;
}

static void pass_on_means(const descent *d, size_t first, const float *from_parents)
{
    float *restrict sums = d->level->heights + first;
    const float *counts = d->level->sources + first;
    const uint8_t *connected = d->level->connected + first;
    for (size_t x = 0, span = d->level->span; x < span; x++) {
        float own = sums[x] / NMTI_MAX(counts[x], 1), inherited = from_parents[x];
        sums[x] = connected[x] ? inherited : own;
    }
}

static void subtract_means(const descent *d, size_t first, const float *means)
{
    float *restrict heights = d->level->heights + first;
    const uint8_t *connected = d->level->connected + first;
    for (size_t x = 0, span = d->level->span; x < span; x++)
        heights[x] += (connected[x] ? 0 : NAN) - means[x];
}

bool nmti_centre_islands(nmti_multigrid *grid)
{
    for (nmti_level *fine = grid->levels; fine < grid->levels + grid->count - 1; fine++)
        if (!nmti_sum_to_parents(grid, fine, take_heights, fine[1].heights) ||
            !nmti_sum_to_parents(grid, fine, fine == grid->levels ? count_texels : take_counts,
                                 fine[1].sources))
            return false;
    return descend(grid, true, pass_on_means, subtract_means);
}

/* The numbers are the bits of ordinary floats, since there are too many for a float to count. */
static void pass_on_numbers(const descent *d, size_t first, const float *from_parents)
{
    const uint32_t least_float = 1u << 23;
    for (size_t x = 0, node = first; x < d->level->span; x++, node++) {
        union {
            uint32_t bits;
            float value;
        } own = {least_float + d->nodes_above + (uint32_t)node};
        d->level->sources[node] = d->level->connected[node] ? from_parents[x] : own.value;
    }
}

bool nmti_number_islands(nmti_multigrid *grid)
{
    return descend(grid, false, pass_on_numbers, pass_on_numbers);
}
