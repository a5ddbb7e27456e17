"""What bake-maps finds, against closed forms."""

import gltf
import numpy as np
import pytest
from baking import DENT_CENTRE, DENT_RADIUS, bake, bevelled_side, box, centres, patch, save, sheet, sphere
from images import angles, encode, unit, write_png

LEFT, RIGHT = (0, 0, 0.5, 1), (0.5, 0, 1, 1)
FLAT = np.array([0, 0, 1.0])


def tilted(slope):
    return unit(np.array([-slope, 0, 1]))


def ball_on_sheet(radius, height, size=64):
    """The normals of a ball over a sheet, seen from above, and the texels away from its outline."""
    x, y = (2 * axis - 1 for axis in centres(size))
    squared = (x**2 + y**2) / radius**2
    normals = np.dstack([x / radius, y / radius, np.sqrt(np.maximum(1 - squared, 0))])
    return np.where(squared[..., None] < 1, normals, FLAT), abs(squared - 1) > 0.15


def test_two_surfaces_closer_than_any_one_reach_allows():
    # The lower sheet's high mesh stands 0.3 above it on the right, and on the left another part is
    # only 0.1 above it.
    def ramp(u, v):
        x = 2 * u - 1
        return np.column_stack([x, 2 * v - 1, 0.3 * np.maximum(x, 0) ** 2]), np.column_stack([-0.6 * np.maximum(x, 0), 0 * x, 1 + 0 * x])

    def lid(height, slope, facing):
        def surface(u, v):
            positions, normals = sheet(height, slope, facing=facing)(u, v)
            return positions * [0.4, 1, 1] - [0.6, 0, 0], normals / [0.4, 1, 1]
        return surface

    save("low.glb", patch(sheet(), 2, uv_box=LEFT), [patch(lid(0.1, 0, -1), 1, uv_box=(0.5, 0, 1, 0.5)),
                                                     patch(lid(0.16, 0, 1), 1, uv_box=(0.5, 0.5, 1, 1))])
    save("high.glb", patch(ramp, 64), patch(lid(0.1, 0.02, -1), 3), patch(lid(0.16, 0.02, 1), 3))
    x = 4 * centres(64)[0][:, :32] - 1
    truth = unit(np.dstack([-0.6 * np.maximum(x, 0), 0 * x, 1 + 0 * x]))
    baked = bake()
    assert angles(baked["normal"][:, :32], truth).max() < 1
    assert angles(baked["normal"][:32, 32:], tilted(0.05)).max() < 0.1
    assert angles(baked["normal"][32:, 32:], tilted(-0.05)).max() < 0.1
    assert baked["missed"] == 0
    for reach in (0.05, 0.2, 0.35):
        assert angles(bake("--reach", reach)["normal"][:, :32], truth).max() > 2


@pytest.mark.parametrize("scale", [1, 0.001, 1000])
def test_a_floating_bolt_is_baked(scale):
    save("low.glb", patch(sheet(half=scale), 1))
    save("high.glb", patch(sheet(half=scale), 5), patch(sphere(0.25 * scale, (0, 0, 0.4 * scale)), 96))
    truth, clear = ball_on_sheet(0.25, 0.4)
    baked = bake("--samples", 1, maps="normal,height")
    assert angles(baked["normal"], truth)[clear].max() < 1
    heights = np.where(truth[..., 2] < 1, 0.4 + 0.25 * truth[..., 2], 0)
    assert abs((baked["height"] - 0.5) * baked["height_scale"] / scale - heights)[clear].max() < 0.002


@pytest.mark.parametrize("smooth", [False, True])
def test_a_box_has_no_gap_at_its_edges_and_no_skew_beside_them(smooth):
    low = box()
    for side in low if smooth else []:
        side["NORMAL"] = unit(side["POSITION"])
    save("low.glb", low)
    save("high.glb", box(0.12, 150))
    baked = bake("--samples", 1, maps="object,normal", size="384x256")
    x, y = (2 * axis - 1 for axis in centres(96))
    errors = angles(baked["object"][144:240, 16:112], bevelled_side(x, y, 0.12)[1])
    assert baked["missed"] == 0
    assert errors[np.hypot(x - DENT_CENTRE[0], y - DENT_CENTRE[1]) < DENT_RADIUS].max() < 1
    assert errors[np.minimum(abs(x), abs(y)) < 0.88].max() < 1
    assert errors.mean() < 0.2 and errors.max() < 8  # the corners have no one right answer


@pytest.mark.parametrize("names", [("a_low", "b_low", "a_high", "B_High.001"), ("a", "b", "c", "d")])
def test_parts_that_intersect(names):
    centre = (1.2, 0, 0)
    save("low.glb", **{names[0]: patch(sphere(), 32, uv_box=LEFT), names[1]: patch(sphere(1, centre), 32, uv_box=RIGHT)})
    save("high.glb", **{names[2]: patch(sphere(1.01), 96), names[3]: patch(sphere(1.01, centre), 96)})
    baked = bake(size=128, maps="normal,ao")
    errors = angles(baked["normal"], FLAT)
    assert baked["match"] == ("name" if "_" in names[0] else "all")
    # Without names, only the line where the two cross is in doubt.
    assert errors.max() < 1 if baked["match"] == "name" else (errors > 1).mean() < 0.02
    assert baked["ao"][64, 0] == 0 and baked["ao"][64, 32] == 1


def test_a_box_that_stands_on_a_floor_is_not_baked_into_it():
    def on_floor(sides):
        return [side | {"POSITION": 0.2 * side["POSITION"] + [0, 0, 0.2], "TEXCOORD_0": side["TEXCOORD_0"] / 2 + [0.5, 0]}
                for side in sides]

    save("low.glb", patch(sheet(), 1, uv_box=LEFT), on_floor(box()))
    save("high.glb", on_floor(box(0.12, 30)), patch(sheet(), 1))
    baked = bake(maps="height", size=128)
    assert baked["missed"] == 0
    assert abs((baked["height"][:, :64] - 0.5) * baked["height_scale"]).max() < 1e-4


def test_a_fixed_reach_takes_the_first_hit():
    save("low.glb", patch(sheet(), 1))
    save("high.glb", patch(sheet(0.1, 0.05), 2), patch(sheet(0.4, -0.05), 2))
    assert angles(bake("--reach", 0.3)["normal"], tilted(0.05)).max() < 0.01
    assert angles(bake("--reach", 0.5)["normal"], tilted(-0.05)).max() < 0.01


@pytest.mark.parametrize("cells", [1, 3])
def test_rays_start_on_a_cage_with_the_same_triangles_or_others(cells):
    save("low.glb", patch(sheet(), 1))
    save("high.glb", patch(sheet(0.1, 0.05), 2), patch(sheet(0.4, -0.05), 2))
    save("cage.glb", patch(sheet(0.38, 0.2), cells))
    normals = bake("--cage", "cage.glb")["normal"]
    assert angles(normals[:, :32], tilted(0.05)).max() < 0.01
    assert angles(normals[:, 37:], tilted(-0.05)).max() < 0.01


def test_samples_smooth_an_edge_without_moving_it():
    def half(side, slope):
        return lambda u, v: (sheet()(u, v)[0] + [side + 1 / 64, 0, 0], sheet(0, slope)(u, v)[1])

    save("low.glb", patch(sheet(), 1))
    save("high.glb", patch(half(-1.0, 0.5), 1), patch(half(1.0, -0.5), 1))
    for samples in (4, 16):
        normals = bake("--samples", samples)["normal"]
        assert angles(normals[:, 32], FLAT).max() < 0.01
        assert angles(normals[:, 31], tilted(0.5)).max() < 0.01


@pytest.mark.parametrize("samples", [1, 4])
def test_occlusion_and_bent_normals_beside_a_ball(samples):
    save("low.glb", patch(sheet(), 1))
    save("high.glb", patch(sheet(), 1), patch(sphere(0.4, (0, 0, 0.4)), 64))
    baked = bake("--samples", samples, "--reach", 0, maps="ao,bent")
    x, y = (2 * axis - 1 for axis in centres(64))
    to_ball = np.dstack([-x, -y, 0.4 + 0 * x])
    distance = np.linalg.norm(to_ball, axis=-1)
    errors = baked["ao"] - (1 - (0.4 / distance) ** 3)
    assert np.sqrt((errors**2).mean()) < 0.008 and abs(errors.mean()) < 0.002
    # The second moments of a cone of directions, along its axis and across it.
    cosine, axis = np.sqrt(1 - (0.4 / distance[..., None]) ** 2), unit(to_ball)
    along = (1 - cosine**3) / 3
    across = (1 - cosine - along) / 2
    bent = FLAT / 3 - across * FLAT - (along - across) * axis * axis[..., 2:]
    assert angles(baked["bent"], bent)[distance > 0.5].mean() < 1


def test_the_distance_limits_occlusion():
    save("low.glb", patch(sheet(), 1))
    save("high.glb", patch(sheet(), 1), patch(sheet(0.3, half=9, facing=-1), 1))
    assert abs(bake("--ao-distance", 0.5, "--rays", 256, maps="ao", size=16)["ao"] - 0.36).max() < 0.02


def test_thickness_of_a_slab():
    save("low.glb", patch(sheet(), 1))
    save("high.glb", patch(sheet(half=4), 1), patch(sheet(-0.2, half=4, facing=-1), 1))
    baked = bake("--ao-distance", 1, maps="thickness", size=16)
    assert baked["thickness_scale"] == 1
    assert abs(baked["thickness"] - (2 * 0.2 - 0.2**2)).max() < 0.01


def test_a_sphere_shows_no_seams_and_no_facets():
    save("low.glb", patch(sphere(2), 12, 8))
    save("high.glb", patch(sphere(2), 128))
    baked = bake(maps="ao,thickness,curvature,position,object")
    assert baked["ao"].min() == 1
    assert abs(baked["thickness"] * baked["thickness_scale"] / (4 / 3 * 2) - 1).max() < 0.02
    assert abs((baked["curvature"] - 0.5) * baked["curvature_scale"] * 2 - 1).max() < 0.02
    assert (baked["position_min"], baked["position_max"]) == ([-2] * 3, [2] * 3)
    assert angles(baked["position"] - 0.5, baked["object"]).max() < 0.1


def test_a_hollow_has_negative_curvature():
    save("low.glb", patch(sheet(half=0.3), 1))
    save("high.glb", patch(lambda u, v: (sphere(1, (0, 0, 1))(u, v)[0], -sphere()(u, v)[1]), 128))
    assert abs(bake("--curvature-scale", 4, maps="curvature")["curvature"] - 0.25).max() < 0.005


def test_a_coarse_mesh_does_not_shade_its_own_facets():
    save("low.glb", patch(sphere(), 12, 8))
    baked = bake(maps="ao,normal", high=None)
    assert baked["ao"].min() > 0.99 and angles(baked["normal"], FLAT).max() < 0.01


def test_transforms_textures_and_vertex_colours_of_the_high_mesh_count():
    write_png("n.png", encode(np.tile(tilted(0.5), (4, 4, 1)), 16))
    write_png("c.png", np.repeat(np.array([[[255, 188, 0], [0, 188, 255]]], np.uint8), 32, axis=1))
    model = gltf.Gltf()
    material = model.add_material("n.png", pbrMetallicRoughness={
        "baseColorTexture": {"index": model.add_texture("c.png")}, "baseColorFactor": [1, 1, 0.5, 1]})
    high = patch(sheet(half=0.5), 1) | {"COLOR_0": np.tile([0.25, 1, 1], (4, 1))}
    model.add_mesh(model.make_primitive(material=material, **high), scale=[2, 2, 2],
                   rotation=[0, 0, 0.5**0.5, 0.5**0.5], translation=[0, 0, 0.1])
    model.save("high.glb")
    save("low.glb", patch(sheet(), 1))
    baked = bake(maps="normal,color,height")
    assert angles(baked["normal"], unit(np.array([0, -0.5, 1]))).max() < 0.02
    assert np.allclose(baked["color"][48] * 255, [137, 188, 0], atol=1)
    assert np.allclose(baked["color"][16] * 255, [0, 188, 188], atol=1)
    assert np.allclose((baked["height"] - 0.5) * baked["height_scale"], 0.1, atol=1e-4)


def test_a_scan_without_normals_is_smoothed_and_keeps_its_colours():
    high = patch(sphere(), 48)
    with open("scan.ply", "w") as file:
        file.write(f"ply\nformat ascii 1.0\nelement vertex {49 * 49}\nproperty float x\nproperty float y\n"
                   "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
                   f"element face {2 * 48 * 48}\nproperty list uchar int vertex_indices\nend_header\n")
        np.savetxt(file, high["POSITION"], "%f %f %f 255 128 0")
        np.savetxt(file, high["indices"], "3 %d %d %d")
    save("low.glb", patch(sphere(), 24))
    baked = bake("--samples", 1, maps="normal,color", high="scan.ply")
    assert angles(baked["normal"], FLAT).mean() < 0.2
    assert np.allclose(baked["color"] * 255, [255, 128, 0], atol=1)
    assert angles(bake("--samples", 1, "--crease", 0, high="scan.ply")["normal"], FLAT).mean() > 1


def test_ids_do_not_mix_and_misses_are_counted():
    def strip(left):
        return patch(lambda u, v: (sheet()(u / 4, v)[0] + [left, 0, 0], sheet()(u, v)[1]), 1)

    save("low.glb", patch(sheet(), 1))
    save("high.glb", strip(0), strip(0.49), strip(0.5), strip(1))
    baked = bake(maps="id,mask,normal")
    assert baked["missed"] == 0.25 and "25.0% of the texels" in baked["warnings"][0]
    assert (baked["mask"][:, :48] == 1).all() and (baked["mask"][:, 48:] == 0).all()
    assert 3 <= len(np.unique(baked["id"].reshape(-1, 3), axis=0)) <= 4
    assert angles(baked["normal"], FLAT).max() < 0.01
