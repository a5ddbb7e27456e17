/* A record is its end's offset, its values' count and size, its name, its values and its children.
 * The first three have 64 bits from FBX 7.5, and 32 before. */
#include "mesh/import/fbx/parse.h"

#include "base/endian.h"

#include <libdeflate.h>

#define WIDE_VERSION 7500
#define ARRAY_HEADER 13 /* the type, count, compression and size */
#define DEFLATE_MAX_RATIO 1032

/* 0 if the letter is not the type of a number. Arrays have the same letters in lower case. */
static size_t number_size(int type)
{
    switch (type) {
    case 'B':
    case 'C':
    case 'Z':
        return 1;
    case 'Y':
        return 2;
    case 'I':
    case 'F':
        return 4;
    case 'L':
    case 'D':
        return 8;
    default:
        return 0;
    }
}

static nmti_fbx_value number_at(int type, const uint8_t *at)
{
    float single;
    nmti_fbx_value value = {.type = NMTI_FBX_NUMBER};
    if (type == 'D') {
        memcpy(&value.number, at, sizeof value.number);
    } else if (type == 'F') {
        memcpy(&single, at, sizeof single);
        value.number = single;
    } else {
        int64_t integer = type == 'L'   ? (int64_t)nmti_get_le64(at)
                          : type == 'I' ? (int32_t)nmti_get_le32(at)
                          : type == 'Y' ? (int16_t)nmti_get_le16(at)
                                        : *at;
        value.number = (double)integer;
        value.id = (uint64_t)integer;
    }
    return value;
}

static bool read_value(nmti_fbx_tree *tree, const uint8_t **cursor, const uint8_t *end)
{
    const uint8_t *at = *cursor;
    size_t left = (size_t)(end - at);
    int type = left ? *at : 0;
    bool is_text = type == 'S' || type == 'R', is_array = number_size(type - 'a' + 'A');
    size_t header = is_text ? 5 : is_array ? ARRAY_HEADER : 1;
    if (left < header || (header == 1 && !number_size(type)))
        return nmti_fbx_damaged(tree->task);
    size_t size = header == 1 ? number_size(type) : nmti_get_le32(at + header - 4);
    if (size > left - header)
        return nmti_fbx_damaged(tree->task);
    *cursor = at + header + size;
    return nmti_fbx_add_value(
        tree, is_text    ? (nmti_fbx_value){NMTI_FBX_TEXT, .bytes = {at + header, size}}
              : is_array ? (nmti_fbx_value){NMTI_FBX_BINARY_ARRAY, .bytes = {at, header + size}}
                         : number_at(type, at + 1));
}

/* Those from `offset` to `limit`, or to the record of zeros that ends a list. */
static bool read_records(nmti_fbx_tree *tree, const uint8_t *file, size_t offset, size_t limit,
                         int depth)
{
    size_t width = tree->version >= WIDE_VERSION ? 8 : 4, header = 3 * width + 1;
    while (limit - offset >= header) {
        const uint8_t *at = file + offset;
        uint64_t end = width == 8 ? nmti_get_le64(at) : nmti_get_le32(at);
        uint64_t count = width == 8 ? nmti_get_le64(at + width) : nmti_get_le32(at + width);
        nmti_bytes name = {at + header, at[header - 1]};
        if (end == 0)
            return true;
        if (end > limit || end < (uint64_t)offset + header + name.size ||
            depth == NMTI_FBX_MAX_DEPTH)
            return nmti_fbx_damaged(tree->task);
        size_t index = tree->record_count;
        bool ok = nmti_fbx_add_record(tree, name);
        for (at = name.data + name.size; ok && count > 0; count--)
            ok = read_value(tree, &at, file + end);
        if (!ok || !read_records(tree, file, (size_t)(at - file), (size_t)end, depth + 1))
            return false;
        nmti_fbx_end_record(tree, index);
        offset = (size_t)end;
    }
    return true;
}

bool nmti_fbx_parse_binary(nmti_fbx_tree *tree, nmti_bytes file)
{
    return read_records(tree, file.data, NMTI_FBX_VERSION_AT + sizeof(uint32_t), file.size, 0);
}

static uint8_t *inflate_array(nmti_task *task, nmti_bytes packed, uint64_t size)
{
    uint8_t *plain = nmti_alloc(task, size, 1);
    struct libdeflate_decompressor *inflater = plain ? libdeflate_alloc_decompressor() : NULL;
    if (!inflater) {
        nmti_out_of_memory(task);
        return NULL;
    }
    bool ok = libdeflate_zlib_decompress(inflater, packed.data, packed.size, plain, (size_t)size,
                                         NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return ok || nmti_fbx_damaged(task) ? plain : NULL;
}

nmti_fbx_numbers nmti_fbx_binary_array(nmti_task *task, nmti_bytes array)
{
    int type = array.data[0] - 'a' + 'A';
    size_t count = nmti_get_le32(array.data + 1), size = number_size(type);
    bool compressed = nmti_get_le32(array.data + 5);
    nmti_bytes content = {array.data + ARRAY_HEADER, array.size - ARRAY_HEADER};
    if ((uint64_t)count * size > (uint64_t)content.size * (compressed ? DEFLATE_MAX_RATIO : 1))
        nmti_fbx_damaged(task);
    if (count == 0 || !nmti_running(task))
        return (nmti_fbx_numbers){0};
    uint8_t *inflated = compressed ? inflate_array(task, content, (uint64_t)count * size) : NULL;
    const uint8_t *plain = compressed ? inflated : content.data;
    double *values = plain ? nmti_alloc(task, count, sizeof *values) : NULL;
    for (size_t i = 0; values && i < count; i++)
        values[i] = number_at(type, plain + i * size).number;
    nmti_free(task, inflated);
    return (nmti_fbx_numbers){values, values ? count : 0};
}
