#include "pipeline/write_grey_texture.h"

#include "image/mips.h"

typedef struct grey_check {
    nmti_task *task;
    nmti_layout layout;
} grey_check;

static bool require_grey(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const grey_check *check = self;
    size_t sample = nmti_sample_size(check->layout.type), step = nmti_texel_size(check->layout);
    for (uint32_t row = 0; row < in->rows; row++) {
        const uint8_t *texel = nmti_band_row(in, row);
        uint8_t differences = 0;
        for (uint32_t x = 0; x < check->layout.width; x++, texel += step)
            for (size_t i = 0; i < 2 * sample; i++)
                differences |= texel[i] ^ texel[i + sample];
        if (differences)
            return nmti_refuse(check->task, NMT_ERR_LOSS,
                               NMTI_TRY(NMTI_ADD(CODEC, "bc5", "for a normal map")),
                               "BC4 holds one channel, and this image is not grey");
    }
    return true;
}

static bool write_mip(void *writer, nmti_stream *level)
{
    return nmti_texture_encode_level(writer, level);
}

bool nmti_write_grey_levels(nmti_texture_writer *writer, nmti_stream *stream)
{
    grey_check check = {writer->task, stream->layout};
    nmti_mip_chain mips = {.source = {.range = writer->range, .shape = NMTI_FILTER_BOX},
                           .owns_source = true,
                           .first = 1,
                           .end = writer->texture.levels,
                           .later_shape = NMTI_FILTER_BOX,
                           .range = writer->range,
                           .channels = 1,
                           .type = NMT_F32,
                           .use = write_mip,
                           .self = writer};
    nmti_image *kept = &mips.source.image;
    if ((check.layout.channels >= 3 &&
         !nmti_stream_add(stream, (nmti_step){.run = require_grey, .self = &check})) ||
        !nmti_stream_swizzle(stream, (nmti_swizzle){.channels = 1}))
        return false;
    if (mips.end > 1 && !(nmti_image_alloc(writer->task, stream->layout, kept) &&
                          nmti_stream_copy_into(stream, kept)))
        return false;
    return nmti_texture_encode_level(writer, stream) && nmti_build_mips(writer->task, &mips);
}
