"""How far the simulated totals are from Callgrind's, given the same caches."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import workloads

CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
SIMULATION = ["--cache-sim=yes", "--branch-sim=yes", *CACHES]
FROZEN_TIME = Path(__file__).parents[1] / "programs" / "frozen_time.c"


def read_totals(path: Path) -> dict[str, int]:
    """Of a file in Callgrind's format."""
    fields = dict(re.findall(r"^(events|totals): (.*)", path.read_text(errors="replace"), re.M))
    return dict(zip(fields["events"].split(), map(int, fields["totals"].split())))


def differences(livegrind: str, command: list[str], directory: Path) -> dict[str, float]:
    """By event, our total less Callgrind's, as a share of that."""
    # Lua's and Python's work depends on their hash seeds.
    frozen_time = directory.absolute() / "frozen_time.so"
    subprocess.run(["gcc", "-shared", "-fPIC", FROZEN_TIME, "-o", frozen_time], check=True)
    environment = {"PATH": os.environ["PATH"], "PYTHONHASHSEED": "0", "LD_PRELOAD": frozen_time}
    runners = {
        "ours": [livegrind, "run", "--summary=off", "-o", "profile"],
        "theirs": [os.environ["VALGRIND"], "-q", "--tool=callgrind"],
    }
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for name, runner in runners.items():
        line = [*runner, *SIMULATION, f"--callgrind-out-file={name}", *command]
        subprocess.run(line, cwd=directory, env=environment, check=True, **quietly)
    ours, theirs = (read_totals(directory / name) for name in runners)
    return {event: ours[event] / theirs[event] - 1 for event in theirs}


def report(livegrind: str) -> None:
    for row, name in enumerate(workloads.REAL):
        with tempfile.TemporaryDirectory() as directory:
            command = workloads.prepare(name, Path(directory))
            found = differences(livegrind, command, Path(directory))
        if not row:
            print("\n| % off  |" + "".join(f" {event:>5} |" for event in found))
            print("|--------|" + "------:|" * len(found))
        cells = "".join(f" {100 * share:+5.2f} |" for share in found.values())
        print(f"| {name:<6} |{cells}", flush=True)
