import os
import struct
from pathlib import Path

import gltf
import numpy as np
import pytest
from gpu_textures import astc_file, astcenc, ktx1_file, need_astc_library, parse, without_zstd
from images import angles, bumps, encode, read_png, read_vectors, write_png
from mapped_models import DX, GL, square
from textures import by_pillow, mip_sizes
from tools import convert, refused, reports, run

CASES = [("ktx2", "--codec", "uastc"), ("dds", "--codec", "bc7"), ("ktx", "--codec", "astc"),
         ("ktx2", "--block", "6x5")]


def source(width=48, height=48):
    return write_png("in_normal.png", encode(bumps(320, 320)[:height, :width]))


def written(extension, *options, image=None, name="out"):
    if "astc" in (extension, *options) or "--block" in options:
        need_astc_library()
    convert(image or source(), "-o", f"{name}.{extension}", *options)
    return Path(f"{name}.{extension}")


def error_of(path, truth):
    convert(path, "-o", "back.png", "--to-encoding", "rgb")
    return angles(read_vectors("back.png")[..., :3], truth).mean()


@pytest.mark.parametrize("size", [(203, 157), (1, 1), (2, 300)])
@pytest.mark.parametrize("case", CASES)
def test_any_size_comes_back_with_a_full_chain(case, size):
    path = written(*case, image=source(*size))
    texture = parse(path)
    across, down = texture.codec if isinstance(texture.codec, tuple) else (4, 4)
    assert [len(level) for level in texture.levels] == [16 * -(-w // across) * -(-h // down) for w, h in mip_sizes(*size)]
    assert error_of(path.rename("out_normal" + path.suffix), read_vectors("in_normal.png")) < 1.5


@pytest.mark.parametrize("case", CASES)
def test_bytes_do_not_depend_on_threads_or_cpu(case):
    first = written(*case, "-j", 1, image=source(320, 320)).read_bytes()
    for threads, cpu in (5, "baseline"), (2, "sse4"):
        convert("in_normal.png", "-o", f"out.{case[0]}", *case[1:], "-j", threads, env={**os.environ, "NMT_CPU": cpu})
        assert Path(f"out.{case[0]}").read_bytes() == first


@pytest.mark.parametrize("case", CASES)
def test_best_has_less_error(case):
    fast, best = (error_of(written(*case, "--compress", how), read_vectors("in_normal.png")) for how in ("fast", "best"))
    assert best < fast


@pytest.mark.parametrize("case", CASES)
def test_alpha_is_kept_beside_rgb_unless_it_is_dropped(case):
    alpha = np.tile(np.arange(48, dtype="u1") * 5, (48, 1))
    image = write_png("alpha_normal.png", np.dstack([read_png(source()), alpha]))
    convert(written(*case, "--to-encoding", "rgb", image=image), "-o", "back.png")
    assert np.abs(read_png("back.png")[..., 3] - alpha.astype(int)).mean() < 3
    convert(written(*case, "--to-encoding", "rgb", "--drop-alpha", image=image), "-o", "back.png")
    assert (read_png("back.png")[..., 3:] == 255).all()
    refused("normalmap-convert", image, "-o", f"x.{case[0]}", *case[1:], "--to-encoding", "ra", saying="--drop-alpha")


@pytest.mark.parametrize("case", CASES[:3])
def test_object_space_and_background_are_kept(case):
    down, round = np.meshgrid(np.linspace(0.3, 2.8, 192), np.linspace(0, 4 * np.pi, 384), indexing="ij")
    vectors = np.dstack([np.sin(down) * np.cos(round), np.sin(down) * np.sin(round), np.cos(down)])
    samples = encode(vectors)
    samples[:, 192:] = 0
    path = written(*case, image=write_png("object_normal.png", samples))
    convert(path, "-o", "back.png")
    assert angles(read_vectors("back.png")[:, :192, :3], vectors[:, :192]).mean() < 2
    assert read_png("back.png")[:, 192:, :3].max() < 16


def test_blocks_travel_between_containers_unchanged():
    first = parse(written("ktx2", "--block", "6x6"))
    assert parse(written("ktx", image="out.ktx2")) == first
    assert parse(written("astc", image="out.ktx")).levels == first.levels[:1]
    back = parse(written("ktx2", image="out.astc", name="back"))
    assert (back.codec, back.levels[0], len(back.levels)) == ((6, 6), first.levels[0], 6)
    assert parse(written("ktx", image=written("dds"))) == parse("out.dds")


def test_uastc_without_zstandard_is_read():
    Path("plain.ktx2").write_bytes(without_zstd(written("ktx2", "--codec", "uastc")))
    assert parse(written("ktx2", image="plain.ktx2", name="again")) == parse("out.ktx2")


def test_flat_ra_is_a_normal_map_and_opaque_grey_is_not():
    flat = write_png("flat_normal.png", np.tile(np.uint8([128, 128, 255]), (8, 8, 1)))
    assert error_of(written("astc", image=flat), read_vectors(flat)) < 0.01
    write_png("grey.png", np.add.outer(np.arange(64), np.arange(64)).astype("u1") + 60)
    astcenc("-cl", "grey.png", "grey.astc", "4x4", "-fastest")
    assert reports("normalmap-check", "grey.astc")[0]["role"] != "normal"


def test_a_bake_in_an_astc_file_is_ra_though_its_curl_cannot_tell():
    image = write_png("plane.png", encode(np.tile([0.2, -0.1, 0.97], (32, 32, 1)) + np.random.default_rng(1).normal(0, 0.1, (32, 32, 3)) * [1, 1, 0]))
    (report,) = reports("normalmap-check", written("astc", "--force", image=image))
    assert (report["role"], report["encoding"]) == ("normal", "ra")


@pytest.mark.parametrize("case", CASES)
def test_compressing_again_in_place_must_be_asked_for(case):
    path = written(*case, "--from", "gl")
    refused("normalmap-convert", path, "--to", "dx", "--in-place", saying="compressed again")
    codec = parse(path).codec
    convert(path, "--to", "dx", "--in-place", "--allow-loss")
    assert parse(path).codec == codec
    assert error_of(path, read_vectors("in_normal.png") * [1, -1, 1]) < 2.5


@pytest.mark.parametrize("extension", ["dds", "ktx2", "ktx"])
def test_bc4_stores_a_grey_image_as_it_is(extension):
    grey = np.add.outer(np.arange(32) * 3, np.arange(64) * 2).astype("u1")
    texture = parse(written(extension, "--codec", "bc4", image=write_png("rock_height.png", grey)))
    assert (texture.codec, len(texture.levels)) == ("bc4", 7)
    assert np.abs(by_pillow("bc4", 64, 32, texture.levels[0])[..., 0] - grey.astype(int)).max() <= 2
    assert abs(by_pillow("bc4", 1, 1, texture.levels[6]).item() - grey.mean()) <= 1
    refused("normalmap-convert", source(), "-o", f"x.{extension}", "--codec", "bc4", saying="not grey")


@pytest.mark.parametrize("options, saying", [
    ("x.dds --codec uastc", "goes in .ktx2"), ("x.astc --codec bc7", "cannot hold BC7"),
    ("x.ktx2 --codec uastc --block 6x6", "no 6x6 blocks"), ("x.png --block 6x6", "leave out --block"),
    ("x.astc --block 7x7", "8x8"), ("x.ktx2 --codec uastc --to-encoding rg", "cannot hold the rg"),
    ("x.dds --to threejs", "threejs cannot use"), ("x.ktx2 --to unity", ".dds, .ktx, .astc"),
    ("x.ktx2 --to gltf --codec bc5", "it takes uastc"), ("x.ktx2 --to babylon --codec astc", "it takes uastc"),
    ("x.ktx2 --to godot --block 6x6", "it takes 4x4, 8x8"), ("x.dds --to godot --codec bc3", "cannot use BC3"),
    ("x.ktx --to threejs --to-encoding ra", "--to-encoding rgb"), ("x.ktx --to unreal", ".png, .dds"),
    ("x.dds --to unity --codec raw --bits 16", "change --bits"), ("x.ktx --to unity --block 5x5", "multiples"),
    ("x.ktx2 --to gltf --resize 30x32", "multiples")])
def test_refusals(options, saying):
    refused("normalmap-convert", source(), "--from", "gl", "-o", *options.split(), saying=saying)


@pytest.mark.parametrize("engine, extension, codec, encoding", [
    ("gl", "ktx2", "bc5", "rg"), ("gl", "ktx", (4, 4), "ra"), ("gltf", "ktx2", "uastc", "rgb"),
    ("threejs", "ktx2", "uastc", "rgb"), ("babylon", "ktx2", "uastc", "rgb"), ("babylon", "dds", "u1", "rgb"),
    ("filament", "ktx", (4, 4), "rgb"), ("unity", "astc", (4, 4), "rgb"), ("unity", "dds", "bc5", "rg"),
    ("godot", "ktx2", "bc5", "rg"), ("bevy", "ktx2", "bc5", "rg"), ("unreal", "dds", "bc5", "rg")])
def test_an_engine_picks_what_it_loads(engine, extension, codec, encoding):
    if isinstance(codec, tuple):
        need_astc_library()
    path = written(extension, "--from", "gl", "--to", engine)
    assert parse(path).codec == codec
    assert reports("normalmap-check", path)[0]["encoding"] == encoding


def test_a_file_that_the_engine_cannot_load_is_not_passed_on():
    written("dds", "--from", "gl")
    refused("normalmap-convert", "out.dds", "--to", "threejs", "--in-place", saying="threejs cannot use")
    written("ktx2", "--from", "gl")
    refused("normalmap-convert", "out.ktx2", "--to", "gltf", "--in-place", saying="compressed again")
    convert("out.ktx2", "--to", "gltf", "-o", "web/")
    assert parse("web/out.ktx2").codec == "uastc"


@pytest.mark.parametrize("order", "<>")
def test_ktx1_with_padded_rows(order):
    samples = encode(bumps(32, 32))[:7, :5]
    rows = b"".join(row.tobytes() + b"\0" for row in samples)
    Path("a.ktx").write_bytes(ktx1_file(0x8051, 5, 7, [rows], order, 0x1401, 0x1907))
    convert("a.ktx", "-o", "a.png")
    assert (read_png("a.png") == samples).all()


@pytest.mark.parametrize("data, saying", [
    (astc_file((4, 4), 8, 8, bytes(63)), "cut short"), (astc_file((7, 7), 7, 7, bytes(16)), "no 7x7 blocks"),
    (astc_file((4, 4), 60000, 60000, bytes(16)), ""), (astc_file((4, 4), 0, 4, bytes(16)), ""),
    (ktx1_file(0x8E8C, 8, 8, [bytes(48)]), "does not fit"), (ktx1_file(0x8E8C, 8, 8, [bytes(64)])[:-1], "cut short"),
    (ktx1_file(0x9274, 4, 4, [bytes(8)]), "cannot be read"), (ktx1_file(0x8E8C, 4, 4, [bytes(16)], faces=6), "cube faces"),
    (ktx1_file(0x8E8C, 4, 4, [bytes(16)], pairs=struct.pack("<I", 23) + b"KTXorientation\0S=r,T=u\0\0"), "top left"),
], ids=range(9))
def test_bad_files_are_refused(data, saying):
    Path("bad").write_bytes(data)
    refused("normalmap-convert", "bad", "-o", "x.png", saying=saying)


def basisu_model(samples, etc1s=False):
    data = bytearray(written("ktx2", "--codec", "uastc", image=write_png("in_normal.png", samples)).read_bytes())
    if etc1s:
        data[44], data[struct.unpack_from("<I", data, 48)[0] + 12] = 1, 163
        Path("out.ktx2").write_bytes(data)
    model = square(bytes(data), sign=1)
    model.json["images"][0]["mimeType"] = "image/ktx2"
    model.json["textures"][0] = {"extensions": {"KHR_texture_basisu": {"source": 0}}}
    model.use("KHR_texture_basisu", required=True)
    model.save("model.glb")


def test_uastc_in_a_model_is_drawn():
    basisu_model(GL)
    square(GL, sign=1).save("plain.glb")
    for name in "model", "plain":
        assert "without" not in run("normalmap-preview", f"{name}.glb", "-o", f"{name}.png", "--size", "64x64").stderr
    assert np.abs(read_png("model.png").astype(int) - read_png("plain.png")).mean() < 1


def test_uastc_in_a_model_is_checked_and_fixed():
    basisu_model(DX)
    (report,) = reports("normalmap-check", "model.glb", status=1)
    assert "--allow-loss" in report["fix"]
    refused("normalmap-convert", "model.glb", "--to", "gltf", "--in-place", saying="compressed again")
    convert("model.glb", "--to", "gltf", "-o", "fixed.glb")
    run("normalmap-check", "fixed.glb")
    Path("fixed.ktx2").write_bytes(gltf.read("fixed.glb").image(0))
    assert parse("fixed.ktx2").codec == "uastc"
    assert error_of("fixed.ktx2", read_vectors("in_normal.png") * [1, -1, 1]) < 2


def test_etc1s_gets_a_clear_message():
    basisu_model(GL, etc1s=True)
    refused("normalmap-convert", "out.ktx2", "-o", "x.png", saying="ETC1S")
    assert "ETC1S" in run("normalmap-check", "model.glb").stderr
    assert "ETC1S" in convert("model.glb", "--to", "gltf", "-o", "same.glb").stderr
