#include "base/text.h"
#include "image/exr/codec.h"
#include "image/planes.h"
#include "image/strips.h"
#include "image/tag.h"
#include "image/unkept.h"

#define ZIP_ROWS 16

typedef struct writer {
    nmti_task *task;
    nmti_layout layout;
    nmti_output *output;
    exr_context_t context;
    nmti_deinterleave_fn *deinterleave;
    nmti_difference_fn *difference;
    const nmti_exr_file *replaced; /* whose header is kept; may be NULL */
    const char *names[4];
    exr_attr_box2i_t data_window, display_window;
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

/* A file that is replaced keeps its names, if it has one for each channel. */
static bool name_channels(writer *w, const nmti_write_opts *opts)
{
    static const char *const usual[4][4] = {
        {"Y"}, {"Y", "A"}, {"R", "G", "B"}, {"R", "G", "B", "A"}};
    uint32_t count = w->layout.channels;
    memcpy(w->names, usual[count - 1], sizeof w->names);
    const nmti_exr_layer *layer = w->replaced ? &w->replaced->layer : NULL;
    if (!layer || (layer->channel_count > 2) != (count > 2))
        return true;
    bool complete = true, unusual = false;
    for (uint32_t c = 0; c < count; c++) {
        const exr_attr_chlist_entry_t *own = c < layer->channel_count ? layer->channels[c] : NULL;
        complete = complete && own;
        unusual = unusual || (own && strcmp(own->name.str, w->names[c]) != 0);
    }
    for (uint32_t c = 0; complete && c < count; c++)
        w->names[c] = layer->channels[c]->name.str;
    return complete || !unusual || nmti_may_leave_out(opts, "channel names");
}

/* A file that is replaced keeps its windows, if it keeps its size. */
static bool place_windows(writer *w, const nmti_write_opts *opts)
{
    w->data_window = w->display_window = (exr_attr_box2i_t){
        .max = {.x = (int32_t)w->layout.width - 1, .y = (int32_t)w->layout.height - 1}};
    const nmti_exr_file *file = w->replaced;
    exr_attr_box2i_t display;
    if (!file || exr_get_display_window(file->context, file->layer.part, &display))
        return true;
    if (file->stored.width != w->layout.width || file->stored.height != w->layout.height) {
        bool plain =
            !display.min.x && !display.min.y && !memcmp(&display, &file->window, sizeof display);
        return plain || nmti_may_leave_out(opts, "data and display windows");
    }
    w->data_window = file->window;
    w->display_window = display;
    return true;
}

static exr_result_t begin_part(const writer *w)
{
    const nmti_exr_file *file = w->replaced;
    const char *name = NULL;
    float aspect = 1, screen_width = 1;
    exr_attr_v2f_t centre = {.x = 0, .y = 0};
    if (file) {
        exr_get_name(file->context, file->layer.part, &name);
        exr_get_pixel_aspect_ratio(file->context, file->layer.part, &aspect);
        exr_get_screen_window_center(file->context, file->layer.part, &centre);
        exr_get_screen_window_width(file->context, file->layer.part, &screen_width);
    }
    int part;
    exr_result_t result =
        exr_set_longname_support(w->context, file && nmti_exr_has_long_names(file));
    if (!result)
        result = exr_add_part(w->context, name, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr(w->context, part, &w->display_window, &w->data_window,
                                              aspect, &centre, screen_width,
                                              EXR_LINEORDER_INCREASING_Y, EXR_COMPRESSION_ZIP);
    return result || !file ? result : nmti_exr_copy_attributes(w->task, file, w->context);
}

static exr_result_t write_header(writer *w, const nmti_write_opts *opts)
{
    nmti_layout layout = w->layout;
    const int part = 0;
    exr_result_t result = begin_part(w);
    for (uint32_t c = 0; !result && c < layout.channels; c++)
        result = exr_add_channel(w->context, part, w->names[c],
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

/* Channels are stored in alphabetical order. */
static void separate_channels(void *self, const nmti_band *strip, uint8_t *to, uint8_t *spare)
{
    (void)spare;
    const writer *w = self;
    nmti_planes planes = {
        {0}, w->layout.channels, w->layout.width, nmti_sample_size(w->layout.type)};
    size_t before[4] = {0};
    for (uint32_t c = 0; c < planes.plane_count; c++)
        for (uint32_t other = 0; other < planes.plane_count; other++)
            before[c] += strcmp(w->names[other], w->names[c]) < 0 ? planes.count * planes.size : 0;
    for (uint32_t row = 0; row < strip->rows; row++, to += nmti_row_size(w->layout)) {
        for (uint32_t c = 0; c < planes.plane_count; c++)
            planes.starts[c] = to + before[c];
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
    return nmti_exr_check_write(w->task, exr_write_scanline_chunk(w->context, 0,
                                                                  w->data_window.min.y + (int)y,
                                                                  strip.data, strip.size));
}

bool nmti_exr_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_task *task = stream->task;
    writer w = {.task = task,
                .layout = stream->layout,
                .output = output,
                .deinterleave = NMTI_CHOOSE(nmti_deinterleave),
                .difference = NMTI_CHOOSE(nmti_difference)};
    w.replaced = opts->replaces_origin ? opts->origin->decoder : NULL;
    if (!name_channels(&w, opts) || !place_windows(&w, opts))
        return false;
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
