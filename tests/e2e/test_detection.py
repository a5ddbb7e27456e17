"""What the pixels alone say that an image is, on surfaces whose normals are known."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from faults import check, codes, green_reversed, with_gamma
from images import angles, bumps, decode, encode, read_png, unit, write_png
from tools import convert

TRUTH = bumps()
GOOD = encode(TRUTH)
X, Y = GOOD[..., 0], GOOD[..., 1]


def clouds(seed, size=128, blur=3.0):
    """Smooth noise with a mean of 0 and a deviation of 1."""
    f = np.fft.fftfreq(size)
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(size, size)))
    noise = np.fft.ifft2(spectrum * np.exp(-2 * (np.pi * blur) ** 2 * (f[:, None] ** 2 + f**2))).real
    return (noise - noise.mean()) / noise.std()


def channels(*planes):
    return np.dstack(np.broadcast_arrays(*planes)).round().clip(0, 255).astype(np.uint8)


def surface(gl_heights=0, dx_heights=0):
    """The normals of the sum of two height maps, with the second one's green reversed."""
    gl_heights, dx_heights = np.broadcast_arrays(gl_heights, dx_heights)
    down, across = np.gradient(gl_heights - dx_heights)[0], np.gradient(gl_heights + dx_heights)[1]
    return unit(np.dstack([-across, down, np.ones_like(down)]))


def grades(images):
    """For each image: "sure" if a folder's check takes it for a normal map under any name,
    "possible" if it does so only when the name says normal, and else "no"."""
    for name, samples in images.items():
        write_png(f"all/{name}.png", samples), write_png(f"all/{name}_normal.png", samples)
    taken = {Path(report["file"]).stem for report in check("all") if report["role"] == "normal"}
    return {
        name: "sure" if name in taken else "possible" if f"{name}_normal" in taken else "no"
        for name in images
    }


def numbered(*images):
    return {f"i{i}": samples for i, samples in enumerate(images)}


def one(samples, name="map.png"):
    return check(write_png(name, samples))[0]


def fixed(name="map.png", *options):
    convert(name, "--fix", "-o", "out.png", *options)
    return decode(read_png("out.png")[..., :3])


READINGS = {
    "rgb": lambda s: s,
    "encoded": lambda s: with_gamma(s, "srgb-encoded"),
    "decoded": lambda s: with_gamma(s, "srgb-decoded"),
    "full": lambda s: channels(s[..., 0], s[..., 1], 255),
    "rg": lambda s: channels(s[..., 0], s[..., 1], 0),
    "ag": lambda s: channels(255, s[..., 1], 0, s[..., 0]),
    "ra": lambda s: s[..., [0, 0, 0, 1]],
    "z01": lambda s: channels(s[..., 0], s[..., 1], 2.0 * s[..., 2] - 255),
}


def test_a_surface_is_sure_in_every_reading():
    images = {name: stored(GOOD) for name, stored in READINGS.items()}
    assert grades(images) == dict.fromkeys(images, "sure")


@pytest.mark.parametrize("seed", range(4))
def test_a_reading_that_needs_a_repair_is_sure_only_of_a_surface(seed):
    """These are flow maps, packed maps and tinted albedos, as far as anyone can tell."""
    unrelated = encode(unit(np.dstack([clouds(seed), clouds(seed + 9), np.full((128, 128), 4)])))
    images = {name: stored(unrelated) for name, stored in READINGS.items()}
    assert grades(images) == dict.fromkeys(images, "possible") | {"rgb": "sure"}


def test_a_river_is_not_taken_for_a_swapped_map():
    """Water flows along contour lines, which are the slopes turned by a right angle."""
    assert grades({"river": channels(Y, 255 - X, 0)}) == {"river": "possible"}


def test_doubtful_maps_are_possible():
    small = encode(bumps(16, 16) * 0.6)
    faint = encode(unit(bumps(16, 16) * [0.02, 0.02, 1]) * 0.6)
    plane = encode(unit(TRUTH * 0 + [0.5, 0.1, 1]))
    only_luma = channels(*(c + 5 * clouds(1) for c in (128, 128, 250)))
    speck = np.zeros_like(GOOD)
    speck[60:63, 60:63] = encode(unit(TRUTH[:3, :3] * [0.1, 0.1, 1]) * 0.9)
    assert "no" not in grades(numbered(small, faint, plane, only_luma, speck)).values()


def test_colours_and_greys_are_not_normal_maps_whatever_their_names():
    shade = 1 + 0.15 * clouds(1)
    colours = [(120, 120, 120), (180, 180, 180), (150, 100, 60), (215, 200, 180), (60, 110, 40)]
    images = [channels(*(c * light for c in colour)) for colour in colours for light in (shade, shade * 0 + 1)]
    assert set(grades(numbered(*images)).values()) == {"no"}


def test_colours_that_lie_on_the_sphere_by_chance_are_not_sure():
    down, across = np.mgrid[:128, :128]
    diamond = (abs(down - 64) + abs(across - 64) < 70)[..., None]
    sprite = np.where(diamond, np.uint8([80, 148, 232]), np.uint8([222, 104, 104]))
    glow = channels(*((clouds(2) > 1) * (1 + 0.05 * clouds(3)) * c for c in (240, 100, 30)))
    fur = channels(*(np.where(clouds(4) > 0, a, b) + 3 * clouds(5) for a, b in [(215, 70), (135, 50), (40, 35)]))
    directions = encode(unit(np.random.default_rng(1).normal(size=(64, 64, 3))))
    blend = channels(128 + 30 * clouds(6), 128 - 30 * clouds(6), 250 - 12 * clouds(6))
    grain = channels(*(c + 4 * clouds(c + i) for i, c in enumerate((128, 128, 255))))
    assert "sure" not in grades(numbered(sprite, glow, fur, directions, blend, grain)).values()


@pytest.mark.parametrize("samples", [GOOD, READINGS["encoded"](GOOD), GOOD[..., [1, 0, 2]]])
def test_no_background_changes_the_verdict(samples):
    fields = ("role", "kind", "convention", "encoding", "gamma")
    corners = [(r, g, b) for r in (0, 255) for g in (0, 255) for b in (0, 255)]
    for i, colour in enumerate(corners + [(128, 128, 128)] * int(samples[..., 0].mean() < 150)):
        image = np.full((300, 400, 3), colour, np.uint8)
        image[101:229, 35:163] = samples
        write_png(f"all/{i}.png", image)
    alone = one(samples)
    for report in check("all"):
        assert [report[f] for f in fields] == [alone[f] for f in fields], report["file"]
        assert ("swapped-xy" in codes(report)) == ("swapped-xy" in codes(alone))


def test_a_jpeg_with_a_black_background_is_in_tangent_space():
    image = np.zeros((256, 256, 3), np.uint8)
    image[61:125, 35:99] = encode(unit(bumps(64, 64) * [0.1, 0.1, 1]))
    Image.fromarray(image).save("a_normal.jpg", quality=75)
    assert check("a_normal.jpg")[0]["kind"] == "tangent"


def test_edges_that_overhang_do_not_make_an_object_space_map():
    across, down = np.meshgrid(*[np.arange(128) % 32 - 15.5] * 2)
    radius = np.hypot(across, down)
    tilt = np.where(radius < 13, radius / 13 * 2.2, 0)
    studs = np.dstack([np.sin(tilt) * across / radius, -np.sin(tilt) * down / radius, np.cos(tilt)])
    assert one(encode(studs))["kind"] == "tangent"


@pytest.mark.parametrize("convention", ["gl", "dx"])
@pytest.mark.parametrize("seed", range(3))
def test_exchanged_x_and_y_are_found_and_put_back(seed, convention):
    truth = bumps(seed=seed) * [1, 1 if convention == "gl" else -1, 1]
    report = one(encode(truth)[..., [1, 0, 2]])
    assert (report["convention"], codes(report)) == (convention, ["swapped-xy"])
    assert angles(fixed(), truth).max() < 1


def test_surfaces_that_fit_in_either_order_are_not_swapped():
    down, across = np.mgrid[:128, :128] - 63.5
    bowl, saddle = (across**2 + down**2) / 200, across * down / 100
    ribs, twill = 2 * np.sin(across / 5), 2 * np.sin((across + down) / 5)
    for i, heights in enumerate([bowl, saddle, ribs, twill, ribs + ribs.T]):
        write_png(f"all/{i}_normal.png", encode(surface(heights)))
    assert [codes(report) for report in check("all")] == [[]] * 5


@pytest.mark.parametrize(
    ("encoding", "samples"),
    [("ra", channels(X, X, X, Y)), ("ra", channels(X, Y)), ("ag", channels(Y, Y, Y, X)), ("ag", channels(Y, X))],
)
def test_the_curl_tells_which_of_x_and_y_is_in_alpha(encoding, samples):
    report = one(samples)
    assert (report["encoding"], report["convention"]) == (encoding, "gl")
    assert angles(fixed(), TRUTH).mean() < 0.3


def test_ra_is_written_and_flipped_exactly():
    convert(write_png("map.png", GOOD), "--to-encoding", "ra", "-o", "ra.png")
    assert np.array_equal(read_png("ra.png"), channels(X, X, X, Y))
    convert("ra.png", "--flip", "x", "--to-encoding", "ra", "-o", "x.png")
    assert np.array_equal(read_png("x.png"), channels(*[255 - X] * 3, Y))
    convert("ra.png", "--to", "dx", "--to-encoding", "ra", "-o", "y.png")
    assert np.array_equal(read_png("y.png"), channels(X, X, X, 255 - Y))


@pytest.mark.parametrize(
    "blue",
    [255 - 90 * np.maximum(clouds(1), 0), 200 + 25 * clouds(2), 110 + 40 * clouds(3)],
    ids=["occlusion", "gloss", "roughness"],
)
def test_other_data_in_blue_leaves_x_and_y_alone(blue):
    report = one(channels(X, Y, blue))
    assert (report["convention"], codes(report)) == ("gl", ["data-in-blue"])
    assert angles(fixed("map.png", "--allow-loss"), TRUTH).mean() < 0.3


def test_short_vectors_constant_blue_and_jpeg_are_not_data_in_blue():
    for i, length in enumerate([0.5, 0.75 + 0.1 * clouds(1), 0.65 + 0.12 * clouds(2, blur=1)]):
        write_png(f"all/short{i}.png", encode(TRUTH * np.clip(np.atleast_3d(length), 0.3, 1)))
    write_png("all/full.png", channels(X, Y, 255))
    Image.fromarray(GOOD).save("all/lossy.jpg", quality=30)
    assert {(r["role"], r["encoding"]) for r in check("all")} == {("normal", "rgb")}


def grooves(size):
    down, across = np.mgrid[:size, :size] - size / 2
    distances = np.hypot(across, down) - 0.3 * size, (across + down) * 0.7, down - 0.1 * size * np.sin(12 * across / size)
    return [-3 * np.exp(-((distance / 3) ** 2)) for distance in distances]


@pytest.mark.parametrize("size", [256, 512])
@pytest.mark.parametrize("grain", [0.03, 0.07])
def test_a_bold_groove_on_faint_grain_of_the_other_convention_is_mixed(size, grain):
    for i, groove in enumerate(grooves(size)):
        samples = encode(surface(groove, grain * clouds(i, size, 1.5)))
        write_png(f"all/{i}a.png", samples), write_png(f"all/{i}b.png", green_reversed(samples))
    for report in check("all"):
        assert (report["convention"], codes(report)) == ("unknown", ["mixed-conventions"])


def test_grain_that_nobody_can_see_does_not_count():
    samples = encode(surface(grooves(256)[0], 0.008 * clouds(1, 256, 1.5)), 16)
    report = one(samples)
    assert (report["convention"], codes(report)) == ("gl", [])


@pytest.mark.parametrize("seed", range(3))
def test_streaks_of_padding_do_not_make_a_map_mixed(seed):
    down, across = np.mgrid[:256, :256] - 128
    random = np.random.default_rng(seed)
    edge = unit(np.column_stack([random.normal(0, 0.4, (256, 2)), np.ones(256)]))
    streaks = edge[np.where(down * across > 0, down - across, down + across) // 3 % 256]
    island = (abs(down) + abs(across) < 130)[..., None]
    report = one(encode(np.where(island, surface(0.25 * clouds(seed, 256, 2)), streaks)))
    assert report["convention"] == "gl" and "mixed-conventions" not in codes(report)
