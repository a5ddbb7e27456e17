"""A tool changes only files of its own kind, and a second run changes nothing."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gltf
from faults import check, codes
from images import angles, bumps, decode, encode, read_png, unit, write_png
from mapped_models import DX, GL, add_square, bevels, flipped, hard_cube, saved, square, texels
from tools import BUILD, convert, refused, reports, run, snapshot

TRUTH = bumps()
GREY = encode(TRUTH[..., 0])
RIBS = encode(unit(TRUTH[:1].repeat(128, 0) * [0, 1, 1]))  # its pixels cannot show its convention
NORMALS = "normalmap-convert"


def tinted(colour, grain=0.3):
    return np.clip((1 + grain * TRUTH[..., :1]) * colour, 0, 255).astype(np.uint8)


def changed_by(tool, *args):
    before = snapshot()
    run(tool, *args)
    return sorted(str(path) for path, data in snapshot().items() if data != before.get(path))


@pytest.fixture
def download():
    """Some of these hold a real normal map's pixels, so that only the name can tell."""
    files = {"rock_normal": DX, "rock_height": GREY, "rock_rough": GREY, "rock_AO": GREY, "scan": GREY,
             "rock_basecolor": tinted((150, 150, 230)), "lamp": tinted((255, 150, 40)),
             "river_flow": GL * np.uint8([1, 1, 0]), "metal_ORM": GL, "button_normal": tinted((200, 60, 60))}
    for name, samples in files.items():
        write_png(f"in/{name}.png", samples)
    Path("in/readme.txt").write_text("rock")
    return sorted(Path("in").glob("*.png"))


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("options", ["--fix --from dx --to gl", "--flip y", "--resize 32x32 --force"])
def test_among_many_files_only_normal_maps_change(download, options, named):
    inputs = download if named else ["in"]
    assert changed_by(NORMALS, *inputs, "--in-place", *options.split()) == ["in/rock_normal.png"]


@pytest.mark.parametrize("named", [False, True])
def test_among_many_files_only_named_heights_become_normals(download, named):
    inputs = download if named else ["in"]
    assert changed_by("height-to-normal", *inputs, "--in-place") == ["in/rock_height.png"]
    assert changed_by("height-to-normal", *inputs, "--in-place") == []
    assert changed_by("height-to-normal", *inputs, "--in-place", "--all") == [
        "in/rock_AO.png", "in/rock_rough.png", "in/scan.png"]


def test_named_heights_need_no_name_unless_they_are_replaced(download):
    assert changed_by("height-to-normal", *download, "-o", "out/") == ["out", "out/rock_height.png", "out/scan.png"]
    run("height-to-normal", "in/rock_rough.png", "-o", "from_roughness.png")
    refused("height-to-normal", "in/rock_rough.png", "--in-place", saying="roughness")


def test_json_gives_each_role(download):
    expected = {"rock_normal": "normal", "rock_height": "height", "rock_rough": "roughness", "scan": "other",
                "rock_AO": "occlusion", "rock_basecolor": "color", "lamp": "other", "river_flow": "other",
                "metal_ORM": "packed", "button_normal": "other", "readme": None}
    for found in check("in"), reports(NORMALS, "in", "-o", "out/", "--to", "gl"):
        assert {Path(report["file"]).stem: report.get("role") for report in found} == expected


@pytest.mark.parametrize("options", ["--resize 32x32", "--normalize", "--flip y", "--ext dds", "--fix"])
def test_one_albedo_is_refused(download, options):
    work = ["-o", "out/", *options.split()]
    refused(NORMALS, "in/lamp.png", *work, saying="looks like a colour texture")
    refused(NORMALS, "in/rock_basecolor.png", *work, "--from", "gl", saying="its name says")
    convert("in/lamp.png", *work, "--from", "gl")
    convert("in/rock_basecolor.png", *work, "--force")


@pytest.mark.parametrize("name", ["lamp", "river_flow", "rock_rough"])
def test_any_image_may_change_its_format(download, name):
    convert(f"in/{name}.png", "-o", "out.tga")
    assert np.array_equal(np.atleast_3d(Image.open("out.tga")), read_png(f"in/{name}.png"))


def test_a_doubtful_map_is_accepted_by_its_name():
    short = encode(bumps(16, 16) * 0.7)
    convert(write_png("tile_normal-ogl.png", short), "--from", "gl", "--fix", "--in-place")
    assert angles(decode(read_png("tile_normal-ogl.png")), bumps(16, 16)).max() < 1
    assert np.allclose(np.linalg.norm(decode(read_png("tile_normal-ogl.png")), axis=-1), 1, atol=0.02)


def test_one_letter_does_not_outweigh_plain_pixels():
    assert check(write_png("hand_r.png", GL))[0]["role"] == "normal"
    assert check(write_png("T_Rock_R.png", GREY))[0]["role"] == "roughness"


@pytest.mark.parametrize("extension", ["png", "tga", "tif", "bmp", "exr", "dds", "ktx2"])
def test_a_second_conversion_changes_nothing(extension):
    name, flip = f"map.{extension}", ["--from", "dx", "--to", "gl", "--in-place"]
    convert(write_png("source.png", DX), "-o", name)
    assert changed_by(NORMALS, name, *flip) == [name]
    before = snapshot()
    assert "already OpenGL" in convert(name, *flip).stderr and snapshot() == before
    assert check(name)[0]["convention"] == "gl"
    assert changed_by(NORMALS, name, *flip, "--force") == [name]


@pytest.mark.parametrize("samples", [DX, RIBS])
def test_a_second_conversion_of_a_model_changes_nothing(samples):
    square(samples, 1).save("m.glb")
    flip = ["m.glb", "--from", "dx", "--to", "gl", "--in-place"]
    assert changed_by(NORMALS, *flip) == ["m.glb"] and changed_by(NORMALS, *flip) == []
    assert np.array_equal(texels(gltf.read("m.glb")), flipped(samples))


def test_a_stale_tag_is_neither_believed_nor_passed_on():
    convert(write_png("in.png", RIBS), "--from", "gl", "--to", "dx", "-o", "dx.png")
    with Image.open("dx.png") as image:
        text = [(b"tEXt", f"{key}\0{value}".encode()) for key, value in image.text.items()]
    write_png("edited.png", RIBS, before=text)
    refused(NORMALS, "edited.png", "--to", "gl", "-o", "out.png", saying="cannot tell")
    convert("edited.png", "--flip", "y", "-o", "out.png")
    assert check("out.png")[0]["convention"] == "unknown"


def test_other_data_in_blue_is_kept():
    occlusion = np.dstack([GL[..., :2], encode(0.3 + 0.6 * bumps(seed=5)[..., 0])])
    write_png("n.png", occlusion)
    assert "--allow-loss" in convert("n.png", "--fix", "--to", "dx", "-o", "dx.png").stderr
    assert np.array_equal(read_png("dx.png"), flipped(occlusion))
    refused(NORMALS, "n.png", "--resize", "64x64", "-o", "small.png", saying="--allow-loss")
    convert("n.png", "--fix", "--allow-loss", "-o", "z.png")
    assert np.array_equal(read_png("z.png")[..., :2], GL[..., :2])
    assert angles(decode(read_png("z.png")), TRUTH).mean() < 0.3


def write_tiles():
    for tile, samples in (1001, DX), (1002, flipped(RIBS)), (1003, DX):
        write_png(f"in/n.{tile}.png", samples)


@pytest.mark.parametrize("source", ["in", "in/n.<UDIM>.png"])
def test_a_set_of_tiles_gets_one_verdict(source):
    write_tiles()
    assert [report["convention"] for report in check(source)] == ["dx"] * 3
    convert(source, "--to", "gl", "--assume", "gl", "-o", "out/")
    assert np.array_equal(read_png("out/n.1002.png"), RIBS)


def test_every_tool_takes_a_set_of_tiles():
    write_tiles()
    for tile in 1001, 1011:
        write_png(f"h.{tile}.png", GREY)
    assert changed_by("height-to-normal", "h.<UDIM>.png", "-o", "n.<UDIM>.png") == ["n.1001.png", "n.1011.png"]
    run("png-gamma-fix", "in/n.<UDIM>.png", "-o", "out/")
    found = reports("normalmap-diff", "in/n.<UDIM>.png", "out/n.<UDIM>.png")
    assert [(report["second"], report["max"]) for report in found] == [(f"out/n.100{n}.png", 0) for n in (1, 2, 3)]
    refused("height-to-normal", "h.<UDIM>.png", "-o", "one.png", saying="<UDIM>")
    refused("normalmap-check", "none.<UDIM>.png", saying="tile number")


@pytest.mark.parametrize("target", ["gltf", "unreal"])
def test_a_correct_model_in_a_folder_stays_correct(target):
    write_png("in/wall_n.png", DX)
    square("wall_n.png", -1).save("in/wall.gltf")
    assert changed_by(NORMALS, "in", "--in-place", "--fix", "--to", target) == []
    assert all(codes(report) == [] for report in check("in", "--expect", "gl") if "findings" in report)


def test_a_folder_is_converted_as_its_models_need():
    write_png("in/1.png", DX), write_png("in/2.png", GL)
    Path("in/3.jpg").write_bytes(saved(DX, "JPEG", quality=95, subsampling=0))
    model = square("1.png", 1)
    add_square(model, model.add_material("3.jpg"), 1)
    colour = model.json["materials"][model.add_material("2.png")]
    colour["pbrMetallicRoughness"] = {"baseColorTexture": colour.pop("normalTexture")}
    model.save("in/a.gltf")
    square(DX, 1).save("in/b.glb")
    convert("in", "--in-place", "--to", "gl", "--strength", 2)
    assert np.array_equal(read_png("in/2.png"), GL)
    model, stronger = gltf.read("in/a.gltf"), unit(TRUTH * [2, 2, 1])
    assert model.json["images"][0]["uri"] == "1.png"
    for samples in read_png("in/1.png"), read_png("in/" + model.json["images"][1]["uri"]), texels(gltf.read("in/b.glb")):
        assert angles(decode(samples), stronger).mean() < 2


def test_a_texture_stays_on_its_uvs_whatever_its_exif_says():
    exif = Image.Exif()
    exif[274] = 6
    stored = saved(DX[:64], "JPEG", quality=98, subsampling=0, exif=exif.tobytes())
    square(stored, 1).save("m.glb")
    convert("m.glb", "--flip", "y", "-o", "out.glb")
    assert angles(decode(texels(gltf.read("out.glb"))), TRUTH[:64]).mean() < 2


@pytest.mark.parametrize("stored", ["black", "white", "ag"])
def test_a_bump_texture_that_holds_normals_is_the_normal_texture(stored):
    samples = GL.copy()
    if stored == "ag":
        samples = np.dstack([np.full_like(GREY, 255), GL[..., 1], np.zeros_like(GREY), GL[..., 0]])
    else:
        samples[48:] = 255 * (stored == "white")
    write_png("1.png", samples)
    Path("m.mtl").write_text("newmtl m\nmap_Bump 1.png\n")
    Path("m.obj").write_text("mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    run("bake-tangents", "m.obj", "-o", "m.glb")
    assert angles(decode(texels(gltf.read("m.glb"))[:48, :, :3]), TRUTH[:48]).mean() < 1


def test_the_preview_reads_a_map_as_the_checker_does():
    hard_cube().save("cube.glb")
    for name, samples in ("1", bevels()), ("2", flipped(bevels())):
        run("normalmap-preview", write_png(f"{name}.png", samples), "--mesh", "cube.glb", "-o", f"out/{name}.png")
    assert check("2.png", "--mesh", "cube.glb")[0]["convention"] == "dx"
    assert np.abs(read_png("out/1.png").astype(int) - read_png("out/2.png")).max() <= 1


def test_a_model_says_which_image_holds_heights():
    write_png("in/1.png", GREY), write_png("in/2.png", GREY)
    Path("in/m.mtl").write_text("newmtl m\nmap_Bump 1.png\nmap_Ns 2.png\n")
    Path("in/m.obj").write_text("mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    assert changed_by("height-to-normal", "in", "--in-place") == ["in/1.png"]


@pytest.mark.parametrize("command", [f"{NORMALS} --flip y", "normalmap-preview --size 8x8", "height-to-normal --channel r"])
def test_an_unnamed_output_does_not_replace_a_neighbour(command):
    Path("a.jpg").write_bytes(saved(GL, "JPEG", quality=95))
    write_png("a.png", GREY)
    refused(*command.split(), "a.jpg", "-o", "./", saying="a.png")
    for _ in range(2):
        run(*command.split(), "a.jpg", "-o", "out/")


def test_excluded_files_are_left_out():
    for name in "a.png", "ui/b.png", "deep/ui/c.png", "d.old.png", "guide/e.png":
        write_png(f"in/{name}", GL)
    found = check("in", "--exclude", "ui/", "--exclude", "*.OLD.*")
    assert [report["file"] for report in found] == ["in/a.png", "in/guide/e.png"]
    assert [report["file"] for report in check("in/a.png", "in/ui/b.png", "--exclude", "in/ui")] == ["in/a.png"]


def test_a_killed_run_leaves_no_file_behind():
    """The tool is killed once it has its output open."""
    write_png("in/big.png", np.tile(GL, (16, 16, 1)))
    command = [BUILD / "bin" / NORMALS, "in/big.png", "--flip", "y", "--compress", "best", "-j1", "-o", "out.png"]
    process, here = subprocess.Popen(command), os.getcwd()

    def is_writing():
        try:
            return any(os.path.dirname(os.readlink(link)) == here for link in Path(f"/proc/{process.pid}/fd").iterdir())
        except OSError:
            return False

    while process.poll() is None and not is_writing():
        time.sleep(0.001)
    process.send_signal(signal.SIGKILL)
    process.wait()
    convert(*command[1:4], "-o", "out.png")
    assert sorted(os.listdir()) == ["in", "out.png"]
