/* Changes what a PNG declares about its colours, and undoes a curve in its samples. */
#include "base/call.h"
#include "base/path.h"
#include "image/format.h"
#include "image/png/colour.h"
#include "image/png/rewrite.h"
#include "pipeline/analysis.h"

#include <math.h>

const char *const nmt_pixels_names[] = {"keep", "auto", "srgb-to-linear", "linear-to-srgb", NULL};

static bool check_opts(nmti_task *task, const nmt_gamma_opts *opts)
{
    if (opts->gamma != 0 && opts->srgb)
        return nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_REMOVE(GAMMA), NMTI_REMOVE(SRGB)),
                           "a gamma and sRGB contradict each other");
    if (opts->gamma != 0 &&
        !(opts->gamma >= NMT_MIN_FILE_GAMMA && opts->gamma <= NMT_MAX_FILE_GAMMA))
        return nmti_fail(task, NMT_ERR_ARGUMENT, "the gamma must be from %g to %d",
                         NMT_MIN_FILE_GAMMA, NMT_MAX_FILE_GAMMA);
    if ((unsigned)opts->pixels > NMT_PIXELS_LINEAR_TO_SRGB)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "the choice for the pixels is invalid");
    if (opts->check || task->job.keep_format)
        return true;
    const nmti_image_format *format = nmti_format_of_extension(nmti_output_extension(task));
    return format == &nmti_png || (!format && !task->job.extension) ||
           nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_USE(CONVERT), "this tool writes only PNG");
}

static nmti_picture *open_png(nmti_task *task)
{
    nmti_input file;
    if (!nmti_input_open(task, task->job.input, &file))
        return NULL;
    const nmti_image_format *format = nmti_format_of_content(file.bytes);
    if (!format || format == &nmti_png)
        return nmti_picture_from_input(task, file, task->job.input, NULL);
    nmti_refuse(task, NMT_ERR_KIND, NMTI_USE_WITH(CONVERT, NMTI_ADD(FIX)), "not a PNG but %s",
                format->name);
    return NULL;
}

/* Looks at the texels only where something depends on them. */
static bool settle_pixels(nmti_picture *picture, const nmt_gamma_opts *opts, nmt_pixels *pixels)
{
    nmti_task *task = picture->task;
    bool automatic = opts->pixels == NMT_PIXELS_AUTO;
    *pixels = automatic ? NMT_PIXELS_KEEP : opts->pixels;
    if (!automatic && (!task->job.check_kind || opts->all))
        return true;
    nmti_verdict verdict;
    if (!nmti_analyze(picture, (nmti_analysis_opts){.hints = nmti_hints_of_input(task, false)},
                      &verdict))
        return false;
    bool is_normal_map = nmti_is_normal_map(&verdict);
    if (!is_normal_map && !opts->all)
        return nmti_refuse(task, NMT_ERR_KIND,
                           task->job.check_kind ? NMTI_TRY(NMTI_ADD(ALL, NULL, "to take every PNG"))
                                                : NMTI_TRY(NMTI_ADD(PIXELS, "srgb-to-linear"),
                                                           NMTI_ADD(PIXELS, "linear-to-srgb")),
                           "not a normal map%s",
                           task->job.check_kind ? "" : ", so its texels do not show a curve");
    if (automatic && is_normal_map && verdict.gamma) {
        *pixels = verdict.gamma == NMT_GAMMA_SRGB_ENCODED ? NMT_PIXELS_SRGB_TO_LINEAR
                                                          : NMT_PIXELS_LINEAR_TO_SRGB;
        nmti_note(task, "the samples are %s: they centre on flat after %s",
                  nmt_gamma_names[verdict.gamma], nmt_pixels_names[*pixels]);
    } else if (automatic) {
        nmti_note(task, "%s, so the samples stay",
                  is_normal_map ? "no curve is baked in" : "not a normal map");
    }
    return true;
}

static nmti_png_edit edit_for(const nmt_gamma_opts *opts, nmt_pixels pixels)
{
    return (nmti_png_edit){(uint32_t)lround((double)opts->gamma * NMTI_PNG_GAMMA_UNIT), opts->srgb,
                           pixels == NMT_PIXELS_SRGB_TO_LINEAR   ? NMT_GAMMA_SRGB_ENCODED
                           : pixels == NMT_PIXELS_LINEAR_TO_SRGB ? NMT_GAMMA_SRGB_DECODED
                                                                 : NMT_GAMMA_NONE};
}

static void note_outcome(nmti_task *task, const nmt_gamma_opts *opts,
                         const nmt_gamma_result *result)
{
    const char *had = result->input.chunks;
    if (!result->changed)
        nmti_note(task, "needs no change");
    else if (opts->srgb)
        nmti_note(task, "now declares sRGB");
    else if (opts->gamma != 0)
        nmti_note(task, "now declares file gamma %g", opts->gamma);
    else if (*had)
        nmti_note(task, "removed %s", had);
    if (opts->gamma > 1)
        nmti_warn(task, "a file gamma is the inverse of a display's: for a %g display, give %.5f",
                  opts->gamma, 1 / opts->gamma);
}

static bool fix(nmti_task *task, const nmt_gamma_opts *opts, nmt_gamma_result *result)
{
    const nmt_job *job = &task->job;
    nmti_picture *picture = check_opts(task, opts) ? open_png(task) : NULL;
    if (!picture || !settle_pixels(picture, opts, &result->pixels) ||
        !nmti_png_describe_colour(picture, &result->input))
        return false;
    nmti_png_edit edit = edit_for(opts, result->pixels);
    if (!nmti_png_edit_changes(picture, edit, &result->changed))
        return false;
    if (opts->check)
        return nmti_png_rewrite(picture, edit, NULL);

    bool stays = !result->changed && nmti_is_in_place(task, job->input, job->output);
    nmti_output *output = stays ? NULL : nmti_output_open(task, job->output);
    if ((!stays && !output) || !nmti_png_rewrite(picture, edit, output))
        return false;
    note_outcome(task, opts, result);
    return true;
}

nmt_status nmt_png_gamma_fix(const nmt_job *job, const nmt_gamma_opts *opts,
                             nmt_gamma_result *result, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_gamma_result found = {0};
    bool ok = fix(&task, opts ? opts : &(nmt_gamma_opts){0}, &found);
    if (result)
        *result = found;
    return nmti_task_end(&task, ok, err);
}
