/* Many downloaded models pair a `dx` texture with reversed bitangents, and so render correctly.
 * Recomputing their tangents must not break that pair. */
#ifndef NMTI_PIPELINE_REVERSED_TEXTURES_H
#define NMTI_PIPELINE_REVERSED_TEXTURES_H

#include "mesh/part.h"

/* Flips the green of the normal textures on reversed bitangents, and counts them. If one cannot be
 * flipped, or a material is anisotropic, none is, and `*stay_reversed` is set. */
bool nmti_flip_reversed_textures(nmti_model *model, const nmti_tangent_health *primitives,
                                 size_t count, size_t *flipped, bool *stay_reversed);

#endif
