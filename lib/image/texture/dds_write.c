/* The DX10 header is written only for formats that need it, because fewer programs read it. */
#include "image/texture/dds.h"
#include "image/texture/writer.h"

#include <stdio.h>
#include <string.h>

static void describe_texels(const nmti_texture *texture, nmti_dds_header *header)
{
    const nmti_texel_format *texels = texture->texels;
    header->format.size = NMTI_DDS_FORMAT_SIZE;
    header->format.flags = NMTI_DDPF_FOURCC;
    bool blocks = nmti_texels_are_blocks(texels);
    if (blocks && texels->fourcc[0] && !texture->srgb) {
        header->format.fourcc = texels->fourcc[0];
        if (texels->storage == NMTI_BC3)
            header->format.flags |= NMTI_DDPF_NORMAL;
    } else if (!blocks && nmti_texels_sample_type(texels) == NMT_U8 && !texture->srgb) {
        header->format.flags = NMTI_DDPF_RGB | NMTI_DDPF_ALPHAPIXELS;
        header->format.bits = 8 * texels->size;
        for (int c = 0; c < 4; c++)
            header->format.masks[c] = (uint32_t)UINT8_MAX << texels->fields[c].shift;
    } else {
        header->format.fourcc = NMTI_DDS_DX10;
        header->dx10.dxgi = texels->dxgi[texture->srgb];
        header->dx10.dimension = NMTI_DDS_TEXTURE_2D;
        header->dx10.layers = 1;
    }
}

static void write_tags(const nmti_texture *texture, nmti_dds_header *header)
{
    if (texture->tag || texture->encoding)
        memcpy(header->tag.key, NMTI_CONVENTION_TAG, sizeof header->tag.key);
    if (texture->tag)
        snprintf(header->tag.convention, sizeof header->tag.convention, "%s",
                 nmt_convention_names[texture->tag]);
    if (texture->encoding)
        snprintf(header->tag.encoding, sizeof header->tag.encoding, "%s",
                 nmt_encoding_names[texture->encoding]);
}

static bool write_header(nmti_texture_writer *writer)
{
    const nmti_texture *texture = &writer->texture;
    bool blocks = nmti_texels_are_blocks(texture->texels);
    nmti_dds_header header = {
        .magic = NMTI_DDS_MAGIC,
        .size = NMTI_DDS_HEADER_SIZE,
        .flags = NMTI_DDSD_REQUIRED | NMTI_DDSD_MIPMAPCOUNT |
                 (blocks ? NMTI_DDSD_LINEARSIZE : NMTI_DDSD_PITCH),
        .height = texture->height,
        .width = texture->width,
        .pitch = (uint32_t)(blocks ? nmti_level_size(texture, 0) : nmti_level_row_size(texture, 0)),
        .levels = texture->levels,
        .caps = NMTI_DDSCAPS_TEXTURE |
                (texture->levels > 1 ? NMTI_DDSCAPS_COMPLEX | NMTI_DDSCAPS_MIPMAP : 0),
    };
    describe_texels(texture, &header);
    write_tags(texture, &header);
    return nmti_write(writer->output, &header, nmti_dds_header_size(&header));
}

static bool finish(nmti_texture_writer *writer)
{
    const uint32_t words[] = {NMTI_DDS_SIGNATURE, writer->checksum};
    return !writer->texture.tag ||
           nmti_write_at(writer->output, offsetof(nmti_dds_header, signature), words, sizeof words);
}

static bool holds(const nmti_texel_format *texels)
{
    return texels->dxgi[0];
}

const nmti_container nmti_dds_container = {.format = &nmti_dds,
                                           .own_codec = NMT_CODEC_BC5,
                                           .holds = holds,
                                           .begin = write_header,
                                           .finish = finish};
