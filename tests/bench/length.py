"""Whether the tool's memory and the file grow with the length of the run."""

import subprocess
import tempfile
from pathlib import Path

import workloads
from usage import measure


def compare(label: str, run: list[str], commands: list[list[str]], places: list[Path]) -> None:
    figures = []
    for command, directory in zip(commands, places):
        usage = measure([*run, "-o", "out", *command], directory)
        figures.append(
            (usage.cpu_s, usage.peak_kib / 1024, (directory / "out").stat().st_size / 1024)
        )
    cells = "".join(f" {short:.1f} → {long:.1f} |" for short, long in zip(*figures))
    print(f"| {label} |{cells}", flush=True)


def report(livegrind: str) -> None:
    print("\n| At ten times the length | CPU s | peak MiB | profile KiB |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as top:
        places = [Path(top, "short"), Path(top, "long")]
        for name in workloads.NAMES:
            commands = [workloads.prepare(name, *each) for each in zip(places, (1, 10))]
            compare(name, [livegrind, "run"], commands, places)
        subprocess.run(
            ["gcc", "-O0", "-g", "short/kernels.c", "-o", "kernels"], cwd=top, check=True
        )
        commands = [["../kernels", "2"], ["../kernels", "20"]]
        compare("`kernels.c`, with deps", [livegrind, "run", "--with=deps"], commands, places)
