/* The check of a model's own texture, on its faces. */
#include "jobs/check/model.h"

#include "base/path.h"
#include "base/text.h"
#include "mesh/files.h"

#include <string.h>

/* One texture of a model. */
typedef struct texture_check {
    nmti_model_check *model;
    const nmti_model_map *map;
    const char *name;
    bool has_file;
    /* It belongs to a format that names no convention, and is fixed as any image is. */
    bool on_its_own;
    nmti_check image;
} texture_check;

static bool add_to_model(const texture_check *t, nmt_finding finding)
{
    nmti_task *task = t->model->task;
    finding.message = nmti_format(task, "%s: %s", t->name, finding.message);
    return nmti_report_add_finding(task, t->model->report, finding);
}

/* A command that looks for the file near the model. Each escape in its URI becomes a wildcard. */
static const char *search_for(nmti_task *task, const char *model_path, const char *uri)
{
    const char *name = nmti_path_name(uri), *backslash = strrchr(name, '\\');
    const char *folder = nmti_path_folder(task, model_path);
    char *pattern = nmti_format(task, "%s", backslash ? backslash + 1 : name);
    for (char *at = pattern; at && (at = strchr(at, '%'));)
        memset(at, '*', nmti_length_within(at, strlen("%XX")));
    if (!folder || !pattern || !(folder = nmti_shell_word(task, folder)) ||
        !(name = nmti_shell_word(task, pattern)))
        return NULL;
    return nmti_format(task, "find %s%s/.. -iname %s", *model_path == '-' ? "./" : "", folder,
                       name);
}

static bool add_unread(const texture_check *t, bool missing)
{
    nmti_task *task = t->model->task;
    nmt_error why = task->error;
    if (!nmti_clear_error(task))
        return false;
    return add_to_model(
        t,
        (nmt_finding){missing ? "missing-texture" : "unreadable-texture", NMT_SEVERITY_ERROR,
                      missing ? "the file is missing; put it where the model says, and check again"
                              : why.message,
                      missing ? search_for(task, t->model->model->path, t->name) : NULL,
                      .remedy = nmti_command(task, NMTI_USE(CHECK), t->model->model->path)});
}

static bool is(const nmt_finding *finding, const char *code)
{
    return strcmp(finding->code, code) == 0;
}

/* Gives the image's findings the model's commands. A bake may be tilted, and glTF's loaders must
 * ignore colour chunks. */
static bool adapt_findings(const texture_check *t)
{
    nmt_report *report = t->image.report;
    nmt_report own = *report;
    report->findings = NULL, report->finding_count = 0;
    for (size_t i = 0; i < own.finding_count; i++) {
        nmt_finding f = own.findings[i];
        if (is(&f, "tilted-mean") ||
            (is(&f, "reversed-red") && t->map->bitangents == NMTI_BITANGENTS_UNCLEAR) ||
            (is(&f, "colour-chunks") && !t->has_file))
            continue;
        if (is(&f, "mixed-conventions") || is(&f, "false-label"))
            f.remedy = t->model->compare;
        else if (!is(&f, "colour-chunks"))
            f.remedy = t->model->fix;
        f.fix = NULL;
        if (!nmti_report_add_finding(t->model->task, report, f))
            return false;
    }
    return true;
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
                             .remedy = m->compare});
    if (!needed && !report->flat)
        return add_to_image(t, (nmt_finding){"unclear-bitangents", NMT_SEVERITY_WARNING,
                                             "its stored bitangents point both ways, or its "
                                             "transform mirrors it, so judge its green by eye",
                                             .remedy = m->compare});
    if (found == NMT_DX && needed == NMT_DX)
        report->evidence =
            nmti_format(m->task, "%s; that suits its reversed bitangents", report->evidence);
    if (!found || !needed || found == needed || t->on_its_own)
        return report->evidence;
    return add_to_image(
        t, found == NMT_DX
               ? (nmt_finding){"wrong-convention", NMT_SEVERITY_ERROR,
                               "it is dx, but the model's bitangents need gl", .remedy = m->fix}
               : (nmt_finding){"reversed-bitangents", NMT_SEVERITY_ERROR,
                               "it is gl, but the stored bitangents are reversed, and need dx",
                               .remedy = m->fix});
}

static bool check_picture(texture_check *t, nmti_picture *picture, const nmt_check_opts *opts)
{
    nmti_check *image = &t->image;
    nmti_surfaces faces = {t->map->surfaces, t->map->surface_count};
    if (!nmti_check_image(image, picture, opts, faces, 0))
        return false;
    if (picture->held.pixels)
        nmti_image_release(picture->task, &picture->held);
    if (!t->on_its_own && !adapt_findings(t))
        return false;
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
