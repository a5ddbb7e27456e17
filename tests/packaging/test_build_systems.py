"""The example asset tree under Make and CMake, and depfiles under Make and Ninja."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from images import angles, bumps, encode, read_vectors, write_png
from tools import shell

OUTPUTS = {"bricks.dds", "floor_normal.png", "crate.glb", "crate_object.png"}


def rebuilt_by(command, folder, touching=None):
    def stamps():
        return {p.name: p.stat().st_mtime_ns for p in Path(folder).glob("*") if p.suffix != ".d"}

    before = stamps()
    if touching:
        time.sleep(0.02)  # past the file system's tick
        os.utime(touching)
    shell(command)
    return {name for name, stamp in stamps().items() if before.get(name) != stamp}


@pytest.mark.parametrize(
    "configure, build, out",
    [("true", "make -j4 -C assets", "assets/out"),
     ("cmake -S assets -B b -G Ninja", "cmake --build b", "b/out"),
     ("cmake -S assets -B b -G 'Unix Makefiles'", "cmake --build b -j4", "b/out")],
    ids=["make", "cmake-ninja", "cmake-make"],
)
def test_only_what_depends_on_a_file_is_rebuilt(prefix, configure, build, out):
    shutil.copytree(prefix / "share/doc/nmtools/docs/examples/assets", "assets")
    shell(configure)
    assert rebuilt_by(build, out) == OUTPUTS
    assert rebuilt_by(build, out) == set()
    assert rebuilt_by(build, out, "assets/source/bricks.png") == {"bricks.dds"}
    assert rebuilt_by(build, out, "assets/source/crate_normal.png") == {"crate.glb", "crate_object.png"}
    assert "crate.glb" in rebuilt_by(build, out, "assets/source/crate.mtl")
    assert rebuilt_by(build, out) == set()


SPELLABLE = ["a b.png", "a#b.png", "$(a).png", "c:d.png", "50%.png", "größe (1).png", "a\\ b.png",
             "SHELL=x.png", "a[1].png"]
MAKE_ONLY = ["a;touch hacked;.png", "a|b.png", "a\nb.png", "it's.png", "a&b.png", "a*.png"]


@pytest.mark.parametrize(
    "system, name", [*(("make", n) for n in SPELLABLE + MAKE_ONLY), *(("ninja", n) for n in SPELLABLE)]
)
def test_any_name_in_a_depfile(prefix, system, name, monkeypatch):
    monkeypatch.setenv("NAME", name)
    write_png(name, encode(bumps(8, 8)))
    write_png("a1.png", encode(bumps(8, 8)))  # what a wildcard would match
    command = 'normalmap-convert "$$NAME" --flip y --force -o out/n.png --depfile out/n.d'
    Path("Makefile").write_text(f"out/n.png:\n\t{command}\n-include out/n.d\n")
    Path("build.ninja").write_text(f"rule r\n command = {command}\n depfile = out/n.d\nbuild out/n.png: r\n")
    assert rebuilt_by(system, "out") == {"n.png"}
    assert rebuilt_by(system, "out") == set()
    assert rebuilt_by(system, "out", name) == {"n.png"}
    assert rebuilt_by(system, "out", "a1.png") == set()
    assert not Path("hacked").exists()


def test_every_tile_is_a_dependency(prefix):
    for tile in 1001, 1002:
        write_png(f"n.{tile}.png", encode(bumps(8, 8)))
    command = "normalmap-convert 'n.<UDIM>.png' --flip y -o out/ --depfile n.d"
    Path("Makefile").write_text(f"out/n.1001.png out/n.1002.png &:\n\t{command}\n-include n.d\n")
    assert len(rebuilt_by("make", "out")) == 2
    assert rebuilt_by("make", "out") == set()
    assert len(rebuilt_by("make", "out", "n.1002.png")) == 2


def failure_of(command):
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode != 0, done.stdout
    return done.stdout


def copy_example(prefix, folder="assets"):
    return Path(shutil.copytree(prefix / "share/doc/nmtools/docs/examples/assets", folder))


def write_makefile(text):
    Path("Makefile").write_text(f"{text}\ninclude $(shell pkg-config --variable=makerules nmt)\n")


@pytest.mark.parametrize("name", MAKE_ONLY)
def test_a_name_that_ninja_cannot_read_is_refused(prefix, name, monkeypatch):
    monkeypatch.setenv("NAME", str(write_png(name, encode(bumps(32, 32)))))
    message = failure_of('normalmap-convert "$NAME" --flip y -o n.png --depfile n.d')
    assert "Ninja cannot" in message and name.split()[0] in message and not Path("n.d").exists()


@pytest.mark.parametrize("system, name", [("make", "50%"), ("ninja", "50%"), ("ninja", "a=b")])
def test_an_unusual_target(prefix, system, name):
    write_png("in.png", encode(bumps(32, 32)))
    command = f"normalmap-convert in.png --flip y -o out/{name}.png --depfile n.d"
    Path("Makefile").write_text(f"out/50\\%.png:\n\t{command}\n-include n.d\n")
    Path("build.ninja").write_text(f"rule r\n command = {command}\n depfile = n.d\nbuild out/{name}.png: r\n")
    command = f"{system} out/{name}.png"
    assert rebuilt_by(command, "out") and not rebuilt_by(command, "out")
    assert rebuilt_by(command, "out", "in.png")


@pytest.mark.parametrize("generator, folder", [("Ninja", "50% a=b"), ("Unix Makefiles", "50% a=b"),
                                               ("Unix Makefiles", "it's R&D")])
def test_a_cmake_project_in_an_unusual_folder(prefix, generator, folder):
    project = copy_example(prefix, folder)
    lists = (project / "CMakeLists.txt").read_text()
    (project / "CMakeLists.txt").write_text(
        lists.replace("--mesh ", "--mesh=").replace("nmtools REQUIRED", "nmtools 0.1 REQUIRED"))
    shell(f'cmake -S "{folder}" -B "{folder}/b" -G "{generator}"')
    build, out = f'cmake --build "{folder}/b"', project / "b/out"
    assert rebuilt_by(build, out) == OUTPUTS
    assert rebuilt_by(build, out) == set()
    assert rebuilt_by(build, out, project / "source/crate.obj") == {"crate.glb", "crate_object.png"}
    assert "crate.glb" in rebuilt_by(build, out, project / "source/crate.mtl")


@pytest.mark.parametrize("wanted, found", [("0.1", 1), ("0.1...<1", 1), ("0.1...<0.2", 0), ("0.99", 0)])
def test_the_version_that_cmake_finds(prefix, wanted, found):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
        f"find_package(nmtools {wanted} QUIET)\nmessage(found=${{nmtools_FOUND}})\n")
    assert f"found={found}" in shell("cmake -B b")


def test_a_normal_map_wins_over_heights_and_both_follow_the_convention(prefix):
    slope = (bumps(32, 32)[..., 0] * 100 + 128).astype("uint8")
    write_png("source/rock_normal.png", encode(bumps(32, 32, seed=2)))
    write_png("source/rock_height.png", slope)
    write_png("source/sand_height.png", slope)
    write_makefile("NMT_CONVERT_FLAGS := --from gl --to unreal\nout/sand_normal.tga: NMT_HEIGHT_FLAGS := --to gl")
    shell("make out/rock_normal.png out/sand_normal.png out/sand_normal.tga")
    assert angles(read_vectors("out/rock_normal.png"), bumps(32, 32, seed=2) * [1, -1, 1]).max() < 1
    assert b"NormalMapConvention\0dx" in Path("out/sand_normal.png").read_bytes()
    assert b"NormalMapConvention=gl" in Path("out/sand_normal.tga").read_bytes()


def test_the_output_tree_stands_alone(prefix):
    shutil.move(copy_example(prefix) / "source", "source")
    shell("bake-tangents source/crate.obj -o source/model.gltf")
    write_makefile("")
    shell("make out/crate.glb out/crate.gltf out/model.glb out/model.gltf")
    shutil.rmtree("source")
    assert json.loads(Path("out/model.gltf").read_text())["images"]
    assert "not found" not in shell("for model in out/*.glb out/*.gltf; do "
                                    "bake-tangents $model --embed -o again.glb && "
                                    "grep -qa IHDR again.glb || exit 1; done")


def test_a_source_with_brackets_under_the_rules(prefix):
    write_png("source/r[1].png", encode(bumps(32, 32)))
    write_makefile("all: out/r[1].dds")
    assert rebuilt_by("make", "out") == {"r[1].dds"}
    assert rebuilt_by("make", "out") == set()
    assert rebuilt_by("make", "out", "source/r[1].png") == {"r[1].dds"}
    write_png("source/r1.png", encode(bumps(32, 32)))
    assert "source/r1.png for the source of out/r[1].dds" in failure_of("make -B")


@pytest.mark.parametrize(
    "configure, check, out",
    [("true", "make -C assets check", "assets/out"),
     ("cmake -S assets -B b -G Ninja", "cmake --build b -t check", "b"),
     ("cmake -S assets -B b -G 'Unix Makefiles'", "cmake --build b -t check", "b")],
    ids=["make", "cmake-ninja", "cmake-make"],
)
def test_a_check_runs_when_something_changed_and_fails_until_it_is_fixed(prefix, configure, check, out):
    (copy_example(prefix) / "source/more").mkdir()
    shell(configure)
    assert "checked" in rebuilt_by(check, out)
    assert "checked" not in rebuilt_by(check, out)
    assert "checked" in rebuilt_by(check, out, "assets/source/bricks.png")
    time.sleep(0.02)
    bent = ((bumps() * 0.5 + 0.5) ** (1 / 2.2) * 255).astype("uint8")
    write_png("assets/source/more/bent_normal.png", bent)
    assert "bent_normal.png" in failure_of(check) and "bent_normal.png" in failure_of(check)
    os.remove("assets/source/more/bent_normal.png")
    shell(check)


def test_one_file_is_checked_with_what_it_reads(prefix):
    shutil.move(copy_example(prefix) / "source", "source")
    write_makefile("all: out/crate.obj.checked")
    assert rebuilt_by("make", "out") == {"crate.obj.checked"}
    assert rebuilt_by("make", "out", "source/bricks.png") == set()
    assert rebuilt_by("make", "out", "source/crate_normal.png") == {"crate.obj.checked"}


COOK_MAKEFILE = """NMT_SOURCE := source
NMT_COOK_FLAGS := --to unreal --prune
all: out/cooked
include $(shell pkg-config --variable=makerules nmt)
"""
COOK_CMAKE = """cmake_minimum_required(VERSION 3.20)
project(assets NONE)
find_package(nmtools REQUIRED)
nmt_add_cook(INPUTS source FOLDER out OUTPUT out/cooked OPTIONS --to unreal --height 0.1 --prune)
add_custom_target(assets ALL DEPENDS out/cooked)
"""


@pytest.mark.parametrize(
    "configure, build, out",
    [("true", "make -C assets", "assets/out"),
     ("cmake -S assets -B b -G Ninja", "cmake --build b", "b/out"),
     ("cmake -S assets -B b -G 'Unix Makefiles'", "cmake --build b", "b/out")],
    ids=["make", "cmake-ninja", "cmake-make"],
)
def test_a_cooked_folder_follows_its_sources(prefix, configure, build, out):
    def after(change):
        shell(f"sleep 0.02; {change}")
        return rebuilt_by(build, out) - {".cook-assets"}

    write_png("assets/source/old walls/brick_normal.png", encode(bumps()))
    write_png("assets/source/rock_normal.png", encode(bumps()))
    Path("assets/Makefile").write_text(COOK_MAKEFILE)
    Path("assets/CMakeLists.txt").write_text(COOK_CMAKE)
    assert after(configure) == {"cooked", "old walls", "rock_normal.png"}
    assert after("true") == set()
    assert after("touch 'assets/source/old walls/notes.txt'") == {"cooked", "old walls"}
    assert after(f"rm {out}/rock_normal.png") == {"cooked", "rock_normal.png"}
    assert after("touch assets/source/rock_normal.png") == {"cooked"}
    assert after("rm assets/source/rock_normal.png") == {"cooked"}
    assert not Path(out, "rock_normal.png").exists()
