"""What a scan for owners adds to a run, and the report on it, for 10 million blocks."""

import os
import tempfile
from pathlib import Path

from harness import build
from usage import measure

N_BLOCKS = int(os.environ.get("OWNED_BLOCKS", 10_000_000))
SHAPES = {
    "tree": "A binary tree",
    "list": "A doubly linked list",
    "cache": "The same, with each item in a table too",
    "graph": "A random graph",
}


def report(livegrind: str) -> None:
    print(f"\n| {N_BLOCKS:,} blocks | Scan, s | Report, s | Bytes a block |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        source = Path(__file__).parent / "inputs" / "owned_heap.c"
        program = build(source, "gcc", "-O1", "-g", output=Path(directory, "owned_heap"))
        run = [livegrind, "run", "--summary=off", "-o", "profile"]
        for shape, title in SHAPES.items():
            command = [str(program), shape, str(N_BLOCKS)]
            plain = measure([*run, *command], program.parent)
            scanned = measure([*run, "--with=retained", *command], program.parent)
            asked = measure([livegrind, "report", "profile", "retained"], program.parent)
            extra_bytes = (scanned.peak_kib - plain.peak_kib) * 1024 / N_BLOCKS
            cells = f"{scanned.cpu_s - plain.cpu_s:.1f} | {asked.cpu_s:.2f} | {extra_bytes:.0f}"
            print(f"| {title} | {cells} |", flush=True)
