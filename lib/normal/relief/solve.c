/* W-cycles of the multigrid. */
#include "normal/relief/bounds.h"
#include "normal/relief/multigrid.h"

#include <string.h>

/* A correction that is constant over each cell comes out half as large as a smooth error needs.
 * The coarse weights are halved, which makes up for that. But an error that really is a step would
 * then only change its sign, so a little less is taken. */
#define DAMPING 0.95f
#define SWEEPS 3

/* The last correction is at most this share of the first. */
#define TOLERANCE 0.02f
/* Or its energy is at most this share, below which rounding takes over. */
#define LEAST_ENERGY 1e-7
#define MOST_CYCLES 40

typedef struct pass {
    const nmti_multigrid *grid;
    const nmti_level *level;
    bool is_first; /* the heights still hold an older solution, and count as zero */
    float gain;    /* of the correction from the next level */
    size_t parity; /* of the bands to relax */
} pass;

static void multiply_rows(void *self, size_t begin, size_t end, int worker)
{
    const pass *p = self;
    const nmti_level *level = p->level;
    float *residual = nmti_multigrid_scratch(p->grid, worker);
    for (size_t y = begin; y < end; y++) {
        const float *heights = level->heights + y * level->pitch;
        p->grid->residual_row(level, y, residual);
        p->grid->products[y][0] =
            p->grid->dot_rows(heights, level->sources + y * level->pitch, level->span);
        p->grid->products[y][1] = p->grid->dot_rows(heights, residual, level->span);
    }
}

/* The multiple of a level's heights that leaves the least error. With it, no correction can make
 * things worse, however roughly the level was solved. It never enlarges, since nothing holds back
 * an island's mean height, which would then grow from level to level. */
static bool find_best_multiple(nmti_multigrid *grid, const nmti_level *level, float *multiple)
{
    double fit = 0, misfit = 0;
    if (!nmti_level_for(grid->task, level, level->rows, NMTI_LEVEL_BAND, multiply_rows,
                        &(pass){.grid = grid, .level = level}))
        return false;
    for (size_t y = 0; y < level->rows; y++) {
        fit += grid->products[y][0];
        misfit += grid->products[y][1];
    }
    grid->energy = fit;
    *multiple = fit > 0 && fit > misfit ? (float)NMTI_MIN(fit / (fit - misfit), 1 / DAMPING) : 0;
    return true;
}

static void correct_rows(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const pass *p = self;
    const nmti_level *level = p->level;
    for (size_t y = begin; y < end; y++) {
        float *row = level->heights + y * level->pitch;
        if (p->is_first)
            memset(row, 0, level->span * sizeof *row);
        nmti_add_from_parents(p->grid, level, y, level[1].heights, p->gain, row);
    }
}

/* Each sweep follows one row behind the last, while those rows are in the cache. */
static void relax_bands(void *self, size_t begin, size_t end, int worker)
{
    const pass *p = self;
    float *scratch = nmti_multigrid_scratch(p->grid, worker);
    for (size_t pair = begin; pair < end; pair++) {
        size_t first = (2 * pair + p->parity) * NMTI_LEVEL_BAND;
        size_t last = NMTI_MIN(first + NMTI_LEVEL_BAND, p->level->height);
        for (size_t lead = first; lead < last + SWEEPS - 1; lead++)
            for (size_t sweep = 0; sweep < SWEEPS && first + sweep <= lead; sweep++)
                if (lead - sweep < last)
                    p->grid->relax_row(p->level, lead - sweep, scratch);
    }
}

static void relax_extra_nodes(const nmti_level *level)
{
    const nmti_link *links = level->links.items, *end = links + level->links.count;
    for (const nmti_link *link = links + level->links.starts[level->height]; link < end;) {
        uint32_t node = link->node;
        float pull = level->sources[node], weight = 0;
        for (; link < end && link->node == node; link++) {
            pull += link->weight * level->heights[link->other];
            weight += link->weight;
        }
        level->heights[node] = pull / weight;
    }
}

/* Even bands and then odd ones, so that no thread reads a row that another writes. */
static bool relax(pass p)
{
    const nmti_level *level = p.level;
    nmti_link *links = level->links.items;
    size_t bands = (level->height + NMTI_LEVEL_BAND - 1) / NMTI_LEVEL_BAND;
    relax_extra_nodes(level);
    for (p.parity = 0; p.parity < NMTI_MIN(bands, 2); p.parity++) {
        for (size_t i = 0; i < level->links.starts[level->height]; i++)
            links[i].other_height = level->heights[links[i].other];
        if (!nmti_level_for(p.grid->task, level, (bands + 1 - p.parity) / 2, 1, relax_bands, &p))
            return false;
    }
    relax_extra_nodes(level);
    return true;
}

static void copy_sources(const nmti_level *level, size_t y, float *values)
{
    memcpy(values, level->sources + y * level->pitch, level->span * sizeof *values);
}

/* The coarsest level has no edges, so it corrects nothing. */
static bool cycle(nmti_multigrid *grid, nmti_level *level, bool is_first)
{
    pass p = {grid, level, .is_first = is_first};
    nmti_level *coarse = level + 1;
    nmti_row_values_fn *residual = is_first ? copy_sources : grid->residual_row;
    if (coarse < grid->levels + grid->count - 1 &&
        !(nmti_sum_to_parents(grid, level, residual, coarse->sources) &&
          cycle(grid, coarse, true) && cycle(grid, coarse, false) &&
          find_best_multiple(grid, coarse, &p.gain)))
        return false;
    p.gain *= DAMPING;
    return nmti_level_for(grid->task, level, level->rows, NMTI_LEVEL_BAND, correct_rows, &p) &&
           relax(p);
}

bool nmti_multigrid_solve(nmti_multigrid *grid)
{
    nmti_image coarse = nmti_level_image(&grid->levels[1], grid->levels[1].heights);
    float first = 0;
    double first_energy = 0;
    for (int i = 0; i < MOST_CYCLES; i++) {
        nmti_bounds correction;
        if (!cycle(grid, grid->levels, i == 0) || !nmti_bounds_of(grid->task, &coarse, &correction))
            return false;
        float size = correction.high - correction.low;
        first = i == 0 ? size : first;
        first_energy = i == 0 ? grid->energy : first_energy;
        if (i > 1 && (size <= TOLERANCE * first || grid->energy <= LEAST_ENERGY * first_energy))
            break;
    }
    return true;
}
