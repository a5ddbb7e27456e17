/* The public calls on texels in memory. */
#include "support/suite.h"

#include <math.h>

START_TEST(a_view_may_be_padded_and_bottom_up)
{
    const uint8_t rows[2][8] = {{1, 2, 3, 4, 5, 6}, {11, 12, 13, 14, 15, 16}};
    nmt_view view = {2, 2, 3, NMT_U8, -8, rows[1]};
    nmt_convert_opts opts = {.from = nmt_engine_find("blender"),
                             .output.to = nmt_engine_find("Unreal")};
    nmt_image *image = nmt_convert_view(NULL, &view, &opts, NULL);
    ck_assert_ptr_nonnull(image);
    const uint8_t expected[] = {11, 243, 13, 14, 240, 16, 1, 253, 3, 4, 250, 6};
    ck_assert_mem_eq(image->view.pixels, expected, sizeof expected);
    nmt_image_free(image);
}
END_TEST

START_TEST(signed_floats_turn_exactly)
{
    const float texel[] = {0.1f, 0.3f, 0.948683f};
    nmt_convert_opts opts = {.from_encoding = NMT_ENCODING_SIGNED, .output.axes = {{1, 3, -2}}};
    nmt_image *image =
        nmt_convert_view(NULL, &(nmt_view){1, 1, 3, NMT_F32, 12, texel}, &opts, NULL);
    ck_assert_ptr_nonnull(image);
    const float *out = image->view.pixels;
    ck_assert(out[0] == texel[0] && out[1] == texel[2] && out[2] == -texel[1]);
    nmt_image_free(image);
}
END_TEST

START_TEST(bad_arguments_are_errors)
{
    const uint8_t texel[3] = {128, 128, 255};
    nmt_view good = {1, 1, 3, NMT_U8, 3, texel};
    const nmt_view views[] = {{0, 1, 3, NMT_U8, 3, texel},
                              {1, 1, 5, NMT_U8, 5, texel},
                              {1, 1, 3, NMT_U8, 2, texel},
                              {1, 1, 3, NMT_U8, 3, NULL},
                              {70000, 1, 3, NMT_U8, 210000, texel}};
    const nmt_convert_opts options[] = {{.rotate = 45},
                                        {.output.bits = 12},
                                        {.output.axes = {{1, 1, 3}}},
                                        {.has_strength = true, .strength = NAN},
                                        {.resize = {4, 0}}};
    for (size_t i = 0; i < NMTI_COUNT(views); i++) {
        nmt_error error = {0};
        ck_assert_ptr_null(nmt_convert_view(NULL, &views[i], NULL, &error));
        ck_assert(error.status != NMT_OK && error.message[0]);
        ck_assert_ptr_null(nmt_convert_view(NULL, &good, &options[i], NULL));
    }
    nmt_convert_opts encoded = {.output.codec = NMT_CODEC_BC5};
    nmt_error refusal = {0};
    ck_assert_ptr_null(nmt_convert_view(NULL, &good, &encoded, &refusal));
    ck_assert_int_eq(refusal.status, NMT_ERR_ARGUMENT);
    ck_assert_int_eq(nmt_convert(NULL, NULL, NULL, NULL), NMT_ERR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_view_may_be_padded_and_bottom_up);
    tcase_add_test(tests, signed_floats_turn_exactly);
    tcase_add_test(tests, bad_arguments_are_errors);
}
