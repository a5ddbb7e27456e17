"""The GNU parallel recipe, against an sshd of the test's own on loopback."""

import os
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest
from cooking import outputs, write_set
from images import bumps, encode, write_png
from tools import ROOT, convert, run, shell


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def ssh(prefix, tmp_path):
    """The ssh command that reaches the host `farm`, whose home is a folder of the test's."""
    shell("mkdir home; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done")
    port = free_port()
    Path("sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {tmp_path}/host
        AuthorizedKeysFile {tmp_path}/user.pub
        AuthenticationMethods publickey
        StrictModes no
        UsePAM yes
        PidFile none
        SetEnv HOME={tmp_path}/home PATH={prefix}/bin:/usr/bin:/bin
        ForceCommand cd && eval "$SSH_ORIGINAL_COMMAND"
    """)
    Path("known_hosts").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    Path("ssh_config").write_text(f"""
        Host farm
        HostName 127.0.0.1
        Port {port}
        IdentityFile {tmp_path}/user
        UserKnownHostsFile {tmp_path}/known_hosts
        BatchMode yes
    """)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # sshd needs it, and only its service makes it
    command = f"ssh -F {tmp_path}/ssh_config"
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", tmp_path / "sshd_config", "-E", tmp_path / "log"]) as sshd:
        for _ in range(50):
            if subprocess.run([*command.split(), "farm", "true"], capture_output=True).returncode == 0:
                break
            time.sleep(0.2)
        yield command
        sshd.terminate()


def test_files_are_converted_on_another_host(ssh, tmp_path):
    names = ["rock", "walls/old brick", "walls/größe"]
    for seed, name in enumerate(names):
        write_png(f"maps/{name}.png", encode(bumps(seed=seed)))
    shell(f"{ROOT}/docs/examples/convert-on-hosts farm maps/*.png maps/*/*.png",
          env={**os.environ, "PARALLEL_SSH": ssh, "HOME": str(tmp_path)}, timeout=120)
    assert Path("log").read_text().count("Accepted publickey") > len(names)
    for name in names:
        convert(f"maps/{name}.png", "-o", "here.dds", "--fix", "--to", "unreal")
        assert Path(f"out/maps/{name}.dds").read_bytes() == Path("here.dds").read_bytes()
    assert shell("find home -name '*.png' -o -name '*.dds'") == ""


def test_downloads_are_cooked_on_another_host(ssh, tmp_path):
    for name in "rock", "old brick":
        write_set(f"downloads/{name}")
    recipe = re.search(r"RSYNC_OLD_ARGS.*\n.*\n +cook-assets.*", (ROOT / "docs/build-systems.md").read_text())[0]
    shell(recipe.replace("host1,host2", "farm"), env={**os.environ, "PARALLEL_SSH": ssh, "HOME": str(tmp_path)}, timeout=120)
    run("cook-assets", "downloads", "-o", "here", "--to", "unreal", "--gpu", "bc")
    assert len(outputs("game")) == 8
    assert all(Path("game", name).read_bytes() == Path("here", name).read_bytes() for name in outputs("here"))
    assert shell("find home -name '*.png' -o -name '*.dds'") == ""
