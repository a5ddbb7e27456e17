/* One row of a patch is one vector. Cells are as in curl_kernels.h. */
#include "normal/detect/fit_kernel.h"

#include "base/simd.h"
#include "normal/detect/texel.h"

#define SIDE NMTI_PATCH_SIDE
_Static_assert(SIDE == NMTI_LANES, "a row of a patch fills a vector");

#define NOISE 0.02f /* in a cell: just over what one step of 8 bits gives */

typedef struct cells {
    f32x8 p_down, q_across, p_across, q_down;
} cells;

NMTI_INLINE f32x8 next_lane(f32x8 v)
{
    return NMTI_PICK_LANES(v, f32x8_splat(NAN), 1, 2, 3, 4, 5, 6, 7, 8);
}

NMTI_INLINE float sum_lanes(f32x8 v)
{
    return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

/* For values that are never negative. */
NMTI_INLINE i32x8 is_number(f32x8 v)
{
    return NMTI_LESS(f32x8_splat(-1), v);
}

NMTI_INLINE cells find_cells(const float *p, const float *q)
{
    f32x8 p_upper = f32x8_load(p), p_lower = f32x8_load(p + SIDE);
    f32x8 q_upper = f32x8_load(q), q_lower = f32x8_load(q + SIDE);
    f32x8 p_falling = next_lane(p_lower) - p_upper, p_rising = next_lane(p_upper) - p_lower;
    f32x8 q_falling = next_lane(q_lower) - q_upper, q_rising = next_lane(q_upper) - q_lower;
    return (cells){p_falling - p_rising, q_falling + q_rising, p_falling + p_rising,
                   q_falling - q_rising};
}

NMTI_INLINE f32x8 sum_3x3(f32x8 above, f32x8 middle, f32x8 below)
{
    f32x8 column = above + middle + below;
    return column + next_lane(column + next_lane(column));
}

/* Each cell counts for at most 1. One beside a NaN counts for nothing. */
NMTI_INLINE nmti_cell_sums sum_cells(const cells *rows, size_t count, float noise)
{
    const f32x8 zero = {0};
    f32x8 weight[2] = {0}, agreement[2] = {0}, curl[2][2] = {0};
    f32x8 change = zero, diagonal = zero, shared = zero;
    for (const cells *row = rows; row < rows + count; row++) {
        i32x8 usable = is_number(f32x8_abs(row->p_down));
        f32x8 a = f32x8_select(usable, row->p_down, zero);
        f32x8 b = f32x8_select(usable, row->q_across, zero);
        f32x8 c = f32x8_select(usable, row->p_across, zero);
        f32x8 d = f32x8_select(usable, row->q_down, zero);
        f32x8 crossed = a * a + b * b, straight = c * c + d * d;
        f32x8 scale = 1 / (crossed + noise * noise), swapped = 1 / (straight + noise * noise);
        f32x8 scale_of_all = 1 / (crossed + straight + noise * noise);
        weight[0] += crossed * scale, agreement[0] += a * b * scale;
        weight[1] += straight * swapped, agreement[1] += c * d * swapped;
        curl[0][0] += (a + b) * (a + b) * scale_of_all,
            curl[0][1] += (a - b) * (a - b) * scale_of_all;
        curl[1][0] += (c + d) * (c + d) * scale_of_all,
            curl[1][1] += (c - d) * (c - d) * scale_of_all;
        change += (crossed + straight) * scale_of_all;
        diagonal += (a * c + b * d) * scale_of_all;
        shared += (a * d + b * c) * scale_of_all;
    }
    return (nmti_cell_sums){{sum_lanes(weight[0]), sum_lanes(weight[1])},
                            {2 * sum_lanes(agreement[0]), 2 * sum_lanes(agreement[1])},
                            {{sum_lanes(curl[0][0]), sum_lanes(curl[0][1])},
                             {sum_lanes(curl[1][0]), sum_lanes(curl[1][1])}},
                            sum_lanes(change),
                            2 * sum_lanes(diagonal),
                            2 * sum_lanes(shared)};
}

NMTI_INLINE f32x8 squared_step(const float *row)
{
    f32x8 step = next_lane(f32x8_load(row + SIDE)) - f32x8_load(row);
    return step * step;
}

NMTI_INLINE void sum_steps(const nmti_vector_run *patch, nmti_patch_sums *sums)
{
    const f32x8 zero = {0};
    f32x8 steps = zero, squares = zero;
    for (size_t at = 0; at + SIDE < NMTI_PATCH_TEXELS; at += SIDE) {
        f32x8 square =
            squared_step(patch->x + at) + squared_step(patch->y + at) + squared_step(patch->z + at);
        steps += f32x8_select(is_number(square), f32x8_splat(1), zero);
        squares += f32x8_select(is_number(square), square, zero);
    }
    sums->steps = sum_lanes(steps), sums->squared_steps = sum_lanes(squares);
}

void NMTI_KERNEL(nmti_measure_patch)(const nmti_vector_run *patch, nmti_patch_sums *sums)
{
    float p[NMTI_PATCH_TEXELS], q[NMTI_PATCH_TEXELS];
    for (size_t i = 0; i < NMTI_PATCH_TEXELS; i++) {
        float scale = nmti_slope_scale(patch->x[i], patch->y[i], patch->z[i]);
        p[i] = patch->x[i] * scale, q[i] = patch->y[i] * scale;
    }
    cells fine[SIDE - 1], coarse[3];
    for (size_t row = 0; row < NMTI_COUNT(fine); row++)
        fine[row] = find_cells(p + row * SIDE, q + row * SIDE);
    for (size_t row = 0; row < NMTI_COUNT(coarse); row++) {
        const cells *f = fine + 2 * row;
        coarse[row] = (cells){sum_3x3(f[0].p_down, f[1].p_down, f[2].p_down),
                              sum_3x3(f[0].q_across, f[1].q_across, f[2].q_across),
                              sum_3x3(f[0].p_across, f[1].p_across, f[2].p_across),
                              sum_3x3(f[0].q_down, f[1].q_down, f[2].q_down)};
    }
    sums->scales[0] = sum_cells(fine, NMTI_COUNT(fine), NOISE);
    sums->scales[1] = sum_cells(coarse, NMTI_COUNT(coarse), 3 * NOISE);
    sum_steps(patch, sums);
}
