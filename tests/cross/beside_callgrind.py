"""Prints a table: which control-flow programs get their known calls, here and from Callgrind."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from facts import lines_of, settings_of, source_of
from harness import ROOT, VALGRIND, Profile, call, succeed
from targets import FOREIGN, NATIVE, Target

Edges = Counter[tuple[str, str]]
TARGETS = [NATIVE[0], *FOREIGN]
# Their facts are about the heap, events, or calls into libraries.
NOT_JUDGED = {"allocators", "event_exits", "every_analysis", "generated_code", "through_plt"}


def plain(name: str) -> str:
    """Without arguments, versions and the compiler's suffixes, which are no fault of the graph."""
    return re.split(r"[(@.']", name)[0]


def callgrind_edges(target: Target, program: Path) -> Edges:
    options = ["--tool=callgrind", "--callgrind-out-file=callgrind.%p", "--compress-strings=no"]
    launcher = [VALGRIND] if target in NATIVE else [ROOT / "tests/cross/valgrind", target.cpu]
    call(*launcher, *options, "--separate-recs=1", program)
    edges: Edges = Counter()
    names = {}
    for path in sorted(Path().glob("callgrind.*"), key=lambda p: int(p.suffix[1:]))[:1]:
        for key, value in re.findall(r"^(fn|cfn|calls)=(.*)", path.read_text(), re.M):
            names[key] = plain(value)
            if key == "calls":
                edges[names["fn"], names["cfn"]] += int(value.split()[0])
    return edges


def livegrind_edges(target: Target, program: Path) -> Edges:
    edges: Edges = Counter()
    call(*target.runner, "-o", "profile", "--", program)
    for row in Profile("profile").json("calls")["calls"]:
        edges[row["caller"], row["callee"]] += row["count"]
    return edges


def is_right(expectation: Path, own: set[str], edges: Edges) -> bool:
    """Judges only the facts about calls between the program's own functions."""
    for kind, *words in lines_of(expectation):
        if kind == "calls" and len(words) == 3 and set(words[:2]) <= own:
            if edges[words[0], words[1]] != int(words[2]):
                return False
        if kind == "callers" and set(words) <= own:
            if {a for (a, b), n in edges.items() if b == words[0] and n} != set(words[1:]):
                return False
    return bool(edges)


def verdicts(target: Target, expectation: Path, flags: list[str]) -> str:
    if ["except", target.cpu] in [words[:2] for words in lines_of(expectation)]:
        return "-"
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        program = target.build(source_of(expectation), "-O2", *flags)
        symbols = succeed("nm", "-C", "--defined-only", program).splitlines()
        own = {plain(line.split(maxsplit=2)[2]) for line in symbols}
        marks = []
        for tool in (livegrind_edges, callgrind_edges):
            try:
                marks.append("✓" if is_right(expectation, own, tool(target, program)) else "✗")
            except subprocess.TimeoutExpired:
                marks.append("✗")
        os.chdir(ROOT)
    return " ".join(marks)


def main() -> None:
    for target in FOREIGN:
        succeed(ROOT / "tests/cross/setup", target.cpu, timeout=None)
    os.environ["LIVEGRIND_CROSS_IS_READY"] = "yes"
    print("| Program | amd64 |" + "".join(f" {target.name} |" for target in FOREIGN))
    print("|---" * (len(TARGETS) + 1) + "|")
    for expectation, flags in settings_of("everywhere"):
        if expectation.stem not in NOT_JUDGED:
            cells = "".join(f" {verdicts(target, expectation, flags)} |" for target in TARGETS)
            print(f"| `{expectation.stem}` |{cells}", flush=True)


if __name__ == "__main__":
    main()
