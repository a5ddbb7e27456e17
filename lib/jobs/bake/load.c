/* Reads the low mesh, the high meshes and the cage. */
#include "jobs/bake/bake.h"
#include "mesh/baked.h"
#include "pipeline/faces.h"
#include "pipeline/model_tangents.h"
#include "pipeline/open_model.h"

typedef struct sources {
    nmti_surface *surfaces;
    size_t count;
} sources;

static bool has_normal_texture(const nmti_model *model)
{
    nmti_texture_use use;
    for (size_t m = 0; m < nmti_model_material_count(model); m++)
        if (nmti_material_texture(model, (int)m, "normalTexture", &use))
            return true;
    return false;
}

/* Tangents take time and memory, so they are made only for a model with a normal texture. */
static bool add_source(nmti_baker *b, nmti_model *model, sources *all)
{
    nmti_task *task = b->task;
    size_t count;
    nmti_surface_query query = {.tangents = has_normal_texture(model) ? NMT_TANGENTS_AUTO
                                                                      : NMT_TANGENTS_DERIVATIVE};
    const nmti_surface *surfaces = nmti_model_surfaces(model, &query, &count);
    if (!surfaces)
        return false;
    if (count == 0)
        return nmti_fail(task, NMT_ERR_INPUT,
                         "it has no triangles to bake from; export it with its faces");
    all->surfaces = nmti_resize(task, all->surfaces, all->count + count, sizeof *all->surfaces);
    b->looks = nmti_resize(task, b->looks, all->count + count, sizeof *b->looks);
    if (!all->surfaces || !b->looks)
        return false;
    memcpy(all->surfaces + all->count, surfaces, count * sizeof *surfaces);
    nmti_source_look *looks = memset(b->looks + all->count, 0, count * sizeof *looks);
    all->count += count;
    return nmti_looks_read(model, surfaces, count, b->opts.maps[NMT_MAP_COLOR], looks);
}

static nmti_model_opts reading_for_source(const nmti_baker *b)
{
    return (nmti_model_opts){
        .root = b->opts.root, .allow_loss = true, .link_normal_maps = !b->opts.maps[NMT_MAP_COLOR]};
}

static bool load_high(nmti_baker *b, const char *path, sources *all)
{
    nmti_model *model = nmti_open_model(b->task, path, reading_for_source(b));
    bool smoothed = false;
    if (!model || !nmti_model_smooth_bare_meshes(model, b->opts.crease, &smoothed) ||
        !add_source(b, model, all))
        return nmti_blame(b->task, path);
    if (smoothed && !b->opts.has_crease)
        nmti_note_with(b->task, NMTI_TRY(NMTI_ADD(CREASE, NULL, "for another angle")),
                       "%s has no normals, so edges flatter than %d degrees are smoothed", path,
                       (int)b->opts.crease);
    return true;
}

static bool place_geometry(nmti_model *model, nmti_world *world)
{
    size_t count;
    const nmti_surface *surfaces = nmti_model_surfaces(
        model, &(nmti_surface_query){.tangents = NMT_TANGENTS_DERIVATIVE}, &count);
    return surfaces &&
           (count > 0 || nmti_fail(model->task, NMT_ERR_INPUT,
                                   "it has no triangles; export it with its faces")) &&
           nmti_world_make(model->task, surfaces, count, world);
}

static bool load_cage(nmti_baker *b)
{
    nmti_model *model = nmti_open_model(
        b->task, b->opts.cage, (nmti_model_opts){.root = b->opts.root, .geometry_only = true});
    return (model && place_geometry(model, &b->projector.cage.world)) ||
           nmti_blame(b->task, b->opts.cage);
}

/* A model that is written gets its tangents first, so that the maps are baked for just those. */
static bool choose_faces(nmti_baker *b)
{
    const nmt_bake_maps_opts *o = &b->opts;
    nmti_surface_query query = {b->to_model ? NMT_TANGENTS_AUTO : o->basis.tangents, o->faces};
    nmt_bake_opts making = {
        .basis.tangents = o->basis.tangents, .has_uv_set = o->has_uv_set, .uv_set = o->uv_set};
    nmti_surfaces chosen;
    if ((b->to_model &&
         !nmti_model_make_tangents(b->model, &making, &(nmt_bake_result){0}, &(bool){false})) ||
        !nmti_choose_faces(b->model, &query, false, &chosen))
        return false;
    b->chosen = (nmti_surface *)chosen.items, b->chosen_count = chosen.count;
    b->model->embedding = NMTI_EMBED_ALL;
    return true;
}

bool nmti_bake_load(nmti_baker *b)
{
    const nmt_bake_maps_opts *o = &b->opts;
    nmti_model_opts reading = {.root = o->root, .geometry_only = true};
    b->is_own_source = o->high_count == 0;
    if (b->to_model)
        reading = (nmti_model_opts){.root = o->root, .allow_loss = o->output.allow_loss};
    else if (b->is_own_source)
        reading = reading_for_source(b);
    b->model = nmti_open_model(b->task, b->task->job.input, reading);
    sources all = {0};
    if (!b->model || !place_geometry(b->model, &b->low.world) ||
        (b->is_own_source && !add_source(b, b->model, &all)) || !choose_faces(b) ||
        (o->cage && !load_cage(b)))
        return false;
    for (size_t i = 0; i < o->high_count; i++)
        if (!load_high(b, o->high[i], &all))
            return false;
    return nmti_world_make(b->task, all.surfaces, all.count, &b->high.world) ||
           (o->high_count > 0 &&
            nmti_blame(b->task, o->high_count == 1 ? o->high[0] : "a high mesh"));
}
