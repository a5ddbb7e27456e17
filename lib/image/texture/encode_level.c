#include "image/texture/encode_level.h"

#include <string.h>

#define RGBA 4

static bool takes_alpha(const nmti_texture_writer *writer)
{
    const nmti_texel_format *texels = writer->texture.texels;
    return texels->fields[3].bits && texels->storage != NMTI_BC3 &&
           writer->metric != NMTI_ANGLE_RA && !writer->drop_alpha;
}

/* Gives the band's alpha plane the range of the others. True if it is opaque, once in 8 bits. */
static bool centre_alpha(const nmti_band *band, uint32_t top, uint32_t rows, uint32_t width)
{
    int translucent = 0;
    for (uint32_t row = top; row < top + rows; row++) {
        float *alpha = (float *)nmti_band_row(band, row) + 3 * nmti_plane_pitch(width);
        for (uint32_t x = 0; x < width; x++) {
            translucent |= alpha[x] < 1 - 0.5f / UINT8_MAX;
            alpha[x] = 2 * alpha[x] - 1;
        }
    }
    return !translucent;
}

static bool bytes_are_opaque(const nmti_band *band, uint32_t top, uint32_t rows, uint32_t width)
{
    uint8_t common = UINT8_MAX;
    for (uint32_t row = top; row < top + rows; row++) {
        const uint8_t *texels = nmti_band_row(band, row);
        for (size_t x = 0; x < width; x++)
            common &= texels[RGBA * x + 3];
    }
    return common == UINT8_MAX;
}

typedef struct level_encoder {
    nmti_texture_writer *writer;
    nmti_layout layout;
    size_t row_size; /* of one row of blocks */
    bool has_alpha;  /* of its own, which is to be stored */
} level_encoder;

static bool fit_blocks(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const level_encoder *e = self;
    const nmti_texel_format *texels = e->writer->texture.texels;
    uint32_t width = e->layout.width;
    uint8_t *blocks = out->handoff = scratch;
    for (uint32_t top = 0; top < in->rows; top += NMTI_BLOCK_SIDE, blocks += e->row_size) {
        uint32_t rows = NMTI_MIN(in->rows - top, NMTI_BLOCK_SIDE);
        bool opaque = !e->has_alpha ||
                      (e->layout.planar ? centre_alpha : bytes_are_opaque)(in, top, rows, width);
        if (!opaque)
            atomic_store(&e->writer->has_alpha, true);
        nmti_block_row row = {.width = width,
                              .planes = e->layout.planar ? 3 + !opaque : 0,
                              .pitch = nmti_plane_pitch(width),
                              .metric = e->writer->metric,
                              .srgb = e->writer->texture.srgb,
                              .best = e->writer->compress_best};
        for (uint32_t y = 0; y < NMTI_BLOCK_SIDE; y++)
            row.rows[y] = nmti_band_row(in, top + NMTI_MIN(y, rows - 1));
        texels->encode(texels, &row, blocks);
    }
    return true;
}

/* The scratch begins with one row of blocks' texels, since a band's rows may have gaps. */
static size_t texel_room(const level_encoder *e)
{
    return nmti_row_size(e->layout) * e->writer->texture.texels->block_height;
}

static bool encode_by_library(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const level_encoder *e = self;
    uint32_t side = e->writer->texture.texels->block_height;
    size_t size = nmti_row_size(e->layout);
    nmti_astc_band row = {.texels = scratch, .width = e->layout.width, .size = e->row_size};
    out->handoff = row.blocks = row.texels + texel_room(e);
    for (uint32_t top = 0; top < in->rows; top += side, row.blocks += e->row_size) {
        row.height = NMTI_MIN(in->rows - top, side);
        for (uint32_t y = 0; y < row.height; y++)
            memcpy(row.texels + y * size, nmti_band_row(in, top + y), size);
        if (!nmti_astc_run(e->writer->astc, &row))
            return false;
    }
    return true;
}

static bool make_rgba(nmti_stream *stream, const nmti_texture_writer *writer)
{
    const nmti_swizzle ra = {.channels = RGBA, .from = {0, 0, 0, 1}};
    nmt_sample type = nmti_texels_sample_type(writer->texture.texels);
    uint32_t kept =
        stream->layout.channels - (writer->drop_alpha && nmti_has_alpha(stream->layout));
    return (stream->layout.planar ? nmti_stream_pack(stream, writer->range, kept, type)
                                  : nmti_stream_reformat(stream, kept, stream->layout.type)) &&
           nmti_stream_reformat(stream, RGBA, type) &&
           (writer->metric != NMTI_ANGLE_RA || nmti_stream_swizzle(stream, ra));
}

/* Planes keep the precision of a source that has more than 8 bits. */
static bool make_centred_planes(nmti_stream *stream, const nmti_texture_writer *writer)
{
    nmti_layout from = stream->layout;
    uint32_t channels = from.channels >= 3 || writer->texture.texels->storage == NMTI_BC4
                            ? from.channels
                            : from.channels + 2;
    if (from.planar && writer->range == NMTI_CENTRED && channels == from.channels)
        return true;
    return (!from.planar || nmti_stream_pack(stream, writer->range, from.channels, NMT_F32)) &&
           nmti_stream_reformat(stream, channels, stream->layout.type) &&
           nmti_stream_unpack(stream, NMTI_CENTRED);
}

bool nmti_stream_to_texels(nmti_stream *stream, nmti_texture_writer *writer)
{
    const nmti_texel_format *texels = writer->texture.texels;
    if (!nmti_texels_are_blocks(texels))
        return make_rgba(stream, writer);
    bool has_alpha = nmti_has_alpha(stream->layout) && takes_alpha(writer);
    bool fits_channels = texels->storage <= NMTI_BC5;
    bool planar = texels->encode && (fits_channels || writer->metric != NMTI_SQUARED_ERROR);
    level_encoder *e = NMTI_NEW(writer->task, level_encoder);
    if (!e || !(planar ? make_centred_planes : make_rgba)(stream, writer))
        return false;
    *e = (level_encoder){writer, stream->layout,
                         nmti_level_row_size(&writer->texture, writer->level), has_alpha};
    nmti_stream_align(stream, texels->block_height);
    return nmti_stream_add(
        stream, (nmti_step){.run = texels->encode ? fit_blocks : encode_by_library,
                            .self = e,
                            .scratch_size = e->row_size + (texels->encode ? 0 : texel_room(e)),
                            .scratch_per_row = nmti_texels_rows(texels, (uint32_t)e->row_size)});
}
