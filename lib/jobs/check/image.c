#include "jobs/check/image.h"

#include "image/format.h"
#include "normal/detect/height.h"

#include <string.h>

static bool add_reversed_red(nmti_check *check, const char *message)
{
    return nmti_check_add(check, "reversed-red", NMT_SEVERITY_ERROR, message,
                          nmti_check_convert(check, NMTI_TRY(NMTI_ADD(FLIP, "x"))));
}

static bool weigh_height(nmti_check *check, const char *path)
{
    nmti_task *task = check->task;
    nmti_picture *height = nmti_picture_open(task, path, NULL);
    nmti_height_match match;
    if (!height)
        return nmti_blame(task, path);
    /* If the mesh has shown reversed red, both channels are settled already. */
    if (check->verdict.kind != NMT_KIND_TANGENT || check->verdict.reversed_red)
        return true;
    if (!nmti_match_height(check->picture, &check->verdict, height, &match))
        return false;
    if (!match.related)
        nmti_warn(task, "it does not follow the slopes of %s both ways, so that is no evidence",
                  path);
    nmti_weigh_height(&match, &check->verdict);
    nmti_settle_convention(check->picture, &check->verdict);
    return !match.related || check->verdict.mixed || match.red > 0 ||
           add_reversed_red(check,
                            "red points left, which no engine expects; or else the height map is a "
                            "depth map, with white low, and the convention is the other one");
}

static bool describe(nmti_check *check)
{
    static const char *const why_no_convention[] = {
        [NMT_KIND_OTHER] = "its texels are not unit vectors",
        [NMT_KIND_OBJECT] = "its vectors do not gather round +Z, so it has no convention",
        [NMT_KIND_HEIGHT] = "it is grey, as heights, roughness and masks are"};
    nmti_verdict *verdict = &check->verdict;
    nmt_report *report = check->report;
    bool tangent = verdict->kind == NMT_KIND_TANGENT;
    report->kind = verdict->kind;
    report->encoding = verdict->encoding;
    report->gamma = verdict->gamma;
    report->convention = verdict->convention;
    report->confidence = verdict->confidence;
    report->flat = verdict->flat;
    report->evidence = tangent ? nmti_format(check->task, "%s", verdict->evidence)
                               : why_no_convention[verdict->kind];
    return report->evidence;
}

/* A lossy file would lose more if it were written again, so its fix goes to a new PNG. */
static bool settle_output(nmti_check *check)
{
    const nmti_picture *picture = check->picture;
    bool piped = strcmp(picture->path, "-") == 0;
    if (!piped && (picture->format->texture || !picture->format->lossy))
        return true;
    check->output = nmti_free_name(check->task, piped ? "map" : picture->path, "png");
    return check->output;
}

bool nmti_check_image(nmti_check *check, nmti_picture *picture, const nmt_check_opts *opts,
                      nmti_surfaces faces, int udim)
{
    nmti_task *task = picture->task;
    *check = (nmti_check){
        .task = task, .opts = opts, .picture = picture, .report = NMTI_NEW(task, nmt_report)};
    if (!check->report || !settle_output(check))
        return false;
    *check->report = (nmt_report){.file = picture->path,
                                  .width = picture->layout.width,
                                  .height = picture->layout.height,
                                  .format = picture->format->name,
                                  .sample = picture->layout.type};
    nmti_analysis_opts asked = {opts->encoding, .in_full = true,
                                .more_passes = opts->height || opts->length_map || opts->figures,
                                .faces = faces, .udim = udim};
    const nmti_verdict *verdict = &check->verdict;
    return nmti_analyze(picture, asked, &check->verdict) &&
           (!verdict->reversed_red ||
            add_reversed_red(
                check, "the mesh's seams show that red points left, which no engine expects")) &&
           (!opts->height || weigh_height(check, opts->height)) && describe(check) &&
           nmti_check_convention(check) &&
           (!verdict->counted || (nmti_check_texels(check) && nmti_check_file(check))) &&
           (!opts->figures ||
            (nmti_check_add_thumbnail(check) && nmti_check_add_comparison(check)));
}
