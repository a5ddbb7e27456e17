#include "normal/heights_kernels.h"

#include "base/simd.h"
#include "image/half.h"

/* A slope that is vertical in effect, and still finite when squared. */
#define STEEPEST 1e18f

NMTI_INLINE float height_or_hole(float sample, float base)
{
    return fabsf(sample) < NMTI_LARGEST_HEIGHT ? sample - base : NAN;
}

void NMTI_KERNEL(nmti_load_heights)(const nmti_heights *heights, uint32_t y, float *restrict row)
{
    const void *samples = nmti_image_row(&heights->image, y);
    size_t width = heights->image.layout.width;
    float base = heights->base;
    switch (heights->image.layout.type) {
    case NMT_U8:
        for (size_t x = 0; x < width; x++)
            row[x] = ((const uint8_t *)samples)[x];
        break;
    case NMT_U16:
        for (size_t x = 0; x < width; x++)
            row[x] = ((const uint16_t *)samples)[x];
        break;
    case NMT_F16:
        for (size_t x = 0; x < width; x++)
            row[x] = height_or_hole(nmti_float_from_half(((const uint16_t *)samples)[x]), base);
        break;
    default:
        for (size_t x = 0; x < width; x++)
            row[x] = height_or_hole(((const float *)samples)[x], base);
    }
}

static void survey_plane(const float *plane, size_t width, nmti_extent *extent)
{
    f32x8 low = f32x8_splat(extent->low), high = f32x8_splat(extent->high);
    i32x8 all_known = i32x8_splat(-1);
    for (size_t x = 0; x < width; x += NMTI_LANES) {
        f32x8 v = f32x8_load(plane + x);
        i32x8 known = NMTI_LESS(f32x8_abs(v), NMTI_LARGEST_HEIGHT);
        low = f32x8_min(f32x8_select(known, v, low), low);
        high = f32x8_max(f32x8_select(known, v, high), high);
        all_known &= known;
    }
    for (int i = 0; i < NMTI_LANES; i++)
        nmti_extent_widen(extent, (nmti_extent){low[i], high[i], !all_known[i]});
}

static float widest_tint(const float *planes, size_t pitch, size_t width, float so_far)
{
    f32x8 tint = f32x8_splat(so_far);
    for (size_t x = 0; x < width; x += NMTI_LANES) {
        f32x8 green = f32x8_load(planes + pitch + x);
        tint = f32x8_max(f32x8_abs(f32x8_load(planes + x) - green), tint);
        tint = f32x8_max(f32x8_abs(f32x8_load(planes + 2 * pitch + x) - green), tint);
    }
    for (int i = 0; i < NMTI_LANES; i++)
        so_far = NMTI_MAX(so_far, tint[i]);
    return so_far;
}

void NMTI_KERNEL(nmti_survey_channels)(nmti_layout layout, float *planes,
                                       nmti_channel_survey *survey)
{
    size_t pitch = nmti_plane_pitch(layout.width);
    for (uint32_t c = 0; c < layout.channels; c++) {
        float *plane = planes + c * pitch;
        f32x8_store(plane + layout.width, f32x8_splat(plane[0]));
        survey_plane(plane, layout.width, &survey->channels[c]);
    }
    if (layout.channels > 2)
        survey->tint = widest_tint(planes, pitch, layout.width, survey->tint);
}

/* Differences are taken before they are summed, which loses nothing however high the ground is.
 * Rows run downward, so below less above is +Y. */
static void sum_differences(nmti_stencil k, float *const rows[3], nmti_vectors out)
{
    const float *above = rows[0], *here = rows[1], *below = rows[2];
    NMTI_INDEPENDENT
    for (ptrdiff_t x = 0; x < (ptrdiff_t)out.width; x++) {
        out.x[x] = k.side * ((above[x - 1] - above[x + 1]) + (below[x - 1] - below[x + 1])) +
                   k.middle * (here[x - 1] - here[x + 1]);
        out.y[x] = k.side * ((below[x - 1] - above[x - 1]) + (below[x + 1] - above[x + 1])) +
                   k.middle * (below[x] - above[x]);
    }
}

/* `first - last`, from whichever of three heights in line are not holes. */
static float difference_among_holes(float first, float middle, float last)
{
    if (isnan(middle) || (isnan(first) && isnan(last)))
        return 0;
    return isnan(first) ? 2 * (middle - last) : isnan(last) ? 2 * (first - middle) : first - last;
}

static void redo_around_holes(nmti_stencil k, float *const rows[3], nmti_vectors out)
{
    const float *above = rows[0], *here = rows[1], *below = rows[2];
    float weight = 2 * k.side + k.middle;
    for (ptrdiff_t x = 0; x < (ptrdiff_t)out.width; x++) {
        if (isnan(out.x[x] + out.y[x] + here[x])) {
            out.x[x] = weight * difference_among_holes(here[x - 1], here[x], here[x + 1]);
            out.y[x] = weight * difference_among_holes(below[x], here[x], above[x]);
        }
    }
}

NMTI_INLINE float limited(float slope)
{
    slope = slope < STEEPEST ? slope : STEEPEST;
    return slope > -STEEPEST ? slope : -STEEPEST;
}

void NMTI_KERNEL(nmti_normals_of_row)(nmti_stencil stencil, float *const rows[3], nmti_vectors out)
{
    sum_differences(stencil, rows, out);
    if (stencil.has_holes)
        redo_around_holes(stencil, rows, out);
    NMTI_INDEPENDENT
    for (size_t i = 0; i < out.width; i++) {
        float x = limited(out.x[i] * stencil.gain), y = limited(out.y[i] * stencil.gain);
        float z = 1 / sqrtf(x * x + y * y + 1);
        out.x[i] = x * z, out.y[i] = y * z, out.z[i] = z;
    }
}
