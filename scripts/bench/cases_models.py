"""normalmap-check and normalmap-convert on a model, and a mesh as evidence."""

from functools import partial
from pathlib import Path

from cases_space import write_obj
from harness import OUTPUTS, Case, Peer, Race, made, run, tool
from maps import normal_png

CHECK, CONVERT = tool("normalmap-check"), tool("normalmap-convert")


def write_model(cells: int, size: int, path: Path) -> None:
    """Nine islands of cells² quads, with stored tangents and an embedded texture."""
    geometry, library, source = (path.with_suffix(end) for end in (".txt", ".mtl", ".obj"))
    write_obj(3, cells, geometry)
    library.write_text(f"newmtl skin\nnorm {normal_png(size).resolve()}\n")
    source.write_text(f"mtllib {library.name}\nusemtl skin\n{geometry.read_text()}")
    run([tool("bake-tangents"), source, "-o", path])
    for part in (geometry, library, source):
        part.unlink()


def model(cells: int, size: int) -> Path:
    return made(f"textured-{cells}-{size}.glb", partial(write_model, cells, size))


def fix(cells: int, size: int) -> Race:
    """The peer only reads and writes the model: none fixes one."""
    source = model(cells, size)
    assimp = Peer("assimp", ["assimp", "export", source, OUTPUTS / "assimp.glb"])
    return Race([CONVERT, source, "--fix", "--from", "dx", "--to", "gltf", "-o", OUTPUTS / "ours.glb"],
                [assimp])


def check(cells: int, size: int) -> Race:
    source = model(cells, size)
    return Race([CHECK, source], [Peer("assimp", ["assimp", "info", source])])


def check_with_mesh(cells: int, size: int) -> Race:
    return Race([CHECK, normal_png(size), "--mesh", model(cells, size)])


CASES = [
    Case(f"model, {name}, {triangles} triangles, {size}", partial(job, cells, size))
    for name, job in [("fix", fix), ("check", check), ("check --mesh", check_with_mesh)]
    for triangles, cells, size in [("2,000", 11, 256), ("1M", 236, 4096)]
]
