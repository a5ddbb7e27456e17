/* Making a model whole in one file, and what its materials need of the images that go in. */
#ifndef NMTI_MESH_EMBED_H
#define NMTI_MESH_EMBED_H

#include "mesh/texture.h"

typedef enum nmti_alpha_mode {
    NMTI_ALPHA_OPAQUE,
    NMTI_ALPHA_MASK,
    NMTI_ALPHA_BLEND,
} nmti_alpha_mode;

typedef struct nmti_material_values {
    nmti_alpha_mode alpha_mode;
    float cutoff; /* for the colour texture's own alpha, so divided by the factor */
    float roughness_factor;
} nmti_material_values;

nmti_material_values nmti_material_values_of(const nmti_model *model, int material);

bool nmti_model_image_is_in_buffer(const nmti_model *model, size_t image);

/* Puts a file of one of glTF's image types, which lasts as long as the task, into the model's
 * buffers as this image. */
bool nmti_model_embed_image(nmti_model *model, size_t image, nmti_bytes content);

/* Moves each texture whose only image has become KTX2 to KHR_texture_basisu. */
bool nmti_model_declare_basisu(nmti_model *model);

#endif
