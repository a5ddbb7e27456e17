/* Whole jobs on bytes in memory. No file can be opened while they run. */
#include "support/suite.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define SIDE 256
#define MOST_FILES 8

typedef struct store {
    struct {
        char name[64];
        nmt_bytes content;
    } files[MOST_FILES];
    int count;
} store;

static bool store_read(void *user, const char *name, nmt_bytes *content)
{
    const store *s = user;
    for (int i = s->count; i-- > 0;) {
        *content = s->files[i].content;
        if (strcmp(s->files[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool store_write(void *user, const char *name, nmt_bytes content)
{
    store *s = user;
    ck_assert_int_lt(s->count, MOST_FILES);
    snprintf(s->files[s->count].name, sizeof s->files[0].name, "%s", name);
    s->files[s->count++].content = (nmt_bytes){
        memcpy(nmti_alloc(task, content.size, 1), content.data, content.size), content.size};
    return true;
}

static void store_text(store *s, const char *name, const char *text)
{
    store_write(s, name, (nmt_bytes){text, strlen(text)});
}

static nmt_bytes newest(const store *s)
{
    return s->files[s->count - 1].content;
}

/* Of the surface sin(x / 5) sin(y / 7), with y down the image. */
static void true_normal(int x, int y, double normal[3])
{
    double dx = cos(x / 5.0) * sin(y / 7.0) * 0.7, dy = sin(x / 5.0) * cos(y / 7.0) * 0.5;
    double length = sqrt(dx * dx + dy * dy + 1);
    normal[0] = -dx / length, normal[1] = dy / length, normal[2] = 1 / length;
}

/* Written by libpng. The left `background` columns are white. */
static nmt_bytes make_png(bool directx, int background)
{
    static uint8_t texels[SIDE][SIDE][3];
    for (int i = 0; i < SIDE * SIDE; i++) {
        double normal[3];
        true_normal(i % SIDE, i / SIDE, normal);
        normal[1] *= directx ? -1 : 1;
        for (int c = 0; c < 3; c++)
            texels[i / SIDE][i % SIDE][c] =
                i % SIDE < background ? 255 : (uint8_t)lround(127.5 + 127.5 * normal[c]);
    }
    png_image image = {.version = PNG_IMAGE_VERSION, SIDE, SIDE, PNG_FORMAT_RGB};
    png_alloc_size_t size = 2 * sizeof texels;
    void *file = nmti_alloc(task, size, 1);
    ck_assert(png_image_write_to_memory(&image, file, &size, 0, texels, 0, NULL));
    return (nmt_bytes){file, size};
}

static struct rlimit usual_limit;

static void forbid_files(void)
{
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &usual_limit), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual_limit.rlim_max}), 0);
}

static void allow_files(void)
{
    setrlimit(RLIMIT_NOFILE, &usual_limit);
}

#define assert_job(call) ck_assert_msg((call) == NMT_OK, "%s", error.message)

START_TEST(png_bytes_become_bc5_bytes)
{
    store s = {0};
    nmt_storage storage = {make_png(true, 0), .write = store_write, .user = &s};
    nmt_job job = {.output = "rock.dds", .storage = &storage};
    nmt_error error;
    assert_job(
        nmt_convert(&job, &(nmt_convert_opts){.output.to = nmt_engine_find("gl")}, NULL, &error));
    ck_assert_int_eq(s.count, 1);
    ck_assert_str_eq(s.files[0].name, "rock.dds");
    ck_assert_mem_eq(newest(&s).data, "DDS ", 4);
    ck_assert_uint_gt(newest(&s).size, SIDE * SIDE * 4 / 3);
    ck_assert_uint_lt(newest(&s).size, SIDE * SIDE * 4 / 3 + 256);

    storage.input = newest(&s);
    nmt_image *image = nmt_image_read(&job, &error);
    ck_assert_ptr_nonnull(image);
    for (int i = 0; i < SIDE * SIDE; i += 97) {
        const uint8_t *texel = (const uint8_t *)image->view.pixels + i * image->view.channels;
        double normal[3];
        true_normal(i % SIDE, i / SIDE, normal);
        ck_assert_double_eq_tol(texel[0] / 127.5 - 1, normal[0], 0.05);
        ck_assert_double_eq_tol(texel[1] / 127.5 - 1, normal[1], 0.05);
    }
    nmt_image_free(image);
}
END_TEST

START_TEST(a_map_is_analysed_and_checked)
{
    nmt_storage storage = {.input = make_png(true, SIDE / 4)};
    nmt_job job = {.input = "rock.png", .storage = &storage};
    nmt_error error;
    nmt_analysis analysis;
    assert_job(nmt_analyze(&job, NULL, &analysis, &error));
    ck_assert(analysis.kind == NMT_KIND_TANGENT && analysis.convention == NMT_DX);
    ck_assert(analysis.encoding == NMT_ENCODING_RGB && analysis.background == NMT_BACKGROUND_WHITE);

    nmt_report *report =
        nmt_check(&job, &(nmt_check_opts){.expect = nmt_engine_find("unity")}, &error);
    ck_assert_msg(report, "%s", error.message);
    ck_assert_str_eq(report->findings[0].code, "wrong-convention");
    const nmt_remedy *remedy = report->findings[0].remedy;
    ck_assert(remedy->tool == NMT_TOOL_CONVERT && strcmp(remedy->input, "rock.png") == 0);
    int to = 0;
    while (to < NMT_MAX_SETTINGS - 1 && remedy->settings[to].option != NMT_OPTION_TO)
        to++;
    ck_assert_pstr_eq(remedy->settings[to].value, "unity");
    nmt_report_free(report);
}
END_TEST

static nmt_convention convention_in_model(const nmt_storage *storage, const char *name)
{
    nmt_error error;
    nmt_report *report = nmt_check(&(nmt_job){.input = name, .storage = storage}, NULL, &error);
    ck_assert_msg(report, "%s", error.message);
    ck_assert_uint_eq(report->texture_count, 1);
    nmt_convention convention = report->convention;
    nmt_report_free(report);
    return convention;
}

START_TEST(a_model_is_imported_and_converted)
{
    store s = {0};
    store_text(&s, "in/wall.obj",
               "mtllib wall.mtl\nusemtl wall\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
               "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    store_text(&s, "in/wall.mtl", "newmtl wall\nmap_Bump maps\\wall.png\n");
    store_write(&s, "in/maps/wall.png", make_png(true, 0));
    nmt_storage storage = {.read = store_read, store_write, &s};
    nmt_job job = {.input = "in/wall.obj", "wall.glb", .storage = &storage};
    nmt_error error;
    assert_job(nmt_bake_tangents(&job, NULL, NULL, &error));
    ck_assert_mem_eq(newest(&s).data, "glTF", 4);
    ck_assert_int_eq(convention_in_model(&storage, "wall.glb"), NMT_DX);

    job = (nmt_job){.input = "wall.glb", "wall.glb", .storage = &storage};
    nmt_convert_opts opts = {.output.to = nmt_engine_find("gltf")};
    ck_assert_int_eq(nmt_convert(&job, &opts, NULL, &error), NMT_ERR_ARGUMENT);
    ck_assert_int_eq(error.remedy.settings[1].option, NMT_OPTION_IN_PLACE);
    job.output = "out/wall.gltf";
    assert_job(nmt_convert(&job, &opts, NULL, &error));
    ck_assert_int_eq(convention_in_model(&storage, "out/wall.gltf"), NMT_GL);
}
END_TEST

START_TEST(a_model_cannot_reach_outside_its_folder)
{
    store s = {0};
    store_text(&s, "secret.bin", "1234");
    store_text(&s, "in/a.gltf",
               "{\"asset\":{\"version\":\"2.0\"},"
               "\"buffers\":[{\"uri\":\"../secret.bin\",\"byteLength\":4}]}");
    nmt_storage storage = {.read = store_read, store_write, &s};
    nmt_job job = {.input = "in/a.gltf", "a.glb", .storage = &storage};
    nmt_error error;
    ck_assert_int_eq(nmt_bake_tangents(&job, NULL, NULL, &error), NMT_ERR_INPUT);
    ck_assert_int_eq(error.remedy.settings[0].option, NMT_OPTION_ROOT);
    ck_assert_int_eq(s.count, 2);
}
END_TEST

static void run_in_turn(void *user, int count, void (*work)(void *self), void *self)
{
    *(int *)user += count;
    while (count-- > 0)
        work(self);
}

START_TEST(the_host_may_supply_the_threads)
{
    store s = {0};
    int offered = 0;
    nmt_storage storage = {make_png(false, 0), .write = store_write, .user = &s};
    nmt_job job = {.output = "a.png", .threads = 4, .storage = &storage};
    nmt_convert_opts opts = {.flip[1] = true};
    nmt_error error;
    assert_job(nmt_convert(&job, &opts, NULL, &error));
    nmt_thread_pool pool = {run_in_turn, &offered};
    job.pool = &pool;
    assert_job(nmt_convert(&job, &opts, NULL, &error));
    ck_assert_int_ge(offered, 4);
    ck_assert_uint_eq(newest(&s).size, s.files[0].content.size);
    ck_assert_mem_eq(newest(&s).data, s.files[0].content.data, newest(&s).size);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, forbid_files, allow_files);
    tcase_add_test(tests, png_bytes_become_bc5_bytes);
    tcase_add_test(tests, a_map_is_analysed_and_checked);
    tcase_add_test(tests, a_model_is_imported_and_converted);
    tcase_add_test(tests, a_model_cannot_reach_outside_its_folder);
    tcase_add_test(tests, the_host_may_supply_the_threads);
}
