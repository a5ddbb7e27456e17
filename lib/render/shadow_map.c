#include "base/threads.h"
#include "render/shadow.h"

#define TEXELS_PER_PIXEL 1.25f
#define SMALLEST_SIDE 512u
#define LARGEST_SIDE 4096u
#define BORDER (NMTI_WIDEST_BLUR + 4) /* texels around the part of a view that is looked up */
#define STRIPS_AT_ONCE 8

#define CLOSE 1.5f         /* a light nearer to the scene's centre gets six views */
#define LIGHT_RADIUS 0.02f /* over its distance from that centre */
#define GOLDEN_ANGLE 2.399963229728653

typedef struct depth_job {
    const nmti_drawing *drawing;
    float *inverse_depth;
    size_t pitch;
} depth_job;

/* Vogel, "A better way to construct the sunflower head" (1979). The first tap is the centre. */
static void spread_over_disc(nmti_vec2 *taps, int count)
{
    for (int i = 0; i < count; i++) {
        double radius = sqrt(i / (count - 1.0));
        taps[i] = (nmti_vec2){(float)(radius * cos(i * GOLDEN_ANGLE)),
                              (float)(radius * sin(i * GOLDEN_ANGLE))};
    }
}

static void draw_strips(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const depth_job *job = self;
    nmti_draw_nearest_fn *draw = NMTI_CHOOSE(nmti_draw_nearest);
    for (size_t strip = begin; strip < end; strip++)
        draw(job->drawing,
             &(nmti_strip){(uint32_t)strip, job->pitch,
                           job->inverse_depth + strip * NMTI_STRIP_ROWS * job->pitch, NULL});
}

static float *draw_view(nmti_task *task, const nmti_scene *scene, const nmti_view *view,
                        size_t pitch)
{
    nmti_sampling centres = nmti_sampling_of(1);
    nmti_drawing drawing;
    nmti_drawing_begin(&drawing, task, view, &centres);
    depth_job job = {&drawing, nmti_zalloc(task, view->height * pitch, sizeof(float)), pitch};
    size_t strips = (view->height + NMTI_STRIP_ROWS - 1) / NMTI_STRIP_ROWS;
    if (!job.inverse_depth || !nmti_drawing_of_scene(&drawing, scene, scene->model_triangles) ||
        !nmti_parallel_for(task, strips, STRIPS_AT_ONCE, draw_strips, &job))
        return NULL;
    nmti_drawing_release(&drawing);
    return job.inverse_depth;
}

/* The tangent of half the angle that the model takes up. */
static float spread_of(const nmti_scene *scene, const nmti_view *view)
{
    float spread = 0;
    for (size_t i = 0; i < scene->model_vertices; i++) {
        nmti_vec3 p = nmti_view_parts(view, nmti_sub(scene->positions[i], view->eye));
        spread = NMTI_MAX(spread, NMTI_MAX(fabsf(p.x), fabsf(p.y)) / p.z);
    }
    return fmaxf(spread, 1e-6f);
}

bool nmti_shadow_map_build(nmti_task *task, const nmti_scene *scene, const nmti_view *camera,
                           nmti_vec3 light, nmti_shadow_map *map)
{
    static const nmti_vec3 axes[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                     {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    uint32_t side = (uint32_t)(TEXELS_PER_PIXEL * (float)NMTI_MAX(camera->width, camera->height));
    side = NMTI_MIN(NMTI_MAX(side, SMALLEST_SIDE), LARGEST_SIDE);
    bool close = nmti_length(light) < CLOSE;
    map->view_count = close ? NMTI_COUNT(axes) : 1;
    map->pitch = nmti_plane_pitch(side);
    for (int i = 0; i < map->view_count; i++) {
        nmti_view *view = &map->views[i];
        *view = (nmti_view){.eye = light, .width = side, .height = side};
        nmti_view_aim(view, close ? axes[i] : nmti_scale(light, -1), scene->up);
        view->focal = (0.5f * (float)side - BORDER) / (close ? 1 : spread_of(scene, view));
        map->inverse_depth[i] = draw_view(task, scene, view, map->pitch);
        if (!map->inverse_depth[i])
            return false;
    }
    map->softness = map->views[0].focal * LIGHT_RADIUS * fmaxf(nmti_length(light), 1);
    spread_over_disc(map->search, NMTI_SEARCH_TAPS);
    spread_over_disc(map->blur, NMTI_BLUR_TAPS);
    return true;
}
