#include "image/exr/codec.h"
#include "image/strips.h"
#include "image/tag.h"
#include "image/unkept.h"

#include <string.h>

static int64_t read_at(exr_const_context_t context, void *file, void *to, uint64_t size,
                       uint64_t offset, exr_stream_error_func_ptr_t on_error)
{
    (void)context, (void)on_error;
    const nmti_bytes *bytes = file;
    if (offset >= bytes->size)
        return 0;
    size = NMTI_MIN(size, bytes->size - offset);
    memcpy(to, bytes->data + offset, (size_t)size);
    return (int64_t)size;
}

static int64_t size_of(exr_const_context_t context, void *file)
{
    (void)context;
    return (int64_t)((const nmti_bytes *)file)->size;
}

static uint64_t width_of(exr_attr_box2i_t box)
{
    return (uint64_t)NMTI_MAX((int64_t)box.max.x - box.min.x + 1, 0);
}

static uint64_t height_of(exr_attr_box2i_t box)
{
    return (uint64_t)NMTI_MAX((int64_t)box.max.y - box.min.y + 1, 0);
}

static bool is_tiled(exr_const_context_t context, int part)
{
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    exr_get_storage(context, part, &storage);
    return storage == EXR_STORAGE_TILED || storage == EXR_STORAGE_DEEP_TILED;
}

exr_result_t nmti_exr_chunk_at(exr_const_context_t context, int part, uint32_t x, uint32_t y,
                               exr_chunk_info_t *chunk)
{
    exr_attr_box2i_t window;
    int32_t width, height;
    exr_result_t result;
    if (!is_tiled(context, part)) {
        result = exr_get_data_window(context, part, &window);
        return result ? result
                      : exr_read_scanline_chunk_info(context, part, window.min.y + (int)y, chunk);
    }
    result = exr_get_tile_sizes(context, part, 0, 0, &width, &height);
    return result ? result
                  : exr_read_tile_chunk_info(context, part, (int)x / width, (int)y / height, 0, 0,
                                             chunk);
}

/* In any line order, a truncated file lacks one of these chunks. The library checks each against
 * the file. */
static exr_result_t check_last_chunks(exr_const_context_t context, int part, size_t file_size)
{
    int32_t chunks;
    if (exr_get_chunk_count(context, part, &chunks) ||
        (size_t)chunks > file_size / sizeof(uint64_t))
        return EXR_ERR_FILE_BAD_HEADER;
    exr_attr_box2i_t window;
    exr_chunk_info_t chunk;
    exr_result_t result = exr_get_data_window(context, part, &window);
    uint32_t right = (uint32_t)width_of(window) - 1, bottom = (uint32_t)height_of(window) - 1;
    if (!result)
        result = nmti_exr_chunk_at(context, part, right, 0, &chunk);
    if (!result)
        result = nmti_exr_chunk_at(context, part, right, bottom, &chunk);
    int32_t across = 1, down = 1;
    if (!result && is_tiled(context, part))
        result = exr_get_tile_levels(context, part, &across, &down);
    if (!result && across * down > 1)
        result = exr_read_tile_chunk_info(context, part, 0, 0, across - 1, down - 1, &chunk);
    return result;
}

static bool check_complete(nmti_picture *picture, const nmti_exr_file *file)
{
    size_t ratio = file->compression == EXR_COMPRESSION_NONE  ? 1
                   : file->compression <= EXR_COMPRESSION_ZIP ? NMTI_MAX_DEFLATE_RATIO
                                                              : NMTI_MAX_RATIO;
    size_t least_size = (size_t)file->stored.width * file->stored.height * sizeof(uint16_t);
    if (least_size / ratio > picture->file.bytes.size)
        return nmti_fail(picture->task, NMT_ERR_INPUT,
                         "corrupt EXR: it is cut short, or too small to hold %ux%u texels",
                         file->stored.width, file->stored.height);
    int parts = 0;
    exr_result_t result = exr_get_count(file->context, &parts);
    for (int part = 0; !result && part < parts; part++)
        result = check_last_chunks(file->context, part, picture->file.bytes.size);
    return nmti_exr_check(picture->task, result);
}

/* UVs span the display window, so a data window that was cropped out of it goes back in place. */
static bool place_window(nmti_picture *picture, nmti_exr_file *file)
{
    exr_attr_box2i_t data = file->window, display;
    if (!nmti_exr_check(picture->task,
                        exr_get_display_window(file->context, file->layer.part, &display)))
        return false;
    picture->layout = file->stored;
    if (data.min.x < display.min.x || data.min.y < display.min.y || data.max.x > display.max.x ||
        data.max.y > display.max.y)
        return true;
    file->left = (uint32_t)data.min.x - (uint32_t)display.min.x;
    file->top = (uint32_t)data.min.y - (uint32_t)display.min.y;
    picture->layout.width = (uint32_t)width_of(display);
    picture->layout.height = (uint32_t)height_of(display);
    if (memcmp(&data, &display, sizeof data) != 0)
        nmti_cannot_keep(&picture->metadata, "cropped data window");
    return nmti_check_size(picture->task, width_of(display), height_of(display));
}

static bool read_layout(nmti_task *task, nmti_exr_file *file)
{
    const nmti_exr_layer *layer = &file->layer;
    if (!nmti_exr_check(task, exr_get_data_window(file->context, layer->part, &file->window)) ||
        !nmti_check_size(task, width_of(file->window), height_of(file->window)))
        return false;
    file->stored =
        (nmti_layout){(uint32_t)width_of(file->window), (uint32_t)height_of(file->window),
                      layer->channel_count, NMT_F16, false};
    for (uint32_t c = 0; c < layer->channel_count; c++)
        if (layer->channels[c] && layer->channels[c]->pixel_type == EXR_PIXEL_FLOAT)
            file->stored.type = NMT_F32;
    return nmti_exr_check(task,
                          exr_get_compression(file->context, layer->part, &file->compression));
}

static bool read_chunk_size(nmti_task *task, nmti_exr_file *file)
{
    int part = file->layer.part;
    int32_t rows = 1;
    uint32_t width = file->stored.width, height = 1;
    bool tiled = is_tiled(file->context, part);
    if (!nmti_exr_check(
            task, tiled ? exr_get_tile_descriptor(file->context, part, &width, &height, NULL, NULL)
                        : exr_get_scanlines_per_chunk(file->context, part, &rows)))
        return false;
    file->chunk_width = NMTI_MIN(width, file->stored.width);
    file->chunk_height = NMTI_MIN(tiled ? height : (uint32_t)rows, file->stored.height);
    return nmti_tile_is_plausible(file->stored, width, height) ||
           nmti_fail(task, NMT_ERR_INPUT, "corrupt EXR: its tiles are far larger than the image");
}

static void read_metadata(const nmti_exr_file *file, nmti_metadata *metadata)
{
    int32_t size;
    const char *tag;
    for (int i = 0; i < NMTI_TAG_COUNT; i++)
        if (!exr_attr_get_string(file->context, file->layer.part, nmti_tag_keys[i], &size, &tag))
            nmti_tag_read(metadata, i, (nmti_bytes){(const uint8_t *)tag, (size_t)size});
    nmti_exr_list_unkept(file, metadata);
    metadata->lossy = file->compression > EXR_COMPRESSION_PXR24;
}

static void finish(void *context)
{
    exr_finish(context);
}

bool nmti_exr_open(nmti_picture *picture)
{
    nmti_task *task = picture->task;
    nmti_exr_file *file = picture->decoder = NMTI_NEW(task, nmti_exr_file);
    exr_context_initializer_t initializer = nmti_exr_initializer(&picture->file.bytes);
    initializer.read_fn = read_at;
    initializer.size_fn = size_of;
    /* Otherwise the library would search the file for a missing chunk. */
    initializer.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    if (!file || !nmti_defer(task, finish, &file->context) ||
        !nmti_exr_check(task, exr_start_read(&file->context, "EXR", &initializer)))
        return false;
    if (!nmti_exr_choose_layer(picture, file->context, &file->layer) || !read_layout(task, file) ||
        !read_chunk_size(task, file))
        return false;
    read_metadata(file, &picture->metadata);
    return check_complete(picture, file) && place_window(picture, file);
}
