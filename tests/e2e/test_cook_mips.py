"""cook-assets' GPU textures: their formats, and what their mips must keep."""

import struct
from pathlib import Path

import numpy as np
import pytest

from cooking import bc7_levels, box, cook, dxgi_format, linear, noise, write_all, write_set
from images import angles, bumps, decode, encode, read_png, read_vectors, unit
from mapped_models import FLAT
from textures import level_vectors, parse
from tools import convert


def test_bc_has_a_codec_for_each_role():
    write_set()
    cook("--gpu", "bc", "--to", "unreal")
    assert (dxgi_format("out/rock_color.dds"), dxgi_format("out/rock_orm.dds")) == (99, 98)  # sRGB, and not
    height = Path("out/rock_height.dds").read_bytes()
    assert height[84:88] in (b"ATI1", b"BC4U") or dxgi_format("out/rock_height.dds") == 80
    normals = parse("out/rock_normal.dds")
    assert normals.codec == "bc5" and len(normals.levels) == 8
    assert angles(level_vectors(normals), bumps() * [1, -1, 1]).mean() < 1.5


@pytest.mark.parametrize("options, vulkan", [(["uastc"], (0, 0)), (["astc"], (158, 157)), (["astc", "--block", "6x6"], (166, 165))])
def test_ktx2_marks_colour_as_srgb_and_data_as_linear(options, vulkan):
    write_set()
    cook("--to", "threejs", "--gpu", *options)
    for role in ("color", "normal", "orm", "height"):
        data = Path(f"out/rock_{role}.ktx2").read_bytes()
        descriptor = struct.unpack_from("<I", data, 48)[0]
        assert (data[12], data[descriptor + 14]) == ((vulkan[0], 2) if role == "color" else (vulkan[1], 1))
    convert("out/rock_normal.ktx2", "-o", "back.png", "--to-encoding", "rgb")
    assert angles(read_vectors("back.png"), bumps()).mean() < 4


def test_sides_become_whole_blocks_where_the_engine_needs_that():
    write_all("in", a_color=noise(1, 30, 3)[:21])
    assert "30x21 becomes 32x24" in cook("--gpu", "bc", "--to", "godot").stderr
    assert bc7_levels("out/a_color.dds")[0].shape == (24, 32, 4)


@pytest.mark.parametrize("bits", [8, 16])
def test_colour_is_averaged_as_light_and_by_its_alpha(bits):
    source, top = noise(1, 32, 4, bits), 2**bits - 1
    source[:8, :8, 3] = 0
    write_all("in", a_color=source)
    cook("--max-size", "8", "--alpha-cutoff", "0")
    alpha, small = source[..., 3:] / top, read_png("out/a_color.png") / top
    weight = alpha + 1e-9
    assert np.abs(linear(small[..., :3]) - box(linear(source[..., :3] / top) * weight, 4) / box(weight, 4)).max() < max(1.2 / top, 1e-4)
    assert np.abs(small[..., 3:] - box(alpha, 4)).max() <= 0.51 / top


def test_hidden_colour_stays_out_of_the_mips():
    checks = np.indices((16, 16)).sum(0) % 2
    write_all("in", a_color=np.uint8([[0, 255, 0, 0], [200, 0, 0, 255]])[checks], b_color=np.uint8(255 * checks))
    cook("--gpu", "bc", "--alpha-cutoff", "0")
    for a, b in zip(bc7_levels("out/a_color.dds")[1:], bc7_levels("out/b_color.dds")[1:]):
        assert np.abs(a - [200, 0, 0, 128]).max() <= 2 and np.abs(b - [188, 188, 188, 255]).max() <= 2


@pytest.mark.parametrize("options, cutoff", [([], 0.5), (["--alpha-cutoff", "0.8"], 0.8)])
def test_cut_outs_keep_their_area(options, cutoff):
    random, (y, x) = np.random.default_rng(1), np.mgrid[:256, :256]
    leaves = np.max([random.uniform(1, 3) - np.hypot(x - cx, y - cy) for cx, cy in random.uniform(0, 256, (500, 2))], 0)
    alpha = np.uint8(255 * np.clip(leaves + 0.5, 0, 1))
    write_all("in", a_color=np.full((256, 256, 3), 90, np.uint8), a_opacity=alpha)
    cook("--gpu", "bc", *options)
    covered = np.mean(alpha / 255 >= cutoff)
    assert np.mean(box(alpha / 255, 16) >= cutoff) < covered / 10
    for level in bc7_levels("out/a_color.dds")[:5]:
        assert np.mean(level[..., 3] / 255 >= cutoff) == pytest.approx(covered, rel=0.1, abs=4 / level[..., 3].size)


def highlight(normals, roughness, light):
    """GGX with Smith's shadowing, seen from straight above."""
    half, a2 = unit(light + [0, 0, 1]), roughness**4
    lit, seen = np.maximum(normals @ light, 0), np.maximum(normals[..., 2], 1e-4)
    facets = a2 / (np.pi * ((normals @ half) ** 2 * (a2 - 1) + 1) ** 2)
    return facets * lit / ((lit + np.sqrt(a2 + (1 - a2) * lit**2)) * (seen + np.sqrt(a2 + (1 - a2) * seen**2)))


def distant_errors(normals, roughness, normal_mip, roughness_mip):
    """The RMS error of plain and of cooked roughness, against shading every texel."""
    side, errors = len(normals) // len(normal_mip), np.zeros(2)
    for tilt, turn in zip(np.radians([0, 8, 16, 25, 35, 50]), range(6)):
        light = np.array([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)])
        truth = box(highlight(normals, roughness, light), side)
        errors += [np.mean((highlight(normal_mip, r, light) - truth) ** 2) for r in (box(roughness, side), roughness_mip)]
    return np.sqrt(errors / 6)


@pytest.mark.parametrize("engine, steepness", [("godot", 0.3), ("godot", 1), ("unity", 0.6)])
def test_widened_roughness_has_under_half_the_error_at_a_distance(engine, steepness):
    fine = np.tile(bumps(32, 32), (8, 8, 1))
    normals = encode(unit(fine / fine[..., 2:] * [steepness, steepness, 1] + bumps(256, 256, 2) * [0.1, 0.1, 0]))
    roughness = np.full((256, 256), 51, np.uint8)
    write_all("in", a_normal_gl=normals, a_roughness=roughness)
    cook("--gpu", "bc", "--to", engine)
    packed = bc7_levels("out/a_mask.dds" if engine == "unity" else "out/a_orm.dds")
    widened = [255 - level[..., 3] if engine == "unity" else level[..., 1] for level in packed]
    assert np.abs(widened[0] - 51.0).max() <= 1
    for level in (3, 4, 5):
        plain, cooked = distant_errors(unit(decode(normals)), roughness / 255,
                                       level_vectors(parse("out/a_normal.dds"), level), widened[level] / 255)
        assert cooked < plain / 2


def test_flat_normals_leave_a_mirror_a_mirror():
    write_all("in", a_normal=FLAT, a_roughness=np.zeros((16, 16), np.uint8))
    cook("--gpu", "bc")
    assert max(level[..., 1].max() for level in bc7_levels("out/a_orm.dds")) <= 1
