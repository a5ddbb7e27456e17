/* The check of a map on its faces: a model's own texture, or an image with --mesh. */
#include "jobs/check/model.h"

#include "base/path.h"
#include "base/text.h"
#include "jobs/convert/space.h"
#include "mesh/files.h"
#include "mesh/texture.h"
#include "space/seams.h"

#include <string.h>

static bool add_reversed_red(nmti_check *check, const char *fix)
{
    return nmti_report_add_finding(
        check->task, check->report,
        (nmt_finding){"reversed-red", NMT_SEVERITY_ERROR,
                      "the mesh's seams show that red points left, which no engine expects", fix});
}

bool nmti_check_against_mesh(nmti_check *check)
{
    nmti_task *task = check->task;
    const nmt_check_mesh *mesh = &check->opts->mesh;
    if (!mesh->path)
        return !(mesh->material || mesh->object || mesh->has_uv_set) ||
               nmti_fail(task, NMT_ERR_ARGUMENT,
                         "--material, --object and --uv-set choose a model's faces; give --mesh");
    nmt_convert_opts reading = {.mesh = {.path = mesh->path,
                                         .root = mesh->root,
                                         .faces = mesh->faces,
                                         .padding = NMT_PADDING_NONE}};
    if (check->verdict.kind != NMT_KIND_TANGENT && task->job.check_kind)
        return true;
    const nmti_space_change *faces = nmti_space_change_prepare(task, &reading);
    bool reversed_red;
    if (!faces && task->error.status == NMT_ERR_KIND)
        task->error.status = NMT_ERR_INPUT; /* not the input's kind, so a batch must not skip it */
    return faces &&
           nmti_space_change_weigh_seams(faces, check->picture, &check->verdict, &reversed_red) &&
           (!reversed_red ||
            add_reversed_red(check, nmti_check_convert_command(check, "--flip x")));
}

/* One texture of a model. */
typedef struct texture_check {
    nmti_model_check *model;
    const nmti_model_map *map;
    const char *name;
    bool has_file;
    /* It belongs to a format that names no convention, and is mended as any image is. */
    bool on_its_own;
    nmti_check image;
} texture_check;

static bool add_to_model(const texture_check *t, nmt_finding finding)
{
    nmti_task *task = t->model->task;
    finding.message = nmti_format(task, "%s: %s", t->name, finding.message);
    return nmti_report_add_finding(task, t->model->report, finding);
}

/* The last part of a URI as a quoted pattern, with a wildcard for each escape. */
static const char *name_pattern(nmti_task *task, const char *uri)
{
    const char *name = nmti_path_name(uri), *backslash = strrchr(name, '\\');
    char *pattern = nmti_format(task, "%s", backslash ? backslash + 1 : name);
    for (char *at = pattern; at && (at = strchr(at, '%'));)
        memset(at, '*', nmti_length_within(at, strlen("%XX")));
    return pattern ? nmti_quote_word(task, pattern) : NULL;
}

static bool add_unread(const texture_check *t, bool missing)
{
    nmti_task *task = t->model->task;
    nmt_error why = task->error;
    if (!nmti_clear_error(task))
        return false;
    if (!missing)
        return add_to_model(
            t, (nmt_finding){"unreadable-texture", NMT_SEVERITY_ERROR, why.message,
                             nmti_format(task, "normalmap-check %s", t->model->source)});
    const char *folder = nmti_path_folder(task, t->model->model->path);
    const char *name = name_pattern(task, t->name);
    if (!folder || !name || !(folder = nmti_quote_path(task, folder)))
        return false;
    return add_to_model(t, (nmt_finding){"missing-texture", NMT_SEVERITY_ERROR,
                                         "the file is missing; put it where the model says",
                                         nmti_format(task, "find %s/.. -iname %s", folder, name)});
}

static bool is(const nmt_finding *finding, const char *code)
{
    return strcmp(finding->code, code) == 0;
}

/* Gives the image's findings the model's commands. A bake may lean, and glTF's loaders must ignore
 * colour chunks. */
static void adapt_findings(const texture_check *t)
{
    nmt_report *report = t->image.report;
    size_t kept = 0;
    for (size_t i = 0; i < report->finding_count; i++) {
        nmt_finding f = report->findings[i];
        if (is(&f, "tilted-mean") || (is(&f, "colour-chunks") && !t->has_file))
            continue;
        if (is(&f, "mixed-conventions") || is(&f, "false-label"))
            f.fix = t->model->compare;
        else if (!is(&f, "colour-chunks"))
            f.fix = t->model->mend;
        report->findings[kept++] = f;
    }
    report->finding_count = kept;
}

static bool add_to_image(const texture_check *t, nmt_finding finding)
{
    return nmti_report_add_finding(t->model->task, t->image.report, finding);
}

static bool check_pair(const texture_check *t)
{
    const nmti_model_check *m = t->model;
    nmt_report *report = t->image.report;
    nmt_convention found = report->convention, needed = nmti_convention_for(t->map->bitangents);
    if (report->kind != NMT_KIND_TANGENT)
        return add_to_image(
            t, (nmt_finding){"wrong-kind", NMT_SEVERITY_ERROR,
                             "it is the normal texture, but no tangent-space normal map; put one "
                             "in its place",
                             m->compare});
    if (!needed && !report->flat)
        return add_to_image(t, (nmt_finding){"unclear-bitangents", NMT_SEVERITY_WARNING,
                                             "its stored bitangents point both ways, or its "
                                             "transform mirrors it, so judge its green by eye",
                                             m->compare});
    if (found == NMT_DX && needed == NMT_DX)
        report->evidence =
            nmti_format(m->task, "%s; that suits its reversed bitangents", report->evidence);
    if (!found || !needed || found == needed || t->on_its_own)
        return report->evidence;
    return add_to_image(
        t, found == NMT_DX
               ? (nmt_finding){"wrong-convention", NMT_SEVERITY_ERROR,
                               "it is dx, but the model's bitangents need gl", m->mend}
               : (nmt_finding){"reversed-bitangents", NMT_SEVERITY_ERROR,
                               "it is gl, but the stored bitangents are reversed, and need dx",
                               m->mend});
}

static bool check_picture(texture_check *t, nmti_picture *picture, const nmt_check_opts *opts)
{
    nmti_check *image = &t->image;
    nmti_surfaces faces = {t->map->surfaces, t->map->surface_count};
    bool reversed_red;
    if (!nmti_picture_expect_passes(picture) || !nmti_check_begin(image, picture, opts) ||
        !nmti_weigh_seams(picture, faces, 0, &image->verdict, &reversed_red) ||
        (reversed_red && t->map->bitangents != NMTI_BITANGENTS_UNCLEAR &&
         !add_reversed_red(image, nmti_check_convert_command(image, "--flip x"))) ||
        !nmti_check_finish(image))
        return false;
    if (picture->held.pixels)
        nmti_image_release(picture->task, &picture->held);
    if (!t->on_its_own)
        adapt_findings(t);
    image->report->file = t->name;
    return (t->on_its_own && image->report->kind != NMT_KIND_TANGENT && opts->expect) ||
           check_pair(t);
}

bool nmti_check_model_map(nmti_model_check *check, const nmti_model_map *map)
{
    nmti_model *model = check->model;
    texture_check t = {
        .model = check, .map = map, .name = nmti_model_image_name(model, map->image)};
    if (nmti_model_image_is_ktx2(model, map->image)) {
        nmti_warn(check->task, "%s is KTX2, so it is not checked", t.name);
        return true;
    }
    const char *uri = nmti_model_image_uri(model, map->image);
    t.has_file = uri;
    t.on_its_own = model->imported && t.has_file && map->bitangents == NMTI_BITANGENTS_UP;
    nmt_check_opts opts = *check->opts;
    if (!t.on_its_own)
        opts.expect = NULL;
    nmti_picture *picture = nmti_model_picture(model, map->image);
    if (!picture || !check_picture(&t, picture, &opts))
        return add_unread(&t, t.has_file && !nmti_find_file(check->task, model->path, uri));
    nmt_report *report = check->report, *own = t.image.report;
    report->textures[report->texture_count++] = *own;
    for (size_t i = 0; i < own->finding_count; i++)
        if (!add_to_model(&t, own->findings[i]))
            return false;
    return true;
}
