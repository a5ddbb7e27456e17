/* The check of an image file. */
#include "jobs/check/check.h"

#include "base/call.h"
#include "base/path.h"
#include "image/format.h"
#include "jobs/check/model.h"
#include "normal/detect/height.h"

#include <string.h>

const char *nmti_check_free_name(nmti_task *task, const char *path, const char *extension)
{
    const char *plain = nmti_path_with_extension(task, path, extension), *name = plain;
    for (int copy = 1; name && nmti_inspect(task, name, true).type; copy++)
        name = nmti_format(task, "%.*s-fixed%.0d.%s", (int)(strlen(plain) - strlen(extension) - 1),
                           plain, copy > 1 ? copy : 0, extension);
    return name;
}

static const char *writing_options(const nmti_picture *picture)
{
    nmti_task *task = picture->task;
    bool piped = strcmp(picture->path, "-") == 0;
    if (!piped && (picture->format->texture || !picture->format->lossy))
        return "--in-place";
    const char *name = nmti_check_free_name(task, piped ? "map" : picture->path, "png");
    const char *quoted = name ? nmti_quote_path(task, name) : NULL;
    return quoted ? nmti_format(task, "-o %s", quoted) : NULL;
}

static const char *reading_options(nmti_task *task, const nmt_check_opts *opts)
{
    const char *layer = opts->layer ? nmti_quote_word(task, opts->layer) : "";
    return !layer ? NULL
                  : nmti_format(task, "%s%s%s%s", opts->layer ? " --layer " : "", layer,
                                opts->encoding ? " --from-encoding " : "",
                                opts->encoding ? nmt_encoding_names[opts->encoding] : "");
}

const char *nmti_check_convert_command(const nmti_check *check, const char *options)
{
    return !options ? NULL
                    : nmti_format(check->task, "normalmap-convert %s%s %s %s", check->file,
                                  check->reading, options, check->writing);
}

bool nmti_check_begin(nmti_check *check, nmti_picture *picture, const nmt_check_opts *opts)
{
    nmti_task *task = picture->task;
    *check = (nmti_check){.task = task,
                          .opts = opts,
                          .picture = picture,
                          .report = NMTI_NEW(task, nmt_report),
                          .file = nmti_quote_path(task, picture->path),
                          .reading = reading_options(task, opts),
                          .writing = writing_options(picture)};
    bool more_passes = opts->height || opts->mesh.path || opts->length_map || opts->figures;
    if (!check->report || !check->file || !check->reading || !check->writing)
        return false;
    *check->report = (nmt_report){.file = picture->path,
                                  .width = picture->layout.width,
                                  .height = picture->layout.height,
                                  .format = picture->format->name,
                                  .sample = picture->layout.type};
    return nmti_detect_all(picture, opts->encoding, more_passes, &check->verdict);
}

bool nmti_check_finish(nmti_check *check)
{
    static const char *const why_no_convention[] = {
        [NMT_KIND_OTHER] = "its texels are not unit vectors",
        [NMT_KIND_OBJECT] = "its vectors do not gather round +Z, so it has no convention",
        [NMT_KIND_HEIGHT] = "it is grey, as heights, roughness and masks are"};
    nmti_verdict *verdict = &check->verdict;
    nmt_report *report = check->report;
    bool tangent = verdict->kind == NMT_KIND_TANGENT;
    if (tangent)
        nmti_settle_convention(check->picture, verdict);
    report->kind = verdict->kind;
    report->encoding = verdict->encoding;
    report->gamma = verdict->gamma;
    report->convention = verdict->convention;
    report->confidence = verdict->confidence;
    report->flat = verdict->flat;
    report->evidence = tangent ? nmti_format(check->task, "%s", verdict->evidence)
                               : why_no_convention[verdict->kind];
    return report->evidence && nmti_check_convention(check) &&
           (!verdict->counted || (nmti_check_texels(check) && nmti_check_file(check))) &&
           (!check->opts->figures ||
            (nmti_check_add_thumbnail(check) && nmti_check_add_comparison(check)));
}

static bool weigh_height(nmti_check *check, const char *path)
{
    nmti_task *task = check->task;
    nmti_picture *height = nmti_picture_open(task, path, NULL);
    nmti_height_match match;
    if (!height)
        return nmti_blame(task, path);
    /* A finding by now is the mesh's reversed red, and then both channels are settled. */
    if (check->verdict.kind != NMT_KIND_TANGENT || check->report->finding_count > 0)
        return true;
    if (!nmti_match_height(check->picture, &check->verdict, height, &match))
        return false;
    if (!match.related)
        nmti_warn(task, "it does not follow the slopes of %s both ways, so that is no evidence",
                  path);
    nmti_weigh_height(&match, &check->verdict);
    if (!match.related || check->verdict.mixed || match.red > 0)
        return true;
    nmt_finding reversed = {
        "reversed-red", NMT_SEVERITY_ERROR,
        "red points left, which no engine expects; or else the height map is a depth map, with "
        "white low, and the convention is the other one",
        nmti_check_convert_command(check, "--flip x")};
    return nmti_report_add_finding(task, check->report, reversed);
}

static nmt_report *check_input(nmti_task *task, const nmt_check_opts *opts)
{
    if ((unsigned)opts->encoding > NMT_ENCODING_OCT) {
        nmti_fail(task, NMT_ERR_ARGUMENT, "the encoding is out of range");
        return NULL;
    }
    nmti_input file;
    if (!nmti_input_open(task, task->job.input, &file))
        return NULL;
    if (nmti_is_model(file.bytes, task->job.input))
        return nmti_check_model(task, file, opts);
    nmti_check check;
    nmti_picture *picture = nmti_picture_from_input(task, file, task->job.input, opts->layer);
    bool ok = picture && nmti_check_begin(&check, picture, opts) &&
              nmti_check_against_mesh(&check) &&
              (!opts->height || weigh_height(&check, opts->height)) && nmti_check_finish(&check) &&
              (!opts->length_map || nmti_check_write_length_map(&check, opts->length_map));
    return ok ? nmti_report_detach(task, check.report) : NULL;
}

nmt_report *nmt_check(const nmt_job *job, const nmt_check_opts *opts, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_report *report = check_input(&task, opts ? opts : &(nmt_check_opts){0});
    if (nmti_task_end(&task, report != NULL, err) == NMT_OK)
        return report;
    nmt_report_free(report);
    return NULL;
}
