/* Opens a DDS file. */
#include "image/texture/dds.h"

#include "base/endian.h"
#include "base/text.h"
#include "image/tag.h"
#include "image/unkept.h"

#define CUBE_FACES 6

/* DXT5 with red moved to alpha, from id Tech 4. */
#define RXGB NMTI_FOURCC('R', 'X', 'G', 'B')

/* BC5, from AMD's tools. */
#define A2XY NMTI_FOURCC('A', '2', 'X', 'Y')

#define LOW_10_BITS 0x3ffu
#define HIGH_10_BITS 0x3ff00000u

#define CANNOT_READ "cannot be read; save it as BC1 to BC5, BC7 or uncompressed"

static bool recognise(nmti_bytes head)
{
    return head.size >= 4 && nmti_get_le32(head.data) == NMTI_DDS_MAGIC;
}

static bool read_header(nmti_picture *picture, nmti_dds_header *header)
{
    nmti_bytes file = picture->file.bytes;
    memcpy(header, file.data, NMTI_MIN(file.size, sizeof *header));
    if (file.size < nmti_dds_header_size(header))
        return nmti_fail(picture->task, NMT_ERR_INPUT, "the DDS file is cut short in its header");
    if (!nmti_dds_is_dx10(header))
        memset(&header->dx10, 0, sizeof header->dx10);
    return header->size == NMTI_DDS_HEADER_SIZE ||
           nmti_fail(picture->task, NMT_ERR_INPUT, "corrupt DDS: its header has the wrong size");
}

static bool field_of_mask(uint32_t mask, uint32_t texel_bits, nmti_bit_field *field)
{
    uint32_t shift = mask ? (uint32_t)__builtin_ctz(mask) : 0;
    *field = (nmti_bit_field){(uint8_t)shift, (uint8_t)__builtin_popcount(mask)};
    return mask >> shift == ((uint64_t)1 << field->bits) - 1 && shift + field->bits <= texel_bits;
}

static const nmti_texel_format *texels_of_masks(nmti_task *task, const nmti_dds_header *header)
{
    nmti_texel_format *texels = NMTI_NEW(task, nmti_texel_format);
    if (!texels)
        return NULL;
    uint32_t flags = header->format.flags, bits = header->format.bits, masks[4];
    *texels = (nmti_texel_format){.name = "uncompressed",
                                  .storage = NMTI_INTEGERS,
                                  .size = bits / 8,
                                  .is_signed = flags & NMTI_DDPF_BUMPDUDV};
    memcpy(masks, header->format.masks, sizeof masks);
    if (!(flags & (NMTI_DDPF_ALPHAPIXELS | NMTI_DDPF_ALPHA | NMTI_DDPF_BUMPDUDV)))
        masks[3] = 0;
    if (flags & NMTI_DDPF_LUMINANCE)
        masks[1] = masks[2] = 0;
    /* D3DX wrote these two masks the wrong way round, and DirectXTex reads every file so. */
    if (flags & NMTI_DDPF_RGB && NMTI_MIN(masks[0], masks[2]) == LOW_10_BITS &&
        NMTI_MAX(masks[0], masks[2]) == HIGH_10_BITS)
        masks[0] = header->format.masks[2], masks[2] = header->format.masks[0];
    /* A lone alpha channel is read as grey. */
    if (!masks[0] && !masks[1] && !masks[2])
        masks[0] = masks[3], masks[3] = 0;

    bool valid =
        bits % 8 == 0 && bits <= 32 && masks[0] &&
        flags & (NMTI_DDPF_RGB | NMTI_DDPF_LUMINANCE | NMTI_DDPF_ALPHA | NMTI_DDPF_BUMPDUDV);
    for (int c = 0; c < 4; c++)
        valid = valid && field_of_mask(masks[c], bits, &texels->fields[c]);
    if (!valid) {
        nmti_fail(task, NMT_ERR_KIND,
                  "a DDS with a palette, YUV or invalid channel masks " CANNOT_READ);
        return NULL;
    }
    const nmti_texel_format *ours = nmti_texels_of_codec(NMT_CODEC_RAW, NMT_U8);
    bool is_ours = !texels->is_signed && !memcmp(texels->fields, ours->fields, sizeof ours->fields);
    return is_ours ? ours : texels;
}

static const nmti_texel_format *texels_of_header(nmti_task *task, const nmti_dds_header *header)
{
    if (!(header->format.flags & NMTI_DDPF_FOURCC))
        return texels_of_masks(task, header);
    uint32_t code = header->format.fourcc;
    const nmti_texel_format *texels = code == NMTI_DDS_DX10 ? nmti_texels_of_dxgi(header->dx10.dxgi)
                                      : code == RXGB ? nmti_texels_of_codec(NMT_CODEC_BC3, NMT_U8)
                                      : code == A2XY ? nmti_texels_of_codec(NMT_CODEC_BC5, NMT_U8)
                                                     : nmti_texels_of_fourcc(code);
    if (texels)
        return texels;
    char letters[5] = {0};
    for (int i = 0; i < 4; i++) {
        uint8_t letter = (uint8_t)(code >> 8 * i);
        letters[i] = letter >= ' ' && letter <= '~' ? (char)letter : '?';
    }
    if (code == NMTI_DDS_DX10)
        nmti_fail(task, NMT_ERR_KIND, "a DDS in DXGI format %u " CANNOT_READ, header->dx10.dxgi);
    else
        nmti_fail(task, NMT_ERR_KIND, "a DDS in the format '%s' (%#x) " CANNOT_READ, letters, code);
    return NULL;
}

static void read_tags(const nmti_dds_header *header, nmti_texture *texture)
{
    /* NVIDIA's tools set the flag on DXT5 only if X is in alpha, but on DXT1 whatever it holds. */
    if (texture->texels->storage == NMTI_BC3 &&
        (header->format.flags & NMTI_DDPF_NORMAL || header->format.fourcc == RXGB))
        texture->encoding = NMT_ENCODING_AG;
    if (memcmp(header->tag.key, NMTI_CONVENTION_TAG, sizeof header->tag.key) != 0)
        return;
    const char *convention = header->tag.convention, *encoding = header->tag.encoding;
    texture->tag = nmti_convention_of_tag(
        convention, nmti_length_within(convention, sizeof header->tag.convention));
    if (*encoding)
        texture->encoding = nmti_encoding_of_tag(
            encoding, nmti_length_within(encoding, sizeof header->tag.encoding));
}

/* Faces and layers each have a whole chain. A volume has all the slices of a level together. */
static bool find_levels(nmti_picture *picture, const nmti_dds_header *header)
{
    nmti_texture_file *file = picture->decoder;
    nmti_texture *texture = &file->texture;
    bool volume =
        header->caps2 & NMTI_DDSCAPS2_VOLUME || header->dx10.dimension == NMTI_DDS_TEXTURE_3D;
    int faces = header->dx10.misc & NMTI_DDS_MISC_CUBE
                    ? CUBE_FACES
                    : NMTI_MAX(__builtin_popcount(header->caps2 & NMTI_DDSCAPS2_FACES), 1);
    uint32_t slices = volume ? header->depth : 1, layers = NMTI_MAX(header->dx10.layers, 1);
    picture->metadata.unread = nmti_texture_unread((uint32_t)faces, layers, slices);

    nmti_input rest = picture->file;
    size_t at = nmti_dds_header_size(header), room = (rest.bytes.size - at) / faces / layers;
    for (uint32_t level = 0; level < texture->levels; level++) {
        size_t count = nmti_mip_side(slices, level);
        if (nmti_level_size(texture, level) > room / count)
            return nmti_fail(picture->task, NMT_ERR_INPUT,
                             "the DDS file is cut short, or its header is wrong: %zu bytes cannot "
                             "hold mip level %u of %ux%u",
                             rest.bytes.size, level, texture->width, texture->height);
        size_t size = (size_t)nmti_level_size(texture, level);
        file->stored[level].bytes = (nmti_input){{rest.bytes.data + at, size}, rest.mapped};
        at += size * count;
        room -= size * count;
    }
    return true;
}

/* Writers that pad rows say so in the pitch, but so do some that do not pad. */
static bool has_padded_rows(const nmti_dds_header *header, nmti_texture texture, size_t file_size)
{
    texture.rows_padded = true;
    uint64_t size = nmti_dds_header_size(header);
    for (uint32_t level = 0; level < texture.levels; level++)
        size += nmti_level_size(&texture, level);
    return header->pitch == nmti_level_row_size(&texture, 0) && size == file_size;
}

static bool open_dds(nmti_picture *picture)
{
    nmti_dds_header header = {0};
    nmti_texture_file *file = picture->decoder = NMTI_NEW(picture->task, nmti_texture_file);
    if (!file || !read_header(picture, &header))
        return false;
    bool has_mips = header.flags & NMTI_DDSD_MIPMAPCOUNT || header.caps & NMTI_DDSCAPS_MIPMAP;
    nmti_texture *texture = &file->texture;
    *texture = (nmti_texture){.texels = texels_of_header(picture->task, &header),
                              .width = header.width,
                              .height = header.height,
                              .levels = has_mips ? NMTI_MAX(header.levels, 1) : 1};
    if (!texture->texels || !nmti_texture_check_shape(picture, texture))
        return false;
    texture->srgb = texture->texels->opengl[1] && header.dx10.dxgi == texture->texels->dxgi[1];
    texture->rows_padded = has_padded_rows(&header, *texture, picture->file.bytes.size);
    read_tags(&header, texture);
    picture->metadata.has_checksum = header.signature == NMTI_DDS_SIGNATURE;
    picture->metadata.checksum = header.checksum;
    if (header.dx10.alpha_mode == NMTI_DDS_ALPHA_PREMULTIPLIED)
        nmti_cannot_keep(&picture->metadata, "label of premultiplied alpha");
    return find_levels(picture, &header) && nmti_texture_describe(picture);
}

const nmti_image_format nmti_dds = {
    .name = "DDS",
    .extensions = {"dds"},
    .recognise = recognise,
    .open = open_dds,
    .read = nmti_texture_read,
    .sample_types = NMTI_TEXTURE_SAMPLE_TYPES,
    .holds_alpha = true,
    .texture = true,
};
