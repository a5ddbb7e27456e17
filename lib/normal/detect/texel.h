/* What one decoded texel is. Detection, the checker and the repairs all use these limits. */
#ifndef NMTI_NORMAL_DETECT_TEXEL_H
#define NMTI_NORMAL_DETECT_TEXEL_H

#include "normal/map.h"

/* A tangent-space vector with less Z than this points into the surface, beyond any noise. */
#define NMTI_BACKWARD_Z (-0.1f)

static inline bool nmti_is_wrong_length(float length_squared)
{
    const float least = 1 - NMTI_LENGTH_TOLERANCE, most = 1 + NMTI_LENGTH_TOLERANCE;
    return (length_squared < least * least) | (length_squared > most * most);
}

#endif
