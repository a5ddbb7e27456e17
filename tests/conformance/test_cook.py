"""cook-assets on real downloads, and its models in the Khronos validator and three.js."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import three_js
import validator
from cooking import cook, outputs, write_all
from images import read_png
from mapped_models import DX, square
from tools import FIXTURES, SHARED, reports, run


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"))


@pytest.mark.parametrize("engine", ["unreal", "unity", "godot", "threejs"])
def test_real_sets(engine):
    shutil.copytree(SHARED / "materials", "in")
    cook("--to", engine)
    metal, tea = "Metal046B_1K-JPG/Metal046B_1K-JPG", "tea_set/tea_set_01"
    sources = {metal: np.dstack([np.full((1024, 1024), 255, np.uint8), pixels(f"in/{metal}_Roughness.jpg")[..., 1],
                                 pixels(f"in/{metal}_Metalness.jpg")[..., 1]]),
               tea: pixels(f"in/{tea}_arm_1k.jpg")}
    for name, orm in sources.items():
        if engine == "unity":
            expected = np.dstack([orm[..., 2], orm[..., 0], 0 * orm[..., 0], ~orm[..., 1]])
            assert np.array_equal(read_png(f"out/{name}_mask.png"), expected)
        else:
            assert np.array_equal(pixels(next(Path("out").glob(f"{name}_orm.*"))), orm)
    lines = reports("normalmap-check", *Path("out").rglob("*_normal.*"), "--expect", "dx" if engine == "unreal" else "gl")
    assert [line["status"] for line in lines] == ["ok", "ok"]


def tea_tray():
    shutil.copytree(SHARED / "materials/tea_set", "in")
    model = square("tea_set_01_nor_gl_1k.jpg")
    model.json["materials"][0]["pbrMetallicRoughness"] = {
        "baseColorTexture": {"index": model.add_texture("tea_set_01_diff_1k.jpg")},
        "metallicRoughnessTexture": {"index": model.add_texture("tea_set_01_arm_1k.jpg")}}
    model.save("in/tray.gltf")


@pytest.mark.parametrize("gpu", ["none", "uastc"])
def test_models_are_valid_and_stand_alone(gpu):
    tea_tray()
    for name in "mesh.fbx", "mesh.obj", "mesh.mtl":
        shutil.copy(FIXTURES / "smooth_cube" / name, "in")
    write_all("in", skin=DX)
    with open("in/mesh.mtl", "a") as library:
        library.write("norm skin.png\n")
    cook("--to", "threejs", "--gpu", gpu)
    shutil.rmtree("in")
    assert outputs() == {"tray.glb", "mesh.glb", "mesh_obj.glb"}
    validator.assert_valid(*Path("out").glob("*.glb"))
    run("normalmap-check", "out")


def test_three_js_renders_uastc_as_it_does_the_source():
    tea_tray()
    cook("--to", "threejs", "--gpu", "uastc")
    before, after = three_js.render("in/tray.gltf", "out/tray.glb", size=1024)
    assert before[..., :3].std() > 5
    assert 10 * np.log10(255**2 / np.mean((before[..., :3].astype(float) - after[..., :3]) ** 2)) > 40
