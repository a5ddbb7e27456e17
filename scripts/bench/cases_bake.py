"""bake-maps: a torus with relief, onto one of 5,000 triangles."""

from functools import partial
from pathlib import Path

import numpy as np
import numpy.typing as npt
from cases_space import glb, save_glb, torus
from harness import OUTPUTS, Case, Command, Peer, Race, made, tool

REACH = "0.2"


def relief(around: npt.NDArray[np.float64], across: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    radius = 1 + 0.05 * np.sin(24 * around) * np.sin(9 * across) + 0.01 * np.sin(90 * around + 31 * across)
    ring = 3 + radius * np.cos(across)
    return np.column_stack([ring * np.cos(around), ring * np.sin(around), radius * np.sin(across)])


def write_high(cells: int, path: Path) -> None:
    _, _, uvs, triangles = torus(1, cells)
    around, across = 2 * np.pi * uvs.astype(np.float64).T
    positions = relief(around, across)
    normals = np.cross(relief(around + 1e-6, across) - positions, relief(around, across + 1e-6) - positions)
    save_glb(positions, normals / np.linalg.norm(normals, axis=1, keepdims=True), uvs, triangles, path)


def high(cells: int) -> Path:
    return made(f"relief-{cells}.glb", partial(write_high, cells))


def ours(cells: int, size: int, options: list[str]) -> Command:
    return [tool("bake-maps"), glb(1, 50), "--high", high(cells), "--size", str(size), *options,
            "-o", f"{OUTPUTS}/"]


def blender(kind: str, size: int, samples: int, target: float) -> Peer:
    return Peer("blender", ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "--python",
                            Path(__file__).with_name("blender_bake_high.py"), "--", glb(1, 50), high(1000),
                            kind, str(size), str(samples), REACH, OUTPUTS / "blender.png"], target)


CASES = [
    Case("bake: normals, 2048, 1 sample, 2M triangles",
         lambda: Race(ours(1000, 2048, ["--samples", "1"]), [blender("NORMAL", 2048, 1, 25)])),
    Case("bake: AO, 1024, 64 rays, 2M triangles",
         lambda: Race(ours(1000, 1024, ["--maps", "ao", "--samples", "1"]), [blender("AO", 1024, 64, 8)])),
    Case("bake: normals, 2048, 4 samples, 2M triangles", lambda: Race(ours(1000, 2048, []))),
    Case("bake: normals, 4096, 4 samples, 20M triangles", lambda: Race(ours(3163, 4096, []))),
]
