#include "normal/detect/cloud.h"

#include "normal/detect/cloud_kernel.h"

static size_t count_of(const nmti_cloud_sums *s, int what)
{
    size_t count = 0;
    for (size_t lane = 0; lane < NMTI_CLOUD_LANES; lane++)
        count += (size_t)s->counts[what][lane];
    return count;
}

static float share(const nmti_cloud_sums *s, int part, int whole)
{
    return (float)count_of(s, part) / (float)NMTI_MAX(count_of(s, whole), 1);
}

static double mean(const nmti_cloud_sums *s, const double lanes[NMTI_CLOUD_LANES])
{
    double sum = 0;
    for (size_t lane = 0; lane < NMTI_CLOUD_LANES; lane++)
        sum += lanes[lane];
    return sum / (double)count_of(s, NMTI_CLOUD_COUNT);
}

static float median(const nmti_cloud_sums *s, int axis)
{
    size_t count = count_of(s, NMTI_CLOUD_COUNT);
    int bin = 0;
    for (size_t below = s->bins[axis][0]; 2 * below < count; below += s->bins[axis][bin])
        bin++;
    return (float)bin * 2 / (NMTI_CLOUD_BINS - 1) - 1;
}

static int levels(const nmti_cloud_sums *s, int axis)
{
    int count = 0;
    for (size_t bin = 0; bin + 1 < NMTI_CLOUD_BINS; bin += 2)
        count += s->bins[axis][bin] || s->bins[axis][bin + 1];
    return count + (s->bins[axis][NMTI_CLOUD_BINS - 1] > 0);
}

/* The median ignores islands of odd texels, and the mean is right for a sawtooth. */
static float offset(const nmti_cloud_sums *s, int axis)
{
    return fminf(fabsf(median(s, axis)), (float)fabs(mean(s, s->sums[axis])));
}

static double covariance(const nmti_cloud_sums *s, int i, int j)
{
    return mean(s, s->products[i][j]) - mean(s, s->sums[i]) * mean(s, s->sums[j]);
}

static float correlation(double shared, double variance_a, double variance_b)
{
    const double noise = 1e-6;
    return (float)(shared / sqrt((fabs(variance_a) + noise) * (fabs(variance_b) + noise)));
}

static nmti_cloud cloud_of_sums(const nmti_cloud_sums *s)
{
    double xx = covariance(s, 0, 0), yy = covariance(s, 1, 1), zz = covariance(s, 2, 2);
    double xy = covariance(s, 1, 0), with_z = covariance(s, 2, 0) + covariance(s, 2, 1);
    int x_levels = levels(s, 0), y_levels = levels(s, 1);
    return (nmti_cloud){
        .count = count_of(s, NMTI_CLOUD_COUNT),
        .off_centre = fmaxf(offset(s, 0), offset(s, 1)),
        .middle_z = median(s, 2),
        .deviation = {(float)sqrt(fabs(xx)), (float)sqrt(fabs(yy)), (float)sqrt(fabs(zz))},
        .xy_correlation = correlation(xy, xx, yy),
        .z_correlation = correlation(with_z, xx + yy + 2 * xy, zz),
        .z_follows = correlation(covariance(s, 3, 2), covariance(s, 3, 3), zz),
        .levels = {NMTI_MIN(x_levels, y_levels), NMTI_MAX(x_levels, y_levels)},
        .unit = share(s, NMTI_CLOUD_UNIT, NMTI_CLOUD_COUNT),
        .nearly_unit = share(s, NMTI_CLOUD_NEARLY_UNIT, NMTI_CLOUD_COUNT),
        .flat = share(s, NMTI_CLOUD_FLAT, NMTI_CLOUD_COUNT),
        .too_short = share(s, NMTI_CLOUD_SHORT, NMTI_CLOUD_COUNT),
        .backward = share(s, NMTI_CLOUD_BACKWARD, NMTI_CLOUD_COUNT),
        .sideways = share(s, NMTI_CLOUD_SIDEWAYS, NMTI_CLOUD_COUNT),
        .in_disc = share(s, NMTI_CLOUD_IN_DISC, NMTI_CLOUD_COUNT),
        .tilted = count_of(s, NMTI_CLOUD_TILTED),
        .z_fits = share(s, NMTI_CLOUD_Z_FITS, NMTI_CLOUD_TILTED),
        .z_too_high = share(s, NMTI_CLOUD_Z_TOO_HIGH, NMTI_CLOUD_TILTED),
        .z01_fits = share(s, NMTI_CLOUD_Z01_FITS, NMTI_CLOUD_TILTED),
    };
}

nmti_cloud nmti_cloud_of(const nmti_sample *sample, nmti_reading reading)
{
    nmti_read_run_fn *read_run = NMTI_CHOOSE(nmti_read_run);
    nmti_add_to_cloud_fn *add_to_cloud = NMTI_CHOOSE(nmti_add_to_cloud);
    nmti_reader reader;
    nmti_cloud_sums sums = {0};
    nmti_vector_run run;
    nmti_reader_begin(&reader, sample, reading);
    for (size_t at = 0; at < sample->count; at += NMTI_PATCH_TEXELS) {
        read_run(&reader, at, sample->count, &run);
        add_to_cloud(&run, &sums);
    }
    return count_of(&sums, NMTI_CLOUD_COUNT) ? cloud_of_sums(&sums) : (nmti_cloud){0};
}
