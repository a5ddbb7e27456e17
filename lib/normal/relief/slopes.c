/* The least-squares problem: each edge asks its two texels to differ by the rise along it. Where
 * the rises round a square do not add up, no surface has them all, so those edges count less. That
 * keeps the harm of a broken texel close to it. */
#include "normal/relief/slope_rows.h"

#include <string.h>

#define BAND_ROWS 64

enum {
    ACROSS,      /* two rows, used in turn: rises to the right */
    DOWN = 2,    /* two rows: rises to the next row */
    MISFITS = 4, /* two rows */
    WEIGHTS = 6,
    OWN_ROWS
};

typedef struct weighing {
    nmti_slope_reader reader;
    nmti_level *level;
    nmti_rises_fn *rises;
    nmti_misfits_fn *misfits;
    nmti_weigh_rises_fn *weigh_rises;
} weighing;

static float *row_for(const weighing *w, int worker, int kind, int64_t y)
{
    return nmti_own_row(&w->reader, worker, (size_t)(kind + (y & 1)));
}

static void find_rises_across(const weighing *w, int worker, int64_t y, nmti_slope_row row)
{
    size_t count = w->reader.width + 1;
    float *across = row_for(w, worker, ACROSS, y);
    w->rises(row.right - 1, row.right, count, across - 1);
    nmti_cut_between_islands(row.islands, row.islands, -1, count, 1, across);
}

/* The squares between rows y and y + 1, and the edges that cross from one to the other. */
static void weigh_edges_down(const weighing *w, int worker, int64_t y, nmti_slope_row upper,
                             nmti_slope_row lower, uint16_t *weights)
{
    size_t width = w->reader.width;
    float *down = row_for(w, worker, DOWN, y), *misfits = row_for(w, worker, MISFITS, y);
    w->rises(upper.down - 1, lower.down - 1, width + 2, down - 1);
    nmti_cut_between_islands(upper.islands, lower.islands, -1, width + 2, 0, down);
    w->misfits(row_for(w, worker, ACROSS, y) - 1, row_for(w, worker, ACROSS, y + 1) - 1, down - 1,
               width + 1, misfits - 1);
    w->weigh_rises(misfits - 1, misfits, width, down, weights);
}

static void finish_row(const weighing *w, int worker, int64_t y, uint16_t *spare)
{
    size_t width = w->reader.width, first = (size_t)y * w->level->pitch;
    float *across = row_for(w, worker, ACROSS, y), *restrict sources = w->level->sources + first;
    const float *up = row_for(w, worker, DOWN, y - 1), *down = row_for(w, worker, DOWN, y);
    w->weigh_rises(row_for(w, worker, MISFITS, y - 1) - 1, row_for(w, worker, MISFITS, y) - 1,
                   width + 1, across - 1, spare);
    memcpy(w->level->right + first, spare + 1, width * sizeof *spare);
    const float *left = across - 1;
    for (size_t x = 0; x < width; x++)
        sources[x] = (left[x] - across[x]) + (up[x] - down[x]);
}

static void weigh_band(void *self, size_t begin, size_t end, int worker)
{
    const weighing *w = self;
    uint16_t *spare = (uint16_t *)nmti_own_row(&w->reader, worker, WEIGHTS);
    int64_t first = (int64_t)begin;
    nmti_slope_row upper = nmti_read_slopes(&w->reader, worker, first - 1);
    find_rises_across(w, worker, first - 1, upper);
    for (int64_t y = first - 1; y < (int64_t)end; y++) {
        nmti_slope_row lower = nmti_read_slopes(&w->reader, worker, y + 1);
        find_rises_across(w, worker, y + 1, lower);
        weigh_edges_down(w, worker, y, upper, lower,
                         y < first ? spare : w->level->down + (size_t)y * w->level->pitch);
        if (y >= first)
            finish_row(w, worker, y, spare);
        upper = lower;
    }
}

/* An edge that leaves the grid comes back in on the other side. */
static bool wrap_edge(nmti_task *task, nmti_level *level, uint16_t *weights, size_t last,
                      size_t first)
{
    float weight = weights[last];
    weights[last] = 0;
    return weight == 0 || last == first ||
           (nmti_level_link(task, level, (uint32_t)last, (uint32_t)first, weight) &&
            nmti_level_link(task, level, (uint32_t)first, (uint32_t)last, weight));
}

bool nmti_level_from_slopes(const nmti_relief_source *source, nmti_level *level)
{
    nmti_task *task = source->task;
    weighing w = {.level = level,
                  .rises = NMTI_CHOOSE(nmti_rises),
                  .misfits = NMTI_CHOOSE(nmti_misfits),
                  .weigh_rises = NMTI_CHOOSE(nmti_weigh_rises)};
    bool ok = nmti_slope_reader_begin(&w.reader, source, false, OWN_ROWS) &&
              nmti_level_alloc(task, level, w.reader.width, w.reader.height, 0) &&
              nmti_level_for(task, level, level->height, BAND_ROWS, weigh_band, &w);
    for (size_t y = 0; ok && y < level->height; y++)
        ok = wrap_edge(task, level, level->right, y * level->pitch + level->width - 1,
                       y * level->pitch);
    for (size_t x = 0; ok && x < level->width; x++)
        ok = wrap_edge(task, level, level->down, (level->height - 1) * level->pitch + x, x);
    return ok && nmti_level_finish(task, level);
}

typedef struct sharpening {
    const nmti_multigrid *grid;
    nmti_sharpen_row_fn *sharpen_row;
} sharpening;

static void sharpen_rows(void *self, size_t begin, size_t end, int worker)
{
    const sharpening *s = self;
    for (size_t y = begin; y < end; y++)
        s->sharpen_row(s->grid->levels, y, nmti_multigrid_scratch(s->grid, worker));
}

bool nmti_sharpen_heights(nmti_multigrid *grid)
{
    return nmti_level_for(grid->task, grid->levels, grid->levels->height, BAND_ROWS, sharpen_rows,
                          &(sharpening){grid, NMTI_CHOOSE(nmti_sharpen_row)});
}
