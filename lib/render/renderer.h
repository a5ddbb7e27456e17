/* The software renderer. For each strip of the picture it finds the triangle seen at every sample,
 * groups each pixel's samples into fragments, and shades those once each, eight at a time. */
#ifndef NMTI_RENDER_RENDERER_H
#define NMTI_RENDER_RENDERER_H

#include "render/shadow.h"

#define NMTI_BACKDROP ((nmti_vec3){0.014f, 0.016f, 0.021f})

typedef struct nmti_light {
    nmti_vec3 position, colour;
    nmti_shadow_map map;  /* for NMT_SHADOW_MAP */
    nmti_drawing stencil; /* for NMT_SHADOW_VOLUME and NMT_SHADOW_PLANAR */
} nmti_light;

typedef struct nmti_renderer {
    nmti_task *task;
    nmti_scene *scene;
    nmt_camera camera; /* complete */
    nmti_view view;
    nmti_sampling sampling;
    nmti_drawing drawing;

    nmt_pass pass;
    bool in_view_space;
    nmt_sample type; /* of the picture. Floats are linear, signed, and in the world's units. */

    int light_count;
    nmti_light *lights;
    nmt_shadow shadow;
    nmti_vec3 ambient;
    float falloff, falloff_power;
} nmti_renderer;

static inline bool nmti_pass_is_colour(nmt_pass pass)
{
    return pass <= NMT_PASS_ALBEDO;
}

/* Normalises the scene, and makes its ground, mips and shadows, for a picture of this size and
 * type. */
nmti_renderer *nmti_renderer_prepare(nmti_task *task, nmti_scene *scene,
                                     const nmt_preview_opts *opts, nmti_framing framing,
                                     nmti_layout picture);

/* Begins an interleaved stream of the picture. The objects' looks may change between streams. */
bool nmti_renderer_stream(const nmti_renderer *renderer, nmti_stream *stream);

#endif
