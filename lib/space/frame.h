/* The tangent frame at a point of a triangle, as each kind of shader builds it, and the way into
 * and out of it. Conversion and preview both use this, eight points at a time. No result is NaN.
 *
 *     nmti_face face = nmti_face_of(surface, triangle, frame);
 *     nmti_frames frames = nmti_frames_at(&face, weight1, weight2);
 *     vec3x8 normal = nmti_from_tangent_space(&frames, texels);
 *
 * The weights may be affine or perspective-correct. Where each lane is on another triangle, mix the
 * attributes yourself and call nmti_frames_from(). Everything is in the mesh's own space. */
#ifndef NMTI_SPACE_FRAME_H
#define NMTI_SPACE_FRAME_H

#include "mesh/surface.h"
#include "space/lanes.h"

#define NMTI_FLAT ((nmti_vec3){0, 0, 1})

typedef enum nmti_frame_rule {
    NMTI_RULE_PIXEL,
    NMTI_RULE_VERTEX,
    NMTI_RULE_NORMALIZED,
    NMTI_RULE_ORTHONORMAL,
    NMTI_RULE_DERIVATIVE,
} nmti_frame_rule;

/* An attribute at corner 0, and its change from there to corners 1 and 2. */
typedef struct nmti_varying {
    nmti_vec3 base, to1, to2;
} nmti_varying;

/* What a vertex shader would hand on for one triangle. */
typedef struct nmti_face {
    nmti_frame_rule rule;
    nmti_varying normal, tangent;
    nmti_varying bitangent; /* if it is made at each texel, `x` holds its sign and the rest is 0 */
} nmti_face;

typedef struct nmti_frames {
    vec3x8 tangent, bitangent, normal;
} nmti_frames;

NMTI_INLINE nmti_frame_rule nmti_rule_of(const nmti_surface *surface, nmt_frame frame)
{
    if (!surface->tangents)
        return NMTI_RULE_DERIVATIVE;
    return frame == NMT_FRAME_VERTEX        ? NMTI_RULE_VERTEX
           : frame == NMT_FRAME_NORMALIZED  ? NMTI_RULE_NORMALIZED
           : frame == NMT_FRAME_ORTHONORMAL ? NMTI_RULE_ORTHONORMAL
                                            : NMTI_RULE_PIXEL;
}

NMTI_INLINE bool nmti_rule_mixes_bitangents(nmti_frame_rule rule)
{
    return rule != NMTI_RULE_PIXEL && rule != NMTI_RULE_ORTHONORMAL;
}

NMTI_INLINE nmti_varying nmti_varying_of(nmti_vec3 a, nmti_vec3 b, nmti_vec3 c)
{
    return (nmti_varying){a, nmti_sub(b, a), nmti_sub(c, a)};
}

NMTI_INLINE vec3x8 nmti_varying_at(const nmti_varying *v, f32x8 weight1, f32x8 weight2)
{
    return vec3x8_add(
        vec3x8_add(vec3x8_splat(v->base), vec3x8_scale(vec3x8_splat(v->to1), weight1)),
        vec3x8_scale(vec3x8_splat(v->to2), weight2));
}

NMTI_INLINE nmti_varying nmti_normals_of(const nmti_surface *surface, size_t triangle)
{
    const uint32_t *corner = surface->geometry.indices + 3 * triangle;
    const nmti_vec3 *n = surface->geometry.normals;
    return nmti_varying_of(n[corner[0]], n[corner[1]], n[corner[2]]);
}

/* The inverse transpose of the node's transform, and its inverse; each scaled to about 1. */
nmti_mat3 nmti_normals_to_world(const nmti_surface *surface);
nmti_mat3 nmti_normals_from_world(const nmti_surface *surface);

/* Schüler, "Normal Mapping Without Precomputed Tangents" (2013), with two edges in place of the
 * screen's derivatives. Crossed with the normal, these two give the gradients of U and V. */
void nmti_face_set_derivatives(nmti_face *face, const nmti_surface *surface, size_t triangle);

/* A surface without tangents gets the `derivative` frame, whatever `frame` is. */
NMTI_INLINE nmti_face nmti_face_of(const nmti_surface *surface, size_t triangle, nmt_frame frame)
{
    const uint32_t *corner = surface->geometry.indices + 3 * triangle;
    nmti_vec3 n[3], t[3], b[3];
    for (int i = 0; i < 3; i++)
        n[i] = surface->geometry.normals[corner[i]];
    nmti_face face;
    face.rule = nmti_rule_of(surface, frame);
    face.normal = nmti_normals_of(surface, triangle);
    if (face.rule == NMTI_RULE_DERIVATIVE) {
        nmti_face_set_derivatives(&face, surface, triangle);
        return face;
    }
    for (int i = 0; i < 3; i++) {
        nmti_vec4 tangent = surface->tangents[corner[i]];
        t[i] = nmti_xyz(tangent);
        b[i] = nmti_rule_mixes_bitangents(face.rule) ? nmti_scale(nmti_cross(n[i], t[i]), tangent.w)
                                                     : (nmti_vec3){tangent.w, 0, 0};
    }
    face.tangent = nmti_varying_of(t[0], t[1], t[2]);
    face.bitangent = nmti_varying_of(b[0], b[1], b[2]);
    return face;
}

NMTI_INLINE vec3x8 nmti_negated_where(i32x8 mask, vec3x8 v)
{
    i32x8 sign = mask & INT32_MIN;
    return (vec3x8){(f32x8)((i32x8)v.x ^ sign), (f32x8)((i32x8)v.y ^ sign),
                    (f32x8)((i32x8)v.z ^ sign)};
}

NMTI_INLINE nmti_frames nmti_cotangent_frames(vec3x8 for_u, vec3x8 for_v, vec3x8 normal)
{
    vec3x8 t = vec3x8_cross(for_u, normal), b = vec3x8_cross(for_v, normal);
    f32x8 longest = f32x8_max(vec3x8_dot(t, t), vec3x8_dot(b, b));
    f32x8 k = 1 / f32x8_sqrt(f32x8_max(longest, f32x8_splat(1e-30f)));
    return (nmti_frames){vec3x8_scale(t, k), vec3x8_scale(b, k), normal};
}

/* `t`, `b` and `n` are the face's three varyings, mixed. */
NMTI_INLINE nmti_frames nmti_frames_from(nmti_frame_rule rule, vec3x8 t, vec3x8 b, vec3x8 n)
{
    if (rule == NMTI_RULE_VERTEX)
        return (nmti_frames){t, b, n};
    if (rule != NMTI_RULE_PIXEL) {
        vec3x8 zero = vec3x8_splat((nmti_vec3){0, 0, 0});
        n = vec3x8_unit_or(n, zero);
        if (rule == NMTI_RULE_DERIVATIVE)
            return nmti_cotangent_frames(t, b, n);
        if (rule == NMTI_RULE_NORMALIZED)
            return (nmti_frames){vec3x8_unit_or(t, zero), vec3x8_unit_or(b, zero), n};
        t = vec3x8_unit_or(vec3x8_sub(t, vec3x8_scale(n, vec3x8_dot(n, t))), zero);
    }
    return (nmti_frames){t, nmti_negated_where((i32x8)b.x, vec3x8_cross(n, t)), n};
}

/* At the points where corners 1 and 2 have these weights. */
NMTI_INLINE nmti_frames nmti_frames_at(const nmti_face *face, f32x8 weight1, f32x8 weight2)
{
    return nmti_frames_from(face->rule, nmti_varying_at(&face->tangent, weight1, weight2),
                            nmti_varying_at(&face->bitangent, weight1, weight2),
                            nmti_varying_at(&face->normal, weight1, weight2));
}

/* [T B N] v, not yet normalised. */
NMTI_INLINE vec3x8 nmti_frames_apply(const nmti_frames *f, vec3x8 v)
{
    return vec3x8_combine(v, f->tangent, f->bitangent, f->normal);
}

/* The true inverse, by Cramer's rule, not yet normalised; the transpose is degrees off on a smooth
 * cube. Zero where the frame is singular. */
NMTI_INLINE vec3x8 nmti_frames_solve(const nmti_frames *f, vec3x8 v)
{
    vec3x8 t_cross_b = vec3x8_cross(f->tangent, f->bitangent);
    vec3x8 n_cross_v = vec3x8_cross(f->normal, v);
    f32x8 determinant = vec3x8_dot(t_cross_b, f->normal);
    vec3x8 solved = {vec3x8_dot(f->bitangent, n_cross_v), -vec3x8_dot(f->tangent, n_cross_v),
                     vec3x8_dot(t_cross_b, v)};
    i32x8 sign = ((i32x8)determinant & INT32_MIN) | (i32x8)f32x8_splat(1);
    i32x8 regular = NMTI_GREATER(f32x8_abs(determinant), 1e-10f);
    return vec3x8_scale(solved, (f32x8)(sign & regular));
}

NMTI_INLINE vec3x8 nmti_unit_or_flat(vec3x8 v)
{
    return vec3x8_unit_or(v, vec3x8_splat(NMTI_FLAT));
}

/* The result is unit. `v` need not be unit. */
NMTI_INLINE vec3x8 nmti_from_tangent_space(const nmti_frames *f, vec3x8 v)
{
    return nmti_unit_or_flat(nmti_frames_apply(f, v));
}

#endif
