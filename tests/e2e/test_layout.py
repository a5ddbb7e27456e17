"""The rules of docs/architecture.md."""

import re

from tools import ROOT

RANKS = {"platform": 0, "base": 1, "codec": 2, "image": 3, "mesh": 4, "normal": 4, "space": 5,
         "render": 6, "pipeline": 7, "jobs": 8}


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
