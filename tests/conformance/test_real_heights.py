"""normal-to-height on real materials, beside integration by FFT."""

import subprocess
import sys

import numpy as np
from PIL import Image

import tools
from tools import ROOT, convert, run


def test_real_heights_are_as_close_as_an_fft_gets():
    found = []
    for published in sorted((tools.SHARED / "corpus").glob("*_Displacement.jpg")):
        normals = max(published.parent.glob(published.name.replace("Displacement.jpg", "Normal*")))
        run("normal-to-height", normals, "-o", "ours.png")
        convert(normals, "--to", "gl", "-o", "gl.png")
        subprocess.run([sys.executable, ROOT / "scripts/bench/fft_heights.py", "gl.png", "fft.png"], check=True)
        truth = np.ravel(Image.open(published).convert("L"))
        found.append([np.corrcoef(np.ravel(Image.open(name)), truth)[0, 1] for name in ("ours.png", "fft.png")])
    ours, fft = np.transpose(found)
    print(f"mean correlation {ours.mean():.4f}; by FFT {fft.mean():.4f}")
    assert len(found) >= 11 and ours.mean() >= fft.mean() and (ours > fft - 0.001).all()
