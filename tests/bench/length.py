"""Whether the memory of the analysis of dependences grows with the length of the run."""

import subprocess
import tempfile
from pathlib import Path

import workloads
from usage import measure


def report(livegrind: str) -> None:
    print("\n| Rounds of kernels.c | CPU s | peak MiB | profile KiB |")
    print("|--------------------:|------:|---------:|------------:|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        source = workloads.INPUTS / "kernels.c"
        subprocess.run(["gcc", "-O0", "-g", source, "-o", directory / "kernels"], check=True)
        for rounds in (2, 20):
            command = [livegrind, "run", "-o", "out", "--with=deps", "./kernels", str(rounds)]
            usage = measure(command, directory)
            size_kib = (directory / "out").stat().st_size / 1024
            figures = f"{usage.cpu_s:5.1f} | {usage.peak_kib / 1024:8.1f} | {size_kib:11.0f}"
            print(f"| {rounds:19} | {figures} |")
