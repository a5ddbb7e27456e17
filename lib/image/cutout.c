#include "image/cutout.h"

#include <math.h>

/* A multiple of 255, so that 8-bit alpha is counted exactly. */
#define STEPS 4080u

static float *alpha_plane(const nmti_image *image, uint32_t y)
{
    return (float *)nmti_image_row(image, y) +
           (image->layout.channels - 1) * nmti_plane_pitch(image->layout.width);
}

static void count_row(const nmti_image *image, uint32_t y, uint32_t *counts)
{
    nmti_layout layout = image->layout;
    size_t step = layout.channels, end = step * layout.width;
    const void *row = nmti_image_row(image, y);
    if (layout.planar) {
        const float *alpha = alpha_plane(image, y);
        for (size_t x = 0; x < layout.width; x++)
            counts[(uint32_t)(NMTI_MIN(NMTI_MAX(alpha[x], 0), 1) * STEPS + 0.5f)]++;
    } else if (layout.type == NMT_U8) {
        for (size_t i = step - 1; i < end; i += step)
            counts[((const uint8_t *)row)[i] * (STEPS / UINT8_MAX)]++;
    } else {
        for (size_t i = step - 1; i < end; i += step)
            counts[((const uint16_t *)row)[i] * STEPS / UINT16_MAX]++;
    }
}

/* For each step of alpha, the number of texels at or above it. */
static uint32_t *count_alpha(nmti_task *task, const nmti_image *image)
{
    uint32_t *counts = nmti_zalloc(task, STEPS + 2, sizeof *counts);
    for (uint32_t y = 0; counts && y < image->layout.height; y++)
        count_row(image, y, counts);
    for (size_t step = STEPS; counts && step-- > 0;)
        counts[step] += counts[step + 1];
    return counts;
}

static size_t step_of(float cutoff)
{
    return (size_t)NMTI_MIN(ceilf(cutoff * STEPS), STEPS + 1);
}

bool nmti_measure_alpha(nmti_task *task, const nmti_image *image, float cutoff,
                        nmti_alpha_shares *shares)
{
    uint32_t *above = count_alpha(task, image);
    if (!above)
        return false;
    double all = above[0];
    *shares = (nmti_alpha_shares){1 - above[step_of(0.1f)] / all, above[step_of(0.9f)] / all,
                                  above[step_of(cutoff)] / all};
    nmti_free(task, above);
    return true;
}

bool nmti_keep_coverage(nmti_task *task, nmti_image *image, float cutoff, double covered)
{
    uint32_t *above = count_alpha(task, image);
    if (!above)
        return false;
    /* Of the thresholds that do equally well, the nearest changes alpha least. */
    size_t own = NMTI_MAX(step_of(cutoff), 1), best = own;
    double wanted = covered * above[0];
    for (size_t step = 1; step <= STEPS + 1; step++) {
        double gain = fabs(above[best] - wanted) - fabs(above[step] - wanted);
        best = gain > 0 || (gain == 0 && best < step && step <= own) ? step : best;
    }
    nmti_free(task, above);
    if (best == own)
        return true;
    /* The threshold goes where 8-bit alpha rounds up to the first value that passes. */
    float edge = (ceilf(cutoff * UINT8_MAX) - 0.5f) / UINT8_MAX;
    float scale = edge * STEPS / ((float)best - 0.5f);
    for (uint32_t y = 0; y < image->layout.height; y++) {
        float *alpha = alpha_plane(image, y);
        for (size_t x = 0; x < image->layout.width; x++)
            alpha[x] = NMTI_MIN(alpha[x] * scale, 1);
    }
    return true;
}
