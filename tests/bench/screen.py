"""How soon the full-screen view answers a key, and how much it slows the program it watches."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import pexpect

import workloads

SIZE = (50, 160)
DOWN, END, BACKSPACE = "\x1bOB", "\x1bOF", "\x7f"
# Each is pressed on the screen that the one before leaves.
KEYS = [
    ("Down", DOWN),
    ("Enter, to the source", "\r"),
    ("Backspace", BACKSPACE),
    ("2, the tree", "2"),
    ("Enter, under a function", "\r"),
    (None, BACKSPACE),
    ("4, the flame graph", "4"),
    ("3, the callers", "3"),
    ("6, the heap", "6"),
    (None, "1"),
    ("m, another metric", "m"),
    (None, "\x1b"),
    ("o, keep=mine", "o"),
    (None, "o"),
    ("i, inlined=off", "i"),
    (None, "i"),
    ("s, another order", "s"),
    ("End, of all functions", END),
]
# A screen that stays as it is for so long is complete.
QUIET_S = 1
N_RUNS = 5
WATCHED = {"sqlite": 6, "c++": 6, "cc1": 3}


def start_view(livegrind: str, arguments: list[str], directory: Path) -> pexpect.spawn:
    environment = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
    options = {"cwd": directory, "env": environment, "dimensions": SIZE, "timeout": 600}
    view = pexpect.spawn(livegrind, ["view", *arguments], **options)
    view.delaybeforesend = view.delayafterread = None
    return view


def await_rest(view: pexpect.spawn) -> list[float]:
    """The times at which anything was drawn."""
    times = []
    try:
        while view.read_nonblocking(1 << 16, QUIET_S):
            times.append(time.monotonic())
    except pexpect.TIMEOUT:
        pass
    return times


def time_keys(livegrind: str, directory: Path) -> dict[str, tuple[float, float]]:
    view = start_view(livegrind, ["profile"], directory)
    view.expect("inclusive")
    await_rest(view)
    results = {}
    for name, key in KEYS:
        started = time.monotonic()
        view.send(key)
        times = await_rest(view)
        if name:
            results[name] = (times[0] - started, times[-1] - started)
    view.close(force=True)
    return results


def report_keys(livegrind: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        directory = Path(folder)
        run_alone(livegrind, workloads.prepare("cc1", directory), directory)
        runs = [time_keys(livegrind, directory) for _ in range(N_RUNS)]
    print("\n| Key, on cc1's profile   | answers, ms | complete, ms |")
    print("|-------------------------|------------:|-------------:|")
    for name in runs[0]:
        first, last = (1000 * median(run[name][i] for run in runs) for i in (0, 1))
        print(f"| {name:<23} | {first:11.0f} | {last:12.0f} |")


def run_alone(livegrind: str, program: list[str], directory: Path) -> float:
    started = time.monotonic()
    command = [livegrind, "run", "--summary=off", "-o", "profile", "--", *program]
    subprocess.run(command, cwd=directory, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def run_watched(livegrind: str, program: list[str], directory: Path, keys: str) -> float:
    started = time.monotonic()
    command = [livegrind, "run", "--summary=off", "-o", "profile", "--", *program]
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL) as run:
        view = start_view(livegrind, [str(run.pid)], directory)
        view.expect("inclusive")
        view.send(keys)
        while run.poll() is None:
            view.expect([pexpect.TIMEOUT], timeout=0.01)
    elapsed_s = time.monotonic() - started
    view.close(force=True)
    return elapsed_s


def report_watching(livegrind: str) -> None:
    print("\n| Program | alone, s | watching everything | watching the last second |")
    print("|---------|---------:|--------------------:|-------------------------:|")
    for name, n_rounds in WATCHED.items():
        with tempfile.TemporaryDirectory() as folder:
            directory = Path(folder)
            arguments = livegrind, workloads.prepare(name, directory, n_rounds), directory
            rounds = [
                (run_alone(*arguments), run_watched(*arguments, ""), run_watched(*arguments, "r\r"))
                for _ in range(N_RUNS)
            ]
        alone_s, *watched_s = map(min, zip(*rounds))
        whole, recent = (f"{100 * (each_s / alone_s - 1):+.1f}%" for each_s in watched_s)
        print(f"| {name:<7} | {alone_s:8.2f} | {whole:>19} | {recent:>24} |")
    print(f"\nElapsed time, the least of {N_RUNS} runs. The view needs a CPU beside the program's.")


def report(livegrind: str) -> None:
    report_keys(livegrind)
    report_watching(livegrind)
