"""How soon the full-screen view answers a key, and how much it slows the program it watches."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import pexpect

import workloads
from usage import measure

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
    (None, "2"),
    ("Down and Enter at once", DOWN + "\r"),
]
# A screen that stays as it is for so long is complete.
QUIET_S = 1
N_RUNS = 3
WATCHED = {"sqlite": 3, "c++": 6, "cc1": 4}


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
        program = workloads.prepare("cc1", directory)
        measure([livegrind, "run", "-o", "profile", "--", *program], directory)
        runs = [time_keys(livegrind, directory) for _ in range(N_RUNS)]
    print("\n| Key, on cc1's profile   | answers, ms | complete, ms |")
    print("|-------------------------|------------:|-------------:|")
    for name in runs[0]:
        first, last = (1000 * median(run[name][i] for run in runs) for i in (0, 1))
        print(f"| {name:<23} | {first:11.0f} | {last:12.0f} |")


def cpu_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def watch(view: pexpect.spawn, pid: int) -> None:
    """The screen is frozen between refreshes, so that one comes for each second that the program
    has run, as it would with a CPU of its own."""
    view.expect("inclusive")
    view.send("fr\r")
    due_s = cpu_s(pid) + 1
    while view.expect(["exited with status 0", pexpect.TIMEOUT], timeout=0.02):
        if cpu_s(pid) >= due_s:
            due_s += 1
            view.send("f")
            time.sleep(0.1)
            view.send("f")
    view.close(force=True)


def compare_pair(livegrind: str, program: list[str], directory: Path) -> tuple[float, float]:
    """The CPU time of a run that is left alone, and of one that is watched. They share one CPU, so
    that a noisy machine slows them alike."""
    cpu = str(max(os.sched_getaffinity(0)))
    command = ["taskset", "-c", cpu, livegrind, "run", "--summary=off", "--", *program]
    runs = [subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL) for _ in range(2)]
    status = [livegrind, "ctl", str(runs[1].pid), "status"]
    while subprocess.run(status, capture_output=True).returncode:
        assert runs[1].poll() is None
    watch(start_view(livegrind, [str(runs[1].pid)], directory), runs[1].pid)
    alone, watched = (os.wait4(run.pid, 0)[2] for run in runs)
    return alone.ru_utime + alone.ru_stime, watched.ru_utime + watched.ru_stime


def report_watching(livegrind: str) -> None:
    print("\n| Program | alone, s | watched, s | more  |")
    print("|---------|---------:|-----------:|------:|")
    for name, n_rounds in WATCHED.items():
        with tempfile.TemporaryDirectory() as folder:
            program = workloads.prepare(name, Path(folder), n_rounds)
            pairs = [compare_pair(livegrind, program, Path(folder)) for _ in range(N_RUNS)]
        alone_s, watched_s = map(mean, zip(*pairs))
        more = 100 * (watched_s / alone_s - 1)
        print(f"| {name:<7} | {alone_s:8.2f} | {watched_s:10.2f} | {more:4.1f}% |")


def report(livegrind: str) -> None:
    report_keys(livegrind)
    report_watching(livegrind)
