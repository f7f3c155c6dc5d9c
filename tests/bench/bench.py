"""`make bench`: CPU time and peak memory beside other profilers, as ratios to a native run."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Callable

import agreement
import contention
import extremes
import footprint
import latency
import length
import marks
import owners
import regions
import scale
import screen
import slices
import symbols
import timeline
import tree
import waits
import watching
import workloads
from usage import Usage, measure_in_turns

LIVEGRIND = os.environ["LIVEGRIND"]
VALGRIND = os.environ["VALGRIND"]

TOOLS = {
    "native": [],
    "livegrind": [LIVEGRIND, "run", "--"],
    "silent": [LIVEGRIND, "run", "--summary=off", "--"],
    "off": [LIVEGRIND, "run", "--collect=off", "--"],
    "portable": [LIVEGRIND, "run", "--engine=portable", "--"],
    "none": [VALGRIND, "-q", "--tool=none"],
    "callgrind": [VALGRIND, "-q", "--tool=callgrind"],
    "massif": [VALGRIND, "-q", "--tool=massif"],
    "heaptrack": ["heaptrack"],
    "accesses": [LIVEGRIND, "run", "--with=accesses", "--"],
    "sharing": [LIVEGRIND, "run", "--with=sharing", "--"],
    "locks": [LIVEGRIND, "run", "--with=locks", "--"],
    "dhat": [VALGRIND, "-q", "--tool=dhat"],
    **agreement.runners(LIVEGRIND),
    "deps": [LIVEGRIND, "run", "--with=deps", "--"],
}
MAIN_TOOLS = ["livegrind", "accesses", "portable", "heaptrack"]
PEERS = [
    ("heaptrack", "livegrind"),
    ("callgrind", "livegrind"),
    ("dhat", "accesses"),
    ("sharing", "accesses"),
    ("locks", "livegrind"),
    ("callgrind+", "cache"),
    *((tool, "none") for tool in ("callgrind", "massif", "dhat", "cache", "callgrind+", "deps")),
]
# Only the lengths of the turns depend on these.
USUAL_RATIOS = {
    **dict.fromkeys(TOOLS, 3),
    **dict.fromkeys(["accesses", "sharing", "portable", "none", "massif"], 6),
    **dict.fromkeys(["callgrind", "dhat", "cache"], 30),
    **dict.fromkeys(["callgrind+", "deps"], 80),
    "native": 1,
}
EXTRAS = {
    "latency": latency.report,
    "marks": marks.report,
    "slices": slices.report,
    "timeline": timeline.report,
    "scale": scale.report,
    "symbols": symbols.report,
    "length": length.report,
    "extremes": extremes.report,
    "footprint": footprint.report,
    "owners": owners.report,
    "waits": waits.report,
    "tree": tree.report,
    "regions": regions.report,
    "watching": watching.report,
    "threads": contention.report_costs,
    "ranking": contention.report_ranking,
    "view": screen.report,
}

Results = dict[str, dict[str, Usage]]
Differences = dict[str, dict[str, float]]


def run_workload(
    name: str, tools: list[str], n_runs: int, differences: Differences
) -> dict[str, Usage]:
    """The mean of several runs."""
    runs = []
    with tempfile.TemporaryDirectory() as directory:
        command = workloads.prepare(name, Path(directory))
        agreement.prepare(Path(directory))
        turns = [(TOOLS[tool] + command, USUAL_RATIOS[tool]) for tool in tools]
        for run in range(n_runs):
            print(f"{name}: run {run + 1} of {n_runs}", file=sys.stderr)
            runs.append(measure_in_turns(turns, Path(directory)))
        if set(agreement.runners(LIVEGRIND)) <= set(tools):
            differences[name] = agreement.differences(LIVEGRIND, Path(directory))
    return {
        tool: Usage(mean(u.cpu_s for u in usages), mean(u.peak_kib for u in usages))
        for tool, usages in zip(tools, zip(*runs))
    }


def print_row(label: str, values: list[float], last: str) -> None:
    print(f"| {label:<26} |" + "".join(f" {value:7.2f} |" for value in values) + f" {last:>7} |")


def print_table(
    title: str,
    results: Results,
    unit: str,
    figure: Callable[[Usage], float],
    peers: list[tuple[str, str]],
) -> None:
    print(f"\n| {title:<26} |" + "".join(f" {name:>7} |" for name in [*results, "mean"]))
    print("|" + "-" * 28 + "|" + "--------:|" * (len(results) + 1))
    print_row(f"native, in {unit}", [figure(by_tool["native"]) for by_tool in results.values()], "")
    tools = list(next(iter(results.values())))
    pairs = [(tool, "native") for tool in tools[1:]]
    pairs += [pair for pair in peers if set(pair) <= set(tools)]
    pairs += [(tool, f"old {tool}") for tool in tools if f"old {tool}" in tools]
    for tool, base in pairs:
        ratios = [figure(by_tool[tool]) / figure(by_tool[base]) for by_tool in results.values()]
        print_row(f"{tool} / {base}", ratios, f"{geometric_mean(ratios):.2f}")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--workloads", nargs="*", choices=workloads.NAMES, default=workloads.NAMES)
    parser.add_argument("--tools", nargs="+", choices=[*TOOLS, "all"], default=MAIN_TOOLS)
    parser.add_argument("--extras", nargs="*", choices=[*EXTRAS, "all"], default=[])
    parser.add_argument(
        "--beside", metavar="LIVEGRIND", help="another build, as the rows 'old ...'"
    )
    return parser.parse_args()


def main() -> None:
    options = read_options()
    tools = list(TOOLS if "all" in options.tools else dict.fromkeys(["native", *options.tools]))
    for tool in [tool for tool in tools if options.beside and LIVEGRIND in TOOLS[tool]]:
        renamed = {LIVEGRIND: options.beside, "ours": "old"}
        TOOLS[f"old {tool}"] = [renamed.get(word, word) for word in TOOLS[tool]]
        USUAL_RATIOS[f"old {tool}"] = USUAL_RATIOS[tool]
        tools.append(f"old {tool}")

    differences: Differences = {}
    results = {
        name: run_workload(name, tools, options.runs, differences) for name in options.workloads
    }
    if results:
        print_table("CPU time", results, "s", lambda usage: usage.cpu_s, PEERS)
        print_table("Peak memory", results, "MiB", lambda usage: usage.peak_kib / 1024, PEERS)
    if differences:
        agreement.print_table(differences)
    for name in EXTRAS if "all" in options.extras else options.extras:
        EXTRAS[name](LIVEGRIND)


if __name__ == "__main__":
    main()
