"""ASTC and UASTC files, taken apart and decoded by code that shares nothing with the product."""

import functools
import json
import shutil
import struct
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
import three_js
from PIL import Image
from textures import KTX2_IDENTIFIER, inflate_zstd, mip_sizes, parse_dds
from tools import BUILD
from validator import install

ASTC_MAGIC = b"\x13\xab\xa1\x5c"
KTX1_IDENTIFIER = b"\xabKTX 11\xbb\r\n\x1a\n"
BLOCKS = [(4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8),
          (10, 5), (10, 6), (10, 8), (10, 10), (12, 10), (12, 12)]
VULKAN = {0: "uastc", 37: "u1", 139: "bc4", 141: "bc5", 145: "bc7",
          **{157 + 2 * n: block for n, block in enumerate(BLOCKS)}}
OPENGL = {0x8058: "u1", 0x8DBB: "bc4", 0x8DBD: "bc5", 0x83F3: "bc3", 0x8E8C: "bc7",
          **{0x93B0 + n: block for n, block in enumerate(BLOCKS)}}

# `codec` is a name, or ASTC's block.
Texture = namedtuple("Texture", "codec width height levels")


def astc_file(block, width, height, data):
    return ASTC_MAGIC + bytes([*block, 1]) + b"".join(n.to_bytes(3, "little") for n in (width, height, 1)) + data


def ktx1_file(internal, width, height, levels, order="<", type=0, format=0, pairs=b"", faces=1):
    words = 0x04030201, type, 1, format, internal, format, width, height, 0, 0, faces, len(levels), len(pairs)
    return (KTX1_IDENTIFIER + struct.pack(f"{order}13I", *words) + pairs +
            b"".join(struct.pack(f"{order}I", len(level)) + level * faces for level in levels))


def parse(path):
    data = Path(path).read_bytes()
    if data.startswith(ASTC_MAGIC):
        width, height = (int.from_bytes(data[at : at + 3], "little") for at in (7, 10))
        assert (data[6], data[13:16]) == (1, b"\1\0\0")
        return Texture((data[4], data[5]), width, height, [data[16:]])
    if data.startswith(KTX1_IDENTIFIER):
        order, _, _, _, internal, _, width, height, *shape, count, pairs = struct.unpack_from("<13I", data, 12)
        assert (order, shape, pairs % 4) == (0x04030201, [0, 0, 1], 0)
        at, levels = 64 + pairs, []
        for _ in range(count):
            (size,) = struct.unpack_from("<I", data, at)
            levels.append(data[at + 4 : at + 4 + size])
            at += 4 + size
        assert at == len(data)
        return Texture(OPENGL[internal], width, height, levels)
    if not data.startswith(KTX2_IDENTIFIER):
        return Texture(*parse_dds(data))
    vulkan, _, width, height, _, _, _, count, scheme = struct.unpack_from("<9I", data, 12)
    assert scheme == 2
    index = [struct.unpack_from("<3Q", data, 80 + 24 * level) for level in range(count)]
    return Texture(VULKAN[vulkan], width, height, [inflate_zstd(data[at : at + n], size) for at, n, size in index])


def without_zstd(path):
    data, levels = bytearray(Path(path).read_bytes()), parse(path).levels
    del data[sum(struct.unpack_from("<2I", data, 56)) :]
    data[44] = 0
    for number, level in reversed(list(enumerate(levels))):
        data += bytes(-len(data) % 16)
        struct.pack_into("<3Q", data, 80 + 24 * number, len(data), len(level), len(level))
        data += level
    return bytes(data)


def descriptor(path):
    data = Path(path).read_bytes()
    at, size = struct.unpack_from("<2I", data, 48)
    return data[at : at + size]


@functools.cache
def has_astc_library():
    with tempfile.NamedTemporaryFile(suffix=".astc") as file:
        file.write(astc_file((4, 4), 1, 1, bytes(16)))
        file.flush()
        done = subprocess.run([BUILD / "bin/normalmap-check", file.name], capture_output=True)
    return b"libastcenc" not in done.stdout + done.stderr


def need_astc_library():
    if not has_astc_library():
        pytest.skip("this build lacks libastcenc")


def astcenc(*args):
    need_astc_library()
    if not shutil.which("astcenc"):
        pytest.skip("astcenc is not installed")
    subprocess.run(["astcenc", *map(str, args), "-silent"], check=True, stdout=subprocess.DEVNULL)


def by_astcenc(texture, level=0):
    Path("level.astc").write_bytes(
        astc_file(texture.codec, *mip_sizes(texture.width, texture.height)[level], texture.levels[level]))
    astcenc("-dl", "level.astc", "level.png")
    return np.asarray(Image.open("level.png").convert("RGBA"))


TRANSCODE = """
const fs = require('fs'), folder = process.argv[1];
const source = fs.readFileSync(folder + '/basis_transcoder.js', 'utf8');
const start = new Function('require', '__dirname', '__filename', source + ';return BASIS')(require, folder, '');
start({wasmBinary: fs.readFileSync(folder + '/basis_transcoder.wasm')}).then(basis => {
    basis.initializeBasis();
    for (const [path, target] of JSON.parse(process.argv[2])) {
        const file = new basis.KTX2File(new Uint8Array(fs.readFileSync(path))), levels = [];
        if (!file.isValid() || !file.isUASTC() || !file.startTranscoding()) throw Error(path);
        for (let level = 0; level < file.getLevels(); level++) {
            const out = new Uint8Array(file.getImageTranscodedSizeInBytes(level, 0, 0, target));
            if (!file.transcodeImage(out, level, 0, 0, target, 0, -1, -1)) throw Error(path);
            levels.push(Buffer.from(out).toString('hex'));
        }
        console.log(JSON.stringify(levels));
    }
});
"""
TARGETS = {"bc7": 7, "astc": 10, "rgba": 13}


def transcoded(*jobs):
    """For each path and key of TARGETS, the bytes of every level, from three.js's Basis transcoder."""
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    install(three_js.PACKAGE, three_js.FOLDER)
    folder = three_js.FOLDER / "node_modules/three/examples/jsm/libs/basis"
    listed = json.dumps([[str(path), TARGETS[target]] for path, target in jobs])
    lines = subprocess.check_output(["node", "-e", TRANSCODE, folder, listed]).splitlines()
    return [[bytes.fromhex(level) for level in json.loads(line)] for line in lines]
