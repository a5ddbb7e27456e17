"""normalmap-preview: maps, materials, options and files."""

from pathlib import Path

import numpy as np
import pytest
import gltf
from images import angles, bumps, encode, read_png, read_vectors, unit, write_png
from rendering import Camera, floats, level, picture, preview, srgb
from tools import FIXTURES, convert, refused, reports, run

CUBE = FIXTURES / "smooth_cube"
SMALL = ["--size", "96x96"]
TILTED = unit(np.array([0.3, 0.4, 0.8]))


def constant(path, vector, size=(8, 8)):
    return write_png(path, encode(np.broadcast_to(vector, (*size, 3)), 16))


def over_square(size):
    """Options under which gltf.grid() fills the picture exactly."""
    return Camera((0.5, 0.5, 0.5), (0.5, 0.5, 0), fov=90, size=(size, size)).options


def square(normal=None, **material):
    model = gltf.Gltf()
    model.add_mesh(model.make_primitive(**gltf.grid(), material=model.add_material(normal, **material)))
    return model


def dome():
    x, y = np.meshgrid(np.linspace(-1, 1, 64), np.linspace(1, -1, 64))
    inside = np.hypot(x, y) < 0.8
    return np.dstack([x * inside, y * inside, np.sqrt(1 - inside * (x * x + y * y))])


@pytest.mark.parametrize("basis", ["stored", "mikktspace:vertex", "threejs", "derivative"])
def test_texels_on_pixels_come_out_as_they_went_in(basis):
    vectors = bumps(64, 64)
    camera = Camera((0, 0, 1), fov=90, size=(64, 64))
    shown = floats(write_png("n.png", encode(vectors, 16)), "--show", "normal", "--basis", basis,
                   *camera.options)
    assert angles(shown, vectors).max() < 0.01


def test_a_bump_is_lit_from_above_left_in_either_convention():
    as_gl = picture(write_png("a.png", encode(dome())), *SMALL)[..., 1]
    as_dx = picture(write_png("b.png", encode(dome() * [1, -1, 1])), *SMALL)[..., 1]
    assert as_gl[26, 48] > as_gl[70, 48] + 50 and as_gl[48, 26] > as_gl[48, 70] + 20
    assert np.abs(as_gl - as_dx).max() <= 2


def test_an_undecided_map_is_shown_as_gl_and_says_so():
    noise = unit(np.random.default_rng(1).normal([0, 0, 1], 0.2, (32, 32, 3)))
    (report,) = reports("normalmap-preview", write_png("n.png", encode(noise)), "-o", "a.png", *SMALL)
    assert report["from"] == "gl" and "assumed to be OpenGL" in report["notes"][0]
    assert np.array_equal(read_png("a.png"), picture("n.png", "--from", "gl", *SMALL))


def test_the_checks_page_shows_only_undecided_maps_both_ways():
    write_png("undecided.png", encode(unit(np.random.default_rng(1).normal([0, 0, 1], 0.2, (32, 32, 3)))))
    write_png("plain.png", encode(bumps())), constant("flat.png", [0, 0, 1])
    run("normalmap-check", "undecided.png", "plain.png", "flat.png", "--html", "page.html")
    assert Path("page.html").read_text().count("The map read both ways") == 1


def test_compare_shows_both_readings_under_labels():
    both = picture(write_png("n.png", encode(dome())), "--compare", "--size", "401x217")
    assert both.shape == (217, 401, 3)
    assert np.array_equal(both[17:, :200], picture("n.png", "--from", "gl", "--size", "200x200"))
    assert np.array_equal(both[17:, 201:], picture("n.png", "--from", "dx", "--size", "200x200"))
    left, right = both[:17, :200], both[:17, 201:]
    assert (left == 235).all(-1).sum() > 30 and not np.array_equal(left, right)
    assert (left == [255, 205, 70]).all(-1).sum() > 50  # the light's mark


def test_beside_shows_two_files_in_the_same_way():
    write_png("a.png", encode(dome())), write_png("é" + "b" * 99 + ".png", encode(bumps()))
    second = next(Path().glob("é*"))
    both = picture("a.png", "--beside", second, "--shape", "cube", "--size", "400x217")
    for half, name in (both[17:, :200], "a.png"), (both[17:, 200:], second):
        assert np.array_equal(half, picture(name, "--shape", "cube", "--size", "200x200"))


@pytest.mark.parametrize("side", [512, 509])
def test_fine_detail_is_filtered_away(side):
    x = np.where(np.indices((side, side)).sum(0) % 2, 0.6, -0.6)
    checks = write_png("n.png", encode(np.dstack([x, 0 * x, 0 * x + 0.8])))
    camera = Camera((0, -1.6, 0.7), up=(0, 0, 1), fov=70)
    shown = floats(checks, "--from", "gl", "--show", "normal", *camera.options)
    assert np.percentile(angles(shown[shown.any(-1)], [0, 0, 1]), 99) < 1


def test_edges_are_smoothed_except_in_passes():
    cube = ["--shape", "cube", "--diffuse", "1", *SMALL, "--show", "albedo"]
    assert set(np.unique(floats(*cube))) == {0, 1}
    coarse, fine = floats(*cube, "--samples", "8"), floats(*cube, "--samples", "64")
    assert len(np.unique(coarse)) == 9 and np.abs(coarse - fine).max() < 0.25
    assert np.array_equal(picture("--shape", "cube", *SMALL), picture("--shape", "cube", *SMALL, "--samples", "8"))


def test_the_sphere_has_the_frame_of_its_longitudes():
    camera = Camera((1, 1, 4))
    shown = {name: floats("--shape", "sphere", "--show", name, *camera.options)
             for name in ("depth", "normal", "tangent", "bitangent")}
    point = camera.points(shown["depth"])
    inside = (shown["depth"] > 0) & (np.abs(point[..., 1]) < 0.9)
    east = np.cross([0, 1, 0], point)
    assert np.abs(np.linalg.norm(point[inside], axis=1) - 1).max() < 0.002
    for name, truth in ("normal", point), ("tangent", east), ("bitangent", np.cross(point, east)):
        assert angles(shown[name], truth)[inside].max() < 0.2
    in_view = floats("--shape", "sphere", "--show", "normal", "--show-space", "view", *camera.options)
    assert np.abs(in_view - shown["normal"] @ camera.axes.T).max() < 1e-5


def test_passes_in_png_are_packed_on_black():
    sphere = ["--shape", "sphere", *SMALL, "--show"]
    exact, packed = floats(*sphere, "normal"), picture(*sphere, "normal")
    inside = exact.any(-1)
    assert not packed[~inside].any() and np.abs(packed / 32767.5 - 1 - exact)[inside].max() < 1e-4
    depth, grey = floats(*sphere, "depth"), picture(*sphere, "depth")[..., 0]
    assert np.array_equal(grey > 0, inside) and np.corrcoef(depth[inside], grey[inside])[0, 1] < -0.9999


def test_colour_follows_the_formula():
    camera = Camera((0.5, -2, 2), up=(0, 0, 1))
    lights = [((1, 2, 1), (1, 0.5, 0.25)), ((-2, -1, 0.5), (0, 0.3, 0.9))]
    options = [constant("n.png", TILTED), "--from", "gl", *camera.options, "--samples", "1",
               "--light", "1,2,1:1,.5,.25", "--light", "-2,-1,.5:0,.3,.9", "--diffuse", ".9,.8,.6",
               "--ambient", ".3,.2,.4", "--falloff", ".7", "--falloff-power", "1.5"]
    depth = floats(*options, "--show", "depth")
    point, inside = camera.points(depth), depth > 0
    terms = [np.maximum(unit(place - point) @ TILTED, 0)[..., None] for place, _ in lights]
    rim = (1 - np.maximum(-unit(camera.rays) @ TILTED, 0)[..., None]) ** 1.5
    ambient = np.multiply([0.3, 0.2, 0.4], 0.3 + 0.7 * rim)
    colour = (sum(term * tint for term, (_, tint) in zip(terms, lights)) + ambient) * [0.9, 0.8, 0.6]
    assert np.abs(floats(*options) - colour)[inside].max() < 1e-4
    assert np.abs(picture(*options) - srgb(colour))[inside].max() < 0.6
    assert np.abs(floats(*options, "--show", "lambert") - sum(terms))[inside].max() < 1e-4
    assert not floats(*options)[~inside].any()


def test_turning_the_model_does_not_turn_the_light():
    write_png("n.png", encode(dome(), 16))
    pictures = []
    for turn, scale in (0, 1), (0.25, 1), (0.5, 1), (0, -1):
        model = square()
        model.json["nodes"][0].update(rotation=[0, 0, np.sin(np.pi * turn), np.cos(np.pi * turn)],
                                      scale=[scale, 1, 1])
        pictures.append(picture("n.png", "--mesh", model.save("m.glb"), *SMALL))
    assert all(np.abs(other - pictures[0]).mean() < 0.1 for other in pictures)


@pytest.mark.parametrize("basis", ["mikktspace", "godot", "lengyel:normalized", "seamless:orthonormal",
                                   "derivative"])
def test_an_object_map_and_its_conversion_look_alike(basis):
    mesh = ["--mesh", CUBE / "mesh.obj"]
    convert(CUBE / "object.png", *mesh, "--from-space", "object", "--to-basis", basis, "-o", "t.png")
    as_object = picture(CUBE / "object.png", *mesh, "--size", "256x256")
    as_tangent = picture("t.png", *mesh, "--from", "gl", "--basis", basis, "--size", "256x256")
    assert np.abs(as_object - as_tangent)[(as_object != as_object[0, 0]).any(-1)].mean() < 0.5


def test_a_world_map_takes_no_node_transform():
    model = square()
    model.json["nodes"][0].update(rotation=[0, 0, 1, 0], translation=[1, 1, 0])
    options = [constant("n.png", TILTED), "--mesh", model.save("m.glb"), "--object-axes", "y,x,z",
               "--show", "normal", *over_square(8), "--space"]
    assert angles(floats(*options, "world"), TILTED[[1, 0, 2]]).max() < 0.01
    assert angles(floats(*options, "object"), TILTED[[1, 0, 2]] * [-1, -1, 1]).max() < 0.01


def test_a_models_own_normal_texture_serves_with_its_scale():
    model = square(constant("n.png", TILTED).read_bytes())
    model.json["materials"][0]["normalTexture"]["scale"] = 0.5
    for naming in [model.save("m.glb")], ["--mesh", "m.glb"]:
        assert angles(floats(*naming, "--show", "normal", *over_square(8)), TILTED * [0.5, 0.5, 1]).max() < 0.01
    assert angles(floats("m.glb", "--from", "dx", "--show", "normal", *over_square(8)),
                  TILTED * [0.5, -0.5, 1]).max() < 0.01


@pytest.mark.parametrize("wrap, mode", [(10497, "wrap"), (33071, "edge"), (33648, "symmetric")])
@pytest.mark.parametrize("uv_set", [0, 1])
def test_base_colour_has_its_own_uvs_transform_and_wrap(wrap, mode, uv_set):
    colours = np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8)
    model, grid = gltf.Gltf(), gltf.grid()
    model.use("KHR_texture_transform")
    texture = model.add_texture(write_png("c.png", colours).read_bytes())
    model.json["textures"][texture]["sampler"] = model.add("samplers", {"wrapS": wrap, "wrapT": wrap})
    moved = {"KHR_texture_transform": {"scale": [2, 2], "offset": [-0.5, -0.25]}}
    material = model.add_material(constant("n.png", TILTED).read_bytes(), pbrMetallicRoughness={
        "baseColorTexture": {"index": texture, "texCoord": uv_set, "extensions": moved}})
    model.json["materials"][0]["normalTexture"]["extensions"] = {
        "KHR_texture_transform": {"rotation": 1, "scale": [3, -2], "offset": [0.3, 0.1]}}
    model.add_mesh(model.make_primitive(**grid, TEXCOORD_1=grid["TEXCOORD_0"][:, ::-1], material=material))
    expected = np.pad(colours, [(2, 6), (4, 4), (0, 0)], mode).swapaxes(0, uv_set)
    assert np.abs(picture(model.save("m.glb"), "--show", "albedo", *over_square(16)) - expected).max() <= 1


def test_diffuse_replaces_the_base_colour():
    path = square(pbrMetallicRoughness={"baseColorFactor": [0.1, 0.2, 0.3, 1]}).save("m.glb")
    albedo = [path, "--show", "albedo", *over_square(4)]
    assert np.allclose(floats(*albedo), [0.1, 0.2, 0.3])
    assert np.allclose(floats(*albedo, "--diffuse", "0.5"), 0.5)


def test_a_missing_texture_is_a_warning():
    assert "drawn without gone.png" in preview(square("gone.png").save("m.gltf"), "-o", "a.png", *SMALL).stderr


def test_each_udim_tile_shows_its_own_map():
    grid = gltf.grid(3, 1)
    gltf.single(**{**grid, "TEXCOORD_0": grid["TEXCOORD_0"] * [3, 1]}).save("m.glb")
    constant("n.1001.png", TILTED), constant("n.1003.png", TILTED * [-1, 1, 1])
    shown = floats("n.<UDIM>.png", "--mesh", "m.glb", "--from", "gl", "--show", "normal", *over_square(3))
    assert angles(shown, np.array([TILTED, [0, 0, 1], TILTED * [-1, 1, 1]])).max() < 0.01


@pytest.mark.parametrize("node", [
    {"scale": [1e-12] * 3}, {"scale": [1e15] * 3}, {"translation": [3e6, -1e6, 2e6]},
    {"rotation": [-0.7071068, 0, 0, 0.7071068]}, {"rotation": [0, 1, 0, 0]}, {"scale": [1, 20, 1]}])
@pytest.mark.parametrize("size", ["200x100", "100x200"])
def test_any_model_is_framed_and_lit(node, size):
    model = gltf.single(**gltf.grid(4, 4, 0.1))
    model.json["nodes"][0].update(node)
    light = floats(model.save("m.glb"), "--size", size, "--show", "lambert")[..., 0]
    rows, columns = np.nonzero(light)
    spans = np.array([np.ptp(rows) + 1, np.ptp(columns) + 1]) / light.shape
    middle = np.array([rows.min() + rows.max(), columns.min() + columns.max()]) / 2 / light.shape
    assert 0.8 < spans.max() < 0.88 and np.abs(middle - 0.5).max() < 0.06
    assert light[level(light > 0, 1) & (light > 0)].mean() > 0.3


def test_the_reported_camera_gives_the_same_picture():
    model = ["--mesh", CUBE / "mesh.glb", *SMALL]
    (report,) = reports("normalmap-preview", *model, "-o", "a.png")
    camera = Camera(*(report[key] for key in ("eye", "target", "up", "fov")), (96, 96))
    assert report["triangles"] == 12
    assert np.abs(picture(*model, *camera.options) - read_png("a.png")).mean() < 0.05


@pytest.mark.parametrize("shadow", ["map", "volume"])
def test_bytes_depend_on_neither_threads_nor_cpu(shadow):
    options = [CUBE / "tangent.png", "--shape", "sphere", "--shadow", shadow, "--falloff", "0.5",
               "--size", "701x301"]
    preview(*options, "-j", "1", "-o", "a.exr", env={"NMT_CPU": "baseline"})
    for threads, cpu in [("3", "sse4"), ("5", "avx2")]:
        preview(*options, "-j", threads, "-o", f"{cpu}.exr", env={"NMT_CPU": cpu})
        assert Path("a.exr").read_bytes() == Path(f"{cpu}.exr").read_bytes()


def test_a_folder_gives_a_png_for_each_map():
    write_png("in/rock.png", encode(bumps()))
    write_png("in/albedo.png", np.random.default_rng(1).integers(0, 99, (32, 32, 3), np.uint8))
    preview("in", "-o", "out/", *SMALL)
    assert [path.name for path in Path("out").iterdir()] == ["rock.png"]
    assert read_vectors("out/rock.png").shape == (96, 96, 3)


def test_a_model_out_of_view_is_a_warning():
    assert "out of view" in preview("--shape", "cube", "--eye", "0,0,5", "--target", "0,0,9", "-o", "a.png").stderr


@pytest.mark.parametrize("args, words", [
    ([], "nothing to show"),
    (["n.png", "--shape", "cube", "--mesh", "m.glb"], "not both"),
    (["m.glb", "--mesh", "m.glb"], "a model, not a map"),
    (["n.png", "--mesh", "bare.glb"], "bare.glb: the faces have no UVs"),
    (["n.png", "--mesh", "gone.glb"], "gone.glb"),
    (["n.png", "--beside", "gone.png"], "gone.png"),
    (["albedo.png"], "not a normal map"),
    (["point.glb"], "no triangles"),
    (["n.png", "--material", "A"], "add --mesh"),
    (["n.<UDIM>.png", "--mesh", "m.glb"], "tile number"),
    ([FIXTURES / "height.png"], "height-to-normal"),
    (["n.png", "--eye", "0,0,0"], "at the target"),
    (["n.png", "--eye", "0,0,1e30"], "change --eye"),
    (["n.png", "--eye", "0,0,2", "--up", "0,0,1"], "line of sight"),
    (["n.png", "--up", "0,0,0"], "no direction"),
    (["n.png", "--light", "1,2"], "x,y,z"),
    (["n.png", *["--light", "1,2,3"] * 17], "at most 16"),
    (["n.png", "--size", "65536x65536"], "limit"),
    (["n.png", "--bits", "32"], "no 32-bit"),
    (["n.png", "--compare", "--bits", "16"], "8-bit picture"),
    (["n.png", "--compare", "--size", "9x9"], "change --size"),
    (["n.png", "--space", "tangent", "--object-axes", "x,z,y"], "change --space"),
])
def test_refusals(args, words):
    constant("n.png", TILTED), square().save("m.glb")
    write_png("albedo.png", np.random.default_rng(1).integers(0, 99, (32, 32, 3), np.uint8))
    gltf.single(POSITION=np.eye(3)).save("bare.glb"), gltf.single(POSITION=np.ones((3, 3))).save("point.glb")
    refused("normalmap-preview", *args, "-o", "a.png", saying=words)


def test_a_set_of_tiles_needs_a_name_for_its_picture():
    write_png("n.1001.png", encode(bumps()))
    refused("normalmap-preview", "n.<UDIM>.png", "--mesh", CUBE / "mesh.glb", "-o", "out/", saying="-o to one file")
