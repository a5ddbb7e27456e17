#include "base/vector.h"
#include "support/suite.h"

static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
static const float square[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
static const float up[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
static const float uvs[] = {0, 0, 1, 0, 1, 1, 0, 1};
static const float ramp[] = {0, 0, 0, 1, 0, 0, 1, 1, 0.25f, 0, 1, 0.25f};
static const float leaning[] = {0, -0.6f, 0.8f, 0, -0.6f, 0.8f, 0, -0.6f, 0.8f, 0, -0.6f, 0.8f};
static const float red[] = {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0};
static const nmt_mesh_view high = {4, 2, indices, ramp, leaning, .uvs = NULL};

static nmt_bake_meshes meshes(bool v_down)
{
    static const float *const colours[] = {red};
    return (nmt_bake_meshes){.low = {4, 2, indices, square, up, uvs, .v_down = v_down},
                             .high = &high,
                             .high_count = 1,
                             .colors = colours};
}

static const float *top_left(const nmt_baked_maps *baked, nmt_baked_map map)
{
    return baked->maps[map]->view.pixels;
}

/* One thread, as the thread sanitizer cannot see Embree's own locks. */
static const nmt_job job = {.threads = 1};

START_TEST(meshes_in_memory_give_maps_in_memory)
{
    bool v_down = _i;
    nmt_bake_meshes given = meshes(v_down);
    nmt_bake_maps_opts opts = {
        .maps = {[NMT_MAP_NORMAL] = true, [NMT_MAP_HEIGHT] = true, [NMT_MAP_COLOR] = true},
        .size = {8, 4},
        .output.bits = 32};
    nmt_baked_maps baked;
    nmt_error error;
    ck_assert_msg(nmt_bake_mesh_views(&job, &given, &opts, &baked, &error) == NMT_OK, "%s",
                  error.message);
    ck_assert_uint_eq(baked.result.texels, 32);
    ck_assert_ptr_null(baked.maps[NMT_MAP_AO]);
    ck_assert_float_eq_tol(top_left(&baked, NMT_MAP_NORMAL)[1], v_down ? 0.8f : 0.2f, 1e-5f);
    ck_assert_float_eq_tol((*top_left(&baked, NMT_MAP_HEIGHT) - 0.5f) * baked.result.height_scale,
                           0.25f * (v_down ? 0.125f : 0.875f), 1e-5f);
    ck_assert_float_eq_tol(top_left(&baked, NMT_MAP_COLOR)[0], 1, 1e-5f);
    ck_assert_float_eq(top_left(&baked, NMT_MAP_COLOR)[1], 0);
    for (int map = 0; map < NMT_MAP_COUNT; map++)
        nmt_image_free(baked.maps[map]);
}
END_TEST

START_TEST(bad_arrays_are_refused)
{
    static const uint32_t beyond[] = {0, 1, 2, 0, 2, 4};
    const float not_finite[12] = {NAN};
    nmt_bake_meshes given = meshes(false);
    given.low.indices = _i == 0 ? beyond : indices;
    given.low.positions = _i == 1 ? not_finite : square;
    given.low.uvs = _i == 2 ? NULL : uvs;
    given.cage = _i == 3 ? not_finite : NULL;
    nmt_baked_maps baked;
    ck_assert_int_eq(nmt_bake_mesh_views(&job, &given, NULL, &baked, NULL), NMT_ERR_INPUT);
    ck_assert_ptr_null(baked.maps[NMT_MAP_NORMAL]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, meshes_in_memory_give_maps_in_memory, 0, 2);
    tcase_add_loop_test(tests, bad_arrays_are_refused, 0, 4);
}
