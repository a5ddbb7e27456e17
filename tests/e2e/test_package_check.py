"""What `make` says before it compiles."""

import os
import subprocess
from pathlib import Path

import pytest
from tools import ROOT


@pytest.mark.parametrize("version, status", [("5.1.6", 1), ("5.2.0", 0), ("6.0.5", 0)])
def test_a_library_that_is_too_old_is_named(version, status):
    Path("assimp.pc").write_text(f"Name: Assimp\nDescription:\nVersion: {version}\n")
    done = subprocess.run([ROOT / "scripts/check-packages"], capture_output=True, text=True,
                          env={**os.environ, "PKG_CONFIG_PATH": str(Path.cwd())})
    assert (done.returncode, f"assimp is {version}" in done.stderr) == (status, status == 1)
