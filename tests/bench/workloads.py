"""The programs that the benchmark times. The tests check the real ones."""

import re
import shutil
import subprocess
from pathlib import Path

INPUTS = Path(__file__).parent / "inputs"
REAL = ["sqlite", "lua", "python", "bzip2", "cc1"]
COMPILED = {
    "c++": ["g++", "-O2", "-g3", "templates.cc"],
    "server": ["gcc", "-O2", "-g3", "-pthread", "server.c"],
    "rust": ["rustc", "-Copt-level=3", "-g", "--edition=2021", "search.rs"],
    "fortran": ["gfortran", "-O2", "-g", "fluid.f90"],
    "reversi": ["gcc", "-O2", "-g", "reversi.c"],
}
NAMES = [*REAL, *COMPILED]
TEXT_BYTES = 6_000_000


def write_text(path: Path) -> None:
    with path.open("w") as text:
        text.writelines(f"{n * 7919 % 1000003} line {n % 97}\n" for n in range(1, 900_001))
        text.truncate(TEXT_BYTES)


def prepare_cc1(directory: Path, n_rounds: int) -> list[str]:
    source = directory / "compile_me.c"
    groups = " ".join(f"G({number})" for number in range(1, 6 * n_rounds + 1))
    source.write_text(re.sub(r"(?m)^G\(1\).*", groups, source.read_text()))
    subprocess.run(["gcc", "-E", source.name, "-o", "compile_me.i"], cwd=directory, check=True)
    cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
    return [cc1, "-quiet", "-O2", "-fpreprocessed", "compile_me.i", "-o", "-"]


def prepare(name: str, directory: Path, n_rounds: int = 1) -> list[str]:
    """Puts the workload's input in `directory`, and returns the command to run there."""
    shutil.copytree(INPUTS, directory, dirs_exist_ok=True)
    if name in COMPILED:
        subprocess.run([*COMPILED[name], "-o", name], cwd=directory, check=True)
        return [f"./{name}", str(n_rounds)]
    if name == "bzip2":
        write_text(directory / "text.txt")
        return ["bzip2", "-kc", *["text.txt"] * n_rounds]
    if name == "cc1":
        return prepare_cc1(directory, n_rounds)
    command, script, between = {
        "sqlite": (["sqlite3", ":memory:", ".read sqlite.sql"], "sqlite.sql", "DROP TABLE t;\n"),
        "lua": (["lua5.4", "trees.lua"], "trees.lua", ""),
        "python": (["/usr/bin/python3", "records.py"], "records.py", ""),
    }[name]
    (directory / script).write_text(between.join([(INPUTS / script).read_text()] * n_rounds))
    return command
