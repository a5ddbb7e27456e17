/* Opens a KTX2 file. */
#include "image/texture/ktx2.h"

#include "base/endian.h"
#include "base/text.h"
#include "image/tag.h"
#include "image/unkept.h"

#include <zstd.h>

/* A Zstandard block of 128 KB takes at least four bytes. */
#define ZSTD_BEST_RATIO (ZSTD_BLOCKSIZE_MAX / 4)

static bool recognise(nmti_bytes head)
{
    return head.size >= 7 && memcmp(head.data + 1, "KTX 20", 6) == 0;
}

static bool corrupt(const nmti_picture *picture, const char *cause)
{
    return nmti_fail(picture->task, NMT_ERR_INPUT, "corrupt KTX2: %s", cause);
}

static bool find_part(const nmti_picture *picture, uint64_t at, uint64_t size, nmti_bytes *part)
{
    nmti_bytes file = picture->file.bytes;
    if (at > file.size || size > file.size - at)
        return nmti_fail(picture->task, NMT_ERR_INPUT,
                         "the KTX2 file is cut short, or its header is wrong: it has %zu bytes",
                         file.size);
    *part = (nmti_bytes){file.data + at, (size_t)size};
    return true;
}

static bool read_header(nmti_picture *picture, nmti_ktx2_header *header)
{
    nmti_task *task = picture->task;
    nmti_bytes part;
    if (!find_part(picture, 0, sizeof *header, &part))
        return false;
    memcpy(header, part.data, sizeof *header);
    if (memcmp(header->identifier, NMTI_KTX2_IDENTIFIER, sizeof header->identifier) != 0)
        return corrupt(picture,
                       "its signature is damaged, as by a transfer that changed line ends");
    if (!header->vulkan)
        return nmti_fail(task, NMT_ERR_KIND,
                         "a KTX2 with Basis Universal compression (ETC1S or UASTC) cannot be read; "
                         "use the image that it "
                         "was made from, or `ktx extract` it to PNG");
    if (!nmti_texels_of_vulkan(header->vulkan))
        return nmti_fail(task, NMT_ERR_KIND,
                         "a KTX2 in VkFormat %u cannot be read; save it as BC1 to BC5, BC7 or "
                         "uncompressed",
                         header->vulkan);
    if (header->scheme != NMTI_KTX2_PLAIN && header->scheme != NMTI_KTX2_ZSTD)
        return nmti_fail(task, NMT_ERR_KIND,
                         "a KTX2 with supercompression scheme %u cannot be read; save it with "
                         "Zstandard or none",
                         header->scheme);
    return find_part(picture, header->descriptor_at, header->descriptor_size, &part);
}

/* True if the pair has this key, and then gives its text. */
static bool has_key(nmti_bytes pair, const char *key, nmti_bytes *value)
{
    size_t key_size = strlen(key) + 1;
    if (pair.size < key_size || memcmp(pair.data, key, key_size) != 0)
        return false;
    value->data = pair.data + key_size;
    value->size = nmti_length_within((const char *)value->data, pair.size - key_size);
    return true;
}

static bool begins_with(nmti_bytes text, const char *start)
{
    return memcmp(text.data, start, NMTI_MIN(text.size, strlen(start))) == 0;
}

/* Keys that are written anew, or that describe only how the old file was made. */
static bool is_renewed(nmti_bytes pair)
{
    static const char *const keys[] = {NMTI_KTX2_ORIENTATION_KEY, "KTXwriter",
                                       "KTXwriterScParams",       NMTI_CHECKSUM_TAG,
                                       NMTI_CONVENTION_TAG,       NMTI_ENCODING_TAG};
    nmti_bytes value;
    for (size_t i = 0; i < NMTI_COUNT(keys); i++)
        if (has_key(pair, keys[i], &value))
            return true;
    return pair.size == 0;
}

static bool read_pair(nmti_picture *picture, nmti_bytes pair, nmti_texture *texture)
{
    nmti_bytes value;
    nmti_metadata *metadata = &picture->metadata;
    if (!is_renewed(pair))
        nmti_cannot_keep(metadata, "key '%.*s'", (int)NMTI_MIN(pair.size, 40),
                         (const char *)pair.data);
    if (has_key(pair, NMTI_CHECKSUM_TAG, &value))
        metadata->has_checksum = nmti_checksum_of_tag(value, &metadata->checksum);
    if (has_key(pair, NMTI_CONVENTION_TAG, &value))
        texture->tag = nmti_convention_of_tag(value.data, value.size);
    if (has_key(pair, NMTI_ENCODING_TAG, &value))
        texture->encoding = nmti_encoding_of_tag(value.data, value.size);
    if (has_key(pair, NMTI_KTX2_ORIENTATION_KEY, &value) && !begins_with(value, "rd"))
        return nmti_fail(picture->task, NMT_ERR_KIND,
                         "a KTX2 that does not begin at the top left cannot be read; save it with "
                         "the orientation rd");
    if (has_key(pair, "KTXswizzle", &value) && texture->texels->fields[1].bits &&
        !begins_with(value, "rg"))
        return nmti_fail(picture->task, NMT_ERR_KIND,
                         "a KTX2 whose KTXswizzle moves red or green cannot be read; save it "
                         "without one");
    return true;
}

static bool read_pairs(nmti_picture *picture, const nmti_ktx2_header *header, nmti_texture *texture)
{
    nmti_bytes pairs;
    if (!find_part(picture, header->pairs_at, header->pairs_size, &pairs))
        return false;
    for (size_t at = 0; at + sizeof(uint32_t) <= pairs.size;) {
        nmti_bytes pair = {pairs.data + at + sizeof(uint32_t), nmti_get_le32(pairs.data + at)};
        if (pair.size > pairs.size - at - sizeof(uint32_t))
            return corrupt(picture, "a key runs past the end of the key/value data");
        if (!read_pair(picture, pair, texture))
            return false;
        at += nmti_ktx2_pair_size(pair.size);
    }
    return true;
}

static bool find_level(nmti_picture *picture, const nmti_ktx2_header *header, uint32_t level)
{
    nmti_texture_file *file = picture->decoder;
    nmti_ktx2_level entry;
    nmti_bytes part;
    if (!find_part(picture, sizeof *header + level * sizeof entry, sizeof entry, &part))
        return false;
    memcpy(&entry, part.data, sizeof entry);
    if (!find_part(picture, entry.at, entry.size, &part))
        return false;

    bool compressed = header->scheme == NMTI_KTX2_ZSTD;
    uint64_t size = compressed ? entry.uncompressed_size : entry.size;
    double images =
        (double)nmti_mip_side(header->depth, level) * NMTI_MAX(header->layers, 1) * header->faces;
    if (!size || (double)size != images * (double)nmti_level_size(&file->texture, level))
        return corrupt(picture, "the size of a mip level does not fit the image's");
    if (compressed && size / ZSTD_BEST_RATIO > part.size)
        return corrupt(picture, "the header claims more texels than its data can hold");
    if (compressed && ZSTD_isError(ZSTD_findFrameCompressedSize(part.data, part.size)))
        return corrupt(picture, "the Zstandard data of a mip level is damaged");
    file->stored[level].bytes = (nmti_input){part, picture->file.mapped};
    file->stored[level].uncompressed_size = compressed ? size : 0;
    return true;
}

static bool open_ktx2(nmti_picture *picture)
{
    nmti_ktx2_header header;
    nmti_texture_file *file = picture->decoder = NMTI_NEW(picture->task, nmti_texture_file);
    if (!file || !read_header(picture, &header))
        return false;
    nmti_texture *texture = &file->texture;
    *texture = (nmti_texture){.texels = nmti_texels_of_vulkan(header.vulkan),
                              .width = header.width,
                              .height = NMTI_MAX(header.height, 1),
                              .levels = NMTI_MAX(header.levels, 1)};
    picture->metadata.unread = header.faces > 1    ? "other cube faces"
                               : header.layers > 1 ? "other array layers"
                               : header.depth > 1  ? "other volume slices"
                                                   : NULL;
    bool ok = nmti_texture_check_shape(picture, texture) && read_pairs(picture, &header, texture);
    for (uint32_t level = 0; ok && level < texture->levels; level++)
        ok = find_level(picture, &header, level);
    return ok && nmti_texture_describe(picture);
}

const nmti_image_format nmti_ktx2 = {
    .name = "KTX2",
    .extensions = {"ktx2"},
    .recognise = recognise,
    .open = open_ktx2,
    .read = nmti_texture_read,
    .sample_types = NMTI_TEXTURE_SAMPLE_TYPES,
    .holds_alpha = true,
    .texture = true,
};
