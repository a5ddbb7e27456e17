#include "image/resample.h"
#include "support/suite.h"

#include <math.h>

static float texel(const nmti_image *planar, uint32_t x, uint32_t y, uint32_t channel)
{
    const float *row = (const float *)nmti_image_row(planar, y);
    return row[channel * nmti_plane_pitch(planar->layout.width) + x];
}

static nmti_image noise(nmti_layout layout, uint64_t *seed)
{
    nmti_image image;
    assert_ok(nmti_image_alloc(task, layout, &image));
    for (size_t i = 0; i < image.stride * layout.height; i++)
        image.pixels[i] = (uint8_t)random_bits(seed);
    return image;
}

static nmti_image resized(const nmti_image *image, uint32_t width, uint32_t height,
                          nmti_tiling wrap)
{
    nmti_stream stream;
    nmti_image result;
    nmti_resampling how = {.image = *image, .wrap = wrap};
    assert_ok(nmti_stream_resampled(&stream, task, &how, width, height) &&
              nmti_stream_collect(&stream, &result));
    return result;
}

/* How much of input `from` is in output `to`, straight from Keys's cubic with a = -1/2. */
static double share(int from, int inputs, int to, int outputs, bool wrap)
{
    double ratio = (double)inputs / outputs, mine = 0, all = 0;
    for (int at = -4 * inputs; at < 4 * inputs; at++) {
        double d = fabs(at + 0.5 - (to + 0.5) * ratio) / fmax(ratio, 1);
        double weight = d < 1   ? 1 - d * d * (5 - 3 * d) / 2
                        : d < 2 ? (1 - d) * (2 - d) * (2 - d) / 2
                                : 0;
        int copy = (at + 4 * inputs) / inputs, within = (at + 4 * inputs) % inputs;
        all += weight;
        mine += (wrap || copy % 2 == 0 ? within : inputs - 1 - within) == from ? weight : 0;
    }
    return mine / all;
}

static double expected(const nmti_image *bytes, nmti_layout to, nmti_tiling wrap, int x, int y,
                       int c)
{
    nmti_layout from = bytes->layout;
    double sum = 0;
    for (uint32_t v = 0; v < from.height; v++) {
        double down = share(v, from.height, y, to.height, wrap.down);
        for (uint32_t u = 0; down != 0 && u < from.width; u++)
            sum += nmti_image_row(bytes, v)[u * from.channels + c] * down *
                   share(u, from.width, x, to.width, wrap.across);
    }
    return sum / UINT8_MAX;
}

static uint32_t any_side(uint64_t *seed)
{
    return 1 + random_bits(seed) % (random_bits(seed) % 2 ? 6 : 60);
}

START_TEST(any_size_and_layout_follows_the_formula)
{
    uint64_t seed = _i + 1;
    nmti_layout from = {any_side(&seed), any_side(&seed), 1 + _i % 4, NMT_U8, false};
    nmti_tiling wrap = {_i & 4, _i & 8};
    nmti_image bytes = noise(from, &seed);
    nmti_image result = resized(&bytes, any_side(&seed), any_side(&seed), wrap);
    nmti_layout to = result.layout;
    for (int corner = 0; corner < 9; corner++) {
        uint32_t x = corner % 3 * (to.width - 1) / 2, y = corner / 3 * (to.height - 1) / 2;
        uint32_t c = corner % to.channels;
        ck_assert_float_eq_tol(texel(&result, x, y, c), expected(&bytes, to, wrap, x, y, c), 1e-5);
    }
}
END_TEST

/* The share of an output's span that an input covers. */
static double area_share(int from, int inputs, int to, int outputs)
{
    double ratio = (double)inputs / outputs;
    return fmax(fmin(from + 1, (to + 1) * ratio) - fmax(from, to * ratio), 0) / ratio;
}

static double area_mean(const nmti_image *bytes, nmti_layout to, int x, int y, int c)
{
    nmti_layout from = bytes->layout;
    double sum = 0;
    for (uint32_t v = 0; v < from.height; v++)
        for (uint32_t u = 0; u < from.width; u++)
            sum += nmti_image_row(bytes, v)[u * from.channels + c] *
                   area_share(u, from.width, x, to.width) *
                   area_share(v, from.height, y, to.height);
    return sum / UINT8_MAX;
}

START_TEST(a_box_gives_area_means_from_an_image_or_a_stream)
{
    uint64_t seed = _i + 1;
    uint32_t width = any_side(&seed), height = any_side(&seed);
    bool halves = _i % 8 < 2;
    nmti_layout from = {width + (halves ? width : any_side(&seed) - 1),
                        height + (halves ? height : any_side(&seed) - 1), 1 + _i % 4, NMT_U8,
                        false};
    nmti_image bytes = noise(from, &seed), results[2];
    nmti_resampling how = {.image = bytes, .shape = NMTI_FILTER_BOX};
    nmti_stream stream;
    assert_ok(nmti_stream_resampled(&stream, task, &how, width, height) &&
              nmti_stream_collect(&stream, &results[0]));
    assert_ok(nmti_stream_from_image(&stream, task, &bytes) &&
              nmti_stream_unpack(&stream, NMTI_UNIT) &&
              nmti_stream_shrink(&stream, width, height, &results[1]));
    for (int corner = 0; corner < 9; corner++) {
        uint32_t x = corner % 3 * (width - 1) / 2, y = corner / 3 * (height - 1) / 2;
        uint32_t c = corner % from.channels;
        double mean = area_mean(&bytes, results[0].layout, x, y, c);
        for (int i = 0; i < 2; i++)
            ck_assert_float_eq_tol(texel(&results[i], x, y, c), mean, 1e-5);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_box_gives_area_means_from_an_image_or_a_stream, 0, 64);
    tcase_add_loop_test(tests, any_size_and_layout_follows_the_formula, 0, 64);
}
