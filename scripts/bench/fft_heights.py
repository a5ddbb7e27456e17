"""The usual way to get heights from normals: integration by FFT, with numpy and Pillow."""

import sys

import numpy as np
from PIL import Image  # type: ignore[import]

normals = np.asarray(Image.open(sys.argv[1]).convert("RGB"), np.float32) / 127.5 - 1
z = np.maximum(normals[..., 2], 1e-3)
u, v = np.fft.rfftfreq(z.shape[1], 1.0)[None], np.fft.fftfreq(z.shape[0], 1.0)[:, None]
spectrum = 1j * (u * np.fft.rfft2(normals[..., 0] / z) - v * np.fft.rfft2(normals[..., 1] / z))
heights = np.fft.irfft2(spectrum / np.maximum(u * u + v * v, 1e-30), z.shape)
heights = (heights - heights.min()) / np.ptp(heights)
Image.fromarray(np.round(heights * 65535).astype(np.uint16)).save(sys.argv[2])
