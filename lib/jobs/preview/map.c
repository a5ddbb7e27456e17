/* How a preview reads a normal map: its space, convention and axes. */
#include "jobs/preview/preview.h"
#include "pipeline/analysis.h"
#include "pipeline/convention.h"
#include "space/survey.h"

typedef struct reading {
    nmti_preview *preview;
    nmti_picture *picture;
    const char *subject;
    nmti_verdict verdict;
} reading;

static bool examine(reading *r, nmti_preview_faces faces)
{
    nmti_task *task = r->preview->task;
    const nmt_preview_opts *opts = r->preview->opts;
    bool known = opts->from_encoding || r->picture->metadata.encoding;
    bool insists =
        opts->from || opts->has_space || opts->compare || opts->from_encoding || opts->layer;
    /* A model's own textures are normal maps, whatever they are called. */
    nmti_hints hints =
        faces.are_own ? NMTI_HINTS_OF_NORMAL_MAP : nmti_hints_of_input(task, insists);
    hints.context.of_tiles = faces.of_tiles ? faces.of_tiles : hints.context.of_tiles;
    hints.role = r->picture->path == task->job.input ? hints.role : NULL;
    nmti_analysis_opts asked = {opts->from_encoding, hints,
                                .in_full = !opts->from && !opts->compare,
                                .faces = {faces.surfaces, faces.count}, .udim = faces.udim};
    if (!nmti_guard_by_name(r->picture, hints) || !nmti_picture_hold(r->picture) ||
        !nmti_analyze(r->picture, asked, &r->verdict) ||
        !nmti_guard(r->picture, hints, &r->verdict))
        return false;
    if (r->verdict.grade == NMTI_NOT_NORMAL && r->verdict.encoding == NMT_ENCODING_RGB)
        nmti_warn(task, "%s does not look like a normal map", r->subject);
    if (r->verdict.swapped_xy)
        nmti_warn_with(task, NMTI_USE_WITH(CONVERT, NMTI_ADD(FIX)),
                       "red and green have changed places in %s, which is shown so", r->subject);
    if (!known && r->verdict.encoding != NMT_ENCODING_RGB)
        nmti_note(task, "%s has the %s encoding", r->subject,
                  nmt_encoding_names[r->verdict.encoding]);
    if (r->verdict.gamma != NMT_GAMMA_NONE)
        nmti_warn_with(task, NMTI_USE_WITH(CONVERT, NMTI_ADD(FIX)),
                       "%s has gamma baked in (%s), and is shown so", r->subject,
                       nmt_gamma_names[r->verdict.gamma]);
    return true;
}

static nmt_space settle_space(const reading *r)
{
    const nmt_preview_opts *opts = r->preview->opts;
    if (opts->has_space)
        return opts->space;
    if (nmti_axes_stated(opts->object_axes))
        return NMT_SPACE_OBJECT;
    if (r->verdict.kind != NMT_KIND_OBJECT || opts->from)
        return NMT_SPACE_TANGENT;
    nmti_note_with(r->preview->task, NMTI_TRY(NMTI_ADD(SPACE, NULL, "if that is wrong")),
                   "%s is in object space", r->subject);
    return NMT_SPACE_OBJECT;
}

static bool settle_convention(reading *r, nmt_axes *to_mesh)
{
    const nmt_preview_opts *opts = r->preview->opts;
    nmti_task *task = r->preview->task;
    nmti_verdict *verdict = &r->verdict;
    if (opts->compare)
        return true;
    nmt_convention from = opts->from ? opts->from->convention : verdict->convention;
    if (from && !opts->from)
        nmti_note(task, "%s is %s, %s", r->subject, nmti_convention_phrase(from),
                  verdict->evidence);
    else if (!from && verdict->flat)
        nmti_note(task, "%s is flat, so it is right for both OpenGL and DirectX", r->subject);
    else if (!from)
        nmti_note_with(task, NMTI_TRY(NMTI_ADD(COMPARE, NULL, "to see it both ways")),
                       "%s is assumed to be OpenGL: %s", r->subject, verdict->evidence);
    r->preview->result.from = from ? from : NMT_GL;
    *to_mesh = from == NMT_DX ? NMTI_AXES_FLIP_Y : NMTI_AXES_IDENTITY;
    return true;
}

static bool survey_faces(const reading *r, nmti_preview_faces faces, nmt_space space,
                         nmti_survey *survey)
{
    nmti_task *task = r->preview->task;
    nmti_layout layout = r->picture->layout;
    nmti_atlas *atlas = NMTI_NEW(task, nmti_atlas);
    nmti_map map;
    nmti_held_map held;
    if (!atlas || !nmti_atlas_build(task, faces.surfaces, faces.count, layout.width, layout.height,
                                    faces.udim, atlas))
        return false;
    if (atlas->covered_texels == 0)
        return true;
    nmti_survey_opts opts = {.spacing = nmti_survey_spacing(atlas),
                             .in_world = space == NMT_SPACE_WORLD};
    if (!nmti_map_from_picture(&map, r->picture, r->verdict.encoding) ||
        !nmti_map_hold(&map, &held) || !nmti_survey_mesh(task, atlas, opts, survey))
        return false;
    nmti_survey_map(survey, &held);
    return true;
}

static bool find_axes(const reading *r, nmti_preview_faces faces, nmt_space space, nmt_axes *axes)
{
    nmti_task *task = r->preview->task;
    nmti_survey survey = {0};
    if (faces.surfaces && !survey_faces(r, faces, space, &survey))
        return false;
    if (survey.count == 0) {
        if (faces.surfaces)
            nmti_note(
                task,
                "the object axes are assumed to be x,y,z: the map is empty where the faces lie");
        else
            nmti_note_with(task, NMTI_TRY(NMTI_ADD(MESH, NULL, "to see the map on its model")),
                           "the object axes are assumed to be x,y,z");
        return true;
    }
    nmti_axes_fit fit = nmti_survey_axes(&survey);
    *axes = fit.best;
    nmti_note(task,
              "the object axes are %s%s: %.1f degrees from the mesh's normals, and %s is %.1f",
              fit.clear ? "" : "assumed to be ", nmt_axes_format(fit.best).text, fit.degrees,
              nmt_axes_format(fit.runner_up).text, fit.runner_up_degrees);
    return true;
}

static bool settle_axes(const reading *r, nmti_preview_faces faces, nmt_space space, nmt_axes *axes)
{
    const nmt_preview_opts *opts = r->preview->opts;
    if (opts->compare)
        nmti_note(r->preview->task,
                  "%s-space maps have no convention; the right half has green reversed",
                  nmt_space_names[space]);
    if (nmti_axes_stated(opts->object_axes))
        *axes = opts->object_axes;
    else if (!find_axes(r, faces, space, axes))
        return false;
    r->preview->result.object_axes = *axes;
    return true;
}

bool nmti_preview_read_map(nmti_preview *preview, nmti_picture *picture, const char *subject,
                           nmti_preview_faces faces, nmti_look *look)
{
    reading r = {.preview = preview, .picture = picture, .subject = subject};
    if (!examine(&r, faces))
        return false;
    nmt_axes to_mesh = NMTI_AXES_IDENTITY;
    preview->result.space = look->space = settle_space(&r);
    return (look->space == NMT_SPACE_TANGENT ? settle_convention(&r, &to_mesh)
                                             : settle_axes(&r, faces, look->space, &to_mesh)) &&
           nmti_look_set_map(look, picture, r.verdict.encoding, to_mesh);
}
