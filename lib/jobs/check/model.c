/* The check of a model as a whole: its tangents and UVs. */
#include "jobs/check/model.h"

#include "base/path.h"
#include "mesh/texture.h"
#include "space/atlas.h"

#include <stdlib.h>
#include <string.h>

#define OVERLAP_SIDE 512 /* texels */

static bool add(nmti_model_check *c, nmt_finding finding)
{
    return nmti_report_add_finding(c->task, c->report, finding);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Another format is mended as a .glb file beside it. */
static bool make_commands(nmti_model_check *c)
{
    nmti_task *task = c->task;
    const char *path = c->model->path, *root = c->opts->mesh.root;
    bool in_place = !c->model->imported && strcmp(path, "-") != 0;
    const char *file = nmti_quote_path(task, path);
    const char *folder = root ? nmti_quote_path(task, root) : "";
    const char *copy = nmti_check_free_name(task, strcmp(path, "-") ? path : "model", "glb");
    if (!file || !folder || !copy || !(copy = nmti_quote_path(task, copy)) ||
        !(c->source = nmti_format(task, "%s%s%s", file, root ? " --root " : "", folder)))
        return false;
    c->compare =
        nmti_format(task, "normalmap-preview --mesh %s --compare -o gl-or-dx.png", c->source);
    c->bake = nmti_format(task, "bake-tangents %s %s%s", c->source, in_place ? "--in-place" : "-o ",
                          in_place ? "" : copy);
    c->mend = c->bake ? nmti_format(task, "%s%snormalmap-convert %s --fix --to gltf --in-place",
                                    in_place ? "" : c->bake, in_place ? "" : " && ",
                                    in_place ? c->source : copy)
                      : NULL;
    return c->compare && c->mend;
}

typedef struct tally {
    size_t count, first_mesh;
} tally;

static void count(tally *t, size_t more, const nmti_tangent_health *primitive)
{
    if (t->count == 0)
        t->first_mesh = primitive->mesh;
    t->count += more;
}

static bool add_tally(nmti_model_check *c, tally t, const char *things, nmt_finding finding)
{
    if (t.count == 0)
        return true;
    finding.message = nmti_format(c->task, "%zu %s%s, first in %s, %s %s", t.count, things,
                                  plural(t.count), nmti_mesh_label(c->model, t.first_mesh),
                                  t.count == 1 ? "has" : "have", finding.message);
    return add(c, finding);
}

/* Where some primitives have a normal texture, the others need no tangents. */
static bool check_tangents(nmti_model_check *c)
{
    tally missing = {0}, invalid = {0}, without_uvs = {0};
    for (size_t i = 0; i < c->maps.primitive_count; i++) {
        const nmti_tangent_health *p = &c->maps.primitives[i];
        nmti_texture_use texture;
        bool mapped = nmti_material_texture(c->model, p->material, "normalTexture", &texture);
        count(&missing, p->has_uvs && p->missing && (mapped || c->maps.count == 0), p);
        count(&invalid, p->invalid > 0, p);
        count(&without_uvs, mapped && !p->has_uvs, p);
    }
    return add_tally(c, invalid, "primitive",
                     (nmt_finding){"invalid-tangents", NMT_SEVERITY_ERROR,
                                   "tangents that are zero, not unit, unsigned or along the normal",
                                   c->bake}) &&
           add_tally(c, missing, "primitive",
                     (nmt_finding){"missing-tangents", NMT_SEVERITY_WARNING,
                                   "no tangents, so each engine makes its own", c->bake}) &&
           add_tally(c, without_uvs, "primitive",
                     (nmt_finding){"missing-uvs", NMT_SEVERITY_ERROR,
                                   "a normal texture but not its UV set; unwrap it in a modeller",
                                   nmti_format(c->task, "normalmap-preview --mesh %s -o look.png",
                                               c->source)});
}

/* Faces share a map if they share a material, or have none and share a mesh. */
static int compare_groups(const void *first, const void *second)
{
    const nmti_surface *a = first, *b = second;
    if (a->material != b->material)
        return a->material < b->material ? -1 : 1;
    return a->material >= 0 ? 0 : (a->mesh > b->mesh) - (a->mesh < b->mesh);
}

static int compare_surfaces(const void *first, const void *second)
{
    const nmti_surface *a = first, *b = second;
    int order = compare_groups(a, b);
    return order                ? order
           : a->mesh != b->mesh ? (a->mesh > b->mesh) - (a->mesh < b->mesh)
                                : (a->primitive > b->primitive) - (a->primitive < b->primitive);
}

static bool measure_overlap(nmti_task *task, const nmti_surface *group, size_t size, double *share)
{
    uint64_t mark = nmti_mark(task);
    nmti_atlas atlas;
    nmti_overlap overlap;
    if (!nmti_atlas_build(task, group, size, OVERLAP_SIDE, OVERLAP_SIDE, 0, &atlas) ||
        !nmti_atlas_overlap(task, &atlas, &overlap))
        return false;
    *share = overlap.any;
    nmti_release(task, mark);
    return true;
}

static bool add_overlap(nmti_model_check *c, const nmti_surface *worst, double share)
{
    const char *where = *worst->material_name
                            ? nmti_format(c->task, "material \"%s\"", worst->material_name)
                            : nmti_mesh_label(c->model, worst->mesh);
    return where &&
           add(c, (nmt_finding){
                      "overlapping-uvs", NMT_SEVERITY_WARNING,
                      nmti_format(c->task,
                                  "faces share %.0f%% of the texels of %s; that suits mirrored and "
                                  "tiled parts, but a bake or an object-space map needs them "
                                  "unwrapped apart",
                                  100 * share, where),
                      nmti_format(c->task, "normalmap-preview --mesh %s --show tangent -o look.png",
                                  c->source)});
}

static bool check_overlap(nmti_model_check *c)
{
    size_t total = c->maps.surfaces.count;
    nmti_surface *sorted = nmti_alloc(c->task, total, sizeof *sorted), *worst = NULL;
    if (!sorted)
        return false;
    memcpy(sorted, c->maps.surfaces.items, total * sizeof *sorted);
    qsort(sorted, total, sizeof *sorted, compare_surfaces);
    double most = NMTI_OVERLAP_TOLERANCE, share;
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && compare_groups(&sorted[first], &sorted[end]) == 0)
            end++;
        if (!measure_overlap(c->task, sorted + first, end - first, &share))
            return false;
        if (share > most) {
            most = share;
            worst = sorted + first;
        }
    }
    return !worst || add_overlap(c, worst, most);
}

/* The model has the convention and gamma of its textures, where they agree. */
static bool sum_up(nmti_model_check *c)
{
    nmt_report *r = c->report;
    for (size_t i = 0; i < r->texture_count; i++) {
        const nmt_report *texture = &r->textures[i];
        bool agrees = i == 0 || r->convention == texture->convention;
        r->convention = agrees ? texture->convention : NMT_CONVENTION_UNKNOWN;
        r->confidence = !agrees  ? 0
                        : i == 0 ? texture->confidence
                                 : fmin(r->confidence, texture->confidence);
        r->gamma = i == 0 || r->gamma == texture->gamma ? texture->gamma : NMT_GAMMA_NONE;
    }
    size_t stored = 0, reversed = 0, all = c->maps.primitive_count;
    for (size_t i = 0; i < all; i++) {
        stored += !c->maps.primitives[i].missing;
        reversed += c->maps.primitives[i].reversed;
    }
    const char *of_those =
        reversed ? nmti_format(c->task, " (%zu with reversed bitangents)", reversed) : "";
    r->evidence = of_those ? nmti_format(c->task,
                                         "%zu primitive%s, %zu with stored tangents%s; %zu normal "
                                         "texture%s",
                                         all, plural(all), stored, of_those, c->maps.count,
                                         plural(c->maps.count))
                           : NULL;
    return r->evidence;
}

static bool check_options(nmti_task *task, const nmt_check_opts *opts)
{
    const char *unfit = opts->height            ? "--height"
                        : opts->length_map      ? "--length-map"
                        : opts->layer           ? "--layer"
                        : opts->mesh.path       ? "--mesh"
                        : opts->mesh.material   ? "--material"
                        : opts->mesh.object     ? "--object"
                        : opts->mesh.has_uv_set ? "--uv-set"
                                                : NULL;
    /* In a folder, the option is meant for the images, and the model is skipped. */
    return !unfit ||
           nmti_fail(task, task->job.check_kind ? NMT_ERR_KIND : NMT_ERR_ARGUMENT,
                     "%s is for a map, not a model; leave it out, or name a texture", unfit);
}

nmt_report *nmti_check_model(nmti_task *task, nmti_input file, const nmt_check_opts *opts)
{
    nmti_model_check c = {.task = task, .opts = opts};
    if (!check_options(task, opts))
        return NULL;
    c.model = nmti_model_from_input(
        task, file, task->job.input,
        &(nmti_model_opts){.root = opts->mesh.root, .allow_loss = true, .link_normal_maps = true});
    if (!c.model || !make_commands(&c) || !nmti_model_find_maps(c.model, c.model, &c.maps) ||
        !(c.report = NMTI_NEW(task, nmt_report)))
        return NULL;
    *c.report = (nmt_report){.file = task->job.input,
                             .format = c.model->imported ? "model" : "glTF",
                             .encoding = NMT_ENCODING_RGB,
                             .is_model = true,
                             .textures = nmti_alloc(task, c.maps.count, sizeof(nmt_report))};
    if (!c.report->textures || !check_tangents(&c) || !check_overlap(&c))
        return NULL;
    for (size_t i = 0; i < c.maps.count; i++)
        if (!nmti_check_model_map(&c, &c.maps.items[i]))
            return NULL;
    return sum_up(&c) ? nmti_report_detach(task, c.report) : NULL;
}
