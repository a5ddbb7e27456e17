#include "normal/detect/cloud_kernel.h"
#include "normal/detect/texel.h"

#define NEARLY_UNIT 0.1f
#define SHORT 0.7f
#define FLAT_TOLERANCE 0.017f
#define DISC_RADIUS_SQUARED 1.1f
#define SIDEWAYS_Z 0.5f
#define LEAST_DROP 0.03f /* of Z below 1, in a tilted vector: four steps of 8 bits */

NMTI_INLINE float rebuilt_z(float x, float y)
{
    float tilt = x * x + y * y;
    return sqrtf(tilt > 1 ? 0 : 1 - tilt);
}

NMTI_INLINE void count_vector(nmti_cloud_sums *s, size_t lane, float x, float y, float z)
{
    float tilt = x * x + y * y, length = sqrtf(tilt + z * z), error = fabsf(length - 1);
    float rebuilt = rebuilt_z(x, y), drop = 1 - rebuilt;
    bool tilted = drop >= LEAST_DROP;
    s->counts[NMTI_CLOUD_COUNT][lane] += !isnan(x);
    s->counts[NMTI_CLOUD_UNIT][lane] += error <= NMTI_LENGTH_TOLERANCE;
    s->counts[NMTI_CLOUD_NEARLY_UNIT][lane] += error <= NEARLY_UNIT;
    s->counts[NMTI_CLOUD_FLAT][lane] +=
        (fabsf(x) < FLAT_TOLERANCE) & (fabsf(y) < FLAT_TOLERANCE) & (fabsf(z - 1) < FLAT_TOLERANCE);
    s->counts[NMTI_CLOUD_SHORT][lane] += length < SHORT;
    s->counts[NMTI_CLOUD_BACKWARD][lane] += z < NMTI_BACKWARD_Z;
    s->counts[NMTI_CLOUD_SIDEWAYS][lane] += fabsf(z) < SIDEWAYS_Z;
    s->counts[NMTI_CLOUD_IN_DISC][lane] += tilt <= DISC_RADIUS_SQUARED;
    s->counts[NMTI_CLOUD_TILTED][lane] += tilted;
    s->counts[NMTI_CLOUD_Z_FITS][lane] += tilted & (3 * fabsf(z - rebuilt) < drop);
    s->counts[NMTI_CLOUD_Z01_FITS][lane] += tilted & (3 * fabsf(z - (2 * rebuilt - 1)) < drop);
    s->counts[NMTI_CLOUD_Z_TOO_HIGH][lane] += tilted & (z - rebuilt > 0.9f * drop);
}

NMTI_INLINE void sum_vector(nmti_cloud_sums *s, size_t lane, float x, float y, float z)
{
    bool present = !isnan(x);
    const double v[4] = {present ? x : 0, present ? y : 0, present ? z : 0,
                         present ? rebuilt_z(x, y) : 0};
    s->sums[0][lane] += v[0], s->sums[1][lane] += v[1], s->sums[2][lane] += v[2];
    s->products[0][0][lane] += v[0] * v[0];
    s->products[1][0][lane] += v[1] * v[0], s->products[1][1][lane] += v[1] * v[1];
    s->products[2][0][lane] += v[2] * v[0], s->products[2][1][lane] += v[2] * v[1];
    s->products[2][2][lane] += v[2] * v[2], s->sums[3][lane] += v[3];
    s->products[3][2][lane] += v[3] * v[2], s->products[3][3][lane] += v[3] * v[3];
}

NMTI_INLINE int32_t bin_of(float value)
{
    float low = value > -1 ? value : -1, clamped = low < 1 ? low : 1;
    int32_t bin = (int32_t)((clamped + 1) * (0.5f * (NMTI_CLOUD_BINS - 1)) + 0.5f);
    return isnan(value) ? NMTI_CLOUD_BINS : bin;
}

void NMTI_KERNEL(nmti_add_to_cloud)(const nmti_vector_run *run, nmti_cloud_sums *sums)
{
    for (size_t at = 0; at < NMTI_PATCH_TEXELS; at += NMTI_CLOUD_LANES) {
        const float *x = run->x + at, *y = run->y + at, *z = run->z + at;
        NMTI_INDEPENDENT
#pragma GCC unroll 1
        for (size_t lane = 0; lane < NMTI_CLOUD_LANES; lane++) {
            count_vector(sums, lane, x[lane], y[lane], z[lane]);
            sum_vector(sums, lane, x[lane], y[lane], z[lane]);
        }
    }
    int32_t bins[3][NMTI_PATCH_TEXELS];
    for (size_t i = 0; i < NMTI_PATCH_TEXELS; i++) {
        bins[0][i] = bin_of(run->x[i]);
        bins[1][i] = bin_of(run->y[i]);
        bins[2][i] = bin_of(run->z[i]);
    }
    for (size_t i = 0; i < NMTI_PATCH_TEXELS; i++)
        for (size_t axis = 0; axis < 3; axis++)
            sums->bins[axis][bins[axis][i]]++;
}
