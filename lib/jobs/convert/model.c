#include "jobs/convert/model.h"

#include "jobs/convert/map.h"
#include "mesh/import/import.h"
#include "mesh/texture.h"
#include "mesh/write.h"
#include "pipeline/model_maps.h"
#include "pipeline/write_map.h"
#include "space/seams.h"

#include <string.h>

typedef struct mending {
    nmti_task *task;
    const nmt_convert_opts *opts;
    nmti_model *model;
    nmti_model_maps maps;
    nmti_bytes *files; /* for each map, its new content, if it has one */
    nmt_convert_result *result;
} mending;

/* The first option that would part a texture from its UVs, or make one that glTF forbids. */
static const char *unfit_option(const nmt_convert_opts *opts)
{
    const nmt_output_opts *output = &opts->output;
    const struct {
        bool given;
        const char *name;
    } options[] = {
        {opts->mesh.path, "--mesh"},
        {opts->mesh.from_space, "--from-space"},
        {opts->layer, "--layer"},
        {opts->has_matrix, "--matrix"},
        {nmti_axes_stated(output->axes), "--axes"},
        {opts->flip[2], "--flip z"},
        {opts->detail, "--detail"},
        {opts->rotate, "--rotate"},
        {opts->mirror, "--mirror"},
        {output->encoding > NMT_ENCODING_RGB, "--to-encoding"},
        {output->bits == 32, "--bits 32"},
        {output->codec, "--codec"},
        {output->no_mips, "--no-mips"},
    };
    for (size_t i = 0; i < NMTI_COUNT(options); i++)
        if (options[i].given)
            return options[i].name;
    return NULL;
}

static bool check_options(nmti_task *task, const nmt_convert_opts *opts)
{
    if (opts->output.to && opts->output.to->convention == NMT_DX)
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "glTF's normal textures are gl, and importers convert them; give --to "
                         "gltf, or convert a texture's own file");
    const char *unfit = unfit_option(opts);
    if (unfit)
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "%s is for a single map, not a model; leave it out, or name a texture",
                         unfit);
    return nmti_check_model_output(task);
}

static const nmt_engine *engine_of(nmt_convention convention)
{
    return nmt_engine_find(nmt_convention_names[convention]);
}

/* Sets the texture's own `from` and `to`: the convention that it has, and that its bitangents need.
 * Without both, green stays. */
static void plan_green(const mending *m, const nmti_model_map *map, const nmti_verdict *verdict,
                       nmt_convert_opts *own)
{
    const nmt_convert_opts *opts = m->opts;
    const char *name = nmti_model_image_name(m->model, map->image);
    nmt_convention needed = nmti_convention_for(map->bitangents);
    nmt_convention found = opts->from            ? opts->from->convention
                           : verdict->convention ? verdict->convention
                                                 : opts->assume;
    const char *why = opts->from ? "as stated" : verdict->evidence;
    own->from = own->output.to = NULL;
    if (!opts->output.to) {
        nmti_note(m->task, "%s is a normal texture%s", name,
                  found && needed && found != needed ? ", whose green needs --to gltf" : "");
    } else if (!needed) {
        nmti_warn(m->task,
                  "the green of %s stays, as its stored bitangents point both ways or "
                  "its transform mirrors it; check it by eye",
                  name);
    } else if (!found) {
        nmti_note(m->task, "%s is taken to be right as it is: %s", name, why);
    } else {
        own->from = engine_of(found);
        own->output.to = engine_of(needed);
        nmti_note(m->task, "%s is %s%s%s, so its green %s: %s", name,
                  opts->from || verdict->convention ? "" : "assumed to be ",
                  nmt_convention_names[found], needed == NMT_DX ? " on reversed bitangents" : "",
                  found == needed ? "stays" : "is flipped", why);
    }
}

static bool plan(const mending *m, const nmti_model_map *map, nmti_picture *picture,
                 nmti_verdict *verdict, nmt_convert_opts *own)
{
    bool reversed_red;
    if (!nmti_weigh_seams(picture, (nmti_surfaces){map->surfaces, map->surface_count}, 0, verdict,
                          &reversed_red))
        return false;
    *own = *m->opts;
    own->output.axes = NMTI_AXES_IDENTITY; /* so that the encoding stays, even if green does */
    plan_green(m, map, verdict, own);
    if (!reversed_red || own->flip[0] || map->bitangents == NMTI_BITANGENTS_UNCLEAR)
        return true;
    own->flip[0] = own->fix;
    if (own->fix)
        nmti_note(m->task, "flipped red, which pointed left");
    else
        nmti_warn(m->task, "its red points left; --fix mends that");
    return true;
}

static bool treat_picture(mending *m, size_t index, nmti_picture *picture)
{
    const nmti_model_map *map = &m->maps.items[index];
    nmti_verdict verdict;
    if (!nmti_picture_expect_passes(picture) ||
        !nmti_detect_all(picture, m->opts->from_encoding, true, &verdict))
        return false;
    if (verdict.kind != NMT_KIND_TANGENT) {
        nmti_warn(m->task, "%s is not a tangent-space normal map, so it is left as it is",
                  nmti_model_image_name(m->model, map->image));
        return true;
    }
    nmt_convert_opts own;
    nmti_conversion c = {.opts = &own};
    if (!plan(m, map, picture, &verdict, &own) || !nmti_convert_picture(&c, picture))
        return false;
    if (m->maps.count == 1)
        *m->result = c.result;
    m->result->changed |= c.result.changed;
    return !c.result.changed || nmti_map_write_for_model(&c.map, &c.output, &m->files[index]);
}

static bool treat(mending *m, size_t index)
{
    size_t image = m->maps.items[index].image;
    const char *name = nmti_model_image_name(m->model, image);
    if (nmti_model_image_is_ktx2(m->model, image)) {
        nmti_warn(m->task, "%s is KTX2, so it is left as it is; mend the image it was made from",
                  name);
        return true;
    }
    nmti_picture *picture = nmti_model_picture(m->model, image);
    if (!picture || !treat_picture(m, index, picture))
        return strstr(m->task->error.message, name) ? false : nmti_blame(m->task, name);
    if (picture->held.pixels)
        nmti_image_release(m->task, &picture->held);
    return true;
}

/* Gives the map an image and textures of its own, so that the image's other users keep theirs. */
static bool separate(mending *m, nmti_model_map *map)
{
    nmti_note(m->task, "%s is also used otherwise, so a copy of it is changed",
              nmti_model_image_name(m->model, map->image));
    m->maps.image_uses[map->image] -= map->use_count;
    return nmti_model_copy_image(m->model, &map->image, map->uses, map->use_count);
}

/* No image may be added once one is replaced. */
static bool replace_images(mending *m)
{
    nmti_model_map *maps = m->maps.items;
    for (size_t i = 0; i < m->maps.count; i++)
        if (m->files[i].data && maps[i].use_count < m->maps.image_uses[maps[i].image] &&
            !separate(m, &maps[i]))
            return false;
    for (size_t i = 0; i < m->maps.count; i++)
        if (m->files[i].data && !nmti_model_replace_image(m->model, maps[i].image, m->files[i]))
            return false;
    return true;
}

/* Compressed geometry is decoded to be judged, and written as it came. */
static bool open_model(mending *m, nmti_input file)
{
    const char *path = m->task->job.input;
    nmti_model_opts opts = {.root = m->opts->mesh.root};
    nmti_model *geometry = nmti_model_from_input(m->task, file, path, &opts);
    opts.keep_compressed = true;
    m->model = geometry && geometry->decompressed
                   ? nmti_model_from_input(m->task, file, path, &opts)
                   : geometry;
    return m->model && nmti_model_find_maps(m->model, geometry, &m->maps) &&
           (m->files = nmti_zalloc(m->task, m->maps.count, sizeof *m->files));
}

bool nmti_convert_model(nmti_task *task, nmti_input file, const nmt_convert_opts *opts,
                        nmt_convert_result *result)
{
    mending m = {.task = task, .opts = opts, .result = result};
    if (!nmti_is_gltf(file.bytes) && nmti_can_import(task->job.input))
        return nmti_fail(task, NMT_ERR_KIND,
                         "only a glTF model's textures can be mended; make it glTF with "
                         "bake-tangents first, or name one of its textures");
    if (!check_options(task, opts) || !open_model(&m, file))
        return false;
    if (m.maps.count == 0)
        nmti_warn(task, "it has no normal texture");
    for (size_t i = 0; i < m.maps.count; i++)
        if (!treat(&m, i))
            return false;
    const nmt_job *job = &task->job;
    if (!result->changed && job->in_place && job->output && strcmp(job->output, job->input) == 0 &&
        strcmp(job->input, "-") != 0) {
        nmti_note(task, "needs no change");
        return true;
    }
    return replace_images(&m) && nmti_model_write(m.model);
}
