"""Draco against Google's decoder, and meshopt against gltfpack. npm installs both on first use."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import gltf
import validator
from tools import BUILD, convert, run

DRACO = "KHR_draco_mesh_compression"
ATTRIBUTES = {"POSITION": 3, "NORMAL": 3, "TEXCOORD_0": 2}

# Encodes the arrays in N.in, and writes what the decoder makes of that to N.out.
ROUND_TRIP = """
const fs = require('fs'), draco = require(process.argv[1]);
const load = (name, Type) => new Type(new Uint8Array(fs.readFileSync(name + '.in')).buffer);
(async () => {
    const e = await draco.createEncoderModule(), d = await draco.createDecoderModule();
    const builder = new e.MeshBuilder(), mesh = new e.Mesh(), encoder = new e.Encoder();
    const indices = load('indices', Uint32Array), kinds = [e.POSITION, e.NORMAL, e.TEX_COORD];
    builder.AddFacesToMesh(mesh, indices.length / 3, indices);
    [3, 3, 2].forEach((width, id) => {
        const values = load(id, Float32Array);
        builder.AddFloatAttribute(mesh, kinds[id], values.length / width, width, values);
        encoder.SetAttributeQuantization(kinds[id], 14);
    });
    encoder.SetEncodingMethod(e[process.argv[2]]);
    const array = new e.DracoInt8Array(), size = encoder.EncodeMeshToDracoBuffer(mesh, array);
    const data = Int8Array.from({length: size}, (_, i) => array.GetValue(i));
    fs.writeFileSync('mesh.drc', data);

    const decoder = new d.Decoder(), decoded = new d.Mesh();
    decoder.DecodeArrayToMesh(data, size, decoded);
    const save = (name, bytes, fill) => {
        const at = d._malloc(bytes);
        fill(bytes, at);
        fs.writeFileSync(name + '.out', d.HEAPU8.subarray(at, at + bytes));
    };
    save('indices', 12 * decoded.num_faces(), (...to) => decoder.GetTrianglesUInt32Array(decoded, ...to));
    [3, 3, 2].forEach((width, id) => save(id, 4 * width * decoded.num_points(), (...to) =>
        decoder.GetAttributeDataArrayForAllPoints(
            decoded, decoder.GetAttributeByUniqueId(decoded, id), d.DT_FLOAT32, ...to)));
})();
"""


def npm_package(package):
    name = package.split("@")[0]
    validator.install(package, BUILD / name)
    return BUILD / name / "node_modules" / name


@pytest.mark.parametrize("method", ["MESH_EDGEBREAKER_ENCODING", "MESH_SEQUENTIAL_ENCODING"])
@pytest.mark.parametrize("side, stated, index_type", [(8, 81, 5123), (256, 65000, 5123), (545, 546**2, 5125)])
def test_draco_gives_what_googles_decoder_gives(method, side, stated, index_type):
    """Encoding can add vertices, so an accessor's count and index type may be too small."""
    mesh = gltf.grid(side, side, 0.2)
    mesh["indices"].astype("u4").tofile("indices.in")
    for number, name in enumerate(ATTRIBUTES):
        mesh[name].astype("f4").tofile(f"{number}.in")
    subprocess.run(["node", "-e", ROUND_TRIP, npm_package("draco3dgltf@1.5.9"), method], check=True)

    model = gltf.Gltf()
    attributes = {name: model.add("accessors", {"componentType": 5126, "type": f"VEC{width}", "count": stated})
                  for name, width in ATTRIBUTES.items()}
    model.json["accessors"][0].update(min=[0, 0, 0], max=[1, 1, 1])
    indices = model.add("accessors", {"componentType": index_type, "type": "SCALAR", "count": mesh["indices"].size})
    model.add_mesh({"attributes": attributes, "indices": indices, "extensions": {
        DRACO: {"bufferView": model.add_view(Path("mesh.drc").read_bytes()), "attributes": attributes}}})
    model.use(DRACO, required=True)
    out = gltf.bake(model)
    assert np.array_equal(out.triangles().ravel(), np.fromfile("indices.out", "u4"))
    for number, name in enumerate(ATTRIBUTES):
        assert np.array_equal(out.attribute(name).ravel(), np.fromfile(f"{number}.out", "f4")), name
    validator.assert_valid("out.glb")


def gltfpack(*options):
    subprocess.run(["node", npm_package("gltfpack@1.3.0") / "cli.js", "-i", "in.glb", "-kv", *options], check=True)


@pytest.mark.parametrize("extension", ["ext", "khr"])
def test_meshopt_with_a_fallback_gives_the_uncompressed_model(extension):
    gltf.single(**gltf.grid(20, 20, 0.2)).save("in.glb")
    gltfpack("-o", "plain.glb")
    gltfpack("-o", "packed.gltf", "-cf", "-ce", extension)
    assert f"{extension.upper()}_meshopt_compression" in Path("packed.gltf").read_text()
    out, plain = gltf.bake("packed.gltf"), gltf.bake("plain.glb", output="expected.glb")
    for name in "POSITION", "TANGENT":  # the index codec may rotate a triangle's corners
        ours, expected = (np.sort(m.corners(name).reshape(-1, 3, 3 + (name == "TANGENT")), 1) for m in (out, plain))
        assert np.allclose(ours, expected, atol=1e-5), name
    validator.assert_valid("out.glb")

    # The fallback is not carried, so the extension becomes required.
    convert("packed.gltf", "-o", "kept.glb", "--flip", "y")
    assert f"{extension.upper()}_meshopt_compression" in gltf.read("kept.glb").json["extensionsRequired"]
