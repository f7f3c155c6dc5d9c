"""The OpenMP lines that `deps` writes, and what it says is in the way."""

import os
from pathlib import Path

import pytest

import random_openmp
from harness import LIVEGRIND, PROGRAMS, Profile, build, call, line_of, profile, succeed

DEPS = ["--with=deps"]
CHECKED_THREADS = {
    **os.environ,
    "OMP_NUM_THREADS": "3",
    "OMP_WAIT_POLICY": "passive",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1",
}


def all_loops(made):
    report = made.quick.json("deps")
    return {row["line"]: row for row in report["loops"] + report["serial_loops"]}


def marked_loops(made, source):
    loops = all_loops(made)
    return lambda marker: loops[line_of(source, marker)]


def names(row):
    return sorted(blocker["name"] for blocker in row["blockers"])


def write_with(directives, source, path):
    lines = source.splitlines()
    for number in sorted(directives, reverse=True):
        lines.insert(number - 1, directives[number])
    Path(path).write_text("\n".join(lines) + "\n")
    return Path(path).absolute()


def run_checked(directives, source):
    path = write_with(directives, source, "threaded.c")
    program = build(path, "clang", "-g", "-fopenmp", "-fsanitize=thread")
    # ThreadSanitizer before LLVM 18 cannot cope with all of today's address randomisation.
    return call("setarch", "-R", program, env=CHECKED_THREADS)


def numbers(text):
    return [float(word) for word in text.split()]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("advice"))
        return profile(build("advice.c", "gcc", "-O0", "-g"), options=DEPS)


def test_blockers_are_in_the_programs_words(plain):
    loop = marked_loops(plain, "advice.c")
    # No line spells the second, which a macro writes.
    assert {"s->state.pos", "s->used"} <= set(names(loop("@ENCODE")))
    (position,) = [b for b in loop("@ENCODE")["blockers"] if b["name"] == "s->state.pos"]
    assert position["from_line"] == position["to_line"] == line_of("advice.c", "@CALL_ADVANCE")
    assert position["example"]["from"]["line"] == line_of("advice.c", "@ADVANCE")
    assert (position["distance"], loop("@ENCODE")["directive"]) == (1, None)
    assert [(b["name"], b["distance"]) for b in loop("@SHIFT")["blockers"]] == [("cells[i+4]", 4)]
    assert names(loop("@DRAW")) == ["the state of rand"]

    body = line_of("advice.c", "@SHIFT_BODY")
    text = plain.quick.text("deps", "shift")
    assert f"cells[i+4]: RAW {body} -> {body}, distance 4" in text
    assert "100 iterations in 1 run" in text


def test_gain_is_that_of_the_whole_program(plain):
    total = plain.quick.json("summary")["instructions"]
    serial = plain.quick.json("deps")["serial_loops"]
    for row in serial:
        assert row["gain"] == pytest.approx(total / (total - row["could_save"]))
    loop = marked_loops(plain, "advice.c")
    even, uneven = loop("@SHIFT"), loop("@UNEVEN")
    assert even["could_save"] == pytest.approx(even["instructions"] * 0.99, rel=0.001)
    assert 0 < uneven["could_save"] < uneven["instructions"] / 10
    gains = [row["gain"] for row in serial]
    assert len(gains) >= 4 and gains == sorted(gains, reverse=True)


def test_two_variables_of_one_name_stay_apart(plain):
    loop = marked_loops(plain, "advice.c")
    assert loop("@SHADOWED")["directive"] == "#pragma omp parallel for reduction(+:t)"
    assert names(loop("@TWO_COUNTS")) == ["count", "count"]


def test_no_line_where_openmp_would_not_do_it(plain):
    loop = marked_loops(plain, "advice.c")
    assert loop("@BY_POINTER")["directive"].endswith(" reduction(+:total[0:1])")
    for marker, verdict, words in ("@IN_CALLEE", "reduction", "sum"), ("@WHILE", "parallel", "for"):
        assert (loop(marker)["verdict"], loop(marker)["directive"]) == (verdict, None)
        assert words in loop(marker)["remark"]


def test_a_dependence_that_the_optimiser_has_made_a_counter_is_not_parallel():
    made = profile(build("advice.c", "gcc", "-O2", "-g"), options=DEPS)
    loop = marked_loops(made, "advice.c")
    assert loop("@COUNT_UP")["verdict"] in ("unknown", "serial")
    assert "cells" in loop("@COUNT_UP")["reason"]
    assert "iterations of the compiled loop" in made.quick.text("deps")
    assert loop("@SHADOWED")["clauses"] == ["reduction(+:t)"]


def test_pairs_of_calls(plain):
    def lines(pair):
        return pair["first"]["line"], pair["second"]["line"]

    then, otherwise, after = (line_of("advice.c", m) for m in ("@THEN", "@ELSE", "@AFTER"))
    report = plain.quick.json("deps", "branches")
    assert [lines(pair) for pair in report["independent"]] == [(otherwise, after)]
    assert [lines(pair) for pair in report["serial_pairs"]] == [(then, after)]

    wanted = line_of("advice.c", "@FIRST"), line_of("advice.c", "@SECOND")
    (pair,) = [p for p in plain.quick.json("deps", "main")["serial_pairs"] if lines(p) == wanted]
    assert names(pair) == ["cells[i+4]"]
    assert pair["could_save"] == plain.function("shift")["inclusive"]


def test_limit_holds_for_json(plain):
    whole, cut = (plain.quick.json("deps", "main", *more) for more in ([], ["limit=1"]))
    for key in "dependences", "independent", "serial_pairs":
        assert len(whole[key]) > 1 == len(cut[key])
    assert len(plain.quick.json("deps", "indirect", "limit=2")["loops"]) == 2


def test_page_has_the_advice(plain):
    plain.quick.text("export", "html", "page.html")
    page = Path("page.html").read_text()
    assert "reduction(+:t)" in page and "state.pos" in page


def test_merged_verdict_is_the_safest(plain):
    program = plain.path.with_name("advice")
    other = profile(program, "one", options=DEPS)
    assert marked_loops(plain, "advice.c")("@GAP")["verdict"] == "parallel"
    assert marked_loops(other, "advice.c")("@SOMETIMES_SET")["clauses"] == ["private(t)"]
    succeed(LIVEGRIND, "merge", "-o", "forward", plain.path, other.path)
    succeed(LIVEGRIND, "merge", "-o", "backward", other.path, plain.path)
    succeed(LIVEGRIND, "merge", "-o", "again", "backward")
    for name in "forward", "backward", "again":
        merged = Profile(name)
        loop = marked_loops(merged, "advice.c")
        assert (loop("@GAP")["verdict"], loop("@GAP")["runs"]) == ("serial", 2)
        assert names(loop("@GAP")) == ["cells[i+gap]"]
        # One input never sets it, and needs its first value.
        assert loop("@SOMETIMES_SET")["clauses"] == ["firstprivate(t)"]
        assert "s->state.pos" in names(loop("@ENCODE"))
        once, twice = (made.quick.json("deps", "shift") for made in (plain, merged))
        assert [2 * row["count"] for row in once["dependences"]] == [
            row["count"] for row in twice["dependences"]
        ]
        assert not any("left out" in note for note in twice["notes"])


@pytest.mark.parametrize("prefix", [".", "/usr/src/debug/app", ""])
def test_loops_of_a_build_with_mapped_paths(prefix):
    mapping = f"-ffile-prefix-map={PROGRAMS}{'' if prefix else '/'}={prefix}"
    flags = ["-O0", "-g", mapping, f"-ffile-prefix-map={Path.cwd()}=."]
    made = profile(build("advice.c", "gcc", *flags), options=DEPS)
    loop = marked_loops(made, "advice.c")
    assert loop("@SHADOWED")["clauses"] == ["reduction(+:t)"]
    assert "s->state.pos" in names(loop("@ENCODE"))


@pytest.mark.parametrize("level", ["-O0", pytest.param("-O2", marks=pytest.mark.long)])
def test_fortran(level):
    program = build("advice.f90", "gfortran", level, "-g")
    loop = marked_loops(profile(program, options=DEPS), "advice.f90")
    assert names(loop("@sweep")) == ["grid(i,j)"]
    assert level != "-O0" or loop("@sweep")["blockers"][0]["distance"] == 2
    assert loop("@measure")["directive"].startswith("!$omp parallel do ")
    assert set(loop("@measure")["clauses"]) >= {
        "reduction(+:total)",
        "reduction(max:top)",
        "reduction(ieor:bits)",
        "private(cell)",
        "lastprivate(last)",
    }
    directives = {loop(m)["line"]: loop(m)["directive"] for m in ("@fill", "@measure")}
    path = write_with(directives, (PROGRAMS / "advice.f90").read_text(), "threaded.f90")
    threaded = succeed(build(path, "gfortran", "-fopenmp"), env=CHECKED_THREADS)
    assert numbers(threaded) == pytest.approx(numbers(succeed(program)), rel=1e-12)


@pytest.mark.parametrize(
    "source, command",
    [
        ("aliased.cc", "g++ -O0"),
        ("aliased.cc", "g++ -O2"),
        ("aliased.f90", "gfortran -O0"),
        pytest.param("aliased.cc", "clang++ -O2", marks=pytest.mark.long),
        pytest.param("aliased.f90", "gfortran -O2", marks=pytest.mark.long),
    ],
)
def test_no_line_where_its_private_variables_would_change_the_result(source, command):
    loops = all_loops(profile(build(source, *command.split(), "-g"), options=DEPS))
    lines = list(enumerate((PROGRAMS / source).read_text().splitlines(), 1))
    for marker, has_line in ("has no line", False), ("has its line", True):
        marked = [number for number, line in lines if marker in line]
        found = {n: bool(loops[n]["directive"]) for n in marked if n in loops}
        assert found == dict.fromkeys(marked if "-O0" in command else found, has_line) != {}
    assert not any("(element)" in (loop["directive"] or "") for loop in loops.values())


@pytest.mark.parametrize(
    "source, command",
    [
        ("folded_away.cc", "g++ -O2"),
        ("folded_away.cc", "clang++ -O2"),
        ("folded_away.f90", "gfortran -O2"),
        pytest.param("folded_away.cc", "g++ -O3", marks=pytest.mark.long),
    ],
)
def test_a_dependence_that_the_optimiser_removes_still_counts(source, command):
    loops = all_loops(profile(build(source, *command.split(), "-g"), options=DEPS))
    lines = list(enumerate((PROGRAMS / source).read_text().splitlines(), 1))
    carrying = [n for n, line in lines if line.endswith(" carries")]
    verdicts = {n: loops[n]["verdict"] for n in carrying if n in loops}
    assert len(verdicts) > 0.8 * len(carrying)
    assert [n for n in verdicts if verdicts[n] in ("parallel", "reduction")] == []
    wanted = {n: line.split(" needs")[1].split() for n, line in lines if " needs" in line}
    found = {n: loops[n]["clauses"] for n in wanted if loops[n]["directive"]}
    assert found == {n: wanted[n] for n in found}
    assert len(found) >= len(wanted) - ("clang" in command)


def test_optimised_rust_loops_have_their_verdicts():
    loops = all_loops(profile(build("slices.rs", "rustc", "-O", "-g"), options=DEPS))
    own = [loop for loop in loops.values() if loop["function"].startswith("slices::")]
    verdicts = {loop["function"].split("::")[1]: loop["verdict"] for loop in own}
    wanted = {"by_index": "parallel", "by_zip": "parallel", "sum": "reduction", "shift": "serial"}
    assert {name: verdicts[name] for name in wanted} == wanted


def check_random_loops(seed, n_loops, *compiler):
    source, is_safe = random_openmp.make(seed, n_loops)
    program = build(write_with({}, source, "serial.c"), *compiler, "-g")
    loops = all_loops(profile(program, options=DEPS))
    directives = {n: loops[n]["directive"] for n in is_safe if n in loops and loops[n]["directive"]}
    result = run_checked(directives, source)
    assert (result.returncode, result.stderr) == (0, "")
    assert numbers(result.stdout) == pytest.approx(numbers(succeed(program)), rel=1e-12)
    missed = [loops.get(n, n) for n in is_safe if is_safe[n] and n not in directives]
    # clang unrolls more, and leaves fewer variables a place.
    share = 0 if "-O0" in compiler else 1 / 2 if "gcc" in compiler else 2 / 3
    assert len(missed) <= share * sum(is_safe.values()), missed
    return source, directives


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_random_loops_give_the_same_with_threads(level):
    check_random_loops(1, 30, "gcc", level)


@pytest.mark.long
@pytest.mark.parametrize(
    "seed, compiler, level",
    [(2, "gcc", "-O0"), (3, "gcc", "-Og"), (4, "gcc", "-O1"), (5, "gcc", "-O3")]
    + [(6, "clang", "-O0"), (7, "clang", "-O2")],
)
def test_more_random_loops(seed, compiler, level):
    check_random_loops(seed, 80, compiler, level)


@pytest.mark.long
def test_the_checker_sees_a_missing_clause():
    source, directives = check_random_loops(1, 10, "gcc", "-O0")
    bare = dict.fromkeys(directives, "#pragma omp parallel for")
    assert "data race" in run_checked(bare, source).stderr
