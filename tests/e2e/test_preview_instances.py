"""Millions of instanced triangles are culled before they are kept, which must not show."""

import gltf
import numpy as np
import pytest
from images import bumps, encode, write_png
from rendering import picture

PLACES = [[0, 0, 0], [0.5, 0.3, 0.4], [-0.6, 0.5, -0.3]]


def instances(rounds):
    """Each round draws over the last. Triangles share no vertices, so there are many of those too."""
    mesh = gltf.grid(32, 32, bump=0.2)
    corners = mesh.pop("indices").ravel()
    model = gltf.single(**{name: values[corners] for name, values in mesh.items()})
    places = PLACES[:2] * rounds + PLACES[2:]
    model.json["nodes"] = [{"mesh": 0, "translation": place} for place in places]
    model.json["scenes"][0]["nodes"] = list(range(len(places)))
    return model.save(f"{rounds}.glb")


@pytest.mark.parametrize("shadow", ["map", "planar"])
def test_repeated_instances_give_the_same_picture(shadow):
    write_png("n.png", encode(bumps(8, 8)))
    options = ["n.png", "--from", "gl", "--size", "48x48", "--shadow", shadow, "--eye", "1,2,4", "--light", "-3,6,4"]
    few = picture(*options, "--mesh", instances(1))
    assert np.array_equal(picture(*options, "--mesh", instances(520)), few) and few.std() > 20
