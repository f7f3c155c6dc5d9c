"""What a great many blocks, threads, marks or contexts cost, and whether the totals hold."""

import os
import tempfile
from pathlib import Path

from harness import Profile, build
from usage import measure

CASES = {
    "blocks": 10_000_000,
    "threads-at-once": 400,
    "threads-in-turn": 100_000,
    "marks": 10_000,
    "contexts": 1_000_000,
}


def report(livegrind: str) -> None:
    print("\n| Extreme | CPU s | of `none` | peak MiB | of `none` | profile KiB | `top`, s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        program = build("extremes.c", "gcc", "-O0", "-g", "-pthread", output=directory / "extremes")
        for kind, count in CASES.items():
            command = [str(program), kind, str(count)]
            none = measure([os.environ["VALGRIND"], "-q", "--tool=none", *command], directory)
            ours = measure([livegrind, "run", "-o", "out", *command], directory)
            top = measure([livegrind, "report", "out", "top"], directory)
            made = Profile(directory / "out")
            made.check_laws()
            assert made.function("unit")["calls"] == count
            print(
                f"| {count:,} {kind.replace('-', ' ')} | {ours.cpu_s:.1f} | {none.cpu_s:.1f} "
                f"| {ours.peak_kib / 1024:.0f} | {none.peak_kib / 1024:.0f} "
                f"| {made.path.stat().st_size / 1024:,.0f} | {top.cpu_s:.2f} |",
                flush=True,
            )
