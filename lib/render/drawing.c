#include "render/drawing.h"

#define NEAR_DEPTH 1e-5
#define MARGIN 1.0 /* pixels around the picture, so that no cut edge passes through a sample */
#define GOLDEN_FRACTION 0.6180339887498949

enum {
    NEAR,
    BEYOND_INFINITY, /* where a vertex above a light casts its shadow */
    LEFT,
    RIGHT,
    TOP,
    BOTTOM,
    PLANE_COUNT
};

/* Rounding may leave a polygon slightly concave, so a plane can add more than one corner. */
#define MOST_CORNERS (3 + 2 * PLANE_COUNT)

typedef struct polygon {
    nmti_clip_point corners[MOST_CORNERS];
    int count;
} polygon;

static double golden_place(int sample)
{
    return fmod(0.5 + sample * GOLDEN_FRACTION, 1);
}

/* Columns are taken in the order of the golden ratio's multiples, which spreads any count well. */
nmti_sampling nmti_sampling_of(int count)
{
    nmti_sampling sampling = {.count = count};
    for (int row = 0; row < count; row++) {
        int column = 0;
        for (int other = 0; other < count; other++)
            column += golden_place(other) < golden_place(row);
        sampling.offsets[row] = (nmti_vec2){((float)column + 0.5f) / (float)count - 0.5f,
                                            ((float)row + 0.5f) / (float)count - 0.5f};
    }
    return sampling;
}

void nmti_drawing_begin(nmti_drawing *drawing, nmti_task *task, const nmti_view *view,
                        const nmti_sampling *sampling)
{
    *drawing = (nmti_drawing){.task = task, .view = *view, .sampling = sampling};
}

/* Negative outside the plane. */
NMTI_INLINE double inside_by(const nmti_view *view, int plane, nmti_clip_point p)
{
    return plane == NEAR              ? p.depth - NEAR_DEPTH * p.weight
           : plane == BEYOND_INFINITY ? p.weight
           : plane == LEFT            ? MARGIN * p.depth + p.x
           : plane == RIGHT           ? (view->width + MARGIN) * p.depth - p.x
           : plane == TOP             ? MARGIN * p.depth + p.y
                                      : (view->height + MARGIN) * p.depth - p.y;
}

NMTI_INLINE unsigned planes_outside(const nmti_view *view, nmti_clip_point p)
{
    unsigned planes = 0;
#pragma GCC unroll 6
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        planes |= (unsigned)(inside_by(view, plane, p) < 0) << plane;
    return planes;
}

/* Always from the inner end, so that both triangles on an edge get the same point. */
static nmti_clip_point crossing(const nmti_view *view, int plane, nmti_clip_point in,
                                nmti_clip_point out)
{
    double t = inside_by(view, plane, in);
    t /= t - inside_by(view, plane, out);
    return (nmti_clip_point){in.x + t * (out.x - in.x), in.y + t * (out.y - in.y),
                             in.depth + t * (out.depth - in.depth),
                             in.weight + t * (out.weight - in.weight)};
}

/* Sutherland and Hodgman, "Reentrant Polygon Clipping" (1974). */
static polygon cut(const nmti_view *view, int plane, const polygon *whole)
{
    polygon kept = {.count = 0};
    for (int i = 0; i < whole->count && kept.count + 2 <= MOST_CORNERS; i++) {
        nmti_clip_point a = whole->corners[i], b = whole->corners[(i + 1) % whole->count];
        bool a_in = inside_by(view, plane, a) >= 0, b_in = inside_by(view, plane, b) >= 0;
        if (a_in)
            kept.corners[kept.count++] = a;
        if (a_in != b_in)
            kept.corners[kept.count++] = crossing(view, plane, a_in ? a : b, a_in ? b : a);
    }
    return kept;
}

static bool keep(nmti_drawing *drawing, const nmti_clip_point corners[3], int32_t tag)
{
    if (drawing->count == drawing->capacity) {
        drawing->triangles = nmti_reserve(drawing->task, drawing->triangles, &drawing->capacity,
                                          drawing->count + 1, sizeof *drawing->triangles);
        if (!drawing->triangles)
            return false;
    }
    nmti_projected *projected = &drawing->triangles[drawing->count++];
    projected->tag = tag;
    for (int i = 0; i < 3; i++) {
        double k = 1 / corners[i].depth;
        projected->corners[i] = (nmti_vec3){(float)(corners[i].x * k),
                                            (float)(corners[i].y * k * drawing->sampling->count),
                                            (float)(corners[i].weight * k)};
    }
    return true;
}

static bool keep_clipped(nmti_drawing *drawing, const nmti_clip_point corners[3], int32_t tag)
{
    polygon p = {{corners[0], corners[1], corners[2]}, 3};
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        p = cut(&drawing->view, plane, &p);
    for (int i = 2; i < p.count; i++)
        if (!keep(drawing, (nmti_clip_point[]){p.corners[0], p.corners[i - 1], p.corners[i]}, tag))
            return false;
    return true;
}

bool nmti_drawing_add(nmti_drawing *drawing, const nmti_clip_point corners[3], int32_t tag)
{
    unsigned a = planes_outside(&drawing->view, corners[0]);
    unsigned b = planes_outside(&drawing->view, corners[1]);
    unsigned c = planes_outside(&drawing->view, corners[2]);
    if (a & b & c)
        return true;
    return a | b | c ? keep_clipped(drawing, corners, tag) : keep(drawing, corners, tag);
}

bool nmti_drawing_sort(nmti_drawing *drawing)
{
    uint32_t samples = (uint32_t)drawing->sampling->count, height = drawing->view.height * samples;
    nmti_interval *rows = nmti_alloc(drawing->task, drawing->count, sizeof *rows);
    if (!rows)
        return false;
    for (size_t i = 0; i < drawing->count; i++) {
        const nmti_vec3 *c = drawing->triangles[i].corners;
        rows[i] = nmti_triangle_rows((nmti_point[]){{0, c[0].y}, {0, c[1].y}, {0, c[2].y}},
                                     (nmti_interval){0, (int32_t)height});
    }
    if (!nmti_bins_build(drawing->task, rows, drawing->count, height, NMTI_STRIP_ROWS * samples,
                         &drawing->strips))
        return false;
    nmti_free(drawing->task, rows);
    const size_t *starts = drawing->strips.starts;
    for (uint32_t strip = 0; strip * NMTI_STRIP_ROWS < drawing->view.height; strip++)
        drawing->fullest_strip =
            NMTI_MAX(drawing->fullest_strip, starts[strip + 1] - starts[strip]);
    return true;
}

void nmti_drawing_release(nmti_drawing *drawing)
{
    nmti_free(drawing->task, drawing->triangles);
    nmti_bins_release(drawing->task, &drawing->strips);
}
