#include "normal/relief/multigrid_kernels.h"

#include "base/simd.h"

/* `pulls` and `shares` hold all but the two neighbours in the row. */
NMTI_INLINE void relax_alternate(const float *restrict from, float *restrict to,
                                 const float *restrict pulls, const float *restrict shares,
                                 const uint16_t *restrict right, int32_t span, int32_t parity)
{
    for (int32_t x = 0; x < span; x++) {
        float pull = pulls[x] + right[x - 1] * from[x - 1] + right[x] * from[x + 1];
        to[x] = nmti_select_float(((x & 1) == parity) & (shares[x] > 0), pull * shares[x], from[x]);
    }
}

void NMTI_KERNEL(nmti_relax_row)(const nmti_level *level, size_t y, float *scratch)
{
    size_t pitch = level->pitch, row = y * pitch;
    int32_t span = (int32_t)level->span;
    float *heights = level->heights + row;
    const float *above = heights - pitch, *below = heights + pitch, *sources = level->sources + row;
    const uint16_t *right = level->right + row, *down = level->down + row, *up = down - pitch;
    float *restrict pulls = scratch + pitch, *restrict shares = scratch + 2 * pitch;
    NMTI_INDEPENDENT
    for (int32_t x = 0; x < span; x++) {
        pulls[x] = sources[x] + up[x] * above[x] + down[x] * below[x];
        shares[x] = (float)(up[x] + down[x] + right[x - 1] + right[x]);
    }
    /* If both ends of a link may move at once, each is also held back to where it is. */
    NMTI_EACH_IN_ROW (const nmti_link, link, level->links, y) {
        float hold = nmti_is_extra(level, link->other) ? 0 : link->weight;
        pulls[link->node - row] +=
            link->weight * link->other_height + hold * heights[link->node - row];
        shares[link->node - row] += link->weight + hold;
    }
    for (int32_t x = 0; x < span; x++)
        shares[x] = nmti_select_float(shares[x] > 0, 1 / shares[x], 0);
    scratch[-1] = scratch[span] = 0;
    relax_alternate(heights, scratch, pulls, shares, right, span, y & 1);
    relax_alternate(scratch, heights, pulls, shares, right, span, ~y & 1);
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
