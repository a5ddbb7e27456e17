"""glTF jobs at two sizes. Ten times the size should take at most twelve times as long."""

import json
import struct
from functools import partial
from pathlib import Path

from cases_import import bake
from cases_tangents import write_fan, write_torus
from harness import OUTPUTS, Case, Race, made, run, tool
from maps import normal_png


def optimize_fan(faces: int) -> Race:
    return Race([*bake(made(f"fan-{faces}.glb", partial(write_fan, faces))), "--optimize"])


def second_run(count: int) -> Race:
    """The outputs lie with the inputs, as the harness empties its own folder before each run."""
    def make(folder: Path) -> None:
        (folder / "in").mkdir(parents=True)
        write_torus(1, 4, "plain", folder / "torus.glb")
        for number in range(count):
            (folder / f"in/{number:04}.glb").write_bytes((folder / "torus.glb").read_bytes())
        run(command(folder))

    def command(folder: Path) -> list[str | Path]:
        return [tool("bake-tangents"), folder / "in", "-o", f"{folder}/out/", "--ext", "gltf"]

    return Race(command(made(f"second-run-{count}", make)))


def write_textured(count: int, texture: bytes, folder: Path) -> None:
    """One small mesh for each material, and each material with a texture file of its own."""
    folder.mkdir()
    write_torus(1, 4, "plain", folder / "torus.glb")
    data = (folder / "torus.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    model = json.loads(data[20:end])
    (folder / "model.bin").write_bytes(data[end + 8:])
    model["buffers"][0]["uri"] = "model.bin"
    part = model["meshes"][0]["primitives"][0]
    model["meshes"][0]["primitives"] = [{**part, "material": i} for i in range(count)]
    model["materials"] = [{"normalTexture": {"index": i}} for i in range(count)]
    model["textures"] = [{"source": i} for i in range(count)]
    model["images"] = [{"uri": f"{i}.png"} for i in range(count)]
    for i in range(count):
        (folder / f"{i}.png").write_bytes(texture)
    (folder / "model.gltf").write_text(json.dumps(model))


def many_textures(count: int, name: str, *options: str | Path) -> Race:
    folder = made(f"textured-{count}", partial(write_textured, count, normal_png(64).read_bytes()))
    return Race([tool(name), folder / "model.gltf", *options])


CASES = [
    *(Case(f"growth, {job} a model with {count:,} textures", partial(many_textures, count, *command))
      for job, command in [("checking", ["normalmap-check"]),
                           ("converting", ["normalmap-convert", "--flip", "y", "-o", str(OUTPUTS / "ours.glb")])]
      for count in (500, 5_000)),
    *(Case(f"growth, --optimize on a fan of {faces:,}", partial(optimize_fan, faces))
      for faces in (50_000, 500_000)),
    *(Case(f"growth, second run to {count:,} .gltf files", partial(second_run, count))
      for count in (600, 6_000)),
]
