/* All that is worked out once for a picture: camera, lights, mips and shadows. */
#include "render/renderer.h"
#include "render/visibility.h"

#define DEFAULT_SAMPLES 8
#define DEFAULT_AMBIENT 0.08f
#define DEFAULT_FALLOFF_POWER 2.0f

/* To the right, upwards and forwards, as the camera looks. They are far, so flat faces are even.
 * The first meets a plane at a low angle; the second reaches all three sides of a box. */
#define LIGHT_FACE_ON ((nmti_vec3){-40, 74, -54})
#define LIGHT_AT_AN_ANGLE ((nmti_vec3){-30, 56, -77})

/* Beyond this, floats could not tell the depths that a light sees apart. */
#define FARTHEST_LIGHT 1000.0

static nmti_vec3 light_in_scene(const nmti_scene *scene, const float world[3])
{
    double away[3], distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        away[axis] = (world[axis] - scene->centre[axis]) / scene->radius;
        distance = hypot(distance, away[axis]);
    }
    double k = distance > FARTHEST_LIGHT ? FARTHEST_LIGHT / distance : 1;
    return (nmti_vec3){(float)(away[0] * k), (float)(away[1] * k), (float)(away[2] * k)};
}

static bool set_lights(nmti_renderer *r, const nmt_lighting *lighting, nmti_framing framing)
{
    r->light_count = NMTI_MAX(lighting->light_count, 1);
    r->lights = nmti_zalloc(r->task, (size_t)r->light_count, sizeof *r->lights);
    if (!r->lights)
        return false;
    nmti_mat3 camera_axes = {r->view.right, r->view.up, r->view.forward};
    r->lights[0].position = nmti_mat3_apply(
        camera_axes, framing == NMTI_FRAME_FACE_ON ? LIGHT_FACE_ON : LIGHT_AT_AN_ANGLE);
    r->lights[0].colour = (nmti_vec3){1, 1, 1};
    for (int i = 0; i < lighting->light_count; i++) {
        r->lights[i].position = light_in_scene(r->scene, lighting->lights[i].position);
        if (r->pass == NMT_PASS_LIT)
            r->lights[i].colour = nmti_vec3_from(lighting->lights[i].colour);
        else
            r->lights[i].colour = (nmti_vec3){1, 1, 1};
    }
    if (r->pass == NMT_PASS_LIT)
        r->ambient = lighting->has_ambient
                         ? nmti_vec3_from(lighting->ambient)
                         : (nmti_vec3){DEFAULT_AMBIENT, DEFAULT_AMBIENT, DEFAULT_AMBIENT};
    r->falloff = lighting->falloff;
    r->falloff_power =
        lighting->falloff_power > 0 ? lighting->falloff_power : DEFAULT_FALLOFF_POWER;
    r->shadow = r->pass <= NMT_PASS_LAMBERT ? lighting->shadow : NMT_SHADOW_NONE;
    return true;
}

static bool cast_shadow(nmti_renderer *r, const nmti_edges *edges, nmti_light *light)
{
    nmti_drawing_begin(&light->stencil, r->task, &r->view, &r->sampling);
    switch (r->shadow) {
    case NMT_SHADOW_MAP:
        return nmti_shadow_map_build(r->task, r->scene, &r->view, light->position, &light->map);
    case NMT_SHADOW_VOLUME:
        return nmti_draw_shadow_volume(&light->stencil, edges, light->position);
    case NMT_SHADOW_PLANAR:
        return nmti_drawing_of_scene(&light->stencil, r->scene, r->scene->model_triangles,
                                     &light->position);
    default:
        return true;
    }
}

static bool cast_shadows(nmti_renderer *r)
{
    nmti_edges edges;
    if (r->shadow == NMT_SHADOW_VOLUME && !nmti_edges_find(r->task, r->scene, &edges))
        return false;
    for (int i = 0; i < r->light_count; i++)
        if (!nmti_running(r->task) || !cast_shadow(r, &edges, &r->lights[i]))
            return false;
    return true;
}

static float flat_area(nmti_corners corners)
{
    return fabsf(nmti_corners_area(corners).z);
}

/* A triangle is judged as if it faced the camera from its nearest corner in view. */
static void expect_texels(const nmti_renderer *r, const nmti_object *object,
                          const nmti_projected *projected)
{
    const nmti_vec3 *c = projected->corners;
    double scale = r->view.focal * NMTI_MAX(c[0].z, NMTI_MAX(c[1].z, c[2].z));
    double face_on =
        scale * scale *
        nmti_length(nmti_corners_area(nmti_object_corners(r->scene, object, projected->tag)));
    double seen = flat_area((nmti_corners){{c[0], c[1], c[2]}});
    size_t triangle = (size_t)projected->tag - object->first_triangle;
    const nmti_look *look = &object->look;
    if (look->normal_map)
        nmti_mipmap_expect(look->normal_map, seen,
                           flat_area(nmti_normal_map_corners(object, triangle)) / face_on);
    if (look->colour_map)
        nmti_mipmap_expect(look->colour_map, seen,
                           flat_area(nmti_colour_map_corners(object, triangle)) / face_on);
}

static bool build_mipmaps(const nmti_renderer *r)
{
    const nmti_object *object = r->scene->objects;
    for (size_t i = 0; i < r->drawing.count; i++) {
        object = nmti_object_from(object, (size_t)r->drawing.triangles[i].tag);
        expect_texels(r, object, &r->drawing.triangles[i]);
    }
    for (size_t i = 0; i < r->scene->object_count; i++) {
        const nmti_look *look = &r->scene->objects[i].look;
        if ((look->normal_map && !nmti_mipmap_build(r->task, look->normal_map)) ||
            (look->colour_map && !nmti_mipmap_build(r->task, look->colour_map)))
            return false;
    }
    return true;
}

nmti_renderer *nmti_renderer_prepare(nmti_task *task, nmti_scene *scene,
                                     const nmt_preview_opts *opts, nmti_framing framing,
                                     nmti_layout picture)
{
    nmti_renderer *r = NMTI_NEW(task, nmti_renderer);
    if (!r)
        return NULL;
    int samples = opts->show <= NMT_PASS_LAMBERT ? DEFAULT_SAMPLES : 1;
    *r = (nmti_renderer){.task = task,
                         .scene = scene,
                         .camera = opts->camera,
                         .view = {.width = picture.width, .height = picture.height},
                         .sampling = nmti_sampling_of(opts->samples ? opts->samples : samples),
                         .pass = opts->show,
                         .in_view_space = opts->in_view_space,
                         .type = picture.type};
    if (!nmti_scene_normalize(task, scene) ||
        !nmti_view_settle(task, scene, framing, &r->camera, &r->view))
        return NULL;
    if (opts->lighting.shadow != NMT_SHADOW_NO_GROUND)
        nmti_scene_add_ground(scene, nmti_view_ground_normal(&r->view, &r->camera), r->view.eye);
    nmti_drawing_begin(&r->drawing, task, &r->view, &r->sampling);
    bool ok = nmti_drawing_of_scene(&r->drawing, scene, scene->triangle_count, NULL) &&
              build_mipmaps(r) && set_lights(r, &opts->lighting, framing) && cast_shadows(r);
    return ok ? r : NULL;
}
