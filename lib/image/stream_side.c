#include "image/stream_side.h"

#include <string.h>

typedef struct side_step {
    nmti_side *side;
    nmti_step step;
} side_step;

static bool record_result(nmti_side *side, bool ok)
{
    if (!ok)
        atomic_store(&side->failed, true);
    return ok;
}

/* A side may be shorter than the stream, so the band is clipped to its height. */
static bool run_side_step(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const side_step *s = self;
    uint32_t height = s->side->layout.height, rows = in->rows;
    if (in->y >= height)
        return true;
    nmti_band part = *in;
    part.rows = out->rows = NMTI_MIN(rows, height - in->y);
    bool ok = !s->step.run || s->step.run(s->step.self, &part, out, scratch);
    out->rows = rows;
    return record_result(s->side, ok);
}

static bool finish_side_step(void *self)
{
    const side_step *s = self;
    return !s->step.finish || record_result(s->side, s->step.finish(s->step.self));
}

static bool copy_rows(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out;
    const nmti_side *side = self;
    size_t size = nmti_row_size(side->layout);
    for (uint32_t row = 0; row < in->rows; row++)
        side->rows[in->y + row] =
            memcpy((uint8_t *)scratch + row * size, nmti_band_row(in, row), size);
    return true;
}

static bool point_at_rows(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    for (uint32_t row = 0; row < in->rows; row++)
        ((nmti_side *)self)->rows[in->y + row] = nmti_band_row(in, row);
    return true;
}

static bool add_side_step(nmti_stream *stream, nmti_side *side, nmti_step step, nmti_layout yields)
{
    side_step *self = NMTI_NEW(stream->task, side_step);
    if (!self)
        return false;
    *self = (side_step){side, step};
    step.run = run_side_step;
    step.finish = finish_side_step;
    step.self = self;
    nmti_layout own = stream->layout;
    bool ok = nmti_stream_add_yielding(stream, step, yields);
    stream->layout = own;
    return ok;
}

nmti_side *nmti_stream_add_side(nmti_stream *stream, const nmti_stream *source, bool is_last)
{
    nmti_side *side = NMTI_NEW(stream->task, nmti_side);
    if (!side)
        return NULL;
    side->layout = source->layout;
    side->rows = nmti_alloc(stream->task, side->layout.height, sizeof *side->rows);
    bool ok = side->rows;
    for (int i = 0; ok && i < source->step_count; i++)
        ok = add_side_step(stream, side, source->steps[i], source->yields[i]);
    nmti_stream_align(stream, source->row_multiple);
    nmti_step keeping = {.run = is_last ? point_at_rows : copy_rows,
                         .self = side,
                         .scratch_per_row = is_last ? 0 : nmti_row_size(side->layout)};
    return ok && add_side_step(stream, side, keeping, (nmti_layout){0}) ? side : NULL;
}
