"""How far the simulated totals are from Callgrind's, given the same caches."""

import json
import os
import re
import subprocess
from pathlib import Path

CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
SIMULATION = ["--cache-sim=yes", "--branch-sim=yes", *CACHES]
FROZEN_TIME = Path(__file__).parents[1] / "programs" / "frozen_time.c"


def read_totals(path: Path) -> dict[str, int]:
    """Of a file in Callgrind's format."""
    fields = dict(re.findall(r"^(events|totals): (.*)", path.read_text(errors="replace"), re.M))
    return dict(zip(fields["events"].split(), map(int, fields["totals"].split())))


def runners(livegrind: str) -> dict[str, list[str]]:
    """Ours and Callgrind's, which leave the files that `differences` reads."""
    callgrind = [os.environ["VALGRIND"], "-q", "--tool=callgrind", "--callgrind-out-file=theirs"]
    # Lua's and Python's work depends on their hash seeds.
    steady = ["env", "PYTHONHASHSEED=0", "LD_PRELOAD=./frozen_time.so"]
    return {
        "cache": [*steady, livegrind, "run", "-o", "ours", *SIMULATION, "--"],
        "callgrind+": [*steady, *callgrind, *SIMULATION],
    }


def prepare(directory: Path) -> None:
    command = ["gcc", "-shared", "-fPIC", FROZEN_TIME, "-o", directory / "frozen_time.so"]
    subprocess.run(command, check=True)


def differences(livegrind: str, directory: Path) -> dict[str, float]:
    """By event, our total less Callgrind's, as a share of that."""
    command = [livegrind, "report", directory / "ours", "summary", "show=all", "format=json"]
    summary = json.loads(subprocess.check_output(command))
    ours = {"Ir": summary["instructions"], **summary["costs"]}
    return {event: ours[event] / n - 1 for event, n in read_totals(directory / "theirs").items()}


def print_table(by_workload: dict[str, dict[str, float]]) -> None:
    events = next(iter(by_workload.values()))
    print("\n| % off  |" + "".join(f" {event:>5} |" for event in events))
    print("|--------|" + "------:|" * len(events))
    for name, found in by_workload.items():
        print(f"| {name:<6} |" + "".join(f" {100 * share:+5.2f} |" for share in found.values()))
