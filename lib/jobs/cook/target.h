/* The format and size that a texture is cooked to. */
#ifndef NMTI_JOBS_COOK_TARGET_H
#define NMTI_JOBS_COOK_TARGET_H

#include "image/texture/texture.h"

typedef enum nmti_content {
    NMTI_CONTENT_COLOUR,
    NMTI_CONTENT_NORMALS,
    NMTI_CONTENT_DATA,
    NMTI_CONTENT_GREY,
} nmti_content;

typedef struct nmti_target {
    const nmt_cook_opts *opts;
    const nmti_image_format *format;
    const nmti_texel_format *texels; /* NULL unless it is a GPU texture */
    uint32_t width, height;
} nmti_target;

/* Refuses GPU textures that the engine does not load. */
bool nmti_check_gpu(nmti_task *task, const nmt_cook_opts *opts);

/* Notes a change of size that was not asked for. */
nmti_target nmti_target_for(nmti_task *task, const nmt_cook_opts *opts, nmti_content content,
                            nmti_layout source);

/* True if the picture's own file will do, unless its texels change. */
bool nmti_target_takes_file(const nmti_target *target, const nmti_picture *picture);

#endif
