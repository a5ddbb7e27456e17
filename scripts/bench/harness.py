"""What a benchmark case is, and how it is timed."""

import os
import re
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

BUILD = Path(os.environ.get("NMT_BUILD", Path(__file__).resolve().parents[2] / "build"))
INPUTS = Path(os.environ.get("NMT_BENCH_INPUTS", BUILD / "bench" / "inputs"))
OUTPUTS = BUILD / "bench" / "outputs"

Command = Sequence[str | Path]


@dataclass
class Peer:
    name: str
    command: Command
    target: float = 2  # how many times faster we mean to be


@dataclass
class Race:
    ours: Command
    peers: list[Peer] = field(default_factory=list)
    cpu: str = ""  # a CPU target to time against AVX2, in place of peers


@dataclass
class Case:
    name: str
    prepare: Callable[[], Race]  # makes the inputs, so it is called only if the case is chosen


def tool(name: str) -> Path:
    return BUILD / "bin" / name


def run(command: Command) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done


def made(name: str, make: Callable[[Path], object]) -> Path:
    """The input of this name, made on first use."""
    path = INPUTS / name
    if not path.exists():
        unfinished = INPUTS / f"unfinished-{os.getpid()}" / name
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        make(unfinished)
        for file in unfinished.parent.iterdir():
            file.rename(INPUTS / file.name)
        unfinished.parent.rmdir()
    return path


def seconds(command: Command, budget: float) -> float:
    """The median wall time of the whole process, over as many runs as the budget allows."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 51:
        subprocess.run(["rm", "-rf", OUTPUTS], check=True)
        OUTPUTS.mkdir(parents=True)
        start = time.perf_counter()
        run(command)
        times.append(time.perf_counter() - start)
    return sorted(times)[(len(times) - 1) // 2]


def cpu_seconds(command: Command, cpu: str) -> float:
    """User and system time of one run on this CPU target."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(["env", f"NMT_CPU={cpu}", *command])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def library_seconds(command: Command) -> float | None:
    """The time inside libnmt, by stopwatch.c. None unless the command is one call of it."""
    timed = BUILD / "bench" / "bin" / Path(command[0]).name
    if not timed.exists():
        return None
    calls = re.findall(r"^library seconds: (.*)", run([timed, *command[1:]]).stderr, re.M)
    return float(calls[0]) if len(calls) == 1 else None


def megabytes(command: Command) -> float:
    """Peak resident memory. GNU time measures it, as a child of ours would inherit our own."""
    OUTPUTS.mkdir(parents=True, exist_ok=True)
    return int(run(["/usr/bin/time", "-f", "%M", *command]).stderr.split()[-1]) * 1024 / 1e6
