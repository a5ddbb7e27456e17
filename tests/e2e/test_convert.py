"""Conventions, axes, encodings and depths, against numpy."""

import itertools
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from images import angles, bumps, decode, encode, png_chunks, read_png, read_vectors, unit, write_png
from tools import convert, refused, reports

TOOL = "normalmap-convert"
TAG = b"NormalMapConvention\0"


def converted(samples, *options):
    convert(write_png("in.png", samples), "-o", "out.png", *options)
    return read_png("out.png")


def tag_of(path):
    tags = [data[len(TAG) :].decode() for _, data in png_chunks(path) if data.startswith(TAG)]
    assert len(tags) <= 1
    return tags[0] if tags else None


def noise(channels, bits):
    return np.random.default_rng(bits).integers(0, 2**bits, (37, 53, channels), f"uint{bits}")


def flipped(samples, *channels):
    samples = samples.copy()
    samples[..., channels] = ~samples[..., channels]
    return samples


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("channels", [3, 4])
def test_a_flip_is_exact_and_keeps_depth_and_alpha(channels, bits):
    samples = noise(channels, bits)
    assert np.array_equal(converted(samples, "--flip", "y", "--force"), flipped(samples, 1))
    assert np.array_equal(converted(samples, "--flip", "zX", "--force"), flipped(samples, 0, 2))
    subprocess.run(["pngcheck", "-q", "out.png"], check=True)


def test_all_48_axis_maps():
    samples = noise(4, 16)
    for order in itertools.permutations(range(3)):
        for signs in itertools.product(["", "-"], repeat=3):
            axes = ",".join(sign + "xyz"[axis] for sign, axis in zip(signs, order))
            expected = flipped(samples[..., [*order, 3]], *(i for i in range(3) if signs[i]))
            assert np.array_equal(converted(samples, "--axes", axes, "--force"), expected), axes


@pytest.mark.parametrize(
    "names, convention",
    [("gl OpenGL gltf blender unity unity-builtin godot threejs bevy filament maya", "gl"),
     ("dx DirectX Unreal source cryengine 3dsmax", "dx")],
)
def test_an_engine_stands_for_its_convention(names, convention):
    samples = encode(bumps(16, 16))
    for name in names.split():
        result = converted(samples, "--from", "gl", "--to", name)
        assert np.array_equal(result, samples if convention == "gl" else flipped(samples, 1))
        assert tag_of("out.png") == convention


def test_steps_run_in_a_fixed_order():
    vectors = bumps()
    matrix = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
    options = [("--to", "dx"), ("--strength", 2), ("--matrix", ",".join(map(str, matrix.flat))),
               ("--axes", "y,x,z"), ("--flip", "x"), ("--from", "dx")]
    expected = ((vectors * [-1, -1, 1])[..., [1, 0, 2]] @ matrix.T) * [2, -2, 1]
    for order in options, options[::-1]:
        result = converted(encode(vectors, 16), *itertools.chain(*order))
        assert angles(decode(result), expected).max() < 0.005


def test_without_to_the_convention_stays():
    samples = encode(bumps())
    assert np.array_equal(converted(samples, "--from", "dx"), samples)
    assert tag_of("out.png") == "dx"


def test_the_convention_is_found_and_said():
    write_png("in.png", flipped(encode(bumps()), 1))
    assert "is DirectX" in convert("in.png", "-o", "out.png", "--to", "unity").stderr
    assert np.array_equal(read_png("out.png"), encode(bumps()))


def test_an_undecided_convention_is_refused_unless_assumed():
    ridges = bumps()[:, :1].repeat(128, axis=1) * [0, 1, 1]
    samples = encode(unit(ridges))
    refused(TOOL, write_png("in.png", samples), "-o", "out.png", "--to", "dx", saying="--from")
    assert np.array_equal(converted(samples, "--to", "dx", "--assume", "gl"), flipped(samples, 1))


def test_a_flat_map_needs_no_convention():
    flat = np.full((8, 8, 3), [128, 128, 255], np.uint8)
    assert np.array_equal(converted(flat, "--to", "dx"), flat)


@pytest.mark.parametrize(
    "options, tag",
    [("--flip y", "dx"), ("--flip xy", "gl"), ("--flip x", None), ("--axes x,z,-y", None),
     ("--strength 2", "gl"), ("--matrix 1,0,0,0,-1,0,0,0,1", "dx"), ("--bits 16", "gl")],
)
def test_the_tag_stays_true(options, tag):
    write_png("in.png", encode(bumps()), after=[(b"tEXt", TAG + b"gl")])
    convert("in.png", "-o", "out.png", *options.split())
    assert tag_of("out.png") == tag


def test_a_tag_that_is_called_wrong_is_not_copied():
    samples = encode(bumps())
    write_png("in.png", samples, after=[(b"tEXt", TAG + b"dx")])
    convert("in.png", "--in-place", "--from", "gl")
    assert tag_of("in.png") == "gl" and np.array_equal(read_png("in.png"), samples)


@pytest.mark.parametrize("options", ["--flip y", "--from gl --to dx"])
def test_a_name_made_false_is_reported(options):
    write_png("rock_NormalGL.png", encode(bumps()))
    assert "says OpenGL" in convert("rock_NormalGL.png", "-o", "out/", *options.split()).stderr
    assert "says" not in convert("rock_NormalGL.png", "-o", "rock_dx.png", *options.split()).stderr


def octahedral(vectors):
    p = vectors / np.abs(vectors).sum(axis=-1, keepdims=True)
    folded = (1 - np.abs(p[..., 1::-1])) * np.where(p[..., :2] < 0, -1, 1)
    return np.where(p[..., 2:] < 0, folded, p[..., :2])


def stored_as(encoding, vectors):
    x, y, z = np.moveaxis(vectors, -1, 0)
    one = np.ones_like(x)
    channels = {"rg": [x, y, -one], "ag": [one, y, -one, x], "rgb-z01": [x, y, 2 * z - 1],
                "oct": [octahedral(vectors), -one]}
    return encode(np.dstack(channels[encoding]), 16)


@pytest.mark.parametrize("convention", [[], ["--from", "gl"]])
@pytest.mark.parametrize("ext", ["png", "tga", "tif", "exr", "webp", "jpg"])
def test_an_octahedral_output_says_so(ext, convention):
    write_png("in.png", encode(bumps()))
    convert("in.png", "--to-encoding", "oct", *convention, "-o", f"oct.{ext}")
    convert(f"oct.{ext}", "--bits", 8, "-o", "out.png")
    assert angles(decode(read_png("out.png")), bumps()).mean() < 2
    assert tag_of("out.png") == ("gl" if convention else None)
    assert b"NormalMapEncoding" not in Path("out.png").read_bytes()


@pytest.mark.parametrize("encoding", ["rg", "ag", "rgb-z01", "oct"])
def test_encodings(encoding):
    vectors = bumps()
    if encoding == "oct":
        vectors = unit(np.random.default_rng(3).normal(size=(64, 64, 3)))
    stored = stored_as(encoding, vectors)
    written = converted(encode(vectors, 16), "--to-encoding", encoding)
    assert np.abs(written.astype(int) - stored).max() <= 2

    read = converted(stored, "--from-encoding", encoding)
    assert read.shape[2] == 3 and angles(decode(read), vectors).max() < 0.01

    kept = converted(stored, "--from-encoding", encoding, "--flip", "xy")
    assert np.array_equal(kept, flipped(stored, 3 if encoding == "ag" else 0, 1))

    turned = converted(stored, "--from-encoding", encoding, "--axes", "x,z,-y")
    if encoding != "oct":
        assert angles(decode(turned), vectors[..., [0, 2, 1]] * [1, 1, -1]).max() < 0.01


@pytest.mark.parametrize("encoding", ["rg", "ag"])
def test_a_plain_encoding_is_recognised(encoding):
    result = converted(stored_as(encoding, bumps()), "--normalize")
    assert result.shape[2] == 3 and angles(decode(result), bumps()).max() < 0.01


def test_dropping_z_keeps_the_direction_of_short_vectors():
    converted(encode(bumps() * 0.7, 16), "--to-encoding", "rg")
    assert np.abs(read_vectors("out.png")[..., :2] - bumps()[..., :2]).max() < 1e-4


def test_alpha_is_not_displaced_unasked():
    samples = np.dstack([encode(bumps()), np.full((128, 128), 255, np.uint8)])
    assert converted(samples, "--to-encoding", "ag").shape[2] == 4
    samples[100, 100, 3] = 254
    write_png("in.png", samples)
    refused(TOOL, "in.png", "-o", "out.png", "--to-encoding", "ag", saying="--drop-alpha")
    assert np.array_equal(converted(samples, "--drop-alpha"), samples[..., :3])


def test_normalize_leaves_background_and_alpha():
    lengths = np.random.default_rng(1).uniform(0.6, 1, (128, 128, 1))
    samples = np.dstack([encode(bumps() * lengths, 16), (lengths * 65535).astype(np.uint16)])
    samples[:8, :8, :3] = 0
    result = converted(samples, "--normalize")
    assert np.abs(decode(result) - bumps())[8:].max() < 1e-4
    assert not result[:8, :8, :3].any() and np.array_equal(result[..., 3], samples[..., 3])


@pytest.mark.parametrize("strength", [0, 0.5, 3, -1])
def test_strength_scales_slopes(strength):
    result = decode(converted(encode(bumps(), 16), "--strength", strength))
    assert np.abs(result - unit(bumps() * [strength, strength, 1])).max() < 1e-4


def test_depth_changes_round_to_nearest():
    samples = noise(4, 8)
    assert np.array_equal(converted(samples, "--bits", 16), samples.astype(np.uint16) * 257)
    flat = np.full((2, 2, 3), [32768, 32768, 65535], np.uint16)
    assert (converted(flat, "--bits", 8) == [128, 128, 255]).all()
    assert (converted(flat, "--bits", 8, "--normalize") == [128, 128, 255]).all()


def test_text_and_resolution_survive_and_colour_chunks_do_not():
    kept = [(b"pHYs", struct.pack(">IIB", 2835, 2835, 1)), (b"tEXt", b"Author\0Zo\xeb")]
    late = [(b"iTXt", "Title\0\0\0\0\0石".encode())]
    colour = [(b"gAMA", struct.pack(">I", 100000)), (b"sRGB", b"\0")]
    flat = np.full((4, 4, 3), [128, 128, 255], np.uint8)
    convert(write_png("in.png", flat, colour + kept, late), "-o", "out.png", "--normalize")
    assert [c for c in png_chunks("out.png") if c[0][:1].islower()] == kept + late
    assert np.array_equal(read_png("out.png"), flat)


def test_an_animation_is_not_cut_to_one_frame_unasked():
    frames = [(b"fcTL", bytes(26)), (b"fdAT", bytes(12))]
    write_png("in.png", encode(bumps()), [(b"acTL", struct.pack(">II", 1, 0))], frames)
    refused(TOOL, "in.png", "-o", "out.png", "--flip", "y", saying="--allow-loss")
    convert("in.png", "-o", "out.png", "--flip", "y", "--allow-loss")


def test_best_compression_is_smaller_and_the_same_image():
    samples = encode(bumps())
    converted(samples)
    usual = os.path.getsize("out.png")
    assert np.array_equal(converted(samples, "--compress", "best"), samples)
    assert os.path.getsize("out.png") < usual


def test_the_bytes_do_not_depend_on_threads_or_cpu():
    write_png("in.png", encode(bumps(700, 500), 16))
    results = {
        convert("in.png", "-o-", "--strength", 1.7, "--to-encoding", "oct", "-j", threads,
                env={**os.environ, "NMT_CPU": cpu}).stdout
        for threads, cpu in [(1, "baseline"), (2, "sse4"), (7, "avx2")]
    }
    assert len(results) == 1


def test_tiles_are_converted_together_or_not_at_all():
    for tile in 1001, 1012:
        write_png(f"n.{tile}.png", encode(bumps(seed=tile)))
    (report,) = reports(TOOL, "n.<UDIM>.png", "-o", "out/", "--flip", "y")
    assert report["outputs"] == ["out/n.1001.png", "out/n.1012.png"]
    assert np.array_equal(read_png("out/n.1012.png"), flipped(encode(bumps(seed=1012)), 1))
    refused(TOOL, "n.<UDIM>.png", "-o", "one.png", saying="<UDIM>")
    Path("n.1013.png").write_bytes(Path("n.1001.png").read_bytes()[:999])
    refused(TOOL, "n.<UDIM>.png", "-o", "new/", "--flip", "y", saying="n.1013.png")


@pytest.mark.parametrize(
    "options, words",
    [("--from-space object", "--mesh"), ("--to-basis godot", "--mesh"), ("--bits 32", "PNG has no"),
     ("--to-encoding signed", "float"), ("--from-encoding ag", "no alpha"), ("--codec bc5", "DDS"),
     ("--from-space object --to-space object --to dx", "no convention"),
     ("--from-space object --to-space object --to-encoding rg", "sign of Z")],
)
def test_contradictions_are_refused(options, words):
    refused(TOOL, write_png("in.png", encode(bumps())), "-o", "o.png", *options.split(), saying=words)


def test_a_tilted_plane_is_a_normal_map():
    plane = encode(np.full((16, 16, 3), [0.4, 0.3, 0.75**0.5]))
    assert np.array_equal(converted(plane, "--to", "dx", "--assume", "gl"), flipped(plane, 1))
    write_png("in/tagged.png", plane, after=[(b"tEXt", TAG + b"gl")])
    write_png("in/colour.png", plane)
    convert("in", "--to", "dx", "-o", "out/")
    assert os.listdir("out") == ["tagged.png"]
    assert np.array_equal(read_png("out/tagged.png"), flipped(plane, 1))
    flat = np.full((16, 16, 3), [128, 128, 255], np.uint8)
    assert angles(decode(converted(flat, "--detail", "in/colour.png")), decode(plane)).max() < 1


def test_dxt5nm_with_green_in_blue_is_recognised_after_a_flip():
    x, y, _ = np.moveaxis(encode(bumps()), -1, 0)
    once = converted(np.dstack([np.full_like(x, 255), y, y, x]), "--flip", "y")
    assert angles(decode(converted(once)), bumps() * [1, -1, 1]).max() < 2


def test_a_baked_in_curve_is_not_passed_on_unremarked():
    write_png("in.png", np.round(255 * (bumps() / 2 + 0.5) ** (1 / 2.2)).astype(np.uint8))
    assert "--fix" in convert("in.png", "-o", "out.dds").stderr


def test_black_background_is_still_background_once_flipped():
    samples = encode(bumps(256, 256))
    samples[:, 96:] = 0
    converted(samples, "--to", "dx")
    convert("out.png", "-o", "back.png", "--to", "gl", "--fix")
    assert np.array_equal(read_png("back.png"), samples)
