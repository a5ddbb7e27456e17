#include "render/view.h"

#define DEFAULT_FOV 30.0f
#define USUAL_DIRECTION ((nmti_vec3){-0.40f, 0.38f, 0.82f}) /* from the model to the eye */
#define FILL_AT_AN_ANGLE 0.84f
#define FILL_FACE_ON 0.94f
#define LEAST_CLEARANCE 0.1f /* between the eye and the nearest vertex */

/* A model whose normals, weighted by area, have a mean this long is seen from that side. */
#define SHEET_FLATNESS 0.5f
#define SHEET_OBLIQUENESS 0.4f

#define IN_LINE 1e-4f    /* the sine of an angle */
#define FROM_ABOVE 0.97f /* the cosine of one */
#define FARTHEST_EYE 1e5f

static bool in_line(nmti_vec3 unit, nmti_vec3 other)
{
    return nmti_length(nmti_cross(unit, other)) <= IN_LINE * nmti_length(other);
}

void nmti_view_aim(nmti_view *view, nmti_vec3 forward, nmti_vec3 up)
{
    view->forward = nmti_unit_or(forward, (nmti_vec3){0, 0, -1});
    if (in_line(view->forward, up))
        up = (nmti_vec3){0, view->forward.z, view->forward.y - view->forward.x};
    view->right = nmti_unit_or(nmti_cross(view->forward, up), (nmti_vec3){1, 0, 0});
    view->up = nmti_cross(view->right, view->forward);
}

/* The sum of an object's areas, each along the side that its normals point to. */
static nmti_vec3 sum_areas(const nmti_scene *scene, const nmti_object *object, double *total)
{
    const nmti_surface *surface = &object->surface;
    double x = 0, y = 0, z = 0;
    for (size_t i = 0; i < surface->geometry.triangle_count; i++) {
        nmti_vec3 area =
            nmti_corners_area(nmti_object_corners(scene, object, object->first_triangle + i));
        nmti_vec3 normal = nmti_mat3_apply(
            object->for_normals, surface->geometry.normals[surface->geometry.indices[3 * i]]);
        float side = copysignf(1, nmti_dot(area, normal));
        x += side * area.x, y += side * area.y, z += side * area.z;
        *total += nmti_length(area);
    }
    return (nmti_vec3){(float)x, (float)y, (float)z};
}

/* Terrain and walls would be missed from behind or edge on. */
static nmti_vec3 best_side(const nmti_scene *scene)
{
    nmti_vec3 sum = {0, 0, 0};
    double total = 0;
    for (size_t i = 0; i < scene->object_count; i++)
        sum = nmti_add(sum, sum_areas(scene, &scene->objects[i], &total));
    if (nmti_length(sum) <= SHEET_FLATNESS * total)
        return USUAL_DIRECTION;
    return nmti_add(nmti_unit_or(sum, USUAL_DIRECTION),
                    nmti_scale(USUAL_DIRECTION, SHEET_OBLIQUENESS));
}

/* Pushes each side of the view's pyramid against the model, and puts the eye where they meet.
 * Unless it may `slide`, the eye stays in line with the target. */
static void fit_to_model(nmti_view *view, const nmti_scene *scene, float fill, bool slide,
                         nmti_vec3 *target)
{
    float across = fill * (float)view->width / (2 * view->focal);
    float upward = fill * (float)view->height / (2 * view->focal);
    float right = -INFINITY, left = -INFINITY, top = -INFINITY, bottom = -INFINITY;
    float front = -INFINITY;
    for (nmti_vertex_cursor at = {0}; nmti_next_vertex(scene, &at);) {
        nmti_vec3 p = nmti_view_parts(
            view, nmti_sub(nmti_object_point(scene, at.object, at.vertex), *target));
        right = NMTI_MAX(right, p.x / across - p.z);
        left = NMTI_MAX(left, -p.x / across - p.z);
        top = NMTI_MAX(top, p.y / upward - p.z);
        bottom = NMTI_MAX(bottom, -p.y / upward - p.z);
        front = NMTI_MAX(front, -p.z);
    }
    float distance = fmaxf(fmaxf(left, right), fmaxf(top, bottom));
    if (slide) {
        distance = fmaxf(left + right, top + bottom) / 2;
        *target = nmti_add(nmti_scale(view->right, across * (right - left) / 2),
                           nmti_scale(view->up, upward * (top - bottom) / 2));
    }
    distance = fmaxf(distance, fmaxf(front, 0) + LEAST_CLEARANCE);
    view->eye = nmti_sub(*target, nmti_scale(view->forward, distance));
}

static bool check_view(nmti_task *task, const nmt_camera *camera, const nmti_view *view,
                       nmti_vec3 target)
{
    if (!(nmti_length(view->eye) < FARTHEST_EYE && nmti_length(target) < INFINITY))
        return nmti_refuse(task, NMT_ERR_ARGUMENT,
                           NMTI_TRY(NMTI_CHANGE(EYE), NMTI_CHANGE(TARGET), NMTI_CHANGE(FOV)),
                           "the camera is over %.0f times the model's radius from it",
                           FARTHEST_EYE);
    if (nmti_length(nmti_sub(target, view->eye)) == 0)
        return nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_CHANGE(EYE), NMTI_CHANGE(TARGET)),
                           "the eye is at the target");
    if (camera->has_up && camera->has_eye && in_line(view->forward, nmti_vec3_from(camera->up)))
        return nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_CHANGE(UP)),
                           "the up direction lies along the line of sight");
    return true;
}

static nmti_vec3 wanted_up(const nmt_camera *camera)
{
    return camera->has_up ? nmti_vec3_from(camera->up) : (nmti_vec3){0, 1, 0};
}

bool nmti_view_settle(nmti_task *task, const nmti_scene *scene, nmti_framing framing,
                      nmt_camera *camera, nmti_view *view)
{
    camera->fov = camera->fov > 0 ? camera->fov : DEFAULT_FOV;
    view->focal = (float)(view->height / (2 * tan(camera->fov / (2 * NMTI_DEGREES_PER_RADIAN))));
    nmti_vec3 target = {0, 0, 0};
    if (camera->has_target)
        target = nmti_scene_point(scene, camera->target);
    if (camera->has_eye) {
        view->eye = nmti_scene_point(scene, camera->eye);
        nmti_view_aim(view, nmti_sub(target, view->eye), wanted_up(camera));
    } else {
        bool face_on = framing == NMTI_FRAME_FACE_ON;
        nmti_vec3 side = face_on ? (nmti_vec3){0, 0, 1} : best_side(scene);
        nmti_view_aim(view, nmti_scale(side, -1), wanted_up(camera));
        fit_to_model(view, scene, face_on ? FILL_FACE_ON : FILL_AT_AN_ANGLE, !camera->has_target,
                     &target);
        nmti_world_point(scene, view->eye, camera->eye);
    }
    if (!check_view(task, camera, view, target))
        return false;
    if (!camera->has_target)
        nmti_world_point(scene, target, camera->target);
    nmti_vec3 up = in_line(view->forward, wanted_up(camera)) ? view->up : wanted_up(camera);
    camera->up[0] = up.x, camera->up[1] = up.y, camera->up[2] = up.z;
    return true;
}

/* From straight above, the up direction only says how the picture is turned. */
nmti_vec3 nmti_view_ground_normal(const nmti_view *view, const nmt_camera *camera)
{
    nmti_vec3 up = nmti_vec3_from(camera->up);
    float x = fabsf(up.x), y = fabsf(up.y), z = fabsf(up.z);
    if (!camera->has_up || -view->forward.y > FROM_ABOVE)
        return (nmti_vec3){0, 1, 0};
    return y >= x && y >= z ? (nmti_vec3){0, copysignf(1, up.y), 0}
           : z >= x         ? (nmti_vec3){0, 0, copysignf(1, up.z)}
                            : (nmti_vec3){copysignf(1, up.x), 0, 0};
}
