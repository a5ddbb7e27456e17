"""Under a KHR_texture_transform that turns or mirrors the map, a round bump shades as if unturned."""

import numpy as np
import pytest
from images import angles, encode, read_vectors, unit, write_png
from mapped_models import square
from rendering import Camera, floats
from tools import convert

SIDE = 64


def round_bump():
    centres = (np.arange(SIDE) + 0.5) / SIDE - 0.5
    x, y = np.meshgrid(centres, -centres)
    fall = 8 * np.exp(-60 * (x * x + y * y))
    return unit(np.dstack([x * fall, y * fall, np.ones_like(x)]))


def turned_square(degrees, scale):
    """The transform keeps the centre of the map at the centre of the square. Also returns its matrix."""
    angle = np.radians(degrees)
    matrix = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * scale
    model = square(write_png("bump.png", encode(round_bump(), 16)).name)
    model.use("KHR_texture_transform")
    model.json["materials"][0]["normalTexture"]["extensions"] = {"KHR_texture_transform": {
        "rotation": angle, "scale": scale, "offset": list(0.5 - matrix @ [0.5, 0.5])}}
    return model.save("turned.gltf"), matrix


TRANSFORMS = [(90, [1, 1]), (180, [1, 1]), (30, [1, 1]), (0, [-1, 1]), (90, [1, -1])]


@pytest.mark.parametrize("basis", ["mikktspace", "lengyel", "derivative"])
@pytest.mark.parametrize("degrees, scale", TRANSFORMS)
def test_preview(degrees, scale, basis):
    camera = Camera((0.5, 0.5, 0.5), (0.5, 0.5, 0), fov=90, size=(SIDE, SIDE))
    shown = floats(turned_square(degrees, scale)[0], "--show", "normal", "--basis", basis, *camera.options)
    assert angles(shown, round_bump()).max() < 0.3


@pytest.mark.parametrize("degrees, scale", TRANSFORMS)
def test_space_conversion(degrees, scale):
    """Each texel gets the normal of the place on the square that shows it."""
    model, matrix = turned_square(degrees, scale)
    convert("bump.png", "--mesh", model, "--from", "gl", "--to-space", "object", "--overlap", "first", "-o", "object.png")
    expected = round_bump()
    expected[..., :2] = (expected[..., :2] * [1, -1]) @ np.linalg.inv(matrix).T * [1, -1]
    middle = np.s_[12:-12, 12:-12]
    assert angles(read_vectors("object.png"), expected)[middle].max() < 0.01
    convert("object.png", "--mesh", model, "--from-space", "object", "--object-axes", "x,y,z", "-o", "back.png")
    assert angles(read_vectors("back.png"), round_bump())[middle].max() < 0.01
