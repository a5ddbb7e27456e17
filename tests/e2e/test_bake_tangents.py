"""bake-tangents: the tangents and normals that it makes."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import gltf
from gltf import bake, degrees_between, grid, single
from images import bumps, encode, read_png, write_png
from tools import refused, reports, run


def mirrored_pair():
    """Two quads that share an edge, with u = 0, 1, 0."""
    mesh = grid(2, 1)
    mesh["TEXCOORD_0"][:, 0] = 1 - abs(2 * mesh["POSITION"][:, 0] - 1)
    return mesh


def with_tangents(tangent, mesh=None):
    mesh = mesh or grid(2, 2)
    return {**mesh, "TANGENT": np.tile(np.array(tangent, float), (len(mesh["POSITION"]), 1))}


def test_a_quad_facing_z_gets_the_tangent_that_gltf_expects():
    assert (bake(single(**grid())).attribute("TANGENT") == [1, 0, 0, 1]).all()


@pytest.mark.parametrize("basis", ["mikktspace", "lengyel", "seamless"])
def test_tangents_follow_an_analytic_surface(basis):
    out = bake(single(**grid(200, 200, 0.2)), "--basis", basis)
    x, y, _ = out.attribute("POSITION").T
    exact = np.stack([np.ones_like(x), 0 * x, 0.6 * np.cos(3 * x) * np.cos(2 * y)], 1)
    assert len(x) == 201 * 201
    assert degrees_between(out.attribute("TANGENT"), exact).max() < 0.1


@pytest.mark.parametrize("basis", ["mikktspace", "lengyel", "seamless"])
def test_only_a_mirror_seam_is_split(basis):
    out = bake(single(**mirrored_pair()), "--basis", basis)
    assert len(out.attribute("POSITION")) == 8
    assert out.corners("TANGENT").tolist() == [[1, 0, 0, 1]] * 6 + [[-1, 0, 0, -1]] * 6


def two_tiles(degrees):
    left, right, turn = grid(), grid(), np.radians(degrees)
    right["POSITION"][:, 0] += 1
    right["TEXCOORD_0"] = 5 + right["TEXCOORD_0"] @ [[np.cos(turn), np.sin(turn)],
                                                     [-np.sin(turn), np.cos(turn)]]
    model = gltf.Gltf()
    model.add_mesh(model.make_primitive(**left), model.make_primitive(**right))
    return model


@pytest.mark.parametrize("basis, turn, step", [
    ("mikktspace", 20, 20), ("lengyel", 20, 20), ("seamless", 20, 0), ("seamless", 90, 90),
    ("seamless", 180, 180)])
def test_the_step_across_a_uv_seam(basis, turn, step):
    out = bake(two_tiles(turn), "--basis", basis)
    seam = degrees_between(out.attribute("TANGENT", 0)[1], out.attribute("TANGENT", 1)[0])
    assert seam == pytest.approx(step, abs=0.01)


def test_primitives_order_and_indexing_do_not_change_the_tangents():
    random = np.random.default_rng(1)
    mesh = grid(12, 12, 0.3)
    mesh["TEXCOORD_0"] += random.uniform(-0.06, 0.06, (169, 2))
    triangles = mesh.pop("indices")
    expected = bake(single(**mesh, indices=triangles)).corners("TANGENT").reshape(-1, 3, 4)
    order, model = random.permutation(len(triangles)), gltf.Gltf()
    loose = {name: values[triangles[order[:100]].ravel()] for name, values in mesh.items()}
    model.add_mesh(model.make_primitive(**loose),
                   model.make_primitive(**mesh, indices=triangles[order[100:]]))
    assert np.allclose(bake(model).corners("TANGENT").reshape(-1, 3, 4), expected[order], atol=1e-4)


def test_threads_and_cpu_target_do_not_change_the_bytes():
    mesh = grid(150, 150, 0.3)
    mesh["TEXCOORD_0"] = np.round(mesh["TEXCOORD_0"] * 90 + np.random.default_rng(2).random((151**2, 2)))
    corners = mesh.pop("indices").ravel()
    single(**{name: values[corners] for name, values in mesh.items()}).save("in.glb")
    results = {run("bake-tangents", "in.glb", "-o", "-", "-j", threads, "--crease", 1, "--optimize",
                   env={"NMT_CPU": cpu}).stdout
               for threads, cpu in [(1, "baseline"), (2, "sse4"), (7, "avx2")]}
    assert len(results) == 1


def test_stored_tangents_are_kept_until_asked():
    source = single(**with_tangents([0, 1, 0, 1])).save("in.glb")
    assert reports("bake-tangents", source, "-o", "out.glb")[0]["kept"] == 1
    assert Path("out.glb").read_bytes() == source.read_bytes()
    for option in ["--overwrite", "--basis=mikktspace", "--normals=angle", "--uv-set=0"]:
        assert (bake(source, option).attribute("TANGENT") == [1, 0, 0, 1]).all()


def test_only_invalid_tangents_are_repaired():
    mesh = with_tangents([0.6, 0.8, 0, 1])
    mesh["TANGENT"][:5] = [[0, 0, 0, 1], [np.nan, 0, 0, 1], [0, 0, 1, 1], [0, 1, 0, 0], [3, 4, 0, 2]]
    assert np.allclose(bake(single(**mesh)).attribute("TANGENT"),
                       [[1, 0, 0, 1]] * 4 + [[0.6, 0.8, 0, 1]] * 5)


def test_tangents_follow_the_normal_textures_uv_set():
    mesh, model = grid(), gltf.Gltf()
    material = model.add_material(normal="missing.png")
    model.json["materials"][0]["normalTexture"]["texCoord"] = 1
    model.add_mesh(model.make_primitive(**mesh, TEXCOORD_1=1 - mesh["TEXCOORD_0"], material=material))
    assert (bake(model).attribute("TANGENT") == [-1, 0, 0, 1]).all()
    assert (bake(model, "--uv-set", 0).attribute("TANGENT") == [1, 0, 0, 1]).all()
    refused("bake-tangents", "in.glb", "-o", "x.glb", "--uv-set", 2, saying="no mesh has UV set 2")


def test_a_primitive_without_uvs_is_passed_through():
    source = single(POSITION=np.eye(3)).save("in.glb")
    assert "has no UVs" in run("bake-tangents", source, "-o", "out.glb").stderr
    assert Path("out.glb").read_bytes() == source.read_bytes()


def reversed_model(texture, also_upright=False):
    model = gltf.Gltf()
    material = model.add_material(normal=texture)
    for w in [-1, 1][:1 + also_upright]:
        model.add_mesh(model.make_primitive(**with_tangents([1, 0, 0, w]), material=material))
    return model


@pytest.mark.parametrize("embedded", [True, False])
def test_green_is_flipped_with_reversed_bitangents(embedded):
    samples = encode(bumps(16, 16), 16)
    write_png("n.png", samples)
    before = Path("n.png").read_bytes()
    reversed_model(before if embedded else "n.png").save("in.glb")
    assert "is flipped" in run("bake-tangents", "in.glb", "-o", "out.glb", "--overwrite").stderr
    out = gltf.read("out.glb")
    Path("flipped.png").write_bytes(out.image(0))
    samples[..., 1] ^= 65535
    assert (read_png("flipped.png") == samples).all() and Path("n.png").read_bytes() == before
    assert (out.attribute("TANGENT")[:, 3] == 1).all()


@pytest.mark.parametrize("shared", [True, False])
def test_bitangents_stay_reversed_if_green_cannot_follow(shared):
    write_png("n.png", encode(bumps(16, 16)))
    out = bake(reversed_model("n.png" if shared else "missing.png", shared), "--overwrite")
    assert [out.attribute("TANGENT", p)[0, 3] for p in range(1 + shared)] == [-1, 1][:1 + shared]


def box():
    """2 by 4 by 6, with eight vertices."""
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return {"POSITION": np.array([*itertools.product([-1, 1], [-2, 2], [-3, 3])], float),
            "indices": quads[:, [0, 1, 2, 0, 2, 3]]}


@pytest.mark.parametrize("options, corner, vertices", [
    ("--normals angle", [1, 1, 1], 8), ("--normals area-angle", [6, 3, 2], 8),
    ("--crease 90", [1, 1, 1], 8), ("--crease 89", [1, 0, 0], 24), ("--normals flat", [1, 0, 0], 24)])
def test_normals_of_a_box(options, corner, vertices):
    out = bake(single(**box()), *options.split())
    assert len(out.attribute("NORMAL")) == vertices
    expected = np.sign(out.corners("POSITION")[:6]) * corner
    assert degrees_between(out.corners("NORMAL")[:6], expected).max() < 0.001


@pytest.mark.parametrize("groups, options, vertices", [
    ("1 1", "", 6), ("1 2", "", 8), ("off off", "", 8), ("off off", "--normals area", 6),
    ("1 2", "--normals area", 8)])
def test_smoothing_groups_of_an_obj(groups, options, vertices):
    first, second = groups.split()
    Path("in.obj").write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 0 1 1\n"
                              f"s {first}\nf 1 2 3 4\ns {second}\nf 1 4 6 5\n")
    out = bake("in.obj", *options.split())
    if "NORMAL" not in out.primitives[0]["attributes"]:
        assert vertices == 8, "a primitive without normals is drawn flat"
        return
    assert len(out.attribute("NORMAL")) == vertices
    assert degrees_between(out.corners("NORMAL")[0], [vertices == 6, 0, 1]) < 0.001


@pytest.mark.parametrize("options, words", [
    ("--basis derivative", "no tangents to bake"), ("--basis stored", "no stored tangents"),
    ("--normals flat --crease 30", "leave out --crease"), ("--ext fbx", ".glb")])
def test_senseless_options_are_refused(options, words):
    single(**grid()).save("in.glb")
    refused("bake-tangents", "in.glb", "-o", "out/", *options.split(), saying=words)
