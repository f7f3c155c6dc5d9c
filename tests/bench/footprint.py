"""The memory that a run with accesses needs beyond --tool=none, by the size of the blocks."""

import os
import tempfile
from pathlib import Path

from harness import build
from usage import measure

HEAP_BYTES = 1 << 29
BLOCK_BYTES = [16, 64, 256, 512, 1024, 4096, 1 << 16, 1 << 24]
MAX_BLOCKS = 9_000_000


def report(livegrind: str) -> None:
    print("\n| Block bytes | Blocks | Extra MiB | A quarter of the heap + 100 B a block | Ratio |")
    print("|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        source = Path(__file__).parent / "inputs" / "filled_heap.c"
        program = build(source, "gcc", "-O1", output=directory / "filled_heap")
        for size_bytes in BLOCK_BYTES:
            n_blocks = min(HEAP_BYTES // size_bytes, MAX_BLOCKS)
            command = [str(program), str(n_blocks), str(size_bytes)]
            none = measure([os.environ["VALGRIND"], "-q", "--tool=none", *command], directory)
            ours = measure([livegrind, "run", "--with=accesses", *command], directory)
            extra_mib = (ours.peak_kib - none.peak_kib) / 1024
            bound_mib = n_blocks * (size_bytes / 4 + 100) / 2**20
            print(
                f"| {size_bytes:,} | {n_blocks:,} | {extra_mib:.0f} | {bound_mib:.0f} "
                f"| {extra_mib / bound_mib:.2f} |",
                flush=True,
            )
