"""height-to-normal against analytic surfaces and numpy."""

from pathlib import Path

import numpy as np
import pytest
from images import angles, bumps, encode, png_chunks, read_png, read_vectors, unit, write_png
from PIL import Image
from tools import FIXTURES, refused, reports, run

TOOL = "height-to-normal"
KERNELS = {"central": (0, 1), "sobel": (1, 2), "scharr": (3, 10), "prewitt": (1, 1)}
PADDINGS = {
    "wrap": {"mode": "wrap"},
    "mirror": {"mode": "symmetric"},
    "clamp": {"mode": "reflect", "reflect_type": "odd"},
}
STEP_16 = 0.002  # degrees: what rounding to 16 bits can cost


def grid(width, height):
    return np.meshgrid(np.arange(width, dtype=float), np.arange(height, dtype=float))


def derive(heights, *options):
    """The output's path. Float heights go in as raw terrain."""
    if heights.dtype.kind == "f":
        heights.astype("<f4").tofile("h.r32")
        source = ["h.r32", "--raw", "{1}x{0}".format(*heights.shape)]
    else:
        source = [write_png("h.png", heights)]
    run(TOOL, *source, "-o", "n.png", *options)
    return "n.png"


def normals(heights, *options):
    return read_vectors(derive(heights, "--bits", 16, *options))


def from_slopes(right, down):
    right, down = np.broadcast_arrays(right, down)
    return unit(np.stack([-right, down, np.ones_like(right)], axis=-1))


def convolved(heights, kernel="sobel", edge="clamp"):
    side, middle = KERNELS[kernel]
    padded = np.pad(heights.astype(float), 1, **PADDINGS[edge])

    def slope(p):
        d = p[:, 2:] - p[:, :-2]
        return (side * (d[:-2] + d[2:]) + middle * d[1:-1]) / (4 * side + 2 * middle)

    return from_slopes(slope(padded), slope(padded.T).T)


def noise(width, height, seed=1):
    return np.random.default_rng(seed).integers(0, 65536, (height, width), dtype=np.uint16)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("right, down", [(1, 0), (0, 1), (3, -2), (-190, 77)])
def test_a_ramp_gives_one_normal_to_its_border(kernel, right, down):
    x, y = grid(131, 70)
    ramp = (30000 + right * x + down * y).astype(np.uint16)
    found = normals(ramp, "--kernel", kernel, "--scale", 655.35)
    assert (found == found[0, 0]).all()
    assert angles(found, from_slopes(right / 100, down / 100)).max() < STEP_16


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("edge", PADDINGS)
@pytest.mark.parametrize("size", [(1, 1), (1, 9), (9, 1), (2, 2), (37, 5), (1100, 130)])
def test_kernels_and_edges_match_numpy(kernel, edge, size):
    heights = noise(*size)
    found = normals(heights, "--kernel", kernel, "--edge", edge, "--scale", 3)
    assert angles(found, convolved(heights / 65535 * 3, kernel, edge)).max() < STEP_16


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_sphere_cap_and_a_sine_match_their_normals(kernel):
    x, y = grid(256, 256)
    across, down = x - 120, y - 133
    cap = np.sqrt(300**2 - across**2 - down**2)
    found = normals(cap, "--scale", 1, "--kernel", kernel)
    error = angles(found, np.dstack([across, -down, cap]))
    assert error[1:-1, 1:-1].max() < 0.005 and error.max() < 0.2

    k = 2 * np.pi / 256
    sine = np.round(32767.5 + 32767 * np.sin(k * x) * np.cos(2 * k * y)).astype(np.uint16)
    exact = from_slopes(10 * k * np.cos(k * x) * np.cos(2 * k * y),
                        -20 * k * np.sin(k * x) * np.sin(2 * k * y))
    assert angles(normals(sine, "--scale", 20, "--kernel", kernel), exact).max() < 0.03


@pytest.mark.parametrize("phase", [0, 0.7, np.pi / 2, 4])
@pytest.mark.parametrize("size", [16, 64, 250])
@pytest.mark.parametrize("bits", [8, 16])
def test_a_tile_is_the_centre_of_its_own_tiling(phase, size, bits):
    x, y = grid(size, size)
    sine = (np.sin(2 * np.pi * x / size + phase) + np.sin(4 * np.pi * y / size - phase)) / 2
    tile = encode(sine, bits)
    centre = normals(np.tile(tile, (3, 3)), "--scale", 9)[size:-size, size:-size]
    assert (normals(tile, "--scale", 9) == centre).all()


def test_each_axis_wraps_on_its_own_evidence():
    x, y = grid(64, 48)
    write_png("h.png", (9000 * np.sin(2 * np.pi * x / 64) + 300 * y + 9000).astype(np.uint16))
    (report,) = reports(TOOL, "h.png", "-o", "n.png")
    assert report["edges"] == ["wrap", "clamp"] and "across only" in report["notes"][0]
    assert reports(TOOL, FIXTURES / "height.png", "-o", "n.png")[0]["edges"] == ["wrap", "wrap"]


@pytest.mark.parametrize("width", [51, 255])
def test_physical_scale_does_not_depend_on_resolution(width):
    ramp = (grid(width, 7)[0] * (65535 // width)).astype(np.uint16)
    for options, slope in [([], 0.02), (["--height", 3, "--width", 4], 0.75),
                           (["--height", 0.5, "--invert"], -0.5), (["--scale", 0], 0)]:
        assert angles(normals(ramp, *options), from_slopes(slope, 0.0)).max() < STEP_16


def test_depth_follows_the_input_and_flat_is_exact():
    for heights, flat in [(np.uint8(77), (128, 128, 255)), (np.uint16(77), (32768, 32768, 65535)),
                          (np.float32(77), (32768, 32768, 65535))]:
        assert (read_png(derive(np.full((3, 5), heights), "--scale", 9)) == flat).all()


def test_output_options():
    heights = noise(20, 20)
    gl = normals(heights)
    assert (b"tEXt", b"NormalMapConvention\0gl") in png_chunks("n.png")
    assert angles(normals(heights, "--to", "unreal"), gl * [1, -1, 1]).max() < STEP_16
    assert (b"tEXt", b"NormalMapConvention\0dx") in png_chunks("n.png")
    y_up = normals(heights, "--axes", "x,z,-y")
    assert angles(y_up, gl[..., [0, 2, 1]] * [1, 1, -1]).max() < STEP_16
    refused(TOOL, "h.png", "-o", "x.png", "--axes", "x,z,-y", "--to-encoding", "rg",
            saying="sign of Z")
    assert "--to dx" in run(TOOL, "h.png", "-o", "rock_NormalDX.png").stderr


def test_grey_saved_as_colour_gives_the_same_file():
    grey = noise(33, 20)
    expected = Path(derive(grey)).read_bytes()
    opaque, zero = np.full_like(grey, 65535), np.zeros_like(grey)
    for planes in ([grey, opaque], [grey] * 3, [grey] * 3 + [opaque], [grey, zero, zero]):
        assert Path(derive(np.dstack(planes))).read_bytes() == expected


def test_channels():
    rgba = np.dstack([noise(30, 20, seed) for seed in range(4)])
    for channel, weights in [*zip("rgba", np.eye(4)), ("luma", [0.2126, 0.7152, 0.0722, 0])]:
        found = normals(rgba, "--channel", channel, "--scale", 2, "--edge", "clamp")
        assert angles(found, convolved(rgba @ weights / 65535 * 2)).max() < STEP_16
        assert read_png("n.png").shape[2] == (4 if channel == "luma" else 3)
    refused(TOOL, "h.png", "-o", "x.png", saying="--channel luma")
    refused(TOOL, write_png("g.png", rgba[..., 0]), "-o", "x.png", "--channel", "a",
            saying="no alpha")


@pytest.mark.parametrize("channel", ["luma", "r", "b"])
def test_a_colour_sprite_stays_cut_out(channel):
    sprite = np.random.default_rng(0).integers(0, 256, (16, 16, 4), np.uint8)
    sprite[..., 3] = np.where(np.eye(16), 0, 255)
    assert np.array_equal(read_png(derive(sprite, "--channel", channel))[..., 3], sprite[..., 3])


def test_alpha_is_passed_on():
    heights = np.dstack([noise(30, 20, 1)] * 3 + [noise(30, 20, 2)])
    assert (read_png(derive(heights))[..., 3] == heights[..., 3]).all()
    assert read_png(derive(heights, "--drop-alpha")).shape[2] == 3


def test_a_normal_map_is_refused_and_a_folder_keeps_to_heights():
    write_png("in/rock_normal.png", encode(bumps()))
    refused(TOOL, "in/rock_normal.png", "-o", "x.png", saying="already a normal map")
    refused(TOOL, "in/rock_normal.png", "-o", "x.png", "--channel", "luma", saying="normal map")
    write_png("in/rock_albedo.png", np.dstack([noise(32, 32, seed) for seed in range(3)]))
    write_png("in/rock_roughness.png", noise(32, 32))
    write_png("in/rock_height.png", noise(32, 32))
    noise(8, 8).tofile("in/island.R16")
    run(TOOL, "in", "-o", "out/", "--scale", 4)
    assert sorted(path.name for path in Path("out").iterdir()) == ["island.png", "rock_height.png"]


def test_in_place_keeps_the_format_or_is_refused():
    heights = (noise(32, 32) >> 8).astype(np.uint8)
    for name in ("h.tga", "h.jpg"):
        Image.fromarray(heights).save(name)
    run(TOOL, "h.tga", "--in-place")
    with Image.open("h.tga") as image:
        assert image.format == "TGA" and np.array_equal(image, read_png(derive(heights)))
    refused(TOOL, "h.jpg", "--in-place", saying="add -o")
    noise(8, 8).tofile("h.r16")
    refused(TOOL, "h.r16", "--in-place", "--scale", 1, saying="add -o")


def test_heights_that_are_lost_in_their_range_are_reported():
    Image.fromarray(noise(32, 32).astype(np.int32)).save("h.tif")
    refused(TOOL, "h.tif", "-o", "n.png", saying="whole numbers")
    assert "flat" not in run(TOOL, "h.tif", "-o", "n.png", "--height", 1000).stderr


def test_raw_terrain():
    heights = noise(33, 33)
    expected = Path(derive(heights, "--scale", 5)).read_bytes()
    for name in ("t.r16", "t.raw"):
        heights.tofile(name)
        assert run(TOOL, name, "-o", "-", "--scale", 5).stdout == expected
    piped = run(TOOL, "-", "--raw", "33x33", "-o", "-", "--scale", 5, input=heights.tobytes())
    assert piped.stdout == expected
    refused(TOOL, "t.r16", "-o", "x.png", saying="--scale")
    refused(TOOL, "t.r16", "-o", "x.png", "--scale", 1, "--raw", "33x32", saying="change --raw")
    refused(TOOL, "t.r16", "-o", "x.png", "--scale", 1, "--raw", "65536x65536", saying="too large")
    refused(TOOL, "t.r16", "-o", "x.png", "--scale", 1, "--height", 1, saying="says the same as")
    heights[1:].tofile("t.r16")
    refused(TOOL, "t.r16", "-o", "x.png", "--scale", 1, saying="--raw WxH")


@pytest.mark.parametrize("options", [[], ["--blur", 2.5]])
def test_terrain_far_from_zero_keeps_its_precision(options):
    hills = noise(40, 30) % 64 / 16
    low = normals(hills, "--scale", 1, *options)
    assert angles(normals(hills + 2**19, "--scale", 1, *options), low).max() < 2 * STEP_16


@pytest.mark.parametrize("options", [[], ["--kernel", "central"], ["--blur", 3]])
@pytest.mark.parametrize("mark", [np.nan, -np.inf, np.finfo(np.float32).min])
def test_holes_are_flat_and_leave_their_neighbours_alone(mark, options):
    x, y = grid(50, 40)
    hole = (np.hypot(x - 30, y - 20) < 6) | (x == 7) & (y == 9)
    found = normals(np.where(hole, mark, x / 2 - y / 4), "--scale", 1, *options)
    assert angles(found, from_slopes(0.5 * ~hole, -0.25 * ~hole)).max() < STEP_16


def gaussian(heights, sigma, edge):
    reach = int(6 * sigma) + 1
    bell = np.exp(-np.arange(-reach, reach + 1) ** 2 / (2 * sigma**2))
    for _ in "xy":
        heights = np.array([np.convolve(np.pad(row, reach, **PADDINGS[edge]), bell / bell.sum(),
                                        "valid") for row in heights]).T
    return heights


@pytest.mark.parametrize("edge", PADDINGS)
@pytest.mark.parametrize("sigma", [0.3, 1, 4.5, 30, 200])
def test_blur_is_a_gaussian(sigma, edge):
    heights = noise(83, 37)
    found = normals(heights, "--blur", sigma, "--edge", edge, "--scale", 4)
    assert angles(found, convolved(gaussian(heights / 65535 * 4, sigma, edge), edge=edge)).max() < 0.06


@pytest.mark.parametrize("size", [(90, 41), (1, 30), (2, 2)])
@pytest.mark.parametrize("options", [["--blur", 5], ["--blur", 1e9], ["--deband"]])
def test_filters_keep_a_ramp(size, options):
    x, y = grid(*size)
    found = normals((7 * x + 3 * y + 5).astype(np.uint16), "--scale", 6553.5, *options)
    assert angles(found, from_slopes(0.7 * (size[0] > 1), 0.3)).max() < STEP_16


def shallow_surface(seed):
    """Heights in 8-bit steps: a slope for even seeds, else a dome on level ground."""
    random = np.random.default_rng(seed)
    x, y = grid(300, 260)
    if seed % 2 == 0:
        slope, turn = 1 / random.uniform(3, 60), random.uniform(0, 2 * np.pi)
        return 128.3 + slope * ((x - 150) * np.cos(turn) + (y - 130) * np.sin(turn))
    radius = np.hypot(x - random.uniform(135, 165), y - 130) / random.uniform(80, 120)
    return 40 + random.uniform(8, 30) * np.maximum(1 - radius**2, 0) ** random.choice([1, 2])


@pytest.mark.parametrize("seed", range(12))
def test_deband_cuts_the_error_fivefold(seed):
    surface = shallow_surface(seed)
    stored, exact = np.round(surface).astype(np.uint8), convolved(surface / 2)
    banded = angles(normals(stored, "--scale", 127.5), exact).mean()
    assert angles(normals(stored, "--scale", 127.5, "--deband"), exact).mean() < banded / 5


@pytest.mark.parametrize("rise", [2, 5, 100])
def test_deband_leaves_a_step_as_it_is(rise):
    x, y = grid(90, 70)
    plateaus = (60 + rise * ((x + y / 3 > 60) | (np.hypot(x - 20, y - 30) < 9))).astype(np.uint8)
    sharp = normals(plateaus, "--scale", 100)
    assert angles(normals(plateaus, "--scale", 100, "--deband"), sharp).max() < 2 * STEP_16


def test_deband_moves_no_height_by_more_than_half_a_step():
    """Along one row, the one-sided difference at the border and the central ones give the heights."""
    walk = np.round(100 + np.cumsum(np.random.default_rng(3).normal(0, 0.4, 200))).astype(np.uint8)
    found = normals(walk[None], "--scale", 127.5, "--deband", "--edge", "clamp")[0]
    slopes = -2 * found[:, 0] / found[:, 2]
    heights = [0, slopes[0]]
    for slope in slopes[1:-1]:
        heights.append(heights[-2] + 2 * slope)
    assert 0.5 < np.ptp(heights - walk) <= 1


def test_deband_finds_8_bit_steps_in_deeper_files():
    stored = np.round(shallow_surface(1)).astype(np.uint8)
    expected = normals(stored, "--deband", "--scale", 100)
    for deeper in (stored.astype(np.uint16) * 257, stored / 255):
        assert angles(normals(deeper, "--deband", "--scale", 100), expected).max() < 2 * STEP_16


@pytest.mark.parametrize("options", [[], ["--deband", "--blur", 2]])
def test_same_bytes_for_any_threads_and_cpu(options, monkeypatch):
    write_png("h.png", np.tile(np.round(shallow_surface(3)).astype(np.uint8), (2, 2)))
    outputs = set()
    for threads, cpu in [(1, "baseline"), (3, "sse4"), (8, "avx2")]:
        monkeypatch.setenv("NMT_CPU", cpu)
        outputs.add(run(TOOL, "h.png", "-o", "-", "--bits", 16, "-j", threads, *options).stdout)
    assert len(outputs) == 1
