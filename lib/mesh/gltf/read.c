/* The container and the JSON. */
#include "mesh/gltf/read.h"

#include "base/endian.h"
#include "mesh/files.h"
#include "mesh/gltf/json.h"

#include <errno.h>
#include <stdlib.h>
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

static bool refuse_version(nmti_model *model, unsigned long major)
{
    return nmti_fail(
        model->task, NMT_ERR_INPUT,
        "is glTF %lu, and only glTF 2 can be read; convert it to glTF 2%s, or export it "
        "again",
        major, major == 1 ? " with gltf-pipeline" : "");
}

/* glTF 1 may leave out "asset" or its version, and has objects where glTF 2 has lists. */
static bool check_version(nmti_model *model)
{
    const json_t *asset = json_object_get(model->json, "asset");
    if (json_is_object(json_object_get(model->json, "meshes")) &&
        json_is_object(json_object_get(model->json, "accessors")))
        return refuse_version(model, 1);
    if (!json_is_object(asset))
        return nmti_fail(model->task, NMT_ERR_KIND, "is JSON but not glTF: it has no \"asset\"");
    unsigned long major = strtoul(nmti_gltf_text(asset, "version"), NULL, 10);
    if (major == 0)
        return nmti_damaged(model, "its \"asset\" has no valid \"%s\"", "version");
    return major == 2 || refuse_version(model, major);
}

static bool split_glb(nmti_model *model, nmti_bytes file, nmti_bytes *text, nmti_bytes *binary)
{
    if (file.size >= NMTI_GLB_HEADER_SIZE && nmti_get_le32(file.data + 4) != 2)
        return refuse_version(model, nmti_get_le32(file.data + 4));
    if (file.size < NMTI_GLB_HEADER_SIZE || nmti_get_le32(file.data + 8) > file.size)
        return nmti_damaged(model, "the file is cut short at %zu bytes", file.size);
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
    model->json = nmti_gltf_own(task, json);
    return model->json && check_version(model);
}

bool nmti_gltf_read(nmti_model *model, nmti_bytes file, const nmti_model_opts *opts)
{
    nmti_bytes text = file, binary = {0};
    model->file = file;
    if (nmti_bytes_start_with(file, NMTI_GLB_MAGIC) && !split_glb(model, file, &text, &binary))
        return false;
    bool decode = !opts->keep_compressed;
    return parse(model, text) && nmti_gltf_check_structure(model) &&
           nmti_gltf_read_buffers(model, binary, opts->root) && nmti_gltf_check_views(model) &&
           nmti_gltf_check_accessors(model) && nmti_gltf_check_primitives(model) &&
           (!decode ||
            (nmti_gltf_decode_meshopt(model, opts->root) && nmti_gltf_decode_draco(model)));
}
