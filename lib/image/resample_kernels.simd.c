#include "image/resample_kernels.h"

#include "base/simd.h"

_Static_assert(NMTI_FILTER_GROUP == NMTI_LANES, "a group is one vector");

NMTI_INLINE void filter_groups(const nmti_filter *filter, size_t pitch, const float *in, float *out)
{
    const int32_t *first = filter->first;
    const float *weights = filter->weights;
    for (size_t x = 0, end = filter->outputs; x < end; x += NMTI_LANES) {
        u32x8 products[NMTI_LANES];
#pragma GCC unroll 8
        for (size_t i = 0; i < NMTI_LANES; i++, weights += pitch) {
            const float *taps = in + first[x + i];
            f32x8 sum = f32x8_load(taps) * f32x8_load(weights);
            for (size_t tap = NMTI_LANES; tap < pitch; tap += NMTI_LANES)
                sum += f32x8_load(taps + tap) * f32x8_load(weights + tap);
            products[i] = (u32x8)sum;
        }
        f32x8 halves[2];
        for (int i = 0; i < 2; i++) {
            u32x8 *four = products + 4 * i;
            u32x8_transpose_halves(four);
            halves[i] = ((f32x8)four[0] + (f32x8)four[1]) + ((f32x8)four[2] + (f32x8)four[3]);
        }
        f32x8_store(out + x, NMTI_PICK_LANES(halves[0], halves[1], 0, 1, 2, 3, 8, 9, 10, 11) +
                                 NMTI_PICK_LANES(halves[0], halves[1], 4, 5, 6, 7, 12, 13, 14, 15));
    }
}

void NMTI_KERNEL(nmti_filter_row)(const nmti_filter *filter, const float *in, float *out)
{
    if (filter->pitch == NMTI_LANES)
        filter_groups(filter, NMTI_LANES, in, out);
    else
        filter_groups(filter, filter->pitch, in, out);
}

void NMTI_KERNEL(nmti_add_row)(float *restrict sum, const float *restrict in, float weight,
                               size_t count, bool first)
{
    if (first)
        for (size_t i = 0; i < count; i++)
            sum[i] = in[i] * weight;
    else
        for (size_t i = 0; i < count; i++)
            sum[i] += in[i] * weight;
}
