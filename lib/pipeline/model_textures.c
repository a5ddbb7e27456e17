/* The public call that lists a model's texture files, with what it uses each for. */
#include "base/call.h"
#include "base/text.h"
#include "mesh/files.h"
#include "mesh/import/import.h"
#include "pipeline/model_maps.h"
#include "pipeline/open_model.h"

typedef struct lister {
    nmti_model *model;
    nmt_texture_fn visit;
    void *user;
} lister;

static nmt_role role_of_slot(const char *slot)
{
    static const struct {
        const char *part;
        nmt_role role;
    } slots[] = {{"metallicRoughness", NMT_ROLE_PACKED}, {"specularGlossiness", NMT_ROLE_PACKED},
                 {"baseColor", NMT_ROLE_COLOR},          {"diffuseTexture", NMT_ROLE_COLOR},
                 {"occlusion", NMT_ROLE_OCCLUSION},      {"emissive", NMT_ROLE_EMISSIVE},
                 {"roughness", NMT_ROLE_ROUGHNESS},      {"specular", NMT_ROLE_SPECULAR}};
    for (size_t i = 0; i < NMTI_COUNT(slots); i++)
        if (nmti_find_nocase(slot, slots[i].part))
            return slots[i].role;
    return NMT_ROLE_OTHER;
}

static bool list_image(const lister *l, size_t image, nmt_context use)
{
    const char *uri = image == NMTI_NONE ? NULL : nmti_model_image_uri(l->model, image);
    const char *path = uri ? nmti_find_file(l->model->task, l->model->path, uri) : NULL;
    if (path)
        l->visit(l->user, path, &use);
    return nmti_running(l->model->task);
}

static bool list_other_use(void *self, const nmti_texture_use *texture)
{
    nmt_context use = {.role = role_of_slot(texture->slot)};
    return texture->is_normal_map || (list_image(self, texture->image, use) &&
                                      list_image(self, texture->alternate_image, use));
}

static bool list_gltf(lister *l)
{
    bool has_files = false;
    for (size_t i = 0; i < nmti_model_image_count(l->model); i++)
        has_files |= nmti_model_image_uri(l->model, i) != NULL;
    nmti_model_maps maps = {0};
    if (has_files && !nmti_model_find_maps(l->model, l->model, &maps))
        return false;
    for (const nmti_model_map *map = maps.items; map && map < maps.items + maps.count; map++)
        if (!list_image(l, map->image,
                        (nmt_context){.role = NMT_ROLE_NORMAL,
                                      .in_gltf = true,
                                      .needed = nmti_convention_for(map->bitangents)}))
            return false;
    for (size_t i = 0; has_files && i < nmti_model_material_count(l->model); i++)
        if (!nmti_material_textures(l->model, (int)i, list_other_use, l))
            return false;
    return true;
}

static bool list_imported(const lister *l)
{
    size_t count;
    const nmti_source_file *files = nmti_model_source_textures(l->model, &count);
    for (size_t i = 0; files && i < count; i++)
        l->visit(l->user, files[i].path, &(nmt_context){.role = files[i].role});
    return nmti_running(l->model->task);
}

nmt_status nmt_model_textures(const nmt_job *job, nmt_texture_fn visit, void *user, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmti_model_opts opts = {.allow_loss = true, .link_normal_maps = true};
    lister l = {nmti_open_model(&task, task.job.input, opts), visit, user};
    return nmti_task_end(&task, l.model && (l.model->imported ? list_imported(&l) : list_gltf(&l)),
                         err);
}
