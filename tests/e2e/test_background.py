"""Black, white and zero background stays background under every edit, and never bleeds in."""

import numpy as np
import pytest
from faults import check
from images import angles, bumps, decode, encode, read_png, read_vectors, write_png
from rendering import Camera, floats
from textures import level_vectors, parse
from tools import convert, reports

SIDE = 96
BACKGROUNDS = {"black": -1.0, "white": 1.0, "zero": 0.0}
TURN = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])


def bake(background, seed):
    """Bumps on a few boxes, and which texels those cover."""
    random = np.random.default_rng(seed)
    covered = np.zeros((SIDE, SIDE), bool)
    for top, left, height, width in zip(*random.integers(3, 50, (2, 3)), *random.integers(25, 43, (2, 3))):
        covered[top : top + height, left : left + width] = True
    return np.where(covered[..., None], bumps(SIDE, SIDE, seed), BACKGROUNDS[background]), covered


def is_background(vectors):
    return np.all(np.abs(vectors) > 0.99, axis=-1) | np.all(np.abs(vectors) < 0.01, axis=-1)


def cubic(inputs, outputs):
    """Keys's filter as a matrix, with mirrored edges."""
    at = np.arange(-inputs, 2 * inputs)
    ratio = inputs / outputs
    d = np.abs(at + 0.5 - (np.arange(outputs)[:, None] + 0.5) * ratio) / max(ratio, 1)
    weights = np.where(d < 1, 1 - d * d * (5 - 3 * d) / 2, np.where(d < 2, (1 - d) * (2 - d) ** 2 / 2, 0))
    before, inside, after = np.split(weights / weights.sum(1, keepdims=True), 3, axis=1)
    return before[:, ::-1] + inside + after[:, ::-1]


def resized(vectors, covered, width, height):
    masked = np.dstack([vectors, np.ones(covered.shape)]) * covered[..., None]
    sums = np.einsum("ay,yxc,bx->abc", cubic(SIDE, height), masked, cubic(SIDE, width), optimize=True)
    return sums[..., :3], sums[..., 3] >= 0.2


def with_detail(base):
    t, u = base + [0, 0, 1], bumps(SIDE, SIDE, 99) * [-1, -1, 1]
    return t * np.sum(t * u, axis=-1, keepdims=True) - u * t[..., 2:]


# From the vectors and the covered texels to those of the result.
EDITS = {
    "--flip x": lambda v, c: (v * [-1, 1, 1], c),
    "--flip xy": lambda v, c: (v * [-1, -1, 1], c),
    "--to dx": lambda v, c: (v * [1, -1, 1], c),
    "--axes y,-x,z": lambda v, c: (v[..., [1, 0, 2]] * [1, -1, 1], c),
    "--mirror h": lambda v, c: (v[:, ::-1] * [-1, 1, 1], c[:, ::-1]),
    "--mirror v": lambda v, c: (v[::-1] * [1, -1, 1], c[::-1]),
    "--rotate 90": lambda v, c: (np.rot90(v, -1)[..., [1, 0, 2]] * [1, -1, 1], np.rot90(c, -1)),
    "--rotate 180": lambda v, c: (v[::-1, ::-1] * [-1, -1, 1], c[::-1, ::-1]),
    "--rotate 270": lambda v, c: (np.rot90(v)[..., [1, 0, 2]] * [-1, 1, 1], np.rot90(c)),
    "--fix": lambda v, c: (v, c),
    "--normalize": lambda v, c: (v, c),
    "--strength 0.5": lambda v, c: (v * [0.5, 0.5, 1], c),
    "--flip x --strength 2": lambda v, c: (v * [-2, 2, 1], c),
    "--matrix 0.8,-0.6,0,0.6,0.8,0,0,0,1": lambda v, c: (v @ TURN.T, c),
    "--detail detail_normal_gl.png": lambda v, c: (with_detail(v), c),
    "--resize 48x48": lambda v, c: resized(v, c, 48, 48),
    "--resize 131x59": lambda v, c: resized(v, c, 131, 59),
    "--mirror h --resize 64x64": lambda v, c: resized(v[:, ::-1] * [-1, 1, 1], c[:, ::-1], 64, 64),
}


def assert_matches(result, expected, covered, degrees):
    assert np.array_equal(is_background(result), ~covered)
    assert angles(result[covered], expected[covered]).max() < degrees


def assert_accepted(path):
    (report,) = check(path)
    assert report["kind"] == "tangent"
    convert(path, "--fix", "--to", "dx", "--assume", "gl", "-o", "again.png")


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("background", BACKGROUNDS)
def test_every_edit(background, edit):
    seed = list(EDITS).index(edit)
    vectors, covered = bake(background, seed)
    bits = (8, 16)[seed % 2]
    samples = encode(vectors, bits)
    write_png("detail_normal_gl.png", encode(bumps(SIDE, SIDE, 99), 16))
    convert(write_png("in.png", samples), "--from", "gl", *edit.split(), "-o", "out.png")
    assert_matches(read_vectors("out.png"), *EDITS[edit](decode(samples), covered), 0.5 if bits == 8 else 0.01)
    assert_accepted(write_png("untagged.png", read_png("out.png")))


@pytest.mark.parametrize("edit", ["--normalize", "--resize 40x40", "--resize 200x200"])
@pytest.mark.parametrize("background", BACKGROUNDS)
def test_background_keeps_its_colour(background, edit):
    convert(write_png("in.png", encode(bake(background, 1)[0])), *edit.split(), "-o", "out.png")
    assert np.abs(read_vectors("out.png")[0, 0] - BACKGROUNDS[background]).max() < 0.01


@pytest.mark.parametrize("encoding", ["rg", "ag", "rgb-z01", "signed", "oct"])
@pytest.mark.parametrize("background", BACKGROUNDS)
def test_every_encoding(background, encoding):
    vectors, covered = bake(background, 2)
    path = "stored.exr" if encoding == "signed" else "stored.png"
    convert(write_png("in.png", encode(vectors, 16)), "--to-encoding", encoding, "-o", path)
    convert(path, "--from-encoding", encoding, "--flip", "x", "--normalize", "--to-encoding", "rgb",
            "--bits", "16", "-o", "out.png")
    if encoding == "oct" or (background == "zero" and encoding in ("rg", "ag")):
        vectors[~covered], covered = [0, 0, 1], np.ones_like(covered)
    assert_matches(read_vectors("out.png"), vectors * [-1, 1, 1], covered, 0.1)


@pytest.mark.parametrize("background", BACKGROUNDS)
def test_mips(background):
    vectors, covered = bake(background, 3)
    convert(write_png("in.png", encode(vectors, 16)), "--from", "gl", "--mirror", "h", "--codec", "raw", "-o", "out.dds")
    expected = resized(vectors[:, ::-1] * [-1, 1, 1], covered[:, ::-1], SIDE // 2, SIDE // 2)
    assert_matches(level_vectors(parse("out.dds"), 1), *expected, 0.01)


@pytest.mark.parametrize("background", ["white", "zero"])
def test_diff_and_preview_treat_it_as_black(background):
    vectors, covered = bake(background, 4)
    other = write_png("other.png", encode(vectors, 16))
    black = write_png("black.png", encode(bake("black", 4)[0], 16))
    (report,) = reports("normalmap-diff", black, other)
    assert (report["texels"], report["unmatched"], report["max"]) == (covered.sum(), 0, 0)
    for size in (30, 140):
        view = ["--from", "gl", "--show", "normal", *Camera((0, 0, 1), fov=90, size=(size, size)).options]
        assert np.array_equal(floats(other, *view), floats(black, *view))
