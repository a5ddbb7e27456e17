"""Replacing a file keeps what else it held, or is refused."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from formats import bgr, exr, planes, read_exr, saved, tga, tiff
from images import bumps, encode, png_chunks, read_png, write_png
from PIL import Image
from PIL.TiffImagePlugin import IFDRational, ImageFileDirectory_v2
from textures import dds_header, mip_sizes, parse
from tools import FIXTURES, convert, refused, reports, run

MAP = encode(bumps(32, 24))
FLIPPED = MAP ^ np.uint8([0, 255, 0])
WITH_ALPHA = np.dstack([MAP, np.full(MAP.shape[:2], 255, np.uint8)])
FLOATS = bumps(32, 24).astype(np.float32)
FLIP = ("--flip", "y", "--in-place")


def to_dx_and_back(path):
    """Twice, so that a tag is both added and replaced."""
    convert(path, "--from", "gl", "--to", "dx", "--in-place")
    assert reports("normalmap-check", path)[0]["convention"] == "dx"
    convert(path, "--from", "dx", "--to", "gl", "--in-place")
    assert Path(path).read_bytes().count(b"NormalMapConvention") == 1


def needs_allow_loss(path, words, *options):
    assert "--allow-loss" in refused("normalmap-convert", path, *FLIP, *options, saying=words)
    refused("normalmap-convert", path, *FLIP, *options, "-o", f"./{path}", saying=words)
    convert(path, "--flip", "y", *options, "-o", f"new-{path}")
    convert(path, *FLIP, *options, "--allow-loss")


def test_png_chunks_stay_on_their_side_of_the_texels():
    before = [(b"eXIf", b"II*\0\x08\0\0\0\0\0\0\0\0\0"), (b"pHYs", bytes(9)), (b"oFFs", bytes(9)),
              (b"bKGD", bytes(6)), (b"prIv", b"early")]
    after = [(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0<x/>"), (b"prIv", b"late")]
    write_png("a.png", MAP, [(b"gAMA", b"\0\0\xb1\x8f"), (b"sBIT", b"\7\7\7"), *before], [before[0], *after])
    convert("a.png", *FLIP)
    chunks = png_chunks("a.png")
    assert chunks[1 : 1 + len(before)] == before and chunks[-3:-1] == after
    assert {kind for kind, _ in chunks[1 + len(before) : -3]} == {b"IDAT"}
    assert chunks.count(before[0]) == 1  # a repeat makes the file invalid
    assert np.array_equal(read_png("a.png"), FLIPPED)
    convert("a.png", *FLIP, "--bits", 16)
    assert b"bKGD" not in dict(png_chunks("a.png"))


@pytest.mark.parametrize("kind, words", [(b"mkBT", "Fireworks layers"), (b"prIV", "prIV chunk")])
def test_png_chunks_that_depend_on_the_texels(kind, words):
    needs_allow_loss(write_png("a.png", MAP, [(kind, b"data")]).name, words)


def test_tiff_tags_are_kept():
    tags = ImageFileDirectory_v2()
    kept = {315: "Artist", 33432: "(c) ACME", 33550: (30.0, 30.0, 0.0), 700: b"<x:xmpmeta/>",
            34377: b"8BIM\4\4\0\0\0\0\0\0", 282: IFDRational(300), 283: IFDRational(150), 296: 2}
    tags.update({**kept, 270: "my description", 34675: b"a colour profile"})
    tags[34665] = {36867: "2020:01:02 03:04:05", 40962: 32}
    tags.tagtype[34665] = 4
    Image.fromarray(MAP).save("a.tif", tiffinfo=tags)
    to_dx_and_back("a.tif")
    with Image.open("a.tif") as image:
        assert {tag: image.tag_v2[tag] for tag in kept} == kept and 34675 not in image.tag_v2
        assert image.getexif().get_ifd(34665) == {36867: "2020:01:02 03:04:05", 40962: 32}
        assert image.tag_v2[270].endswith(" my description")
        assert np.array_equal(image, MAP)
    convert("a.tif", "--flip", "x", "--in-place")
    assert Image.open("a.tif").tag_v2[270] == "my description"


@pytest.mark.parametrize("alpha_kind", [0, 1, 2])
def test_tiff_alpha_keeps_its_label_and_big_endian_tags_their_values(alpha_kind):
    saved("a.tif", tiff(WITH_ALPHA, ">", tags={338: [alpha_kind], 65001: [1, 2, 70000]}))
    convert("a.tif", *FLIP)
    with Image.open("a.tif") as image:
        assert (image.tag_v2[338], image.tag_v2[65001]) == ((alpha_kind,), (1, 2, 70000))


def test_tiff_premultiplied_by_alpha_that_is_not_opaque():
    samples = WITH_ALPHA.copy()
    samples[:2] //= 2
    needs_allow_loss(saved("a.tif", tiff(samples, tags={338: [1]})), "premultiplied", "--force")
    assert Image.open("a.tif").tag_v2[338] == (1,)


def test_tiff_layers():
    Image.fromarray(MAP).save("a.tif", tiffinfo={37724: b"Adobe Photoshop Document Data Block\0"})
    needs_allow_loss("a.tif", "lose its layers")
    assert 37724 not in Image.open("a.tif").tag_v2


def test_tiff_mips_but_not_a_thumbnail():
    levels = [Image.fromarray(MAP[::step, ::step]) for step in (1, 2, 4)]
    for name, count in ("one.tif", 2), ("mips.tif", 3):
        levels[0].save(name, save_all=True, append_images=levels[1:count], tiffinfo={254: 1})
    convert("one.tif", *FLIP)
    needs_allow_loss("mips.tif", "mips")


def test_height_to_normal_in_place_follows_the_same_rules():
    heights = Image.fromarray(MAP[..., 0])
    heights.save("a_height.tif", tiffinfo={315: "Artist"})
    run("height-to-normal", "a_height.tif", "--in-place")
    assert Image.open("a_height.tif").tag_v2[315] == "Artist"
    heights.save("b_height.tif", tiffinfo={37724: b"Adobe Photoshop Document Data Block\0"})
    refused("height-to-normal", "b_height.tif", "--in-place", saying="layers")


def test_webp_metadata_is_kept():
    exif = Image.Exif()
    exif.update({315: "Artist", 274: 3})
    xmp = b'<x:xmpmeta><rdf:RDF><rdf:Description dc:title="Rock"/></rdf:RDF></x:xmpmeta>'
    Image.fromarray(MAP[::-1, ::-1]).save("a.webp", lossless=True, exif=exif, xmp=xmp, icc_profile=b"icc.")
    data = Path("a.webp").read_bytes() + b"PSAI\4\0\0\0mine"
    saved("a.webp", data[:4] + struct.pack("<I", len(data) - 8) + data[8:])
    to_dx_and_back("a.webp")
    with Image.open("a.webp") as image:
        assert dict(image.getexif()) == {315: "Artist", 274: 1} and "icc_profile" not in image.info
        assert b'dc:title="Rock"' in image.info["xmp"] and image.info["xmp"].count(b"xmlns:nmt") == 1
        assert np.array_equal(image, MAP)
    convert("a.webp", "--resize", "16x12", "--in-place")
    assert Image.open("a.webp").size == (16, 12) and b"PSAI\4\0\0\0mine" in Path("a.webp").read_bytes()


def tga_with(identifier, developer_area=False):
    body = tga(bgr(MAP), 2)
    body = bytes([len(identifier)]) + body[1:18] + identifier + body[18:]
    extension = struct.pack("<H493s", 495, b"The author")
    footer = struct.pack("<2I18s", len(body), developer_area * (len(body) + 495), b"TRUEVISION-XFILE.")
    return saved("a.tga", body + extension + bytes(2 * developer_area) + footer)


def test_tga_keeps_its_id_and_extension_area():
    to_dx_and_back(tga_with(b"made by hand"))
    data = Path("a.tga").read_bytes()
    assert data[18 : 18 + data[0]].endswith(b" made by hand")
    (extension,) = struct.unpack_from("<I", data, len(data) - 26)
    assert data[extension + 2 :].startswith(b"The author\0")
    assert np.array_equal(Image.open("a.tga"), MAP)
    needs_allow_loss(tga_with(b"", developer_area=True), "developer area")
    needs_allow_loss(tga_with(b"x" * 250), "image ID", "--from", "gl")


def test_bmp_keeps_its_resolution():
    Image.fromarray(MAP).save("a.bmp", dpi=(300, 150))
    before = Image.open("a.bmp").info["dpi"]
    convert("a.bmp", *FLIP)
    assert Image.open("a.bmp").info["dpi"] == before


def test_jpeg_exif():
    exif = Image.Exif()
    exif[315] = "Artist"
    Image.fromarray(MAP).save("a.jpg", exif=exif, quality=98, subsampling=0)
    refused("normalmap-convert", "a.jpg", *FLIP, "-o", "a.jpg", saying="EXIF")


def attribute(name, kind, value):
    return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(value)) + value


ATTRIBUTES = [attribute("owner", "string", b"ACME"), attribute("comments", "string", b""),
              attribute("xDensity", "float", struct.pack("<f", 72)),
              attribute("a name of more than 31 characters", "int", struct.pack("<i", -7)),
              attribute("time", "double", struct.pack("<d", 0.1)),
              attribute("worldToCamera", "m44f", struct.pack("<16f", *range(16))),
              attribute("views", "stringvector", b"\4\0\0\0left\5\0\0\0right"),
              attribute("weights", "floatvector", struct.pack("<3f", 1, 2, 3)),
              attribute("studio", "theirOwnType", b"\1\2\3")]


def test_exr_keeps_attributes_and_channel_names():
    saved("a.exr", exr(planes(FLOATS, ["N.X", "N.Y", "N.Z"]), extra=b"".join(ATTRIBUTES)))
    convert("a.exr", "--from", "gl", "--to", "dx", "--in-place")
    assert all(kept in Path("a.exr").read_bytes() for kept in ATTRIBUTES)
    channels = read_exr("a.exr")
    assert np.array_equal(np.dstack([channels[f"N.{c}"] for c in "XYZ"]), FLOATS * [1, -1, 1])
    convert("a.exr", "--flip", "y", "-o", "new.exr")
    assert set(read_exr("new.exr")) == set("RGB")


def test_exr_keeps_overscan_unless_its_size_changes():
    windows = [attribute("dataWindow", "box2i", struct.pack("<4i", -4, -3, 27, 20)),
               attribute("displayWindow", "box2i", struct.pack("<4i", 0, 0, 23, 17))]
    saved("a.exr", exr(planes(FLOATS, "RGB"), origin=(-4, -3), display=(0, 0, 23, 17)))
    convert("a.exr", *FLIP)
    assert all(window in Path("a.exr").read_bytes() for window in windows)
    convert("a.exr", "--flip", "y", "-o", "back.exr")
    assert np.array_equal(read_exr("back.exr")["G"], FLOATS[..., 1])
    needs_allow_loss("a.exr", "windows", "--resize", "16x12")


@pytest.mark.parametrize("name, words", [("mipmapped", "mips"), ("tiled_zip", "tiles"),
                                         ("multipart", "other parts")])
def test_exr_structure_that_is_not_written(name, words):
    shutil.copy(FIXTURES / f"exr/{name}.exr", "a.exr")
    needs_allow_loss("a.exr", words, "--force")


def test_a_flip_keeps_mips_that_were_made_by_hand():
    levels = [np.dstack([encode(bumps(*size, seed=n)), np.full(size[::-1], 255 - 40 * n, np.uint8)])
              for n, size in enumerate(mip_sizes(32, 16))]
    header = dds_header(32, 16, levels=len(levels), flags=0x41, bits=32,
                        masks=(0xFF, 0xFF00, 0xFF0000, 0xFF000000))
    saved("a.dds", header + b"".join(level.tobytes() for level in levels))
    convert("a.dds", *FLIP)
    assert parse("a.dds").levels == [(level ^ np.uint8([0, 255, 0, 0])).tobytes() for level in levels]
    needs_allow_loss("a.dds", "mips", "--strength", 2)
