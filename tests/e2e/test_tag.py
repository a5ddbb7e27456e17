"""The convention tag is believed only while the texels are those that it was written for."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from formats import saved
from images import encode, png_chunks, read_png, unit, write_png, write_png_chunks
from PIL import Image
from textures import parse
from tools import FIXTURES, convert, refused, reports, run

FORMATS = ["png", "jpg", "exr", "tif", "webp", "tga", "dds", "ktx2"]


def ribs(width=36, height=40):
    """Slopes that run down only, so that the pixels cannot tell the convention."""
    y = 0.4 * np.sin(np.arange(height) * np.pi / 10)[:, None] * np.ones(width)
    return encode(unit(np.dstack([0 * y, y, 1 + 0 * y])))


def tagged(path, samples=None, *options):
    write_png("ribs.png", ribs() if samples is None else samples)
    convert("ribs.png", "--from", "gl", "--to", "dx", *options, "-o", path)
    return Path(path)


def convention(path):
    return reports("normalmap-check", path)[0]["convention"]


def text_of(path):
    return [chunk for chunk in png_chunks(path) if chunk[0] == b"tEXt"]


def checksum_in(path):
    found = re.search(rb"NormalMapChecksum.{1,12}?2:([0-9a-f]{8})", Path(path).read_bytes(), re.S)
    return int(found[1], 16)


def documented_checksum(samples):
    rows = [zlib.crc32(row.astype(row.dtype.newbyteorder("<")).tobytes()) for row in samples]
    return zlib.crc32(struct.pack(f"<{2 + len(rows)}I", samples.shape[1], len(rows), *rows))


@pytest.mark.parametrize("extension", FORMATS)
def test_a_tag_of_the_last_release_is_read(extension):
    path = FIXTURES / f"tagged-0.1/ribs.{extension}"
    assert b"Checksum" not in path.read_bytes()
    assert convention(path) == "dx"


def test_an_oct_tag_is_believed_without_a_checksum_and_with_a_false_one():
    assert reports("normalmap-check", FIXTURES / "tagged-0.1/oct.png")[0]["encoding"] == "oct"
    path = tagged("oct.png", None, "--to-encoding", "oct")
    (report,) = reports("normalmap-check", write_png("cut.png", read_png(path)[:30], text_of(path)))
    assert (report["encoding"], report["convention"]) == ("oct", "unknown")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_tag_holds_until_the_texels_or_the_checksum_change(extension):
    path = tagged(f"a.{extension}", ribs(600, 240), "-j", 3)
    assert convention(path) == "dx"
    assert path.read_bytes() == tagged(f"b.{extension}", ribs(600, 240), "-j", 1).read_bytes()
    data = path.read_bytes()
    if extension == "dds":
        false = data[:72] + bytes(4) + data[76:]
    else:
        false = data.replace(b"2:%08x" % checksum_in(path), b"2:01234567")
    assert convention(saved(f"c.{extension}", false) if extension != "png" else write_png_chunks(
        "c.png", [(kind, re.sub(rb"^(NormalMapChecksum\x002:).*", rb"\g<1>01234567", body))
                  for kind, body in png_chunks(path)])) == "unknown"


def test_the_checksum_is_as_documented():
    expected = documented_checksum(read_png(tagged("a.png")))
    for extension in "png", "tif", "tga", "webp":
        assert checksum_in(tagged(f"a.{extension}")) == expected
    level = parse(tagged("a.ktx2")).levels[0]
    assert checksum_in("a.ktx2") == zlib.crc32(struct.pack("<2I", 36, 40) + level)
    assert tagged("a.dds").read_bytes()[68:76] == b"NMT2" + struct.pack("<I", checksum_in("a.ktx2"))


EDITS = {
    "green negated": lambda samples: samples ^ np.uint8([0, 255, 0]),
    "cropped": lambda samples: samples[:, :-1],
    "mirrored": lambda samples: samples[::-1],
    "rows swapped": lambda samples: samples[[1, 0, *range(2, len(samples))]],
    "alpha added": lambda samples: np.dstack([samples, samples[..., 2]]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_keeps_the_text_makes_the_tag_stale(edit):
    path = tagged("a.png")
    write_png("edited.png", EDITS[edit](read_png(path)), text_of(path))
    assert convention("edited.png") == "unknown"
    refused("normalmap-convert", "edited.png", "--to", "gl", "-o", "b.png", saying="--from")
    convert("edited.png", "--flip", "y", "--force", "-o", "b.png")
    assert b"NormalMap" not in Path("b.png").read_bytes()


def as_palette(path, name):
    colours, indices = np.unique(read_png(path).reshape(-1, 3), axis=0, return_inverse=True)
    write_png(name, indices.reshape(read_png(path).shape[:2]).astype(np.uint8))
    (_, header), *rest = png_chunks(name)
    return write_png_chunks(name, [(b"IHDR", header[:9] + b"\3" + header[10:]),
                                   (b"PLTE", colours.tobytes()), *text_of(path), *rest])


def test_a_lossless_optimiser_leaves_the_tag_valid():
    path = tagged("a.png", ribs(37, 40))
    samples = read_png(path)
    opaque = np.dstack([samples, np.full(samples.shape[:2], 255, np.uint8)])
    for stored in samples, opaque, samples * np.uint16(257), opaque * np.uint16(257):
        assert convention(write_png("b.png", stored, after=text_of(path))) == "dx"
    assert convention(as_palette(path, "b.png")) == "dx"
    assert convention(tagged("opaque.webp", opaque)) == "dx"


def test_an_orientation_tag_makes_a_jpeg_stale_and_other_metadata_does_not():
    data = tagged("a.jpg").read_bytes()
    for orientation, expected in (1, "dx"), (4, "unknown"):
        exif = Image.Exif()
        exif[274] = orientation
        segment = b"\xff\xe1" + struct.pack(">H", 2 + len(exif.tobytes())) + exif.tobytes()
        assert convention(saved("b.jpg", data[:2] + segment + data[2:])) == expected


@pytest.mark.parametrize("palette", [False, True])
def test_png_gamma_fix_keeps_a_true_tag_true_and_a_stale_one_stale(palette):
    path = tagged("a.png")
    stale = write_png("stale.png", read_png(path)[::-1], text_of(path))
    if palette:
        path, stale = as_palette(path, "p.png"), as_palette(stale, "q.png")
    run("png-gamma-fix", path, "--srgb", "-o", "b.png")
    assert convention("b.png") == "dx"
    for source, holds in (path, True), (stale, False):
        run("png-gamma-fix", source, "--pixels", "linear-to-srgb", "-o", "b.png")
        assert (checksum_in("b.png") == documented_checksum(read_png("b.png"))) == holds


def test_oct_is_refused_where_no_tag_can_record_it():
    write_png("ribs.png", ribs())
    refused("normalmap-convert", "ribs.png", "--from", "gl", "--to-encoding", "oct", "-o", "a.bmp",
            saying="BMP has no tag")
