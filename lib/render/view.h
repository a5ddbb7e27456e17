/* A perspective view in scene space: the camera's, or a light's. */
#ifndef NMTI_RENDER_VIEW_H
#define NMTI_RENDER_VIEW_H

#include "render/scene.h"

typedef struct nmti_view {
    nmti_vec3 eye;
    nmti_vec3 right, up, forward; /* unit */
    float focal;                  /* pixels to a unit, at a depth of 1 */
    uint32_t width, height;
} nmti_view;

/* How the picture is composed where the camera's options leave it open. */
typedef enum nmti_framing {
    NMTI_FRAME_AT_AN_ANGLE,
    NMTI_FRAME_FACE_ON, /* down -Z, and tightly */
} nmti_framing;

/* Turns `view` along `forward`, with `up` upwards; or with another axis, if they are in line. */
void nmti_view_aim(nmti_view *view, nmti_vec3 forward, nmti_vec3 up);

/* Completes `camera`, and `view`, whose size is set. The scene has no ground yet. */
bool nmti_view_settle(nmti_task *task, const nmti_scene *scene, nmti_framing framing,
                      nmt_camera *camera, nmti_view *view);

/* The axis that a ground should face along. */
nmti_vec3 nmti_view_ground_normal(const nmti_view *view, const nmt_camera *camera);

/* A direction's parts to the right, upwards and forwards. */
static inline nmti_vec3 nmti_view_parts(const nmti_view *view, nmti_vec3 v)
{
    return (nmti_vec3){nmti_dot(v, view->right), nmti_dot(v, view->up), nmti_dot(v, view->forward)};
}

static inline nmti_vec3 nmti_vec3_from(const float parts[3])
{
    return (nmti_vec3){parts[0], parts[1], parts[2]};
}

#endif
