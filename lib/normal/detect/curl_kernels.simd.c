#include "normal/detect/curl_kernels.h"

#include "base/simd.h"
#include "normal/detect/texel.h"

#define MOST_DIAGONAL 0.5f /* the sine of twice the angle that a straight feature may have */
#define LEAST_GREY 0.8f    /* the correlation of red's changes with green's */
#define RUN 64             /* columns summed at a time */

void NMTI_KERNEL(nmti_find_slopes)(nmti_vectors vectors)
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < vectors.width; i++) {
        float x = vectors.x[i], y = vectors.y[i];
        float scale = nmti_slope_scale(x, y, vectors.z[i]);
        vectors.x[i] = x * scale;
        vectors.y[i] = y * scale;
    }
}

void NMTI_KERNEL(nmti_find_cells)(nmti_vectors upper, nmti_vectors lower, size_t count,
                                  float *cells, size_t pitch)
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        float p_falling = lower.x[i + 1] - upper.x[i], p_rising = upper.x[i + 1] - lower.x[i];
        float q_falling = lower.y[i + 1] - upper.y[i], q_rising = upper.y[i + 1] - lower.y[i];
        float p_down = p_falling - p_rising, p_across = p_falling + p_rising;
        float q_down = q_falling - q_rising, q_across = q_falling + q_rising;
        bool missing = isnan(p_down);
        cells[NMTI_P_DOWN * pitch + i] = missing ? 0 : p_down;
        cells[NMTI_Q_ACROSS * pitch + i] = missing ? 0 : q_across;
        cells[NMTI_P_ACROSS * pitch + i] = missing ? 0 : p_across;
        cells[NMTI_Q_DOWN * pitch + i] = missing ? 0 : q_down;
    }
}

void NMTI_KERNEL(nmti_halve_cells)(const float *const rows[3], size_t pitch, size_t count,
                                   float *out, size_t out_pitch)
{
    for (size_t plane = 0; plane < NMTI_CELL_PLANES; plane++, out += out_pitch) {
        const float *above = rows[0] + plane * pitch, *middle = rows[1] + plane * pitch;
        const float *below = rows[2] + plane * pitch;
        for (size_t at = 0; at < count; at += RUN) {
            size_t run = NMTI_MIN(count - at, RUN);
            float sums[2 * RUN + 2];
            for (size_t i = 0, from = 2 * at; i <= 2 * run; i++, from++)
                sums[i] = (above[from] + below[from]) + 2 * middle[from];
            sums[2 * run + 1] = 0;
            NMTI_INDEPENDENT
            for (size_t i = 0; i < run; i++)
                out[at + i] = 0.125f * ((sums[2 * i] + sums[2 * i + 2]) + 2 * sums[2 * i + 1]);
        }
    }
}

enum {
    WEIGHT,
    AGREEMENT,
    VISIBLE_WEIGHT,
    VISIBLE_AGREEMENT,
    CHANGE,   /* of any kind */
    DIAGONAL, /* the part of it that runs along one diagonal */
    SHARED,   /* the part that red and green have in common */
    SUMS
};

/* Each cell counts for at most 1, so that the borders of islands do not outweigh what is inside. */
NMTI_INLINE void sum_columns(const float *cells, size_t pitch, float noise_squared, size_t count,
                             float sums[SUMS][RUN])
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        float weight = 0, agreement = 0, change = 0, diagonal = 0, shared = 0;
        float visible_weight = 0, visible_agreement = 0;
#pragma GCC unroll 7
        for (size_t row = 0; row < NMTI_TILE_ROWS; row++) {
            const float *cell = cells + row * NMTI_CELL_PLANES * pitch + i;
            float a = cell[NMTI_P_DOWN * pitch], b = cell[NMTI_Q_ACROSS * pitch];
            float c = cell[NMTI_P_ACROSS * pitch], d = cell[NMTI_Q_DOWN * pitch];
            float crossed = a * a + b * b, all = crossed + (c * c + d * d);
            float both = 1 / ((crossed + noise_squared) * (all + noise_squared));
            float scale = both * (all + noise_squared);
            float scale_of_all = both * (crossed + noise_squared);
            weight += crossed * scale;
            agreement -= a * b * scale;
            float visible_scale = scale * (crossed < 1 ? crossed : 1);
            visible_weight += crossed * visible_scale;
            visible_agreement -= a * b * visible_scale;
            change += all * scale_of_all;
            diagonal += (a * c + b * d) * scale_of_all;
            shared += (a * d + b * c) * scale_of_all;
        }
        sums[WEIGHT][i] = weight, sums[AGREEMENT][i] = 2 * agreement, sums[CHANGE][i] = change;
        sums[VISIBLE_WEIGHT][i] = visible_weight,
        sums[VISIBLE_AGREEMENT][i] = 2 * visible_agreement;
        sums[DIAGONAL][i] = 2 * diagonal, sums[SHARED][i] = 2 * shared;
    }
}

NMTI_INLINE f32x8 add_neighbours(f32x8 a, f32x8 b)
{
    return NMTI_PICK_LANES(a, b, 0, 2, 4, 6, 8, 10, 12, 14) +
           NMTI_PICK_LANES(a, b, 1, 3, 5, 7, 9, 11, 13, 15);
}

/* Lane i is the sum of columns 8i to 8i + 7. */
NMTI_INLINE f32x8 sum_tiles(const float columns[RUN])
{
    f32x8 pairs[4];
    for (size_t i = 0; i < 4; i++)
        pairs[i] = add_neighbours(f32x8_load(columns + 16 * i), f32x8_load(columns + 16 * i + 8));
    return add_neighbours(add_neighbours(pairs[0], pairs[1]), add_neighbours(pairs[2], pairs[3]));
}

void NMTI_KERNEL(nmti_measure_tiles)(const float *cells, size_t pitch, float noise, size_t count,
                                     nmti_curl_tile *tiles)
{
    float sums[SUMS][RUN] = {{0}};
    for (size_t at = 0; at < count; at += NMTI_LANES) {
        size_t run = NMTI_MIN(count - at, NMTI_LANES);
        sum_columns(cells + at * NMTI_TILE_SIDE, pitch, noise * noise, run * NMTI_TILE_SIDE, sums);
        f32x8 weight = sum_tiles(sums[WEIGHT]), agreement = sum_tiles(sums[AGREEMENT]);
        f32x8 visible_weight = sum_tiles(sums[VISIBLE_WEIGHT]),
              visible_agreement = sum_tiles(sums[VISIBLE_AGREEMENT]);
        f32x8 change = sum_tiles(sums[CHANGE]);
        i32x8 safe = NMTI_LESS(f32x8_abs(sum_tiles(sums[DIAGONAL])), MOST_DIAGONAL * change);
        i32x8 grey = NMTI_GREATER(f32x8_abs(sum_tiles(sums[SHARED])), LEAST_GREY * change);
        for (size_t i = 0; i < run; i++)
            tiles[at + i] = (nmti_curl_tile){
                weight[i], agreement[i], visible_weight[i], visible_agreement[i], safe[i], grey[i]};
    }
}
