/* Small vectors and matrices, by value. */
#ifndef NMTI_BASE_VECTOR_H
#define NMTI_BASE_VECTOR_H

#include "nmt.h"

#include <math.h>

#define NMTI_PI 3.14159265358979323846
#define NMTI_DEGREES_PER_RADIAN (180 / NMTI_PI)

typedef struct nmti_vec2 {
    float x, y;
} nmti_vec2;

typedef struct nmti_vec3 {
    float x, y, z;
} nmti_vec3;

typedef struct nmti_vec4 {
    float x, y, z, w;
} nmti_vec4;

/* A linear map by its columns: the images of the three axes. */
typedef struct nmti_mat3 {
    nmti_vec3 x, y, z;
} nmti_mat3;

typedef struct nmti_affine {
    nmti_mat3 linear;
    nmti_vec3 offset;
} nmti_affine;

#define NMTI_MAT3_IDENTITY ((nmti_mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

static inline nmti_vec3 nmti_add(nmti_vec3 a, nmti_vec3 b)
{
    return (nmti_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline nmti_vec3 nmti_sub(nmti_vec3 a, nmti_vec3 b)
{
    return (nmti_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline nmti_vec3 nmti_scale(nmti_vec3 v, float k)
{
    return (nmti_vec3){v.x * k, v.y * k, v.z * k};
}

static inline float nmti_dot(nmti_vec3 a, nmti_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline nmti_vec3 nmti_cross(nmti_vec3 a, nmti_vec3 b)
{
    return (nmti_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float nmti_length(nmti_vec3 v)
{
    return sqrtf(nmti_dot(v, v));
}

/* `fallback` is used where `v` has no direction: zero, infinite or NaN. */
static inline nmti_vec3 nmti_unit_or(nmti_vec3 v, nmti_vec3 fallback)
{
    float length = nmti_length(v);
    return length > 0 && length < INFINITY ? nmti_scale(v, 1 / length) : fallback;
}

static inline nmti_vec3 nmti_xyz(nmti_vec4 v)
{
    return (nmti_vec3){v.x, v.y, v.z};
}

static inline nmti_vec3 nmti_mat3_apply(nmti_mat3 m, nmti_vec3 v)
{
    return nmti_add(nmti_add(nmti_scale(m.x, v.x), nmti_scale(m.y, v.y)), nmti_scale(m.z, v.z));
}

/* Applies `b`, then `a`. */
static inline nmti_mat3 nmti_mat3_mul(nmti_mat3 a, nmti_mat3 b)
{
    return (nmti_mat3){nmti_mat3_apply(a, b.x), nmti_mat3_apply(a, b.y), nmti_mat3_apply(a, b.z)};
}

static inline nmti_mat3 nmti_mat3_transpose(nmti_mat3 m)
{
    return (nmti_mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline float nmti_mat3_determinant(nmti_mat3 m)
{
    return nmti_dot(m.x, nmti_cross(m.y, m.z));
}

/* The inverse transpose, up to a positive factor. Finite even where `m` is singular. */
static inline nmti_mat3 nmti_mat3_for_normals(nmti_mat3 m)
{
    float sign = nmti_mat3_determinant(m) < 0 ? -1.0f : 1.0f;
    return (nmti_mat3){nmti_scale(nmti_cross(m.y, m.z), sign),
                       nmti_scale(nmti_cross(m.z, m.x), sign),
                       nmti_scale(nmti_cross(m.x, m.y), sign)};
}

static inline nmti_mat3 nmti_mat3_from_rows(const float rows[9])
{
    return (nmti_mat3){
        {rows[0], rows[3], rows[6]}, {rows[1], rows[4], rows[7]}, {rows[2], rows[5], rows[8]}};
}

static inline nmti_vec3 nmti_affine_apply(nmti_affine m, nmti_vec3 point)
{
    return nmti_add(nmti_mat3_apply(m.linear, point), m.offset);
}

/* Applies `b`, then `a`. */
static inline nmti_affine nmti_affine_mul(nmti_affine a, nmti_affine b)
{
    return (nmti_affine){nmti_mat3_mul(a.linear, b.linear), nmti_affine_apply(a, b.offset)};
}

#endif
