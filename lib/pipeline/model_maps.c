#include "pipeline/model_maps.h"

#include "pipeline/faces.h"
#include "pipeline/write_map.h"

#include <string.h>

typedef struct material {
    unsigned bitangents;    /* of its primitives, or-ed; 0 if it has none */
    bool ignores_transform; /* some of its stored tangents do */
    nmti_model_map *map;    /* of its "normalTexture", which its surfaces' UVs are for */
} material;

typedef struct survey {
    nmti_model *model;
    nmti_model_maps *maps;
    material *materials;
    nmti_model_map *(*of_image)[NMTI_BITANGENTS_UNCLEAR]; /* by bitangents, less one */
    material *material;                                   /* being visited */
} survey;

nmt_convention nmti_convention_for(nmti_bitangents bitangents)
{
    return bitangents == NMTI_BITANGENTS_UP         ? NMT_GL
           : bitangents == NMTI_BITANGENTS_REVERSED ? NMT_DX
                                                    : NMT_CONVENTION_UNKNOWN;
}

static void note_bitangents(const survey *s, const nmti_tangent_health *at)
{
    int index;
    for (size_t n = 0; nmti_mesh_material(s->model, at->mesh, at->primitive, n, &index); n++) {
        if (index < 0 || !at->has_uvs)
            continue;
        material *m = &s->materials[index];
        m->bitangents |= at->reversed ? NMTI_BITANGENTS_REVERSED : NMTI_BITANGENTS_UP;
        m->ignores_transform |= !at->missing && !at->follows_transform;
    }
}

/* A material that nothing uses goes along with the image's other users. */
static nmti_bitangents bitangents_of(const survey *s, const nmti_texture_use *texture, size_t image)
{
    nmti_uv_transform t = texture->transform;
    if (s->material->ignores_transform && t.u_axis.x * t.v_axis.y < t.u_axis.y * t.v_axis.x)
        return NMTI_BITANGENTS_UNCLEAR;
    if (s->material->bitangents)
        return (nmti_bitangents)s->material->bitangents;
    for (int i = 0; i < NMTI_BITANGENTS_UNCLEAR; i++)
        if (s->of_image[image][i])
            return s->of_image[image][i]->bitangents;
    return NMTI_BITANGENTS_UP;
}

static bool add_use(survey *s, const nmti_texture_use *texture, size_t image)
{
    if (image == NMTI_NONE)
        return true;
    s->maps->image_uses[image]++;
    if (!texture->is_normal_map)
        return true;
    nmti_bitangents bitangents = bitangents_of(s, texture, image);
    nmti_model_map *map = s->of_image[image][bitangents - 1];
    if (!map) {
        map = s->of_image[image][bitangents - 1] = &s->maps->items[s->maps->count++];
        *map = (nmti_model_map){.image = image, .bitangents = bitangents};
    }
    if (image == texture->image && strcmp(texture->slot, "normalTexture") == 0)
        s->material->map = map;
    map->uses = nmti_reserve(s->model->task, map->uses, &map->use_capacity, map->use_count + 1,
                             sizeof *texture);
    if (map->uses)
        map->uses[map->use_count++] = *texture;
    return map->uses;
}

static bool add_uses(void *self, const nmti_texture_use *texture)
{
    return add_use(self, texture, texture->image) &&
           add_use(self, texture, texture->alternate_image);
}

static bool add_materials(survey *s, bool used)
{
    for (size_t i = 0; i < nmti_model_material_count(s->model); i++) {
        s->material = &s->materials[i];
        if ((s->material->bitangents != 0) == used &&
            !nmti_material_textures(s->model, (int)i, add_uses, s))
            return false;
    }
    return true;
}

static bool add_surfaces(const survey *s, nmti_surfaces all)
{
    for (const nmti_surface *at = all.items; at < all.items + all.count; at++) {
        nmti_model_map *map = at->material < 0 ? NULL : s->materials[at->material].map;
        if (!map)
            continue;
        map->surfaces = nmti_reserve(s->model->task, map->surfaces, &map->surface_capacity,
                                     map->surface_count + 1, sizeof *at);
        if (!map->surfaces)
            return false;
        map->surfaces[map->surface_count++] = *at;
    }
    return true;
}

bool nmti_model_find_maps(nmti_model *model, nmti_model *geometry, nmti_model_maps *maps)
{
    nmti_task *task = model->task;
    size_t images = nmti_model_image_count(model);
    *maps = (nmti_model_maps){
        .items = nmti_alloc(task, images * NMTI_BITANGENTS_UNCLEAR, sizeof *maps->items),
        .image_uses = nmti_zalloc(task, images, sizeof *maps->image_uses)};
    survey s = {.model = model,
                .maps = maps,
                .materials = nmti_zalloc(task, nmti_model_material_count(model), sizeof(material)),
                .of_image = nmti_zalloc(task, images, sizeof *s.of_image)};
    if (!maps->items || !maps->image_uses || !s.materials || !s.of_image ||
        !(maps->primitives = nmti_model_tangent_health(geometry, &maps->primitive_count)))
        return false;
    for (size_t i = 0; i < maps->primitive_count; i++)
        note_bitangents(&s, &maps->primitives[i]);
    if (!add_materials(&s, true) || !add_materials(&s, false))
        return false;
    nmti_surface_query query = {.tangents =
                                    maps->count ? NMT_TANGENTS_AUTO : NMT_TANGENTS_DERIVATIVE};
    return nmti_surfaces_with_uvs(geometry, &query, false, &maps->surfaces) &&
           add_surfaces(&s, maps->surfaces);
}

nmti_picture *nmti_model_picture(nmti_model *model, size_t image)
{
    nmti_input file;
    const char *path;
    if (!nmti_model_image(model, image, &file, &path))
        return NULL;
    return nmti_picture_open_as_stored(model->task, file,
                                       *path ? path : nmti_model_image_name(model, image));
}

bool nmti_map_write_for_model(nmti_map *map, const nmt_output_opts *opts, nmti_bytes *file)
{
    const nmti_image_format *source = map->origin->format;
    if (source->texture)
        return nmti_fail(map->stream.task, NMT_ERR_LOSS, "it is a GPU texture");
    nmti_output *output = nmti_output_in_memory(map->stream.task);
    return output &&
           nmti_map_write_to(map, source == &nmti_webp ? source : &nmti_png, output, opts) &&
           nmti_output_bytes(output, file);
}

bool nmti_map_write_basisu(nmti_map *map, const nmt_output_opts *opts, nmti_bytes *file)
{
    nmti_task *task = map->stream.task;
    if (map->origin->metadata.codec != NMT_CODEC_UASTC)
        return nmti_fail(task, NMT_ERR_LOSS,
                         "it is a GPU texture; fix the image that it was made from");
    if (task->job.in_place && !opts->allow_loss)
        return nmti_refuse(task, NMT_ERR_LOSS,
                           NMTI_TRY(NMTI_ADD(ALLOW_LOSS, NULL, "to accept that")),
                           "its UASTC texels would be compressed again, which adds error");
    nmti_note(task, "the UASTC texels of %s are compressed again, which adds error",
              map->origin->path);
    nmt_output_opts basisu = *opts;
    basisu.codec = NMT_CODEC_UASTC;
    basisu.no_mips = map->origin->metadata.mip_levels == 1;
    nmti_output *output = nmti_output_in_memory(task);
    return output && nmti_map_write_to(map, &nmti_ktx2, output, &basisu) &&
           nmti_output_bytes(output, file);
}

bool nmti_model_skip_ktx2(nmti_model *model, size_t image, const char *outcome)
{
    nmt_error why = model->task->error;
    if (why.status != NMT_ERR_KIND || !nmti_model_image_is_ktx2(model, image) ||
        !nmti_clear_error(model->task))
        return false;
    nmti_warn(model->task, "%s is %s: %s", nmti_model_image_name(model, image), outcome,
              why.message);
    return true;
}

bool nmti_release_all_but(nmti_task *task, uint64_t mark, nmti_bytes *file)
{
    void *kept = file->data ? nmti_alloc(task, file->size, 1) : NULL;
    if (kept) {
        file->data = memcpy(kept, file->data, file->size);
        nmti_detach(task, kept);
    }
    nmti_release(task, mark);
    return kept ? nmti_defer(task, nmti_free_detached, kept) : nmti_running(task);
}
