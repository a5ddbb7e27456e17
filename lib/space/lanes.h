/* Eight 3D vectors side by side, for *.simd.c files. */
#ifndef NMTI_SPACE_LANES_H
#define NMTI_SPACE_LANES_H

#include "base/simd.h"
#include "base/vector.h"

#define NMTI_LANE_NUMBERS ((i32x8){0, 1, 2, 3, 4, 5, 6, 7})

typedef struct vec3x8 {
    f32x8 x, y, z;
} vec3x8;

NMTI_INLINE vec3x8 vec3x8_splat(nmti_vec3 v)
{
    return (vec3x8){f32x8_splat(v.x), f32x8_splat(v.y), f32x8_splat(v.z)};
}

/* From three planes that are `pitch` floats apart. */
NMTI_INLINE vec3x8 vec3x8_load(const float *x, size_t pitch)
{
    return (vec3x8){f32x8_load(x), f32x8_load(x + pitch), f32x8_load(x + 2 * pitch)};
}

NMTI_INLINE void vec3x8_store(float *x, size_t pitch, vec3x8 v)
{
    f32x8_store(x, v.x);
    f32x8_store(x + pitch, v.y);
    f32x8_store(x + 2 * pitch, v.z);
}

NMTI_INLINE nmti_vec3 vec3x8_lane(vec3x8 v, int lane)
{
    return (nmti_vec3){v.x[lane], v.y[lane], v.z[lane]};
}

NMTI_INLINE vec3x8 vec3x8_select(i32x8 mask, vec3x8 if_set, vec3x8 if_clear)
{
    return (vec3x8){f32x8_select(mask, if_set.x, if_clear.x),
                    f32x8_select(mask, if_set.y, if_clear.y),
                    f32x8_select(mask, if_set.z, if_clear.z)};
}

NMTI_INLINE vec3x8 vec3x8_add(vec3x8 a, vec3x8 b)
{
    return (vec3x8){a.x + b.x, a.y + b.y, a.z + b.z};
}

NMTI_INLINE vec3x8 vec3x8_sub(vec3x8 a, vec3x8 b)
{
    return (vec3x8){a.x - b.x, a.y - b.y, a.z - b.z};
}

NMTI_INLINE vec3x8 vec3x8_scale(vec3x8 v, f32x8 k)
{
    return (vec3x8){v.x * k, v.y * k, v.z * k};
}

NMTI_INLINE f32x8 vec3x8_dot(vec3x8 a, vec3x8 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

NMTI_INLINE vec3x8 vec3x8_cross(vec3x8 a, vec3x8 b)
{
    return (vec3x8){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* v.x * a + v.y * b + v.z * c */
NMTI_INLINE vec3x8 vec3x8_combine(vec3x8 v, vec3x8 a, vec3x8 b, vec3x8 c)
{
    return vec3x8_add(vec3x8_add(vec3x8_scale(a, v.x), vec3x8_scale(b, v.y)), vec3x8_scale(c, v.z));
}

NMTI_INLINE vec3x8 vec3x8_transform(const nmti_mat3 *m, vec3x8 v)
{
    return vec3x8_combine(v, vec3x8_splat(m->x), vec3x8_splat(m->y), vec3x8_splat(m->z));
}

/* `fallback` is used where `v` has no direction: zero, infinite or NaN. */
NMTI_INLINE vec3x8 vec3x8_unit_or(vec3x8 v, vec3x8 fallback)
{
    f32x8 squared = vec3x8_dot(v, v);
    i32x8 valid = NMTI_GREATER(squared, 1e-30f) & NMTI_LESS(squared, INFINITY);
    vec3x8 unit = vec3x8_scale(v, 1 / f32x8_sqrt(squared));
    return __builtin_expect(i32x8_bits(valid) == 0xff, 1) ? unit
                                                          : vec3x8_select(valid, unit, fallback);
}

#endif
