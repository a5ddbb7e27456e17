"""Which face a texel takes: overlap, wrapping, tiles, chosen faces, thin islands and padding."""

import gltf
import numpy as np
import pytest
from images import angles, bumps, encode, read_png, read_vectors, unit, write_png
from mapped_models import flipped
from rendering import floats
from spaces import Texels, eroded, joined, mesh_of
from tools import FIXTURES, convert, refused

TOOL = "normalmap-convert"
OVERLAP = FIXTURES / "mirrored_overlap"
TO_OBJECT = ["--to-space", "object", "--from", "gl"]
CLAMP_TO_EDGE, MIRRORED_REPEAT = 33071, 33648
FLAT, RIGHT, UP, LEFT = np.array([[0, 0, 1], [0.6, 0, 0.8], [0, 0.6, 0.8], [-0.6, 0, 0.8]])


def patch(left, top, right, bottom, normal=FLAT):
    """A quad on this part of the map, with one normal."""
    mesh = gltf.grid()
    mesh["TEXCOORD_0"] = mesh["TEXCOORD_0"] * [right - left, bottom - top] + [left, top]
    return dict(mesh, NORMAL=np.tile(normal, (4, 1)).astype(float))


def flat_map(name="in.png", size=64):
    return write_png(name, encode(np.tile(FLAT, (size, size, 1)), 16))


def normals_of(model, *options, size=64):
    """The mesh's normals on each texel: what a flat map becomes in object space."""
    model = gltf.single(**model) if isinstance(model, dict) else model
    convert(flat_map(size=size), "--mesh", model.save("mesh.glb"), *TO_OBJECT, *options, "-o", "out.png")
    return read_vectors("out.png")


def is_all(vectors, wanted):
    return angles(vectors, wanted).max() < 0.01


def is_black(vectors):
    return (vectors == -1).all(-1)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("axes", ["x,y,z", "auto"])
def test_a_mirrored_mesh_takes_the_baked_half(side, axes):
    mesh = mesh_of(gltf.read(OVERLAP / "mesh_tangents.glb"))
    half = mesh["indices"][side * mesh["POSITION"][mesh["indices"], 0].mean(1) > 0]
    texels, detail = Texels(dict(mesh, indices=half), 256), read_vectors(OVERLAP / "tangent.png")
    write_png("object.png", encode(texels.shade(detail), 16))
    convert("object.png", "--mesh", OVERLAP / "mesh_tangents.glb", "--from-space", "object",
            "--object-axes", axes, "-o", "out.png")
    assert angles(read_vectors("out.png"), detail)[eroded(texels.covered)].max() < 0.05


def test_stacked_faces_each_take_the_texels_that_they_were_baked_on():
    gltf.single(**joined(patch(0, 0, 1, 1, RIGHT), patch(0, 0, 1, 1, LEFT))).save("mesh.glb")
    baked = np.where(np.arange(64)[:, None, None] < 10, RIGHT, np.tile(LEFT, (64, 64, 1)))
    convert(write_png("object.png", encode(baked, 16)), "--mesh", "mesh.glb", "--from-space", "object",
            "--object-axes", "x,y,z", "-o", "out.png")
    assert is_all(read_vectors("out.png"), FLAT)


def test_mirrored_halves_have_no_object_map_but_can_change_basis():
    arguments = [OVERLAP / "tangent.png", "--mesh", OVERLAP / "mesh_tangents.glb", "-o", "out.png"]
    refused(TOOL, *arguments, "--to-space", "object", saying="--overlap first")
    convert(*arguments, "--to-basis", "lengyel:orthonormal")


def test_overlap_is_refused_only_where_faces_disagree():
    whole = patch(0, 0, 1, 1, RIGHT)
    assert is_all(normals_of(joined(whole, whole)), RIGHT)
    assert is_all(normals_of(joined(whole, patch(0, 0, 1 / 16, 1 / 16, UP))), RIGHT)
    disputed = joined(whole, patch(0, 0, 1 / 8, 1 / 16, UP))
    assert is_all(normals_of(disputed, "--overlap", "first"), RIGHT)
    refused(TOOL, "in.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "no.png", saying="on 0.8%")


def test_faces_inside_come_before_faces_that_wrap():
    ours = normals_of(joined(patch(1, 0, 2, 1, UP), patch(0, 0, 0.5, 1, RIGHT)))
    assert is_all(ours[:, :32], RIGHT) and is_all(ours[:, 32:], UP)


@pytest.mark.parametrize("shift", [(0.5, 0), (-0.25, 0.75), (0, -1), (7, 300)])
def test_uvs_repeat(shift):
    mesh = gltf.grid(4, 4, bump=0.3)
    wanted = np.roll(normals_of(mesh), [int(64 * shift[1]), int(64 * shift[0])], axis=(0, 1))
    assert is_all(normals_of(dict(mesh, TEXCOORD_0=mesh["TEXCOORD_0"] + shift)), wanted)


@pytest.mark.parametrize("tiles", [1e3, 1e6, 1e30])
def test_hugely_tiled_uvs(tiles):
    assert is_all(normals_of(patch(-tiles, -tiles, tiles, tiles, UP)), UP)
    strip = normals_of(patch(-tiles, 0, tiles, 0.25, UP), "--padding", "0")
    assert is_all(strip[:16], UP) and is_black(strip[16:]).all()


def test_a_stack_too_deep_to_compare_is_refused():
    deep = patch(0, 0, 1, 1, UP)
    deep["indices"] = np.tile(deep["indices"], (3000, 1))
    assert is_all(normals_of(deep, "--overlap", "first", size=1024), UP)
    refused(TOOL, "in.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "no.png", saying="too many faces")


def scene(*parts):
    """Each part is an object's name, a material's name and a mesh."""
    model, materials = gltf.Gltf(), {}
    for name, material, mesh in parts:
        if material not in materials:
            materials[material] = model.add_material(name=material)
        model.add_mesh(model.make_primitive(material=materials[material], **mesh), name=name)
    return model


def test_materials_on_the_same_texels_must_be_chosen():
    model = scene(("a", "bark", patch(0, 0, 0.5, 1, RIGHT)), ("b", "leaf", patch(0, 0, 1, 1, UP)))
    assert is_all(normals_of(model, "--material", "leaf"), UP)
    assert is_all(normals_of(model, "--object", "b"), UP)
    assert is_all(normals_of(model, "--material", "bark")[:, :48], RIGHT)
    refused(TOOL, "in.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "no.png", saying="bark, leaf")


@pytest.mark.parametrize("other_material", ["wood", "iron"])
def test_padding_keeps_out_of_faces_that_share_the_map(other_material):
    model = scene(("door", "wood", patch(0, 0, 0.5, 1)), ("lock", other_material, patch(0.625, 0, 1, 1)))
    assert not is_black(normals_of(model)).any()
    source = encode(bumps(64, 64), 16)
    convert(write_png("in.png", source), "--mesh", "mesh.glb", "--from", "gl", "--object", "door",
            "--to-basis", "lengyel", "-o", "out.png")
    ours = read_png("out.png")
    assert (ours[:, 32:40] == ours[:, 31:32]).all() and (ours[:, 40:] == source[:, 40:]).all()


def test_instances_matter_in_world_space_alone():
    model = gltf.single(**patch(0, 0, 1, 1, UP))
    model.json["scenes"][0]["nodes"].append(model.add("nodes", {"mesh": 0, "rotation": [0, 1, 0, 0]}))
    assert is_all(normals_of(model), UP)
    refused(TOOL, "in.png", "--mesh", "mesh.glb", "--to-space", "world", "-o", "no.png",
            saying="disagree")


def test_uv_sets_and_texture_transforms():
    model = gltf.Gltf()
    material = model.add_material(normal="in.png")
    model.use("KHR_texture_transform")
    model.json["materials"][material]["normalTexture"].update(
        texCoord=1, extensions={"KHR_texture_transform": {"offset": [0.5, 0], "scale": [0.5, 1]}})
    model.add_mesh(model.make_primitive(material=material, **patch(0, 0, 1, 1),
                                        TEXCOORD_1=patch(0, 0, 1, 0.25)["TEXCOORD_0"]))
    covered = ~is_black(normals_of(model, "--padding", "0"))
    assert covered[:16, 32:].all() and covered.sum() == 16 * 32
    assert not is_black(normals_of(model, "--padding", "0", "--uv-set", "0"))[:, 32:].any()


def test_udim_tiles_together_and_alone():
    normals = {1001: RIGHT, 1002: UP, 1011: LEFT}
    gltf.single(**joined(patch(0, 0, 0.25, 1, RIGHT), patch(1, 0, 2, 1, UP),
                         patch(0, -1, 1, 0, LEFT))).save("mesh.glb")
    for tile in normals:
        flat_map(f"in.{tile}.png", 128 if tile == 1002 else 64)
    convert("in.<UDIM>.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "out.<UDIM>.png")
    for tile, normal in normals.items():
        together = read_vectors(f"out.{tile}.png")
        assert is_all(together[:, :32], normal)
        assert is_black(together[:, 32:]).all() == (tile == 1001)
        done = convert(f"in.{tile}.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "alone.png")
        assert f"tile {tile}" in done.stderr and (read_vectors("alone.png") == together).all()
    flat_map("in.1005.png")
    refused(TOOL, "in.<UDIM>.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "no.<UDIM>.png",
            saying="no face lies in tile 1005")


def test_a_size_in_the_name_is_no_tile():
    gltf.single(**joined(patch(0, 0, 1, 1, RIGHT), patch(3, -2, 4, -1, UP))).save("mesh.glb")
    convert(flat_map("rock_1024.png"), "--mesh", "mesh.glb", *TO_OBJECT, "-o", "out.png")
    assert is_all(read_vectors("out.png"), RIGHT)


def test_islands_thinner_than_a_texel_get_their_own_values():
    hair, speck = np.array([40.1, 8, 40.3, 56]) / 64, np.array([50.1, 20.1, 50.3, 20.2]) / 64
    ours = normals_of(joined(patch(0, 0, 0.5, 1), patch(*hair, RIGHT), patch(*speck, UP)))
    assert is_all(ours[8:56, 38:43], RIGHT) and is_all(ours[19:22, 49:52], UP)
    assert is_all(ours[:, :34], FLAT)


@pytest.mark.parametrize("padding, size", [(0, 64), (1, 64), (5, 65), (None, 130), (70, 200), ("all", 300)])
@pytest.mark.parametrize("seed", range(3))
def test_padding_comes_from_the_nearest_covered_texel(padding, size, seed):
    random = np.random.default_rng(seed)
    corners = random.random((4, 1, 2)) * 0.8 + [[0, 0], [0.2, 0.05], [0.08, 0.19]]
    mesh = {"POSITION": random.random((12, 3)), "NORMAL": unit(random.normal(FLAT, 0.4, (12, 3))),
            "TEXCOORD_0": corners.reshape(-1, 2), "indices": np.arange(12).reshape(-1, 3)}
    covered = ~is_black(normals_of(mesh, "--overlap", "first", "--padding", "0", size=size))
    assert (covered & ~Texels(mesh, size).covered).sum() < 20
    options = [] if padding is None else ["--padding", padding]
    ours = normals_of(mesh, "--overlap", "first", *options, size=size)
    rim, reach = np.argwhere(covered & ~eroded(covered)), {None: 16, "all": 1e6}.get(padding, padding)
    for y in range(seed, size, 1 + size // 100 * 2):
        xs = np.flatnonzero(~covered[y])
        squares = (rim[:, 0] - y) ** 2 + (rim[:, 1] - xs[:, None]) ** 2
        nearest = squares.min(1, keepdims=True)
        matches = (ours[y, xs, None] == ours[tuple(rim.T)]).all(-1) & (squares == nearest)
        assert np.where(nearest[:, 0] <= reach**2, matches.any(1), is_black(ours[y, xs])).all()


def test_beyond_the_padding_a_new_tangent_map_is_flat():
    gltf.single(**patch(0, 0, 0.25, 1)).save("mesh.glb")
    baked = np.tile(UP, (64, 64, 1))
    baked[:, 15:] = -1  # the baker missed the island's last column
    convert(write_png("object.png", encode(baked, 16)), "--mesh", "mesh.glb", "--from-space", "object",
            "--object-axes", "x,y,z", "-o", "out.png")
    ours = read_vectors("out.png")
    assert is_all(ours[:, :31], UP) and is_all(ours[:, 31:], FLAT)


def test_meshes_that_cover_nothing_are_refused():
    bare = {name: values for name, values in gltf.grid().items() if name != "TEXCOORD_0"}
    for mesh, words in (bare, "no UVs"), (patch(0.5, 0.5, 0.5, 0.5), "no area"):
        refused(TOOL, flat_map(), "--mesh", gltf.single(**mesh).save("mesh.glb"), *TO_OBJECT,
                "-o", "out.png", saying=words)


def sampled(mesh, **sampler):
    model = gltf.single(**mesh, material=0)
    model.add_material(normal="in.png")
    model.json["textures"][0]["sampler"] = model.add("samplers", sampler)
    return model


@pytest.mark.parametrize("axis, key", enumerate(["wrapS", "wrapT"]))
@pytest.mark.parametrize("tile", [-1, 1, 2])
def test_mirrored_repeat_reverses_every_other_tile(axis, key, tile):
    mesh = gltf.grid(4, 4, bump=0.3)
    mesh["TEXCOORD_0"] = mesh["TEXCOORD_0"] * 0.5 + 0.375
    plain = normals_of(mesh, "--padding", "0")
    wanted = np.flip(plain, 1 - axis) if tile % 2 else plain
    moved = dict(mesh, TEXCOORD_0=mesh["TEXCOORD_0"] + tile * np.eye(2)[axis])
    for faces in [moved, joined(patch(0, 0, 1 / 16, 1 / 16), moved)]:
        ours = normals_of(sampled(faces, **{key: MIRRORED_REPEAT}), "--padding", "0")
        assert is_all(ours[4:], wanted[4:])


def test_nothing_wraps_along_a_clamped_axis():
    ours = normals_of(sampled(patch(0.5, 0.5, 1.25, 1.25, UP), wrapS=CLAMP_TO_EDGE), "--padding", "0")
    assert is_all(ours[32:, 32:], UP) and is_all(ours[:16, 32:], UP) and is_black(ours[:, :32]).all()


def test_udim_tiles_are_never_mirrored():
    model = sampled(patch(1, 0, 1.5, 1, UP), wrapS=MIRRORED_REPEAT)
    convert(flat_map("in.1002.png"), "--mesh", model.save("mesh.glb"), *TO_OBJECT, "-o", "out.png")
    assert is_all(read_vectors("out.png")[:, :32], UP)


@pytest.mark.parametrize("mode", [MIRRORED_REPEAT, CLAMP_TO_EDGE])
def test_the_preview_wraps_a_named_map_as_the_models_own(mode):
    write_png("in.png", encode(bumps(32, 32), 16))
    mesh = sampled(patch(-1, -1, 2, 2), wrapS=mode, wrapT=mode).save("mesh.glb")
    options = ["--mesh", mesh, "--from", "gl", "--show", "normal", "--size", "64x64"]
    assert np.array_equal(floats("in.png", *options), floats(*options))


@pytest.mark.parametrize("welded", [True, False])
@pytest.mark.parametrize("cells", [1, 6, 7, 360])
@pytest.mark.parametrize("low", [0, -1, 5])
def test_a_map_that_tiles_a_curved_surface_has_no_object_map(low, cells, welded):
    def tiled(bump):
        mesh = gltf.grid(cells, 1, bump=bump)
        mesh["TEXCOORD_0"] = mesh["TEXCOORD_0"] * [3, 1] + [low, 0]
        corners = mesh["indices"].ravel()
        return mesh if welded else {name: mesh[name][corners] for name in mesh if name != "indices"}

    assert is_all(normals_of(tiled(0)), FLAT)
    normals_of(tiled(0.3), "--overlap", "first")
    refused(TOOL, "in.png", "--mesh", "mesh.glb", *TO_OBJECT, "-o", "no.png", saying="as the map repeats")
    convert("out.png", "--mesh", "mesh.glb", "--from-space", "object", "--object-axes", "x,y,z", "-o", "back.png")


def test_a_stack_is_refused_before_the_whole_map_is_converted():
    gltf.single(**joined(patch(0, 0, 1, 1, RIGHT), patch(0, 0, 1, 1, UP))).save("mesh.glb")
    flat_map(size=512)
    messages = {refused(TOOL, "in.png", "--mesh", "mesh.glb", *TO_OBJECT, "-j", threads, "-o", "no.png",
                        saying="% or more") for threads in (1, 4)}
    assert len(messages) == 1 and "100" not in messages.pop()


@pytest.mark.parametrize("convention", ["gl", "dx"])
@pytest.mark.parametrize("axis, key", enumerate(["wrapS", "wrapT"]))
def test_seams_are_read_as_the_sampler_wraps(axis, key, convention):
    """The cube's UVs are mirrored into the next tile, so only a mirroring sampler finds its bake."""
    model = gltf.read(FIXTURES / "smooth_cube" / "mesh_tangents.glb")
    mesh = mesh_of(model)
    mesh["TEXCOORD_0"][:, axis] = 2 - mesh["TEXCOORD_0"][:, axis]
    baked = read_png(FIXTURES / "smooth_cube" / "tangent.png")
    write_png("in.png", baked if convention == "gl" else flipped(baked))
    notes = {mode: convert("in.png", "--mesh", sampled(mesh, **{key: mode}).save("mesh.glb"), "--from", "auto",
                           "--assume", "gl", "-o", "out.png").stderr for mode in (MIRRORED_REPEAT, CLAMP_TO_EDGE)}
    assert f"(green {'up' if convention == 'gl' else 'down'}), found from the mesh's UV seams" in notes[MIRRORED_REPEAT]
    assert "seams" not in notes[CLAMP_TO_EDGE]
