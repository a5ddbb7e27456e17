/* The container, the JSON and the buffers. */
#include "mesh/gltf/read.h"

#include "base/endian.h"
#include "mesh/files.h"
#include "mesh/gltf/json.h"

#include <errno.h>
#include <string.h>

static nmti_bytes skip(nmti_bytes bytes, size_t count)
{
    return (nmti_bytes){bytes.data + count, bytes.size - count};
}

/* Without a byte order mark, or the padding that some exporters make of zeros. */
static nmti_bytes trim_text(nmti_bytes text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    if (nmti_bytes_start_with(text, mark))
        text = skip(text, strlen(mark));
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    return text;
}

bool nmti_is_gltf(nmti_bytes file)
{
    if (nmti_bytes_start_with(file, NMTI_GLB_MAGIC))
        return true;
    nmti_bytes text = trim_text(file);
    while (text.size > 0 && text.data[0] && strchr(" \t\r\n", text.data[0]))
        text = skip(text, 1);
    return nmti_bytes_start_with(text, "{");
}

static bool split_glb(nmti_model *model, nmti_bytes file, nmti_bytes *text, nmti_bytes *binary)
{
    if (file.size < NMTI_GLB_HEADER_SIZE || nmti_get_le32(file.data + 8) > file.size)
        return nmti_damaged(model, "the file is cut short at %zu bytes", file.size);
    if (nmti_get_le32(file.data + 4) != 2)
        return nmti_fail(model->task, NMT_ERR_INPUT, "is glTF version %u; convert it to glTF 2",
                         nmti_get_le32(file.data + 4));
    file.size = NMTI_MAX(nmti_get_le32(file.data + 8), NMTI_GLB_HEADER_SIZE);
    *text = (nmti_bytes){0};
    for (file = skip(file, NMTI_GLB_HEADER_SIZE); file.size >= NMTI_GLB_CHUNK_HEADER_SIZE;) {
        const uint8_t *type = file.data + 4;
        nmti_bytes chunk = {file.data + NMTI_GLB_CHUNK_HEADER_SIZE, nmti_get_le32(file.data)};
        if (chunk.size > file.size - NMTI_GLB_CHUNK_HEADER_SIZE)
            return nmti_damaged(model, "a chunk of %zu bytes runs past the end", chunk.size);
        if (!text->data && memcmp(type, NMTI_GLB_JSON, 4) == 0)
            *text = chunk;
        else if (!binary->data && memcmp(type, NMTI_GLB_BIN, 4) == 0)
            *binary = chunk;
        else if (!model->other_chunks.data && binary->data)
            model->other_chunks = file;
        file = skip(file, NMTI_GLB_CHUNK_HEADER_SIZE + chunk.size);
    }
    return text->data || nmti_damaged(model, "the file has no %s chunk", NMTI_GLB_JSON);
}

static bool parse(nmti_model *model, nmti_bytes text)
{
    nmti_task *task = model->task;
    if (nmti_bytes_start_with(text, "\xFF\xFE") || nmti_bytes_start_with(text, "\xFE\xFF"))
        return nmti_fail(task, NMT_ERR_INPUT, "is UTF-16 text; save it as UTF-8, as glTF asks");
    text = trim_text(text);
    json_error_t error;
    errno = 0; /* jansson reports most failed allocations as bad syntax */
    json_t *json =
        json_loadb(text.size ? (const char *)text.data : "", text.size, JSON_ALLOW_NUL, &error);
    if (!json && errno != ENOMEM)
        return nmti_damaged(model, "bad JSON at line %d: %s", error.line, error.text);
    if (!(model->json = nmti_gltf_own(task, json)))
        return false;
    const json_t *asset = json_object_get(json, "asset");
    if (!json_is_object(asset))
        return nmti_fail(task, NMT_ERR_KIND, "is JSON but not glTF: it has no \"asset\"");
    const char *version = nmti_gltf_text(asset, "version");
    if (version[0] != '2')
        return nmti_fail(task, NMT_ERR_INPUT, "is glTF version %s; convert it to glTF 2",
                         *version ? version : "1");
    return true;
}

static bool read_buffer_file(nmti_model *model, const char *uri, const char *root,
                             nmti_bytes *bytes)
{
    nmti_task *task = model->task;
    const char *path = nmti_find_file(task, model->path, uri);
    return path ? nmti_open_model_part(task, path, model->path, root, bytes)
                : nmti_fail(task, NMT_ERR_INPUT,
                            "its buffer %s is missing; put it beside the model", uri);
}

static bool read_buffer(nmti_model *model, size_t index, nmti_bytes binary, const char *root)
{
    const json_t *buffer = nmti_gltf_item(model, "buffers", index);
    const char *uri = nmti_gltf_text(buffer, "uri");
    nmti_bytes *bytes = &model->buffers[index];
    if (json_is_true(json_object_get(nmti_gltf_extension(buffer, NMTI_MESHOPT), "fallback")))
        return true;
    model->self_contained &= nmti_is_data_uri(uri);
    if (!*uri && (index > 0 || !binary.data))
        return true; /* a placeholder: no plain view may use it */
    if (!*uri)
        *bytes = binary;
    else if (nmti_is_data_uri(uri) ? !nmti_data_uri_decode(model->task, uri, bytes)
                                   : !read_buffer_file(model, uri, root, bytes))
        return false;
    size_t length = nmti_gltf_size(buffer, "byteLength", NMTI_NONE);
    if (length == NMTI_NONE)
        return nmti_damaged(model, "buffer %zu has no valid byteLength", index);
    if (length > bytes->size)
        return nmti_damaged(model, "buffer %zu is cut short: it has %zu of its %zu bytes", index,
                            bytes->size, length);
    return true;
}

static bool read_buffers(nmti_model *model, nmti_bytes binary, const char *root)
{
    model->buffer_count = nmti_gltf_count(model, "buffers");
    model->buffers = nmti_zalloc(model->task, model->buffer_count, sizeof *model->buffers);
    model->self_contained = model->buffer_count > 0;
    for (size_t i = 0; model->buffers && i < model->buffer_count; i++)
        if (!read_buffer(model, i, binary, root))
            return false;
    return model->buffers;
}

bool nmti_gltf_read(nmti_model *model, nmti_bytes file, const nmti_model_opts *opts)
{
    nmti_bytes text = file, binary = {0};
    model->file = file;
    if (nmti_bytes_start_with(file, NMTI_GLB_MAGIC) && !split_glb(model, file, &text, &binary))
        return false;
    bool decode = !opts->keep_compressed;
    return parse(model, text) && nmti_gltf_check_structure(model) &&
           read_buffers(model, binary, opts->root) && nmti_gltf_check_views(model) &&
           nmti_gltf_check_accessors(model) && nmti_gltf_check_primitives(model) &&
           (!decode || (nmti_gltf_decode_meshopt(model) && nmti_gltf_decode_draco(model)));
}
