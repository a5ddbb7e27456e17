"""Where a glTF viewer puts a model's vertices: nodes, morphs, skins and animation."""

import numpy as np


def sample(model, sampler, path, seconds):
    times = model.accessor(sampler["input"])[:, 0].astype(float)
    values = model.accessor(sampler["output"]).astype(float).reshape(len(times), -1)
    at = np.interp(seconds, times, np.arange(len(times)))
    a, b, t = values[int(at)], values[min(int(at) + 1, len(times) - 1)], at % 1
    if path != "rotation" or abs(a @ b) > 0.999999:
        return a + (b - a) * t
    angle = np.arccos(abs(a @ b))
    return (np.sin((1 - t) * angle) * a + np.sign(a @ b) * np.sin(t * angle) * b) / np.sin(angle)


def local_matrix(node):
    *axis, w = node.get("rotation", [0, 0, 0, 1])
    skew, matrix = np.cross(np.eye(3), axis), np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * skew + 2 * skew @ skew) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def world_matrices(nodes):
    worlds = {}

    def visit(index, above):
        worlds[index] = above @ local_matrix(nodes[index])
        for child in nodes[index].get("children", []):
            visit(child, worlds[index])

    visit(0, np.eye(4))
    return worlds


def vertices(model, seconds=None, clip=0):
    """All of them in world space: at rest, or at a time in a clip. Node 0 is the root."""
    nodes = [dict(node) for node in model.json["nodes"]]
    if seconds is not None:
        animation = model.json["animations"][clip]
        for channel in animation["channels"]:
            path = channel["target"]["path"]
            nodes[channel["target"]["node"]][path] = sample(model, animation["samplers"][channel["sampler"]], path, seconds)
    worlds, found = world_matrices(nodes), [np.zeros((0, 3))]
    for index, node in enumerate(nodes):
        mesh = model.json["meshes"][node["mesh"]] if "mesh" in node else {}
        for primitive in mesh.get("primitives", []):
            attributes = {name: model.accessor(accessor) for name, accessor in primitive["attributes"].items()}
            points = attributes["POSITION"].astype(float)
            for weight, target in zip(node.get("weights", mesh.get("weights", [])), primitive.get("targets", [])):
                points = points + weight * model.accessor(target["POSITION"])
            matrices = worlds[index][None]
            if "skin" in node:
                skin = model.json["skins"][node["skin"]]
                binds = model.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
                joints = np.array([worlds[joint] for joint in skin["joints"]]) @ binds
                matrices = sum((joints[attributes[name]] * attributes[name.replace("JOINTS", "WEIGHTS")][..., None, None]).sum(1)
                               for name in attributes if name.startswith("JOINTS"))
            found.append((matrices[:, :3, :3] @ points[:, :, None])[:, :, 0] + matrices[:, :3, 3])
    return np.vstack(found)
