"""What `make demo` runs."""

from pathlib import Path

import numpy as np
from images import read_png
from tools import BUILD, ROOT, shell


def test_the_demo_turns_dents_into_bumps_as_the_readme_shows():
    printed = shell(f"'{ROOT}/scripts/demo' '{BUILD}/bin' 'our results'")
    assert printed.endswith("The results are in our results/. Look at before-after.png first.\n")
    assert "4 up to date" in printed and Path("our results/game/crate.glb").exists()
    assert np.array_equal(read_png("our results/game/bricks_normal.png"), read_png("our results/before.png"))
    made = read_png("our results/before-after.png").astype(int)
    top, bottom = made[90, 120, 1], made[126, 120, 1]  # of the first dome
    assert top + 30 < bottom and made[90, 570, 1] > made[126, 570, 1] + 30
    assert np.abs(made - read_png(ROOT / "docs/before-after.png")).mean() < 0.5
