#include "image/linear_light.h"

#include "base/simd.h"

#define WEIGHT_OF_CLEAR 1e-6f

NMTI_INLINE f32x8 polynomial(f32x8 x, const float *terms, size_t count)
{
    f32x8 sum = f32x8_splat(terms[count - 1]);
    for (size_t i = count - 1; i-- > 0;)
        sum = sum * x + terms[i];
    return sum;
}

/* The curves of srgb.h, within one 16-bit step. Roots bring each power close to a line, to which
 * the terms are a least-squares fit: here u^0.8, and below 1.055 u^(5/3) - 0.055. */
NMTI_INLINE f32x8 linear_from_srgb(f32x8 v)
{
    static const float terms[] = {0.036893052f, 1.3257859f,  -0.76502611f,
                                  0.69703684f,  -0.3870692f, 0.092384526f};
    f32x8 t = v * (1 / 1.055f) + 0.055f / 1.055f;
    return f32x8_select(NMTI_LESS_EQUAL(v, 0.04045f), v * (1 / 12.92f),
                        t * t * polynomial(f32x8_sqrt(t), terms, NMTI_COUNT(terms)));
}

NMTI_INLINE f32x8 srgb_from_linear(f32x8 v)
{
    static const float terms[] = {-0.059632315f, 0.14067152f, 1.3606916f,  -0.84001754f,
                                  0.64005268f,   -0.3068419f, 0.065077003f};
    return f32x8_select(NMTI_LESS_EQUAL(v, 0.0031308f), v * 12.92f,
                        polynomial(f32x8_sqrt(f32x8_sqrt(v)), terms, NMTI_COUNT(terms)));
}

NMTI_INLINE size_t colours_of(nmti_planar_row row)
{
    return row.channels < 3 ? 1 : 3;
}

NMTI_INLINE f32x8 weight_at(nmti_planar_row row, size_t x)
{
    return f32x8_load(row.first + colours_of(row) * row.pitch + x) + WEIGHT_OF_CLEAR;
}

NMTI_INLINE void to_linear(nmti_planar_row row, bool weighted)
{
    for (size_t x = 0; x < row.width; x += NMTI_LANES) {
        f32x8 weight = weighted ? weight_at(row, x) : f32x8_splat(1);
        f32x8_store(nmti_weight_plane(row) + x, weight);
        for (size_t c = 0; c < colours_of(row); c++) {
            float *at = row.first + c * row.pitch + x;
            f32x8_store(at, linear_from_srgb(f32x8_load(at)) * weight);
        }
    }
}

void NMTI_KERNEL(nmti_to_linear)(nmti_planar_row row)
{
    to_linear(row, false);
}

void NMTI_KERNEL(nmti_to_weighted_linear)(nmti_planar_row row)
{
    to_linear(row, true);
}

void NMTI_KERNEL(nmti_from_linear)(nmti_planar_row row, bool weighted)
{
    for (size_t x = 0; x < row.width; x += NMTI_LANES) {
        f32x8 scale = weighted ? 1 / weight_at(row, x) : f32x8_splat(1);
        for (size_t c = 0; c < colours_of(row); c++) {
            float *at = row.first + c * row.pitch + x;
            f32x8_store(at, srgb_from_linear(f32x8_load(at) * scale));
        }
    }
}
