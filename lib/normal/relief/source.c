/* How a map is to be read: which value is flat, and which edges wrap. */
#include "normal/relief/relief.h"
#include "normal/tiling.h"

#define SURVEYED_TEXELS 1024
#define HALF_STEP (1.0f / UINT8_MAX)
#define LEAST_TILT 0.02

/* What some texels from all over the map say about X, or about Y. */
typedef struct axis_survey {
    double count, sum, squares;
    double near_zero[2]; /* those that have the 8-bit value just below zero, and just above */
} axis_survey;

static void survey(const nmti_held_map *map, axis_survey axes[2])
{
    nmti_layout layout = map->image.layout;
    /* The steps are no simple fractions, so that they do not keep time with a pattern. */
    for (int i = 0; i < SURVEYED_TEXELS; i++) {
        nmti_vec3 v = nmti_held_map_texel(map, (uint32_t)(fmod(i * 0.7548776662, 1) * layout.width),
                                          (uint32_t)(fmod(i * 0.5698402910, 1) * layout.height));
        for (axis_survey *a = axes; a < axes + 2 && nmti_holds_normal(v); a++) {
            float value = a == axes ? v.x : v.y;
            a->count++;
            a->sum += value;
            a->squares += value * value;
            a->near_zero[value > 0] += fabsf(fabsf(value) / HALF_STEP - 1) < 0.1f;
        }
    }
}

/* Eight bits cannot hold zero. Taken as it is, a flat floor of 128 would rise by one in 255. */
static float value_of_flat(axis_survey a)
{
    bool above = a.near_zero[1] > a.near_zero[0];
    bool is_floor =
        a.near_zero[above] > a.count / 4 && a.near_zero[above] > 4 * a.near_zero[!above];
    return !is_floor ? 0 : above ? HALF_STEP : -HALF_STEP;
}

/* The normals of a slanted plane tile, but its heights do not. */
static bool is_slanted(axis_survey a)
{
    return fabs(a.sum) > LEAST_TILT * a.count && 2 * a.sum * a.sum > a.squares * a.count;
}

/* Background on both sides is no sign of tiling. */
static bool has_normals_at_seam(const nmti_held_map *map, bool down)
{
    nmti_layout layout = map->image.layout;
    uint32_t length = down ? layout.width : layout.height;
    for (uint32_t i = 0; i < length; i++)
        if (nmti_holds_normal(nmti_held_map_texel(map, down ? i : 0, down ? 0 : i)))
            return true;
    return false;
}

void nmti_settle_source(nmti_relief_source *source, nmt_edge edge)
{
    axis_survey axes[2] = {0};
    survey(&source->map, axes);
    source->flat = (nmti_vec2){value_of_flat(axes[0]), value_of_flat(axes[1])};
    source->edges[0] = source->edges[1] = edge;
    if (edge != NMT_EDGE_AUTO)
        return;
    nmti_tiling tiling = nmti_image_tiling(&source->map.image);
    tiling.across &= !is_slanted(axes[0]) && has_normals_at_seam(&source->map, false);
    tiling.down &= !is_slanted(axes[1]) && has_normals_at_seam(&source->map, true);
    nmti_choose_edges(source->task, tiling, source->edges);
}
