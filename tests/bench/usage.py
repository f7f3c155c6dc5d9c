"""What commands cost."""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from workloads import INPUTS

TURN_S = 0.02
SCRATCH = tempfile.TemporaryDirectory()


@dataclass
class Usage:
    """User and system time, children included, and the largest resident size among them."""

    cpu_s: float
    peak_kib: float


@functools.cache
def reaper() -> Path:
    """Waits for the command and for its orphans, so that livegrind's companion counts too."""
    program = Path(SCRATCH.name, "reaper")
    subprocess.run(["gcc", "-O2", INPUTS / "reaper.c", "-o", program], check=True)
    return program


class Run:
    def __init__(self, command: list[str], directory: Path) -> None:
        self.command = command
        self.log = tempfile.TemporaryFile()
        self.child = subprocess.Popen(
            [reaper(), *command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.log,
            start_new_session=True,
        )

    def send(self, number: int) -> None:
        if self.child.returncode is None:
            os.killpg(self.child.pid, number)

    def reap(self) -> Usage:
        cpu_s, peak_kib = self.child.communicate()[0].split()
        if self.child.returncode:
            self.log.seek(0)
            sys.exit(f"{' '.join(self.command)} failed:\n{self.log.read().decode()}")
        return Usage(float(cpu_s), float(peak_kib))


def measure(command: list[str], directory: Path) -> Usage:
    with contextlib.ExitStack() as cleanup:
        run = Run(command, directory)
        cleanup.callback(run.send, signal.SIGKILL)
        return run.reap()


def measure_in_turns(commands: list[tuple[list[str], float]], directory: Path) -> list[Usage]:
    """Runs them all on one CPU, each for a time in proportion to its weight. So they end at about
    the same time, and whatever slows the machine meanwhile slows them alike."""
    usages: dict[int, Usage] = {}
    with contextlib.ExitStack() as cleanup:
        cpus = os.sched_getaffinity(0)
        cleanup.callback(os.sched_setaffinity, 0, cpus)
        os.sched_setaffinity(0, {max(cpus)})
        runs = []
        for command, _ in commands:
            runs.append(Run(command, directory))
            cleanup.callback(runs[-1].send, signal.SIGKILL)
            runs[-1].send(signal.SIGSTOP)
        while len(usages) < len(runs):
            for index in sorted(set(range(len(runs))) - set(usages)):
                runs[index].send(signal.SIGCONT)
                time.sleep(TURN_S * commands[index][1])
                runs[index].send(signal.SIGSTOP)
                if runs[index].child.poll() is not None:
                    usages[index] = runs[index].reap()
    return [usages[index] for index in range(len(runs))]
