/* An encoding other than rgb is believed only where rgb gives no normal map, and it clearly does.
 */
#include "normal/detect/kind.h"

#define CONSTANT 0.03f /* the deviation that JPEG leaves in a constant component */
#define FEWEST_TILTED 8
#define MOST_TILTED 0.75f /* share */
#define SLOPES_CENTRED 0.1f
#define ZERO_BLUE (-0.94f)
#define CLEAR_LEAD 0.05f /* of one order of X and Y over the other, in curl */

/* With Z rebuilt every length is 1, so X and Y alone must convince. */
static bool holds_two_slopes(const nmti_cloud *c)
{
    return nmti_cloud_is_clear(c) && c->off_centre < SLOPES_CENTRED;
}

/* Whether a channel is constant, or a copy of green, which may have been flipped since. */
static bool is_filler(const nmti_sample *sample, int channel)
{
    const float *values = sample->channel[channel], *green = sample->channel[NMTI_GREEN];
    float usual = values[sample->count / 2];
    uint32_t constant = 0, copied = 0, flipped = 0;
    for (size_t i = 0; i < sample->count; i++) {
        constant += fabsf(values[i] - usual) < CONSTANT;
        copied += fabsf(values[i] - green[i]) < 2 * CONSTANT;
        flipped += fabsf(1 - values[i] - green[i]) < 2 * CONSTANT;
    }
    return (size_t)NMTI_MAX(constant, NMTI_MAX(copied, flipped)) * 10 >= sample->count * 9;
}

/* Grey with alpha is ag or ra, which differ only in the order of X and Y. If the curl cannot tell,
 * the number of channels does: DXT5nm has four. */
static bool has_y_in_alpha(const nmti_sample *sample, nmti_reading ag)
{
    nmti_fit fit = nmti_fit_of(sample, ag);
    float lead = fit.as_read.curl - fit.swapped.curl;
    return fabsf(lead) > CLEAR_LEAD ? lead > 0 : sample->layout.channels == 2;
}

static bool try_alpha(const nmti_sample *sample, nmti_guess *guess)
{
    if (!sample->channel[NMTI_ALPHA] || !is_filler(sample, NMTI_RED) ||
        !is_filler(sample, NMTI_BLUE))
        return false;
    nmti_guess ag = nmti_guess_of(sample, NMT_ENCODING_AG, guess->reading.gamma);
    bool grey = nmti_sample_is_grey(sample);
    bool only_green_varies = ag.cloud.deviation.x < 1e-3f && ag.cloud.deviation.y > CONSTANT;
    if (!holds_two_slopes(&ag.cloud) || (only_green_varies && grey))
        return false;
    *guess = grey && has_y_in_alpha(sample, ag.reading)
                 ? nmti_guess_of(sample, NMT_ENCODING_RA, ag.reading.gamma)
                 : ag;
    return true;
}

static bool lacks_blue(const nmti_cloud *rgb)
{
    bool is_zero = rgb->middle_z < ZERO_BLUE && rgb->deviation.z < 2 * CONSTANT;
    bool is_constant = rgb->deviation.z < CONSTANT / 3 && rgb->middle_z < 0.4f &&
                       fminf(rgb->deviation.x, rgb->deviation.y) > CONSTANT &&
                       fabsf(rgb->xy_correlation) < 0.5f;
    return is_zero || is_constant;
}

static bool try_rg(const nmti_sample *sample, nmti_guess *guess)
{
    /* Unit vectors whose blue is low, but varies, have Z reversed rather than missing. */
    const nmti_cloud *rgb = &guess->cloud;
    if (rgb->unit > 0.999f && rgb->deviation.z > 1e-3f && nmti_kind_of_cloud(rgb) != NMT_KIND_OTHER)
        return false;
    if (!lacks_blue(rgb) && (guess->reading.gamma || !nmti_may_have_data_in_blue(rgb)))
        return false;
    nmti_guess rg = nmti_guess_of(sample, NMT_ENCODING_RG, guess->reading.gamma);
    if (!holds_two_slopes(&rg.cloud))
        return false;
    rg.data_in_blue = !lacks_blue(rgb);
    if (rg.data_in_blue && !nmti_has_data_in_blue(sample, guess, &rg))
        return false;
    *guess = rg;
    return true;
}

static bool try_z01(const nmti_sample *sample, nmti_guess *guess)
{
    if (guess->cloud.tilted < FEWEST_TILTED || guess->cloud.z01_fits < MOST_TILTED)
        return false;
    nmti_guess z01 = nmti_guess_of(sample, NMT_ENCODING_RGB_Z01, guess->reading.gamma);
    if (nmti_cloud_is_clear(&z01.cloud))
        *guess = z01;
    return guess->reading.encoding == NMT_ENCODING_RGB_Z01;
}

static bool try_signed(const nmti_sample *sample, nmti_guess *guess)
{
    if (!nmti_sample_is_float(sample->layout.type) || guess->reading.gamma)
        return false;
    nmti_guess as_signed = nmti_guess_of(sample, NMT_ENCODING_SIGNED, NMT_GAMMA_NONE);
    if (nmti_kind_of_cloud(&as_signed.cloud) != NMT_KIND_OTHER || as_signed.cloud.unit > 0.99f)
        *guess = as_signed;
    return guess->reading.encoding == NMT_ENCODING_SIGNED;
}

/* Packed floats are not negative, so these are signed even though, without Z, they are no map. */
static bool is_signed_without_z(const nmti_sample *sample)
{
    if (!nmti_sample_is_float(sample->layout.type))
        return false;
    size_t negative = 0, with_z = 0;
    for (size_t i = 0; i < sample->count; i++) {
        negative += sample->channel[0][i] < -CONSTANT || sample->channel[1][i] < -CONSTANT;
        with_z += sample->channel[2][i] != 0;
    }
    return with_z == 0 && negative * 100 > sample->count;
}

nmti_guess nmti_guess_encoding(const nmti_sample *sample, nmt_gamma gamma)
{
    if (is_signed_without_z(sample))
        return nmti_guess_of(sample, NMT_ENCODING_SIGNED, NMT_GAMMA_NONE);
    nmti_guess guess = nmti_guess_of(sample, NMT_ENCODING_RGB, gamma);
    if (!try_z01(sample, &guess) && !try_rg(sample, &guess) &&
        nmti_kind_of_cloud(&guess.cloud) == NMT_KIND_OTHER && !try_signed(sample, &guess))
        try_alpha(sample, &guess);
    return guess;
}
