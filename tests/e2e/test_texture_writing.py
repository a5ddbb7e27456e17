import os
import struct
from pathlib import Path

import numpy as np
import pytest
import textures
from images import angles, bumps, encode, png_chunks, read_png, read_vectors, unit, write_png
from PIL import Image
from textures import level_samples, level_vectors, mip_sizes, parse, write_random_dds
from tools import convert, refused

FORMATS = ["dds", "ktx2"]
CODECS = ["bc5", "bc5s", "bc3", "raw"]
XY_AXES = ["x,-y,z", "-x,y,z", "-x,-y,z", "y,x,z", "y,-x,z", "-y,x,z", "-y,-x,z"]


def texture_of(vectors, *options, bits=16, to="out.dds"):
    convert(write_png("in.png", encode(vectors, bits)), "-o", to, *options)
    return parse(to)


def flat(width=16, height=16):
    return np.tile([0.0, 0.0, 1.0], (height, width, 1))


def turned(xy, axes):
    return np.dstack([xy[..., "xy".index(name[-1])] * (-1 if "-" in name else 1)
                      for name in axes.split(",")[:2]])


@pytest.mark.parametrize("size", [(256, 128), (203, 157), (1, 1), (2, 300), (130, 3)])
@pytest.mark.parametrize("codec, limit", zip(CODECS, [0.45, 0.45, 1.2, 0.01]))
def test_both_formats_hold_the_same_full_chain(codec, limit, size):
    vectors = bumps(320, 320)[: size[1], : size[0]]
    dds, ktx2 = (texture_of(vectors, "--codec", codec, to=f"out.{ext}") for ext in FORMATS)
    assert dds == ktx2
    assert (dds.codec, dds.width, dds.height) == ("<u2" if codec == "raw" else codec, *size)
    assert len(dds.levels) == len(mip_sizes(*size))
    assert angles(level_vectors(dds), vectors).mean() < limit
    for ext in FORMATS:
        convert(f"out.{ext}", "-o", "back.png")
        assert angles(read_vectors("back.png"), level_vectors(dds)).max() < 0.4 + limit


def test_the_default_is_bc5_and_mips_can_be_left_out():
    assert texture_of(bumps()).codec == "bc5"
    assert len(texture_of(bumps(), "--no-mips").levels) == 1


@pytest.mark.parametrize("options", [(), ("--from", "gl", "--to", "dx")])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("codec", CODECS)
def test_flat_stays_flat_in_every_mip(codec, bits, options):
    texture = texture_of(flat(24, 10), "--codec", codec, *options, bits=bits)
    for level in range(len(texture.levels)):
        assert np.abs(level_vectors(texture, level)[..., :2]).max() <= (2 if codec == "bc3" else 1) / 127
    if not options:
        convert("out.dds", "-o", "back.png", "--bits", 8)
        assert np.all(read_png("back.png")[..., :3] == (128, 128, 255))


def test_gentle_8_bit_maps_lose_nothing_in_bc5():
    samples = np.random.default_rng(1).integers((124, 124, 255), (132, 132, 256), (32, 32, 3), np.uint8)
    convert(write_png("in.png", samples), "-o", "out.dds")
    with Image.open("out.dds") as image:
        assert np.array_equal(np.asarray(image)[..., :2], samples[..., :2])


def test_vectors_of_the_wrong_length_keep_their_direction():
    assert angles(level_vectors(texture_of(bumps() * 0.8)), bumps()).mean() < 1.5


@pytest.mark.parametrize("ext", FORMATS)
@pytest.mark.parametrize("bits", [8, 16])
def test_raw_keeps_samples_and_alpha(ext, bits):
    alpha = np.random.default_rng(1).integers(0, 2**bits, (21, 33), f"uint{bits}")
    samples = np.dstack([encode(bumps(33, 21), bits), alpha])
    convert(write_png("in.png", samples), "-o", f"out.{ext}", "--codec", "raw")
    texture = parse(f"out.{ext}")
    assert np.array_equal(level_samples(texture), samples)
    assert level_samples(texture, 5)[0, 0, 3] == pytest.approx(alpha.mean(), rel=0.02)
    convert(f"out.{ext}", "-o", "back.png")
    assert np.array_equal(read_png("back.png"), samples)


@pytest.mark.parametrize("ext", FORMATS)
@pytest.mark.parametrize("options", ["--codec raw --bits 32", "--to-encoding signed --bits 16",
                                     "--to-encoding ag --codec raw", "--to-encoding oct",
                                     "--to-encoding rgb-z01"])
def test_a_file_names_its_encoding_and_convention(ext, options):
    texture_of(bumps(256, 256), "--from", "gl", "--to", "dx", *options.split(), to=f"out.{ext}")
    convert(f"out.{ext}", "-o", "back.png", "--bits", 16)
    assert angles(read_vectors("back.png"), bumps(256, 256) * (1, -1, 1)).mean() < 0.6
    assert (b"tEXt", b"NormalMapConvention\0dx") in png_chunks("back.png")


@pytest.mark.parametrize("size", [(64, 64), (45, 27), (100, 7)])
def test_mips_are_unit_and_do_not_drift(size):
    vectors = unit(np.random.default_rng(1).normal((0.3, -0.2, 1), 0.3, (*size[::-1], 3)))
    texture = texture_of(vectors, "--codec", "raw")
    for level in range(1, len(texture.levels)):
        assert np.abs(np.linalg.norm(level_vectors(texture, level), axis=-1) - 1).max() < 1e-4
    assert angles(level_vectors(texture, len(texture.levels) - 1), vectors.mean((0, 1))) < 0.1


@pytest.mark.parametrize("size", [(256, 256), (255, 191), (2050, 2051)])
def test_mips_do_not_shift(size):
    def waves(width, height):
        u, v = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
        return unit(np.dstack([np.sin(2 * np.pi * u + 1) / 2, np.sin(2 * np.pi * v + 2) / 2, u * 0 + 1]))

    texture = texture_of(waves(*size), "--codec", "raw")
    for level in range(1, 4):
        assert angles(level_vectors(texture, level), waves(*mip_sizes(*size)[level])).max() < 0.06


def test_mips_wrap_only_where_the_map_tiles():
    vectors = bumps(64, 64)
    plain, rolled = (texture_of(np.roll(vectors, by, (0, 1)), "--codec", "raw") for by in (0, 16))
    for level in range(1, 5):
        assert np.array_equal(np.roll(level_samples(plain, level), 16 >> level, (0, 1)),
                              level_samples(rolled, level))
    halves = flat(64, 64)
    halves[:, :32], halves[:, 32:] = (0.6, 0, 0.8), (-0.6, 0, 0.8)
    edges = level_vectors(texture_of(halves, "--codec", "raw"), 3)[:, [0, -1]]
    assert angles(edges, halves[:8, [0, -1]]).max() < 0.01


def test_z_is_rebuilt_before_mips_are_filtered():
    vectors = flat()
    vectors[:, ::2] = 0.96, 0, 0.28
    samples = encode(vectors, 16)
    samples[..., 2] = 0
    convert(write_png("in.png", samples), "--from-encoding", "rg", "-o", "out.dds")
    assert angles(level_vectors(parse("out.dds"), 1), vectors.mean((0, 1))).max() < 0.1


def test_mips_come_from_the_vectors_before_rounding():
    vectors = flat(32, 32)
    vectors[..., 0] = np.where(np.indices((32, 32)).sum(0) % 2, 1.9, 3.9) / 255
    texture = texture_of(vectors, "--codec", "raw", "--bits", 8)
    assert np.all(level_samples(texture, 1)[..., 0] == 129)


def test_background_stays_out_of_mips():
    vectors = np.full((64, 64, 3), -1.0)
    vectors[9:41, 13:50] = island = unit(np.array([0.5, -0.2, -0.7]))
    texture = texture_of(vectors, "--codec", "raw", "--from-space", "object", "--to-space", "object")
    for level in range(1, 7):
        mip = level_vectors(texture, level)
        covered = np.any(mip != -1, axis=-1)
        assert angles(mip[covered], island).max() < 0.01 and (level > 3 or not covered[-1, 0])


@pytest.mark.parametrize("axes", XY_AXES)
@pytest.mark.parametrize("codec", ["bc5", "bc5s"])
def test_turning_bc5_loses_nothing_in_any_mip(codec, axes):
    before = parse(write_random_dds("in.dds", codec, 203, 150))
    convert("in.dds", "--axes", axes, "-o", "out.ktx2")
    convert("in.dds", "-o", "in.ktx2")
    convert("in.ktx2", "--axes", axes, "-o", "out.dds")
    after = parse("out.dds")
    assert after == parse("out.ktx2") and after.codec == codec
    for level in range(len(before.levels)):
        assert np.allclose(level_samples(after, level), turned(level_samples(before, level), axes), atol=1e-6)


def test_turning_the_lowest_signed_endpoints():
    ends = [(a, b) for a in (-128, -127, 0, 127) for b in (-128, -127, 0, 127)]
    indices = sum(i % 8 << 3 * i for i in range(16)).to_bytes(6, "little")
    blocks = b"".join((struct.pack("2b", *pair) + indices) * 2 for pair in ends)
    Path("in.dds").write_bytes(textures.dds_header(16, 16, b"BC5S") + blocks)
    convert("in.dds", "--flip", "xy", "-o", "out.dds")
    assert np.allclose(level_samples(parse("out.dds")), -level_samples(parse("in.dds")), atol=1e-6)


@pytest.mark.parametrize("codec", ["bc5", "bc5s", "bc3"])
def test_flipping_twice_in_place_gives_the_same_file(codec):
    texture_of(bumps(), "--codec", codec, "--from", "gl")
    before, original = parse("out.dds"), Path("out.dds").read_bytes()
    convert("out.dds", "--from", "gl", "--to", "dx", "--in-place")
    assert np.allclose(level_samples(parse("out.dds"), 2), level_samples(before, 2) * (1, -1), atol=1.01 / 127.5)
    convert("out.dds", "--from", "dx", "--to", "gl", "--in-place")
    assert Path("out.dds").read_bytes() == original


@pytest.mark.parametrize("codec", CODECS)
def test_changing_the_container_copies_every_mip(codec):
    before = texture_of(bumps(), "--codec", codec, bits=8)
    convert("out.dds", "--codec", codec, "-o", "out.ktx2")
    assert parse("out.ktx2") == before


def test_a_file_without_mips_gains_them_only_when_asked():
    before = parse(write_random_dds("in.dds", "bc5", 32, 32, mips=False))
    convert("in.dds", "--flip", "y", "-o", "flipped.dds")
    assert len(parse("flipped.dds").levels) == 1
    convert("in.dds", "--codec", "bc5", "-o", "out.dds")
    assert parse("out.dds").levels[0] == before.levels[0] and len(parse("out.dds").levels) == 6


@pytest.mark.parametrize("ext", FORMATS)
@pytest.mark.parametrize("codec", CODECS)
def test_an_unnamed_format_keeps_the_codec(codec, ext):
    before = texture_of(bumps(), "--codec", codec, to=f"in.{ext}")
    convert(f"in.{ext}", "-o", "same/")
    assert Path(f"same/in.{ext}").read_bytes() == Path(f"in.{ext}").read_bytes()
    convert(f"in.{ext}", "--resize", "64x64", "-o", "half/")
    after = parse(f"half/in.{ext}")
    assert after.codec == before.codec and len(after.levels) == 7


@pytest.mark.parametrize("codec", ["bc1", "bc2", "bc3"])
def test_a_codec_that_cannot_be_written_becomes_raw_but_not_in_place(codec):
    flip = [write_random_dds("in.dds", codec, 32, 32), "--from-encoding", "rgb", "--flip", "y"]
    assert "raw" in convert(*flip, "-o", "out/").stderr
    convert(*flip, "-o", "out.png")
    assert np.array_equal(level_samples(parse("out/in.dds")), read_png("out.png"))
    refused("normalmap-convert", *flip, "--in-place", saying="--codec raw")


@pytest.mark.parametrize("codec", ["bc5", "bc5s", "bc3"])
def test_alpha_is_not_lost_silently(codec):
    samples = np.dstack([encode(bumps()), np.full((128, 128), 255, np.uint8)])
    convert(write_png("in.png", samples), "--codec", codec, "-o", "opaque.dds")
    samples[100, 100, 3] = 254
    args = [write_png("in.png", samples), "--codec", codec, "-o", "out.dds"]
    refused("normalmap-convert", *args, saying="--drop-alpha")
    convert(*args, "--drop-alpha")
    assert parse("out.dds") == parse("opaque.dds")


@pytest.mark.parametrize(
    "options, words",
    [("--from-space object --to-space object", "sign of Z"),
     ("--from-space world --to-space world --codec bc3", "sign of Z"),
     ("--flip z", "sign of Z"), ("--axes x,z,-y", "sign of Z"),
     ("--bits 16", "--codec raw"), ("--codec bc5 --to-encoding rgb", "--codec raw")],
)
def test_what_a_codec_cannot_hold_is_refused(options, words):
    write_png("in.png", encode(bumps()))
    refused("normalmap-convert", "in.png", "-o", "out.dds", *options.split(), saying=words)


def test_octahedral_bc5_holds_an_object_space_map():
    vectors = bumps(256, 256) * (1, 1, -1)
    space = ["--from-space", "object", "--to-space", "object"]
    texture_of(vectors[..., [2, 0, 1]], *space, "--to-encoding", "oct")
    convert("out.dds", *space, "-o", "back.png")
    assert np.median(angles(read_vectors("back.png"), vectors[..., [2, 0, 1]])) < 0.7


@pytest.mark.parametrize("options", ["", "--codec bc3", "--codec raw --bits 32 --resize 333x777"])
def test_bytes_do_not_depend_on_threads_or_cpu(options):
    write_png("in.png", encode(bumps(601, 450)))
    outputs = {convert("in.png", "-o", "-", "--ext", "ktx2", "-j", threads, *options.split(),
                       env={**os.environ, "NMT_CPU": cpu}).stdout
               for threads, cpu in [(1, "baseline"), (3, "sse4"), (8, "avx2")]}
    assert len(outputs) == 1


def test_best_compression_is_smaller_and_the_same():
    assert texture_of(bumps(), "--compress", "best", to="best.ktx2") == texture_of(bumps(), to="out.ktx2")
    assert Path("best.ktx2").stat().st_size < Path("out.ktx2").stat().st_size


def test_a_cut_ktx2_is_refused():
    texture_of(bumps(16, 16), to="in.ktx2")
    data = Path("in.ktx2").read_bytes()
    for keep in [*range(8, len(data), 37), len(data) - 1]:
        Path("in.ktx2").write_bytes(data[:keep])
        refused("normalmap-convert", "in.ktx2", "-o", "out.png", saying="cut short")


@pytest.mark.parametrize(
    "at, value, words",
    [(8, 0, "signature"), (12, 0, "colour model 132"), (12, 147, "VkFormat 147"), (20, 30000, "does not fit"),
     (20, 70000, "too large"), (36, 0, "does not fit"), (40, 30, "30 mip levels"), (44, 3, "scheme 3"),
     (60, 2**31, "header is wrong"), (88, 2**31, "header is wrong"), (-20, 0, "damaged")],
)
def test_a_false_or_foreign_ktx2_is_refused(at, value, words):
    texture_of(bumps(16, 16), to="in.ktx2")
    data = bytearray(Path("in.ktx2").read_bytes())
    struct.pack_into("<I", data, at, value)
    Path("in.ktx2").write_bytes(data)
    refused("normalmap-convert", "in.ktx2", "-o", "out.png", saying=words)
