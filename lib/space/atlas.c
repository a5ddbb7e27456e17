#include "space/atlas.h"

#include "base/threads.h"
#include "space/coverage.h"

#include <string.h>

/* Pieces are binned and drawn in rounds of about this many entries, which bounds the memory. */
#define ENTRIES_PER_ROUND (1u << 23)

/* Overlap runs are kept up to this many layers, or this many texels in all if that is more, and up
 * to this many runs in all. A few layers of wrapped faces are enough: they are seldom the ones that
 * were baked. */
#define MOST_LAYERS 64
#define MOST_OVERLAP_TEXELS (1ull << 31)
#define MOST_OVERLAP_RUNS (1u << 25)
#define MOST_WRAPPED_LAYERS 4

typedef struct band_job {
    const nmti_atlas_builder *builder;
    nmti_cover_centres_fn *work;
} band_job;

/* A word's bits, and those next to them in the row. */
static uint64_t dilated(const nmti_mask *mask, int32_t y, size_t word)
{
    if (y < 0 || y >= mask->height)
        return 0;
    const uint64_t *row = nmti_mask_row(mask, y);
    return row[word] | row[word] << 1 | row[word] >> 1 | (word > 0 ? row[word - 1] >> 63 : 0) |
           (word + 1 < mask->stride ? row[word + 1] << 63 : 0);
}

static void find_isolated(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    nmti_atlas_builder *b = self;
    const nmti_mask *covered = &b->atlas->covered;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++)
        for (size_t word = 0; word < covered->stride; word++) {
            uint64_t gaps = nmti_mask_gaps(covered, y, word);
            if (gaps)
                nmti_mask_row(&b->isolated, y)[word] =
                    gaps & ~(dilated(covered, y - 1, word) | dilated(covered, y, word) |
                             dilated(covered, y + 1, word));
        }
}

static void work_on_bands(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const band_job *s = self;
    for (size_t band = begin; band < end; band++)
        s->work(s->builder, band);
}

/* Bins the next round, unless it is binned already. */
static bool bin_from(nmti_atlas_builder *b, size_t first)
{
    if (b->bins.starts && b->first == first)
        return true;
    const nmti_pieces *pieces = &b->atlas->pieces;
    size_t end = first;
    for (size_t entries = 0; end < pieces->count && entries < ENTRIES_PER_ROUND; end++)
        entries +=
            1 + (uint32_t)(pieces->rows[end].end - pieces->rows[end].first) / NMTI_ATLAS_ROWS;
    nmti_bins_release(b->task, &b->bins);
    b->first = first, b->end = end;
    return nmti_bins_build(b->task, pieces->rows + first, end - first, (uint32_t)pieces->height,
                           NMTI_ATLAS_ROWS, &b->bins);
}

/* Calls `work` on each band, for each round of the pieces from `first` on. */
static bool for_each_band(nmti_atlas_builder *b, size_t first, nmti_cover_centres_fn *work)
{
    for (; first < b->atlas->pieces.count; first = b->end)
        if (!bin_from(b, first) ||
            !nmti_parallel_for(b->task, b->atlas->band_count, NMTI_BANDS_AT_ONCE, work_on_bands,
                               &(band_job){b, work}))
            return false;
    return true;
}

/* Totals the bands. True if every texel is covered. */
static bool add_up(nmti_atlas *atlas)
{
    atlas->covered_texels = atlas->overlap_texels = 0;
    for (size_t i = 0; i < atlas->band_count; i++) {
        atlas->covered_texels += atlas->bands[i].covered;
        atlas->overlap_texels += atlas->bands[i].overlap_texels;
        atlas->overlap_truncated |= atlas->bands[i].overlap_truncated;
    }
    return atlas->covered_texels == (uint64_t)atlas->covered.width * atlas->covered.height;
}

static bool draw_wrapped(nmti_atlas_builder *b, nmti_tile home)
{
    nmti_atlas *atlas = b->atlas;
    const nmti_mask *covered = &atlas->covered;
    size_t first = atlas->pieces.count;
    if (!atlas->tiled) {
        if (!nmti_mask_alloc(b->task, covered->width, covered->height, &b->inside))
            return false;
        memcpy(b->inside.words, covered->words,
               covered->stride * covered->height * sizeof(uint64_t));
        b->most_overlap_texels = MOST_WRAPPED_LAYERS * NMTI_ATLAS_ROWS * (uint64_t)covered->width;
    }
    return nmti_pieces_add_wrapped(b->task, &atlas->pieces, home) &&
           for_each_band(b, first, NMTI_CHOOSE(nmti_cover_centres));
}

static bool draw_thin(nmti_atlas_builder *b)
{
    const nmti_mask *covered = &b->atlas->covered;
    return nmti_mask_alloc(b->task, covered->width, covered->height, &b->isolated) &&
           nmti_parallel_for(b->task, (size_t)covered->height, NMTI_ROWS_AT_ONCE, find_isolated,
                             b) &&
           for_each_band(b, 0, NMTI_CHOOSE(nmti_cover_isolated));
}

static bool build(nmti_task *task, const nmti_surface *surfaces, size_t count, uint32_t width,
                  uint32_t height, int udim, bool may_tile, nmti_atlas *atlas)
{
    *atlas = (nmti_atlas){.pieces = {.surfaces = surfaces,
                                     .surface_count = count,
                                     .width = (int32_t)width,
                                     .height = (int32_t)height,
                                     .is_udim = udim},
                          .band_count = (height + NMTI_ATLAS_ROWS - 1) / NMTI_ATLAS_ROWS};
    nmti_tile tile = udim ? nmti_tile_of_udim(udim) : nmti_home_tile(surfaces, count);
    atlas->bands = nmti_zalloc(task, atlas->band_count, sizeof *atlas->bands);
    if (!atlas->bands || !nmti_mask_alloc(task, (int32_t)width, (int32_t)height, &atlas->covered) ||
        !nmti_pieces_inside(task, &atlas->pieces, tile))
        return false;

    if (may_tile && !udim && atlas->pieces.any_far_out &&
        !nmti_islands_span_tiles(task, surfaces, count, &atlas->tiled))
        return false;

    nmti_atlas_builder b = {.task = task,
                            .atlas = atlas,
                            .most_overlap_runs = MOST_OVERLAP_RUNS / atlas->band_count,
                            .most_overlap_texels = NMTI_MAX(
                                MOST_LAYERS * NMTI_ATLAS_ROWS * (uint64_t)atlas->covered.width,
                                MOST_OVERLAP_TEXELS / atlas->band_count)};
    bool wraps = !udim && atlas->pieces.any_outside;
    bool ok = for_each_band(&b, 0, NMTI_CHOOSE(nmti_cover_centres)) &&
              ((add_up(atlas) && !atlas->tiled) || !wraps || draw_wrapped(&b, tile)) &&
              (add_up(atlas) || draw_thin(&b));
    add_up(atlas);
    nmti_bins_release(task, &b.bins);
    nmti_free(task, b.inside.words);
    nmti_free(task, b.isolated.words);
    return ok;
}

bool nmti_atlas_build(nmti_task *task, const nmti_surface *surfaces, size_t count, uint32_t width,
                      uint32_t height, int udim, nmti_atlas *atlas)
{
    return build(task, surfaces, count, width, height, udim, false, atlas);
}

bool nmti_atlas_build_tiled(nmti_task *task, const nmti_surface *surfaces, size_t count,
                            uint32_t width, uint32_t height, int udim, nmti_atlas *atlas)
{
    return build(task, surfaces, count, width, height, udim, true, atlas);
}
