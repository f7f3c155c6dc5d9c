"""What `sharing` and `locks` cost on threaded programs, and whether transfers rank as time does."""

import json
import subprocess
import tempfile
from pathlib import Path

import workloads
from usage import measure, measure_in_turns

KERNELS = ["count", "stencil", "multiply", "table", "busy_table"]
FALSELY_SHARING = ["count_atomically", "count", "read_beside_writer", "count_rarely"]
# With the usual ratio of their times, for the lengths of the turns.
SETTINGS = {"plain": 1, "locks": 1, "accesses": 2, "sharing": 3}
NATIVE_RUNS = 5


def build(directory: Path) -> str:
    source = workloads.INPUTS / "threaded.c"
    subprocess.run(["gcc", "-O2", "-g", "-pthread", source, "-o", directory / "kernel"], check=True)
    return "./kernel"


def runner(livegrind: str, setting: str) -> list[str]:
    options = [] if setting == "plain" else [f"--with={setting}"]
    return [livegrind, "run", "--summary=off", "-o", setting, *options, "--"]


def report_costs(livegrind: str) -> None:
    print("\n| Program    | plain s | locks / plain | sharing / accesses | sharing MiB |")
    print("|------------|--------:|--------------:|-------------------:|------------:|")
    with tempfile.TemporaryDirectory() as folder:
        directory = Path(folder)
        kernel = build(directory)
        workloads.write_text(directory / "text")
        programs = {name: [kernel, name] for name in KERNELS}
        programs["xz -T4"] = ["xz", "-1", "-T4", "--block-size=1M", "-kf", "text"]
        programs["sort"] = ["sort", "--parallel=4", "-o", "sorted", "text"]
        for name, program in programs.items():
            turns = [(runner(livegrind, key) + program, turn) for key, turn in SETTINGS.items()]
            plain, locks, accesses, sharing = measure_in_turns(turns, directory)
            print(
                f"| {name:<10} | {plain.cpu_s:7.2f} | {locks.cpu_s / plain.cpu_s:13.2f} "
                f"| {sharing.cpu_s / accesses.cpu_s:18.2f} | {sharing.peak_kib / 1024:11.0f} |"
            )


def count_transfers(livegrind: str, program: list[str], directory: Path) -> int:
    measure(runner(livegrind, "sharing") + program, directory)
    command = [livegrind, "report", "sharing", "sharing", "format=json"]
    return json.loads(subprocess.check_output(command, cwd=directory))["transfers"]


def native_s(program: list[str], directory: Path) -> float:
    times = sorted(measure(program, directory).cpu_s for _ in range(NATIVE_RUNS))
    return times[NATIVE_RUNS // 2]


def report_ranking(livegrind: str) -> None:
    print("\n| Kernel             |   transfers | when padded | native s | when padded |")
    print("|--------------------|------------:|------------:|---------:|------------:|")
    with tempfile.TemporaryDirectory() as folder:
        directory = Path(folder)
        kernel = build(directory)
        for name in FALSELY_SHARING:
            programs = [kernel, name], [kernel, name, "padded"]
            transfers = [count_transfers(livegrind, each, directory) for each in programs]
            times = [native_s(each, directory) for each in programs]
            print(
                f"| {name:<18} | {transfers[0]:11,} | {transfers[1]:11,} "
                f"| {times[0]:8.3f} | {times[1]:11.3f} |"
            )
    print("\nNative CPU time shows false sharing only with two idle cores or more.")
