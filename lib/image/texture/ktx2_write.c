/* The file stores the smallest level first, so compressed levels are kept in memory until the end.
 * Each is a single Zstandard frame, since some loaders stop after one. */
#include "base/endian.h"
#include "image/half.h"
#include "image/tag.h"
#include "image/texture/ktx2.h"
#include "image/texture/writer.h"

#include <zstd.h>
#include <zstd_errors.h>

#define FAST_LEVEL 1
#define BEST_LEVEL 17

/* The header, the index of a full chain, a descriptor of four samples, and our keys. */
#define HEAD_CAPACITY 1024

/* From the Khronos Data Format Specification 1.3. */
enum {
    DESCRIPTOR_VERSION = 2,
    DESCRIPTOR_BLOCK_SIZE = 24,
    SAMPLE_SIZE = 16,
    MODEL_RGBSDA = 1,
    MODEL_BC3 = 130,
    MODEL_BC5 = 132,
    TRANSFER_LINEAR = 1,
    CHANNEL_ALPHA = 15,
    SAMPLE_SIGNED = 0x40,
    SAMPLE_FLOAT = 0x80,
};

typedef struct compressor {
    ZSTD_CCtx *zstd;
    ZSTD_outBuffer levels[NMTI_MAX_MIP_LEVELS];
} compressor;

typedef struct head {
    uint8_t bytes[HEAD_CAPACITY];
    uint32_t size;
} head;

static bool zstd_succeeded(nmti_task *task, size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return nmti_out_of_memory(task);
    return !ZSTD_isError(result) ||
           nmti_fail(task, NMT_ERR_INTERNAL, "Zstandard failed: %s", ZSTD_getErrorName(result));
}

static void free_context(void *context)
{
    ZSTD_freeCCtx(context);
}

static bool begin(nmti_texture_writer *writer)
{
    compressor *d = writer->state = NMTI_NEW(writer->task, compressor);
    if (!d)
        return false;
    d->zstd = ZSTD_createCCtx();
    if (!d->zstd)
        return nmti_out_of_memory(writer->task);
    ZSTD_CCtx_setParameter(d->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(d->zstd, ZSTD_c_compressionLevel,
                           writer->compress_best ? BEST_LEVEL : FAST_LEVEL);
    return nmti_defer(writer->task, free_context, d->zstd);
}

static bool append(nmti_texture_writer *writer, nmti_bytes bytes, bool ends_level)
{
    compressor *d = writer->state;
    ZSTD_outBuffer *out = &d->levels[writer->level];
    if (writer->written == 0) {
        uint64_t size = nmti_level_size(&writer->texture, writer->level);
        uint64_t bound = size > SIZE_MAX / 2 ? UINT64_MAX : ZSTD_compressBound((size_t)size);
        *out = (ZSTD_outBuffer){nmti_alloc(writer->task, bound, 1), (size_t)bound, 0};
        if (!out->dst)
            return false;
        ZSTD_CCtx_setPledgedSrcSize(d->zstd, size);
    }
    /* With room for the worst case, one call takes all the input. */
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    return zstd_succeeded(
        writer->task,
        ZSTD_compressStream2(d->zstd, out, &in, ends_level ? ZSTD_e_end : ZSTD_e_continue));
}

static void put_word(head *h, uint32_t word)
{
    nmti_put_le32(h->bytes + h->size, word);
    h->size += sizeof word;
}

static void put_sample(head *h, const nmti_texel_format *texels, int channel)
{
    nmti_bit_field field = texels->fields[channel];
    bool is_float = texels->storage == NMTI_FLOATS;
    uint32_t type = (channel == 3 ? CHANNEL_ALPHA : (uint32_t)channel) |
                    (texels->is_signed ? SAMPLE_SIGNED : 0) | (is_float ? SAMPLE_FLOAT : 0);
    uint32_t all_ones = UINT32_MAX >> (32 - NMTI_MIN(field.bits, 32));
    put_word(h, field.shift | (field.bits - 1u) << 16 | type << 24);
    put_word(h, 0); /* its position in the block */
    put_word(h, is_float ? nmti_float_bits(-1) : texels->is_signed ? (uint32_t)INT32_MIN : 0);
    put_word(h, is_float ? nmti_float_bits(1) : texels->is_signed ? INT32_MAX : all_ones);
}

/* The primaries are left unspecified, as vectors are not colours. */
static void put_descriptor(head *h, const nmti_texel_format *texels)
{
    bool blocks = nmti_texels_are_blocks(texels), bc3 = texels->storage == NMTI_BC3;
    uint32_t samples = blocks ? 2 : 4, size = DESCRIPTOR_BLOCK_SIZE + samples * SAMPLE_SIZE;
    uint32_t last_texel = blocks ? NMTI_BLOCK_SIDE - 1 : 0;
    put_word(h, sizeof size + size);
    put_word(h, 0); /* Khronos's basic block */
    put_word(h, DESCRIPTOR_VERSION | size << 16);
    put_word(h, (bc3 ? MODEL_BC3 : blocks ? MODEL_BC5 : MODEL_RGBSDA) | TRANSFER_LINEAR << 16);
    put_word(h, last_texel | last_texel << 8);
    put_word(h, texels->size); /* bytes in the first plane, once decompressed */
    put_word(h, 0);
    /* BC3 has alpha first. */
    for (uint32_t i = 0; i < samples; i++)
        put_sample(h, texels, (int)(bc3 ? (i + 3) % 4 : i));
}

static void put_pair(head *h, const char *key, const char *value)
{
    size_t start = h->size, key_size = strlen(key) + 1, value_size = strlen(value) + 1;
    put_word(h, (uint32_t)(key_size + value_size));
    memcpy(h->bytes + h->size, key, key_size);
    memcpy(h->bytes + h->size + key_size, value, value_size);
    h->size = (uint32_t)(start + nmti_ktx2_pair_size(key_size + value_size));
}

/* The keys must be in order. */
static void put_pairs(head *h, const nmti_texture *texture, uint32_t checksum)
{
    put_pair(h, NMTI_KTX2_ORIENTATION_KEY, "rd");
    put_pair(h, "KTXwriter", "nmtools " NMT_VERSION);
    if (texture->tag) {
        nmti_tag_text value = nmti_tag_of_checksum(checksum);
        put_pair(h, NMTI_CHECKSUM_TAG, value.text);
        put_pair(h, NMTI_CONVENTION_TAG, nmt_convention_names[texture->tag]);
    }
    if (texture->encoding)
        put_pair(h, NMTI_ENCODING_TAG, nmt_encoding_names[texture->encoding]);
}

static bool finish(nmti_texture_writer *writer)
{
    const nmti_texture *texture = &writer->texture;
    const compressor *d = writer->state;
    nmti_ktx2_header header = {
        .vulkan = texture->texels->vulkan[0],
        .type_size = (uint32_t)nmti_sample_size(nmti_texels_sample_type(texture->texels)),
        .width = texture->width,
        .height = texture->height,
        .faces = 1,
        .levels = texture->levels,
        .scheme = NMTI_KTX2_ZSTD,
        .descriptor_at = sizeof header + texture->levels * sizeof(nmti_ktx2_level)};
    head h = {.size = header.descriptor_at};
    put_descriptor(&h, texture->texels);
    header.pairs_at = h.size;
    put_pairs(&h, texture, writer->checksum);
    header.descriptor_size = header.pairs_at - header.descriptor_at;
    header.pairs_size = h.size - header.pairs_at;
    memcpy(header.identifier, NMTI_KTX2_IDENTIFIER, sizeof header.identifier);
    memcpy(h.bytes, &header, sizeof header);

    uint64_t at = h.size;
    for (uint32_t level = texture->levels; level-- > 0; at += d->levels[level].pos) {
        nmti_ktx2_level entry = {at, d->levels[level].pos, nmti_level_size(texture, level)};
        memcpy(h.bytes + sizeof header + level * sizeof entry, &entry, sizeof entry);
        if (!nmti_write_at(writer->output, at, d->levels[level].dst, d->levels[level].pos))
            return false;
    }
    return nmti_write_at(writer->output, 0, h.bytes, h.size);
}

const nmti_container nmti_ktx2_container = {.begin = begin, .append = append, .finish = finish};
