"""What slices of time cost a run, its file and its reports."""

import tempfile
from pathlib import Path
from statistics import median

import workloads
from records import slices_in
from usage import measure, measure_in_turns

N_RUNS = 5


def compare(run: list[str], program: list[str], directory: Path) -> float:
    """With the summary. They take turns on one CPU, since the difference is below the noise."""
    both = [([*run, f"--slices={it}", "-o", it, "--", *program], 1) for it in ("off", "on")]
    pairs = [measure_in_turns(both, directory) for _ in range(N_RUNS)]
    return median(on.cpu_s / off.cpu_s for off, on in pairs)


def report_ms(livegrind: str, words: list[str], directory: Path) -> float:
    command = [livegrind, "report", "on", "top", *words]
    return 1000 * min(measure(command, directory).cpu_s for _ in range(N_RUNS))


def report(livegrind: str) -> None:
    print("\n| Slices | number | CPU time | file | `top`, ms | `top 25%..50%`, ms |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for workload in workloads.NAMES:
            ratio = compare([livegrind, "run"], workloads.prepare(workload, directory), directory)
            bare, sliced = [(directory / file).read_bytes() for file in ("off", "on")]
            whole_ms, part_ms = [report_ms(livegrind, it, directory) for it in ([], ["25%..50%"])]
            print(
                f"| {workload} | {len(slices_in(sliced))} | {ratio - 1:+.1%} "
                f"| {len(sliced) / len(bare):.2f}× | {whole_ms:.0f} | {part_ms:.0f} |",
                flush=True,
            )
