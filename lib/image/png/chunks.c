#include "image/png/chunks.h"

#include "base/endian.h"

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

bool nmti_png_chunk_at(nmti_task *task, nmti_bytes file, size_t offset, nmti_png_chunk *chunk)
{
    if (offset > file.size || file.size - offset < NMTI_PNG_CHUNK_OVERHEAD)
        return nmti_fail(task, NMT_ERR_INPUT,
                         "the PNG is cut short (truncated): it ends before its IEND chunk");
    const uint8_t *start = file.data + offset;
    size_t size = nmti_get_be32(start);
    *chunk = (nmti_png_chunk){.offset = offset,
                              .end = offset + size + NMTI_PNG_CHUNK_OVERHEAD,
                              .data = {start + NMTI_PNG_CHUNK_HEAD, size}};
    memcpy(chunk->type, start + 4, 4);
    for (int i = 0; i < 4; i++)
        if (!is_letter(chunk->type[i]) || size > INT32_MAX)
            return nmti_fail(task, NMT_ERR_INPUT, "corrupt PNG: no valid chunk at byte %zu",
                             offset);
    if (size > file.size - offset - NMTI_PNG_CHUNK_OVERHEAD)
        return nmti_fail(task, NMT_ERR_INPUT,
                         "the PNG is cut short (truncated): it ends inside its %s chunk",
                         chunk->type);
    return true;
}

bool nmti_png_chunk_is(const nmti_png_chunk *chunk, const char *types)
{
    return strstr(types, chunk->type) != NULL;
}

bool nmti_png_chunk_verify_crc(nmti_task *task, const nmti_png_chunk *chunk, uint32_t crc)
{
    return crc == nmti_get_be32(chunk->data.data + chunk->data.size) ||
           nmti_fail(task, NMT_ERR_INPUT,
                     "corrupt PNG: wrong checksum (CRC) in the %s chunk at byte %zu", chunk->type,
                     chunk->offset);
}

static uint32_t chunk_crc(const char *type, const void *data, size_t size)
{
    return nmti_crc32(nmti_crc32(0, type, 4), data, size);
}

bool nmti_png_chunk_verify(nmti_task *task, const nmti_input *file, const nmti_png_chunk *chunk)
{
    uint32_t crc = nmti_crc32_of_input(nmti_crc32(0, chunk->type, 4), file,
                                       chunk->offset + NMTI_PNG_CHUNK_HEAD, chunk->data.size);
    return nmti_png_chunk_verify_crc(task, chunk, crc);
}

static void put_head(uint8_t *head, const char *type, size_t size)
{
    nmti_put_be32(head, (uint32_t)size);
    memcpy(head + 4, type, 4);
}

size_t nmti_png_chunk_seal(uint8_t *chunk, const char *type, size_t size)
{
    uint8_t *data = chunk + NMTI_PNG_CHUNK_HEAD;
    put_head(chunk, type, size);
    nmti_put_be32(data + size, chunk_crc(type, data, size));
    return size + NMTI_PNG_CHUNK_OVERHEAD;
}

bool nmti_png_chunk_write(nmti_output *output, const char *type, const void *data, size_t size)
{
    uint8_t head[NMTI_PNG_CHUNK_HEAD], crc[4];
    put_head(head, type, size);
    nmti_put_be32(crc, chunk_crc(type, data, size));
    return nmti_write(output, head, sizeof head) && nmti_write(output, data, size) &&
           nmti_write(output, crc, sizeof crc);
}
