"""Changes of space and basis, against Blender's bakes and against frames worked out in numpy."""

import itertools
import os
from pathlib import Path

import gltf
import numpy as np
import pytest
from images import angles, bumps, encode, png_chunks, read_png, read_vectors, unit, write_png
from spaces import FRAMES, Texels, eroded, mesh_of, shaded
from tools import FIXTURES, convert, refused, reports, run

TOOL = "normalmap-convert"
CUBE, MIRRORED = FIXTURES / "smooth_cube", FIXTURES / "mirrored"
TO_OBJECT = ["--to-space", "object", "--from", "gl"]
FLAT = np.array([0, 0, 1.0])
BASES = [f"{tangents}:{frame}" for tangents in ["stored", "mikktspace", "lengyel", "seamless"]
         for frame in FRAMES] + ["derivative"]


def converted(source, mesh, *options):
    convert(source, "--mesh", mesh, *options, "-o", "out.png")
    return read_vectors("out.png")


def saved(vectors, name="in.png"):
    return write_png(name, encode(vectors, 16))


def inner(case):
    return eroded(read_png(case / "mask.png")[..., 0] > 0)


def with_tangents(path, basis):
    """The mesh with the basis's tangents, and the name of its frame."""
    tangents, _, frame = basis.partition(":")
    if tangents in ("stored", "derivative"):
        return mesh_of(gltf.read(path)), frame or tangents
    run("bake-tangents", path, "--basis", tangents, "-o", "baked.glb")
    return mesh_of(gltf.read("baked.glb")), frame


@pytest.fixture
def hills():
    """Coarse and sheared, with tangents of its own, so that no two bases agree."""
    mesh = gltf.grid(3, 3, bump=0.35)
    mesh["TEXCOORD_0"] = mesh["TEXCOORD_0"] @ [[0.7, 0.05], [0.2, 0.85]] + 0.04
    tangents = unit(np.cross([0.3, 1, 0], mesh["NORMAL"]))
    mesh["TANGENT"] = np.column_stack([tangents, np.ones(len(tangents))])
    gltf.single(**mesh).save("hills.glb")
    return mesh


@pytest.mark.parametrize("case, mesh", [(CUBE, "mesh_tangents.glb"), (CUBE, "mesh.glb"),
                                        (CUBE, "mesh.obj"), (CUBE, "mesh.fbx"),
                                        (MIRRORED, "mesh_tangents.glb"), (MIRRORED, "mesh.glb")])
def test_both_ways_agree_with_blender(case, mesh):
    axes = "x,y,z" if mesh.endswith("fbx") else "x,z,-y"
    (report,) = reports(TOOL, case / "object.png", "--mesh", case / mesh, "--from-space", "object",
                        "-o", "tangent.png")
    assert report["object_axes"] == axes
    ours = {"tangent.png": read_vectors("tangent.png"),
            "object.png": converted(case / "tangent.png", case / mesh, "--to-space", "object",
                                    "--object-axes", axes)}
    for name, vectors in ours.items():
        assert angles(vectors, read_vectors(case / name))[inner(case)].mean() < 0.005


@pytest.mark.parametrize("basis", BASES)
def test_each_basis_shades_as_its_shader_does(hills, basis):
    mesh, frame = with_tangents("hills.glb", basis)
    texels, detail = Texels(mesh, 96, 50), bumps(96, 50)
    ours = converted(saved(detail), "hills.glb", *TO_OBJECT, "--from-basis", basis)
    assert angles(ours, texels.shade(detail, frame))[texels.sure].max() < 0.01


@pytest.mark.parametrize("basis", BASES)
def test_a_mesh_s_own_normals_are_flat(hills, basis):
    texels = Texels(hills, 64)
    ours = converted(saved(unit(texels.mix(hills["NORMAL"]))), "hills.glb", "--from-space", "object",
                     "--to-basis", basis)
    assert angles(ours, FLAT)[texels.sure].max() < 0.01


def test_a_retargeted_map_shades_as_the_original(hills):
    detail, frames = bumps(32, 32), {}
    sure, source = Texels(hills, 32).sure, saved(detail)
    for basis in BASES:
        mesh, frame = with_tangents("hills.glb", basis)
        frames[basis] = Texels(mesh, 32).frames(frame)
    for old, new in itertools.permutations(BASES, 2):
        ours = converted(source, "hills.glb", "--from", "gl", "--from-basis", old, "--to-basis", new)
        assert angles(shaded(frames[new], ours), shaded(frames[old], detail))[sure].max() < 0.02, (old, new)


@pytest.mark.parametrize("engine, frame", [("godot", "vertex"), ("unity-builtin", "vertex"), ("threejs", "normalized"),
                                           ("unity", "pixel"), ("unreal", "pixel")])
def test_an_engine_names_a_frame_and_a_convention(hills, engine, frame):
    texels, detail = Texels(hills, 64), bumps(64, 64)
    wanted, green = texels.shade(detail), [1, -1 if engine == "unreal" else 1, 1]
    ours = converted(saved(detail), "hills.glb", "--from", "blender", "--to", engine)
    assert angles(texels.shade(ours * green, frame), wanted)[texels.sure].max() < 0.02
    for naming in "--from", "--to":
        options = ["--from", "dx" if engine == "unreal" else "gl"] * (naming == "--to")
        back = converted(saved(ours), "hills.glb", "--to-space", "object", naming, engine, *options)
        assert angles(back, wanted)[texels.sure].max() < 0.02


@pytest.mark.parametrize("options, frame", [
    (["--to-basis", "unreal"], "pixel"), (["--to", "godot", "--to-basis", "maya"], "pixel"),
    (["--to", "gltf"], "pixel"), (["--to", "gl"], "vertex"), (["--to-mesh", "hills.glb"], "vertex")])
def test_an_engine_s_frame_stays_until_another_is_named(hills, options, frame):
    texels, detail = Texels(hills, 64), bumps(64, 64)
    ours = converted(saved(detail), "hills.glb", "--from", "godot", *options)
    assert angles(texels.shade(ours, frame), texels.shade(detail, "vertex"))[texels.sure].max() < 0.02


def test_the_smooth_cube_is_flat_under_the_baker_s_frame_alone():
    cube = mesh_of(gltf.read(CUBE / "mesh_tangents.glb"))
    texels = Texels(cube, 128)
    corners = cube["POSITION"][cube["indices"][texels.triangle]]
    faces = unit(np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0]))
    baked = converted(saved(faces), CUBE / "mesh_tangents.glb", "--from-space", "object")
    assert angles(texels.shade(baked), faces)[texels.sure].max() < 0.01
    assert angles(texels.shade(baked, "normalized"), faces)[texels.sure].max() > 3


def test_a_mirror_seam_does_not_show():
    """Two quads with u = 0, 1, 0: what leans towards the seam on one side does on the other."""
    roof = gltf.grid(2, 1)
    roof["TEXCOORD_0"][:, 0] = 1 - abs(2 * roof["TEXCOORD_0"][:, 0] - 1)
    gltf.single(**roof).save("roof.glb")
    leaning = saved(np.tile([0.6, 0, 0.8], (16, 16, 1)))
    refused(TOOL, leaning, "--mesh", "roof.glb", *TO_OBJECT, "-o", "out.png", saying="disagree")
    along = np.tile([0, 0.6, 0.8], (16, 16, 1))
    assert angles(converted(saved(along), "roof.glb", *TO_OBJECT), along).max() < 0.01


def tube(mirrored):
    """A cylinder whose rings dip at the seams, so that tangents from the two sides differ."""
    mesh = gltf.grid(8, 4)
    x, y, _ = mesh["POSITION"].T
    angle = 2 * np.pi * (np.round(8 * x) % 8) / 8
    mesh["NORMAL"] = np.column_stack([np.sin(angle), 0 * y, np.cos(angle)])
    mesh["POSITION"] = mesh["NORMAL"] + np.outer(3 * y + 0.15 * abs(np.sin(angle)), [0, 1, 0])
    mesh["TEXCOORD_0"] = np.column_stack([x, 1 - y])
    if mirrored:
        # The second half runs back, on the map's lower half.
        half = mesh["indices"][x[mesh["indices"]].mean(1) > 0.5]
        rest = mesh["indices"][x[mesh["indices"]].mean(1) < 0.5]
        mesh = {name: np.concatenate([values] * 2) for name, values in mesh.items()}
        mesh["indices"] = np.concatenate([rest, half + len(x)])
        mesh["TEXCOORD_0"] = np.concatenate([np.column_stack([2 * x, (1 - y) / 2]),
                                             np.column_stack([2 - 2 * x, 1 - y / 2])])
    return mesh


@pytest.mark.parametrize("mirrored", [False, True])
def test_seamless_has_no_step_across_a_seam(mirrored):
    gltf.single(**tube(mirrored)).save("tube.glb")
    source = saved(np.tile([0, 0.6, 0.8], (32, 4096, 1)))
    steps = {}
    for basis in "seamless", "lengyel":
        ours = converted(source, "tube.glb", *TO_OBJECT, "--from-basis", basis)
        sides = (ours[:16, [0, -1]], ours[16:, [0, -1]]) if mirrored else (ours[:, 0], ours[:, -1])
        steps[basis] = angles(*sides).max()
    assert steps["seamless"] < 0.3 and steps["lengyel"] > 5, steps


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 3), (-2, 0.5, 1), (1e-6, 1e-6, 2e-6)])
def test_world_space_follows_the_node(hills, scale):
    model = gltf.Gltf()
    model.add_mesh(model.make_primitive(**hills), scale=scale, rotation=[0.6, 0, 0, 0.8])
    model.save("placed.glb")
    turn = np.array([[1, 0, 0], [0, 0.28, -0.96], [0, 0.96, 0.28]])
    texels, detail = Texels(hills, 64), bumps(64, 64)
    in_object = texels.shade(detail)
    in_world = unit(in_object @ np.linalg.inv(turn * scale))
    maps = {"tangent": detail, "object": in_object, "world": in_world}
    for source, target in itertools.permutations(maps, 2):
        ours = converted(saved(maps[source]), "placed.glb", "--from-space", source, "--to-space",
                         target, "--object-axes", "x,y,z", "--from", "blender")
        assert angles(ours, maps[target])[texels.sure].max() < 0.02, (source, target)


def test_all_48_axis_maps_are_found_and_written():
    texels = Texels(mesh_of(gltf.read(CUBE / "mesh_tangents.glb")), 32)
    detail = bumps(32, 32)
    truth, source = texels.shade(detail), saved(detail, "detail.png")
    for order, signs in itertools.product(itertools.permutations(range(3)),
                                          itertools.product([1, -1], repeat=3)):
        axes = ",".join("-" * (sign < 0) + "xyz"[axis] for axis, sign in zip(order, signs))
        image = converted(source, CUBE / "mesh_tangents.glb", *TO_OBJECT, "--object-axes", axes)
        assert angles(image[..., order] * signs, truth)[texels.sure].max() < 0.01
        done = convert("out.png", "--mesh", CUBE / "mesh_tangents.glb", "--from-space", "object",
                       "-o", "back.png")
        assert f"axes are {axes}:" in done.stderr and "margin" in done.stderr


def test_axes_that_cannot_be_told_are_refused():
    gltf.single(**gltf.grid()).save("plane.glb")
    arguments = [saved(bumps()), "--mesh", "plane.glb", "--from-space", "object", "-o", "out.png"]
    refused(TOOL, *arguments, saying="add --object-axes")
    convert(*arguments, "--object-axes", "x,y,z")
    assert angles(read_vectors("out.png"), bumps()).max() < 0.01
    assert "leave out --object-axes" in convert(*arguments, "--object-axes", "x,z,y").stderr


@pytest.mark.parametrize("source", [MIRRORED / "object.png", CUBE / "tangent.png"])
def test_a_map_of_something_else_is_refused(source):
    refused(TOOL, source, "--mesh", CUBE / "mesh.glb", "--from-space", "object", "-o", "out.png",
            saying="does not belong")


def test_an_object_map_is_not_taken_for_a_tangent_map():
    refused(TOOL, CUBE / "object.png", "--mesh", CUBE / "mesh.glb", "-o", "out.png",
            saying="--from-space")


def test_another_mesh_with_other_normals_and_triangles(hills):
    other = dict(hills, NORMAL=unit(hills["NORMAL"] + [0.2, -0.1, 0.5]))
    quads = hills["indices"].reshape(-1, 6)
    other["indices"] = quads[::-1][:, [0, 1, 5, 1, 2, 5]].reshape(-1, 3)
    other["TANGENT"] = np.column_stack([unit(np.cross([0, 1, 0], other["NORMAL"])), np.ones(16)])
    texels, detail = Texels(other, 64), bumps(64, 64)
    gltf.single(**other).save("other.glb")
    ours = converted(saved(detail), "hills.glb", "--from", "gl", "--to-mesh", "other.glb")
    assert angles(texels.shade(ours), Texels(hills, 64).shade(detail))[texels.sure].max() < 0.02

    gltf.single(**gltf.grid()).save("plane.glb")
    refused(TOOL, "in.png", "--mesh", "hills.glb", "--from", "gl", "--to-mesh", "plane.glb",
            "-o", "out.png", saying="same UV layout")


def test_another_mesh_in_a_format_with_other_axes():
    ours = converted(CUBE / "tangent.png", CUBE / "mesh.fbx", "--to-mesh", CUBE / "mesh.glb")
    assert angles(ours, read_vectors(CUBE / "tangent.png"))[inner(CUBE)].max() < 0.02


def test_alpha_is_kept_and_the_tag_is_true(hills):
    alpha = np.random.default_rng(1).integers(0, 65536, (64, 64, 1), "uint16")
    write_png("in.png", np.dstack([encode(bumps(64, 64), 16), alpha]))
    steps = [("in.png", "object.png", TO_OBJECT, None),
             ("object.png", "gl.png", ["--from-space", "object"], b"gl"),
             ("object.png", "dx.png", ["--from-space", "object", "--to", "dx"], b"dx"),
             ("dx.png", "again.png", ["--from", "dx", "--to-space", "object"], None),
             ("dx.png", "still.png", ["--from", "dx", "--to-basis", "lengyel"], b"dx")]
    for source, output, options, tag in steps:
        convert(source, "--mesh", "hills.glb", *options, "-o", output)
        assert (read_png(output)[..., 3:] == alpha).all()
        tags = [data[-2:] for _, data in png_chunks(output) if data.startswith(b"NormalMapConv")]
        assert tags == [tag] * bool(tag)
    assert angles(read_vectors("again.png"), read_vectors("object.png")).max() < 0.02


@pytest.mark.parametrize("encoding, extension", [("oct", "png"), ("signed", "exr"), ("rgb", "tif")])
def test_object_maps_in_other_encodings(hills, encoding, extension):
    texels, detail, stored = Texels(hills, 64), bumps(64, 64), f"object.{extension}"
    convert(saved(detail), "--mesh", "hills.glb", *TO_OBJECT, "--to-encoding", encoding, "-o", stored)
    ours = converted(stored, "hills.glb", "--from-space", "object", "--from-encoding", encoding)
    assert angles(ours, detail)[texels.sure].max() < 0.02


@pytest.mark.parametrize("encoding", ["rg", "ag", "rgb-z01"])
def test_tangent_maps_in_other_encodings_are_padded_alike(hills, encoding):
    wanted = converted(saved(bumps(64, 64)), "hills.glb", *TO_OBJECT)
    convert("in.png", "--from", "gl", "--to", "dx", "--to-encoding", encoding, "-o", "packed.png")
    ours = converted("packed.png", "hills.glb", "--from", "dx", "--from-encoding", encoding,
                     "--to-space", "object")
    assert angles(ours, wanted).max() < 0.02


def test_the_bytes_depend_on_neither_threads_nor_cpu():
    source, outputs = saved(bumps(700, 515)), set()
    for threads, cpu in (1, "baseline"), (3, "sse4"), (8, "avx2"):
        convert(source, "--mesh", MIRRORED / "mesh.glb", "--from", "gl", "--to-basis", "derivative",
                "-j", threads, "-o", "out.png", env={**os.environ, "NMT_CPU": cpu})
        outputs.add(Path("out.png").read_bytes())
    assert len(outputs) == 1


@pytest.mark.parametrize("options, words", [
    (["--to-space", "object", "--to-encoding", "rg"], "sign of Z"),
    (["--from-space", "object", "--from-encoding", "rg"], "sign for Z"),
    (["--to-space", "object", "--to-mesh", "hills.glb"], "leave out --to-space"),
    (["--object-axes", "x,z,-y"], "object and world maps"),
    (["--to-mesh", "missing.glb"], "missing.glb"),
    (["--uv-set", "3"], "UV"),
])
def test_options_that_cannot_work(hills, options, words):
    refused(TOOL, saved(bumps()), "--mesh", "hills.glb", "--from", "gl", *options, "-o", "out.png",
            saying=words)
