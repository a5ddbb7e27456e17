"""FBX poses, deformers and materials, against closed forms."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
import fbx
import gltf
import poses
from fbx import SQUARE, Fbx
from tools import refused, run


@pytest.fixture(params=["text", "binary"])
def scene(request):
    return Fbx(binary=request.param == "binary")


def bake(scene, *options):
    """The model, with what was printed as `said`."""
    said = run("bake-tangents", scene.save(), "-o", "out.glb", *options).stderr
    model = gltf.read("out.glb")
    model.said = said
    return model


def lost(scene, what):
    assert "--allow-loss" in refused("bake-tangents", scene.save(), "-o", "out.glb", saying=what)
    model = bake(scene, "--allow-loss")
    assert what in model.said
    return model


def assert_at(model, expected, seconds=None):
    found = poses.vertices(model, seconds)
    distances = np.linalg.norm(found[:, None] - np.array(expected), axis=2)
    assert max(distances.min(0).max(), distances.min(1).max()) < 1e-4 * (1 + np.abs(expected).max()), found


def euler(degrees, order="xyz"):
    matrix = np.eye(3)
    for axis in map("xyz".index, order):
        skew, angle = np.cross(np.eye(3), np.eye(3)[axis]), np.radians(degrees[axis])
        matrix = (np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew) @ matrix
    return matrix


@pytest.mark.parametrize("version", [7100, 7400, 7500, 7700])
def test_z_up_is_turned_once_also_on_standard_input(scene, version):
    scene.version = version
    scene.settings.update(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=1.0)
    scene.square(scene.model(t=(0, 0, 200)))
    run("bake-tangents", "-", "-o", "out.glb", input=Path(scene.save()).read_bytes())
    assert_at(gltf.read("out.glb"), SQUARE[:, [0, 2, 1]] * [0.01, 0, -0.01] + [0, 2, 0])


@pytest.mark.parametrize("version, name", [(6100, "FBX 6.1"), (5800, "FBX 5.8"), (7000, "FBX 7.0")])
def test_an_old_version_is_named_with_a_way_out(scene, version, name):
    scene.version = version
    assert "FBX Converter" in refused("bake-tangents", scene.save(), "-o", "out.glb", saying=f"is {name},")


def test_a_file_that_is_cut_is_refused(scene):
    scene.square(scene.model())
    whole = Path(scene.save()).read_bytes()
    for size in range(30, len(whole) - 170, 97):
        Path("a.fbx").write_bytes(whole[:size])
        refused("bake-tangents", "a.fbx", "-o", "out.glb", saying="export the model again")


@pytest.mark.parametrize("order", range(6))
@pytest.mark.parametrize("active", [0, 1])
def test_pivots_offsets_and_rotation_orders(order, active):
    random = np.random.default_rng(order)
    t, r, s, pre, post, r_offset, r_pivot, s_offset, s_pivot, shift = (
        tuple(random.uniform(0.5, 2, 3) * size) for size in (1, 60, 1, 60, 60, 1, 1, 1, 1, 1))
    scene = Fbx()
    scene.square(scene.model(t=t, r=r, s=s, PreRotation=pre, PostRotation=post, RotationOffset=r_offset, RotationPivot=r_pivot,
                             ScalingOffset=s_offset, ScalingPivot=s_pivot, GeometricTranslation=shift,
                             RotationOrder=order, RotationActive=active))
    turn = euler(pre) @ euler(r, "xyz xzy yzx yxz zxy zyx".split()[order]) @ euler(post).T if active else euler(r)
    assert_at(bake(scene), ((SQUARE + shift - s_pivot) * s + s_pivot + s_offset - r_pivot) @ turn.T + r_pivot + r_offset + t)


def test_a_geometric_transform_does_not_move_children(scene):
    parent = scene.model(GeometricTranslation=(0, 0, 3))
    scene.square(parent)
    scene.square(scene.model(parent, t=(5, 0, 0)))
    assert_at(bake(scene), [*SQUARE + [0, 0, 3], *SQUARE + [5, 0, 0]])


@pytest.mark.parametrize("scale", [(2, 2, 2), (2, 3, -4), (0, 0, 0)])
@pytest.mark.parametrize("inherit", [0, 1, 2])
@pytest.mark.parametrize("animated", [False, True])
def test_ways_to_inherit_scale(scale, inherit, animated):
    scene = Fbx()
    upper = scene.model(r=(0, 20, 0), s=(1, 1, 1) if animated else scale)
    scene.square(scene.model(scene.model(upper, t=(1, 0, 0), r=(0, 0, 30), InheritType=inherit), InheritType=1))
    if animated:
        scene.animate(scene.layer(), upper, "Lcl Scaling", **{axis: {0: 1, 1: s} for axis, s in zip("XYZ", scale)})
    turn = euler((0, 0, 30)).T
    inside = [SQUARE * scale @ turn, SQUARE @ turn * scale, SQUARE @ turn][inherit]
    assert_at(bake(scene), (inside + [scale[0], 0, 0]) @ euler((0, 20, 0)).T, 1 if animated else None)


def test_a_skin_uses_its_bind_pose_and_tells_bones_of_one_name_apart(scene):
    mesh = scene.model(t=(0, 0, 9), GeometricTranslation=(0, 0, 3))
    skin = scene.add("Deformer", "", "Skin", scene.square(mesh, materials=[1, 0]))
    scene.cluster(skin, scene.model(name="bone", t=(0, 2, 0)), [0, 1], bound_at=(0, 2, 0))
    scene.cluster(skin, scene.model(name="bone", t=(4, 0, 0)), [2, 3], bound_at=(1, 0, 0))
    assert_at(bake(scene), SQUARE + [[0, 0, 3], [0, 0, 3], [3, 0, 3], [3, 0, 3]])
    scene.creator = "Maya"
    lost(scene, "after it was bound")


@pytest.mark.parametrize("fields", [{"SkinningType": "DualQuaternion"}, {"SkinningType": "Blend", "BlendWeights": np.ones(4)}])
@pytest.mark.parametrize("posed", [False, True])
def test_dual_quaternions_are_refused_where_they_change_the_shape(scene, fields, posed):
    skin = scene.add("Deformer", "", "Skin", scene.square(scene.model()), **fields)
    scene.cluster(skin, scene.model(), [0, 1, 2])
    scene.cluster(skin, scene.model(r=(90 * posed, 0, 0)), [2, 3])
    assert "dual-quaternion" in (lost(scene, "dual-quaternion") if posed else bake(scene)).said


def test_blend_shapes_keep_their_order_and_their_weights_at_rest(scene):
    geometry = scene.square(scene.model(), materials=[0, 1])
    for i in range(8):
        scene.channel(geometry, f"shape{i}", 10 * i, {100: (0, 0, i)})
    model = bake(scene)
    assert model.json["meshes"][0]["extras"]["targetNames"] == [f"shape{i}" for i in range(8)]
    assert model.json["meshes"][0]["weights"] == pytest.approx(np.arange(8) / 10)
    assert_at(model, [*SQUARE[[0, 1, 3]], (1, 1, 14)])


def test_in_between_shapes_are_animated(scene):
    channel = scene.channel(scene.square(scene.model()), "bend", 25, {50: (0, 0, 2), 100: (4, 0, 0)})
    scene.animate(scene.layer(), channel, "DeformPercent", DeformPercent={0: -50, 4: 150})
    model = bake(scene)
    for seconds, delta in {None: (0, 0, 1), 0: (0, 0, -2), 1: (0, 0, 0), 2: (0, 0, 2), 2.5: (2, 0, 1), 4: (8, 0, -2)}.items():
        assert_at(model, [*SQUARE[[0, 1, 3]], SQUARE[2] + delta], seconds)


@pytest.mark.parametrize("curve, expected", [
    ({}, {0.25: 2, 1.5: 8}),
    ({"flags": fbx.CONSTANT}, {0.99: 0, 1: 8}),
    ({"flags": fbx.CONSTANT | 0x100}, {0: 0, 0.01: 8}),
    ({"flags": fbx.AUTOMATIC}, {0.25: 1.25, 0.5: 4}),
    ({"flags": fbx.CUBIC, "slopes": (8, 0)}, {0.5: 5}),
    ({"flags": fbx.CUBIC | 0x3000000, "weights": (7500, 833)}, {0.75: 4}),
    ({"after": "R"}, {1.25: 2}), ({"after": "M"}, {1.25: 6}), ({"after": "A"}, {2.25: 18}), ({"after": "K"}, {3: 24})])
def test_curves(scene, curve, expected):
    node = scene.model()
    scene.square(node)
    layer = scene.layer(LocalStart=fbx.SECOND, LocalStop=4 * fbx.SECOND)
    scene.animate(layer, node, "Lcl Translation", X={1: 0, 2: 8}, **curve)
    model = bake(scene)
    for seconds, x in expected.items():
        assert_at(model, SQUARE + [x, 0, 0], seconds)


def test_a_full_turn_about_a_pivot_between_two_keys(scene):
    node = scene.model(RotationPivot=(2, 0, 0))
    scene.square(node)
    scene.animate(scene.layer(), node, "Lcl Rotation", Z={0: 0, 1: 360})
    model = bake(scene)
    assert_at(model, (SQUARE - [2, 0, 0]) @ euler((0, 0, 90)).T + [2, 0, 0], 0.25)
    assert [len(model.accessor(s["input"])) for s in model.json["animations"][0]["samplers"]] == [25, 25, 2]


def test_a_take_in_which_nothing_moves_is_no_clip(scene):
    node = scene.model(t=(3, 0, 0))
    scene.square(node)
    scene.animate(scene.layer(), node, "Lcl Translation", X={0: 3, 1: 3})
    assert "animations" not in bake(scene).json


@pytest.mark.parametrize("values, metalness", [({}, 0), ({"ReflectionFactor": 0.25}, 0.25)])
def test_factors_from_blender(scene, values, metalness):
    scene.creator = "Blender"
    scene.defaults["Material"] = {"ReflectionFactor": 1.0, "DiffuseFactor": 0.5}
    material(scene, {"DiffuseColor": (1, 0.5, 0), "Shininess": 25.0, **values})
    assert bake(scene).json["materials"][0]["pbrMetallicRoughness"] == {
        "baseColorFactor": [0.5, 0.25, 0, 1], "metallicFactor": metalness, "roughnessFactor": 0.5}


def test_a_second_layer_needs_allow_loss(scene):
    node, stack = scene.model(), scene.add("AnimationStack")
    scene.square(node)
    for end in (1, 5):
        scene.animate(scene.layer(stack), node, "Lcl Translation", X={0: 0, 1: end})
    assert_at(lost(scene, "animation layer"), SQUARE + [1, 0, 0], 1)


def test_what_changes_no_shape_is_named(scene):
    node = scene.model(Visibility=0.0)
    scene.square(node, Smoothness=2)
    scene.add("Constraint", "aim", "Aim")
    scene.animate(scene.layer(), node, "Visibility", Visibility={0: 0, 1: 1})
    said = bake(scene).said
    assert all(word in said for word in ("subdivision", "constraints", "hiding", 'animation of "Visibility"')), said


def test_instances_keep_their_own_materials(scene):
    nodes = [scene.model() for _ in range(3)]
    geometry = scene.square(nodes[0], materials=[1, 0])
    a, b, c = (scene.add("Material", name) for name in "abc")
    for node, materials in zip(nodes, [(a, b), (a, c), (a, b)]):
        if node != nodes[0]:
            scene.link(geometry, node)
        for material in materials:
            scene.link(material, node)
    made = bake(scene).json
    assert [node["mesh"] for node in made["nodes"][1:]] == [0, 1, 0]
    assert [[made["materials"][p["material"]]["name"] for p in mesh["primitives"]] for mesh in made["meshes"]] == [["b", "a"], ["c", "a"]]


def material(scene, values=None, **images):
    for name, colour in {"normal": (128, 128, 255), **images}.items():
        Image.new("RGB", (8, 8), colour).save(f"{name}.png")
    node = scene.model()
    scene.square(node)
    return scene.add("Material", "m", to=node, values=values)


def texel(model, info):
    image = model.json["images"][model.json["textures"][info["index"]]["source"]]
    return Image.open(io.BytesIO(model.view(image["bufferView"]))).getpixel((0, 0))


def test_a_normal_map_behind_a_map_node(scene):
    node = scene.texture(material(scene, dents=(9, 9, 9)), "3dsMax|Parameters|bump_map")
    scene.texture(node, "3dsMax|Parameters|bump_map", "dents.png")
    scene.texture(node, "3dsMax|Parameters|normal_map", "normal.png")
    model = bake(scene)
    assert texel(model, model.json["materials"][0]["normalTexture"]) == (128, 128, 255)
    assert "dents.png is left out" in model.said


@pytest.mark.parametrize("prefix, inputs, values, roughness", [
    ("3dsMax|Parameters|", "base_color_map roughness_map metalness_map bump_map coat_map", {}, 60),
    ("3dsMax|Parameters|", "base_color_map roughness_map metalness_map bump_map coat_map", {"roughness_inv": 1}, 195),
    ("3dsMax|main|", "baseColorMap roughnessMap metalnessMap normalMap clearcoatMap", {}, 60),
    ("3dsMax|main|", "base_color_map glossiness_map metalness_map norm_map displacement_map", {"useGlossiness": 1}, 195),
    ("Maya|", "baseColor specularRoughness metalness normalCamera coat", {}, 60)])
def test_the_materials_of_max_and_maya(scene, prefix, inputs, values, roughness):
    m = material(scene, {prefix + key: value for key, value in values.items()},
                 colour=(200, 10, 10), rough=(60,) * 3, metal=(90,) * 3, other=(1, 1, 1))
    scene.texture(m, "DiffuseColor", "colour.png")
    for input, name in zip(inputs.split(), ["colour", "rough", "metal", "normal", "other"]):
        scene.texture(m, prefix + input, f"{name}.png")
    model = bake(scene)
    (made,) = model.json["materials"]
    assert texel(model, made["pbrMetallicRoughness"]["baseColorTexture"]) == (200, 10, 10)
    assert texel(model, made["pbrMetallicRoughness"]["metallicRoughnessTexture"])[1:] == (roughness, 90)
    assert texel(model, made["normalTexture"]) == (128, 128, 255)
    assert model.said.count("left out") == 1 and "other.png is left out" in model.said


def test_layers_and_procedural_maps_are_named_and_embedded_files_are_read(scene):
    m = material(scene, base=(1, 2, 3), dirt=(4, 5, 6))
    layers = scene.add("LayeredTexture", to=m, input="DiffuseColor")
    scene.add("Video", "", "Clip", scene.texture(layers, None, "base.png"), RelativeFilename="base.png")
    scene.add("Video", "", "Clip", RelativeFilename="base.png", Content=Path("base.png").read_bytes())
    Path("base.png").unlink()
    scene.texture(layers, None, "dirt.png")
    scene.texture(m, "SpecularColor")
    model = bake(scene)
    assert texel(model, model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]) == (1, 2, 3)
    assert "dirt.png is left out" in model.said and 'the map node "node" is left out' in model.said
