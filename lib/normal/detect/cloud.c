#include "normal/detect/cloud.h"

#include "image/srgb.h"
#include "normal/detect/texel.h"

#define NEARLY_UNIT 0.1f
#define DISC_RADIUS_SQUARED 1.1f
#define SIDEWAYS_Z 0.5f
#define BINS 511 /* across -1..1 */

typedef struct tally {
    size_t count, unit, nearly_unit, backward, sideways, in_disc;
    double sum[3], products[3][3];
    uint32_t bins[3][BINS];
} tally;

static float component(const nmti_sample *sample, int channel, size_t index, nmti_reading reading)
{
    float value = sample->channel[channel][index];
    if (reading.gamma && channel != 3)
        value = (float)nmti_undo_gamma(reading.gamma, value);
    return reading.encoding == NMT_ENCODING_SIGNED ? value : 2 * value - 1;
}

bool nmti_sample_vector(const nmti_sample *sample, size_t index, nmti_reading reading,
                        nmti_vec3 *vector)
{
    bool x_in_alpha = reading.encoding == NMT_ENCODING_AG;
    nmti_vec3 v = {component(sample, x_in_alpha ? 3 : 0, index, reading),
                   component(sample, 1, index, reading), component(sample, 2, index, reading)};
    bool lacks_z = x_in_alpha || reading.encoding == NMT_ENCODING_RG;
    if (!isfinite(nmti_dot(v, v)) || nmti_is_background(v.x, v.y, lacks_z ? -1 : v.z))
        return false;
    if (lacks_z)
        v.z = sqrtf(fmaxf(1 - v.x * v.x - v.y * v.y, 0));
    else if (reading.encoding == NMT_ENCODING_RGB_Z01)
        v.z = v.z * 0.5f + 0.5f;
    *vector = v;
    return true;
}

static void add(tally *t, nmti_vec3 v)
{
    float error = fabsf(nmti_length(v) - 1), parts[3] = {v.x, v.y, v.z};
    t->count++;
    t->unit += error <= NMTI_LENGTH_TOLERANCE;
    t->nearly_unit += error <= NEARLY_UNIT;
    t->backward += v.z < NMTI_BACKWARD_Z;
    t->sideways += fabsf(v.z) < SIDEWAYS_Z;
    t->in_disc += v.x * v.x + v.y * v.y <= DISC_RADIUS_SQUARED;
    for (int i = 0; i < 3; i++) {
        float clamped = NMTI_MAX(NMTI_MIN(parts[i], 1), -1);
        t->bins[i][(int)((clamped + 1) * (BINS - 1) / 2 + 0.5f)]++;
        t->sum[i] += parts[i];
        for (int j = 0; j <= i; j++)
            t->products[i][j] += (double)parts[i] * parts[j];
    }
}

static float median(const tally *t, int axis)
{
    int bin = 0;
    for (size_t below = t->bins[axis][0]; 2 * below < t->count; below += t->bins[axis][bin])
        bin++;
    return (float)bin * 2 / (BINS - 1) - 1;
}

/* The median ignores islands of odd texels, and the mean is right for a sawtooth. */
static float offset(const tally *t, int axis)
{
    return fminf(fabsf(median(t, axis)), (float)fabs(t->sum[axis] / (double)t->count));
}

static double covariance(const tally *t, int i, int j)
{
    double count = (double)t->count;
    return t->products[i][j] / count - t->sum[i] / count * t->sum[j] / count;
}

static float correlation(double shared, double variance_a, double variance_b)
{
    const double noise = 1e-6;
    return (float)(shared / sqrt((fabs(variance_a) + noise) * (fabs(variance_b) + noise)));
}

nmti_cloud nmti_cloud_of(const nmti_sample *sample, nmti_reading reading)
{
    if (sample->as_rgb && reading.encoding == NMT_ENCODING_RGB && !reading.gamma)
        return *sample->as_rgb;
    tally t = {0};
    nmti_vec3 v;
    for (size_t i = 0; i < sample->count; i++)
        if (nmti_sample_vector(sample, i, reading, &v))
            add(&t, v);
    if (t.count == 0)
        return (nmti_cloud){0};
    double xx = covariance(&t, 0, 0), yy = covariance(&t, 1, 1), zz = covariance(&t, 2, 2);
    double xy = covariance(&t, 1, 0), with_z = covariance(&t, 2, 0) + covariance(&t, 2, 1);
    float count = (float)t.count;
    return (nmti_cloud){
        .count = t.count,
        .off_centre = fmaxf(offset(&t, 0), offset(&t, 1)),
        .middle_z = median(&t, 2),
        .deviation = {(float)sqrt(fabs(xx)), (float)sqrt(fabs(yy)), (float)sqrt(fabs(zz))},
        .xy_correlation = correlation(xy, xx, yy),
        .z_correlation = correlation(with_z, xx + yy + 2 * xy, zz),
        .unit = (float)t.unit / count,
        .nearly_unit = (float)t.nearly_unit / count,
        .backward = (float)t.backward / count,
        .sideways = (float)t.sideways / count,
        .in_disc = (float)t.in_disc / count,
    };
}
