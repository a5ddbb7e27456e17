#include "image/resample.h"

#include "image/resample_kernels.h"

#include <math.h>
#include <string.h>

#define CUBIC_RADIUS 2

/* Rows being summed at once when shrinking, or being read at once when growing. */
#define RING_ROWS (2 * CUBIC_RADIUS + 1)

/* Neighbouring bands load some rows twice. */
#define FEWEST_BAND_ROWS 32

typedef struct resampler {
    nmti_resampling how;
    nmti_layout from, to;
    uint32_t planes; /* that are filtered: the channels, and any weight */
    nmti_filter across, down;
    size_t margin;               /* floats before and after each plane of a source row */
    size_t from_pitch, to_pitch; /* floats from one plane to the next */
    size_t ring_row;             /* floats in each row of the ring */
    nmti_unpack_row_fn *unpack;
    nmti_filter_row_fn *filter_row;
    nmti_add_row_fn *add_row;
} resampler;

/* One thread's scratch. */
typedef struct rows {
    float *loaded, *filtered, *ring;
} rows;

static double catmull_rom(double distance)
{
    double d = fabs(distance);
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2 : 0;
}

/* How much of a texel at this distance lies within a box that is `scale` texels wide. */
static double box(double distance, double scale)
{
    return fmax(fmin((scale + 1) / 2 - fabs(distance), 1), 0);
}

static size_t round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

static bool plan_filter(nmti_task *task, nmti_filter_shape shape, uint32_t inputs, uint32_t outputs,
                        nmti_filter *filter)
{
    double ratio = (double)inputs / outputs, scale = fmax(ratio, 1);
    bool cubic = shape == NMTI_FILTER_CUBIC, aligned = !cubic && inputs % outputs == 0;
    double radius = cubic ? CUBIC_RADIUS * scale : (scale + 1) / 2;
    uint32_t taps = aligned ? inputs / outputs : (uint32_t)ceil(2 * radius);
    size_t pitch = round_up(taps, NMTI_FILTER_GROUP), room = round_up(outputs, NMTI_FILTER_GROUP);
    *filter = (nmti_filter){outputs, taps, pitch, nmti_zalloc(task, room, sizeof(int32_t)),
                            nmti_zalloc(task, room, pitch * sizeof(float))};
    if (!filter->first || !filter->weights)
        return false;
    for (uint32_t i = 0; i < outputs; i++) {
        double centre = (i + 0.5) * ratio - 0.5, total = 0;
        double first = floor(centre - radius) + 1;
        filter->first[i] = (int32_t)first;
        float *weights = filter->weights + i * pitch;
        for (uint32_t tap = 0; tap < taps; tap++) {
            double distance = first + tap - centre;
            total += weights[tap] =
                (float)(cubic ? catmull_rom(distance / scale) : box(distance, scale));
        }
        for (uint32_t tap = 0; tap < taps; tap++)
            weights[tap] = (float)(weights[tap] / total);
    }
    return true;
}

/* The texel that stands for a position past an edge. */
static int32_t within(int32_t position, uint32_t length, bool wrap)
{
    int32_t period = (int32_t)NMTI_MAX(length, 1) * (wrap ? 1 : 2),
            at = (position % period + period) % period;
    return at < (int32_t)length ? at : period - 1 - at;
}

static void load_row(const resampler *r, int32_t y, float *planes, size_t pitch)
{
    const nmti_resampling *how = &r->how;
    y = within(y, r->from.height, how->wrap.down);
    r->unpack(r->from, how->range, nmti_image_row(&how->image, (uint32_t)y), planes, pitch);
    if (how->premultiply)
        how->premultiply((nmti_planar_row){planes, pitch, r->from.width, r->from.channels});
}

static void filter_across(const resampler *r, float *from, float *to)
{
    int32_t width = (int32_t)r->from.width;
    int32_t end = r->across.first[r->across.outputs - 1] + (int32_t)r->across.pitch;
    for (size_t c = 0; c < r->planes; c++) {
        float *plane = from + c * r->from_pitch;
        for (int32_t x = r->across.first[0]; x < 0; x++)
            plane[x] = plane[within(x, (uint32_t)width, r->how.wrap.across)];
        for (int32_t x = width; x < end; x++)
            plane[x] = plane[within(x, (uint32_t)width, r->how.wrap.across)];
        r->filter_row(&r->across, plane, to + c * r->to_pitch);
    }
}

static void store_row(const resampler *r, float *planes, nmti_band *out, uint32_t y)
{
    nmti_planar_row sums = {planes, r->to_pitch, r->to.width, r->to.channels}, row = sums;
    row.first = (float *)nmti_band_row(out, y - out->y);
    if (r->how.unpremultiply)
        r->how.unpremultiply(sums, r->how.empty, row);
    else
        memcpy(row.first, planes, out->stride);
}

static float *ring_row(const resampler *r, rows scratch, int32_t number)
{
    return scratch.ring + (size_t)within(number, RING_ROWS, true) * r->ring_row;
}

/* Each source row is added to the few outputs that it touches, which are then filtered across. */
static void shrink_band(const resampler *r, rows scratch, nmti_band *out)
{
    const nmti_filter *down = &r->down;
    uint32_t oldest = out->y, end = out->y + out->rows;
    for (int32_t source = down->first[oldest]; oldest < end; source++) {
        load_row(r, source, scratch.loaded, r->from_pitch);
        for (uint32_t y = oldest; y < end && down->first[y] <= source; y++) {
            size_t tap = (size_t)(source - down->first[y]);
            float *sum = ring_row(r, scratch, (int32_t)y);
            for (size_t c = 0; c < r->planes; c++)
                r->add_row(sum + c * r->from_pitch, scratch.loaded + c * r->from_pitch,
                           down->weights[y * down->pitch + tap], r->from.width, tap == 0);
            if (tap + 1 == down->taps) {
                filter_across(r, sum, scratch.filtered);
                store_row(r, scratch.filtered, out, oldest++);
            }
        }
    }
}

/* Source rows are filtered across first, as there are fewer of them. */
static void grow_band(const resampler *r, rows scratch, nmti_band *out)
{
    const nmti_filter *down = &r->down;
    int32_t next = down->first[out->y];
    for (uint32_t y = out->y; y < out->y + out->rows; y++) {
        for (; next < down->first[y] + (int32_t)down->taps; next++) {
            load_row(r, next, scratch.loaded, r->from_pitch);
            filter_across(r, scratch.loaded, ring_row(r, scratch, next));
        }
        for (uint32_t tap = 0; tap < down->taps; tap++)
            r->add_row(scratch.filtered, ring_row(r, scratch, down->first[y] + (int32_t)tap),
                       down->weights[y * down->pitch + tap], r->ring_row, tap == 0);
        store_row(r, scratch.filtered, out, y);
    }
}

static void copy_band(const resampler *r, rows scratch, nmti_band *out)
{
    for (uint32_t y = out->y; y < out->y + out->rows; y++) {
        load_row(r, (int32_t)y, scratch.filtered, r->to_pitch);
        store_row(r, scratch.filtered, out, y);
    }
}

static bool shrinks(const resampler *r)
{
    return r->to.height < r->from.height;
}

static bool resample_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)in;
    const resampler *r = self;
    rows parts = {.filtered = scratch};
    parts.loaded = parts.filtered + r->planes * r->to_pitch + r->margin;
    parts.ring = parts.loaded + r->planes * r->from_pitch;
    bool same_size = r->from.width == r->to.width && r->from.height == r->to.height;
    (same_size ? copy_band : shrinks(r) ? shrink_band : grow_band)(r, parts, out);
    return true;
}

static resampler *new_resampler(nmti_task *task, const nmti_resampling *how, uint32_t width,
                                uint32_t height)
{
    nmti_layout from = how->image.layout;
    resampler *r = NMTI_NEW(task, resampler);
    if (!r || !plan_filter(task, how->shape, from.width, width, &r->across) ||
        !plan_filter(task, how->shape, from.height, height, &r->down))
        return NULL;
    r->how = *how;
    r->from = from;
    r->to = nmti_planar_layout(width, height, from.channels);
    r->planes = from.channels + (how->premultiply != NULL);
    r->margin = nmti_plane_pitch(r->across.taps / 2);
    r->from_pitch = nmti_plane_pitch(from.width) + 2 * r->margin;
    r->to_pitch = nmti_plane_pitch(width);
    r->ring_row = r->planes * (shrinks(r) ? r->from_pitch : r->to_pitch);
    r->unpack = nmti_choose_unpack_row();
    r->filter_row = NMTI_CHOOSE(nmti_filter_row);
    r->add_row = NMTI_CHOOSE(nmti_add_row);
    return r;
}

bool nmti_stream_resampled(nmti_stream *stream, nmti_task *task, const nmti_resampling *how,
                           uint32_t width, uint32_t height)
{
    resampler *r = new_resampler(task, how, width, height);
    if (!r)
        return false;
    size_t floats = r->planes * (r->from_pitch + r->to_pitch) + r->margin + RING_ROWS * r->ring_row;
    nmti_stream_begin(stream, task, r->to);
    if (how->shape == NMTI_FILTER_CUBIC)
        nmti_stream_align(stream, FEWEST_BAND_ROWS);
    return nmti_stream_add_yielding(
        stream,
        (nmti_step){.run = resample_band, .self = r, .scratch_size = floats * sizeof(float)},
        r->to);
}

/* nmti_stream_shrink() has no image to read from. It filters each band across as it passes, and
 * then adds the bands up in order. */
typedef struct shrinker {
    const resampler *resampler;
    const nmti_image *small;
    uint32_t oldest; /* the first output that still lacks a row */
} shrinker;

static bool narrow_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const resampler *r = ((const shrinker *)self)->resampler;
    float *finite = (float *)scratch + r->margin;
    for (uint32_t row = 0; row < in->rows; row++) {
        const float *from = (const float *)nmti_band_row(in, row);
        for (size_t c = 0; c < r->planes; c++, from += nmti_plane_pitch(r->from.width))
            for (size_t x = 0; x < r->from.width; x++)
                finite[c * r->from_pitch + x] = isfinite(from[x]) ? from[x] : 0;
        filter_across(r, finite, (float *)nmti_band_row(out, row));
    }
    return true;
}

static bool add_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    shrinker *s = self;
    const nmti_filter *down = &s->resampler->down;
    for (uint32_t row = 0; row < in->rows; row++) {
        int32_t source = (int32_t)(in->y + row);
        for (uint32_t y = s->oldest; y < down->outputs && down->first[y] <= source; y++) {
            size_t tap = (size_t)(source - down->first[y]);
            s->resampler->add_row((float *)nmti_image_row(s->small, y),
                                  (const float *)nmti_band_row(in, row),
                                  down->weights[y * down->pitch + tap], in->stride / sizeof(float),
                                  tap == 0 || source == 0);
            s->oldest += tap + 1 == down->taps;
        }
    }
    return true;
}

bool nmti_stream_shrink(nmti_stream *stream, uint32_t width, uint32_t height, nmti_image *small)
{
    nmti_resampling how = {.image.layout = stream->layout, .shape = NMTI_FILTER_BOX};
    const resampler *r = new_resampler(stream->task, &how, width, height);
    if (!r || !nmti_image_alloc(stream->task, r->to, small))
        return false;
    shrinker s = {r, small, 0};
    nmti_step narrowing = {
        .run = narrow_band, .self = &s, .scratch_size = r->planes * r->from_pitch * sizeof(float)};
    return nmti_stream_add_yielding(stream, narrowing,
                                    nmti_planar_layout(width, r->from.height, r->planes)) &&
           nmti_stream_add(stream, (nmti_step){.run = add_band, .self = &s, .ordered = true}) &&
           nmti_stream_run(stream);
}

static bool pack_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const nmti_resampling *kept = self;
    nmti_layout layout = kept->image.layout;
    nmti_pack_row_fn *pack = nmti_choose_pack_row();
    for (uint32_t row = 0; row < in->rows; row++)
        pack(layout, kept->range, (const float *)nmti_band_row(in, row),
             nmti_plane_pitch(layout.width), nmti_image_row(&kept->image, in->y + row));
    return true;
}

bool nmti_stream_keep(nmti_stream *stream, nmti_range range, uint32_t channels, nmt_sample type,
                      nmti_image *image)
{
    nmti_layout layout = {stream->layout.width, stream->layout.height, channels, type, false};
    nmti_resampling *kept = NMTI_NEW(stream->task, nmti_resampling);
    if (!kept || !nmti_image_alloc(stream->task, layout, image))
        return false;
    *kept = (nmti_resampling){.image = *image, .range = range};
    return nmti_stream_add(stream, (nmti_step){.run = pack_band, .self = kept});
}
