/* LabPBR keeps occlusion in blue, and other packings keep roughness or height there. Such a map
 * looks much like one with short vectors, but the two need opposite repairs: normalising bends the
 * first, and rebuilding Z flattens the second. */
#include "normal/detect/kind.h"

#define EXACTLY_CENTRED 0.02f
#define ROUGHLY_CENTRED 0.3f
#define CONSTANT 0.03f      /* deviation */
#define MOST_Z_FOLLOWS 0.5f /* correlation */
#define MOST_XY_CORRELATION 0.7f

/* Shares of the texels. */
#define FEW 0.02f
#define SOME 0.05f
#define MANY 0.25f
#define MOST 0.9f

/* Of the curl with Z rebuilt, against that with blue as Z. */
#define CURL_RATIO 0.9f
#define CURL_GAP 0.003f

static float least_curl(const nmti_fit *fit)
{
    return fminf(fit->as_read.curl, fit->swapped.curl);
}

bool nmti_may_have_data_in_blue(const nmti_cloud *rgb)
{
    return rgb->off_centre < ROUGHLY_CENTRED && rgb->nearly_unit < MOST &&
           rgb->deviation.z > CONSTANT && rgb->z_follows < MOST_Z_FOLLOWS &&
           fabsf(rgb->xy_correlation) < MOST_XY_CORRELATION;
}

bool nmti_has_data_in_blue(const nmti_sample *sample, const nmti_guess *rgb, const nmti_guess *rg)
{
    const nmti_cloud *c = &rgb->cloud;
    nmti_fit rebuilt = nmti_fit_of(sample, rg->reading);
    if (!nmti_fit_is_surface(&rebuilt))
        return c->backward > MANY && rg->cloud.off_centre < EXACTLY_CENTRED &&
               rebuilt.step < NMTI_NOISY_STEP;
    /* Shortening a vector never takes it below the surface, or leaves its Z at 1. */
    if (c->backward > FEW || (c->too_short > SOME && c->z_too_high > MANY))
        return true;
    /* Shortening keeps X/Z and Y/Z, so the stored Z would give the better surface. */
    nmti_fit stored = nmti_fit_of(sample, rgb->reading);
    return c->too_short > SOME &&
           least_curl(&rebuilt) < CURL_RATIO * least_curl(&stored) - CURL_GAP;
}
