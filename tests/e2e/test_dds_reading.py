import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
import textures
from images import angles, bumps, read_png, read_vectors
from textures import DXGI, dds_header, write_random_dds
from tools import convert, refused

RGB, ALPHA, LUMINANCE, SIGNED, NORMAL = 0x40, 0x1, 0x20000, 0x80000, 0x80000000


def stored_samples(path):
    convert(path, "-o", "out.png", "--from-encoding", "rgb")
    return read_png("out.png").astype(int)


def write(data, name="in.dds"):
    Path(name).write_bytes(data)
    return name


@pytest.mark.parametrize("size", [(256, 256), (37, 22), (1, 3)])
@pytest.mark.parametrize("codec", ["bc1", "bc2", "bc3", "bc4", "bc5", "bc7"])
def test_random_blocks_agree_with_pillow(codec, size):
    data = np.random.default_rng(3).integers(0, 256, textures.level_size(codec, *size), np.uint8)
    if codec == "bc7":  # every mode equally often
        mode = np.arange(len(data) // 16) % 8
        data[::16] = (data[::16] | 1).astype(int) << mode & 255
    path = write(dds_header(*size, dxgi=DXGI[codec]) + data.tobytes())
    if codec in textures.FOURCC:
        legacy = write(dds_header(*size, textures.FOURCC[codec]) + data.tobytes(), "legacy.dds")
        assert np.array_equal(stored_samples(legacy), stored_samples(path))
    ours, theirs = stored_samples(path), textures.by_pillow(codec, *size, data.tobytes())
    excess = ours - theirs[..., : ours.shape[2]]
    assert excess.min() >= 0 and excess.max() <= (0 if codec == "bc7" else 1)  # Pillow rounds down
    assert np.all(theirs[..., ours.shape[2] :] == 255)


@pytest.mark.parametrize("codec", ["bc5", "bc5s"])
def test_bc5_is_rounded_to_nearest(codec):
    exact = textures.level_samples(textures.parse(write_random_dds("in.dds", codec, 250, 130)))
    assert np.abs(stored_samples("in.dds")[..., :2] - (exact + 1) * 127.5).max() < 0.501


def test_signed_endpoints_either_side_of_zero():
    indices = sum(i % 8 << 3 * i for i in range(16)).to_bytes(6, "little")
    path = write(dds_header(4, 4, b"BC5S") + (struct.pack("2b", 70, -70) + indices) * 2)
    expected = np.array([70, -70, 50, 30, 10, -10, -30, -50]) / 127 * 127.5 + 127.5
    assert np.array_equal(stored_samples(path)[:2, :, 0].ravel(), np.round(expected))


@pytest.mark.parametrize("fourcc, value", [(b"ATI2", 128), (b"BC5U", 128), (b"BC5S", 0)])
def test_flat_bc5_gains_full_blue(fourcc, value):
    convert(write(dds_header(4, 4, fourcc) + bytes([value, value, *[0] * 6] * 2)), "-o", "out.png")
    assert np.all(read_png("out.png") == (128, 128, 255))


@pytest.mark.parametrize("fourcc, flags", [(b"DXT5", NORMAL), (b"RXGB", 0)])
def test_marked_dxt5_has_x_in_alpha(fourcc, flags):
    block = bytes([200, 200, *[0] * 6]) + struct.pack("<2HI", 0xFC00, 0xFC00, 0)
    convert(write(dds_header(4, 4, fourcc, flags=flags) + block), "-o", "out.png")
    assert np.all(read_png("out.png") == (200, 130, 232))


def test_srgb_labels_change_nothing():
    data = np.random.default_rng(1).bytes(64)
    for labels in (28, 29), (87, 91), (71, 72), (77, 78), (98, 99):
        plain, srgb = (stored_samples(write(dds_header(4, 4, dxgi=n) + data)) for n in labels)
        assert np.array_equal(plain, srgb)


@pytest.mark.parametrize(
    "bits, masks, flags, dxgi",
    [
        (32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000), RGB | ALPHA, 87),
        (32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000), RGB | ALPHA, 28),
        (32, (0xFF0000, 0xFF00, 0xFF, 0), RGB, 88),
        (24, (0xFF0000, 0xFF00, 0xFF, 0), RGB, None),
        (32, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000), RGB | ALPHA, 24),
        (32, (0xFFFF, 0xFFFF0000, 0, 0), RGB, 35),
        (16, (0xF800, 0x7E0, 0x1F, 0), RGB, 85),
        (16, (0x7C00, 0x3E0, 0x1F, 0x8000), RGB | ALPHA, 86),
        (16, (0xF00, 0xF0, 0xF, 0xF000), RGB | ALPHA, 115),
        (8, (0xE0, 0x1C, 0x3, 0), RGB, None),
        (8, (0xFF, 0, 0, 0), LUMINANCE, 61),
        (16, (0xFFFF, 0, 0, 0), LUMINANCE, 56),
        (16, (0xFF, 0, 0, 0xFF00), LUMINANCE | ALPHA, None),
        (16, (0xFF, 0xFF00, 0, 0), SIGNED, 51),
        (32, (0xFFFF, 0xFFFF0000, 0, 0), SIGNED, 37),
        (32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000), SIGNED, 31),
    ],
)
def test_uncompressed_texels(bits, masks, flags, dxgi):
    texels = np.random.default_rng(2).integers(0, 2**bits, (5, 7))
    top = 65535 if max(bin(mask).count("1") for mask in masks) > 8 else 255

    def channel(mask):
        if not mask:
            return texels * 0
        value, largest = (texels & mask) // (mask & -mask), mask // (mask & -mask)
        if flags == SIGNED:
            value = np.where(value > largest // 2, value - largest - 1, value)
            return (np.maximum(value / (largest // 2), -1) + 1) / 2 * top
        return value / largest * top

    kept = [*masks[: 3 if masks[1] else 1], *filter(None, masks[3:])]
    if masks[0] == 0x3FF:
        masks = (masks[2], masks[1], masks[0], masks[3])  # D3DX's header for these texels
    rows = [row.astype("<u4").view("u1").reshape(-1, 4)[:, : bits // 8].tobytes() for row in texels]
    padded = [row + bytes(-len(row) % 4) for row in rows]
    described = {"flags": flags, "bits": bits, "masks": masks}
    files = [dds_header(7, 5, **described) + b"".join(rows),
             dds_header(7, 5, pitch=len(padded[0]), **described) + b"".join(padded)]
    for data in files + ([dds_header(7, 5, dxgi=dxgi) + b"".join(rows)] if dxgi else []):
        assert np.abs(stored_samples(write(data)) - np.dstack([*map(channel, kept)])).max() < 0.501


@pytest.mark.parametrize("kind, dxgi, number", [("<u2", 11, 36), ("<f2", 10, 113), ("<f4", 2, 116)])
def test_deep_texels(kind, dxgi, number):
    values = np.random.default_rng(2).random((5, 7, 4))
    scale = 1 if kind == "<u2" else 65535
    samples = (values * 65535 / scale).astype(kind)
    for header in dds_header(7, 5, dxgi=dxgi), dds_header(7, 5, struct.pack("<I", number)):
        read = stored_samples(write(header + samples.tobytes()))
        assert np.abs(read - samples.astype(float) * scale).max() < 0.51


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("kind, dxgi", [("<f2", 34), ("<f4", 16)])
def test_float_pairs_gain_z(kind, dxgi, packed):
    xy = bumps(40, 30)[..., :2]
    data = (xy / 2 + 0.5 if packed else xy).astype(kind).tobytes()
    convert(write(dds_header(40, 30, dxgi=dxgi) + data), "-o", "out.png")
    assert angles(read_vectors("out.png"), bumps(40, 30)).max() < 0.1


def test_a_file_from_pillow():
    samples = np.random.default_rng(2).integers(0, 256, (9, 11, 3), np.uint8)
    Image.fromarray(samples).save("in.dds")
    assert np.array_equal(stored_samples("in.dds"), samples)


@pytest.mark.parametrize("keep", [4, 100, 140, 148, 1000, -17, -1])
def test_a_cut_file_is_refused(keep):
    write(write_random_dds("in.dds", "bc5", 64, 64).read_bytes()[:keep])
    refused("normalmap-convert", "in.dds", "-o", "out.png", saying="cut short")


@pytest.mark.parametrize(
    "header, words",
    [
        (dds_header(32768, 32768, b"ATI2"), "header is wrong"),
        (dds_header(70000, 4, b"ATI2"), "too large"),
        (dds_header(0, 4, b"ATI2"), "empty"),
        (dds_header(4, 4, b"ATI2", levels=40), "40 mip levels"),
        (dds_header(4, 4, dxgi=83, layers=2**32 - 1), "header is wrong"),
        (dds_header(4, 4, b"ATI2", caps2=0x200000, depth=2**32 - 1), "header is wrong"),
        (dds_header(4, 4, dxgi=95), "DXGI format 95"),
        (dds_header(4, 4, b"UYVY"), "'UYVY'"),
        (dds_header(4, 4, flags=RGB, bits=16, masks=(0xFF0000, 0xFF00, 0xFF, 0)), "masks"),
        (dds_header(4, 4, flags=RGB, bits=0, masks=(1, 2, 4, 0)), "masks"),
        (dds_header(4, 4, flags=0x20, bits=8), "palette"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_false_or_foreign_header_is_refused(header, words):
    refused("normalmap-convert", write(header + bytes(256)), "-o", "out.png", saying=words)


@pytest.mark.parametrize(
    "header, words",
    [({"caps2": 0xFE00}, "cube faces"), ({"layers": 6}, "array layers"),
     ({"caps2": 0x200000, "depth": 6}, "volume slices")],
)
def test_further_images_are_not_lost_silently(header, words):
    first = write_random_dds("first.dds", "bc5", 8, 8, mips=False).read_bytes()[148:]
    data = dds_header(8, 8, dxgi=83, **header) + first + bytes(5 * len(first))
    refused("normalmap-convert", write(data), "-o", "out.png", saying=words)
    convert("in.dds", "-o", "all.png", "--from-encoding", "rgb", "--allow-loss")
    assert np.array_equal(read_png("all.png"), stored_samples("first.dds"))
    refused("normalmap-convert", write(data[:-1]), "--allow-loss", "-o", "out.png", saying="cut short")
