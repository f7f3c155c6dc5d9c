"""Checks that includes run one way: down the layers among folders, and in no circle among files.

    python3 tests/layers.py [ROOT]
"""

import graphlib
import re
import sys
from fnmatch import fnmatch
from pathlib import Path

# Lowest first. A file is in the last entry that fits its path. It may include from its own folder
# and from lower layers, but not from the rest of its own layer.
TOOL = """
core/format.h core/livegrind.h
core/base/*
core/x86/*
core/valgrind/*
core/arch/* core/module.[ch] core/options.[ch]
core/companion/*
core/record/*
core/code/*
core/calls/*
core/run/*
core/ir/*
core/copy/*
core/heap/*
core/limits/* core/compat/* core/core.[ch] gdbstub/protocol.h gdbstub/words.[ch]
tools/*
gdbstub/server/*
"""
HOST = """
core/format.h
core/base/*
core/record/* core/x86/* core/companion/messages.h gdbstub/protocol.h gdbstub/words.[ch]
gdbstub/client/* shell/base/*
shell/profile/*
shell/query/*
shell/render/*
shell/request/* shell/merge/*
shell/export/*
shell/report/*
shell/command/*
shell/session/* shell/companion/*
shell/screen/*
shell/subcommands/*
shell/main.c
"""


def layer_of(path: Path, layers: str) -> int | None:
    lines = enumerate(layers.splitlines())
    fits = [n for n, line in lines if any(fnmatch(str(path), glob) for glob in line.split())]
    return fits[-1] if fits else None


def runs_down(source: Path, header: Path, layers: str) -> bool:
    own, other = layer_of(source, layers), layer_of(header, layers)
    if other is None:
        return False
    return other < own or (other == own and source.parts[:2] == header.parts[:2])


def find_faults(root: Path) -> list[str]:
    faults = []
    # A .c file and its header are one.
    uses: dict[Path, set[Path]] = {}
    for top in ("core", "tools", "gdbstub", "shell"):
        for path in sorted((root / top).rglob("*.[ch]")):
            source = path.relative_to(root)
            layers = HOST if layer_of(source, TOOL) is None else TOOL
            if layer_of(source, layers) is None:
                faults.append(f"{source} is in no layer of tests/layers.py")
                continue
            unit = source.with_suffix("")
            for name in re.findall(r'^#\s*include "(.*)"', path.read_text(), re.M):
                header = Path(name)
                if header.with_suffix("") == unit:
                    continue
                uses.setdefault(unit, set()).add(header.with_suffix(""))
                if not runs_down(source, header, layers):
                    faults.append(f"{source} includes {header}, which is not below it")
    while circle := find_circle(uses):
        faults.append("these include each other: " + " -> ".join(map(str, circle)))
        uses[circle[0]].remove(circle[1])
    return faults


def find_circle(uses: dict[Path, set[Path]]) -> list[Path]:
    try:
        graphlib.TopologicalSorter({unit: sorted(uses[unit]) for unit in uses}).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    sys.exit("\n".join(find_faults(root)) or 0)
