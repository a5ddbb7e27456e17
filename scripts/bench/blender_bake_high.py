"""Bakes a high mesh onto a low one, with Cycles.

blender -b --factory-startup --python blender_bake_high.py -- LOW.glb HIGH.glb NORMAL|AO SIZE SAMPLES REACH OUT.png
"""

import importlib
import sys
from typing import Any

import numpy

vars(numpy).setdefault("bool", bool)  # the glTF importer of Blender 3.4 needs it
bpy = importlib.import_module("bpy")  # exists inside Blender only
low_path, high_path, kind, size, samples, reach, output = sys.argv[sys.argv.index("--") + 1 :]


def load(path: str) -> Any:
    bpy.ops.import_scene.gltf(filepath=path)
    return bpy.context.selected_objects[0]


bpy.ops.wm.read_factory_settings(use_empty=True)
high, low = load(high_path), load(low_path)
high.select_set(True)
bpy.context.view_layer.objects.active = low
low.visible_diffuse = low.visible_shadow = False  # or it would shade the high mesh
material = bpy.data.materials.new("baked")
material.use_nodes = True
low.data.materials.append(material)
nodes = material.node_tree.nodes
nodes.active = target = nodes.new("ShaderNodeTexImage")
target.image = bpy.data.images.new("bake", int(size), int(size), float_buffer=True, is_data=True)

scene = bpy.context.scene
scene.world = bpy.data.worlds.new("world")
scene.world.light_settings.distance = 1e6
scene.render.engine, scene.cycles.samples = "CYCLES", int(samples)
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
bpy.ops.object.bake(type=kind, use_selected_to_active=True, cage_extrusion=float(reach), margin=16)
png = scene.render.image_settings
png.file_format, png.color_mode, png.color_depth = "PNG", "RGB", "16"
scene.view_settings.view_transform = "Raw"
target.image.save_render(output)
