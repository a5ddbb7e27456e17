#include "render/shadow.h"
#include "render/visibility.h"

#define TEXELS_PER_PIXEL 1.25f
#define SMALLEST_SIDE 512u
#define LARGEST_SIDE 4096u
#define BORDER (NMTI_WIDEST_BLUR + 4) /* texels around the part of a view that is looked up */

#define CLOSE 1.5f         /* a light nearer to the scene's centre gets six views */
#define LIGHT_RADIUS 0.02f /* over its distance from that centre */
#define GOLDEN_ANGLE 2.399963229728653

/* Vogel, "A better way to construct the sunflower head" (1979). The first tap is the centre. */
static void spread_over_disc(nmti_vec2 *taps, int count)
{
    for (int i = 0; i < count; i++) {
        double radius = sqrt(i / (count - 1.0));
        taps[i] = (nmti_vec2){(float)(radius * cos(i * GOLDEN_ANGLE)),
                              (float)(radius * sin(i * GOLDEN_ANGLE))};
    }
}

/* The tangent of half the angle that the model takes up. */
static float spread_of(const nmti_scene *scene, const nmti_view *view)
{
    float spread = 0;
    for (nmti_vertex_cursor at = {0}; nmti_next_vertex(scene, &at);) {
        nmti_vec3 p = nmti_view_parts(
            view, nmti_sub(nmti_object_point(scene, at.object, at.vertex), view->eye));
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
        map->inverse_depth[i] = nmti_draw_depth(task, scene, view);
        if (!map->inverse_depth[i])
            return false;
    }
    map->softness = map->views[0].focal * LIGHT_RADIUS * fmaxf(nmti_length(light), 1);
    spread_over_disc(map->search, NMTI_SEARCH_TAPS);
    spread_over_disc(map->blur, NMTI_BLUR_TAPS);
    return true;
}
