/* Draws a scene's triangles in memory that grows with the picture, however many there are. */
#ifndef NMTI_RENDER_VISIBILITY_H
#define NMTI_RENDER_VISIBILITY_H

#include "render/drawing.h"

/* Adds the scene's first `count` triangles, each tagged with its number, and sorts. Of very many,
 * only those that are the nearest at some sample are kept, which gives the same picture.
 * With a `light`, their shadows on the ground are added instead. */
bool nmti_drawing_of_scene(nmti_drawing *drawing, const nmti_scene *scene, size_t count,
                           const nmti_vec3 *light);

/* The model's inverse depth at each pixel's centre, in rows that are nmti_plane_pitch() apart. */
float *nmti_draw_depth(nmti_task *task, const nmti_scene *scene, const nmti_view *view);

#endif
