"""cook-assets on models."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import gltf
from cooking import cook, cooked, noise, outputs, write_all
from images import read_png
from mapped_models import DX, GL, add_square, saved, square, texels
from tools import convert, refused, run

COLOUR = noise(1, channels=3)
OBJ = "mtllib hero.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"


def write_obj(material):
    Path("in").mkdir(exist_ok=True)
    Path("in/hero.obj").write_text(OBJ)
    Path("in/hero.mtl").write_text("newmtl skin\n" + material)


def basisu_image(model, info):
    texture = model.json["textures"][info["index"]]
    assert "source" not in texture
    return texture["extensions"]["KHR_texture_basisu"]["source"]


def test_models_take_their_files_in_and_leave_the_rest_loose():
    write_all("in", skin_color=COLOUR, skin_normal=DX, skin_height=noise(2), rock_color=COLOUR)
    write_obj("map_Kd skin_color.png\nnorm skin_normal.png\ndisp skin_height.png\n")
    square("skin_normal.png").save("in/hero.gltf")
    lines = cooked("--to", "unreal")
    assert outputs() == {"hero.glb", "hero_obj.glb", "rock_color.png", "skin_height.png", "skin_normal.png"}
    assert sorted(lines["hero.glb"]["sources"]) == ["in/hero.bin", "in/hero.gltf", "in/skin_normal.png"]
    assert all(line["up_to_date"] for line in cooked("--to", "unreal").values())
    shutil.rmtree("in")
    for name in ("hero", "hero_obj"):
        model = gltf.read(f"out/{name}.glb")
        assert np.array_equal(texels(model), GL) and np.allclose(model.attribute("TANGENT"), [1, 0, 0, 1])
    assert np.array_equal(texels(model, slot="baseColorTexture"), COLOUR)


def test_a_shared_normal_texture_is_made_right_for_each_users_bitangents():
    model = square(GL, 1)
    add_square(model, model.add("materials", {"normalTexture": {"index": 0}}), -1)
    model.save("in/a.glb")
    cook()
    model = gltf.read("out/a.glb")
    assert model.image(0) == saved(GL) and np.array_equal(texels(model, 1), DX)


@pytest.mark.parametrize("missing", ["skin.png", "hero.mtl"])
def test_a_missing_file_is_an_error(missing):
    write_obj("map_Kd skin.png\n")
    square(missing).save("in/a.gltf")
    Path("in", missing).unlink(missing_ok=True)
    for model in ("in/hero.obj", "in/a.gltf"):
        assert missing in refused("cook-assets", model, "-o", "hero.glb", saying="is missing")


def detailed_model():
    """One texture serves two materials, whose normal textures differ in strength."""
    model = gltf.Gltf()
    model.use("KHR_texture_transform")
    moved = {"extensions": {"KHR_texture_transform": {"offset": [0.25, 0], "scale": [2, 2]}}}
    orm = np.full((32, 32, 3), [200, 60, 255], np.uint8)
    colour, packed, normal = ({"index": model.add_texture(saved(samples)), **moved} for samples in (noise(1, 30, 4), orm, GL))
    for texture in model.json["textures"]:
        texture["sampler"] = 0
    model.add("samplers", {"wrapS": 33071, "magFilter": 9728})
    for scale, mode in ((1, {"alphaMode": "MASK", "alphaCutoff": 0.25}), (0, {})):
        add_square(model, model.add("materials", {
            "pbrMetallicRoughness": {"baseColorTexture": colour, "metallicRoughnessTexture": packed,
                                     "roughnessFactor": 0.5, "baseColorFactor": [1, 0.5, 0.25, 1]},
            "normalTexture": {**normal, "scale": scale}, "occlusionTexture": {**packed, "strength": 0.5}, **mode}))
    return model


def without_indices(value):
    return {k: without_indices(v) for k, v in value.items() if k != "index"} if isinstance(value, dict) else value


@pytest.mark.parametrize("options", [["--max-size", "8"], ["--gpu", "uastc"], []])
def test_material_values_stay(options):
    source = detailed_model()
    source.save("a.gltf", embed=True)
    run("cook-assets", "a.gltf", "-o", "a.glb", *options)
    model = gltf.read("a.glb")
    assert list(map(without_indices, model.json["materials"])) == list(map(without_indices, source.json["materials"]))
    assert model.json["samplers"] == source.json["samplers"]
    assert all(texture["sampler"] == 0 for texture in model.json["textures"])
    assert all("uri" not in image for image in model.json["images"])
    assert {image["mimeType"] for image in model.json["images"]} == {"image/ktx2" if "uastc" in options else "image/png"}
    assert {path.name for path in Path().iterdir()} == {"a.gltf", "a.glb"}


def test_only_uastc_goes_into_a_model():
    square(GL).save("in/a.glb")
    refused("cook-assets", "in/a.glb", "-o", "a.glb", "--gpu", "bc", saying="--gpu uastc")
    assert "stay PNG or JPEG" in cook("--gpu", "bc").stderr
    assert gltf.read("out/a.glb").image(0) == saved(GL)


def test_uastc_textures_follow_each_materials_values():
    detailed_model().save("in/a.glb")
    cook("--gpu", "uastc", "--to", "threejs")
    model = gltf.read("out/a.glb")
    assert model.json["extensionsRequired"] == ["KHR_texture_basisu"]
    bumpy, flat = ({slot: basisu_image(model, info) for slot, info in {**m, **m["pbrMetallicRoughness"]}.items() if "Texture" in slot}
                   for m in model.json["materials"])
    assert bumpy["normalTexture"] == flat["normalTexture"] and bumpy["occlusionTexture"] == bumpy["metallicRoughnessTexture"]
    assert model.image(bumpy["metallicRoughnessTexture"]) != model.image(flat["metallicRoughnessTexture"])
    for name, images in (("cut", bumpy), ("opaque", flat)):
        Path(f"{name}.ktx2").write_bytes(model.image(images["baseColorTexture"]))
        convert(f"{name}.ktx2", "-o", f"{name}.png")
    assert read_png("cut.png").shape == (32, 32, 4) and read_png("cut.png")[..., 3].min() < 128
    assert np.all(read_png("opaque.png")[..., 3:] == 255)
