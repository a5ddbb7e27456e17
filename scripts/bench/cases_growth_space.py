"""Pairs of rows, the second about ten times the size of the first: stacked UVs, and instances."""

import json
import struct
from functools import partial
from pathlib import Path

import numpy as np
from cases_space import TO_OBJECT, convert, glb, save_glb
from harness import OUTPUTS, Case, Race, made, tool
from maps import normal_png


def write_stack(count: int, path: Path) -> None:
    """Quads that each fill the map, and each face another way."""
    corners = np.tile([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], (count, 1))
    angles = np.repeat(np.linspace(-1, 1, count), 4)
    normals = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    triangles = 4 * np.arange(count)[:, None] + [0, 1, 2, 0, 2, 3]
    save_glb(corners, normals, corners[:, :2], triangles, path)


def refuse_stack(count: int) -> Race:
    command = convert(normal_png(2048), made(f"stack-{count}.glb", partial(write_stack, count)), TO_OBJECT)
    return Race(["sh", "-c", '"$@" 2>&1 | grep -q disagree', "sh", *command])


def write_instances(mesh: Path, count: int, path: Path) -> None:
    data = mesh.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    model = json.loads(data[20:end])
    model["nodes"] = [{"mesh": 0, "translation": [i % 8 * 9, i // 8 % 8 * 9, i // 64 * 9]} for i in range(count)]
    model["scenes"] = [{"nodes": list(range(count))}]
    text = json.dumps(model).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
    path.write_bytes(header + text + data[end:])


def preview_instances(count: int) -> Race:
    model = made(f"instances-{count}.glb", partial(write_instances, glb(1, 224), count))
    return Race([tool("normalmap-preview"), model, "-o", OUTPUTS / "ours.png"])


CASES = [
    *(Case(f"growth: refusing {count} stacked quads, 2048", partial(refuse_stack, count)) for count in (49, 484)),
    *(Case(f"growth: preview of {count} instances of 100,352 triangles", partial(preview_instances, count))
      for count in (50, 500)),
]
