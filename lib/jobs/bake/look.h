/* What the materials of a high mesh add to its shape: normal textures and colours. */
#ifndef NMTI_JOBS_BAKE_LOOK_H
#define NMTI_JOBS_BAKE_LOOK_H

#include "image/image.h"
#include "trace/tracer.h"

typedef struct nmti_look_texture {
    const nmti_image *image; /* RGB, 8 or 16 bits; NULL if there is no texture */
    const float *values;     /* what each sample stands for */
    nmti_wrap wrap_u, wrap_v;
} nmti_look_texture;

typedef struct nmti_source_look {
    nmti_look_texture normals; /* OpenGL, on the surface's own UVs */
    float normal_scale;

    nmti_vec3 colour, id;
    nmti_look_texture colours;
    /* The surface's triangles again, in the vertices that the next two belong to. */
    const uint32_t *indices;
    const nmti_vec2 *colour_uvs; /* V down, and before `colour_transform` */
    const float *vertex_colours;
    size_t vertex_colour_width;
    nmti_uv_transform colour_transform;
} nmti_source_look;

/* Fills a zeroed look for each of the model's surfaces, all but `id`. */
bool nmti_looks_read(nmti_model *model, const nmti_surface *surfaces, size_t count, bool colours,
                     nmti_source_look *looks);

/* The texture's vector at the hit, in tangent space. */
nmti_vec3 nmti_look_normal(const nmti_source_look *look, const nmti_surface *surface,
                           const nmti_hit *hit);

/* Linear. */
nmti_vec3 nmti_look_colour(const nmti_source_look *look, const nmti_hit *hit);

#endif
