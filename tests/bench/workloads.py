"""The real programs that the benchmark times and the tests check."""

import shutil
import subprocess
from pathlib import Path

INPUTS = Path(__file__).parent / "inputs"
NAMES = ["sqlite", "lua", "python", "bzip2", "cc1"]
TEXT_BYTES = 6_000_000


def write_text(path: Path) -> None:
    # Written as it is made: a child starts with its parent's peak memory as its own.
    with path.open("w") as text:
        text.writelines(f"{n * 7919 % 1000003} line {n % 97}\n" for n in range(1, 900_001))
        text.truncate(TEXT_BYTES)


def prepare(name: str, directory: Path) -> list[str]:
    """Puts the workload's input in `directory`, and returns the command to run there."""
    shutil.copytree(INPUTS, directory, dirs_exist_ok=True)
    if name == "bzip2":
        write_text(directory / "text.txt")
        return ["bzip2", "-kc", "text.txt"]
    if name == "cc1":
        subprocess.run(
            ["gcc", "-E", "compile_me.c", "-o", "compile_me.i"], cwd=directory, check=True
        )
        cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
        return [cc1, "-quiet", "-O2", "-fpreprocessed", "compile_me.i", "-o", "-"]
    return {
        "sqlite": ["sqlite3", ":memory:", ".read sqlite.sql"],
        "lua": ["lua5.4", "trees.lua"],
        "python": ["/usr/bin/python3", "records.py"],
    }[name]
