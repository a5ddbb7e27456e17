"""UASTC, ASTC, BC7 and BC4 against three.js's Basis transcoder, astcenc and Pillow."""

import struct
from pathlib import Path

import numpy as np
import pytest
from gpu_textures import BLOCKS, Texture, astcenc, by_astcenc, descriptor, need_astc_library, parse, transcoded
from images import angles, bumps, decode, encode, read_png, read_vectors, unit, write_png
from PIL import Image
from textures import by_pillow, mip_sizes, with_z
from tools import FIXTURES, convert, reports

SIZES = [(128, 64), (203, 157), (1, 1), (2, 67)]


def source(size=(203, 157), alpha=False):
    """Smooth bumps beside a bake with hard edges, and then noise, to bring out many modes."""
    vectors = bumps(256, 256)
    vectors[:, 64:] = read_vectors(FIXTURES / "smooth_cube/tangent.png")[:, 64:]
    vectors[40:] += np.random.default_rng(1).normal(0, 1, (216, 256, 3)) * np.linspace(0, 0.2, 216)[:, None, None]
    vectors[..., 2] = np.abs(vectors[..., 2])
    samples = encode(unit(vectors))
    if alpha:
        samples = np.dstack([samples, samples[::-1, :, 0]])
    return write_png("in_normal.png", samples[: size[1], : size[0]])


def ours(path, *options):
    """The samples as they are stored."""
    convert(path, "-o", "ours.png", "--force", "--from-encoding", "rgb", *options)
    return np.asarray(Image.open("ours.png").convert("RGBA"))


def test_uastc_decodes_as_the_basis_transcoder_does():
    cases = [(size, alpha, best) for size in SIZES for alpha in (False, True) for best in ("fast", "best")]
    for n, (size, alpha, best) in enumerate(cases):
        convert(source(size, alpha), "-o", f"{n}.ktx2", "--codec", "uastc", "--compress", best, "--force")
    for n, levels in enumerate(transcoded(*((f"{n}.ktx2", "rgba") for n in range(len(cases))))):
        assert [len(level) for level in levels] == [4 * w * h for w, h in mip_sizes(*cases[n][0])]
        assert ours(f"{n}.ktx2").tobytes() == levels[0]


def test_transcoded_uastc_is_still_the_map():
    truth = read_vectors(source((256, 256)))
    convert("in_normal.png", "-o", "out.ktx2", "--from", "gl", "--to", "threejs")
    own = angles(decode(ours("out.ktx2")[..., :3]), truth).mean()
    bc7, astc = transcoded(("out.ktx2", "bc7"), ("out.ktx2", "astc"))
    for texels in by_pillow("bc7", 256, 256, bc7[0]), by_astcenc(Texture((4, 4), 256, 256, astc)):
        assert angles(decode(texels[..., :3]), truth).mean() < 1.1 * own < 5


@pytest.mark.parametrize("alpha, channel", [(None, 0), ("opaque", 0), ("varied", 3)])
def test_uastc_has_the_descriptor_that_khr_texture_basisu_demands(alpha, channel):
    samples = read_png(source((64, 32), alpha))
    if alpha == "opaque":
        samples[..., 3] = 255
    convert(write_png("in_normal.png", samples), "-o", "out.ktx2", "--from", "gl", "--to", "gltf")
    assert struct.unpack_from("<9I", Path("out.ktx2").read_bytes(), 12) == (0, 1, 64, 32, 0, 0, 1, 7, 2)
    # The model is UASTC, with no primaries and a linear transfer; one sample has all 128 bits.
    assert descriptor("out.ktx2") == struct.pack(
        "<2I2H4B4B8BH2B3I", 44, 0, 2, 40, 166, 0, 1, 0, 3, 3, 0, 0, 16, *[0] * 7, 0, 127, channel, 0, 0, 2**32 - 1)


@pytest.mark.parametrize("option, value, vulkan, model, block, size", [
    ("--codec", "bc7", 145, 134, (3, 3), 16), ("--codec", "bc4", 139, 131, (3, 3), 8),
    ("--block", "6x5", 163, 162, (5, 4), 16)])
def test_other_descriptors_follow_the_data_format_specification(option, value, vulkan, model, block, size):
    if option == "--block":
        need_astc_library()
    image = write_png("height.png", read_png(source())[..., 0]) if value == "bc4" else source()
    convert(image, "-o", "out.ktx2", option, value)
    assert struct.unpack_from("<2I", Path("out.ktx2").read_bytes(), 12) == (vulkan, 1)
    assert descriptor("out.ktx2") == struct.pack(
        "<2I2H4B4B8BH2B3I", 44, 0, 2, 40, model, 0, 1, 0, *block, 0, 0, size, *[0] * 7, 0, 8 * size - 1, 0, 0, 0, 2**32 - 1)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("block, extension", [("4x4", "ktx2"), ("4x4", "astc"), ("5x4", "ktx"), ("8x6", "ktx2")])
def test_astc_decodes_as_astcenc_does(block, extension, size):
    need_astc_library()
    truth = read_vectors(source(size))
    convert("in_normal.png", "-o", f"out.{extension}", "--block", block, "--force")
    theirs = by_astcenc(parse(f"out.{extension}"))
    assert (ours(f"out.{extension}") == theirs).all()
    assert (theirs[..., :3] == theirs[..., :1]).all()
    assert angles(with_z(theirs[..., [0, 3]] / 127.5 - 1), truth).mean() < (3 if block == "4x4" else 8)


@pytest.mark.parametrize("block, extension", list(zip([BLOCKS[n] for n in (0, 3, 7, 10, 13)], ["astc", "ktx"] * 3)))
def test_astcenc_files_are_read(block, extension):
    write_png("in.png", encode(bumps(203, 157)))
    name = f"theirs.{extension}"
    astcenc("-cl", "in.png", name, "%dx%d" % block, "-fastest", "-normal")
    astcenc("-dl", name, "theirs.png")
    assert (ours(name) == np.asarray(Image.open("theirs.png").convert("RGBA"))).all()
    (report,) = reports("normalmap-check", name)
    assert (report["role"], report["encoding"]) == ("normal", "ra")


def test_astcenc_reads_our_ktx():
    convert(source(), "-o", "out.ktx", "--no-mips")
    astcenc("-dl", "out.ktx", "theirs.png")
    assert (ours("out.ktx") == np.asarray(Image.open("theirs.png").convert("RGBA"))).all()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("alpha", [False, True])
def test_bc7_decodes_as_pillow_does(size, alpha):
    convert(source(size, alpha), "-o", "out.dds", "--codec", "bc7", "--force")
    theirs = np.asarray(Image.open("out.dds"))
    assert (ours("out.dds") == theirs).all()
    assert angles(decode(theirs[..., :3]), decode(read_png("in_normal.png")[..., :3])).mean() < 6


@pytest.mark.parametrize("size", SIZES)
def test_bc4_decodes_as_pillow_does_but_for_its_rounding(size):
    """Pillow rounds values between the endpoints down, and we round them to nearest."""
    grey = read_png(source(size))[..., 0]
    convert(write_png("height.png", grey), "-o", "out.dds", "--codec", "bc4")
    theirs = np.asarray(Image.open("out.dds")).astype(int)
    assert set(np.unique(ours("out.dds")[..., 0] - theirs)) <= {0, 1}
    assert np.abs(theirs - grey).mean() < 2.5


def test_flat_stays_flat_in_every_mip():
    write_png("flat_normal.png", np.tile(np.uint8([128, 128, 255]), (75, 130, 1)))
    for name, codec in ("u.ktx2", "uastc"), ("b.dds", "bc7"):
        convert("flat_normal.png", "-o", name, "--codec", codec)
    sizes = mip_sizes(130, 75)
    decoded = [np.frombuffer(level, np.uint8) for level in transcoded(("u.ktx2", "rgba"))[0]]
    decoded += [by_pillow("bc7", *size, level) for size, level in zip(sizes, parse("b.dds").levels, strict=True)]
    for texels in decoded:
        assert np.unique(texels.reshape(-1, 4), axis=0).tolist() == [[128, 128, 255, 255]]
    for block in "4x4", "6x6":
        for encoding, flat in ("ra", [128] * 4), ("rgb", [128, 128, 255, 255]):
            convert("flat_normal.png", "-o", "a.ktx", "--block", block, "--to-encoding", encoding)
            for level in range(len(sizes)):
                assert (by_astcenc(parse("a.ktx"), level) == flat).all()
