"""Heights from the TIFF files of geographic tools."""

import numpy as np
import pytest
from formats import saved, tiff
from images import angles, read_vectors, unit
from tools import refused, run


def with_no_data(samples, mark):
    """GDAL's tag is text, here in the place of as many bytes of numbers."""
    text = mark.encode().ljust(32, b"\0")
    data = tiff(samples[..., None], tags={42113: list(np.frombuffer(text, "<u4"))})
    return saved("dem.tif", data.replace(b"\x81\xa4\4\0\x08\0", b"\x81\xa4\2\0\x20\0"))


@pytest.mark.parametrize(
    "dtype, mark, white",
    [("f4", "-9999", 1), ("f4", "-3.27679999e+04", 1), ("f8", "-99.9", 1), ("i2", "-32768", 32767),
     ("i2", "-9999", 32767), ("u2", "0", 65535), ("u1", "255", 255), ("i4", "-9999", 2**31 - 1)],
)
def test_no_data_is_a_hole(dtype, mark, white):
    heights = np.tile(np.arange(1, 25), (16, 1)).astype(dtype)
    hole = np.zeros(heights.shape, bool)
    hole[5:9, 10:14] = True
    heights[hole] = float(mark)
    done = run("height-to-normal", with_no_data(heights, mark), "--scale", 0.1 * white, "--bits", 16,
               "--edge", "clamp", "-o", "n.png")
    assert "missing" in done.stderr
    expected = np.where(hole[..., None], [0, 0, 1], unit(np.array([-0.1, 0, 1])))
    assert angles(read_vectors("n.png"), expected)[:, 1:-1].max() < 0.01


@pytest.mark.parametrize("dtype, tags, white", [("i2", {}, 32767), ("u2", {34735: [1, 1, 0, 0]}, 65535),
                                                ("u4", {}, 2**32 - 1)])
def test_whole_metres_need_a_scale(dtype, tags, white):
    saved("dem.tif", tiff(np.tile(np.arange(500, 524), (16, 1)).astype(dtype)[..., None], tags=tags))
    assert "--height" in refused("height-to-normal", "dem.tif", "-o", "n.png", saying=str(white))
    run("height-to-normal", "dem.tif", "--height", white, "--width", 240, "--bits", 16, "-o", "n.png")
    assert angles(read_vectors("n.png"), unit(np.array([-0.1, 0, 1])))[:, 1:-1].max() < 0.01
