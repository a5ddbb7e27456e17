"""Writes fixtures/bake: a hard-edged box, and the same box with bevels and dents."""

import importlib
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.dont_write_bytecode = True
sys.path.append(str(ROOT / "tests" / "support"))
baking = importlib.import_module("baking")

# The grid is fine only at the bevels and the dent, which keeps the file small.
STEPS = [0, 0.02, 0.04, 0.06, *(0.44 + 0.02 * n for n in range(28)), 1]
high = [{name: values for name, values in side.items() if name != "TEXCOORD_0"} | {"index_type": "u2"}
        for side in baking.box(0.12, STEPS)]
baking.save(ROOT / "fixtures" / "bake" / "low.glb", baking.box())
baking.save(ROOT / "fixtures" / "bake" / "high.glb", high)
