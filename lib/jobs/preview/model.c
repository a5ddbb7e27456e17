/* A model's surfaces and materials as a preview's objects. */
#include "jobs/preview/preview.h"
#include "mesh/texture.h"
#include "pipeline/model_maps.h"

#define MOST_UV_SETS 8

/* Each image is decoded once for each use, however many materials share it. */
typedef struct image_uses {
    bool tried_vectors, tried_colours;
    nmti_look vectors;
    nmti_mipmap *colours;
} image_uses;

typedef struct model_scene {
    nmti_preview *preview;
    nmti_model *model;
    nmti_surface_query query;
    const nmti_surface *surfaces;
    size_t count;
    nmti_preview_faces unwrapped;
    image_uses *images;
    const nmti_surface *with_set[MOST_UV_SETS]; /* made when a base colour needs other UVs */
} model_scene;

static void describe(const model_scene *d, const nmti_texture_use *texture, nmti_mipmap *mipmap)
{
    mipmap->wrap_u = texture->wrap_u;
    mipmap->wrap_v = texture->wrap_v;
    mipmap->name = nmti_model_image_name(d->model, texture->image);
}

/* Goes on without a texture that failed, if its file was to blame. */
static bool do_without(const model_scene *d, size_t image)
{
    nmti_task *task = d->model->task;
    nmt_error error = task->error;
    if (!nmti_clear_error(task))
        return false;
    nmti_warn(task, "drawn without %s: %s", nmti_model_image_name(d->model, image), error.message);
    return true;
}

/* glTF says what its normal textures are; other formats do not. */
static bool read_vectors(const model_scene *d, nmti_picture *picture, size_t image, nmti_look *look)
{
    const nmt_preview_opts *opts = d->preview->opts;
    nmti_preview_faces faces = d->unwrapped;
    faces.are_own = true;
    if (d->model->imported || opts->detect_from || opts->from || opts->has_space ||
        opts->from_encoding || nmti_axes_stated(opts->object_axes))
        return nmti_preview_read_map(d->preview, picture, nmti_model_image_name(d->model, image),
                                     faces, look);
    nmt_encoding encoding = picture->metadata.encoding;
    d->preview->result.from = opts->compare ? NMT_CONVENTION_UNKNOWN : NMT_GL;
    return nmti_look_set_map(look, picture, encoding ? encoding : NMT_ENCODING_RGB,
                             NMTI_AXES_IDENTITY);
}

static bool has_texture(const model_scene *d, const nmti_surface *surface, const char *slot,
                        nmti_texture_use *texture)
{
    return nmti_material_texture(d->model, surface->material, slot, texture) &&
           texture->image < nmti_model_image_count(d->model);
}

static bool own_normal_map(const model_scene *d, const nmti_surface *surface, nmti_look *look)
{
    nmti_texture_use texture;
    if (!has_texture(d, surface, "normalTexture", &texture))
        return true;
    image_uses *uses = &d->images[texture.image];
    if (!uses->tried_vectors) {
        uses->tried_vectors = true;
        nmti_picture *picture = nmti_model_picture(d->model, texture.image);
        nmti_look read = {0};
        if (!picture || !read_vectors(d, picture, texture.image, &read))
            return do_without(d, texture.image);
        describe(d, &texture, read.normal_map);
        uses->vectors = read;
    }
    *look = uses->vectors;
    if (look->space == NMT_SPACE_TANGENT) {
        look->from_stored.x = nmti_scale(look->from_stored.x, texture.scale);
        look->from_stored.y = nmti_scale(look->from_stored.y, texture.scale);
    }
    return true;
}

/* The same transform for V up. */
static nmti_affine upright(nmti_uv_transform t)
{
    return (nmti_affine){{{t.u_axis.x, -t.u_axis.y, 0}, {-t.v_axis.x, t.v_axis.y, 0}, {0, 0, 1}},
                         {t.v_axis.x + t.offset.x, 1 - t.v_axis.y - t.offset.y, 0}};
}

static nmti_affine inverse(nmti_affine m)
{
    float k = 1 / fabsf(nmti_mat3_determinant(m.linear));
    nmti_mat3 back = nmti_mat3_transpose(nmti_mat3_for_normals(m.linear));
    back = (nmti_mat3){nmti_scale(back.x, k), nmti_scale(back.y, k), nmti_scale(back.z, k)};
    return (nmti_affine){back, nmti_scale(nmti_mat3_apply(back, m.offset), -1)};
}

/* A surface's UVs are those of its normal texture, so that texture's transform is undone first. */
static bool place_colours(model_scene *d, size_t number, const nmti_texture_use *colours,
                          nmti_look *look)
{
    const nmti_surface *surface = &d->surfaces[number];
    int set = colours->uv_set;
    if (set != surface->uv_set) {
        if ((unsigned)set >= MOST_UV_SETS)
            return true;
        nmti_surface_query query = {NMT_TANGENTS_DERIVATIVE,
                                    {d->query.faces.material, d->query.faces.object, true, set}};
        if (!d->with_set[set])
            d->with_set[set] = nmti_model_surfaces(d->model, &query, &(size_t){0});
        if (!d->with_set[set])
            return false;
        surface = &d->with_set[set][number];
    }
    look->colour_indices = surface->geometry.indices;
    look->colour_uvs = surface->geometry.uvs;
    look->colour_transform =
        nmti_affine_mul(upright(colours->transform), inverse(upright(surface->uv_transform)));
    return true;
}

static bool own_colours(model_scene *d, size_t number, nmti_look *look)
{
    const nmti_surface *surface = &d->surfaces[number];
    nmti_texture_use texture;
    look->colour = nmti_xyz(nmti_material_base_colour(d->model, surface->material));
    if (!has_texture(d, surface, "baseColorTexture", &texture))
        return true;
    image_uses *uses = &d->images[texture.image];
    if (!uses->tried_colours) {
        uses->tried_colours = true;
        nmti_picture *picture = nmti_model_picture(d->model, texture.image);
        uses->colours = picture ? NMTI_NEW(d->model->task, nmti_mipmap) : NULL;
        if (!uses->colours)
            return do_without(d, texture.image);
        uses->colours->colours = picture;
        describe(d, &texture, uses->colours);
    }
    if (!place_colours(d, number, &texture, look))
        return false;
    look->colour_map = look->colour_uvs ? uses->colours : NULL;
    return true;
}

/* `named` is NULL if the model's own normal textures are used. */
static bool add_object(model_scene *d, size_t number, const nmti_look *named)
{
    const nmt_preview_opts *opts = d->preview->opts;
    nmti_object object = {.surface = d->surfaces[number]};
    bool shows_normals = opts->show <= NMT_PASS_LAMBERT || opts->show == NMT_PASS_NORMAL;
    bool shows_colours = opts->show == NMT_PASS_LIT || opts->show == NMT_PASS_ALBEDO;
    if (object.surface.geometry.uvs && named)
        object.look = *named;
    else if (object.surface.geometry.uvs && shows_normals &&
             !own_normal_map(d, &object.surface, &object.look))
        return false;
    object.look.colour = nmti_default_colour(opts);
    bool has_colours = shows_colours && !opts->lighting.has_diffuse && object.surface.material >= 0;
    return (!has_colours || own_colours(d, number, &object.look)) &&
           nmti_scene_add(d->model->task, &d->preview->scene, &object);
}

static bool find_surfaces(model_scene *d, bool needs_uvs)
{
    nmti_task *task = d->model->task;
    d->surfaces = nmti_model_surfaces(d->model, &d->query, &d->count);
    nmti_surface *unwrapped = d->surfaces ? nmti_alloc(task, d->count, sizeof *unwrapped) : NULL;
    d->images = nmti_zalloc(task, nmti_model_image_count(d->model), sizeof *d->images);
    if (!unwrapped || !d->images)
        return false;
    d->unwrapped.surfaces = unwrapped;
    for (size_t i = 0; i < d->count; i++)
        if (d->surfaces[i].geometry.uvs)
            unwrapped[d->unwrapped.count++] = d->surfaces[i];
    return !needs_uvs || d->count == 0 || d->unwrapped.count > 0 ||
           nmti_refuse(task, NMT_ERR_INPUT,
                       NMTI_TRY(NMTI_CHANGE(UV_SET, NULL, "or unwrap the mesh")),
                       "the faces have no UVs to lay the map on");
}

bool nmti_preview_add_model(nmti_preview *preview, nmti_model *model, const char *path,
                            nmti_picture *map, const char *tiles)
{
    const nmt_preview_opts *opts = preview->opts;
    model_scene d = {
        .preview = preview, .model = model, .query = {opts->basis.tangents, opts->faces}};
    preview->has_model = true;
    if (!find_surfaces(&d, map || tiles))
        return path && nmti_blame(preview->task, path);
    nmti_look named = {0};
    if (map && !nmti_preview_read_map(preview, map, preview->subject, d.unwrapped, &named))
        return false;
    if (map && d.unwrapped.count > 0) {
        named.normal_map->wrap_u = d.unwrapped.surfaces->wrap_u;
        named.normal_map->wrap_v = d.unwrapped.surfaces->wrap_v;
    }
    for (size_t i = 0; i < d.count; i++)
        if (!add_object(&d, i, map || tiles ? &named : NULL))
            return path && nmti_blame(preview->task, path);
    return !tiles || nmti_preview_add_tiles(preview, tiles, d.unwrapped);
}
