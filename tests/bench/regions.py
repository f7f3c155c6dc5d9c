"""What --with=regions adds to a run, at several grains of OpenMP."""

import subprocess
import tempfile
from pathlib import Path
from statistics import median

from usage import measure_in_turns
from workloads import INPUTS

N_RUNS = 5
KINDS = {
    "loops": "A region for each sweep of a grid",
    "steps": "20,000 regions of 8 rows",
    "chunks": "`schedule(dynamic)`, a row at a time",
    "crumbs": "The same, one addition at a time",
    "tasks": "A million tasks, half of them of one row",
}


def compare(livegrind: str, program: list[str], directory: Path) -> float:
    # Spinning would drown the difference.
    run = ["env", "OMP_WAIT_POLICY=passive", livegrind, "run", "--summary=off"]
    both = [([*run, *more, "--", *program], 1) for more in ([], ["--with=regions"])]
    pairs = [measure_in_turns(both, directory) for _ in range(N_RUNS)]
    return median(on.cpu_s / off.cpu_s for off, on in pairs)


def report(livegrind: str) -> None:
    print("\n| `--with=regions` | CPU time, libgomp | libomp |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        compilers = ["gcc", "clang"]
        for compiler in compilers:
            command = [compiler, "-O2", "-g", "-fopenmp", INPUTS / "stencil.c"]
            subprocess.run([*command, "-o", directory / compiler], check=True)
        for kind, label in KINDS.items():
            ratios = [compare(livegrind, [f"./{it}", kind], directory) for it in compilers]
            print(f"| {label} | {ratios[0] - 1:+.1%} | {ratios[1] - 1:+.1%} |", flush=True)
