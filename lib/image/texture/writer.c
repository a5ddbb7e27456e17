#include "image/texture/writer.h"

#include "base/axes.h"
#include "codec/encode.h"
#include "image/checksum.h"

/* Small enough to stay in the cache between flipping and writing. */
#define COPY_PIECE ((size_t)256 << 10)

bool nmti_texture_begin(nmti_texture_writer *writer)
{
    writer->container = writer->format == &nmti_dds ? &nmti_dds_container : &nmti_ktx2_container;
    writer->checksum = nmti_checksum_begin(writer->texture.width, writer->texture.height);
    return writer->container->begin(writer);
}

static bool append(nmti_texture_writer *writer, const uint8_t *data, size_t size)
{
    bool ends_level = writer->written + size == nmti_level_size(&writer->texture, writer->level);
    if (writer->level == 0 && writer->texture.tag)
        writer->checksum = nmti_crc32(writer->checksum, data, size);
    bool ok = writer->container->append(writer, (nmti_bytes){data, size}, ends_level);
    writer->written = ends_level ? 0 : writer->written + size;
    writer->level += ends_level;
    return ok;
}

typedef struct level_encoder {
    nmti_texture_writer *writer;
    const nmti_texel_format *texels;
    uint32_t width;
    size_t row_size;
    nmti_encode_blocks_fn *encode;
} level_encoder;

static bool encode_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const level_encoder *e = self;
    uint8_t *blocks = out->handoff = scratch;
    for (uint32_t top = 0; top < in->rows; top += NMTI_BLOCK_SIDE, blocks += e->row_size) {
        const float *rows[NMTI_BLOCK_SIDE];
        for (uint32_t row = 0; row < NMTI_BLOCK_SIDE; row++)
            rows[row] = (const float *)nmti_band_row(in, NMTI_MIN(top + row, in->rows - 1));
        e->encode(e->texels, rows, e->width, nmti_plane_pitch(e->width), blocks);
    }
    return true;
}

static bool append_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const level_encoder *e = self;
    return append(e->writer, nmti_texels_are_blocks(e->texels) ? in->handoff : in->pixels,
                  nmti_texels_units(e->texels, in->rows) * e->row_size);
}

bool nmti_texture_encode_level(nmti_texture_writer *writer, nmti_stream *stream)
{
    level_encoder e = {writer, writer->texture.texels, stream->layout.width,
                       nmti_level_row_size(&writer->texture, writer->level),
                       NMTI_CHOOSE(nmti_encode_blocks)};
    if (nmti_texels_are_blocks(e.texels)) {
        nmti_stream_align(stream, NMTI_BLOCK_SIDE);
        if (!nmti_stream_add(stream, (nmti_step){.run = encode_band,
                                                 .self = &e,
                                                 .scratch_size = e.row_size,
                                                 .scratch_per_row = e.row_size / NMTI_BLOCK_SIDE}))
            return false;
    }
    return nmti_stream_add(stream, (nmti_step){.run = append_band, .self = &e, .ordered = true}) &&
           nmti_stream_run(stream);
}

bool nmti_texture_copy_level(nmti_texture_writer *writer, const nmti_picture *source, nmt_axes axes)
{
    size_t size = (size_t)nmti_level_size(&writer->texture, writer->level), evicted = 0;
    const nmti_input *stored = nmti_texture_level(source, writer->level);
    uint8_t *flipped = stored ? nmti_alloc(writer->task, NMTI_MIN(size, COPY_PIECE), 1) : NULL;
    bool ok = flipped, flips = !nmti_axes_equal(axes, NMTI_AXES_IDENTITY);
    for (size_t at = 0; ok && at < size; at += COPY_PIECE) {
        size_t piece = NMTI_MIN(size - at, COPY_PIECE);
        if (flips)
            nmti_turn_blocks(writer->texture.texels, axes, stored->bytes.data + at, flipped, piece);
        ok = append(writer, flips ? flipped : stored->bytes.data + at, piece);
        nmti_input_evict_behind(stored, &evicted, at);
    }
    nmti_free(writer->task, flipped);
    return ok;
}

bool nmti_texture_finish(nmti_texture_writer *writer)
{
    return writer->container->finish(writer);
}
