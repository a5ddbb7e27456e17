#include "normal/relief/multigrid_kernels.h"

#include "base/simd.h"

#include <math.h>

/* A node moves to the weighted mean of its neighbours, plus its source. */
typedef struct relaxing {
    const float *above, *below, *sources;
    const uint16_t *right, *up, *down;
} relaxing;

/* All but the neighbours in the row, which change. */
NMTI_INLINE float pull_on(const relaxing *r, int32_t x)
{
    return r->sources[x] + r->up[x] * r->above[x] + r->down[x] * r->below[x];
}

NMTI_INLINE float weight_on(const relaxing *r, int32_t x)
{
    return ((float)r->up[x] + (float)r->down[x]) + ((float)r->right[x - 1] + (float)r->right[x]);
}

/* A node without edges may be at any height, so it goes to 0. */
NMTI_INLINE float share_of(float weight)
{
    return 1 / (weight > 0 ? weight : INFINITY);
}

NMTI_INLINE float relaxed(const relaxing *r, const float *row, int32_t x, int32_t parity,
                          float pull, float share)
{
    float mean = (pull + r->right[x - 1] * row[x - 1] + r->right[x] * row[x + 1]) * share;
    return nmti_select_float((x & 1) == parity, mean, row[x]);
}

void NMTI_KERNEL(nmti_relax_row)(const nmti_level *level, size_t y, float *scratch)
{
    size_t pitch = level->pitch, row = y * pitch;
    int32_t span = (int32_t)level->span, parity = y & 1;
    float *heights = level->heights + row;
    float *halfway = scratch, *pulls = scratch + pitch, *shares = scratch + 2 * pitch;
    const relaxing r = {heights - pitch,    heights + pitch,           level->sources + row,
                        level->right + row, level->down + row - pitch, level->down + row};
    NMTI_INDEPENDENT
    for (int32_t x = 0; x < span; x++) {
        float pull = pull_on(&r, x), share = share_of(weight_on(&r, x));
        halfway[x] = relaxed(&r, heights, x, parity, pull, share);
        pulls[x] = pull;
        shares[x] = share;
    }
    float weight = 0;
    int32_t last = -1;
    NMTI_EACH_IN_ROW (const nmti_link, link, level->links, y) {
        int32_t x = (int32_t)(link->node - row);
        /* If both ends of a link may move at once, each is also held back to where it is. */
        float hold = nmti_is_extra(level, link->other) ? 0 : link->weight;
        weight = (x == last ? weight : weight_on(&r, x)) + link->weight + hold;
        pulls[x] += link->weight * link->other_height + hold * heights[x];
        shares[x] = share_of(weight);
        halfway[x] = relaxed(&r, heights, x, parity, pulls[x], shares[x]);
        last = x;
    }
    halfway[-1] = halfway[span] = 0;
    NMTI_INDEPENDENT
    for (int32_t x = 0; x < span; x++)
        heights[x] = relaxed(&r, halfway, x, !parity, pulls[x], shares[x]);
}

/* Differences come first, so that large heights cost no precision. */
void NMTI_KERNEL(nmti_residual_row)(const nmti_level *level, size_t y, float *restrict residual)
{
    size_t pitch = level->pitch, row = y * pitch;
    int32_t span = (int32_t)level->span;
    const float *heights = level->heights + row, *sources = level->sources + row;
    const float *above = heights - pitch, *below = heights + pitch;
    const uint16_t *right = level->right + row, *down = level->down + row, *up = down - pitch;
    for (int32_t x = 0; x < span; x++) {
        float h = heights[x];
        residual[x] = sources[x] + right[x - 1] * (heights[x - 1] - h) +
                      right[x] * (heights[x + 1] - h) + up[x] * (above[x] - h) +
                      down[x] * (below[x] - h);
    }
    NMTI_EACH_IN_ROW (const nmti_link, link, level->links, y)
        residual[link->node - row] +=
            link->weight * (level->heights[link->other] - level->heights[link->node]);
}

void NMTI_KERNEL(nmti_sum_cells)(const float *upper, const float *lower, size_t count,
                                 float *restrict sums)
{
    for (size_t x = 0; x < count; x++)
        sums[x] = (upper[2 * x] + lower[2 * x]) + (upper[2 * x + 1] + lower[2 * x + 1]);
}

void NMTI_KERNEL(nmti_add_to_pairs)(const float *values, size_t count, float gain,
                                    float *restrict row)
{
    for (size_t x = 0; x < count; x++) {
        row[2 * x] += gain * values[x];
        row[2 * x + 1] += gain * values[x];
    }
}

float NMTI_KERNEL(nmti_dot_rows)(const float *a, const float *b, size_t count)
{
    f32x8 sums = {0};
    for (size_t x = 0; x < count; x += NMTI_LANES)
        sums += f32x8_load(a + x) * f32x8_load(b + x);
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) +
           ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}
