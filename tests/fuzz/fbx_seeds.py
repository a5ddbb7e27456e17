"""Makes small FBX files, text and binary, for the fuzzer. Usage: fbx_seeds.py FOLDER"""

import sys
from pathlib import Path

import fbx
import numpy as np


def skinned(scene, node, geometry):
    skin = scene.add("Deformer", "", "Skin", geometry, SkinningType="Blend", BlendWeights=np.ones(4))
    scene.cluster(skin, scene.model(scene.model(s=(1, 2, 3)), InheritType=2), [0, 1], bound_at=(0, 1, 0))


def morphed(scene, node, geometry):
    channel = scene.channel(geometry, "bend", 25, {50: (0, 0, 2), 100: (4, 0, 0)})
    scene.animate(scene.layer(), channel, "DeformPercent", fbx.AUTOMATIC, DeformPercent={0: 0, 0.1: 70, 0.2: 100})


def animated(scene, node, geometry):
    layer = scene.layer(LocalStop=fbx.SECOND // 2)
    scene.model(node, InheritType=0)
    scene.animate(layer, node, "Lcl Scaling", fbx.CUBIC | 0x3000000, (1, 2), (5000, 900), "M", X={0: 1, 0.1: 2})
    scene.animate(layer, node, "Lcl Rotation", fbx.CONSTANT, Z={0: 0, 0.2: 90})


def textured(scene, node, geometry):
    material = scene.add("Material", "m", to=node, values={"DiffuseColor": (1, 0, 0), "Shininess": 20.0})
    bump = scene.texture(material, "3dsMax|Parameters|bump_map")
    image = scene.texture(bump, "3dsMax|Parameters|normal_map", "n.png", UVSet="map", Rotation=(0, 0, 30))
    scene.add("Video", "", "Clip", image, RelativeFilename="n.png", Content=bytes(20))


folder = Path(sys.argv[1]) / "fbx"
folder.mkdir(parents=True, exist_ok=True)
for add in skinned, morphed, animated, textured:
    for binary, version in (False, 7400), (True, 7400), (True, 7500):
        scene = fbx.Fbx(binary, version, "Maya")
        node = scene.model(GeometricTranslation=(0, 0, 1), RotationPivot=(1, 0, 0))
        add(scene, node, scene.square(node))
        scene.save(folder / f"{add.__name__}-{binary:d}-{version}.fbx")
