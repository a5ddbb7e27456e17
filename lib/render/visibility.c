#include "render/visibility.h"

#include "base/threads.h"

#define STRIPS_AT_ONCE 8

/* Triangles are drawn into a depth buffer in batches of this many, or of one for every few samples
 * if that is more. */
#define SMALLEST_BATCH (1u << 19)
#define SAMPLES_PER_BATCHED_TRIANGLE 8

/* Up to this many triangles, or one for each sample, it is quicker to keep them all. */
#define MOST_UNCULLED_TRIANGLES (1u << 21)

typedef struct source {
    const nmti_scene *scene;
    const nmti_vec3 *light;
    const nmti_object *object; /* of the last triangle; they are taken in rising order */
} source;

static float height_over_ground(const nmti_scene *scene, nmti_vec3 point)
{
    return nmti_dot(point, scene->up) - scene->ground_level;
}

/* Blinn, "Me and My (Fake) Shadow" (1988). Clipping removes what is higher than the light. */
static nmti_clip_point shadow_of(const source *s, const nmti_view *view, nmti_vec3 point)
{
    float rise = height_over_ground(s->scene, point) / height_over_ground(s->scene, *s->light);
    return nmti_clip_point_of(view, nmti_sub(point, nmti_scale(*s->light, rise)), 1 - rise);
}

NMTI_INLINE bool add_triangle(nmti_drawing *drawing, source *s, size_t triangle)
{
    s->object = nmti_object_from(s->object, triangle);
    nmti_corners c = nmti_object_corners(s->scene, s->object, triangle);
    nmti_clip_point corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = s->light ? shadow_of(s, &drawing->view, c.at[i])
                              : nmti_clip_point_of(&drawing->view, c.at[i], 1);
    return nmti_drawing_add(drawing, corners, (int32_t)triangle);
}

/* The samples of a whole picture. */
typedef struct depth_buffer {
    nmti_drawing batch;
    size_t pitch, samples;
    float *inverse_depth;
    /* May be NULL. The nearest triangle's tag, as -1 - tag, which leaves the positive numbers for
     * nmti_draw_nearest(). 0 where there is none. */
    int32_t *nearest;
} depth_buffer;

static void draw_strips(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const depth_buffer *b = self;
    nmti_draw_nearest_fn *draw = NMTI_CHOOSE(nmti_draw_nearest);
    for (uint32_t number = (uint32_t)begin; number < end; number++) {
        const size_t *starts = b->batch.strips.starts + number;
        if (starts[0] == starts[1])
            continue;
        nmti_interval rows = nmti_strip_rows(&b->batch, number);
        size_t first = (size_t)rows.first * b->pitch;
        int32_t *seen = b->nearest ? b->nearest + first : NULL;
        draw(&b->batch, &(nmti_strip){number, b->pitch, b->inverse_depth + first, seen});
        const uint32_t *items = b->batch.strips.items + starts[0];
        for (size_t i = 0; seen && i < (size_t)(rows.end - rows.first) * b->pitch; i++)
            if (seen[i] > 0)
                seen[i] = -1 - b->batch.triangles[items[seen[i] - 1]].tag;
    }
}

/* Draws with the task, view and sampling of `like`. */
static bool fill_buffer(depth_buffer *b, const nmti_drawing *like, source s, size_t count,
                        bool tags)
{
    nmti_task *task = like->task;
    uint64_t rows = (uint64_t)like->view.height * (uint32_t)like->sampling->count;
    *b = (depth_buffer){.batch = *like, .pitch = nmti_plane_pitch(like->view.width)};
    b->inverse_depth = nmti_zalloc(task, rows * b->pitch, sizeof *b->inverse_depth);
    b->nearest = tags ? nmti_zalloc(task, rows * b->pitch, sizeof *b->nearest) : NULL;
    if (!b->inverse_depth || (tags && !b->nearest))
        return false;
    b->samples = (size_t)rows * b->pitch;
    size_t batch = NMTI_MAX(SMALLEST_BATCH, b->samples / SAMPLES_PER_BATCHED_TRIANGLE);
    size_t strips = (like->view.height + NMTI_STRIP_ROWS - 1) / NMTI_STRIP_ROWS;
    for (size_t triangle = 0; triangle < count;) {
        b->batch.count = 0;
        for (size_t end = NMTI_MIN(triangle + batch, count); triangle < end; triangle++)
            if (!add_triangle(&b->batch, &s, triangle))
                return false;
        if (!nmti_drawing_sort(&b->batch) ||
            !nmti_parallel_for(task, strips, STRIPS_AT_ONCE, draw_strips, b))
            return false;
        nmti_bins_release(task, &b->batch.strips);
    }
    nmti_drawing_release(&b->batch);
    return true;
}

float *nmti_draw_depth(nmti_task *task, const nmti_scene *scene, const nmti_view *view)
{
    nmti_sampling centres = nmti_sampling_of(1);
    nmti_drawing like;
    nmti_drawing_begin(&like, task, view, &centres);
    depth_buffer b;
    return fill_buffer(&b, &like, (source){scene, NULL, scene->objects}, scene->model_triangles,
                       false)
               ? b.inverse_depth
               : NULL;
}

/* A bit for each triangle. */
static uint8_t *find_visible(const nmti_drawing *drawing, source s, size_t count)
{
    uint8_t *visible = nmti_zalloc(drawing->task, count / 8 + 1, 1);
    depth_buffer b;
    if (!visible || !fill_buffer(&b, drawing, s, count, true))
        return NULL;
    for (size_t i = 0; i < b.samples; i++)
        if (b.nearest[i]) {
            uint32_t tag = (uint32_t)(-1 - b.nearest[i]);
            visible[tag / 8] |= 1 << tag % 8;
        }
    nmti_free(drawing->task, b.inverse_depth);
    nmti_free(drawing->task, b.nearest);
    return visible;
}

bool nmti_drawing_of_scene(nmti_drawing *drawing, const nmti_scene *scene, size_t count,
                           const nmti_vec3 *light)
{
    if (light && !(height_over_ground(scene, *light) > 0))
        count = 0;
    source s = {scene, light, scene->objects};
    uint64_t samples =
        (uint64_t)drawing->view.width * drawing->view.height * (uint32_t)drawing->sampling->count;
    uint8_t *visible = NULL;
    if (count > NMTI_MAX(MOST_UNCULLED_TRIANGLES, samples) &&
        !(visible = find_visible(drawing, s, count)))
        return false;
    for (size_t triangle = 0; triangle < count; triangle++)
        if ((!visible || visible[triangle / 8] >> triangle % 8 & 1) &&
            !add_triangle(drawing, &s, triangle))
            return false;
    nmti_free(drawing->task, visible);
    return nmti_drawing_sort(drawing);
}
