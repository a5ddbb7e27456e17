#include "normal/tiling.h"

#include "image/samples.h"

#include <math.h>

#define MOST_LINES 256

/* Steps compared on each side of the seam: enough to include the edge of a JPEG block. */
#define NEARBY_STEPS 8

/* A ramp three texels long has a seam of two steps. */
#define SIZE_MARGIN 1.8

/* Signed sums cancel, so they vary more. They show a slope under grain that hides its size. */
#define RISE_MARGIN 4.0

/* A groove's walls are this much steeper than the surface, and its steepest step is about this
 * much larger than the two beside it together. */
#define GROOVE_CONTRAST 3.0
#define GROOVE_PEAK 2.0

/* The number of steps in which an axis is crossed, to see how much it rises and falls. */
#define STRIDES 7

/* Two repeats could be one cliff. Most larger counts are multiples of one of these. */
#define FEWEST_REPEATS 3
#define MOST_REPEATS 7

/* A larger one, or NaN, leads into a hole: terrain marks those with the largest float. */
#define LARGEST_STEP 1e30

typedef struct axis {
    const nmti_image *image;
    bool is_down;
    uint32_t length, lines;
    nmti_unpack_row_fn *unpack;
} axis;

/* For each channel, means over the lines of a step's magnitude and of its signed value. */
typedef struct step {
    double size[4], rise[4];
} step;

static void load_texel(const axis *a, uint32_t along, uint32_t line, float texel[4])
{
    nmti_layout layout = a->image->layout;
    const uint8_t *row = nmti_image_row(a->image, a->is_down ? along : line);
    size_t x = a->is_down ? line : along;
    if (layout.planar) {
        for (uint32_t c = 0; c < layout.channels; c++)
            texel[c] = ((const float *)row)[c * nmti_plane_pitch(layout.width) + x];
    } else {
        layout.width = 1;
        a->unpack(layout, NMTI_UNIT, row + x * nmti_texel_size(layout), texel, 1);
    }
}

static step step_between(const axis *a, uint32_t from, uint32_t to)
{
    step mean = {{0}, {0}};
    uint32_t count = NMTI_MIN(a->lines, MOST_LINES);
    for (uint32_t i = 0; i < count; i++) {
        /* Staggered, so that the lines do not line up with a pattern. */
        uint32_t line = i * a->lines / count + i % (a->lines / count);
        float before[4] = {0}, after[4] = {0};
        load_texel(a, from, line, before);
        load_texel(a, to, line, after);
        for (int c = 0; c < 4; c++) {
            double change = (double)after[c] - before[c];
            change = fabs(change) < LARGEST_STEP ? change : 0;
            mean.size[c] += fabs(change) / count;
            mean.rise[c] += change / count;
        }
    }
    return mean;
}

/* Position 0 is the seam. */
static step step_into(const axis *a, uint32_t position)
{
    return step_between(a, (position ? position : a->length) - 1, position);
}

/* Rounding alone can make a step of one level at the seam. But an axis that does nothing except
 * climb that one level is a gentle slope. */
static double step_from_rounding(const axis *a, const step *seam)
{
    double surplus = 0;
    for (uint32_t i = 0, last = a->length - 1; i < STRIDES; i++) {
        step stride = step_between(a, last * i / STRIDES, last * (i + 1) / STRIDES);
        for (int c = 0; c < 4; c++)
            surplus += stride.size[c] - SIZE_MARGIN * seam->size[c] / STRIDES;
    }
    return surplus > 0 ? 1.01 / (a->image->layout.type == NMT_U8 ? UINT8_MAX : UINT16_MAX) : 0;
}

static bool is_like(const step *seam, const step *usual, double level)
{
    for (int c = 0; c < 4; c++)
        if (seam->size[c] > fmax(SIZE_MARGIN * usual->size[c], level) ||
            fabs(seam->rise[c]) > fmax(RISE_MARGIN * fabs(usual->rise[c]), level))
            return false;
    return true;
}

static step largest_step_nearby(const axis *a)
{
    step largest = {{0}, {0}};
    for (uint32_t distance = 1; distance <= NEARBY_STEPS && distance < a->length; distance++) {
        step first = step_into(a, distance), last = step_into(a, a->length - distance);
        for (int c = 0; c < 4; c++) {
            largest.size[c] = fmax(largest.size[c], fmax(first.size[c], last.size[c]));
            largest.rise[c] = fmax(largest.rise[c], fmax(fabs(first.rise[c]), fabs(last.rise[c])));
        }
    }
    return largest;
}

/* Tiles and boards often have a joint on the seam. It is steep on both sides, as a cut is not. */
static void allow_for_groove(const axis *a, step *usual)
{
    if (a->length < NEARBY_STEPS * NEARBY_STEPS)
        return;
    step walls[2] = {step_into(a, 1), step_into(a, a->length - 1)};
    step surface[2] = {step_into(a, NEARBY_STEPS), step_into(a, a->length - NEARBY_STEPS)};
    for (int c = 0; c < 4; c++) {
        if (walls[0].size[c] > GROOVE_CONTRAST * surface[0].size[c] &&
            walls[1].size[c] > GROOVE_CONTRAST * surface[1].size[c]) {
            double peak = GROOVE_PEAK * (walls[0].size[c] + walls[1].size[c]);
            usual->size[c] = usual->rise[c] = fmax(usual->size[c], peak);
        }
    }
}

/* Checks and planks have a hard edge at the seam, and at each repeat. */
static bool seam_recurs(const axis *a, const step *seam, double level, uint32_t repeats)
{
    bool recurs = a->length % repeats == 0;
    for (uint32_t i = 1; recurs && i < repeats; i++) {
        step inner = step_into(a, a->length / repeats * i);
        recurs = is_like(seam, &inner, level);
    }
    return recurs;
}

static bool axis_tiles(const axis *a)
{
    if (a->length < 3)
        return false;
    step seam = step_into(a, 0), nearby = largest_step_nearby(a);
    allow_for_groove(a, &nearby);
    double level = step_from_rounding(a, &seam);
    bool tiles = is_like(&seam, &nearby, level);
    for (uint32_t repeats = FEWEST_REPEATS; !tiles && repeats <= MOST_REPEATS; repeats++)
        tiles = seam_recurs(a, &seam, level, repeats);
    return tiles;
}

nmti_tiling nmti_image_tiling(const nmti_image *image)
{
    uint32_t width = image->layout.width, height = image->layout.height;
    nmti_unpack_row_fn *unpack = nmti_choose_unpack_row();
    return (nmti_tiling){axis_tiles(&(axis){image, false, width, height, unpack}),
                         axis_tiles(&(axis){image, true, height, width, unpack})};
}

void nmti_choose_edges(nmti_task *task, nmti_tiling tiling, nmt_edge edges[2])
{
    static const char *const decisions[2][2] = {
        {"does not tile, so its edges are clamped", "tiles down only, so top and bottom wrap"},
        {"tiles across only, so left and right wrap", "tiles, so its edges wrap"}};
    edges[0] = tiling.across ? NMT_EDGE_WRAP : NMT_EDGE_CLAMP;
    edges[1] = tiling.down ? NMT_EDGE_WRAP : NMT_EDGE_CLAMP;
    nmti_note(task, "the image %s", decisions[tiling.across][tiling.down]);
}
