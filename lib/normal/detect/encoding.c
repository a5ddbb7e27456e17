/* An encoding other than rgb is believed only where rgb makes no sense and it makes plain sense. */
#include "normal/detect/kind.h"

#define CONSTANT 0.03f  /* the deviation that JPEG leaves in a constant component */
#define LEAST_GAP 0.03f /* between rgb and rgb-z01, in Z: four steps of 8 bits */
#define FEWEST_TILTED 8
#define SLOPES_CENTRED 0.1f
#define ZERO_BLUE (-0.94f)

static nmti_cloud cloud_as(const nmti_sample *sample, nmt_encoding encoding, nmt_gamma gamma)
{
    return nmti_cloud_of(sample, (nmti_reading){encoding, gamma});
}

/* With Z rebuilt every length is 1, so X and Y alone must convince. */
static bool holds_two_slopes(const nmti_cloud *c)
{
    return nmti_cloud_is_plain(c) && c->off_centre < SLOPES_CENTRED;
}

static bool is_ag(const nmti_sample *sample, nmt_gamma gamma)
{
    if (!sample->channel[3])
        return false;
    /* Red and blue are each constant, or a copy of green, which may have been flipped since. */
    for (int c = 0; c < 3; c += 2) {
        size_t constant = 0, copied = 0, flipped = 0;
        for (size_t i = 0; i < sample->count; i++) {
            float value = sample->channel[c][i];
            constant += fabsf(value - sample->channel[c][sample->count / 2]) < CONSTANT;
            copied += fabsf(value - sample->channel[1][i]) < 2 * CONSTANT;
            flipped += fabsf(1 - value - sample->channel[1][i]) < 2 * CONSTANT;
        }
        if (NMTI_MAX(constant, NMTI_MAX(copied, flipped)) * 10 < sample->count * 9)
            return false;
    }
    nmti_cloud c = cloud_as(sample, NMT_ENCODING_AG, gamma);
    bool only_green_varies = c.deviation.x < 1e-3f && c.deviation.y > CONSTANT;
    return holds_two_slopes(&c) && !(only_green_varies && nmti_sample_is_grey(sample));
}

static bool is_rg(const nmti_sample *sample, const nmti_cloud *as_rgb, nmt_gamma gamma)
{
    bool blue_is_zero = as_rgb->middle_z < ZERO_BLUE && as_rgb->deviation.z < 2 * CONSTANT;
    bool blue_is_constant = as_rgb->deviation.z < CONSTANT / 3 && as_rgb->middle_z < 0.4f &&
                            fminf(as_rgb->deviation.x, as_rgb->deviation.y) > CONSTANT &&
                            fabsf(as_rgb->xy_correlation) < 0.5f;
    if (!blue_is_zero && !blue_is_constant)
        return false;
    nmti_cloud c = cloud_as(sample, NMT_ENCODING_RG, gamma);
    return holds_two_slopes(&c);
}

/* Only tilted vectors tell the two ways of storing Z apart. */
typedef struct z_tally {
    size_t tilted, as_rgb, as_z01;
} z_tally;

static z_tally tally_z(const nmti_sample *sample, nmt_gamma gamma)
{
    z_tally t = {0};
    nmti_vec3 v;
    for (size_t i = 0; i < sample->count; i++) {
        if (!nmti_sample_vector(sample, i, (nmti_reading){NMT_ENCODING_RGB, gamma}, &v))
            continue;
        float z = sqrtf(fmaxf(1 - v.x * v.x - v.y * v.y, 0)), gap = 1 - z;
        if (gap < LEAST_GAP)
            continue;
        t.tilted++;
        t.as_rgb += fabsf(v.z - z) < gap / 3;
        t.as_z01 += fabsf(v.z - (2 * z - 1)) < gap / 3;
    }
    return t;
}

static bool is_z01(const nmti_sample *sample, nmt_gamma gamma)
{
    z_tally t = tally_z(sample, gamma);
    if (t.tilted < FEWEST_TILTED || t.as_z01 * 4 < t.tilted * 3)
        return false;
    nmti_cloud c = cloud_as(sample, NMT_ENCODING_RGB_Z01, gamma);
    return nmti_cloud_is_plain(&c);
}

static bool is_signed(const nmti_sample *sample)
{
    nmti_cloud c = cloud_as(sample, NMT_ENCODING_SIGNED, NMT_GAMMA_NONE);
    return nmti_kind_of_cloud(&c) != NMT_KIND_OTHER || c.unit > 0.99f;
}

/* Packed floats are not negative, so these are signed even though, without Z, they are no map. */
static bool is_signed_without_z(const nmti_sample *sample)
{
    size_t negative = 0, with_z = 0;
    for (size_t i = 0; i < sample->count; i++) {
        negative += sample->channel[0][i] < -CONSTANT || sample->channel[1][i] < -CONSTANT;
        with_z += sample->channel[2][i] != 0;
    }
    return with_z == 0 && negative * 100 > sample->count;
}

nmt_encoding nmti_encoding_of_sample(const nmti_sample *sample, nmt_gamma gamma)
{
    nmti_cloud as_rgb = cloud_as(sample, NMT_ENCODING_RGB, gamma);
    nmt_kind kind = nmti_kind_of_cloud(&as_rgb);
    if (is_signed_without_z(sample))
        return NMT_ENCODING_SIGNED;
    if (is_z01(sample, gamma))
        return NMT_ENCODING_RGB_Z01;
    if (kind == NMT_KIND_TANGENT && as_rgb.middle_z > 0)
        return NMT_ENCODING_RGB;
    /* Unit vectors whose blue is low, but varies, have Z reversed rather than missing. */
    bool reversed = kind != NMT_KIND_OTHER && as_rgb.unit > 0.999f && as_rgb.deviation.z > 1e-3f;
    if (!reversed && is_rg(sample, &as_rgb, gamma))
        return NMT_ENCODING_RG;
    if (kind != NMT_KIND_OTHER)
        return NMT_ENCODING_RGB;
    if (nmti_sample_is_float(sample->layout.type) && !gamma && is_signed(sample))
        return NMT_ENCODING_SIGNED;
    return is_ag(sample, gamma) ? NMT_ENCODING_AG : NMT_ENCODING_RGB;
}
