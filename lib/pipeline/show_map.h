/* A normal map on a built-in shape: for the preview, and for the figures of a check. */
#ifndef NMTI_PIPELINE_SHOW_MAP_H
#define NMTI_PIPELINE_SHOW_MAP_H

#include "render/renderer.h"

/* The colour of what has none of its own. */
nmti_vec3 nmti_default_colour(const nmt_preview_opts *opts);

/* Sets the normal map of `look`. `to_mesh` turns its stored vectors into those of its space. */
bool nmti_look_set_map(nmti_look *look, nmti_picture *picture, nmt_encoding encoding,
                       nmt_axes to_mesh);

/* Adds the shape that `opts` names. */
bool nmti_scene_add_shape(nmti_task *task, nmti_scene *scene, const nmt_preview_opts *opts,
                          nmti_look look);

/* Draws the scene into both halves of a comparison: as OpenGL, and with green reversed. */
bool nmti_draw_both_conventions(const nmti_renderer *renderer, const nmti_image *image);

#endif
