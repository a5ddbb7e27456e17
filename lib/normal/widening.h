/* Bumps that a mip level averages away still scatter light. This adds them to its roughness, so
 * that a distant surface is as dull as it should be, and does not sparkle. */
#ifndef NMTI_NORMAL_WIDENING_H
#define NMTI_NORMAL_WIDENING_H

#include "base/cpu.h"
#include "normal/map.h"

/* Where an image holds perceptual roughness, whose square is GGX's alpha. */
typedef struct nmti_roughness {
    uint32_t channel;
    bool inverted; /* it holds smoothness */
    float factor;  /* by which the material multiplies it; above 0 */
} nmti_roughness;

typedef struct nmti_widening {
    nmti_roughness roughness;
    nmti_stream vectors; /* of the last level that was widened, or of the whole map */
    nmti_image means;
} nmti_widening;

/* Takes over a map that has not run. The material multiplies its X and Y by `scale`. */
bool nmti_widening_begin(nmti_widening *widening, nmti_map *map, float scale,
                         nmti_roughness roughness);

/* Adds a step that widens a planar level in 0..1. Each level must be smaller than the last, and
 * must have run before the next is given. */
bool nmti_widen_level(nmti_widening *widening, nmti_stream *level);

/* Scales X and Y by the float at `settings`, and normalises. Background becomes flat. */
typedef nmti_edit_fn nmti_shading_normals_fn;
NMTI_DECLARE_KERNEL(nmti_shading_normals);

typedef void nmti_widen_row_fn(nmti_roughness how, nmti_vectors means, float *row);
NMTI_DECLARE_KERNEL(nmti_widen_row);

#endif
