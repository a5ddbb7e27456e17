"""The rules of docs/architecture.md."""

import re

from tools import ROOT

RANKS = {"platform": -1, "base": 0, "image": 1, "mesh": 2, "normal": 2, "space": 3, "render": 4, "pipeline": 5, "jobs": 6}


def includes(folder):
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp")]
    assert sources
    return [(path, name) for path in sources for name in re.findall(r'#include "(.*)"', path.read_text())]


def test_includes_point_one_way():
    for layer, rank in RANKS.items():
        for path, name in includes(f"lib/{layer}"):
            other = name.split("/")[0]
            assert other in ("nmt.h", layer) or RANKS[other] < rank, f"{path} includes {name}"


def test_the_tools_use_only_the_public_header():
    for path, name in includes("cmd"):
        assert name == "nmt.h" or (ROOT / "cmd") in (path.parent / name).resolve(True).parents
