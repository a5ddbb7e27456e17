/* What one decoded texel is. Detection, the checker and the repairs all use these limits. */
#ifndef NMTI_NORMAL_DETECT_TEXEL_H
#define NMTI_NORMAL_DETECT_TEXEL_H

#include "normal/map.h"

/* A tangent-space vector with less Z than this points into the surface, beyond any noise. */
#define NMTI_BACKWARD_Z (-0.1f)

/* What X and Y are multiplied by to give slopes. NaN for a vector that shows no surface. */
static inline float nmti_slope_scale(float x, float y, float z)
{
    /* Real maps have vectors as short as 0.2. The least Z keeps slopes finite. */
    float length_squared = x * x + y * y + z * z, least_z = 0.25f * NMTI_MAX(fabsf(x), fabsf(y));
    bool usable = (z > NMTI_BACKWARD_Z) & (length_squared > 0.02f) & (length_squared < 2);
    float scale = 1 / (z > least_z ? z : least_z);
    return usable ? scale : NAN;
}

static inline bool nmti_is_wrong_length(float length_squared)
{
    const float least = 1 - NMTI_LENGTH_TOLERANCE, most = 1 + NMTI_LENGTH_TOLERANCE;
    return (length_squared < least * least) | (length_squared > most * most);
}

#endif
