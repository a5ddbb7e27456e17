/* The ways in which a model's materials use its images. An image that is used in two ways, such as
 * for colour and for data, or with two normal maps, may have to be cooked in both. */
#ifndef NMTI_JOBS_COOK_MODEL_IMAGES_H
#define NMTI_JOBS_COOK_MODEL_IMAGES_H

#include "jobs/cook/levels.h"
#include "pipeline/model_maps.h"

typedef struct nmti_image_use {
    size_t image;
    nmti_content content;
    bool has_fallback; /* its texture has two images, which stay in their formats */
    nmti_alpha_use alpha;
    float cutoff;
    const nmti_model_map *map; /* of a normal texture */

    /* Of a roughness texture: the normal texture that lies exactly on it, or NMTI_NONE. */
    size_t normals;
    float normal_scale, roughness_factor;

    nmti_texture_use *slots;
    size_t slot_count, slot_capacity;
    struct nmti_image_use *next; /* of the same image */
    nmti_bytes cooked;           /* empty if the image will do as it is */
} nmti_image_use;

/* For each image, its first use, or NULL. Roughness has a normal texture only if `widens`. */
nmti_image_use **nmti_find_image_uses(nmti_model *model, bool widens);

#endif
