/* What a GPU texture will hold. */
#ifndef NMTI_PIPELINE_TEXTURE_PLAN_H
#define NMTI_PIPELINE_TEXTURE_PLAN_H

#include "image/texture/texture.h"
#include "normal/map.h"

typedef struct nmti_texture_plan {
    nmti_texture texture;
    nmt_encoding encoding;  /* AUTO for BC4, which holds no vectors */
    uint32_t copied_levels; /* the first ones, which the origin's stored texels give with no loss */
    bool keeps_mips; /* each level is made from the origin's own, which may be an artist's work */
} nmti_texture_plan;

/* Settles the codec, encoding, depth and levels, and refuses what they cannot hold, alpha apart. */
bool nmti_plan_texture(const nmti_map *map, const nmti_image_format *format,
                       const nmt_output_opts *opts, nmti_texture_plan *plan);

/* Whether the map's own file, if it is a GPU texture, lacks the block or the engine's needs. */
bool nmti_texture_falls_short(const nmti_map *map, const nmt_output_opts *opts);

#endif
