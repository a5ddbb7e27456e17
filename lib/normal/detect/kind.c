/* Normals lie on the unit sphere, and in tangent space they gather round +Z. Many real maps have
 * only the second property, so either will do; what has one only by its colour must not pass. */
#include "normal/detect/kind.h"

/* How far the middle of X or Y may be from 0. */
#define EXACTLY_CENTRED 0.025f
#define WELL_CENTRED 0.06f
#define CENTRED 0.15f
#define LOOSELY_CENTRED 0.3f
#define TILTED 0.45f

/* Spreads. The whole sphere has 1. */
#define VARIED 0.05f
#define WIDE 0.45f

/* Middles of Z. */
#define LOWEST_Z 0.1f
#define LOW_Z 0.4f
#define PLANE_Z 0.5f
#define HIGH_Z 0.7f
#define FULL_Z 0.85f

/* Shares of the texels. */
#define FEW 0.02f
#define SOME 0.1f
#define MOST 0.85f

#define TOGETHER 0.7f        /* correlation */
#define GREY_TOLERANCE 0.02f /* between channels */

static float spread(const nmti_cloud *c)
{
    return nmti_length(c->deviation);
}

/* Light and shade move all three channels together. On a sphere, Z falls either way. */
static bool varies_in_brightness(const nmti_cloud *c)
{
    return c->xy_correlation > TOGETHER && c->z_correlation > 0.5f;
}

/* A few colours, or a ramp between two, can have length 1 by chance. A broad patch cannot. */
static bool lies_on_sphere(const nmti_cloud *c)
{
    bool ramp = fabsf(c->xy_correlation) > 0.9f && fabsf(c->z_correlation) > 0.7f;
    bool exactly = c->unit > MOST && spread(c) > VARIED;
    bool roughly = c->nearly_unit > MOST && c->unit > SOME && spread(c) > WIDE;
    return (exactly || roughly) && !ramp;
}

static bool is_centred_on_flat(const nmti_cloud *c)
{
    return c->off_centre < EXACTLY_CENTRED && c->middle_z > FULL_Z;
}

static bool gathers_round_z(const nmti_cloud *c)
{
    /* Heavy JPEG leaves only brightness, as does the blurred edge of a black background. */
    bool varied = spread(c) > VARIED;
    return c->off_centre < (varied && c->nearly_unit > 0.5f ? CENTRED : WELL_CENTRED) &&
           c->middle_z > (varied ? LOW_Z : HIGH_Z) && c->backward < SOME && c->in_disc > MOST &&
           (c->unit > MOST || is_centred_on_flat(c) || !varies_in_brightness(c));
}

/* Z is reversed in part of a tangent-space map, or in all of it. An object has sides as well. */
static bool gathers_round_z_axis(const nmti_cloud *c)
{
    return c->off_centre < WELL_CENTRED && c->sideways < FEW;
}

nmt_kind nmti_kind_of_cloud(const nmti_cloud *c)
{
    if (c->count == 0)
        return NMT_KIND_OTHER;
    if (gathers_round_z(c))
        return NMT_KIND_TANGENT;
    if (!lies_on_sphere(c))
        return NMT_KIND_OTHER;
    bool tilted = c->off_centre < TILTED && c->middle_z > HIGH_Z && c->backward < FEW;
    return tilted || gathers_round_z_axis(c) ? NMT_KIND_TANGENT : NMT_KIND_OBJECT;
}

bool nmti_cloud_is_clear(const nmti_cloud *c)
{
    return c->count > 0 && c->in_disc > 1 - FEW && gathers_round_z(c);
}

bool nmti_cloud_is_whole_object(const nmti_cloud *c)
{
    return c->unit > MOST && spread(c) > WIDE && lies_on_sphere(c);
}

bool nmti_cloud_overhangs(const nmti_cloud *c, const nmti_fit *fit)
{
    return is_centred_on_flat(c) && nmti_fit_is_surface(fit) && fit->as_read.share > 0.5f;
}

bool nmti_cloud_may_be_tangent(const nmti_cloud *c)
{
    bool plane = c->unit > MOST && c->backward < FEW && c->middle_z > PLANE_Z;
    bool placed = c->off_centre < LOOSELY_CENTRED && c->middle_z > LOW_Z;
    bool very_short = c->off_centre < WELL_CENTRED && c->middle_z > LOWEST_Z;
    bool has_slopes = c->backward < SOME && c->in_disc > MOST && spread(c) > VARIED &&
                      fabsf(c->xy_correlation) < TOGETHER;
    bool faint_and_short =
        c->off_centre < EXACTLY_CENTRED && c->middle_z > LOW_Z && c->backward < SOME;
    return c->count > 0 && (plane || faint_and_short || ((placed || very_short) && has_slopes));
}

bool nmti_sample_is_grey(const nmti_sample *sample)
{
    float *const *channel = sample->channel;
    uint32_t coloured = 0;
    for (size_t i = 0; i < sample->count; i++)
        coloured += (fabsf(channel[0][i] - channel[1][i]) > GREY_TOLERANCE) |
                    (fabsf(channel[2][i] - channel[1][i]) > GREY_TOLERANCE);
    return (size_t)coloured * 100 <= sample->count;
}
