/* The band pipeline. A stream is a list of steps: a source, stages, a sink. Each thread takes the
 * next band of rows and carries it through every step, so that the band stays in its cache. At an
 * ordered step, such as inflating or appending to a file, it waits for its turn.
 *
 * Bands depend on the layouts alone, never on the number of threads. */
#ifndef NMTI_IMAGE_STREAM_H
#define NMTI_IMAGE_STREAM_H

#include "image/image.h"

typedef struct nmti_band {
    uint32_t y, rows;
    uint8_t *pixels; /* row `y`. It is the band's own memory: the next step may change it. */
    size_t stride;
    void *handoff; /* anything that a step leaves in its scratch for a later step */
} nmti_band;

typedef struct nmti_step {
    /* `in` is the band as the last step left it. `out` is the same band, or, if the step was added
     * with a layout, new rows of that layout, nmti_row_size() apart, for the step to fill.
     * `scratch` is 64-byte aligned, starts zeroed, and belongs to this step on this thread.
     * NULL in a step that only finishes. */
    bool (*run)(void *self, const nmti_band *in, nmti_band *out, void *scratch);
    /* Called once after the last band, in the order of the steps. May be NULL. */
    bool (*finish)(void *self);
    void *self;
    bool ordered; /* one band at a time, from the top */
    size_t scratch_size, scratch_per_row;
} nmti_step;

#define NMTI_MAX_STEPS 32

typedef struct nmti_stream {
    nmti_task *task;
    nmti_layout layout;    /* what the last step yields */
    uint32_t row_multiple; /* see nmti_stream_align() */
    int step_count;
    nmti_step steps[NMTI_MAX_STEPS];
    nmti_layout yields[NMTI_MAX_STEPS]; /* zero where a step works in place */
} nmti_stream;

/* An empty stream. The first step added must have a layout, or point the band at its scratch. */
void nmti_stream_begin(nmti_stream *stream, nmti_task *task, nmti_layout layout);

/* Adds a step that reads the band or changes it in place. */
bool nmti_stream_add(nmti_stream *stream, nmti_step step);

/* Adds a step that fills new rows. The height cannot change within a stream. */
bool nmti_stream_add_yielding(nmti_stream *stream, nmti_step step, nmti_layout layout);

/* Makes every band but the last a multiple of `rows` high: for blocks, strips and filters. */
void nmti_stream_align(nmti_stream *stream, uint32_t rows);

/* Pulls every band through, reporting progress. A stream runs once. */
bool nmti_stream_run(nmti_stream *stream);

static inline uint8_t *nmti_band_row(const nmti_band *band, uint32_t row)
{
    return band->pixels + row * band->stride;
}

/* Begins a stream of texels in memory, which must last until it has run. */
bool nmti_stream_from_image(nmti_stream *stream, nmti_task *task, const nmti_image *image);
bool nmti_stream_from_view(nmti_stream *stream, nmti_task *task, const nmt_view *view);

/* True if the stream only copies an image from nmti_stream_from_image(), which it then gives. */
bool nmti_stream_borrow(const nmti_stream *stream, nmti_image *image);

/* Adds a step that copies each band into `image`, which has the stream's layout. */
bool nmti_stream_copy_into(nmti_stream *stream, nmti_image *image);

/* Runs the stream into a new image of its layout: for steps that need the whole. */
bool nmti_stream_collect(nmti_stream *stream, nmti_image *image);

#endif
