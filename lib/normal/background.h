/* Background: the texels outside a bake's UV islands, which hold no normal.
 *
 * Bakers fill them with black, white or the zero vector (mid-grey in integers). Flips, axis maps,
 * rotation and mirroring move black and white to the other corners of the colour cube, so every
 * corner counts, and the test gives the same answer before and after those edits.
 *
 * The tests have no branches, so that loops over them are vectorised. */
#ifndef NMTI_NORMAL_BACKGROUND_H
#define NMTI_NORMAL_BACKGROUND_H

#include "base/vector.h"

/* Every component of a corner is at least this large. That leaves room for JPEG noise, and is more
 * than a unit vector reaches, even after sRGB encoding by mistake (0.80). */
#define NMTI_CORNER_LEAST_COMPONENT 0.85f

/* A longer vector is outside the colour cube: a signed one that was not normalised. */
#define NMTI_CORNER_MOST_SQUARED_LENGTH 3.01f

#define NMTI_ZERO_MOST_SQUARED_LENGTH 1e-3f

/* For a decoded vector. False for NaN. Where no Z is stored, pass -1: the corners can still be told
 * there, but zero is a flat normal. The octahedral encoding has no value to spare for background.
 */
static inline bool nmti_is_background(float x, float y, float z)
{
    float squared = x * x + y * y + z * z;
    float least = fabsf(x) < fabsf(y) ? fabsf(x) : fabsf(y);
    least = least < fabsf(z) ? least : fabsf(z);
    return ((least > NMTI_CORNER_LEAST_COMPONENT) & (squared < NMTI_CORNER_MOST_SQUARED_LENGTH)) |
           (squared < NMTI_ZERO_MOST_SQUARED_LENGTH);
}

/* Neither background, NaN nor infinite. */
static inline bool nmti_holds_normal(nmti_vec3 v)
{
    bool finite = nmti_dot(v, v) < INFINITY;
    return finite & !nmti_is_background(v.x, v.y, v.z);
}

#endif
