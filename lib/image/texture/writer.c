#include "image/texture/writer.h"

#include "base/axes.h"
#include "codec/encode.h"
#include "image/checksum.h"
#include "image/texture/encode_level.h"

#include <stdio.h>
#include <string.h>

/* Small enough to stay in the cache between flipping and writing. */
#define COPY_PIECE ((size_t)256 << 10)

static const nmti_container *const containers[] = {&nmti_dds_container, &nmti_ktx2_container,
                                                   &nmti_ktx1_container, &nmti_astc_container};

const nmti_container *nmti_container_of(const nmti_image_format *format)
{
    size_t i = 0;
    while (i + 1 < NMTI_COUNT(containers) && containers[i]->format != format)
        i++;
    return containers[i];
}

bool nmti_container_require(nmti_task *task, const nmti_image_format *format,
                            const nmti_texel_format *texels)
{
    if (nmti_container_of(format)->holds(texels))
        return true;
    char others[48] = "";
    for (size_t i = 0, used = 0; i < NMTI_COUNT(containers); i++, used = strlen(others))
        if (containers[i]->holds(texels))
            snprintf(others + used, sizeof others - used, "%s.%s", used ? " or " : "",
                     containers[i]->format->extensions[0]);
    return nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_CHANGE(OUTPUT), NMTI_CHANGE(CODEC)),
                       "a .%s file cannot hold %s, which goes in %s", format->extensions[0],
                       texels->name, others);
}

bool nmti_texture_begin(nmti_texture_writer *writer)
{
    const nmti_texture *texture = &writer->texture;
    writer->container = nmti_container_of(writer->format);
    writer->checksum = nmti_checksum_begin(texture->width, texture->height);
    if (texture->srgb && !texture->texels->opengl[1] && texture->texels->storage != NMTI_UASTC)
        return nmti_fail(writer->task, NMT_ERR_ARGUMENT, "%s cannot be marked as sRGB",
                         texture->texels->name);
    if (texture->levels > 1 && writer->container->lacks_mips)
        return nmti_fail(writer->task, NMT_ERR_ARGUMENT, "a .%s file cannot hold mips",
                         writer->format->extensions[0]);
    return nmti_container_require(writer->task, writer->format, texture->texels) &&
           writer->container->begin(writer);
}

static bool append(nmti_texture_writer *writer, const uint8_t *data, size_t size)
{
    bool ends_level = writer->written + size == nmti_level_size(&writer->texture, writer->level);
    if (writer->level == 0 && writer->texture.tag)
        writer->checksum = nmti_crc32(writer->checksum, data, size);
    bool ok = writer->container->append
                  ? writer->container->append(writer, (nmti_bytes){data, size}, ends_level)
                  : nmti_write(writer->output, data, size);
    writer->written = ends_level ? 0 : writer->written + size;
    writer->level += ends_level;
    return ok;
}

static bool append_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    nmti_texture_writer *writer = self;
    const nmti_texel_format *texels = writer->texture.texels;
    size_t row_size = nmti_level_row_size(&writer->texture, writer->level);
    if (nmti_texels_are_blocks(texels))
        return append(writer, in->handoff, nmti_texels_rows(texels, in->rows) * row_size);
    if (in->stride == row_size)
        return append(writer, in->pixels, in->rows * row_size);
    for (uint32_t row = 0; row < in->rows; row++)
        if (!append(writer, nmti_band_row(in, row), row_size))
            return false;
    return true;
}

/* Only now, since levels that are copied need no encoder. */
static bool open_encoder(nmti_texture_writer *writer)
{
    const nmti_texel_format *texels = writer->texture.texels;
    if (!nmti_texels_are_blocks(texels) || texels->encode || writer->astc)
        return true;
    if (texels->storage != NMTI_ASTC)
        return nmti_fail(writer->task, NMT_ERR_ARGUMENT, "%s cannot be written", texels->name);
    writer->astc =
        nmti_astc_open(writer->task, (nmti_astc_opts){texels->block_width, texels->block_height,
                                                      .srgb = writer->texture.srgb,
                                                      .normals = writer->metric == NMTI_ANGLE_RA,
                                                      .best = writer->compress_best});
    return writer->astc;
}

bool nmti_texture_encode_level(nmti_texture_writer *writer, nmti_stream *stream)
{
    const nmti_texture *texture = &writer->texture;
    if (writer->level >= texture->levels ||
        stream->layout.width != nmti_mip_side(texture->width, writer->level) ||
        stream->layout.height != nmti_mip_side(texture->height, writer->level))
        return nmti_fail(writer->task, NMT_ERR_INTERNAL, "mip level %u has the wrong size",
                         writer->level);
    return open_encoder(writer) && nmti_stream_to_texels(stream, writer) &&
           nmti_stream_add(stream,
                           (nmti_step){.run = append_band, .self = writer, .ordered = true}) &&
           nmti_stream_run(stream);
}

bool nmti_texture_copy_level(nmti_texture_writer *writer, const nmti_picture *source, nmt_axes axes)
{
    size_t size = (size_t)nmti_level_size(&writer->texture, writer->level), evicted = 0;
    const nmti_input *stored = nmti_texture_level(source, writer->level);
    uint8_t *flipped = stored ? nmti_alloc(writer->task, NMTI_MIN(size, COPY_PIECE), 1) : NULL;
    if (nmti_has_alpha(source->layout))
        atomic_store(&writer->has_alpha, true);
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
    if (writer->level != writer->texture.levels)
        return nmti_fail(writer->task, NMT_ERR_INTERNAL, "mip level %u is missing", writer->level);
    return !writer->container->finish || writer->container->finish(writer);
}
