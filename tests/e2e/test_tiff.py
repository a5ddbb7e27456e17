import numpy as np
import pytest
from formats import floats_of, integers_of, noise, same, saved, tiff
from images import write_png
from PIL import Image
from tools import convert, refused

WIDTH, HEIGHT, PHOTOMETRIC, ORIENTATION, EXTRA_SAMPLES = 256, 257, 262, 274, 338


def refuse(path, saying):
    refused("normalmap-convert", path, "-o", "out.png", saying=saying)


@pytest.mark.parametrize("layout", [
    {}, {"order": ">"}, {"order": ">", "deflate": True}, {"planar": True, "deflate": True},
    {"tile": (32, 16)}, {"tile": (16, 48), "planar": True, "deflate": True},
], ids=str)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16, np.float32])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_every_layout(channels, dtype, layout):
    samples = noise(53, 75, channels, dtype)
    read = floats_of if samples.dtype.kind == "f" else integers_of
    assert same(read(saved("in.tif", tiff(samples, **layout))), samples)


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("deflate", [False, True])
def test_one_large_strip(deflate, planar):
    samples = noise(1030, 1030, 3) & 0xC0
    file = tiff(samples, rows=1030, deflate=deflate, planar=planar)
    assert same(integers_of(saved("in.tif", file)), samples)


@pytest.mark.parametrize("dtype", [np.float64, np.uint32, np.int16])
def test_other_samples_become_floats(dtype):
    samples = noise(9, 11, 3, dtype)
    samples[0, 0] *= dtype(1 if dtype == np.uint32 else -1)
    scale = 1 if dtype == np.float64 else np.iinfo(dtype).max
    assert same(floats_of(saved("in.tif", tiff(samples))), (samples / scale).astype(np.float32))


@pytest.mark.parametrize("compression", ["raw", "packbits", "tiff_lzw", "tiff_adobe_deflate"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_from_pillow(mode, compression):
    image = Image.fromarray(noise(53, 75, 4)[..., : 4 if mode == "RGBA" else 3]).convert(mode)
    image.save("in.tif", compression=compression)
    expected = image.convert({"1": "L", "P": "RGB"}.get(mode, mode))
    assert same(integers_of("in.tif"), np.asarray(expected))


@pytest.mark.parametrize("orientation, upright", enumerate([
    lambda a: a, np.fliplr, lambda a: np.rot90(a, 2), np.flipud, lambda a: a.swapaxes(0, 1),
    lambda a: np.rot90(a, -1), lambda a: np.rot90(a, 2).swapaxes(0, 1), np.rot90], 1))
def test_orientation(orientation, upright):
    samples = noise(53, 75, 3, np.uint16)
    file = tiff(samples, tags={ORIENTATION: [orientation]})
    assert same(integers_of(saved("in.tif", file)), upright(samples))


@pytest.mark.parametrize("kind", [0, 1, 2])
def test_alpha_of_any_kind_leaves_colour_alone(kind):
    samples = noise(9, 11, 4)
    assert same(integers_of(saved("in.tif", tiff(samples, tags={EXTRA_SAMPLES: [kind]}))), samples)


def test_white_as_zero_is_inverted():
    samples = noise(9, 11, 1, np.uint16)
    assert same(integers_of(saved("in.tif", tiff(samples, tags={PHOTOMETRIC: [0]}))), ~samples)


def test_further_pages_and_channels_are_not_dropped_unasked():
    samples = noise(9, 11, 6)
    page = Image.fromarray(samples[..., :3])
    page.save("pages.tif", save_all=True, append_images=[page.rotate(90)])
    refuse("pages.tif", "further pages")
    assert same(integers_of("pages.tif", "--allow-loss"), samples[..., :3])
    for planar in (False, True):
        refuse(saved("in.tif", tiff(samples, planar=planar)), "extra channels")
        assert same(integers_of("in.tif", "--allow-loss"), samples[..., :4])


def test_what_cannot_be_read_is_named():
    samples = noise(9, 11, 4)
    refuse(saved("in.tif", tiff(samples, tags={PHOTOMETRIC: [5]})), "CMYK")
    false_size = {WIDTH: [30000], HEIGHT: [30000]}
    refuse(saved("in.tif", tiff(samples, rows=30000, deflate=True, tags=false_size)), "too small")


def test_a_wrong_checksum_is_refused():
    file = tiff(noise(9, 11, 3), deflate=True)
    refuse(saved("in.tif", file[:-1] + bytes([file[-1] ^ 1])), "corrupt TIFF")


@pytest.mark.parametrize("options", [[], ["--compress", "best"]])
@pytest.mark.parametrize("channels", [3, 4])
def test_pillow_reads_what_is_written(channels, options):
    samples = noise(290, 251, channels)
    convert(write_png("in.png", samples), "--from", "gl", *options, "-o", "out.tif")
    image = Image.open("out.tif")
    assert same(np.asarray(image), samples)
    assert image.tag_v2[270].startswith("NormalMapConvention=gl NormalMapChecksum=2:")
