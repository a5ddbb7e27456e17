#include "image/merge.h"

#include "image/planes.h"
#include "image/resample.h"

#include <string.h>

typedef struct merger {
    nmti_layout layout;
    nmti_image planes[4];
} merger;

static bool finish_image(nmti_stream *stream, nmti_image *image)
{
    return nmti_stream_borrow(stream, image) || nmti_stream_collect(stream, image);
}

static bool stretch(nmti_stream *stream, nmti_layout to)
{
    nmti_resampling how = {0};
    return finish_image(stream, &how.image) &&
           nmti_stream_resampled(stream, stream->task, &how, to.width, to.height) &&
           nmti_stream_pack(stream, NMTI_UNIT, 1, to.type);
}

/* One row stands for all. */
static bool make_constant(nmti_task *task, bool white, nmti_layout layout, nmti_image *plane)
{
    layout.height = 1;
    if (!nmti_image_alloc(task, layout, plane))
        return false;
    memset(plane->pixels, white ? UINT8_MAX : 0, plane->stride);
    plane->stride = 0;
    return true;
}

static bool make_plane(nmti_task *task, nmti_merged_channel from, nmti_layout layout,
                       nmti_image *plane)
{
    layout.channels = 1;
    if (!from.image)
        return make_constant(task, from.inverted, layout, plane);
    bool fits =
        from.image->layout.width == layout.width && from.image->layout.height == layout.height;
    nmti_stream stream;
    return nmti_stream_from_image(&stream, task, from.image) &&
           nmti_stream_swizzle(&stream, (nmti_swizzle){1, .from = {from.channel}}) &&
           (fits ? nmti_stream_reformat(&stream, 1, layout.type) : stretch(&stream, layout)) &&
           nmti_stream_swizzle(&stream, (nmti_swizzle){1, .invert = {from.inverted}}) &&
           finish_image(&stream, plane);
}

static bool interleave_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)in, (void)scratch;
    const merger *m = self;
    nmti_interleave_fn *interleave = NMTI_CHOOSE(nmti_interleave);
    nmti_planes planes = {.plane_count = m->layout.channels,
                          .count = m->layout.width,
                          .size = nmti_sample_size(m->layout.type)};
    for (uint32_t row = 0; row < out->rows; row++) {
        for (uint32_t c = 0; c < planes.plane_count; c++)
            planes.starts[c] = nmti_image_row(&m->planes[c], out->y + row);
        interleave(&planes, nmti_band_row(out, row));
    }
    return true;
}

bool nmti_stream_merged(nmti_stream *stream, nmti_task *task, const nmti_merged_channel *channels,
                        uint32_t count)
{
    nmti_layout layout = {.channels = count, .type = NMT_U8};
    for (const nmti_merged_channel *c = channels; c < channels + count; c++) {
        nmti_layout own = c->image ? c->image->layout : layout;
        layout.width = NMTI_MAX(layout.width, own.width);
        layout.height = NMTI_MAX(layout.height, own.height);
        layout.type = own.type == NMT_U8 ? layout.type : NMT_U16;
    }
    merger *m = NMTI_NEW(task, merger);
    if (!m || !nmti_check_size(task, layout.width, layout.height))
        return false;
    m->layout = layout;
    for (uint32_t c = 0; c < count; c++)
        if (!make_plane(task, channels[c], layout, &m->planes[c]))
            return false;
    nmti_stream_begin(stream, task, layout);
    return nmti_stream_add_yielding(stream, (nmti_step){.run = interleave_band, .self = m}, layout);
}
