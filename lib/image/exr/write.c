#include "base/text.h"
#include "image/exr/codec.h"
#include "image/planes.h"
#include "image/strips.h"
#include "image/tag.h"

#define ZIP_ROWS 16

typedef struct writer {
    nmti_task *task;
    nmti_layout layout;
    nmti_output *output;
    exr_context_t context;
    nmti_deinterleave_fn *deinterleave;
    nmti_difference_fn *difference;
    bool in_header;
    uint64_t checksum_at; /* 0 if there is none */
} writer;

/* The library cannot change a header once it is written, so this notes where the checksum goes. */
static int64_t write_at(exr_const_context_t context, void *self, const void *data, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t on_error)
{
    (void)context, (void)on_error;
    writer *w = self;
    if (w->in_header) {
        nmti_tag_text blank = nmti_tag_of_checksum(0);
        const char *found = nmti_find_bytes(data, (size_t)size, blank.text, blank.size);
        if (found)
            w->checksum_at = offset + (uint64_t)(found - (const char *)data);
    }
    return nmti_write_at(w->output, offset, data, (size_t)size) ? (int64_t)size : -1;
}

static bool write_checksum(const writer *w, const nmti_write_opts *opts)
{
    nmti_tag_text value = nmti_tag_of_checksum(*opts->checksum);
    return !opts->tag ||
           (w->checksum_at ? nmti_write_at(w->output, w->checksum_at, value.text, value.size)
                           : nmti_fail_unexplained(w->task));
}

static exr_result_t write_header(writer *w, const nmti_write_opts *opts)
{
    static const char *const names[4][4] = {
        {"Y"}, {"Y", "A"}, {"R", "G", "B"}, {"R", "G", "B", "A"}};
    nmti_layout layout = w->layout;
    int part = 0;
    exr_result_t result = exr_add_part(w->context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(w->context, part, (int32_t)layout.width,
                                                     (int32_t)layout.height, EXR_COMPRESSION_ZIP);
    for (uint32_t c = 0; !result && c < layout.channels; c++)
        result = exr_add_channel(w->context, part, names[layout.channels - 1][c],
                                 layout.type == NMT_F16 ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    for (int i = 0; !result && i < NMTI_TAG_COUNT; i++) {
        nmti_tag_text value = nmti_tag_value(opts, i);
        if (value.size)
            result = exr_attr_set_string(w->context, part, nmti_tag_keys[i], value.text);
    }
    w->in_header = true;
    result = result ? result : exr_write_header(w->context);
    w->in_header = false;
    return result;
}

/* Channels are stored in alphabetical order, which is the reverse of their order in a texel. */
static void separate_channels(void *self, const nmti_band *strip, uint8_t *to, uint8_t *spare)
{
    (void)spare;
    const writer *w = self;
    nmti_planes planes = {
        {0}, w->layout.channels, w->layout.width, nmti_sample_size(w->layout.type)};
    for (uint32_t row = 0; row < strip->rows; row++) {
        for (uint32_t c = planes.plane_count; c-- > 0; to += planes.count * planes.size)
            planes.starts[c] = to;
        w->deinterleave(nmti_band_row(strip, row), &planes);
    }
}

static void predict(void *self, const nmti_band *strip, uint8_t *to, uint8_t *spare)
{
    const writer *w = self;
    size_t size = strip->rows * nmti_row_size(w->layout);
    separate_channels(self, strip, to, NULL);
    w->deinterleave(to, &(nmti_planes){{spare, spare + size / 2}, 2, size / 2, 1});
    w->difference((nmti_differencing){size, 1, 1, NMTI_EXR_ZIP_BIAS}, spare, to);
}

static bool append(void *self, uint32_t y, nmti_bytes strip)
{
    const writer *w = self;
    return nmti_exr_check_write(
        w->task, exr_write_scanline_chunk(w->context, 0, (int)y, strip.data, strip.size));
}

bool nmti_exr_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_task *task = stream->task;
    writer w = {.task = task,
                .layout = stream->layout,
                .output = output,
                .deinterleave = NMTI_CHOOSE(nmti_deinterleave),
                .difference = NMTI_CHOOSE(nmti_difference)};
    exr_context_initializer_t initializer = nmti_exr_initializer(&w);
    initializer.write_fn = write_at;
    if (!nmti_exr_check_write(
            task, exr_start_write(&w.context, "EXR", EXR_WRITE_FILE_DIRECTLY, &initializer)))
        return false;
    nmti_strip_sink sink = {.self = &w,
                            .rows = ZIP_ROWS,
                            .compress_best = opts->compress_best,
                            .parts = 2,
                            .predict = predict,
                            .store = separate_channels,
                            .append = append};
    bool ok = nmti_exr_check_write(task, write_header(&w, opts)) &&
              nmti_stream_write_strips(stream, &sink);
    exr_result_t finished = exr_finish(&w.context);
    return ok && nmti_exr_check_write(task, finished) && write_checksum(&w, opts);
}
