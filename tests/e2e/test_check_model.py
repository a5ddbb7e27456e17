"""normalmap-check on a model, and with --mesh."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import gltf
from images import bumps, encode, read_png, write_png
from mapped_models import (DX, FLAT, GL, add_square, bevels, flipped, hard_cube, saved, square)
from tools import BUILD, FIXTURES, convert, refused, reports, run, shell

CUBE = FIXTURES / "smooth_cube"


def check(*args, status=0):
    return reports("normalmap-check", *args, status=status)[0]


def codes(report):
    return [finding["code"] for finding in report["findings"]]


def apply_fix(finding):
    shell(finding["fix"], env={**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"})


def test_a_healthy_download_passes():
    model = square(DX, -1)
    add_square(model, 0, sign=-1)
    add_square(model, model.add_material(saved(GL)))
    report = check(model.save("m.glb"), "--expect", "gltf")
    assert report["kind"] == "model" and codes(report) == ["missing-tangents", "overlapping-uvs"]
    assert [texture["convention"] for texture in report["textures"]] == ["dx", "gl"]
    for finding in report["findings"]:
        apply_fix(finding)
    assert codes(check("m.glb")) == ["overlapping-uvs"]


@pytest.mark.parametrize("model, code", [
    (square(DX, 1), "wrong-convention"), (square(GL, -1), "reversed-bitangents"),
    (square(GL * np.uint8([1, 1, 0]), 1), "missing-z"), (square(GL, 0.5), "invalid-tangents"),
    (hard_cube(flipped(bevels(), 0)), "reversed-red")])
def test_an_error_comes_with_the_command_that_mends_it(model, code):
    report = check(model.save("it's a.glb"), status=1)
    assert codes(report)[0] == code
    apply_fix(report["findings"][0])
    assert code not in codes(check("it's a.glb"))


def test_textures_that_are_missing_cut_or_of_another_kind():
    model = square("maps/a%20b.png", 1)
    for texture in (saved(GL)[:300], saved(GL[..., 0]), saved(GL)):
        add_square(model, model.add_material(texture), 1)
    report = check(model.save("in/m.glb"), status=1)
    assert codes(report) == ["missing-texture", "unreadable-texture", "wrong-kind"]
    assert report["textures"][-1]["convention"] == "gl"
    Path("A b.png").touch()
    assert "A b.png" in shell(report["findings"][0]["fix"])


def test_an_obj_texture_has_the_convention_that_its_engine_expects():
    shutil.copy(CUBE / "mesh.obj", ".")
    Path("mesh.mtl").write_text((CUBE / "mesh.mtl").read_text() + "\nmap_Bump n.png\n")
    assert "missing-texture" in codes(check("mesh.obj", status=1))
    write_png("n.png", flipped(read_png(CUBE / "tangent.png")))
    assert check("mesh.obj", "--expect", "unreal")["convention"] == "dx"
    apply_fix(check("mesh.obj", "--expect", "unity", status=1)["findings"][0])
    assert np.array_equal(read_png("n.png"), read_png(CUBE / "tangent.png"))


def test_text_and_page_show_the_model_and_keep_its_names_as_text():
    model = square(DX, 1)
    model.json["images"][0]["name"] = "<b>skin"
    model.save("in/m.glb")
    text = run("normalmap-check", "in", "--html", "page.html", status=1).stdout.decode()
    assert "in/m.glb: model" in text and "error: wrong-convention: <b>skin" in text
    page = Path("page.html").read_text()
    assert "&lt;b&gt;skin" in page and "<b>skin" not in page and "data:image/jpeg" in page


@pytest.mark.parametrize("mesh", ["mesh.obj", "mesh.fbx", "mesh_tangents.glb"])
def test_seams_decide_and_reverse_with_green(mesh):
    write_png("down.png", flipped(read_png(CUBE / "tangent.png")))
    for path, convention in ((CUBE / "tangent.png", "gl"), ("down.png", "dx")):
        report = check(path, "--mesh", CUBE / mesh)
        assert report["convention"] == convention and "seams" in report["evidence"]
    notes = convert("down.png", "--mesh", CUBE / mesh, "--from", "auto", "-o", "out.png").stderr
    assert "is DirectX" in notes and "seams" in notes


def test_reversed_bitangents_do_not_change_what_the_image_is():
    model = gltf.read(CUBE / "mesh_tangents.glb")
    reverse = gltf.single(indices=model.triangles(), TANGENT=model.attribute("TANGENT") * [1, 1, 1, -1],
                          **{name: model.attribute(name) for name in ("POSITION", "NORMAL", "TEXCOORD_0")})
    assert check(CUBE / "tangent.png", "--mesh", reverse.save("m.glb"))["convention"] == "gl"


def test_a_texture_transform_does_not_change_what_the_image_is():
    model = hard_cube(bevels())
    model.json["materials"][0]["normalTexture"]["extensions"] = {
        "KHR_texture_transform": {"rotation": np.pi}}
    report = check(model.save("m.glb"))
    assert report["convention"] == "gl" and "seams" in report["textures"][0]["evidence"]


@pytest.mark.parametrize("red, green", [(False, False), (False, True), (True, False), (True, True)])
def test_rounded_hard_edges_show_red_too(red, green):
    samples = flipped(bevels(), 0) if red else bevels()
    write_png("n.png", flipped(samples) if green else samples)
    report = check("n.png", "--mesh", hard_cube().save("m.glb"), status=int(red))
    assert report["convention"] == ("dx" if green else "gl")
    assert ("reversed-red" in codes(report)) == red


@pytest.mark.parametrize("samples", [FLAT, *(encode(bumps(seed=seed)) for seed in range(6))])
def test_a_map_that_was_not_baked_for_the_mesh_gets_nothing_from_it(samples):
    write_png("n.png", samples)
    for mesh in (hard_cube().save("m.glb"), CUBE / "mesh.glb", FIXTURES / "mirrored/mesh.glb"):
        assert check("n.png", "--mesh", mesh) == check("n.png")


def test_misplaced_options_are_refused():
    write_png("n.png", GL)
    square(GL).save("m.glb")
    refused("normalmap-check", "n.png", "--material", "A", saying="add --mesh")
    refused("normalmap-check", "n.png", "--mesh", "m.glb", "--material", "A", saying='called "A"')
    refused("normalmap-check", "m.glb", "--height", "n.png", saying="not a model")
