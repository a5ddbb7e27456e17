"""normalmap-diff against numpy."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from images import angles, bumps, decode, encode, read_png, unit, write_png
from PIL import Image
from tools import convert, refused, reports, run

TOOL = "normalmap-diff"
TURN = np.array([[0.36, 0.48, -0.8], [-0.8, 0.6, 0], [0.48, 0.64, 0.6]])


def diff(*args, status=0):
    return reports(TOOL, *args, status=status)[0]


def as_option(matrix):
    return "--matrix=" + ",".join(map(str, np.ravel(matrix)))


def assert_statistics(report, values, absolute=1e-4):
    expected = {"mean": values.mean(), "median": np.median(values), "max": values.max(),
                "p99": np.percentile(values, 99)}
    assert {name: report[name] for name in expected} == pytest.approx(expected, 5e-5, absolute)
    assert report["texels"] == values.size


def directions(width, height, seed):
    return unit(np.random.default_rng(seed).normal(size=(height, width, 3)))


def save(name, vectors, bits=16):
    """Gives the vectors as they are stored."""
    write_png(name, encode(vectors, bits))
    return decode(encode(vectors, bits))


@pytest.mark.parametrize("size", [(1, 1), (2, 1), (1, 77), (131, 57), (700, 300)])
@pytest.mark.parametrize("spread", [0, 1e-4, 0.02, 50])
def test_statistics_and_image_match_numpy(size, spread):
    a = save("a.png", directions(*size, 1))
    b = save("b.png", unit(a + spread * directions(*size, 2)))
    report = diff("a.png", "b.png", "--encoding", "rgb", "-o", "d.png", "--bits", 16, "--gain", 3)
    assert_statistics(report, angles(a, b))
    assert np.abs(read_png("d.png")[..., 0] - np.minimum(angles(a, b) / 60, 1) * 65535).max() < 0.6


def test_equal_is_zero_and_black_and_opposite_is_white():
    save("a.png", bumps(), 8)
    report = diff("a.png", "a.png", "-o", "d.png", "--max-mean", 0, "--max-angle", 0)
    assert report["max"] == report["median"] == 0 and not read_png("d.png").any()
    report = diff("a.png", "a.png", "-o", "d.png", "--axes=-x,-y,-z")
    assert report["mean"] == report["median"] == 180 and (read_png("d.png") == 255).all()


def test_length_depth_and_encoding_do_not_count():
    save("a.png", bumps())
    save("short.png", 0.8 * bumps())
    assert diff("a.png", "short.png")["max"] < 0.004
    convert("a.png", "-o", "signed.exr", "--to-encoding", "signed")
    assert diff("signed.exr", "a.png")["max"] < 0.001
    for encoding in ("rg", "ag", "oct"):
        convert("a.png", "-o", "b.png", "--to-encoding", encoding)
        assert diff("a.png", "b.png", "--second-encoding", encoding)["max"] < 0.01
        assert diff("b.png", "a.png", *["--first-encoding", "oct"] * (encoding == "oct"))["max"] < 0.01


def test_thresholds_set_the_exit_status_and_the_image_is_still_written():
    error = angles(save("a.png", bumps(seed=1)), save("b.png", bumps(seed=2)))
    for option, value in [("--max-mean", error.mean()), ("--max-angle", error.max())]:
        run(TOOL, "a.png", "b.png", option, value + 0.001)
        assert diff("a.png", "b.png", option, value - 0.001, "-o", "d.png", status=1)["output"]


def test_background_and_mask_are_left_out():
    a, b = bumps(seed=1), bumps(seed=2)
    a[:20], b[:30] = -1, -1
    mask = np.random.default_rng(3).integers(0, 256, (128, 128), dtype=np.uint8)
    write_png("grey.png", mask)
    write_png("alpha.png", np.dstack([np.full_like(mask, 255)] * 3 + [mask]))
    error = angles(save("a.png", a) * [1, -1, 1], save("b.png", b))
    report = diff("a.png", "b.png", "--axes", "x,-y,z", "-o", "d.png")
    assert_statistics(report, error[30:])
    assert report["unmatched"] == 10 * 128 and not read_png("d.png")[:30].any()
    for name in ("grey.png", "alpha.png"):
        assert_statistics(diff("a.png", "b.png", "--axes", "x,-y,z", "--mask", name),
                          error[30:][mask[30:] >= 128])
    write_png("black.png", 0 * mask)
    refused(TOOL, "a.png", "b.png", "--mask", "black.png", "-o", "x.png", saying="no texel")


def test_every_axis_map_is_found():
    a = save("a.png", unit(bumps(40, 30) + [0.3, 0.1, 0]))
    for order in itertools.permutations(range(3)):
        for signs in itertools.product([1, -1], repeat=3):
            save("b.png", a[..., order] * signs)
            report = diff("a.png", "b.png", "--find-axes", "--encoding", "rgb")
            assert report["axes"] == ",".join("-" * (s < 0) + "xyz"[i] for i, s in zip(order, signs))
            assert report["max"] < 1e-4 and not report["warnings"]
    fits = [fit["angle"] for fit in report["ranking"]]
    assert len({fit["axes"] for fit in report["ranking"]}) == 48 and fits == sorted(fits)


@pytest.mark.parametrize("matrix", [TURN, TURN * [1e-20, 3e-20, -2e-20]])
def test_the_matrix_follows_the_axes(matrix):
    a = save("a.png", bumps())
    turned = (a[..., [0, 2, 1]] * [1, 1, -1]) @ matrix.T
    save("b.png", turned / np.linalg.norm(turned, axis=2, keepdims=True))
    both = ["a.png", "b.png", "--encoding", "rgb", as_option(matrix)]
    assert diff(*both, "--axes", "x,z,-y")["max"] < 0.002
    assert diff(*both, "--find-axes")["axes"] == "x,z,-y"


def test_a_flat_map_does_not_settle_the_axes():
    save("a.png", np.full((9, 9, 3), [0, 0, 1]))
    report = diff("a.png", "a.png", "--find-axes")
    assert report["axes"] == "x,y,z" and "do not settle" in report["warnings"][0]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_distance_compares_raw_samples(channels):
    random = np.random.default_rng(channels)
    a = random.integers(0, 256, (40, 51, channels), dtype=np.uint8)
    b = random.integers(0, 65536, (40, 51, channels), dtype=np.uint16)
    a[:5] = 0
    write_png("a.png", a), write_png("b.png", b)
    assert_statistics(diff("a.png", "b.png", "--metric", "distance"),
                      np.linalg.norm(a / 255 - b / 65535, axis=2), 1e-6)


@pytest.mark.parametrize("size", [(20, 10), (700, 333)])
def test_heat_has_a_legend_below_the_texels(size):
    width, height = size
    tilt = np.radians(np.linspace(0, 18, width) * np.ones((height, 1)))
    save("a.png", np.dstack([np.sin(tilt), 0 * tilt, np.cos(tilt)]))
    save("b.png", np.full((height, width, 3), [0, 0, 1]))
    assert diff("a.png", "b.png", "--heat", "-o", "auto.png")["texels"] == width * height
    run(TOOL, "a.png", "b.png", "--heat", "-o", "twenty.png", "--gain", 9)
    heat = read_png("auto.png")
    assert (heat == read_png("twenty.png")).all()
    lightness = heat[:height, :width] @ [0.3, 0.59, 0.11]
    assert (lightness[:, 0] == 0).all() and (np.diff(lightness[:, :: width // 10]) > 0).all()
    assert len(np.unique(heat[height:].reshape(-1, 3), axis=0)) > 100


def test_same_figures_and_bytes_for_any_threads_and_cpu(monkeypatch):
    save("a.png", bumps(900, 500, 1), 8)
    Image.fromarray(encode(bumps(900, 500, 2))).save("b.jpg")
    seen = set()
    for threads, cpu in [(1, "baseline"), (3, "sse4"), (8, "avx2")]:
        monkeypatch.setenv("NMT_CPU", cpu)
        done = run(TOOL, "a.png", "b.jpg", "--json", "--find-axes", "-o", "d.exr", "-j", threads)
        seen.add((done.stdout, Path("d.exr").read_bytes()))
    assert len(seen) == 1


def test_refusals_name_the_file_at_fault():
    save("a.png", bumps()), save("b.png", bumps()), save("small.png", bumps(64, 128))
    damaged = bytearray(Path("a.png").read_bytes())
    damaged[5000] ^= 1
    Path("bad.png").write_bytes(damaged)
    for options in ([], ["--encoding", "rgb"], ["--metric", "distance"]):
        refused(TOOL, "a.png", "bad.png", *options, "-o", "x.png", saying="bad.png: corrupt")
    refused(TOOL, "a.png", "b.png", "--mask", "bad.png", saying="bad.png: corrupt")
    refused(TOOL, "a.png", "gone.png", saying="gone.png: cannot open")
    refused(TOOL, "a.png", "small.png", saying="small.png is 64x128")
    refused(TOOL, "a.png", "b.png", "--mask", "small.png", saying="mask of the same size")
    refused(TOOL, "a.png", "b.png", "-o", "b.png", saying="also an input")
    refused(TOOL, "a.png", "b.png", "--layer", "Normal", saying="no layers")
    refused(TOOL, "a.png", "b.png", "--heat", saying="add -o")
    refused(TOOL, "a.png", "b.png", as_option(np.zeros(9)), saying="matrix")
    refused(TOOL, "a.png", "b.png", "--metric", "distance", "--find-axes", saying="raw samples")


def test_grey_images_do_not_pass_as_equal_maps_unremarked():
    write_png("a.png", np.full((4, 4), 150, np.uint8))
    write_png("b.png", np.full((4, 4), 200, np.uint8))
    assert "--metric distance" in diff("a.png", "b.png")["warnings"][0]
    assert not diff("a.png", "b.png", "--metric", "distance")["warnings"]
