/* Loading and adding buffers. */
#include "mesh/files.h"
#include "mesh/gltf/json.h"
#include "mesh/gltf/read.h"

bool nmti_gltf_load_buffer(nmti_model *model, size_t index, const char *root)
{
    nmti_task *task = model->task;
    const char *uri = nmti_gltf_text(nmti_gltf_item(model, "buffers", index), "uri");
    if (nmti_is_data_uri(uri))
        return nmti_data_uri_decode(task, uri, &model->buffers[index]);
    const char *path = nmti_find_file(task, model->path, uri);
    return path ? nmti_open_model_part(task, path, model->path, root, &model->buffers[index])
                : nmti_fail(task, NMT_ERR_INPUT,
                            "its buffer %s is missing; put it beside the model", uri);
}

static bool read_buffer(nmti_model *model, size_t index, nmti_bytes binary, const char *root)
{
    const json_t *buffer = nmti_gltf_item(model, "buffers", index);
    const char *uri = nmti_gltf_text(buffer, "uri");
    nmti_bytes *bytes = &model->buffers[index];
    const json_t *meshopt = nmti_gltf_extension(buffer, nmti_gltf_meshopt_name(buffer));
    if (json_is_true(json_object_get(meshopt, "fallback")))
        return true; /* loaded only if a view cannot be decoded */
    model->self_contained &= nmti_is_data_uri(uri);
    if (!*uri && (index > 0 || !binary.data))
        return true; /* a placeholder: no plain view may use it */
    if (!*uri)
        *bytes = binary;
    else if (!nmti_gltf_load_buffer(model, index, root))
        return false;
    size_t length = nmti_gltf_size(buffer, "byteLength", NMTI_NONE);
    if (length == NMTI_NONE)
        return nmti_damaged(model, "buffer %zu has no valid byteLength", index);
    if (length > bytes->size)
        return nmti_damaged(model, "buffer %zu is cut short: it has %zu of its %zu bytes", index,
                            bytes->size, length);
    return true;
}

bool nmti_gltf_read_buffers(nmti_model *model, nmti_bytes binary, const char *root)
{
    model->buffer_count = nmti_gltf_count(model, "buffers");
    model->buffers = nmti_zalloc(model->task, model->buffer_count, sizeof *model->buffers);
    model->self_contained = model->buffer_count > 0;
    for (size_t i = 0; model->buffers && i < model->buffer_count; i++)
        if (!read_buffer(model, i, binary, root))
            return false;
    return model->buffers;
}

bool nmti_model_add_buffer(nmti_model *model, nmti_bytes bytes, size_t *index)
{
    nmti_bytes *buffers = nmti_reserve(model->task, model->buffers, &model->buffer_capacity,
                                       model->buffer_count + 1, sizeof bytes);
    if (!buffers)
        return false;
    model->buffers = buffers;
    buffers[model->buffer_count++] = bytes;
    return nmti_gltf_append(model, "buffers",
                            json_pack("{sI}", "byteLength", (json_int_t)bytes.size), index);
}
