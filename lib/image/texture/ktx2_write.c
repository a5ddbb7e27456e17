/* The file stores the smallest level first, so compressed levels are kept in memory until the end.
 * Each is a single Zstandard frame, since some loaders stop after one. */
#include "image/half.h"
#include "image/texture/ktx2.h"
#include "image/texture/writer.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define FAST_LEVEL 1
#define BEST_LEVEL 17

/* Fitted blocks repeat in ways that level 1 misses, and the highest levels gain little on them. */
#define FAST_FITTED_LEVEL 3
#define BEST_FITTED_LEVEL 7

/* From the Khronos Data Format Specification 1.3. */
enum {
    DESCRIPTOR_VERSION = 2,
    DESCRIPTOR_BLOCK_SIZE = 24,
    MODEL_RGBSDA = 1,
    PRIMARIES_BT709 = 1,
    CHANNEL_ALPHA = 15,
    SAMPLE_LINEAR = 0x10,
    SAMPLE_SIGNED = 0x40,
    SAMPLE_FLOAT = 0x80,
};

typedef struct compressor {
    ZSTD_CCtx *zstd;
    ZSTD_outBuffer levels[NMTI_MAX_MIP_LEVELS];
} compressor;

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

static int level_of(const nmti_texture_writer *writer)
{
    if (writer->texture.texels->storage >= NMTI_BC7)
        return writer->compress_best ? BEST_FITTED_LEVEL : FAST_FITTED_LEVEL;
    return writer->compress_best ? BEST_LEVEL : FAST_LEVEL;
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
    ZSTD_CCtx_setParameter(d->zstd, ZSTD_c_compressionLevel, level_of(writer));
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

static void put_sample(nmti_ktx_head *head, const nmti_texel_format *texels, nmti_bit_field field,
                       uint32_t channel)
{
    bool is_float = texels->storage == NMTI_FLOATS;
    uint32_t type =
        channel | (texels->is_signed ? SAMPLE_SIGNED : 0) | (is_float ? SAMPLE_FLOAT : 0);
    uint32_t all_ones = UINT32_MAX >> (32 - NMTI_MIN(field.bits, 32));
    nmti_ktx_put_word(head, field.shift | (field.bits - 1u) << 16 | type << 24);
    nmti_ktx_put_word(head, 0); /* its position in the block */
    nmti_ktx_put_word(head, is_float            ? nmti_float_bits(-1)
                            : texels->is_signed ? (uint32_t)INT32_MIN
                                                : 0);
    nmti_ktx_put_word(head, is_float            ? nmti_float_bits(1)
                            : texels->is_signed ? INT32_MAX
                                                : all_ones);
}

/* Channels that share their bits have one sample, whose channel is 0 except in UASTC. */
static void put_samples(nmti_ktx_head *head, const nmti_texture_writer *writer)
{
    const nmti_texel_format *texels = writer->texture.texels;
    const nmti_bit_field *fields = texels->fields;
    uint32_t alpha = CHANNEL_ALPHA | (writer->texture.srgb ? SAMPLE_LINEAR : 0);
    if (texels->storage == NMTI_UASTC) {
        put_sample(head, texels, fields[0],
                   writer->texture.encoding == NMT_ENCODING_RA ? NMTI_KTX2_UASTC_RRRG
                   : atomic_load(&writer->has_alpha)           ? NMTI_KTX2_UASTC_RGBA
                                                               : NMTI_KTX2_UASTC_RGB);
    } else if (texels->storage == NMTI_BC3) {
        put_sample(head, texels, fields[3], alpha);
        put_sample(head, texels, fields[0], 0);
    } else {
        for (uint32_t c = 0; c < 4; c++)
            if (c == 0 || fields[c].shift)
                put_sample(head, texels, fields[c], c == 3 ? alpha : c);
    }
}

/* As KHR_texture_basisu demands, only colour has primaries. */
static void put_descriptor(nmti_ktx_head *head, const nmti_texture_writer *writer)
{
    const nmti_texel_format *texels = writer->texture.texels;
    nmti_ktx_head samples = {.size = 0};
    put_samples(&samples, writer);
    bool blocks = nmti_texels_are_blocks(texels);
    uint32_t size = DESCRIPTOR_BLOCK_SIZE + samples.size;
    uint32_t space = writer->texture.srgb ? PRIMARIES_BT709 | NMTI_KTX2_TRANSFER_SRGB << 8
                                          : NMTI_KTX2_TRANSFER_LINEAR << 8;
    nmti_ktx_put_word(head, sizeof size + size);
    nmti_ktx_put_word(head, 0); /* Khronos's basic block */
    nmti_ktx_put_word(head, DESCRIPTOR_VERSION | size << 16);
    nmti_ktx_put_word(head, (blocks ? texels->colour_model : MODEL_RGBSDA) | space << 8);
    nmti_ktx_put_word(head,
                      blocks ? (texels->block_width - 1u) | (texels->block_height - 1u) << 8 : 0);
    nmti_ktx_put_word(head, texels->size); /* bytes in the first plane, once decompressed */
    nmti_ktx_put_word(head, 0);
    memcpy(head->bytes + head->size, samples.bytes, samples.size);
    head->size += samples.size;
}

static bool finish(nmti_texture_writer *writer)
{
    const nmti_texture *texture = &writer->texture;
    const compressor *d = writer->state;
    nmti_ktx2_header header = {
        .vulkan = texture->texels->vulkan[texture->srgb],
        .type_size = (uint32_t)nmti_sample_size(nmti_texels_sample_type(texture->texels)),
        .width = texture->width,
        .height = texture->height,
        .faces = 1,
        .levels = texture->levels,
        .scheme = NMTI_KTX2_ZSTD,
        .descriptor_at = sizeof header + texture->levels * sizeof(nmti_ktx2_level)};
    nmti_ktx_head h = {.size = header.descriptor_at};
    put_descriptor(&h, writer);
    header.pairs_at = h.size;
    nmti_ktx_put_pairs(&h, "rd", texture, writer->checksum);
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

static bool holds(const nmti_texel_format *texels)
{
    return texels->vulkan[0] || texels->storage == NMTI_UASTC;
}

const nmti_container nmti_ktx2_container = {.format = &nmti_ktx2,
                                            .own_codec = NMT_CODEC_BC5,
                                            .holds = holds,
                                            .begin = begin,
                                            .append = append,
                                            .finish = finish};
