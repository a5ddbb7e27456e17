/* Findings about the vectors, and about the file that holds them. */
#include "jobs/check/image.h"

#include "base/vector.h"
#include "normal/fix.h"

#include <inttypes.h>

#define MOST_TILT 5.0      /* degrees */
#define MOST_BACKWARD 0.02 /* share; bakes have a few, where rays missed */

static bool add_fixable(nmti_check *c, const char *code, nmt_severity severity, const char *message)
{
    return nmti_check_add(c, code, severity, message,
                          nmti_check_convert(c, NMTI_TRY(NMTI_ADD(FIX))));
}

/* As "12 texels `singular or plural` `rest`", or as a share where there are many. */
static const char *count_texels(nmti_check *c, uint64_t count, const char *rest)
{
    const nmti_census *census = &c->verdict.census;
    uint64_t all = census->vectors + census->not_finite, percent = count * 100 / all;
    if (!rest)
        return NULL;
    if (percent > 0)
        return nmti_format(c->task, "%" PRIu64 "%% of its texels have %s", percent, rest);
    return nmti_format(c->task, "%" PRIu64 " %s %s", count,
                       count == 1 ? "texel has" : "texels have", rest);
}

static bool check_gamma(nmti_check *c, nmt_gamma gamma)
{
    return !gamma ||
           add_fixable(c, "baked-gamma", NMT_SEVERITY_ERROR,
                       gamma == NMT_GAMMA_SRGB_ENCODED
                           ? "an sRGB curve is baked into the samples: flat is near 188, not 128"
                           : "the samples were converted from sRGB: flat is near 55, not 128");
}

static bool check_z(nmti_check *c, nmti_z_fault fault)
{
    static const nmt_finding findings[] = {
        [NMTI_Z_MISSING] = {.code = "missing-z",
                            NMT_SEVERITY_ERROR,
                            "blue does not hold Z, so only a shader that rebuilds Z can use it"},
        [NMTI_Z_PACKED] = {.code = "packed-ag",
                           NMT_SEVERITY_WARNING,
                           "X is in alpha and Z is left out (DXT5nm), which few programs expect"},
        [NMTI_Z_UNSIGNED] = {.code = "z-01",
                             NMT_SEVERITY_WARNING,
                             "blue holds Z as 0..1, so most shaders will make slopes too steep"},
        [NMTI_Z_CONSTANT] = {.code = "constant-z",
                             NMT_SEVERITY_WARNING,
                             "blue is constant, so vectors grow too long where they lean"}};
    const nmt_finding *f = &findings[fault];
    return !fault || add_fixable(c, f->code, f->severity, f->message);
}

static bool check_counts(nmti_check *c, const nmti_faults *faults)
{
    const nmti_census *census = &c->verdict.census;
    bool many_backward = (double)faults->backward > MOST_BACKWARD * (double)census->vectors;
    return (!faults->not_finite ||
            add_fixable(c, "nan", NMT_SEVERITY_ERROR,
                        count_texels(c, faults->not_finite, "NaN or infinity"))) &&
           (!faults->backward ||
            add_fixable(c, "backward", many_backward ? NMT_SEVERITY_ERROR : NMT_SEVERITY_WARNING,
                        count_texels(c, faults->backward, "a Z that points into the surface"))) &&
           (!faults->wrong_length ||
            add_fixable(c, "length", NMT_SEVERITY_WARNING,
                        count_texels(c, faults->wrong_length,
                                     nmti_format(c->task,
                                                 "a length more than 2%% from 1 (it runs from "
                                                 "%d%% to %.0f%%)",
                                                 (int)lroundf(100 * sqrtf(census->shortest)),
                                                 fminf(100 * sqrtf(census->longest), 1e6f)))));
}

/* The shortest turn that takes `mean` to +Z, as the numbers of a matrix. Whole numbers are printed,
 * as a decimal point would follow the locale. */
static const char *levelling_matrix(nmti_task *task, nmti_vec3 mean)
{
    float k = 1 / (1 + mean.z), x = mean.x, y = mean.y;
    const float rows[9] = {1 - k * x * x, -k * x * y, -x, -k * x * y, 1 - k * y * y, -y, x, y,
                           mean.z};
    const char *text = "";
    for (size_t i = 0; text && i < NMTI_COUNT(rows); i++) {
        long units = lroundf(fabsf(rows[i]) * 10000);
        text = nmti_format(task, "%s%s%s%ld.%04ld", text, i ? "," : "",
                           rows[i] < 0 && units ? "-" : "", units / 10000, units % 10000);
    }
    return text;
}

static bool check_tilt(nmti_check *c)
{
    const double *sum = c->verdict.census.sum;
    nmti_vec3 mean = nmti_unit_or((nmti_vec3){(float)sum[0], (float)sum[1], (float)fabs(sum[2])},
                                  (nmti_vec3){0, 0, 1});
    double degrees = atan2f(hypotf(mean.x, mean.y), mean.z) * NMTI_DEGREES_PER_RADIAN;
    if (degrees <= MOST_TILT)
        return true;
    const char *matrix = levelling_matrix(c->task, mean);
    const nmt_remedy *settings = c->verdict.gamma
                                     ? NMTI_TRY(NMTI_ADD(FIX), NMTI_ADD(MATRIX, matrix))
                                     : NMTI_TRY(NMTI_ADD(MATRIX, matrix));
    return matrix &&
           nmti_check_add(c, "tilted-mean", NMT_SEVERITY_WARNING,
                          nmti_format(c->task,
                                      "its mean vector is tilted by %.0f degrees, which shades a "
                                      "tiling material unevenly; in a bake that may be right",
                                      degrees),
                          nmti_check_convert(c, settings));
}

bool nmti_check_texels(nmti_check *c)
{
    bool tangent = c->verdict.kind == NMT_KIND_TANGENT;
    nmti_faults faults =
        nmti_faults_of(c->picture, &c->verdict, tangent ? NMT_SPACE_TANGENT : NMT_SPACE_OBJECT);
    return check_gamma(c, faults.gamma) && check_z(c, faults.z) && check_counts(c, &faults) &&
           (!tangent || check_tilt(c));
}

bool nmti_check_file(nmti_check *c)
{
    const nmti_metadata *metadata = &c->picture->metadata;
    nmti_task *task = c->task;
    if (metadata->chroma_subsampled &&
        !add_fixable(c, "chroma-subsampled", NMT_SEVERITY_WARNING,
                     "its colour is stored at reduced resolution, which blurs X into Y; a PNG "
                     "stops further loss, but only the original has the detail"))
        return false;
    if (!*metadata->colour_chunks)
        return true;
    return nmti_check_add(
        c, "colour-chunks", NMT_SEVERITY_WARNING,
        nmti_format(task, "it has colour chunks (%s), by which some programs will bend the vectors",
                    metadata->colour_chunks),
        nmti_check_with_output(c, nmti_command(task, NMTI_USE(GAMMA), c->picture->path)));
}
