"""bake-tangents: tangents under texture transforms, variants, anisotropy and morph targets."""

import numpy as np
import pytest

import gltf
import turned
from gltf import bake, degrees_between, grid, single
from images import angles, bumps, encode, read_vectors, write_png
from rendering import picture
from tools import convert, reports, run

EACH_TRANSFORM = pytest.mark.parametrize("transform", turned.TRANSFORMS.values(), ids=turned.TRANSFORMS)


def tangent_under(transform):
    """On grid(), where u is x and v is -y."""
    along_u = np.linalg.inv(turned.matrix(transform))[:, 0] * [1, -1]
    return [*along_u / np.linalg.norm(along_u), 0, np.sign(np.linalg.det(turned.matrix(transform)))]


@EACH_TRANSFORM
def test_new_tangents_follow_the_transform_and_stay_so(transform):
    assert np.allclose(bake(turned.model(transform)).attribute("TANGENT"), tangent_under(transform), atol=1e-6)
    (report,) = reports("bake-tangents", "out.glb", "-o", "again.glb", "--overwrite")
    assert report["textures_flipped"] == 0
    assert np.allclose(gltf.read("again.glb").attribute("TANGENT"), tangent_under(transform), atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_any_transform_gives_the_direction_of_its_u(seed):
    rotation, *scale = np.random.default_rng(seed).uniform(-3, 3, 3)
    transform = {"rotation": rotation, "scale": scale}
    assert np.allclose(bake(turned.model(transform)).attribute("TANGENT"), tangent_under(transform), atol=1e-5)


@EACH_TRANSFORM
def test_stored_tangents_that_ignore_the_transform_go_on_ignoring_it(transform):
    model = turned.model(transform, TANGENT=[[1, 0, 0, 1]] * 8 + [[0, 0, 0, 0]])
    for options in [], ["--overwrite"]:
        out = bake(model, *options)
        assert np.allclose(out.attribute("TANGENT"), [1, 0, 0, 1]) and out.image(0) == model.image(0)
    assert np.allclose(bake(model, "--uv-set", 0).attribute("TANGENT"), tangent_under(transform), atol=1e-6)


@EACH_TRANSFORM
def test_a_round_bump_leans_away_from_its_middle_in_object_space(transform):
    convert("bump.png", "--mesh", turned.model(transform).save("in.glb"), "--from", "gl", "--to-space", "object",
            "-o", "object.png")
    y, x = np.mgrid[-63.5:64, -63.5:64]
    on_mesh = np.dstack([x, y]) @ np.linalg.inv(turned.matrix(transform)).T * [1, -1]
    bump = turned.round_bump(128)
    lean = on_mesh * (np.hypot(bump[..., 0], bump[..., 1]) / np.hypot(x, y))[..., None]
    assert angles(read_vectors("object.png"), np.dstack([lean, bump[..., 2]]))[np.hypot(x, y) < 60].max() < 1


@pytest.mark.parametrize("one_mesh", [True, False])
def test_shared_vertices_get_tangents_for_each_transform(one_mesh):
    model = turned.model({"rotation": np.pi})
    other = {**model.primitives[0], "material": model.add_material()}
    if one_mesh:
        model.json["meshes"][0]["primitives"].append(other)
    else:
        model.add_mesh(other)
    out = bake(model)
    assert np.allclose(out.attribute("TANGENT", 0), [-1, 0, 0, 1], atol=1e-6)
    assert np.allclose(out.attribute("TANGENT", 1), [1, 0, 0, 1])


@pytest.mark.parametrize("own_texture", [False, True])
def test_tangents_follow_a_variants_uv_set_unless_the_material_has_its_own(own_texture):
    mesh, model = grid(), gltf.Gltf()
    image = write_png("n.png", encode(bumps(8, 8)))
    own, variant = model.add_material(normal=image if own_texture else None), model.add_material(normal=image)
    model.json["materials"][variant]["normalTexture"]["texCoord"] = 1
    primitive = model.make_primitive(**mesh, TEXCOORD_1=1 - mesh["TEXCOORD_0"], material=own)
    primitive["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": variant, "variants": [0]}]}}
    model.add_mesh(primitive)
    messages = run("bake-tangents", model.save("in.glb"), "-o", "out.glb").stderr
    assert (gltf.read("out.glb").attribute("TANGENT") == [1 if own_texture else -1, 0, 0, 1]).all()
    assert ("first texture only" in messages) == own_texture


def test_the_base_colour_keeps_its_uvs_beside_a_variants_normal_texture():
    mesh, model = grid(), gltf.Gltf()
    colours = write_png("c.png", np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8))
    own = model.add_material(pbrMetallicRoughness={"baseColorTexture": {"index": model.add_texture(colours)}})
    model.add_mesh(model.make_primitive(**mesh, TEXCOORD_1=1 - mesh["TEXCOORD_0"], material=own))
    expected = picture(model.save("plain.glb"), "--show", "albedo", "--size", "32x32")
    variant = model.add("materials", {"normalTexture": {
        "index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"rotation": 1}}}})
    model.primitives[0]["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": variant, "variants": [0]}]}}
    assert abs(picture(model.save("in.glb"), "--show", "albedo", "--size", "32x32") - expected.astype(int)).max() <= 1


@pytest.mark.parametrize("scale", [[-1, 1], [1, -1]])
def test_the_check_trusts_only_tangents_that_follow_a_mirror(scale):
    bake(turned.model({"scale": scale}))
    turned.model({"scale": scale}, TANGENT=[[1, 0, 0, 1]] * 9).save("ignoring.glb")
    following, ignoring = ({f["code"] for f in reports("normalmap-check", name)[0]["findings"]}
                           for name in ("out.glb", "ignoring.glb"))
    assert "unclear-bitangents" in ignoring - following


def test_anisotropy_keeps_its_reversed_bitangents():
    model = single(**grid(), TANGENT=[[1, 0, 0, -1]] * 4, material=0)
    model.add_material(normal=write_png("n.png", encode(bumps(8, 8))).read_bytes(),
                       extensions={"KHR_materials_anisotropy": {"anisotropyRotation": 0.3}})
    out = bake(model, "--overwrite")
    assert (out.attribute("TANGENT") == [1, 0, 0, -1]).all() and out.image(0) == model.image(0)
    assert out.json["materials"] == model.json["materials"]


@pytest.mark.parametrize("options", [[], ["--optimize"], ["--basis", "lengyel"]])
def test_new_tangents_turn_with_a_morph_target(options):
    mesh = grid(6, 6, 0.2)
    mesh["TEXCOORD_0"][:, 0] = abs(2 * mesh["POSITION"][:, 0] - 1)
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    turn *= np.linalg.det(turn)
    model = single(**mesh)
    model.primitives[0]["targets"] = [
        model.add_attributes(**{name: mesh[name] @ turn - mesh[name] for name in ("POSITION", "NORMAL")}),
        model.add_attributes(POSITION=np.ones_like(mesh["POSITION"]))]
    out = bake(model, *options)
    tangents = out.attribute("TANGENT")[:, :3]
    turning, moving = (out.accessor(target["TANGENT"]) for target in out.primitives[0]["targets"])
    assert degrees_between(tangents + turning, tangents @ turn).max() < 0.01 and abs(moving).max() < 1e-5


def test_a_sparse_morph_target_gets_sparse_tangent_deltas():
    model = single(**grid(20, 20))
    sparse = {"count": 1, "indices": {"bufferView": model.add_view(b"\x64"), "componentType": 5121},
              "values": {"bufferView": model.add_view(np.float32([0, 0.02, 0]).tobytes())}}
    moves = model.add("accessors", {"componentType": 5126, "count": 441, "type": "VEC3", "sparse": sparse})
    model.primitives[0]["targets"] = [{"POSITION": moves}]
    out = bake(model)
    (target,) = out.primitives[0]["targets"]
    assert 0 < out.json["accessors"][target["TANGENT"]]["sparse"]["count"] <= 7
    assert np.array_equal(out.accessor(target["POSITION"]), model.accessor(moves))
