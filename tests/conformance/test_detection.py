"""Detection on real maps. They are checked under names that do not give the convention."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from faults import check, codes, green_reversed, with_gamma
from images import angles, decode, read_png
from tools import SHARED, convert, run

CORPUS = SHARED / "corpus"
with open(CORPUS / "manifest.tsv") as manifest:
    ROWS = list(csv.DictReader(manifest, delimiter="\t"))
ROWS = [row for row in ROWS if row["file"].endswith((".png", ".jpg", ".dds"))]
LABELLED = [row for row in ROWS if row["convention"] != "-" and "DISPUTED" not in row["note"]]
OPPOSITE = {"gl": "dx", "dx": "gl", "unknown": "unknown"}


def rgb(row):
    with Image.open(CORPUS / row["file"]) as image:
        return image.convert("RGB")


def conventions(*names):
    return [report["convention"] for report in check(*names)]


def test_none_is_wrong_and_most_are_decided():
    for i, row in enumerate(LABELLED):
        Path(f"{i}_normal").symlink_to(CORPUS / row["file"])
    found = check(*(f"{i}_normal" for i in range(len(LABELLED))))
    for report, row in zip(found, LABELLED, strict=True):
        assert report["convention"] in (row["convention"], "unknown"), row["file"]
        assert "mixed-conventions" not in codes(report), row["file"]
    with_green = [report["convention"] for report in found if not report["flat"]]
    assert with_green.count("unknown") <= 0.05 * len(with_green)


def test_pixels_alone_prove_nearly_every_normal_map_and_nothing_else():
    Path("all").mkdir()
    for i, row in enumerate(ROWS):
        Path(f"all/{i:03}{Path(row['file']).suffix}").write_bytes((CORPUS / row["file"]).read_bytes())
    taken = [report["role"] == "normal" for report in check("all")]
    maps = [took for took, row in zip(taken, ROWS, strict=True) if row["kind"] == "tangent"]
    assert sum(taken) == sum(maps) >= 0.93 * len(maps)


def test_only_the_normal_map_of_a_mixed_folder_is_taken_for_one():
    paths = sorted((SHARED / "faults/images/mixed-folder").glob("*.png"))
    Path("all").mkdir()
    for i, path in enumerate(paths):
        Path(f"all/{i:02}.png").write_bytes(path.read_bytes())
    taken = [p.name for p, r in zip(paths, check("all"), strict=True) if r["role"] == "normal"]
    assert taken == ["rock_normal.png"]


def test_no_real_map_is_read_as_swapped_or_as_having_data_in_blue():
    for report in check(*(CORPUS / row["file"] for row in ROWS if row["kind"] == "tangent")):
        assert not {"swapped-xy", "data-in-blue"} & set(codes(report)), report["file"]


def test_old_3dc_files_have_x_and_y_exchanged():
    images = SHARED / "faults/images"
    convert(images / "old3dc.dds", "--fix", "--to", "blender", "-o", "out.png")
    right = decode(read_png(images / "old3dc-right.png"))
    assert angles(decode(read_png("out.png")), right).mean() < 1


@pytest.mark.parametrize("row", LABELLED, ids=lambda row: row["file"])
def test_damage_never_gives_a_wrong_answer_and_reversal_reverses_it(row):
    image = rgb(row)
    flipped = Image.fromarray(green_reversed(np.asarray(image)))
    image.save("0_normal.bmp"), flipped.save("1_normal.bmp"), image.reduce(2).save("2_normal.bmp")
    image.save("3_normal.jpg", quality=90), image.save("4_normal.jpg", quality=60)
    flipped.save("5_normal.jpg", quality=75)
    same, reverse, *rest = conventions("0_normal.bmp", "1_normal.bmp", "2_normal.bmp", "3_normal.jpg", "4_normal.jpg", "5_normal.jpg")
    assert reverse == OPPOSITE[same]
    assert OPPOSITE[row["convention"]] not in (*rest[:-1], OPPOSITE[rest[-1]])


def test_kinds_are_right_and_downloads_pass():
    for row, report in zip(ROWS, check(*(CORPUS / row["file"] for row in ROWS)), strict=True):
        alike = ("height", "other") if row["kind"] in ("height", "other") else (row["kind"],)
        assert report["kind"] in alike and report["gamma"] == "none", row["file"]
        assert all(finding["severity"] != "error" for finding in report["findings"]), row["file"]
        if len(alike) > 1:
            run("normalmap-convert", CORPUS / row["file"], "--fix", "-o", "out.png", status=2)


@pytest.mark.parametrize("gamma", ["srgb-encoded", "srgb-decoded"])
def test_gamma_is_found_and_undone(gamma):
    for row in LABELLED:
        samples = np.asarray(rgb(row).resize((256, 256), Image.Resampling.NEAREST))
        Image.fromarray(with_gamma(samples, gamma)).save("baked_normal.bmp")
        Image.fromarray(samples).save("plain_normal.bmp")
        assert check("baked_normal.bmp")[0]["gamma"] == gamma, row["file"]
        convert("baked_normal.bmp", "--fix", "-o", "a.png"), convert("plain_normal.bmp", "--fix", "-o", "b.png")
        assert np.abs(read_png("a.png").astype(int) - read_png("b.png")).mean() < 1, row["file"]
        assert set(codes(check("a.png")[0])) <= {"tilted-mean", "mixed-conventions"}, row["file"]


def test_height_maps_agree_with_the_labels():
    for row in LABELLED:
        height = CORPUS / (row["file"].split("_Normal")[0] + "_Displacement.jpg")
        if height.exists():
            report = check(CORPUS / row["file"], "--height", height)[0]
            assert report["convention"] == row["convention"], row["file"]
            assert "height" in report["evidence"] or report["warnings"]
            assert "reversed-red" not in codes(report)


def test_bakes_and_ordinary_images():
    for report in check(*SHARED.glob("reference/*/tangent*.png")):
        assert report["kind"] == "tangent" and report["convention"] != "dx", report["file"]
    for report in check(*SHARED.glob("reference/*/object*.png")):
        assert (report["kind"], codes(report)) == ("object", []), report["file"]
    for report in check(*SHARED.glob("pngsuite/[a-w]*.png")):
        assert report["kind"] in ("height", "other") and report["encoding"] == "rgb"
