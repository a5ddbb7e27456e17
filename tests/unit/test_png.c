/* Our reader against libpng's writer, and our writer against libpng's reader. */
#include "image/format.h"
#include "support/suite.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum content {
    NOISE,
    EXTREMES, /* where the predictors' arithmetic saturates */
    RUNS,
    SKEWED, /* a distribution steep enough to need the limit on code lengths */
    CONTENTS
} content;

static uint8_t next_byte(content kind, uint64_t *seed, uint8_t last)
{
    uint32_t bits = random_bits(seed);
    switch (kind) {
    case EXTREMES:
        return (uint8_t)((bits >> 8) % 3 * 127 + bits % 5 - 2);
    case RUNS:
        return (bits >> 8) % (bits & 1 ? 700 : 150) ? last : (uint8_t)(bits >> 20);
    case SKEWED:
        return (uint8_t)__builtin_clz(bits | 1);
    default:
        return (uint8_t)bits;
    }
}

static nmti_image random_image(int number)
{
    static const uint32_t sizes[][2] = {{1, 1},   {1, 40},    {2, 9},    {5, 3},     {31, 17},
                                        {32, 8},  {33, 70},   {257, 7},  {300, 500}, {9000, 19},
                                        {64, 64}, {1023, 65}, {65536, 2}};
    const uint32_t *size = sizes[number / 8 % NMTI_COUNT(sizes)];
    nmti_layout layout = {size[0], size[1], 1 + number % 4, number & 4 ? NMT_U16 : NMT_U8, false};
    nmti_image image;
    assert_ok(nmti_image_alloc(task, layout, &image));
    uint64_t seed = (uint64_t)number;
    content kind = random_bits(&seed) % CONTENTS;
    uint8_t last = 0;
    for (size_t i = 0; i < image.stride * layout.height; i++)
        image.pixels[i] = last = next_byte(kind, &seed, last);
    return image;
}

#define IMAGES (8 * 13 * 2)

static void assert_same_texels(const nmti_image *a, const nmti_image *b)
{
    ck_assert(a->layout.width == b->layout.width && a->layout.height == b->layout.height);
    ck_assert(a->layout.channels == b->layout.channels && a->layout.type == b->layout.type);
    ck_assert(memcmp(a->pixels, b->pixels, a->stride * a->layout.height) == 0);
}

static nmti_bytes write_with_libpng(const nmti_image *image, int number)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                       PNG_COLOR_TYPE_RGBA};
    uint64_t seed = (uint64_t)number + 1000;
    char *data;
    size_t size;
    FILE *file = open_memstream(&data, &size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_compression_level(png, number % 3);
    png_set_compression_buffer_size(png, number % 5 ? 8192 : 7);
    bool interlaced = number % 11 == 0, mixed = random_bits(&seed) % 3 && !interlaced;
    png_set_filter(png, 0, mixed || interlaced ? PNG_ALL_FILTERS : PNG_FILTER_PAETH);
    png_set_IHDR(png, info, image->layout.width, image->layout.height,
                 8 * (int)nmti_sample_size(image->layout.type),
                 colour_types[image->layout.channels - 1], interlaced, 0, 0);
    png_write_info(png, info);
    png_set_swap(png);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--) {
        for (uint32_t y = 0; y < image->layout.height; y++) {
            if (mixed && y > 0 && image->layout.width > 1)
                png_set_filter(png, 0, PNG_FILTER_NONE << random_bits(&seed) % 5);
            png_write_row(png, nmti_image_row(image, y));
        }
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
    assert_ok(nmti_defer(task, free, data));
    return (nmti_bytes){(uint8_t *)data, size};
}

static nmti_image read_with_libpng(nmti_bytes bytes)
{
    FILE *file = fmemopen((void *)bytes.data, bytes.size, "r");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_benign_errors(png, 0);
    png_read_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, NULL);
    nmti_layout layout = {png_get_image_width(png, info), png_get_image_height(png, info),
                          png_get_channels(png, info),
                          png_get_bit_depth(png, info) == 16 ? NMT_U16 : NMT_U8, false};
    nmti_image image;
    assert_ok(nmti_image_alloc(task, layout, &image));
    for (uint32_t y = 0; y < layout.height; y++)
        memcpy(nmti_image_row(&image, y), png_get_rows(png, info)[y], image.stride);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return image;
}

static nmti_bytes write_ours(const nmti_image *image, bool best)
{
    nmti_stream stream;
    nmti_bytes bytes;
    nmti_output *output = nmti_output_in_memory(task);
    assert_ok(nmti_stream_from_image(&stream, task, image));
    assert_ok(
        nmti_stream_write(&stream, &nmti_png, output, &(nmti_write_opts){.compress_best = best}));
    assert_ok(nmti_output_bytes(output, &bytes));
    return bytes;
}

static nmti_picture *read_ours(nmti_bytes bytes)
{
    nmti_picture *picture = nmti_picture_from_input(task, (nmti_input){bytes, false}, "", NULL);
    return picture && nmti_picture_hold(picture) ? picture : NULL;
}

START_TEST(we_read_what_libpng_writes)
{
    nmti_image image = random_image(_i);
    nmti_picture *picture = read_ours(write_with_libpng(&image, _i));
    assert_ok(picture);
    assert_same_texels(&picture->held, &image);
}
END_TEST

START_TEST(libpng_reads_what_we_write)
{
    nmti_image image = random_image(_i);
    nmti_image read =
        read_with_libpng(write_ours(&image, _i % 17 == 0 && image.layout.width < 300));
    assert_same_texels(&read, &image);
}
END_TEST

START_TEST(runs_of_every_length_are_coded)
{
    nmti_image image;
    assert_ok(nmti_image_alloc(task, (nmti_layout){600, 600, 1, NMT_U8, false}, &image));
    for (uint32_t y = 0; y < 600; y++)
        for (uint32_t x = 0; x < 600; x++)
            nmti_image_row(&image, y)[x] = x < y ? 9 : (uint8_t)(x * x * 31 + y * y * 17);
    nmti_image read = read_with_libpng(write_ours(&image, false));
    assert_same_texels(&read, &image);
}
END_TEST

START_TEST(the_bytes_do_not_depend_on_threads_or_cpu)
{
    nmti_image image = random_image(8 * 8 + _i);
    nmti_bytes usual = write_ours(&image, false);
    task->job.threads = 1;
    const char *const targets[] = {"baseline", "sse4"};
    for (size_t i = 0; i < NMTI_COUNT(targets); i++) {
        setenv("NMT_CPU", targets[i], 1);
        nmti_bytes other = write_ours(&image, false);
        ck_assert(usual.size == other.size && memcmp(usual.data, other.data, usual.size) == 0);
    }
}
END_TEST

/* 33 and 34 are interlaced and not, so both of our paths are tried. */
START_TEST(every_cut_and_every_changed_byte_is_refused)
{
    nmti_image image = random_image(_i);
    nmti_bytes whole = write_with_libpng(&image, _i);
    uint8_t *copy = nmti_alloc(task, whole.size, 1);
    for (size_t at = 0; at < whole.size; at++) {
        uint64_t mark = nmti_mark(task);
        assert_refused(read_ours((nmti_bytes){whole.data, at}), at < 4 ? "" : "cut short");
        memcpy(copy, whole.data, whole.size);
        copy[at] ^= 0x10;
        assert_refused(read_ours((nmti_bytes){copy, whole.size}), at < 4 ? "" : "PNG");
        nmti_release(task, mark);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, we_read_what_libpng_writes, 0, IMAGES);
    tcase_add_loop_test(tests, libpng_reads_what_we_write, 0, IMAGES);
    tcase_add_test(tests, runs_of_every_length_are_coded);
    tcase_add_loop_test(tests, the_bytes_do_not_depend_on_threads_or_cpu, 0, 16);
    tcase_add_loop_test(tests, every_cut_and_every_changed_byte_is_refused, 33, 35);
}
