"""The verdict on each marked loop of a few programs, as several compilers build them."""

import re
from pathlib import Path

import pytest

from harness import build, line_of, profile

PROGRAMS = Path(__file__).parents[1] / "programs"
PROMISES = {"parallel", "reduction", "needs_copies"}
long = pytest.mark.long


def marked_loops(source):
    lines = (PROGRAMS / source).read_text().splitlines()
    marks = (re.search(r"(?:/\*|!) is ([a-z_ ]*[a-z])", line) for line in lines)
    return {number: mark[1].split(" or ") for number, mark in enumerate(marks, 1) if mark}


def found_loops(source, command):
    made = profile(build(source, *command.split(), "-g", "-w", "-lm"), options=["--with=deps"])
    report = made.json("deps", "limit=all")
    rows = report["loops"] + report["serial_loops"]
    return [(row["line"], row["verdict"]) for row in rows if row["file"].endswith(source)]


@pytest.mark.parametrize(
    "source, command",
    [
        ("loop_kinds.c", "gcc -O0"),
        ("loop_kinds.c", "gcc -O2"),
        ("loop_kinds_vectors.c", "gcc -O2"),
        ("loop_kinds_vectors.c", "clang -O2"),
        ("loop_kinds_cxx.cc", "g++ -O0"),
        ("loop_kinds_fortran.f90", "gfortran -O0"),
        pytest.param("loop_kinds.c", "gcc -O1", marks=long),
        pytest.param("loop_kinds.c", "clang -O0", marks=long),
        pytest.param("loop_kinds_cxx.cc", "g++ -O2", marks=long),
        pytest.param("loop_kinds_cxx.cc", "clang++ -O0", marks=long),
    ],
)
def test_each_loop_has_its_verdict(source, command):
    wanted = marked_loops(source)
    found = [(line, verdict) for line, verdict in found_loops(source, command) if line in wanted]
    assert [(line, verdict) for line, verdict in found if verdict not in wanted[line]] == []
    assert {line for line, _ in found} == set(wanted)


@long
@pytest.mark.parametrize(
    "source, command",
    [
        ("loop_kinds.c", "gcc -Og"),
        ("loop_kinds.c", "gcc -Os"),
        ("loop_kinds.c", "gcc -O3 -funroll-loops"),
        ("loop_kinds.c", "clang -O2"),
        ("loop_kinds_cxx.cc", "clang++ -O2"),
        ("loop_kinds_fortran.f90", "gfortran -O2"),
    ],
)
def test_transformed_loops_err_only_to_the_safe_side(source, command):
    wanted = marked_loops(source)
    found = [(line, verdict) for line, verdict in found_loops(source, command) if line in wanted]
    wrong = [(line, verdict) for line, verdict in found if verdict not in wanted[line]]
    assert [
        (line, verdict) for line, verdict in wrong if verdict in PROMISES - {"needs_copies"}
    ] == []
    assert len(found) - len(wrong) >= 0.75 * len(wanted)


@pytest.mark.parametrize("engine", [[], ["--engine=portable"]], ids=["default", "portable"])
def test_deps_in_sees_all_of_one_function_and_nothing_else(engine):
    made = profile(build("studied.c", "gcc", "-O0", "-g"), options=["--deps-in=studied", *engine])
    report = made.json("deps", "studied")
    loops = {row["line"]: (row["verdict"], row["iterations"]) for row in report["loops"]}
    assert loops == {
        line_of("studied.c", "@sum"): ("reduction", 300),
        line_of("studied.c", "@chain"): ("serial", 297),
    }
    helper = line_of("studied.c", "@helper")
    rows = [r for r in report["dependences"] if r["from_line"] == r["to_line"] == helper]
    assert [row["count"] for row in rows if row["kind"] == "RAW"] == [3 * 98]
    assert any("only within calls of studied" in note for note in report["notes"])
    assert {f["name"] for f in made.json("deps")["functions"]} == {"studied", "helper"}
    assert made.calls("main", "other") == 4


def test_a_pass_that_ends_before_the_jump_back_is_an_iteration():
    source = "loop_kinds_fortran.f90"
    made = profile(build(source, "gfortran", "-O0", "-g"), options=["--with=deps"])
    line = line_of(source, "do first")
    (row,) = [row for row in made.json("deps", "work")["loops"] if row["line"] == line]
    assert row["iterations"] == len(range(1, 204, 16))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_array_on_the_stack_is_one_variable_however_long(level):
    made = profile(build("stack_array.c", "gcc", level, "-g"), options=["--with=deps"])
    assert Path(made.path).stat().st_size < 300_000
    report = made.json("deps", "walk")
    verdicts = {row["line"]: row["verdict"] for row in report["loops"]}
    assert verdicts[line_of("stack_array.c", "@steps")] == "parallel"
    assert verdicts[line_of("stack_array.c", "@chain")] == "serial"


def test_the_copies_of_a_loop_add_their_runs_and_share_their_blockers():
    program = build("twin_loops.cc", "g++", "-O1", "-g")
    (row,) = profile(program, options=["--with=deps"]).json("deps")["serial_loops"]
    assert row["line"] == line_of("twin_loops.cc", "@loop")
    assert (row["runs"], row["iterations"], len(row["blockers"])) == (3, 300, 1)
