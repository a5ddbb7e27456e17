"""Texture sets for cook-assets, and reading what it writes."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image

from images import write_png
from mapped_models import GL
from textures import dds_header, mip_sizes
from tools import reports, run


def noise(seed, size=16, channels=1, bits=8):
    return np.random.default_rng(seed).integers(0, 2**bits, (size, size, channels), f"uint{bits}")


def write_all(folder, **images):
    """Each keyword names a PNG file."""
    for name, samples in images.items():
        write_png(f"{folder}/{name}.png", samples)


def write_set(folder="in", name="rock"):
    maps = {"color": noise(1, channels=3), "ao": noise(2), "roughness": noise(3),
            "metallic": noise(4), "height": noise(5), "normal": GL}
    write_all(folder, **{f"{name}_{role}": samples for role, samples in maps.items()})
    return maps


def cook(*options, **expected):
    return run("cook-assets", "in", "-o", "out", *options, **expected)


def cooked(*options, status=0):
    """The JSON line of each output, by its path below the folder."""
    lines = reports("cook-assets", "in", "-o", "out", *options, status=status)
    return {line["output"].removeprefix("out/"): line for line in lines if "output" in line}


def outputs(folder="out"):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("[!.]*") if path.is_file()}


def dxgi_format(path):
    return struct.unpack_from("<I", Path(path).read_bytes(), 128)[0]


def bc7_levels(path):
    """Each level as RGBA, decoded by Pillow."""
    data, levels = Path(path).read_bytes(), []
    height, width = struct.unpack_from("<2I", data, 12)
    at = 148
    for w, h in mip_sizes(width, height):
        size = -(-w // 4) * -(-h // 4) * 16
        levels.append(np.asarray(Image.open(io.BytesIO(dds_header(w, h, None, 98) + data[at:at + size]))))
        at += size
    assert at == len(data)
    return levels


def linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def box(image, side):
    """The mean of each square of this side."""
    height, width = image.shape[:2]
    return image.reshape(height // side, side, width // side, side, *image.shape[2:]).mean((1, 3))
