#include "pipeline/grey_stream.h"

#include "base/threads.h"
#include "space/padding.h"

#define PADDING 16

typedef struct shading {
    nmti_grey_image grey;
    nmti_mask known;
    nmti_padding padding;
} shading;

/* Padding works on vectors, so the one plane stands for all three. */
static nmti_vectors row_of(const shading *s, size_t y)
{
    float *row = (float *)nmti_image_row(&s->grey.image, (uint32_t)y);
    return (nmti_vectors){row, row, row, s->grey.image.layout.width, (uint32_t)y};
}

static void fill_holes(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const shading *s = self;
    for (size_t y = begin; y < end; y++) {
        nmti_vectors row = row_of(s, y);
        uint64_t *known = nmti_mask_row(&s->known, (int32_t)y);
        for (size_t first = 0; first < row.width; first += NMTI_WORD_BITS) {
            uint64_t bits = 0;
            for (size_t x = NMTI_MIN(first + NMTI_WORD_BITS, row.width); x-- > first;) {
                bool is_hole = isnan(row.x[x]);
                bits = bits << 1 | !is_hole;
                row.x[x] = is_hole ? s->grey.empty : row.x[x];
            }
            known[first / NMTI_WORD_BITS] = bits;
        }
    }
}

static bool plan_padding(nmti_task *task, shading *s)
{
    nmti_layout layout = s->grey.image.layout;
    s->padding = (nmti_padding){.covered = &s->known, .radius = PADDING};
    if (!nmti_mask_alloc(task, (int32_t)layout.width, (int32_t)layout.height, &s->known) ||
        !nmti_parallel_for(task, layout.height, NMTI_ROWS_AT_ONCE, fill_holes, s) ||
        !nmti_padding_find_border(task, &s->padding) || !nmti_padding_plan(task, &s->padding))
        return false;
    for (size_t y = 0; s->padding.border_count && y < layout.height; y++)
        nmti_padding_keep_border(&s->padding, row_of(s, y));
    return true;
}

static bool shade_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const shading *s = self;
    float black = s->grey.black, gain = s->grey.range > 0 ? 1 / s->grey.range : 0;
    float least = s->grey.range > 0 ? 0 : 0.5f;
    for (uint32_t y = 0; y < in->rows; y++) {
        nmti_vectors row = row_of(s, in->y + y);
        float *restrict shades = (float *)nmti_band_row(out, y);
        if (s->padding.border_count)
            nmti_pad_row(&s->padding, row, scratch);
        for (size_t x = 0; x < row.width; x++)
            shades[x] = (row.x[x] - black) * gain + least;
    }
    return true;
}

bool nmti_stream_from_grey(nmti_stream *stream, nmti_task *task, nmti_grey_image grey)
{
    nmti_layout layout = grey.image.layout;
    shading *s = NMTI_NEW(task, shading);
    if (!s)
        return false;
    s->grey = grey;
    nmti_step step = {shade_band, .self = s,
                      .scratch_size = nmti_padding_scratch_size(layout.width)};
    nmti_stream_begin(stream, task, layout);
    return (!grey.has_holes || plan_padding(task, s)) &&
           nmti_stream_add_yielding(stream, step, layout);
}
