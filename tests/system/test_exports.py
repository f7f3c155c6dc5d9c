"""Exports, read by the programs that they are meant for."""

import re

import pytest

from harness import PROGRAMS, VALGRIND_BIN, build, call, line_of, profile
from live import Phases


def read_with(reader, *arguments, **how):
    result = call("perl", VALGRIND_BIN / reader, *arguments, **how)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def annotated_costs(path, *options, **how):
    text = read_with("callgrind_annotate", "--threshold=100", "--auto=no", *options, path, **how)
    rows = re.findall(r"^ *([\d,]+) \( *[\d.]+%\)  (.*?)(?: \[.*\])?$", text, re.M)
    return [(name, int(cost.replace(",", ""))) for cost, name in rows]


@pytest.mark.parametrize("filters", [[], ["under=main"], ["under=pong"]])
@pytest.mark.parametrize("directory", [PROGRAMS, "/"])
def test_callgrind_annotate_shows_our_costs(filters, directory, tmp_path):
    made = profile(build("recursion_cycle.c"))
    made.text("dump-callgraph", "graph", *filters)
    total = made.json("summary", *filters)["instructions"]
    for option, key in [("--inclusive=no", "self"), ("--inclusive=yes", "inclusive")]:
        costs = annotated_costs(tmp_path / "graph", option, cwd=directory)
        assert costs[0] == ("PROGRAM TOTALS", total)
        assert max(cost for _, cost in costs) == total
        if key == "self":
            assert sum(cost for _, cost in costs[1:]) == total
        for name in ("ping", "pong", "leaf"):
            shown = [cost for label, cost in costs if label.endswith(f"recursion_cycle.c:{name}")]
            assert shown == [made.function(name, *filters)[key]]


def test_frames_open_at_the_start_of_a_range_gain_no_self_cost(spawn):
    phases = Phases(spawn)
    phases.vgdb("mark", "ready")
    phases.do("a")
    made = phases.finish()
    made.text("export", "callgrind", "graph", "ready..")
    assert sum(cost for _, cost in annotated_costs("graph")[1:]) == made.check_laws("ready..")
    assert re.search(
        r"=> .*work \(10x\)", read_with("callgrind_annotate", "graph", PROGRAMS / "phases.c")
    )


def test_ms_print_shows_the_exact_peak_and_its_owners():
    profile(build("peak_spike.c")).text("dump-heap", "heap")
    text = read_with("ms_print", "--threshold=0", "heap")
    assert "(peak)" in text
    assert re.search(r"\(1,000,000B\) 0x0: base \(peak_spike.c:\d+\)", text)
    assert re.search(r"\(9,000B\) 0x0: spike \(", text)


def test_ms_print_gets_a_tree_at_each_mark(spawn):
    phases = Phases(spawn)
    phases.do("b")
    phases.vgdb("mark", "one")
    phases.do("bb")
    phases.finish().text("export", "massif", "heap")
    keep = line_of("phases.c", "@keep")
    sizes = re.findall(
        rf"\(([\d,]+)B\) 0x0: beta \(phases.c:{keep}\)", read_with("ms_print", "heap")
    )
    assert sizes == ["1,000", "3,000", "3,000"]


def test_hash_in_a_name_does_not_cut_the_line(tmp_path):
    source = tmp_path / "lambda.cc"
    source.write_text("int main() { return ![] { return new char[100000]; }(); }")
    profile(build(source, "g++", "-g")).text("dump-heap", "heap")
    assert "{lambda()_1}::operator() (lambda.cc:1)" in read_with("ms_print", "heap")
