/* Colour, alpha and packed data through the texture writer, with mips from the caller. */
#include "base/endian.h"
#include "image/mips.h"
#include "image/texture/writer.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const nmti_image_format *format;
    nmt_codec codec;
    nmt_block block;
    uint32_t channels;
    bool srgb;
    double least_psnr;
} cases[] = {
    {&nmti_dds, NMT_CODEC_BC7, 0, 3, true, 40},
    {&nmti_dds, NMT_CODEC_BC7, 0, 4, false, 36},
    {&nmti_dds, NMT_CODEC_BC4, 0, 1, false, 45},
    {&nmti_dds, NMT_CODEC_RAW, 0, 4, true, 55},
    {&nmti_ktx2, NMT_CODEC_BC7, 0, 2, true, 40},
    {&nmti_ktx2, NMT_CODEC_BC4, 0, 3, false, 45},
    {&nmti_ktx2, NMT_CODEC_UASTC, 0, 1, false, 45},
    {&nmti_ktx2, NMT_CODEC_UASTC, 0, 3, true, 40},
    {&nmti_ktx2, NMT_CODEC_UASTC, 0, 4, true, 36},
    {&nmti_ktx2, NMT_CODEC_ASTC, 0, 4, true, 36},
    {&nmti_ktx1, NMT_CODEC_ASTC, 0, 3, false, 40},
    {&nmti_ktx1, NMT_CODEC_RAW, 0, 3, true, 55},
    {&nmti_ktx1, NMT_CODEC_ASTC, NMT_BLOCK_6X5, 4, true, 33},
};

/* Each channel has its own slow wave, so that a channel in the wrong place shows. */
static nmti_image waves(nmti_layout layout)
{
    nmti_image image;
    assert_ok(nmti_image_alloc(task, layout, &image));
    for (uint32_t y = 0; y < layout.height; y++)
        for (uint32_t x = 0; x < layout.width; x++)
            for (uint32_t c = 0; c < layout.channels; c++)
                nmti_image_row(&image, y)[x * layout.channels + c] =
                    (uint8_t)(128 + 100 * sin(c * 2 + x * 0.011 * (c + 1) + y * 0.006 * (4 - c)));
    return image;
}

static nmti_image as_rgba(nmti_stream *stream)
{
    nmti_image image;
    assert_ok(nmti_stream_reformat(stream, 4, NMT_U8) && nmti_stream_collect(stream, &image));
    return image;
}

static bool write_mip(void *writer, nmti_stream *level)
{
    return nmti_texture_encode_level(writer, level);
}

static nmti_mip_chain chain_of(const nmti_image *image, uint32_t levels)
{
    return (nmti_mip_chain){.source = {.image = *image, .shape = NMTI_FILTER_BOX},
                            .first = 1,
                            .end = levels,
                            .later_shape = NMTI_FILTER_BOX,
                            .channels = image->layout.channels,
                            .type = NMT_F32};
}

static nmti_picture *written(nmti_texture_writer *writer, const nmti_image *image)
{
    nmti_stream top;
    nmti_bytes file;
    nmti_mip_chain mips = chain_of(image, writer->texture.levels);
    mips.use = write_mip;
    mips.self = writer;
    writer->task = task;
    assert_ok((writer->output = nmti_output_in_memory(task)) && nmti_texture_begin(writer) &&
              nmti_stream_from_image(&top, task, image) &&
              nmti_texture_encode_level(writer, &top) && nmti_build_mips(task, &mips) &&
              nmti_texture_finish(writer) && nmti_output_bytes(writer->output, &file));
    nmti_picture *picture = nmti_picture_from_input(task, (nmti_input){file, false}, "", NULL);
    assert_ok(picture != NULL);
    return picture;
}

static double psnr(const nmti_image *a, const nmti_image *b, uint32_t channels)
{
    double sum = 1e-9;
    for (uint32_t y = 0; y < a->layout.height; y++)
        for (uint32_t i = 0; i < 4 * a->layout.width; i++)
            sum += i % 4 < channels ? pow(nmti_image_row(a, y)[i] - nmti_image_row(b, y)[i], 2) : 0;
    return 10 * log10(255.0 * 255 * a->layout.width * a->layout.height * channels / sum);
}

static bool has_astc_library(void)
{
    return nmti_astc_open(task, (nmti_astc_opts){4, 4, .decodes = true}) || !nmti_clear_error(task);
}

START_TEST(colour_and_its_first_mip_come_back)
{
    nmt_codec codec = cases[_i].codec;
    if (codec == NMT_CODEC_ASTC && !has_astc_library()) {
        fputs("skipped: this build lacks libastcenc\n", stderr);
        return;
    }
    nmti_image image = waves((nmti_layout){203, 94, cases[_i].channels, NMT_U8, false}), half;
    nmti_texture_writer writer = {.format = cases[_i].format,
                                  .texture = {cases[_i].block ? nmti_texels_of_astc(cases[_i].block)
                                                              : nmti_texels_of_codec(codec, NMT_U8),
                                              203, 94, nmti_full_mip_count(203, 94),
                                              .srgb = cases[_i].srgb}};
    nmti_picture *picture = written(&writer, &image);
    const nmti_texture *read = &((const nmti_texture_file *)picture->decoder)->texture;
    ck_assert_ptr_eq(read->texels, writer.texture.texels);
    ck_assert_uint_eq(read->levels, 8);
    ck_assert(read->srgb == cases[_i].srgb);
    if (writer.format == &nmti_ktx2) {
        /* BT.709 primaries and the sRGB transfer, or no primaries and a linear one. */
        const uint8_t *file = picture->file.bytes.data,
                      *descriptor = file + nmti_get_le32(file + 48);
        ck_assert_mem_eq(descriptor + 13, cases[_i].srgb ? "\1\2" : "\0\1", 2);
    }
    if (codec == NMT_CODEC_UASTC)
        ck_assert(nmti_has_alpha(picture->layout) == nmti_has_alpha(image.layout));

    nmti_mip_chain first_mip = chain_of(&image, 2);
    first_mip.levels = &half;
    assert_ok(nmti_build_mips(task, &first_mip));
    for (uint32_t level = 0; level < 2; level++) {
        nmti_stream ours, truth;
        assert_ok(nmti_texture_read_level(picture, level, &ours) &&
                  nmti_stream_from_image(&truth, task, level ? &half : &image));
        nmti_image a = as_rgba(&ours), b = as_rgba(&truth);
        /* The waves of a mip are twice as steep, which costs 6 dB. */
        ck_assert_double_ge(psnr(&a, &b, codec == NMT_CODEC_BC4 ? 1 : 4),
                            cases[_i].least_psnr - 6 * level);
    }
}
END_TEST

START_TEST(what_a_format_cannot_hold_is_refused)
{
    nmti_texture_writer writer = {
        task, nmti_output_in_memory(task), &nmti_dds,
        .texture = {nmti_texels_of_astc(NMT_BLOCK_4X4), 8, 8, .levels = 2}};
    assert_refused(nmti_texture_begin(&writer), "goes in .ktx2 or .ktx or .astc");
    writer.format = &nmti_astc_file;
    assert_refused(nmti_texture_begin(&writer), "cannot hold mips");
    writer.format = &nmti_ktx2;
    writer.texture.texels = nmti_texels_of_codec(NMT_CODEC_BC4, NMT_U8);
    writer.texture.srgb = true;
    assert_refused(nmti_texture_begin(&writer), "cannot be marked as sRGB");

    nmti_stream stream;
    nmti_image image = waves((nmti_layout){8, 4, 1, NMT_U8, false});
    writer.texture.srgb = false;
    assert_ok(nmti_texture_begin(&writer) && nmti_stream_from_image(&stream, task, &image));
    assert_refused(nmti_texture_encode_level(&writer, &stream), "wrong size");
    assert_refused(nmti_texture_finish(&writer), "mip level 0 is missing");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, colour_and_its_first_mip_come_back, 0, NMTI_COUNT(cases));
    tcase_add_test(tests, what_a_format_cannot_hold_is_refused);
}
