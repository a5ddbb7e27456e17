#include "pipeline/show_map.h"

#include "render/compare.h"
#include "render/shapes.h"

#define DEFAULT_GREY 0.7f

nmti_vec3 nmti_default_colour(const nmt_preview_opts *opts)
{
    return opts->lighting.has_diffuse ? nmti_vec3_from(opts->lighting.diffuse)
                                      : (nmti_vec3){DEFAULT_GREY, DEFAULT_GREY, DEFAULT_GREY};
}

bool nmti_look_set_map(nmti_look *look, nmti_picture *picture, nmt_encoding encoding,
                       nmt_axes to_mesh)
{
    nmti_map *map = NMTI_NEW(picture->task, nmti_map);
    look->normal_map = NMTI_NEW(picture->task, nmti_mipmap);
    if (!map || !look->normal_map)
        return false;
    look->normal_map->vectors = map;
    look->from_stored = nmti_axes_matrix(to_mesh);
    return nmti_map_from_picture(map, picture, encoding);
}

bool nmti_scene_add_shape(nmti_task *task, nmti_scene *scene, const nmt_preview_opts *opts,
                          nmti_look look)
{
    nmti_object object = {.look = look};
    float aspect = 1;
    if (look.normal_map) {
        nmti_layout layout = look.normal_map->vectors->stream.layout;
        aspect = (float)layout.width / (float)layout.height;
        look.normal_map->wrap_u =
            opts->shape == NMT_SHAPE_SPHERE ? NMTI_WRAP_REPEAT : NMTI_WRAP_CLAMP;
        look.normal_map->wrap_v = NMTI_WRAP_CLAMP;
    }
    object.look.colour = nmti_default_colour(opts);
    if (!nmti_shape_surface(task, opts->shape, aspect, &object.surface))
        return false;
    if (opts->basis.tangents == NMT_TANGENTS_DERIVATIVE)
        object.surface.tangents = NULL;
    return nmti_scene_add(task, scene, &object);
}

bool nmti_draw_both_conventions(const nmti_renderer *renderer, const nmti_image *image)
{
    if (!nmti_comparison_draw(image, false, renderer, "OpenGL", "green up"))
        return false;
    for (size_t i = 0; i < renderer->scene->object_count; i++) {
        nmti_mat3 *from_stored = &renderer->scene->objects[i].look.from_stored;
        from_stored->y = nmti_scale(from_stored->y, -1);
    }
    return nmti_comparison_draw(image, true, renderer, "DirectX", "green down");
}
