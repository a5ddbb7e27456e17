#include "pipeline/reversed_textures.h"

#include "mesh/texture.h"
#include "pipeline/model_maps.h"
#include "pipeline/read_map.h"

typedef struct image_plan {
    bool must_flip, must_stay;
    nmti_bytes flipped;
} image_plan;

typedef struct survey {
    nmti_model *model;
    image_plan *images;
    bool reversed; /* the primitive being visited */
} survey;

static bool note_texture(void *self, const nmti_texture_use *texture)
{
    const survey *s = self;
    const size_t images[] = {texture->image, texture->alternate_image};
    for (size_t i = 0; i < NMTI_COUNT(images); i++) {
        if (images[i] == NMTI_NONE)
            continue;
        image_plan *plan = &s->images[images[i]];
        *(s->reversed && texture->is_normal_map ? &plan->must_flip : &plan->must_stay) = true;
    }
    return true;
}

static bool flip_green(nmti_model *model, size_t image, nmti_bytes *flipped)
{
    nmti_picture *picture = nmti_model_picture(model, image);
    nmti_map map;
    if (!picture || !nmti_map_read(&map, picture, &(nmti_read_opts){.analysis.hints.forced = true},
                                   &(nmt_convention){0}))
        return false;
    map.keep_encoding = true;
    nmti_map_turn(&map, NMTI_AXES_FLIP_Y);
    return nmti_map_write_for_model(&map, &(nmt_output_opts){0}, flipped);
}

/* Stops at the first image that cannot be flipped, and says why. */
static bool flip_all(nmti_model *model, image_plan *images, bool *obstacle)
{
    nmti_task *task = model->task;
    for (size_t i = 0; i < nmti_model_image_count(model) && !*obstacle; i++) {
        if (!images[i].must_flip ||
            (!images[i].must_stay && flip_green(model, i, &images[i].flipped)))
            continue;
        nmt_error why = task->error;
        if (!images[i].must_stay && !nmti_clear_error(task))
            return false;
        nmti_note(task,
                  "reversed bitangents stay reversed, as the green of %s cannot be flipped: %s",
                  nmti_model_image_name(model, i),
                  images[i].must_stay ? "it is also used as it is" : why.message);
        *obstacle = true;
    }
    return true;
}

bool nmti_flip_reversed_textures(nmti_model *model, const nmti_tangent_health *primitives,
                                 size_t count, size_t *flipped, bool *stay_reversed)
{
    size_t image_count = nmti_model_image_count(model);
    survey s = {model, nmti_zalloc(model->task, image_count, sizeof *s.images), false};
    if (!s.images)
        return false;
    for (const nmti_tangent_health *at = primitives; at < primitives + count; at++) {
        s.reversed = at->reversed;
        int material;
        for (size_t n = 0; nmti_mesh_material(model, at->mesh, at->primitive, n, &material); n++) {
            nmti_material_textures(model, material, note_texture, &s);
            *stay_reversed |= at->reversed && nmti_material_is_anisotropic(model, material);
        }
    }
    if (*stay_reversed)
        nmti_note(model->task, "reversed bitangents stay reversed, as the direction of a "
                               "material's anisotropy depends on them");
    if (!flip_all(model, s.images, stay_reversed))
        return false;
    for (size_t i = 0; i < image_count && !*stay_reversed; i++) {
        if (!s.images[i].must_flip)
            continue;
        nmti_note(model->task,
                  "the stored bitangents were reversed, so the green of %s is flipped with them",
                  nmti_model_image_name(model, i));
        if (!nmti_model_replace_image(model, i, s.images[i].flipped))
            return false;
        ++*flipped;
    }
    return true;
}
