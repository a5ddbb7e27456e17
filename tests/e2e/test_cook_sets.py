"""cook-assets on loose textures: sets, roles, packing and names."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cooking import cook, cooked, linear, noise, outputs, write_all, write_set
from images import angles, bumps, encode, read_png, read_vectors, write_png
from mapped_models import DX, FLAT, GL
from tools import convert, refused, reports, run, snapshot

COLOUR, GREY = noise(1, channels=3), noise(2)


def same_bytes(a, b):
    return Path(a).read_bytes() == Path(b).read_bytes()


@pytest.mark.parametrize("engine, normals", [("unreal", DX), ("godot", GL), ("threejs", GL)])
def test_a_set_is_packed_for_the_engine(engine, normals):
    maps = write_set()
    before = snapshot("in")
    lines = cooked("--to", engine)
    assert outputs() == set(lines) == {f"rock_{role}.png" for role in ("color", "normal", "orm", "height")}
    assert np.array_equal(read_png("out/rock_orm.png"), np.dstack([maps["ao"], maps["roughness"], maps["metallic"]]))
    assert np.array_equal(read_png("out/rock_normal.png"), normals)
    assert same_bytes("in/rock_color.png", "out/rock_color.png")
    assert same_bytes("in/rock_normal.png", "out/rock_normal.png") == (normals is GL)
    assert lines["rock_orm.png"]["sources"] == ["in/rock_ao.png", "in/rock_roughness.png", "in/rock_metallic.png"]
    assert snapshot("in") == before


@pytest.mark.parametrize("engine, packed, channel", [("unreal", "orm", 0), ("unity", "mask", 1)])
def test_missing_heights_and_occlusion_are_derived(engine, packed, channel):
    write_all("in", bare_normal=DX, full_normal=GL, full_height=GREY, full_ao=GREY, plain_color=COLOUR)
    lines = cooked("--to", engine, "--derive", "height,AO")
    run("normal-to-height", "in/full_normal.png", "-o", "height.png")
    run("normal-to-height", "in/full_normal.png", "-o", "ao.png", "--map", "ao", "--bits", 8)
    assert np.array_equal(read_png("out/bare_height.png"), read_png("height.png"))
    assert np.array_equal(read_png(f"out/bare_{packed}.png")[..., channel], read_png("ao.png")[..., 0])
    assert lines["bare_height.png"]["sources"] == lines[f"bare_{packed}.png"]["sources"] == ["in/bare_normal.png"]
    assert same_bytes("in/full_height.png", "out/full_height.png") and "plain_height.png" not in lines
    assert np.array_equal(read_png(f"out/full_{packed}.png")[..., channel], GREY.squeeze())
    assert cooked("--to", engine)["bare_height.png"]["action"] == "stale"
    refused("cook-assets", "in", "-o", "out/", "--derive", "height,", saying="height, ao")


def test_unity_gets_a_mask_map():
    maps = write_set()
    cook("--to", "unity", "--name", "{role}/T_{set}")
    assert outputs() == {f"{role}/T_rock.png" for role in ("color", "normal", "mask", "height")}
    expected = np.dstack([maps["metallic"], maps["ao"], 0 * GREY, ~maps["roughness"]])
    assert np.array_equal(read_png("out/mask/T_rock.png"), expected)


def test_missing_channels_have_neutral_values_and_gloss_is_inverted():
    write_all("in", a_gloss=GREY, b_metalness=GREY)
    cook()
    white, black = np.full_like(GREY, 255), 0 * GREY
    assert np.array_equal(read_png("out/a_orm.png"), np.dstack([white, ~GREY, black]))
    assert np.array_equal(read_png("out/b_orm.png"), np.dstack([white, white, GREY]))


@pytest.mark.parametrize("word, roles", [
    ("arm_1k", "orm"), ("ORM", "orm"), ("OcclusionRoughnessMetallic", "orm"), ("RMA", "rmo"), ("mrao", "mro"),
    ("metallicRoughness", "-rm"), ("MaskMap", "mo-g"), ("MetallicSmoothness", "m--g")])
def test_packed_sources_are_read_in_their_own_layout(word, roles):
    packed = noise(3, channels=len(roles))
    write_all("in", rock_albedo=COLOUR, **{f"rock_{word}": packed})
    cook()
    orm = read_png("out/rock_orm.png")
    held = {role: packed[..., c] for c, role in enumerate(roles)}
    assert np.all(orm[..., 0] == held.get("o", 255)) and np.all(orm[..., 2] == held["m"])
    assert np.array_equal(orm[..., 1], ~held["g"] if "g" in held else held["r"])
    assert same_bytes(f"in/rock_{word}.png", "out/rock_orm.png") == (roles == "orm")


@pytest.mark.parametrize("colour, normal, rough, name", [
    ("Metal046B_1K-JPG_Color", "Metal046B_1K-JPG_NormalGL", "Metal046B_1K-JPG_Roughness", "Metal046B_1K-JPG_{}"),
    ("metal_plate_diff_2k", "metal_plate_nor_gl_2k", "metal_plate_rough_1k", "metal_plate_{}"),
    ("Mat_Base_Color", "Mat_Normal_OpenGL", "Mat_Mixed_AO", "Mat_{}"),
    ("lamp_base_color", "lamp_base_normal", "lamp_base_Ambient_Occlusion", "lamp_base_{}"),
    ("T_Rock_BC", "T_Rock_N", "T_Rock_R", "T_Rock_{}"),
    ("Wood BaseColor", "wood normal map", "woodroughness", "Wood_{}"),
    ("albedo", "normal", "roughness", "in_{}"),
    ("hero_BaseColor.1024", "hero_Normal.1024", "hero_Roughness.1024", "hero_{}.1024"),
    ("hero_1002_color", "hero_1002_normal", "hero_1002_roughness", "hero_1002_{}")])
def test_publishers_names_make_one_set(colour, normal, rough, name):
    write_all("in", **{colour: COLOUR, normal: GL, rough: GREY})
    cook()
    assert {found.lower() for found in outputs()} == {name.format(role).lower() + ".png" for role in ("color", "normal", "orm")}


def test_sets_are_told_apart_by_folder_name_size_and_tile():
    names = ["a_rough", "b_rough", "sub/a_rough", "c_rough_1k", "c_rough_2k", "d_rough.1001", "d_rough.1002"]
    write_all("in", **{name: noise(seed) for seed, name in enumerate(names)})
    cook()
    made = ["a_orm", "b_orm", "sub/a_orm", "c_1k_orm", "c_2k_orm", "d_orm.1001", "d_orm.1002"]
    assert len(outputs()) == len(made)
    for seed, name in enumerate(made):
        assert np.array_equal(read_png(f"out/{name}.png")[..., 1:2], noise(seed))


def test_a_shared_map_serves_the_sets_that_lack_their_own():
    write_all("in", pawn_shared_metallic=GREY, pawn_black_color=COLOUR, pawn_white_ao=GREY, pawn_gold_metallic=~GREY,
              rook_color=COLOUR, king_common_ao=GREY)
    cook()
    assert outputs() == {"pawn_black_color.png", "rook_color.png",
                         *(f"{name}_orm.png" for name in ("pawn_black", "pawn_white", "pawn_gold", "king_common"))}
    for name, metal in {"black": GREY, "white": GREY, "gold": ~GREY}.items():
        assert np.array_equal(read_png(f"out/pawn_{name}_orm.png")[..., 2:], metal)


def test_what_is_unclear_is_copied_and_listed():
    images = {"preview": COLOUR, "rusty_metal": COLOUR, "robot_arm": COLOUR, "tile_r": GREY, "T_Rock_M": GREY,
              "color_chart": COLOUR, "normal_button": COLOUR, "car_metallic_roughness": GREY}
    write_all("in", T_Rock_N=GL, **images)
    Path("in/licence.txt").write_text("CC0")
    printed = cook().stdout.decode()
    assert outputs() == {f"{name}.png" for name in images} | {"T_Rock_normal.png", "licence.txt"}
    for name in images:
        assert same_bytes(f"in/{name}.png", f"out/{name}.png") and f"in/{name}.png" in printed
    assert "licence" not in printed and same_bytes("in/licence.txt", "out/licence.txt")


def test_a_second_file_for_a_role_is_unused_only_if_it_is_the_same_data():
    write_all("in", a_color=COLOUR, a_diffuse=~COLOUR, a_roughness=GREY, a_gloss=~GREY)
    Image.fromarray(COLOUR).save("in/a_color.jpg")
    lines = reports("cook-assets", "in", "-o", "out")
    assert outputs() == {"a_color.png", "a_diffuse.png", "a_orm.png"}
    assert sorted(line["file"] for line in lines if line["action"] == "unused") == ["in/a_color.jpg", "in/a_gloss.png"]


def test_opacity_goes_into_alpha():
    write_all("in", a_color=COLOUR, a_opacity=GREY, b_opacity=np.dstack([COLOUR, GREY]))
    cook()
    assert np.array_equal(read_png("out/a_color.png"), np.dstack([COLOUR, GREY]))
    assert np.array_equal(read_png("out/b_color.png"), np.dstack([COLOUR | 255, GREY]))


def test_depths_and_sizes_are_brought_to_the_largest():
    deep = noise(1, 32, bits=16)
    ramp = np.tile(np.arange(8, 256, 16, dtype=np.uint8), (16, 1))
    write_all("in", a_roughness=deep, a_metallic=noise(2, 32), a_ao=ramp)
    cook()
    orm = read_png("out/a_orm.png")
    assert np.array_equal(orm[..., 1:], np.dstack([deep, noise(2, 32) * np.uint16(257)]))
    assert np.abs(orm[:, 3:-3, 0] / 257 - np.arange(4, 256, 8)[3:-3]).max() < 0.01


def test_float_sources():
    write_all("png", a_color=COLOUR, a_roughness=GREY, a_normal=GL)
    for name in ("a_color", "a_roughness", "a_normal"):
        convert(f"png/{name}.png", "-o", f"in/{name}.exr", "--bits", "32")
    Image.fromarray(GREY[..., 0] * np.float32(3) - 100).save("in/a_height.tif")
    assert "which become black and white" in cook("--to", "threejs").stderr
    assert np.abs(linear(read_png("out/a_color.png") / 65535) - COLOUR / 255).max() < 1e-4
    assert np.array_equal(read_png("out/a_orm.png")[..., 1:2], GREY * np.uint16(257))
    assert np.array_equal(read_png("out/a_normal.png"), GL * np.uint16(257))
    assert np.abs(read_png("out/a_height.png") / 65535 - (GREY - GREY.min()) / np.ptp(GREY)).max() < 1e-4


@pytest.mark.parametrize("engine, chosen", [("unreal", "DX"), ("godot", "GL")])
def test_of_two_equal_normal_maps_the_one_that_needs_no_flip_is_copied(engine, chosen):
    write_all("in", a_NormalGL=GL, a_NormalDX=DX)
    assert cooked("--to", engine)["a_normal.png"]["sources"] == [f"in/a_Normal{chosen}.png"]
    assert outputs() == {"a_normal.png"} and same_bytes(f"in/a_Normal{chosen}.png", "out/a_normal.png")


def test_the_better_normal_map_wins():
    bent = np.round(255 * (GL / 255) ** (1 / 2.2)).astype(np.uint8)
    write_all("in", a_NormalDX=DX, b_NormalGL=bent, b_NormalDX=DX, c_normal=bent, d_NormalGL=DX)
    Image.fromarray(GL).save("in/a_NormalGL.jpg")
    assert "its name says OpenGL, but its pixels say DirectX" in cook("--to", "godot").stderr
    for name in "abd":
        assert np.array_equal(read_png(f"out/{name}_normal.png"), GL)
    assert angles(read_vectors("out/c_normal.png"), bumps()).mean() < 1.5


def test_a_normal_map_is_found_by_its_pixels_or_made_from_heights():
    heights = np.round(127.5 + 127 * np.sin(np.arange(64) * np.pi / 16))[:, None].repeat(64, 1).astype(np.uint8)
    write_all("in", image7=GL, a_bump=GL, b_bump=heights, c_displacement=heights)
    cook("--to", "unreal", "--height", "0.1")
    assert outputs() == {"image7.png", "a_normal.png", *(f"{s}_{r}.png" for s in "bc" for r in ("normal", "height"))}
    run("height-to-normal", "in/c_displacement.png", "--height", "0.1", "--to", "unreal", "-o", "made.png")
    for name, expected in {"image7": DX, "a_normal": DX, "b_normal": read_png("made.png"), "c_normal": read_png("made.png")}.items():
        assert np.array_equal(read_png(f"out/{name}.png"), expected)


def test_an_undecided_map_needs_its_other_tiles_or_an_option():
    ridges = encode(np.dstack([np.zeros((64, 64)), *(f(0.5 * np.sin(np.mgrid[:64, :64][0] * np.pi / 8)) for f in (np.sin, np.cos))]))
    write_all("in", **{"a_normal": ridges, "b_normal.1001": DX, "b_normal.1002": ridges, "c_normal": FLAT})
    assert "--assume" in cook(status=2).stderr
    assert outputs() == {"b_normal.1001.png", "b_normal.1002.png", "c_normal.png"}
    assert np.array_equal(read_png("out/b_normal.1002.png")[..., 1], ~ridges[..., 1])
    cook("--assume", "dx")
    assert np.array_equal(read_png("out/a_normal.png")[..., 1], ~ridges[..., 1])


def test_shrinking_is_in_linear_light_for_colour_only():
    checks = (np.indices((32, 16)).sum(0) % 2 * 255).astype(np.uint8)
    write_all("in", a_color=checks, a_roughness=checks, a_normal=GL, b_color=COLOUR)
    cook("--max-size", "16")
    assert read_png("out/a_color.png").shape == (16, 8, 1) and np.all(read_png("out/a_color.png") == 188)
    assert np.all(read_png("out/a_orm.png")[..., 1] == 128)
    assert np.abs(np.linalg.norm(read_vectors("out/a_normal.png"), axis=-1) - 1).max() < 0.01
    assert same_bytes("in/b_color.png", "out/b_color.png")


def test_bad_options_and_outputs_are_refused():
    write_set()
    for options, words in [(["-o", "in"], "holds the input"), (["-o", "out", "--name", "{set}"], "{role}"),
                           (["-o", "out", "--name", "../{set}_{role}"], "way out"),
                           (["-o", "out", "--ext", "tga"], "--ext"),
                           (["-o", "out", "--depfile", "in/rock_ao.png"], "over the input"),
                           (["-o", "out", "--gpu", "uastc", "--to", "unreal"], "--gpu none or --gpu bc"),
                           (["-o", "out", "--gpu", "astc", "--block", "5x5", "--to", "godot"], "5x5"),
                           (["-o", "out", "--block", "6x6"], "--gpu astc")]:
        refused("cook-assets", "in", *options, saying=words)
    refused("cook-assets", "in/rock_ao.png", "-o", "out.png", saying="a folder")


def test_two_inputs_never_share_an_output():
    write_all("one", a_color=COLOUR)
    write_all("two", a_color=~COLOUR)
    assert "same name" in run("cook-assets", "one", "two", "-o", "out", status=2).stderr
    assert same_bytes("one/a_color.png", "out/a_color.png")
