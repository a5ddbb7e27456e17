"""TGA, BMP, TIFF and EXR files built and read from their specifications, apart from the product."""

import struct
import zlib
from pathlib import Path

import numpy as np
from images import read_png
from tools import convert


def noise(height, width, channels, dtype=np.uint8, seed=1):
    """Random samples, with a flat stretch that crosses rows."""
    random = np.random.default_rng(seed)
    shape = (height * width, channels)
    if np.issubdtype(dtype, np.floating):
        samples = random.random(shape).astype(dtype)
    else:
        samples = random.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    samples[len(samples) // 4 : len(samples) // 2] = samples[0]
    return samples.reshape(height, width, channels)


def saved(path, data):
    Path(path).write_bytes(data)
    return path


def integers_of(path, *options):
    """The samples that the product reads."""
    convert(path, "--from-encoding", "rgb", *options, "-o", "read.png")
    return read_png("read.png")


def floats_of(path, *options):
    convert(path, "--from-encoding", "rgb", *options, "-o", "read.exr")
    channels = read_exr("read.exr")
    return np.dstack([channels[name] for name in "RGBYA" if name in channels])


def same(read, expected):
    """Grey equals RGB that repeats it."""
    read, expected = np.atleast_3d(read), np.atleast_3d(expected)
    if expected.shape[2] <= 2 < read.shape[2]:
        expected = expected[..., [0, 0, 0, 1][: expected.shape[2] + 2]]
    return read.dtype == expected.dtype and np.array_equal(read, expected)


def bgr(samples):
    return samples[..., [2, 1, 0, 3][: samples.shape[2]]]


def tga(texels, kind, descriptor=0x20, runs=False, palette=None, first_index=0):
    """`texels` is [height, width, bytes] as stored. Runs cross the ends of rows."""
    height, width, size = texels.shape
    entries, entry_size = (0, 0) if palette is None else palette.shape
    header = struct.pack("<3B2HB4H2B", 0, entries > 0, kind + 8 * runs, first_index, entries,
                         8 * entry_size, 0, 0, width, height, 8 * size, descriptor)
    body = texels.tobytes()
    if runs:
        flat = texels.reshape(-1, size)
        packets = [flat[at : at + 53] for at in range(0, len(flat), 53)]
        body = b"".join(bytes([0x7F + len(p)]) + p[0].tobytes() if (p == p[0]).all()
                        else bytes([len(p) - 1]) + p.tobytes() for p in packets)
    return header + (b"" if palette is None else palette.tobytes()) + body


def bmp(width, height, bits, body, compression=0, extra=b"", header=40):
    """`extra` follows the first 40 bytes of the header: bit fields or a palette."""
    offset = 54 + len(extra)
    return (struct.pack("<2s3I", b"BM", offset + len(body), 0, offset)
            + struct.pack("<I2i2H6I", header, width, height, 1, bits, compression, 0, 0, 0, 0, 0)
            + extra + body)


def bmp_rows(texels):
    return b"".join(row.tobytes() + bytes(-row.nbytes % 4) for row in texels)


def tiff(samples, order="<", planar=False, tile=None, rows=7, deflate=False, tags=None):
    """The directory comes first, as Photoshop has it. `tags` maps a number to a list of values."""
    height, width, channels = samples.shape
    stored = samples.astype(samples.dtype.newbyteorder(order))
    across, down = tile or (width, rows)
    if tile:
        stored = np.pad(stored, ((0, -height % down), (0, -width % across), (0, 0)))
    planes = np.split(stored, channels, axis=2) if planar else [stored]
    chunks = [plane[y : y + down, x : x + across].tobytes()
              for plane in planes for y in range(0, height, down) for x in range(0, width, across)]
    chunks = [zlib.compress(chunk) for chunk in chunks] if deflate else chunks
    offsets, sizes = (324, 325) if tile else (273, 279)
    fields = {256: [width], 257: [height], 258: [8 * samples.itemsize], 259: [8 if deflate else 1],
              262: [2 if channels > 2 else 1], 277: [channels], 284: [1 + planar],
              339: [" uif".index(samples.dtype.kind)], offsets: chunks,
              sizes: [len(chunk) for chunk in chunks],
              **({322: [across], 323: [down]} if tile else {278: [rows]}), **(tags or {})}
    arrays_at = 8 + 2 + 12 * len(fields) + 4
    chunks_at = arrays_at + sum(4 * len(values) for values in fields.values() if len(values) > 1)
    fields[offsets] = np.cumsum([chunks_at, *map(len, chunks[:-1])])
    entries = arrays = b""
    for tag, values in sorted(fields.items()):
        value = values[0] if len(values) == 1 else arrays_at + len(arrays)
        entries += struct.pack(order + "2H2I", tag, 4, len(values), value)
        arrays += struct.pack(f"{order}{len(values)}I", *values) if len(values) > 1 else b""
    head = (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, 8, len(fields))
    return head + entries + bytes(4) + arrays + b"".join(chunks)


EXR_TYPES = [np.dtype("<u4"), np.dtype("<f2"), np.dtype("<f4")]
EXR_ROWS = {0: 1, 2: 1, 3: 16}  # in a chunk: plain, ZIPS, ZIP


def exr_zip(data):
    split = np.frombuffer(data[::2] + data[1::2], np.uint8)
    zipped = zlib.compress((np.diff(split, prepend=np.uint8(128)) + np.uint8(128)).tobytes())
    return zipped if len(zipped) < len(data) else data


def exr(channels, compression=3, decreasing=False, origin=(0, 0), display=None, extra=b""):
    """`channels` maps names to [height, width] arrays. `extra` is further attributes."""
    channels = dict(sorted(channels.items()))
    height, width = next(iter(channels.values())).shape
    window = (*origin, origin[0] + width - 1, origin[1] + height - 1)
    listed = b"".join(name.encode() + struct.pack("<x4i", EXR_TYPES.index(plane.dtype), 0, 1, 1)
                      for name, plane in channels.items())
    attributes = [("channels", "chlist", listed + b"\0"),
                  ("compression", "compression", bytes([compression])),
                  ("dataWindow", "box2i", struct.pack("<4i", *window)),
                  ("displayWindow", "box2i", struct.pack("<4i", *(display or window))),
                  ("lineOrder", "lineOrder", bytes([decreasing])),
                  ("pixelAspectRatio", "float", struct.pack("<f", 1)),
                  ("screenWindowCenter", "v2f", bytes(8)),
                  ("screenWindowWidth", "float", struct.pack("<f", 1))]
    header = struct.pack("<2I", 20000630, 2) + b"".join(
        f"{name}\0{kind}\0".encode() + struct.pack("<I", len(value)) + value
        for name, kind, value in attributes) + extra + b"\0"
    tops, offsets, body = range(0, height, EXR_ROWS[compression]), {}, b""
    for top in reversed(tops) if decreasing else tops:
        data = b"".join(plane[y].tobytes() for y in range(top, min(top + tops.step, height))
                        for plane in channels.values())
        data = exr_zip(data) if compression else data
        offsets[top] = len(header) + 8 * len(tops) + len(body)
        body += struct.pack("<2i", origin[1] + top, len(data)) + data
    return header + b"".join(struct.pack("<Q", offsets[top]) for top in tops) + body


def planes(samples, names):
    return dict(zip(names, np.moveaxis(samples, 2, 0), strict=True))


def read_exr(path):
    """The channels of a ZIP scanline file, by name."""
    data, at, attributes = Path(path).read_bytes(), 8, {}
    while data[at]:
        name, kind, _ = data[at : at + 600].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        (size,) = struct.unpack_from("<I", data, at - 4)
        attributes[name], at = data[at : at + size], at + size
    _, _, right, bottom = struct.unpack("<4i", attributes[b"dataWindow"])
    listed, fields = attributes[b"channels"], []
    while listed[0]:
        name, listed = listed.split(b"\0", 1)
        fields.append((name.decode(), EXR_TYPES[listed[0]], (right + 1,)))
        listed = listed[16:]
    row, raw = np.dtype(fields), b""
    for offset in struct.unpack_from(f"<{bottom // 16 + 1}Q", data, at + 1):
        top, size = struct.unpack_from("<2i", data, offset)
        chunk = data[offset + 8 : offset + 8 + size]
        if size < min(16, bottom + 1 - top) * row.itemsize:
            steps = np.frombuffer(zlib.decompress(chunk), np.uint8) - np.uint8(128)
            chunk = (np.cumsum(steps, dtype=np.uint8) + np.uint8(128)).reshape(2, -1).T.tobytes()
        raw += chunk
    rows = np.frombuffer(raw, row)
    return {name: rows[name] for name in row.names}
