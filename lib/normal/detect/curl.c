/* Each band measures its own tiles at the finest scale, which is most of the work, and leaves rows
 * of cells for the next. Those fall, in order, through a stack of scales: each keeps its last few
 * rows, votes when they make a row of tiles, and passes a halved row on. */
#include "normal/detect/curl.h"

#include "normal/detect/curl_kernels.h"

#include <string.h>

/* Cells are twice a difference of slopes. This is under half a step of 8 bits, and falls from
 * scale to scale as rounding errors average out. */
#define NOISE 0.006f
#define NOISE_FALL 0.4f

#define CHANCE_AGREEMENT 0.13f /* a tile's agreement up to this is left out of its vote */
#define CLEAR_AGREEMENT 0.5f   /* likewise, out of its visible detail */
#define HALF_VOTE_WEIGHT 6.0f  /* a tile with this much weight has half a vote */

#define CARRIED_ROWS 2 /* of slopes from the band above */
#define STRIPE_ROWS (CARRIED_ROWS + NMTI_TILE_ROWS)
#define STRIPE_WIDTH 256 /* a stripe of cells stays in the nearest cache */
#define STRIPE_PITCH (STRIPE_WIDTH + 16)

typedef struct curl_meter {
    nmti_curl_votes curl;
    uint32_t width, height;
    nmti_find_slopes_fn *find_slopes;
    nmti_find_cells_fn *find_cells;
    nmti_halve_cells_fn *halve_cells;
    nmti_measure_tiles_fn *measure_tiles;
    float *last_slopes;        /* CARRIED_ROWS rows, each of p and q */
    float *rings[NMTI_SCALES]; /* from scale 1: its last NMTI_TILE_SIDE rows of cells */
    nmti_curl_tile *tiles;     /* one row */
} curl_meter;

/* What a band leaves for the last step. */
typedef struct band_result {
    float stripe[STRIPE_ROWS][NMTI_CELL_PLANES * STRIPE_PITCH];
    float *halved; /* a row of scale 1 for every two rows; the first spans the band's top edge */
    nmti_curl_tile *tiles; /* of scale 0 */
} band_result;

static size_t pitch_at(const curl_meter *p, int scale)
{
    return nmti_plane_pitch(p->width >> scale);
}

static size_t row_floats(const curl_meter *p, int scale)
{
    return NMTI_CELL_PLANES * pitch_at(p, scale);
}

static size_t cells_across(const curl_meter *p, int scale)
{
    return NMTI_MAX(p->width >> scale, 1) - 1;
}

static size_t tiles_across(const curl_meter *p, int scale)
{
    return (p->width >> scale) / NMTI_TILE_SIDE;
}

static bool find_band_slopes(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const curl_meter *p = self;
    for (uint32_t row = 0; row < in->rows; row++)
        p->find_slopes(nmti_vectors_at(nmti_band_row(in, row), p->width, in->y + row));
    return true;
}

static size_t slope_row_size(const curl_meter *p)
{
    return 2 * pitch_at(p, 0) * sizeof(float);
}

static bool carry_slopes(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const curl_meter *p = self;
    size_t size = slope_row_size(p);
    out->handoff = memcpy(scratch, p->last_slopes, CARRIED_ROWS * size);
    for (uint32_t row = 0; row < CARRIED_ROWS && in->rows >= CARRIED_ROWS; row++)
        memcpy((uint8_t *)p->last_slopes + row * size,
               nmti_band_row(in, in->rows - CARRIED_ROWS + row), size);
    return true;
}

/* Rows are counted from the first carried one. */
static nmti_vectors slopes_at(const curl_meter *p, const nmti_band *band, uint32_t row, size_t x)
{
    uint8_t *pixels = row < CARRIED_ROWS ? (uint8_t *)band->handoff + row * slope_row_size(p)
                                         : nmti_band_row(band, row - CARRIED_ROWS);
    float *from = (float *)pixels + x;
    return (nmti_vectors){.x = from, .y = from + pitch_at(p, 0)};
}

static void measure_stripe(const curl_meter *p, const nmti_band *band, uint32_t top, size_t x,
                           band_result *result)
{
    uint32_t rows = NMTI_MIN(band->rows - top, NMTI_TILE_SIDE) + CARRIED_ROWS - 1;
    size_t count = NMTI_MIN(cells_across(p, 0) - x, STRIPE_WIDTH + 1);
    for (uint32_t row = 0; row < rows; row++) {
        p->find_cells(slopes_at(p, band, top + row, x), slopes_at(p, band, top + row + 1, x), count,
                      result->stripe[row], STRIPE_PITCH);
        for (size_t plane = 0; plane < NMTI_CELL_PLANES; plane++)
            result->stripe[row][plane * STRIPE_PITCH + count] = 0;
    }
    for (uint32_t row = 0; row + 2 < rows; row += 2) {
        const float *three[] = {result->stripe[row], result->stripe[row + 1],
                                result->stripe[row + 2]};
        p->halve_cells(three, STRIPE_PITCH, (count - 1) / 2,
                       result->halved + (top + row) / 2 * row_floats(p, 1) + x / 2, pitch_at(p, 1));
    }
    size_t first = top / NMTI_TILE_SIDE * tiles_across(p, 0) + x / NMTI_TILE_SIDE;
    if (rows == STRIPE_ROWS)
        p->measure_tiles(result->stripe[CARRIED_ROWS], STRIPE_PITCH, NOISE,
                         NMTI_MIN(p->width - x, STRIPE_WIDTH) / NMTI_TILE_SIDE,
                         result->tiles + first);
}

static bool measure_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const curl_meter *p = self;
    band_result *result = out->handoff = scratch;
    result->halved = (float *)(result + 1);
    result->tiles = (nmti_curl_tile *)(result->halved + in->rows / 2 * row_floats(p, 1));
    for (uint32_t top = 0; top < in->rows; top += NMTI_TILE_SIDE)
        for (size_t x = 0; x < cells_across(p, 0); x += STRIPE_WIDTH)
            measure_stripe(p, in, top, x, result);
    return true;
}

/* The index, below NMTI_REGIONS, of the region that the middle of a tile lies in. */
static size_t region_of(size_t tile, size_t tiles)
{
    return (2 * tile + 1) * NMTI_REGIONS / (2 * tiles);
}

/* The part of an agreement that is more than `share` of its weight. */
static float beyond(float share, float weight, float agreement)
{
    float excess = fabsf(agreement) - share * weight;
    return copysignf(0.5f * (excess + fabsf(excess)), agreement);
}

static nmti_votes with_vote(nmti_votes votes, float vote)
{
    return (nmti_votes){votes.sum + vote, votes.size + fabsf(vote)};
}

static void add_votes(curl_meter *p, int scale, size_t tile_row, const nmti_curl_tile *tiles)
{
    nmti_scale_votes *curl = &p->curl.scales[scale];
    size_t count = tiles_across(p, scale), tile = 0;
    size_t first = region_of(tile_row, (p->height >> scale) / NMTI_TILE_SIDE) * NMTI_REGIONS;
    float weight = 0, agreement = 0, grey_weight = 0, visible_weight = 0, visible_agreement = 0;
    for (size_t region = 0; region < NMTI_REGIONS; region++) {
        nmti_votes all = curl->regions[NMTI_ALL_TILES][first + region];
        nmti_votes safe = curl->regions[NMTI_SAFE_TILES][first + region];
        nmti_votes visible = curl->visible[first + region];
        for (; (2 * tile + 1) * NMTI_REGIONS < 2 * count * (region + 1); tile++) {
            nmti_curl_tile t = tiles[tile];
            float vote =
                beyond(CHANCE_AGREEMENT, t.weight, t.agreement) / (t.weight + HALF_VOTE_WEIGHT);
            all = with_vote(all, vote);
            safe = with_vote(safe, vote * t.safe);
            visible =
                with_vote(visible, beyond(CLEAR_AGREEMENT, t.visible_weight, t.visible_agreement));
            weight += t.weight, agreement += t.agreement, grey_weight += t.weight * t.grey;
            visible_weight += t.visible_weight, visible_agreement += t.visible_agreement;
        }
        curl->regions[NMTI_ALL_TILES][first + region] = all;
        curl->regions[NMTI_SAFE_TILES][first + region] = safe;
        curl->visible[first + region] = visible;
    }
    curl->weight += weight, curl->agreement += agreement, curl->grey_weight += grey_weight;
    curl->visible_weight += visible_weight, curl->visible_agreement += visible_agreement;
}

static float *ring_row(const curl_meter *p, int scale, uint32_t y)
{
    return p->rings[scale] + y % NMTI_TILE_SIDE * row_floats(p, scale);
}

/* Row `y` of a scale has just been filled. */
static void take_row(curl_meter *p, int scale, uint32_t y, float noise)
{
    if (y % NMTI_TILE_SIDE == NMTI_TILE_ROWS - 1) {
        p->measure_tiles(p->rings[scale], pitch_at(p, scale), noise, tiles_across(p, scale),
                         p->tiles);
        add_votes(p, scale, y / NMTI_TILE_SIDE, p->tiles);
    }
    if (y == 0 || y % 2 == 1 || scale + 1 == NMTI_SCALES)
        return;
    const float *three[] = {ring_row(p, scale, y - 2), ring_row(p, scale, y - 1),
                            ring_row(p, scale, y)};
    p->halve_cells(three, pitch_at(p, scale), cells_across(p, scale + 1),
                   ring_row(p, scale + 1, y / 2 - 1), pitch_at(p, scale + 1));
    take_row(p, scale + 1, y / 2 - 1, noise * NOISE_FALL);
}

static bool count_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    curl_meter *p = self;
    const band_result *result = in->handoff;
    for (size_t row = 0; row < in->rows / NMTI_TILE_SIDE; row++)
        add_votes(p, 0, in->y / NMTI_TILE_SIDE + row, result->tiles + row * tiles_across(p, 0));
    for (uint32_t row = in->y == 0; row < in->rows / 2; row++) {
        uint32_t y = in->y / 2 + row - 1;
        for (size_t at = 0; at < row_floats(p, 1); at += pitch_at(p, 1))
            memcpy(ring_row(p, 1, y) + at, result->halved + row * row_floats(p, 1) + at,
                   cells_across(p, 1) * sizeof(float));
        take_row(p, 1, y, NOISE * NOISE_FALL);
    }
    return true;
}

static curl_meter *new_meter(nmti_task *task, nmti_layout layout)
{
    curl_meter *p = NMTI_NEW(task, curl_meter);
    if (!p)
        return NULL;
    p->width = layout.width, p->height = layout.height;
    p->find_slopes = NMTI_CHOOSE(nmti_find_slopes);
    p->find_cells = NMTI_CHOOSE(nmti_find_cells);
    p->halve_cells = NMTI_CHOOSE(nmti_halve_cells);
    p->measure_tiles = NMTI_CHOOSE(nmti_measure_tiles);
    for (int scale = 1; scale < NMTI_SCALES; scale++) {
        p->rings[scale] = nmti_zalloc(task, NMTI_TILE_SIDE * row_floats(p, scale), sizeof(float));
        if (!p->rings[scale])
            return NULL;
    }
    p->last_slopes = nmti_zalloc(task, CARRIED_ROWS, slope_row_size(p));
    p->tiles = nmti_alloc(task, tiles_across(p, 1) + 1, sizeof *p->tiles);
    return p->last_slopes && p->tiles ? p : NULL;
}

nmti_curl_votes *nmti_curl_votes_stream(nmti_stream *stream)
{
    curl_meter *p = new_meter(stream->task, stream->layout);
    if (!p)
        return NULL;
    size_t per_row = row_floats(p, 1) * sizeof(float) / 2 +
                     tiles_across(p, 0) * sizeof(nmti_curl_tile) / NMTI_TILE_SIDE + 1;
    const nmti_step steps[] = {
        {find_band_slopes, .self = p},
        {carry_slopes, .self = p, .ordered = true,
         .scratch_size = CARRIED_ROWS * slope_row_size(p)},
        {measure_band, .self = p, .scratch_size = sizeof(band_result), .scratch_per_row = per_row},
        {count_band, .self = p, .ordered = true},
    };
    nmti_stream_align(stream, NMTI_TILE_SIDE);
    for (size_t i = 0; i < NMTI_COUNT(steps); i++)
        if (!nmti_stream_add(stream, steps[i]))
            return NULL;
    return &p->curl;
}
