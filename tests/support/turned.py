"""Models whose normal texture has a KHR_texture_transform."""

import numpy as np

import gltf
from images import encode, unit, write_png

CLAMP = 33071
TRANSFORMS = {
    "quarter turn": {"rotation": np.pi / 2},
    "half turn": {"rotation": np.pi},
    "slanted": {"rotation": 0.6},
    "mirrored in u": {"scale": [-1, 1]},
    "mirrored in v": {"scale": [1, -1]},
    "mirrored and slanted": {"rotation": -2, "scale": [-1, 1]},
}


def matrix(transform):
    c, s = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    return np.array([[c, s], [-s, c]]) * transform.get("scale", [1, 1])


def round_bump(size):
    """The normals of a bump in the middle of a square, with Y up."""
    y, x = np.mgrid[1:-1:(2 * size + 1) * 1j, -1:1:(2 * size + 1) * 1j][:, 1::2, 1::2]
    slope = 8 * np.maximum(1 - (x * x + y * y) / 0.8**2, 0) ** 2 / 3
    return unit(np.dstack([slope * x, slope * y, np.ones_like(x)]))


def model(transform, **attributes):
    """The unit square, with round_bump() transformed about its middle."""
    result = gltf.single(**gltf.grid(2, 2), **attributes, material=0)
    result.add_material(normal=write_png("bump.png", encode(round_bump(128))).read_bytes())
    result.json["textures"][0]["sampler"] = result.add("samplers", {"wrapS": CLAMP, "wrapT": CLAMP})
    centred = {**transform, "offset": (0.5 - matrix(transform) @ [0.5, 0.5]).tolist()}
    result.json["materials"][0]["normalTexture"]["extensions"] = {"KHR_texture_transform": centred}
    result.use("KHR_texture_transform")
    return result
