/* Takes a strip's fragments a triangle at a time, and fills batches with their attributes.
 * The weights come from where the eye's ray meets the whole triangle (Möller and Trumbore, 1997),
 * so they are perspective-correct, and clipping does not touch them. */
#include "render/fragments.h"
#include "space/frame.h"

/* Sines of the angle between a triangle and its vertex normals. */
#define HIGHEST_HORIZON 0.06f
#define STEEPEST_FACET 0.3f

typedef struct setup {
    nmti_face face;
    nmti_varying position, normal_uv, colour_uv;
    nmti_vec3 facing;
    float side, horizon;
    /* Dotted with a ray: the numerators of the two weights, and their denominator. */
    nmti_vec3 for_weight1, for_weight2, for_both;
} setup;

/* The weights of corners 1 and 2, and their change from one pixel to the next. */
typedef struct weights {
    f32x8 at[2], per_x[2], per_y[2];
} weights;

typedef struct shader {
    const nmti_framebuffer *framebuffer;
    const nmti_object *object;
} shader;

NMTI_INLINE nmti_varying between(nmti_corners c)
{
    return nmti_varying_of(c.at[0], c.at[1], c.at[2]);
}

/* For the ray (x, y, focal), with x and y in pixels from the centre of the picture. */
NMTI_INLINE nmti_vec3 for_rays(const nmti_view *view, nmti_vec3 v)
{
    nmti_vec3 parts = nmti_view_parts(view, v);
    return (nmti_vec3){parts.x, -parts.y, parts.z * view->focal};
}

/* A curved surface would shadow itself along the edges of its facets, so its light fades out just
 * before them. Normals that fan out widely are there for a baked map to cancel, so they get no such
 * fade.
 */
NMTI_INLINE float horizon_of(const nmti_varying *normal)
{
    nmti_vec3 third = nmti_sub(normal->to2, normal->to1);
    float widest = NMTI_MAX(nmti_dot(normal->to1, normal->to1), nmti_dot(normal->to2, normal->to2));
    float tilt = 0.5f * sqrtf(NMTI_MAX(widest, nmti_dot(third, third)));
    return NMTI_MIN(tilt, HIGHEST_HORIZON) - 2 * NMTI_MAX(tilt - STEEPEST_FACET, 0);
}

NMTI_INLINE void set_up(const shader *sh, size_t triangle, setup *s)
{
    const nmti_renderer *r = sh->framebuffer->renderer;
    const nmti_object *object = sh->object;
    size_t own = triangle - object->first_triangle;
    s->face = nmti_face_of(&object->surface, own, r->scene->frame);
    if (object->look.normal_map)
        s->normal_uv = between(nmti_normal_map_corners(object, own));
    if (object->look.colour_map)
        s->colour_uv = between(nmti_colour_map_corners(object, own));

    nmti_corners c = nmti_object_corners(r->scene, object, triangle);
    s->position = between(c);
    nmti_vec3 from_eye = nmti_sub(c.at[0], r->view.eye), area = nmti_corners_area(c);
    s->for_weight1 = for_rays(&r->view, nmti_cross(s->position.to2, from_eye));
    s->for_weight2 = for_rays(&r->view, nmti_cross(from_eye, s->position.to1));
    s->for_both = for_rays(&r->view, area);

    s->facing = nmti_unit_or(nmti_scale(area, -copysignf(1, nmti_dot(area, from_eye))), NMTI_FLAT);
    const nmti_varying *n = &s->face.normal;
    s->horizon = horizon_of(n);
    nmti_vec3 normals = nmti_add(nmti_scale(n->base, 3), nmti_add(n->to1, n->to2));
    s->side = copysignf(1, nmti_dot(s->facing, nmti_mat3_apply(object->for_normals, normals)));
}

NMTI_INLINE weights weights_at(const setup *s, f32x8 x, f32x8 y)
{
    const nmti_vec3 over[2] = {s->for_weight1, s->for_weight2}, under = s->for_both;
    f32x8 k = 1 / (x * under.x + y * under.y + under.z);
    weights w;
    for (int i = 0; i < 2; i++) {
        w.at[i] = f32x8_clamp((x * over[i].x + y * over[i].y + over[i].z) * k, 0, 1);
        w.per_x[i] = (over[i].x - w.at[i] * under.x) * k;
        w.per_y[i] = (over[i].y - w.at[i] * under.y) * k;
    }
    return w;
}

NMTI_INLINE void store_footprint(const nmti_varying *uv, const weights *w, float *planes)
{
    nmti_varying change = {.to1 = uv->to1, .to2 = uv->to2};
    const vec3x8 pairs[] = {nmti_varying_at(uv, w->at[0], w->at[1]),
                            nmti_varying_at(&change, w->per_x[0], w->per_x[1]),
                            nmti_varying_at(&change, w->per_y[0], w->per_y[1])};
    for (size_t i = 0; i < NMTI_COUNT(pairs); i++) {
        f32x8_store(planes + 2 * i * NMTI_BATCH_PITCH, pairs[i].x);
        f32x8_store(planes + (2 * i + 1) * NMTI_BATCH_PITCH, pairs[i].y);
    }
}

/* Fills the batch from `first` to its end. */
NMTI_INLINE void interpolate(const shader *sh, const setup *s, size_t first)
{
    nmti_batch *b = sh->framebuffer->batch;
    const nmti_view *view = &sh->framebuffer->renderer->view;
    for (size_t i = first; i < b->count; i += NMTI_LANES) {
        weights w =
            weights_at(s, nmti_batch_scalars(b, NMTI_PLANE_X, i) - 0.5f * (float)view->width,
                       nmti_batch_scalars(b, NMTI_PLANE_Y, i) - 0.5f * (float)view->height);
        f32x8 w1 = w.at[0], w2 = w.at[1];
        f32x8_store(nmti_batch_at(b, NMTI_PLANE_SIDE, i), f32x8_splat(s->side));
        f32x8_store(nmti_batch_at(b, NMTI_PLANE_HORIZON, i), f32x8_splat(s->horizon));
        nmti_batch_store(b, NMTI_PLANE_FACING, i, vec3x8_splat(s->facing));
        nmti_batch_store(b, NMTI_PLANE_POSITION, i, nmti_varying_at(&s->position, w1, w2));
        nmti_batch_store(b, NMTI_PLANE_TANGENT, i, nmti_varying_at(&s->face.tangent, w1, w2));
        nmti_batch_store(b, NMTI_PLANE_BITANGENT, i, nmti_varying_at(&s->face.bitangent, w1, w2));
        nmti_batch_store(b, NMTI_PLANE_NORMAL, i, nmti_varying_at(&s->face.normal, w1, w2));
        if (sh->object->look.normal_map)
            store_footprint(&s->normal_uv, &w, nmti_batch_at(b, NMTI_PLANE_NORMAL_UV, i));
        if (sh->object->look.colour_map)
            store_footprint(&s->colour_uv, &w, nmti_batch_at(b, NMTI_PLANE_COLOUR_UV, i));
    }
}

/* Lanes past the end affect which fast paths are taken, so they must not hold what another strip
 * left there. */
NMTI_INLINE void repeat_last(nmti_batch *b)
{
    for (int plane = 0; plane < NMTI_PLANE_TEXEL; plane++) {
        float *end = nmti_batch_at(b, plane, b->count);
        f32x8_store(end, f32x8_splat(end[-1]));
    }
}

static void flush(const shader *sh)
{
    const nmti_framebuffer *framebuffer = sh->framebuffer;
    nmti_batch *b = framebuffer->batch;
    if (b->count == 0)
        return;
    if (b->count % NMTI_LANES != 0)
        repeat_last(b);
    NMTI_KERNEL(nmti_shade_batch)(framebuffer->renderer, sh->object, b);
    size_t pitch = framebuffer->strip.pitch;
    for (size_t i = 0; i < b->count; i++) {
        float *sums = framebuffer->sums + b->pixels[i], share = b->shares[i];
        for (int plane = 0; plane < 3; plane++)
            sums[(size_t)plane * pitch] += share * *nmti_batch_at(b, NMTI_PLANE_RESULT + plane, i);
        sums[NMTI_COVERAGE_PLANE * pitch] += share;
    }
    b->count = 0;
}

/* Moves a chain of fragments into the batch while there is room. Returns the rest. */
NMTI_INLINE uint32_t take(const nmti_framebuffer *framebuffer, uint32_t next)
{
    nmti_batch *b = framebuffer->batch;
    size_t i = b->count;
    for (; next && i < NMTI_BATCH_SIZE; i++) {
        nmti_fragment fragment = framebuffer->fragments[next];
        *nmti_batch_at(b, NMTI_PLANE_X, i) = fragment.x;
        *nmti_batch_at(b, NMTI_PLANE_Y, i) = fragment.y;
        b->shadows[i] = fragment.shadows;
        b->pixels[i] = fragment.pixel;
        b->shares[i] = fragment.share;
        next = fragment.earlier;
    }
    b->count = i;
    return next;
}

NMTI_INLINE void shade_triangle(shader *sh, size_t triangle, uint32_t next)
{
    const nmti_framebuffer *framebuffer = sh->framebuffer;
    const nmti_object *object = nmti_object_from(sh->object, triangle);
    if (object != sh->object) {
        flush(sh);
        sh->object = object;
    }
    setup s;
    s.normal_uv = s.colour_uv = (nmti_varying){0};
    set_up(sh, triangle, &s);
    while (next) {
        size_t first = framebuffer->batch->count;
        next = take(framebuffer, next);
        interpolate(sh, &s, first);
        if (framebuffer->batch->count == NMTI_BATCH_SIZE)
            flush(sh);
    }
}

void NMTI_KERNEL(nmti_shade_fragments)(const nmti_framebuffer *framebuffer)
{
    const nmti_drawing *drawing = &framebuffer->renderer->drawing;
    const size_t *starts = drawing->strips.starts + framebuffer->strip.number;
    shader sh = {framebuffer, framebuffer->renderer->scene->objects};
    for (size_t i = starts[0]; i < starts[1]; i++) {
        uint32_t latest = framebuffer->latest[i - starts[0] + 1];
        if (latest)
            shade_triangle(&sh, (size_t)drawing->triangles[drawing->strips.items[i]].tag, latest);
    }
    flush(&sh);
}
