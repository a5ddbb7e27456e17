"""glTF jobs at two sizes. Ten times the size should take at most twelve times as long."""

from functools import partial
from pathlib import Path

from cases_import import bake
from cases_tangents import write_fan, write_torus
from harness import Case, Race, made, run, tool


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


CASES = [
    *(Case(f"growth, --optimize on a fan of {faces:,}", partial(optimize_fan, faces))
      for faces in (50_000, 500_000)),
    *(Case(f"growth, second run to {count:,} .gltf files", partial(second_run, count))
      for count in (600, 6_000)),
]
