/* The preview's calls on texels in memory, and the arithmetic under them. */
#include "render/drawing.h"
#include "render/power.h"
#include "support/suite.h"

static const float tilted_up[] = {0, 0.6f, 0.8f};
static const nmt_view tilted_map = {1, 1, 3, NMT_F32, sizeof tilted_up, tilted_up};

START_TEST(a_view_is_rendered_to_floats)
{
    nmt_preview_opts opts = {.from = nmt_engine_find("unreal"),
                             .from_encoding = NMT_ENCODING_SIGNED,
                             .show = NMT_PASS_NORMAL,
                             .size = {1, 1},
                             .bits = 32};
    nmt_image *image = nmt_preview_view(NULL, &tilted_map, &opts, NULL);
    ck_assert_ptr_nonnull(image);
    const float *normal = image->view.pixels;
    ck_assert_float_eq_tol(normal[1], -0.6f, 1e-4f);
    ck_assert_float_eq_tol(normal[2], 0.8f, 1e-4f);
    nmt_image_free(image);
}
END_TEST

START_TEST(options_that_no_command_line_can_give_are_refused)
{
    const nmt_preview_opts wrong[] = {
        {.samples = -1},     {.samples = NMT_MAX_SAMPLES + 1}, {.bits = 12},
        {.size = {5, 0}},    {.lighting.light_count = -1},     {.lighting.falloff = NAN},
        {.camera.fov = 180}, {.camera.eye = {INFINITY}},       {.show = (nmt_pass)99}};
    for (size_t i = 0; i < NMTI_COUNT(wrong); i++)
        ck_assert_ptr_null(nmt_preview_view(NULL, &tilted_map, &wrong[i], NULL));
}
END_TEST

START_TEST(a_comparison_is_lit_from_above)
{
    nmt_preview_opts opts = {
        .from_encoding = NMT_ENCODING_SIGNED, .compare = true, .size = {200, 117}};
    nmt_image *image = nmt_preview_view(NULL, &tilted_map, &opts, NULL);
    ck_assert_ptr_nonnull(image);
    const uint8_t *row = (const uint8_t *)image->view.pixels + 67 * image->view.stride;
    ck_assert_int_gt(row[3 * 50], row[3 * 150] + 100);
    nmt_image_free(image);
}
END_TEST

START_TEST(samples_have_a_row_and_a_column_each)
{
    for (int count = 1; count <= NMT_MAX_SAMPLES; count++) {
        nmti_sampling sampling = nmti_sampling_of(count);
        uint64_t rows = 0, columns = 0;
        for (int i = 0; i < count; i++) {
            columns |= (uint64_t)1 << (int)((sampling.offsets[i].x + 0.5f) * (float)count);
            rows |= (uint64_t)1 << (int)((sampling.offsets[i].y + 0.5f) * (float)count);
        }
        ck_assert(rows == UINT64_MAX >> (NMT_MAX_SAMPLES - count) && columns == rows);
    }
}
END_TEST

START_TEST(powers_agree_with_the_c_library)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        float base = i < 2 ? (float)i : random_between(&seed, 0, 1);
        float power = random_between(&seed, 0.3f, 50);
        ck_assert_float_eq_tol(f32x8_power(f32x8_splat(base), power)[0], powf(base, power), 2e-6f);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_view_is_rendered_to_floats);
    tcase_add_test(tests, options_that_no_command_line_can_give_are_refused);
    tcase_add_test(tests, a_comparison_is_lit_from_above);
    tcase_add_test(tests, samples_have_a_row_and_a_column_each);
    tcase_add_test(tests, powers_agree_with_the_c_library);
}
