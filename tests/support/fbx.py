"""Writes small FBX files, as text or binary, with none of the code under test.

A record is (name, values, children). A numpy array is an FBX array."""

import base64
import itertools
import struct
import zlib
from pathlib import Path

import numpy as np

SECOND = 46186158000
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
CONSTANT, LINEAR, CUBIC, AUTOMATIC = 0x2, 0x4, 0x408, 0x6108


def field(name, *values, children=()):
    return name, values, list(children)


def properties(values):
    kinds = {int: "int", float: "double", tuple: "Vector3D", str: "KString"}
    return field("Properties70", children=[
        field("P", key, "KTime" if key.startswith("Local") else kinds[type(value)], "", "", *(map(float, value) if isinstance(value, tuple) else [value]))
        for key, value in values.items()])


def as_text(record):
    def spell(value):
        if isinstance(value, np.ndarray):
            return f"*{value.size} {{\na: {','.join(map(repr, value.ravel().tolist()))}\n}}"
        if isinstance(value, bytes):
            return ",\n".join(f'"{base64.b64encode(part).decode()}"' for part in (value[:10], value[10:]))
        return f'"{value}"' if isinstance(value, str) else repr(value)

    name, values, children = record
    inner = f" {{\n{''.join(map(as_text, children))}}}" if children else ""
    return f"{name}: {', '.join(map(spell, values))}{inner}\n"


def as_binary(record, offset, header):
    def pack(value):
        if isinstance(value, np.ndarray):
            data = zlib.compress(value.tobytes()) if value.size > 4 else value.tobytes()
            letter = {"f4": b"f", "f8": b"d", "i4": b"i", "i8": b"l"}[value.dtype.str[1:]]
            return letter + struct.pack("<III", value.size, value.size > 4, len(data)) + data
        if isinstance(value, str):
            return b"S" + pack("\0\1".join(value.split("::")[::-1]).encode())[1:]
        if isinstance(value, bytes):
            return b"R" + struct.pack("<I", len(value)) + value
        if isinstance(value, float):
            return b"D" + struct.pack("<d", value)
        return b"L" + struct.pack("<q", value) if abs(value) >= 2**31 or name == "C" else b"I" + struct.pack("<i", value)

    name, values, children = record
    packed = b"".join(map(pack, values))
    body = name.encode() + packed
    for child in children:
        body += as_binary(child, offset + header.size + len(body), header)
    body += bytes(header.size if children else 0)
    return header.pack(offset + header.size + len(body), len(values), len(packed), len(name)) + body


class Fbx:
    """In metres, at 24 frames a second. Each method gives the ID of what it adds."""

    def __init__(self, binary=False, version=7400, creator="", **settings):
        self.binary, self.version, self.creator = binary, version, creator
        self.settings = {"UnitScaleFactor": 100.0, "TimeMode": 11, **settings}
        self.objects, self.links, self.defaults, self.ids = [], [], {}, itertools.count(2**60)

    def add(self, kind, name="", subtype="", to=None, input=None, values=None, **fields):
        number = next(self.ids)
        children = [value if isinstance(value, tuple) else field(key, value) for key, value in fields.items()]
        self.objects.append(field(kind, number, f"{kind}::{name}", subtype, children=[properties(values or {}), *children]))
        if to is not None:
            self.link(number, to, input)
        return number

    def link(self, source, to, input=None):
        self.links.append(field("C", "OP", source, to, input) if input else field("C", "OO", source, to))

    def model(self, parent=0, name="node", t=(0, 0, 0), r=(0, 0, 0), s=(1, 1, 1), **values):
        return self.add("Model", name, "Null", parent, Version=232,
                        values={"Lcl Translation": t, "Lcl Rotation": r, "Lcl Scaling": s, **values})

    def square(self, model, materials=None, **fields):
        """With `materials`, two triangles, and an index for each."""
        faces = np.array([0, 1, 2, ~3] if materials is None else [0, 1, ~2, 0, 2, ~3], "i4")
        layers = {"LayerElementUV": ("ByPolygonVertex", "Direct", field("UV", SQUARE[np.where(faces < 0, ~faces, faces), :2]))}
        if materials:
            layers["LayerElementMaterial"] = ("ByPolygon", "IndexToDirect", field("Materials", np.array(materials, "i4")))
        for kind, (mapping, reference, data) in layers.items():
            fields[kind] = field(kind, 0, children=[field("Name", "map"), field("MappingInformationType", mapping),
                                                    field("ReferenceInformationType", reference), data])
        fields["Layer"] = field("Layer", 0, children=[
            field("LayerElement", children=[field("Type", kind), field("TypedIndex", 0)]) for kind in layers])
        return self.add("Geometry", "", "Mesh", model, Vertices=SQUARE, PolygonVertexIndex=faces, **fields)

    def cluster(self, skin, bone, points, bound_at=(0, 0, 0), mesh_at=(0, 0, 0)):
        link, transform = np.eye(4), np.eye(4)
        link[3, :3], transform[3, :3] = bound_at, np.subtract(mesh_at, bound_at)
        cluster = self.add("Deformer", "", "Cluster", skin, Indexes=np.array(points, "i4"), Weights=np.ones(len(points)),
                           Transform=transform, TransformLink=link)
        self.link(bone, cluster)

    def channel(self, geometry, name, percent, shapes):
        """`shapes` has, for each percentage, how far it moves the square's third corner."""
        channel = self.add("Deformer", name, "BlendShapeChannel", self.add("Deformer", "", "BlendShape", geometry),
                           DeformPercent=float(percent), FullWeights=np.array(list(shapes), float))
        for full, delta in shapes.items():
            self.add("Geometry", f"{name}{full}", "Shape", channel, Indexes=np.array([2], "i4"),
                     Vertices=np.array(delta, float), Normals=np.zeros(3))
        return channel

    def layer(self, stack=None, **values):
        return self.add("AnimationLayer", to=stack or self.add("AnimationStack", "take", values=values))

    def animate(self, layer, target, input, flags=LINEAR, slopes=(0, 0), weights=(0, 0), after="C", **curves):
        """Each curve maps seconds to values."""
        node = self.add("AnimationCurveNode", to=layer)
        self.link(node, target, input)
        data = np.frombuffer(struct.pack("<ffHHi", *slopes, *weights, 0), "f4" if self.binary else "i4")
        for axis, keys in curves.items():
            self.add("AnimationCurve", to=node, input=f"d|{axis}", KeyTime=np.array([round(t * SECOND) for t in keys], "i8"),
                     KeyValueFloat=np.array(list(keys.values()), "f4"), KeyAttrFlags=np.array([flags], "i4"),
                     KeyAttrDataFloat=data, KeyAttrRefCount=np.array([len(keys)], "i4"),
                     after=field("Post-Extrapolation", children=[field("Type", after), field("Repetition", -1)]))

    def texture(self, to, input, file="", **values):
        return self.add("Texture", file or "node", to=to, input=input, values=values, RelativeFilename=file)

    def save(self, path="a.fbx"):
        info = field("SceneInfo", children=[properties({"Original|ApplicationName": self.creator})])
        records = [field("FBXHeaderExtension", children=[field("FBXVersion", self.version), field("Creator", self.creator), info]),
                   field("GlobalSettings", children=[properties(self.settings)]),
                   field("Definitions", children=[field("Version", 100)] + [
                       field("ObjectType", kind, children=[field("PropertyTemplate", kind, children=[properties(values)])])
                       for kind, values in self.defaults.items()]),
                   field("Objects", children=self.objects), field("Connections", children=self.links)]
        data = b"; FBX project file\n" + "".join(map(as_text, records)).encode()
        if self.binary:
            data = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", self.version)
            for record in records:
                data += as_binary(record, len(data), struct.Struct("<QQQB" if self.version >= 7500 else "<IIIB"))
            data += bytes(160)
        Path(path).write_bytes(data)
        return path
