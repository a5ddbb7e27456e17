/* Findings about the vectors, and about the file that holds them. */
#include "jobs/check/finding.h"

#include "normal/fix.h"

#include <inttypes.h>

#define VISIBLE_TILT 10.0 /* degrees */

#define FIX NMTI_TRY(NMTI_ADD(FIX))

static bool add_sized(nmti_check *c, nmt_finding finding, nmti_fault fault, double visible_mean)
{
    nmti_effect effect = nmti_check_effect(c, fault);
    if (effect.mean < visible_mean || effect.up_to == 0)
        finding.severity = NMT_SEVERITY_NOTE;
    finding.degrees = effect.up_to;
    return nmti_check_add(c, finding, FIX);
}

static bool check_gamma(nmti_check *c, nmt_gamma gamma)
{
    const char *message = gamma == NMT_GAMMA_SRGB_ENCODED
                              ? "it was saved with an sRGB curve, so flat is near 188, not 128"
                              : "it was converted from sRGB, so flat is near 55, not 128";
    return !gamma ||
           add_sized(c, (nmt_finding){"baked-gamma", NMT_SEVERITY_ERROR, .message = message},
                     NMTI_FAULT_READING, 0);
}

static bool check_z(nmti_check *c, nmti_z_fault fault)
{
    static const nmt_finding findings[] = {
        [NMTI_Z_MISSING] = {.code = "missing-z",
                            NMT_SEVERITY_ERROR,
                            "blue is empty, so only a shader that rebuilds Z can use it"},
        [NMTI_Z_PACKED] = {.code = "packed-ag",
                           NMT_SEVERITY_WARNING,
                           "one direction is stored in alpha, which few programs expect"},
        [NMTI_Z_UNSIGNED] = {.code = "z-01",
                             NMT_SEVERITY_WARNING,
                             "blue holds Z from 0 to 1, so most shaders make the slopes too steep"},
        [NMTI_Z_CONSTANT] = {
            .code = "constant-z",
            NMT_SEVERITY_WARNING,
            "blue is the same everywhere, so steep slopes look flatter than they are"}};
    if (fault == NMTI_Z_OTHER_DATA) {
        nmt_finding finding = {
            "data-in-blue", NMT_SEVERITY_WARNING,
            "blue holds other data, such as occlusion, so only a shader that rebuilds Z can use it",
            .degrees = nmti_check_effect(c, NMTI_FAULT_READING).up_to};
        return nmti_check_add(c, finding, NMTI_TRY(NMTI_ADD(FIX), NMTI_ADD(ALLOW_LOSS)));
    }
    bool is_constant = fault == NMTI_Z_CONSTANT;
    return !fault ||
           add_sized(c, findings[fault], is_constant ? NMTI_FAULT_LENGTH : NMTI_FAULT_READING,
                     is_constant ? NMTI_VISIBLE_Z_DEGREES : 0);
}

/* "12 texels are `rest`", or a share where there are many. */
static const char *count_texels(nmti_check *c, uint64_t count, const char *rest)
{
    const nmti_census *census = &c->verdict.census;
    uint64_t percent = count * 100 / (census->vectors + census->not_finite);
    if (percent > 0)
        return nmti_format(c->task, "%" PRIu64 "%% of its normals are %s", percent, rest);
    return nmti_format(c->task, "%" PRIu64 " %s %s", count,
                       count == 1 ? "normal is" : "normals are", rest);
}

static bool check_counts(nmti_check *c, const nmti_faults *faults)
{
    const nmti_census *census = &c->verdict.census;
    bool many_backward = (double)faults->backward > NMTI_MOST_BACKWARD * (double)census->vectors;
    bool too_short = 1 - sqrtf(census->shortest) > sqrtf(census->longest) - 1;
    if (faults->not_finite &&
        !nmti_check_add(
            c,
            (nmt_finding){"nan", NMT_SEVERITY_ERROR,
                          .message = count_texels(c, faults->not_finite,
                                                  "not a number (NaN), which renders black")},
            FIX))
        return false;
    if (faults->backward &&
        !add_sized(
            c,
            (nmt_finding){"backward", many_backward ? NMT_SEVERITY_ERROR : NMT_SEVERITY_NOTE,
                          .message = count_texels(c, faults->backward, "turned into the surface")},
            NMTI_FAULT_BACKWARD, 0))
        return false;
    /* No engine rebuilds the Z of an object-space map. */
    nmt_finding length = {
        "length", c->verdict.kind == NMT_KIND_TANGENT ? NMT_SEVERITY_WARNING : NMT_SEVERITY_NOTE,
        .message = too_short ? "some normals are too short" : "some normals are too long"};
    return !faults->wrong_length ||
           add_sized(c, length, NMTI_FAULT_LENGTH, NMTI_VISIBLE_LENGTH_DEGREES);
}

/* A bake is right to be tilted, and only a tiling material is sure to be wrong. */
static bool check_tilt(nmti_check *c)
{
    nmti_vec3 mean;
    double degrees = nmti_mean_tilt(&c->verdict.census, &mean);
    const nmti_layout *layout = &c->picture->layout;
    bool has_background =
        c->verdict.census.vectors * 100 < (uint64_t)layout->width * layout->height * 99;
    bool is_bake = has_background || c->evidence.faces.count > 0 || c->evidence.hints.context.role;
    if (degrees <= NMTI_NOTED_TILT || c->model_fix)
        return true;
    nmt_finding finding = {
        "tilted-mean", is_bake || degrees < VISIBLE_TILT ? NMT_SEVERITY_NOTE : NMT_SEVERITY_WARNING,
        "the whole map is tilted, which is wrong unless it was baked for a model",
        .degrees = degrees};
    return nmti_check_add(c, finding, NMTI_TRY(NMTI_ADD(LEVEL)));
}

bool nmti_check_texels(nmti_check *c)
{
    bool tangent = c->verdict.kind == NMT_KIND_TANGENT;
    nmti_faults faults =
        nmti_faults_of(c->picture, &c->verdict, tangent ? NMT_SPACE_TANGENT : NMT_SPACE_OBJECT);
    return check_gamma(c, faults.gamma) &&
           (!faults.swapped_xy ||
            add_sized(c,
                      (nmt_finding){"swapped-xy", NMT_SEVERITY_ERROR,
                                    .message = "red and green have changed places"},
                      NMTI_FAULT_SWAPPED, 0)) &&
           check_z(c, faults.z) && check_counts(c, &faults) && (!tangent || check_tilt(c));
}

/* Both are notes: the first cannot be undone, and engines ignore the second in a normal map. */
bool nmti_check_file(nmti_check *c)
{
    const nmti_metadata *metadata = &c->picture->metadata;
    nmti_task *task = c->task;
    if (metadata->chroma_subsampled &&
        !nmti_check_add(c,
                        (nmt_finding){"chroma-subsampled", NMT_SEVERITY_NOTE,
                                      .message = "its colour is stored at half size, which blurs "
                                                 "the finest detail; only the original has that"},
                        FIX))
        return false;
    if (!*metadata->colour_chunks || c->model_fix)
        return true;
    nmt_finding finding = {
        "colour-chunks", NMT_SEVERITY_NOTE,
        nmti_format(task,
                    "it has a colour profile or gamma (%s), which some image editors will apply",
                    metadata->colour_chunks),
        .remedy = nmti_check_with_output(c, nmti_command(task, NMTI_USE(GAMMA), c->picture->path)),
        .fixable = true};
    return nmti_check_add(c, finding, NULL);
}
