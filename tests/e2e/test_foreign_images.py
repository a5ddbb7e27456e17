"""Files that other programs write in their own ways, and sound ones that cannot be decoded."""

import struct
from pathlib import Path

import numpy as np
import pytest
from formats import bmp, exr, integers_of, planes, saved, tiff
from images import angles, bumps, encode, read_vectors, write_png
from textures import KTX2_IDENTIFIER, dds_header
from tools import convert, refused, reports

NORMALS = bumps(64, 64)


def test_a2xy_is_bc5():
    convert(write_png("in.png", encode(NORMALS)), "--no-mips", "-o", "bc5.dds")
    saved("a2xy.dds", dds_header(64, 64, b"A2XY") + Path("bc5.dds").read_bytes()[128:])
    assert np.array_equal(integers_of("a2xy.dds"), integers_of("bc5.dds"))


@pytest.mark.parametrize("red_shift", [0, 20])
def test_ten_bit_masks_are_reversed_as_d3dx_wrote_them(red_shift):
    x, y, z = np.moveaxis(np.round((NORMALS + 1) / 2 * 1023).astype("<u4"), 2, 0)
    texels = x << red_shift | y << 10 | z << 20 - red_shift | np.uint32(3 << 30)
    masks = (0x3FF << 20 - red_shift, 0xFFC00, 0x3FF << red_shift, 3 << 30)
    header = dds_header(64, 64, flags=0x41, bits=32, masks=masks)
    convert(saved("in.dds", header + texels.astype("<u4").tobytes()), "-o", "out.png")
    assert angles(read_vectors("out.png"), NORMALS).max() < 0.2


def test_r8g8_under_the_a8l8_header():
    header = dds_header(64, 64, flags=0x20001, bits=16, masks=(0xFF, 0, 0, 0xFF00))
    saved("in.dds", header + encode(NORMALS)[..., :2].tobytes())
    convert("in.dds", "--fix", "--to", "blender", "-o", "out.png")
    assert angles(read_vectors("out.png"), NORMALS).max() < 1


UNDECODABLE = {
    "etc1s.ktx2": KTX2_IDENTIFIER + struct.pack("<9I", 0, 1, 4, 4, 0, 0, 1, 1, 1) + bytes(200),
    "bc6h.dds": dds_header(4, 4, dxgi=95) + bytes(16),
    "cmyk.tif": tiff(np.zeros((4, 4, 4), np.uint8), tags={262: [5]}),
    "ids.exr": exr(planes(np.zeros((4, 4, 3), "<u4"), "RGB")),
    "jpeg.bmp": bmp(4, 4, 24, bytes(48), compression=4),
}


@pytest.mark.parametrize("name", UNDECODABLE)
def test_a_folder_skips_an_image_that_cannot_be_decoded(name):
    write_png("in/rock_normal.png", encode(NORMALS))
    saved(f"in/{name}", UNDECODABLE[name])
    refused("normalmap-convert", f"in/{name}", "-o", "out.png", saying="; ")
    found = reports("normalmap-convert", "in", "--to", "dx", "-o", "out/")
    assert sorted(report["status"] for report in found) == ["ok", "skipped"]
