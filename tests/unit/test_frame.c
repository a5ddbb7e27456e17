#include "space/frame.h"
#include "support/suite.h"

enum {
    RULES = NMTI_RULE_DERIVATIVE + 1
};

typedef struct triangle {
    nmti_vec3 positions[3], normals[3];
    nmti_vec2 uvs[3];
    nmti_vec4 tangents[3];
} triangle;

static nmti_frames frames_of(const triangle *t, int rule)
{
    static const uint32_t indices[] = {0, 1, 2};
    nmti_surface surface = {.geometry.indices = indices,
                            .geometry.positions = t->positions,
                            .geometry.normals = t->normals,
                            .geometry.uvs = t->uvs,
                            .tangents = rule == NMTI_RULE_DERIVATIVE ? NULL : t->tangents};
    nmti_face face = nmti_face_of(&surface, 0, NMT_FRAME_PIXEL + rule);
    return nmti_frames_at(&face, f32x8_splat(0.5f), f32x8_splat(0.25f));
}

static nmti_vec3 near(uint64_t *seed, nmti_vec3 v)
{
    nmti_vec3 off = {random_between(seed, -1, 1), random_between(seed, -1, 1),
                     random_between(seed, -1, 1)};
    return nmti_unit_or(nmti_add(v, nmti_scale(off, 0.4f)), v);
}

static void assert_close(nmti_vec3 a, nmti_vec3 b)
{
    ck_assert_float_lt(nmti_length(nmti_sub(a, b)), 1e-5f);
}

/* U runs along -X, so the bitangent is -cross(N, T). */
static const triangle mirrored = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                                  {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
                                  {{1, 0}, {0, 0}, {1, 1}},
                                  {{-1, 0, 0, -1}, {-1, 0, 0, -1}, {-1, 0, 0, -1}}};

START_TEST(every_rule_follows_mirrored_uvs)
{
    nmti_frames frames = frames_of(&mirrored, _i);
    vec3x8 out = nmti_from_tangent_space(&frames, vec3x8_splat((nmti_vec3){2, 3, 6}));
    assert_close(vec3x8_lane(out, 7), nmti_scale((nmti_vec3){-2, 3, 6}, 1.0f / 7));
}
END_TEST

START_TEST(the_two_directions_undo_each_other)
{
    uint64_t seed = _i + 1;
    triangle t = mirrored;
    for (int i = 0; i < 3; i++) {
        nmti_vec3 tangent = near(&seed, (nmti_vec3){-1, 0, 0});
        t.normals[i] = near(&seed, NMTI_FLAT);
        t.tangents[i] = (nmti_vec4){tangent.x, tangent.y, tangent.z, _i % 2 ? 1 : -1};
    }
    nmti_frames frames = frames_of(&t, _i % RULES);
    nmti_vec3 v = near(&seed, NMTI_FLAT);
    vec3x8 back = nmti_unit_or_flat(
        nmti_frames_solve(&frames, nmti_from_tangent_space(&frames, vec3x8_splat(v))));
    assert_close(vec3x8_lane(back, 0), v);
}
END_TEST

START_TEST(singular_frames_give_unit_vectors)
{
    triangle along_normal = mirrored, cancelling = mirrored;
    for (int i = 0; i < 3; i++) {
        along_normal.tangents[i] = (nmti_vec4){0, 0, 1, 1};
        along_normal.uvs[i] = (nmti_vec2){0, 0};
    }
    cancelling.normals[1].z = -1;
    const triangle *cases[] = {&along_normal, &cancelling};
    for (int i = 0; i < 2; i++) {
        nmti_frames frames = frames_of(cases[i], _i);
        vec3x8 v = vec3x8_splat((nmti_vec3){0, 1, 0});
        assert_close(vec3x8_lane(nmti_unit_or_flat(nmti_frames_solve(&frames, v)), 0), NMTI_FLAT);
        nmti_vec3 out = vec3x8_lane(nmti_from_tangent_space(&frames, v), 0);
        ck_assert_float_eq_tol(nmti_length(out), 1, 1e-5f);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_rule_follows_mirrored_uvs, 0, RULES);
    tcase_add_loop_test(tests, the_two_directions_undo_each_other, 0, 10 * RULES);
    tcase_add_loop_test(tests, singular_frames_give_unit_vectors, 0, RULES);
}
