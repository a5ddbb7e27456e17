/* Roles and conventions in the names that publishers and exporters use. */
#include "normal/name.h"
#include "support/suite.h"

#include <string.h>

START_TEST(the_last_role_word_counts)
{
    static const char *const cases[][2] = {
        {"metal_normal.png", "normal"},
        {"rock_normal_height_in_alpha.png", "normal"},
        {"Metal046B_1K-JPG_NormalDX.jpg", "normal"},
        {"tea_set_01_nor_gl_1k.jpg", "normal"},
        {"T_Rock_N.tga", "normal"},
        {"hero_Normal_DirectX.1002.png", "normal"},
        {"colour/NORMALMAP.PNG", "normal"},
        {"rock_normal_r.png", "normal"},
        {"watercolor_nrm.png", "normal"},
        {"Metal046B_1K-JPG_Color.jpg", "color"},
        {"sofa_03_diff_1k.jpg", "color"},
        {"NormalTangentTest_BaseColor.png", "color"},
        {"se2abbvc_4K_Albedo.jpg", "color"},
        {"woodalbedo.png", "color"},
        {"T_Rock_BC.png", "color"},
        {"rusty_metal_rough_1k.jpg", "roughness"},
        {"rusty_metal_roughness.png", "roughness"},
        {"skin_specular_roughness.png", "roughness"},
        {"se2abbvc_4K_Gloss.jpg", "gloss"},
        {"Metal046B_1K-JPG_Metalness.jpg", "metal"},
        {"rock_metal.png", "metal"},
        {"AmbientOcclusion.png", "occlusion"},
        {"rock_AO_2k.png", "occlusion"},
        {"Rock020_1K_Displacement.jpg", "height"},
        {"rock_disp_4k.exr", "height"},
        {"heightmap.png", "height"},
        {"wall_bump.png", "height"},
        {"lamp_emission_color.png", "emissive"},
        {"leaf_opacity_mask.png", "opacity"},
        {"rock_spec.png", "specular"},
        {"tea_set_01_arm_1k.jpg", "packed"},
        {"steel_metallicRoughness.png", "packed"},
        {"steel_metalRoughness.png", "packed"},
        {"a_OcclusionRoughnessMetallic.png", "packed"},
        {"unity_MaskMap.png", "packed"},
        {"unity_MetallicSmoothness.png", "packed"},
        {"T_Rock_ORM.png", "packed"},
        {"river_flow.png", "other"},
        {"rock_curvature.png", "other"},
        {"Metal046B.png", "unknown"},
        {"metal_plate.png", "unknown"},
        {"rough_wood_02.png", "unknown"},
        {"arm_chair.png", "unknown"},
        {"display.png", "unknown"},
        {"n.png", "unknown"},
        {"größe.png", "unknown"},
        {"normal/1234.png", "unknown"},
        {"", "unknown"},
    };
    for (size_t i = 0; i < NMTI_COUNT(cases); i++) {
        const char *role = nmt_role_names[nmt_role_of_name(cases[i][0])];
        ck_assert_msg(strcmp(role, cases[i][1]) == 0, "%s is %s", cases[i][0], role);
    }
}
END_TEST

START_TEST(a_name_may_give_the_convention)
{
    static const char *const cases[][2] = {
        {"a_NormalGL.jpg", "gl"},        {"a_normal-ogl.png", "gl"},
        {"a_Normal_OpenGL.png", "gl"},   {"a_nor_dx_1k.jpg", "dx"},
        {"a_Normal_DirectX.png", "dx"},  {"A_NORMALDX.PNG", "dx"},
        {"glass_normal.png", "unknown"}, {"gl_or_dx.png", "unknown"},
        {"dx/a.png", "unknown"},
    };
    for (size_t i = 0; i < NMTI_COUNT(cases); i++)
        ck_assert_str_eq(nmt_convention_names[nmti_convention_of_name(cases[i][0])], cases[i][1]);
}
END_TEST

START_TEST(a_long_name_keeps_its_end)
{
    char name[2000] = "";
    for (size_t i = 0; i < 1900; i++)
        name[i] = i < 300 || i % 3 ? 'q' : '_';
    memcpy(name + 1900, "_rough.png", sizeof "_rough.png");
    ck_assert_int_eq(nmt_role_of_name(name), NMT_ROLE_ROUGHNESS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_last_role_word_counts);
    tcase_add_test(tests, a_name_may_give_the_convention);
    tcase_add_test(tests, a_long_name_keeps_its_end);
}
