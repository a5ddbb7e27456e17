/* What each pass shows at a fragment, and at a pixel. */
#include "render/fragments.h"
#include "render/power.h"
#include "space/frame.h"

#define ZERO vec3x8_splat((nmti_vec3){0, 0, 0})

/* A filtered vector shorter than this came from background alone. */
#define LEAST_SQUARED_LENGTH 1e-4f

/* Limits the light on a bump near the shadow terminator, by the light's height over the smooth
 * surface. */
#define TERMINATOR_SLOPE 5.0f

/* The depths from the front of the unit sphere to its back, as an integer picture shows them. */
#define DEPTH_AT_BACK 0.2f

NMTI_INLINE nmti_frames frames_at(const nmti_renderer *r, const nmti_object *object, nmti_batch *b,
                                  size_t i)
{
    return nmti_frames_from(nmti_rule_of(&object->surface, r->scene->frame),
                            nmti_batch_vectors(b, NMTI_PLANE_TANGENT, i),
                            nmti_batch_vectors(b, NMTI_PLANE_BITANGENT, i),
                            nmti_batch_vectors(b, NMTI_PLANE_NORMAL, i));
}

NMTI_INLINE vec3x8 mapped_normal(const nmti_renderer *r, const nmti_object *object, nmti_batch *b,
                                 size_t i, vec3x8 unmapped)
{
    vec3x8 texel = nmti_batch_vectors(b, NMTI_PLANE_TEXEL, i);
    vec3x8 stored = {2 * texel.x - 1, 2 * texel.y - 1, 2 * texel.z - 1};
    vec3x8 v = vec3x8_transform(&object->look.from_stored, stored);
    if (object->look.space == NMT_SPACE_TANGENT) {
        nmti_frames frames = frames_at(r, object, b, i);
        v = nmti_from_tangent_space(&frames, v);
    }
    if (object->look.space != NMT_SPACE_WORLD)
        v = vec3x8_transform(&object->for_normals, v);
    return vec3x8_select(NMTI_GREATER(vec3x8_dot(stored, stored), LEAST_SQUARED_LENGTH), v,
                         unmapped);
}

/* Both sides of a surface are drawn, and the back has the opposite normal. */
NMTI_INLINE vec3x8 on_side_in_view(vec3x8 normal, nmti_batch *b, size_t i)
{
    return vec3x8_unit_or(vec3x8_scale(normal, nmti_batch_scalars(b, NMTI_PLANE_SIDE, i)),
                          nmti_batch_vectors(b, NMTI_PLANE_FACING, i));
}

NMTI_INLINE bool shadows_itself(const nmti_renderer *r)
{
    return r->shadow == NMT_SHADOW_MAP || r->shadow == NMT_SHADOW_VOLUME;
}

NMTI_INLINE void find_normals(const nmti_renderer *r, const nmti_object *object, nmti_batch *b)
{
    if (object->look.normal_map)
        NMTI_KERNEL(nmti_sample_mipmap)(object->look.normal_map, NMTI_PLANE_NORMAL_UV, b);
    for (size_t i = 0; i < b->count; i += NMTI_LANES) {
        vec3x8 n =
            vec3x8_transform(&object->for_normals, nmti_batch_vectors(b, NMTI_PLANE_NORMAL, i));
        if (shadows_itself(r))
            nmti_batch_store(b, NMTI_PLANE_SMOOTH_NORMAL, i, on_side_in_view(n, b, i));
        if (object->look.normal_map)
            n = mapped_normal(r, object, b, i, n);
        nmti_batch_store(b, NMTI_PLANE_SHADING_NORMAL, i, on_side_in_view(n, b, i));
    }
}

NMTI_INLINE vec3x8 towards(nmti_vec3 place, nmti_batch *b, size_t i)
{
    vec3x8 from = nmti_batch_vectors(b, NMTI_PLANE_POSITION, i);
    return vec3x8_unit_or(vec3x8_sub(vec3x8_splat(place), from), ZERO);
}

NMTI_INLINE void start_with_ambient(const nmti_renderer *r, nmti_batch *b)
{
    for (size_t i = 0; i < b->count; i += NMTI_LANES) {
        f32x8 strength = f32x8_splat(1 - r->falloff);
        if (r->falloff > 0) {
            f32x8 cosine = vec3x8_dot(nmti_batch_vectors(b, NMTI_PLANE_SHADING_NORMAL, i),
                                      towards(r->view.eye, b, i));
            strength += r->falloff * f32x8_power(f32x8_clamp(1 - cosine, 0, 1), r->falloff_power);
        }
        nmti_batch_store(b, NMTI_PLANE_RESULT, i, vec3x8_scale(vec3x8_splat(r->ambient), strength));
    }
}

NMTI_INLINE f32x8 terminator_limit(vec3x8 to_light, nmti_batch *b, size_t i)
{
    f32x8 height = vec3x8_dot(nmti_batch_vectors(b, NMTI_PLANE_SMOOTH_NORMAL, i), to_light) -
                   nmti_batch_scalars(b, NMTI_PLANE_HORIZON, i);
    i32x8 faces_light =
        NMTI_GREATER(vec3x8_dot(nmti_batch_vectors(b, NMTI_PLANE_FACING, i), to_light), 0);
    return (f32x8)((i32x8)(height * TERMINATOR_SLOPE) & faces_light);
}

NMTI_INLINE void add_light(const nmti_renderer *r, int number, nmti_batch *b)
{
    const nmti_light *light = &r->lights[number];
    for (size_t i = 0; i < b->count; i += NMTI_LANES) {
        vec3x8 to_light = towards(light->position, b, i);
        f32x8 lambert = vec3x8_dot(nmti_batch_vectors(b, NMTI_PLANE_SHADING_NORMAL, i), to_light);
        if (shadows_itself(r))
            lambert = f32x8_min(lambert, terminator_limit(to_light, b, i));
        i32x8 lit =
            NMTI_GREATER(lambert, 0) & NMTI_EQUAL(i32x8_load(b->shadows + i) & (1 << number), 0);
        lit &= NMTI_LESS(NMTI_LANE_NUMBERS, (int32_t)(b->count - i));
        f32x8_store(nmti_batch_at(b, NMTI_PLANE_UNSHADOWED, i), (f32x8)((i32x8)lambert & lit));
    }
    if (r->shadow == NMT_SHADOW_MAP)
        NMTI_KERNEL(nmti_filter_shadow)(&light->map, b);
    for (size_t i = 0; i < b->count; i += NMTI_LANES) {
        vec3x8 added = vec3x8_scale(vec3x8_splat(light->colour),
                                    nmti_batch_scalars(b, NMTI_PLANE_UNSHADOWED, i));
        nmti_batch_store(b, NMTI_PLANE_RESULT, i,
                         vec3x8_add(nmti_batch_vectors(b, NMTI_PLANE_RESULT, i), added));
    }
}

NMTI_INLINE vec3x8 filtered(vec3x8 light, vec3x8 colour)
{
    return (vec3x8){light.x * colour.x, light.y * colour.y, light.z * colour.z};
}

/* Light beyond white is cut before samples are mixed, or bright edges would be jagged. */
NMTI_INLINE void apply_colour(const nmti_renderer *r, const nmti_look *look, nmti_batch *b)
{
    float brightest = nmti_sample_is_float(r->type) ? INFINITY : 1;
    if (look->colour_map)
        NMTI_KERNEL(nmti_sample_mipmap)(look->colour_map, NMTI_PLANE_COLOUR_UV, b);
    for (size_t i = 0; i < b->count; i += NMTI_LANES) {
        vec3x8 c = vec3x8_splat(look->colour);
        if (look->colour_map)
            c = filtered(nmti_batch_vectors(b, NMTI_PLANE_TEXEL, i), c);
        if (r->pass != NMT_PASS_ALBEDO)
            c = filtered(nmti_batch_vectors(b, NMTI_PLANE_RESULT, i), c);
        nmti_batch_store(b, NMTI_PLANE_RESULT, i,
                         (vec3x8){f32x8_clamp(c.x, 0, brightest), f32x8_clamp(c.y, 0, brightest),
                                  f32x8_clamp(c.z, 0, brightest)});
    }
}

NMTI_INLINE vec3x8 geometry_at(const nmti_renderer *r, const nmti_object *object, nmti_batch *b,
                               size_t i)
{
    if (r->pass == NMT_PASS_NORMAL)
        return nmti_batch_vectors(b, NMTI_PLANE_SHADING_NORMAL, i);
    if (r->pass == NMT_PASS_DEPTH)
        return vec3x8_sub(nmti_batch_vectors(b, NMTI_PLANE_POSITION, i), vec3x8_splat(r->view.eye));
    nmti_frames frames = frames_at(r, object, b, i);
    vec3x8 v = r->pass == NMT_PASS_TANGENT ? frames.tangent : frames.bitangent;
    return vec3x8_unit_or(vec3x8_transform(&object->for_tangents, v), ZERO);
}

void NMTI_KERNEL(nmti_shade_batch)(const nmti_renderer *renderer, const nmti_object *object,
                                   nmti_batch *batch)
{
    bool lit = renderer->pass <= NMT_PASS_LAMBERT;
    if (lit || renderer->pass == NMT_PASS_NORMAL)
        find_normals(renderer, object, batch);
    if (lit)
        start_with_ambient(renderer, batch);
    for (int number = 0; lit && number < renderer->light_count; number++)
        add_light(renderer, number, batch);
    if (renderer->pass == NMT_PASS_LAMBERT)
        apply_colour(renderer, &(nmti_look){.colour = {1, 1, 1}}, batch);
    else if (nmti_pass_is_colour(renderer->pass))
        apply_colour(renderer, &object->look, batch);
    else
        for (size_t i = 0; i < batch->count; i += NMTI_LANES)
            nmti_batch_store(batch, NMTI_PLANE_RESULT, i, geometry_at(renderer, object, batch, i));
}

NMTI_INLINE vec3x8 resolve_depth(const nmti_renderer *r, vec3x8 from_eye, f32x8 coverage)
{
    f32x8 depth = vec3x8_dot(from_eye, vec3x8_splat(r->view.forward)) / coverage;
    float centre = -nmti_dot(r->view.eye, r->view.forward), front = fmaxf(centre - 1, 0);
    float fade = (1 - DEPTH_AT_BACK) / fmaxf(centre + 1 - front, 1);
    depth = nmti_sample_is_float(r->type) ? depth * (float)r->scene->radius
                                          : 1 - (depth - front) * fade;
    return (vec3x8){depth, depth, depth};
}

NMTI_INLINE vec3x8 resolve_vector(const nmti_renderer *r, vec3x8 v)
{
    const nmti_view *view = &r->view;
    nmti_mat3 to_view =
        nmti_mat3_transpose((nmti_mat3){view->right, view->up, nmti_scale(view->forward, -1)});
    v = vec3x8_unit_or(r->in_view_space ? vec3x8_transform(&to_view, v) : v, ZERO);
    if (nmti_sample_is_float(r->type))
        return v;
    return (vec3x8){0.5f * v.x + 0.5f, 0.5f * v.y + 0.5f, 0.5f * v.z + 0.5f};
}

void NMTI_KERNEL(nmti_resolve_row)(const nmti_renderer *renderer, const float *sums, float *row)
{
    size_t pitch = nmti_plane_pitch(renderer->view.width);
    bool has_backdrop = renderer->pass == NMT_PASS_LIT && !nmti_sample_is_float(renderer->type);
    for (size_t x = 0; x < renderer->view.width; x += NMTI_LANES) {
        vec3x8 v = vec3x8_load(sums + x, pitch);
        f32x8 coverage = f32x8_load(sums + NMTI_COVERAGE_PLANE * pitch + x);
        if (has_backdrop)
            v = vec3x8_add(v, vec3x8_scale(vec3x8_splat(NMTI_BACKDROP), 1 - coverage));
        else if (renderer->pass == NMT_PASS_DEPTH)
            v = vec3x8_select(NMTI_GREATER(coverage, 0), resolve_depth(renderer, v, coverage),
                              ZERO);
        else if (!nmti_pass_is_colour(renderer->pass))
            v = vec3x8_select(NMTI_GREATER(coverage, 0), resolve_vector(renderer, v), ZERO);
        vec3x8_store(row + x, pitch, v);
    }
}
