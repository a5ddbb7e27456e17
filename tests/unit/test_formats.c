/* What every format promises: exact samples, the tag, and a refusal for any cut. */
#include "image/format.h"
#include "image/planes.h"
#include "image/samples.h"
#include "support/suite.h"

#include <glob.h>

typedef struct variant {
    const nmti_image_format *format;
    nmt_sample type;
} variant;

static const variant variants[] = {
    {&nmti_tga, NMT_U8},  {&nmti_bmp, NMT_U8},   {&nmti_webp, NMT_U8},
    {&nmti_tiff, NMT_U8}, {&nmti_tiff, NMT_U16}, {&nmti_tiff, NMT_F32},
    {&nmti_exr, NMT_F16}, {&nmti_exr, NMT_F32},  {&nmti_jpeg, NMT_U8}};
#define VARIANTS ((int)NMTI_COUNT(variants))
#define EXACT_VARIANTS (VARIANTS - 1)

/* Stretches of noise, and of one texel repeated. */
static nmti_image random_image(nmti_layout layout, uint64_t seed)
{
    nmti_image image;
    assert_ok(nmti_image_alloc(task, layout, &image));
    size_t texel = nmti_texel_size(layout);
    bool flat = false;
    for (size_t i = 0; i < image.stride * layout.height; i++) {
        uint32_t bits = random_bits(&seed);
        flat ^= i >= texel && bits >> 8 < 40000;
        image.pixels[i] = flat ? image.pixels[i - texel] : (uint8_t)bits;
    }
    return image;
}

static nmti_bytes written(const nmti_image *image, const nmti_image_format *format,
                          nmti_write_opts opts)
{
    nmti_stream stream;
    nmti_bytes bytes;
    nmti_output *output = nmti_output_in_memory(task);
    assert_ok(output && nmti_stream_from_image(&stream, task, image) &&
              nmti_stream_write(&stream, format, output, &opts) &&
              nmti_output_bytes(output, &bytes));
    return bytes;
}

static nmti_picture *decoded(nmti_bytes bytes)
{
    nmti_picture *picture = nmti_picture_from_input(task, (nmti_input){bytes, false}, "", NULL);
    return picture && nmti_picture_hold(picture) ? picture : NULL;
}

static nmti_bytes small_file(variant v, nmt_convention tag)
{
    nmti_image image = random_image((nmti_layout){7, 19, 3, v.type, false}, 1);
    return written(&image, v.format, (nmti_write_opts){.tag = tag});
}

static const uint32_t sizes[][2] = {{1, 1}, {1, 70}, {5, 3}, {33, 17}, {300, 500}, {16383, 18}};

START_TEST(samples_survive_on_any_number_of_threads)
{
    variant v = variants[_i % EXACT_VARIANTS];
    const uint32_t *size = sizes[_i / EXACT_VARIANTS / 4];
    nmti_layout layout = {size[0], size[1], 1 + _i / EXACT_VARIANTS % 4, v.type, false};
    nmti_image image = random_image(layout, (uint64_t)_i), expected;
    task->job.threads = 1;
    nmti_bytes serial = written(&image, v.format, (nmti_write_opts){0});
    task->job.threads = 5;
    nmti_bytes file = written(&image, v.format, (nmti_write_opts){0});
    ck_assert(serial.size == file.size && memcmp(serial.data, file.data, file.size) == 0);

    nmti_picture *picture = decoded(file);
    nmti_stream stream;
    assert_ok(picture && nmti_stream_from_image(&stream, task, &image) &&
              nmti_stream_reformat(&stream, picture->layout.channels, v.type) &&
              nmti_stream_collect(&stream, &expected));
    ck_assert(picture->layout.channels >= layout.channels && picture->layout.type == v.type);
    ck_assert(memcmp(picture->held.pixels, expected.pixels, expected.stride * layout.height) == 0);
}
END_TEST

START_TEST(the_tag_survives)
{
    variant v = variants[_i];
    for (nmt_convention tag = NMT_CONVENTION_UNKNOWN; tag <= NMT_DX; tag++) {
        const nmti_picture *picture = decoded(small_file(v, tag));
        assert_ok(picture);
        ck_assert_int_eq(picture->metadata.tag,
                         v.format == &nmti_bmp ? NMT_CONVENTION_UNKNOWN : tag);
        ck_assert_int_eq(picture->metadata.lossy, v.format == &nmti_jpeg);
        ck_assert(!picture->metadata.chroma_subsampled && !picture->metadata.unread);
    }
}
END_TEST

/* In a block of its own, so that a sanitizer sees any read past its end. */
static uint8_t *copy_of(nmti_bytes file, size_t size)
{
    uint8_t *copy = nmti_alloc(task, size, 1);
    assert_ok(copy);
    return memcpy(copy, file.data, size);
}

static void refuse_cuts(nmti_bytes file, size_t step)
{
    for (size_t cut = 1; cut < file.size; cut += step) {
        uint64_t mark = nmti_mark(task);
        size_t size = file.size - cut;
        ck_assert_msg(!decoded((nmti_bytes){copy_of(file, size), size}), "%zu bytes short", cut);
        ck_assert_msg(task->error.status == NMT_ERR_INPUT, "%s", task->error.message);
        ck_assert(nmti_clear_error(task));
        nmti_release(task, mark);
    }
}

static void survive_damage(nmti_bytes file, int rounds)
{
    uint64_t seed = file.size;
    for (int round = 0; round < rounds; round++) {
        uint64_t mark = nmti_mark(task);
        uint8_t *copy = copy_of(file, file.size);
        size_t reach = round % 2 ? file.size : NMTI_MIN(file.size, 400);
        copy[random_bits(&seed) % reach] ^= (uint8_t)(1 << random_bits(&seed) % 8);
        nmti_picture *picture =
            nmti_picture_from_input(task, (nmti_input){{copy, file.size}, false}, "", NULL);
        bool small = picture && picture->layout.width * picture->layout.height < 1000000;
        if (!picture || (small && !nmti_picture_hold(picture)))
            ck_assert_msg(nmti_clear_error(task), "round %d: %s", round, task->error.message);
        nmti_release(task, mark);
    }
}

START_TEST(cuts_are_refused_and_damage_is_survived)
{
    nmti_bytes file = small_file(variants[_i], NMT_GL);
    refuse_cuts(file, 1);
    survive_damage(file, 400);
}
END_TEST

START_TEST(the_same_holds_for_each_exr_variant)
{
    glob_t found;
    ck_assert_int_eq(glob("fixtures/exr/*.exr", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        nmti_input file;
        assert_ok(nmti_input_open(task, found.gl_pathv[i], &file) && decoded(file.bytes));
        refuse_cuts(file.bytes, 37);
        survive_damage(file.bytes, 60);
    }
    globfree(&found);
}
END_TEST

START_TEST(sums_undo_differences)
{
    nmti_differencing how = {67 + (size_t)_i, 1 + _i % 2, 1 + _i / 2 % 4, _i & 8 ? 128 : 0};
    nmti_image image = random_image((nmti_layout){512, 1, 1, NMT_U8, false}, (uint64_t)_i);
    uint8_t items[512] = {0};
    NMTI_CHOOSE(nmti_difference)(how, image.pixels, items);
    size_t second = how.distance * how.size;
    ck_assert_int_eq(items[second], (uint8_t)(image.pixels[second] - image.pixels[0] + how.bias));
    NMTI_CHOOSE(nmti_accumulate)(how, items);
    ck_assert_mem_eq(items, image.pixels, how.count * how.size);
}
END_TEST

START_TEST(bmp_past_four_gigabytes_is_refused)
{
    nmti_stream stream;
    nmti_stream_begin(&stream, task, (nmti_layout){32768, 32768, 4, NMT_U8, false});
    assert_refused(nmti_stream_write(&stream, &nmti_bmp, nmti_output_in_memory(task), NULL),
                   "4 GB");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, samples_survive_on_any_number_of_threads, 0,
                        EXACT_VARIANTS * 4 * (int)NMTI_COUNT(sizes));
    tcase_add_loop_test(tests, the_tag_survives, 0, VARIANTS);
    tcase_add_loop_test(tests, cuts_are_refused_and_damage_is_survived, 0, VARIANTS);
    tcase_add_test(tests, the_same_holds_for_each_exr_variant);
    tcase_add_loop_test(tests, sums_undo_differences, 0, 16);
    tcase_add_test(tests, bmp_past_four_gigabytes_is_refused);
}
