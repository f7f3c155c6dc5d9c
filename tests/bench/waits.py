"""The least that a run takes, and how long a report on a large profile does."""

import os
import tempfile
from pathlib import Path

import workloads
from usage import measure

N_RUNS = 10


def report(livegrind: str) -> None:
    print(f"\n| Best of {N_RUNS} | CPU s |\n|---|--:|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        measure([livegrind, "run", "-o", "cc1", *workloads.prepare("cc1", directory)], directory)
        commands = {
            "`valgrind --tool=none /bin/true`": [
                os.environ["VALGRIND"],
                "--tool=none",
                "/bin/true",
            ],
            "`livegrind run /bin/true`, with its summary": [livegrind, "run", "/bin/true"],
            "`top` on the profile of cc1": [livegrind, "report", "cc1", "top"],
        }
        for label, command in commands.items():
            print(
                f"| {label} | {min(measure(command, directory).cpu_s for _ in range(N_RUNS)):.2f} |"
            )
