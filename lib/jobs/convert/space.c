#include "jobs/convert/space.h"

#include "pipeline/faces.h"
#include "pipeline/open_model.h"
#include "pipeline/udim.h"

#include <stdlib.h>
#include <string.h>

struct nmti_space_change {
    const nmt_convert_opts *opts;
    nmti_change change;
};

static nmt_basis completed(nmt_basis own, nmt_basis spare)
{
    return (nmt_basis){own.tangents ? own.tangents : spare.tangents,
                       own.frame ? own.frame : spare.frame};
}

/* Object and world maps have no basis, so one named for such a map applies to the other side. */
static void settle_bases(const nmt_convert_opts *opts, nmt_basis *from, nmt_basis *to)
{
    const nmt_mesh_opts *mesh = &opts->mesh;
    nmt_basis no_tangents = {NMT_TANGENTS_DERIVATIVE, NMT_FRAME_AUTO};
    *from = nmti_basis_for_engine(opts->from, mesh->from_basis);
    *to = nmti_basis_for_engine(opts->output.to, mesh->to_basis);
    if (mesh->from_space != NMT_SPACE_TANGENT && mesh->to_space != NMT_SPACE_TANGENT)
        *from = *to = no_tangents;
    else if (mesh->from_space != NMT_SPACE_TANGENT)
        *from = *to = completed(*to, *from);
    else if (mesh->to_space != NMT_SPACE_TANGENT)
        *from = *to = completed(*from, *to);
    else if (!to->tangents && !to->frame) /* no other engine is asked for */
        to->frame = nmti_basis_for_engine(opts->from, *to).frame;
}

static bool choose_faces(nmti_model *model, const nmt_mesh_opts *mesh, nmt_basis basis,
                         nmti_change_side *side)
{
    nmti_surface_query query = {basis.tangents, mesh->faces};
    bool instances = mesh->from_space == NMT_SPACE_WORLD || mesh->to_space == NMT_SPACE_WORLD;
    return nmti_choose_faces(model, &query, instances, &side->surfaces);
}

static int compare_primitives(const void *first, const void *second)
{
    const nmti_surface *a = first, *b = second;
    if (a->mesh != b->mesh)
        return a->mesh < b->mesh ? -1 : 1;
    return (a->primitive > b->primitive) - (a->primitive < b->primitive);
}

/* The faces that the filter leaves out. */
static bool find_neighbours(nmti_model *model, const nmt_mesh_opts *mesh, nmti_change *change)
{
    if ((!mesh->material && !mesh->object) || change->padding == 0)
        return true;
    nmti_surfaces all, chosen = change->from.surfaces;
    nmti_surface_query query = {.tangents = NMT_TANGENTS_DERIVATIVE};
    if (!nmti_choose_faces(model, &query, false, &all))
        return nmti_clear_error(model->task);
    nmti_surface *sorted = nmti_alloc(model->task, chosen.count + all.count, sizeof *sorted);
    if (!sorted)
        return false;
    memcpy(sorted, chosen.items, chosen.count * sizeof *sorted);
    qsort(sorted, chosen.count, sizeof *sorted, compare_primitives);
    nmti_surface *others = sorted + chosen.count;
    change->neighbours.items = others;
    for (size_t i = 0; i < all.count; i++)
        if (!bsearch(&all.items[i], sorted, chosen.count, sizeof *sorted, compare_primitives))
            others[change->neighbours.count++] = all.items[i];
    return true;
}

static nmti_model *open_model(nmti_task *task, const char *path, const nmt_mesh_opts *mesh)
{
    return nmti_open_model(task, path,
                           (nmti_model_opts){.root = mesh->root, .geometry_only = true});
}

static bool load_meshes(nmti_task *task, const nmt_convert_opts *opts, nmti_change *change)
{
    const nmt_mesh_opts *mesh = &opts->mesh;
    nmt_basis from, to;
    settle_bases(opts, &from, &to);
    change->from.frame = from.frame;
    change->to.frame = to.frame;

    /* An object or world map is the same on either mesh, so only the second matters. */
    const char *path = mesh->to_path && !change->other_mesh ? mesh->to_path : mesh->path;
    nmti_model *model = open_model(task, path, mesh);
    if (!model || !choose_faces(model, mesh, from, &change->from) ||
        !find_neighbours(model, mesh, change))
        return nmti_blame(task, path);

    change->to.surfaces = change->from.surfaces;
    if (change->other_mesh)
        model = open_model(task, path = mesh->to_path, mesh);
    else if (to.tangents == from.tangents)
        return true;
    return (model && choose_faces(model, mesh, to, &change->to)) || nmti_blame(task, path);
}

static bool check_options(nmti_task *task, const nmt_mesh_opts *mesh)
{
    if (!nmti_basis_valid(mesh->from_basis) || !nmti_basis_valid(mesh->to_basis) ||
        mesh->uv_set < 0 || !nmti_axes_valid(mesh->object_axes) || mesh->padding < NMT_PADDING_ALL)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "a mesh option's value is out of range");
    if (mesh->to_path && mesh->to_space != NMT_SPACE_TANGENT)
        return nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_REMOVE(TO_SPACE)),
                           "a map for another mesh is always in tangent space");
    if (nmti_axes_stated(mesh->object_axes) && mesh->from_space == NMT_SPACE_TANGENT &&
        mesh->to_space == NMT_SPACE_TANGENT)
        return nmti_refuse(task, NMT_ERR_ARGUMENT,
                           NMTI_TRY(NMTI_ADD(FROM_SPACE), NMTI_ADD(TO_SPACE)),
                           "only object and world maps have object axes");
    return true;
}

nmti_space_change *nmti_space_change_prepare(nmti_task *task, const nmt_convert_opts *opts)
{
    const nmt_mesh_opts *mesh = &opts->mesh;
    nmti_space_change *self = NMTI_NEW(task, nmti_space_change);
    if (!self || !check_options(task, mesh))
        return NULL;
    self->opts = opts;
    self->change = (nmti_change){
        .from.space = mesh->from_space,
        .to.space = mesh->to_space,
        .other_mesh = mesh->to_path && mesh->from_space == NMT_SPACE_TANGENT,
        .object_axes = mesh->object_axes,
        .padding = nmti_padding_texels(mesh->padding),
        .overlap_first = mesh->overlap_first,
    };
    return load_meshes(task, opts, &self->change) ? self : NULL;
}

static int tile_of(const nmti_map *map, nmti_surfaces surfaces)
{
    int tile = map->origin ? nmti_udim_in_name(map->origin->path, surfaces) : 0;
    if (tile)
        nmti_note(map->stream.task, "the map is taken for UDIM tile %d, by its name", tile);
    return tile;
}

nmti_surfaces nmti_space_change_faces(const nmti_space_change *self)
{
    return self->change.from.surfaces;
}

bool nmti_space_change_apply(nmti_space_change *self, nmti_map *map, int udim,
                             nmt_axes *object_axes)
{
    nmti_change *change = &self->change;
    if (change->from.space != NMT_SPACE_TANGENT && !nmti_encoding_holds_z_sign(map->encoding))
        return nmti_refuse(map->stream.task, NMT_ERR_KIND,
                           NMTI_TRY(NMTI_CHANGE(FROM_SPACE), NMTI_ADD(FROM_ENCODING, "rgb")),
                           "the %s encoding has no sign for Z, which %s-space maps need",
                           nmt_encoding_names[map->encoding], nmt_space_names[change->from.space]);
    /* The mesh is then only evidence. */
    if (change->from.space == NMT_SPACE_TANGENT && change->to.space == NMT_SPACE_TANGENT &&
        change->padding == 0 && change->from.surfaces.items == change->to.surfaces.items &&
        change->from.frame == change->to.frame)
        return true;
    nmt_encoding written =
        self->opts->output.encoding ? self->opts->output.encoding : map->encoding;
    float black = written == NMT_ENCODING_SIGNED ? 0 : -1;
    change->background = (nmti_vec3){black, black, black};
    change->udim = udim ? udim : tile_of(map, change->from.surfaces);
    if (!nmti_map_change_space(map, change, object_axes))
        return false;
    change->usual_axes = *object_axes;
    return true;
}
