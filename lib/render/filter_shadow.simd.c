/* Fernando, "Percentage-Closer Soft Shadows" (2005). Each tap is compared with the receiver's own
 * plane at that texel, which needs next to no bias: so there is no acne, and contacts stay closed.
 */
#include "render/shadow.h"

#define NORMAL_OFFSET 1.0f /* texels by which a receiver is raised off its surface */
#define LEAST_BLUR 1.5f    /* texels; hides their steps */
#define CREASE 1.5f        /* the slope up to which the receiver's surroundings cast nothing */
#define GRAZING 0.05f      /* the cosine at which a receiver's slope stops growing */

/* Fragments as one view of a light sees them. */
typedef struct receivers {
    const float *map;
    int32_t pitch;
    float last;           /* the last row and column */
    f32x8 x, y;           /* in texels */
    f32x8 inverse_depth;  /* of the plane there */
    f32x8 per_x, per_y;   /* and its slopes */
    f32x8 one_texel_deep; /* as an inverse depth */
} receivers;

NMTI_INLINE vec3x8 view_parts(const nmti_view *view, vec3x8 v)
{
    nmti_mat3 m = nmti_mat3_transpose((nmti_mat3){view->right, view->up, view->forward});
    return vec3x8_transform(&m, v);
}

NMTI_INLINE receivers receivers_of(const nmti_shadow_map *map, int face, vec3x8 p, vec3x8 normal)
{
    const nmti_view *view = &map->views[face];
    float centre = 0.5f * (float)view->width, texel = 1 / view->focal;
    p = vec3x8_add(p, vec3x8_scale(normal, p.z * (NORMAL_OFFSET * texel)));
    f32x8 inverse_depth = 1 / p.z;
    f32x8 slope = texel / f32x8_min(vec3x8_dot(normal, p), -GRAZING * p.z);
    return (receivers){map->inverse_depth[face],
                       (int32_t)map->pitch,
                       (float)(view->width - 1),
                       centre + view->focal * p.x * inverse_depth,
                       centre - view->focal * p.y * inverse_depth,
                       inverse_depth,
                       normal.x * slope,
                       -normal.y * slope,
                       inverse_depth * texel};
}

/* How much nearer to the light a tap's caster is than the receiver, and than its plane. */
NMTI_INLINE f32x8 rise_at(const receivers *r, nmti_vec2 tap, f32x8 radius)
{
    f32x8 x = f32x8_floor(f32x8_clamp(r->x + tap.x * radius, 0, r->last));
    f32x8 y = f32x8_floor(f32x8_clamp(r->y + tap.y * radius, 0, r->last));
    f32x8 caster = f32x8_gather(r->map, i32x8_from_floats(y) * r->pitch + i32x8_from_floats(x));
    f32x8 plane = r->inverse_depth + (x + 0.5f - r->x) * r->per_x + (y + 0.5f - r->y) * r->per_y;
    return caster - f32x8_max(plane, r->inverse_depth);
}

NMTI_INLINE i32x8 blocks(const receivers *r, f32x8 rise, nmti_vec2 tap, f32x8 radius)
{
    float distance = sqrtf(tap.x * tap.x + tap.y * tap.y);
    return NMTI_GREATER(rise, r->one_texel_deep * radius * (CREASE * distance));
}

NMTI_INLINE f32x8 share_in_view(const nmti_shadow_map *map, const receivers *r, f32x8 widest)
{
    f32x8 total_rise = {0};
    i32x8 casters = {0}, blocked = {0};
    for (int i = 0; i < NMTI_SEARCH_TAPS; i++) {
        nmti_vec2 tap = map->search[i];
        f32x8 rise = rise_at(r, tap, widest);
        /* Only what could hide part of the light sets the blur. */
        i32x8 hides =
            NMTI_GREATER(rise * map->softness, widest * (0.5f * (fabsf(tap.x) + fabsf(tap.y))));
        total_rise += (f32x8)((i32x8)rise & hides);
        casters -= hides;
        blocked -= blocks(r, rise, tap, widest);
    }
    i32x8 mixed = NMTI_GREATER(blocked, 0) & NMTI_LESS(blocked, NMTI_SEARCH_TAPS);
    f32x8 share = 1 - f32x8_from_ints(blocked) / NMTI_SEARCH_TAPS;
    if (!i32x8_bits(mixed))
        return share;

    f32x8 radius = f32x8_clamp(total_rise * map->softness / f32x8_from_ints(casters), LEAST_BLUR,
                               NMTI_WIDEST_BLUR);
    blocked = (i32x8){0};
    for (int i = 0; i < NMTI_BLUR_TAPS; i++)
        blocked -= blocks(r, rise_at(r, map->blur[i], radius), map->blur[i], radius);
    return f32x8_select(mixed, 1 - f32x8_from_ints(blocked) / NMTI_BLUR_TAPS, share);
}

NMTI_INLINE i32x8 in_view(const nmti_shadow_map *map, int face, vec3x8 p)
{
    const nmti_view *view = &map->views[face];
    float spread = map->view_count > 1 ? 1 : 0.5f * (float)view->width / view->focal;
    return NMTI_GREATER(p.z, 0) &
           NMTI_LESS_EQUAL(f32x8_max(f32x8_abs(p.x), f32x8_abs(p.y)), spread * p.z);
}

void NMTI_KERNEL(nmti_filter_shadow)(const nmti_shadow_map *map, nmti_batch *batch)
{
    /* No caster is nearer to the light than the unit sphere. */
    float most_inverse_depth = 1 / fmaxf(nmti_length(map->views[0].eye) - 1, 1e-3f);
    for (size_t i = 0; i < batch->count; i += NMTI_LANES) {
        f32x8 unshadowed = nmti_batch_scalars(batch, NMTI_PLANE_UNSHADOWED, i);
        vec3x8 from_light = vec3x8_sub(nmti_batch_vectors(batch, NMTI_PLANE_POSITION, i),
                                       vec3x8_splat(map->views[0].eye));
        i32x8 waiting = NMTI_GREATER(unshadowed, 0);
        for (int face = 0; face < map->view_count; face++) {
            const nmti_view *view = &map->views[face];
            vec3x8 p = view_parts(view, from_light);
            i32x8 here = waiting & in_view(map, face, p);
            if (!i32x8_bits(here))
                continue;
            vec3x8 normal = view_parts(view, nmti_batch_vectors(batch, NMTI_PLANE_FACING, i));
            receivers r = receivers_of(map, face, p, normal);
            f32x8 widest = f32x8_clamp((most_inverse_depth - r.inverse_depth) * map->softness,
                                       LEAST_BLUR, NMTI_WIDEST_BLUR);
            unshadowed *= f32x8_select(here, share_in_view(map, &r, widest), f32x8_splat(1));
            waiting &= ~here;
        }
        f32x8_store(nmti_batch_at(batch, NMTI_PLANE_UNSHADOWED, i), unshadowed);
    }
}
