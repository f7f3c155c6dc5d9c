"""The options of Callgrind, Massif and DHAT: honoured, or refused with advice."""

import json
import re
from pathlib import Path

import pytest

from agreement import read_totals
from harness import ROOT, VALGRIND, VALGRIND_BIN, assert_one_line_error, build, livegrind, need
from harness import profile, succeed


def run_both(*options):
    program = build("triggers.cc", "g++", "-O1", "-g", "-Wl,-z,now")
    succeed(VALGRIND, "--tool=callgrind", "--callgrind-out-file=theirs", *options, program)
    return profile(program, options=["--callgrind-out-file=ours", *options])


@pytest.mark.parametrize(
    "options, n_leaves",
    [
        (["--toggle-collect=jobs::work(int)"], 4),
        (["--toggle-collect=jobs::work*", "--toggle-collect=jobs::leaf*"], 3),
        (["--toggle-collect=main", "--toggle-collect=jobs::work(*)"], 3),
    ],
)
def test_toggle_collect_counts_what_callgrind_counts(options, n_leaves):
    made = run_both(*options)
    assert made.function("jobs::leaf")["calls"] == n_leaves
    assert read_totals(Path("ours")) == read_totals(Path("theirs"))


@pytest.mark.parametrize(
    "options, marks",
    [
        (["--dump-before=jobs::work*"], ["before-jobs::work", "before-jobs::work#2"]),
        (
            ["--zero-before=jobs::work*", "--dump-after=jobs::work(int)"],
            [f"{kind}-jobs::work{n}" for n in ("", "#2") for kind in ("zero-before", "after")],
        ),
    ],
)
def test_dumps_are_marks_and_callgrinds_files(options, marks):
    made = run_both("--toggle-collect=main", *options)
    assert [mark["name"] for mark in made.json("summary")["marks"]] == marks
    ours, theirs = (sorted(Path().glob(f"{name}*")) for name in ("ours", "theirs"))
    assert [path.name for path in ours] == ["ours", "ours.1", "ours.2"]
    assert [read_totals(path) for path in ours] == [read_totals(path) for path in theirs]


def test_the_caches_are_cold_when_instrumentation_starts():
    made = run_both("--instr-atstart=no", "--D1=32768,8,64")
    leaf = made.function("jobs::leaf")
    assert (leaf["calls"], leaf["costs"]["DLmw"]["self"]) == (3, 1)
    ours, theirs = read_totals(Path("ours")), read_totals(Path("theirs"))
    assert ours["DLmw"] == pytest.approx(theirs["DLmw"], abs=5)


def test_simulation_switches():
    switches = ["--cache-sim=yes", "--branch-sim=yes", "--collect-jumps=yes", "--dump-instr=yes"]
    run_both(*switches, "--collect-systime=usec", "--separate-threads=no")
    assert set(read_totals(Path("ours"))) == set(read_totals(Path("theirs")))
    assert "\njcnd=" in Path("ours").read_text()


def test_each_process_writes_its_own_files():
    Path('a "b').mkdir()
    names = ["--callgrind-out-file=calls", '--massif-out-file=a "b/%p', "--dhat-out-file=dhat"]
    profile("sh", "-c", "cd /; /bin/true; :", options=["--trace-children=yes", *names])
    assert len(list(Path().glob("calls*"))) == 2
    assert json.loads(Path("dhat").read_text())["bkacc"]
    need("perl")
    assert len([succeed(VALGRIND_BIN / "ms_print", f) for f in Path('a "b').iterdir()]) == 2


@pytest.mark.parametrize(
    "option, advice",
    [
        ("--separate-callers10=f", "tree"),
        ("--separate-threads=yes", "thread=N"),
        ("--simulate-hwpref=yes", "--with=cache"),
        ("--time-unit=B", "timeline"),
        ("--xtree-memory=full", "export callgrind"),
        ("--mode=copy", "memcpy"),
        ("--cache-sim=perhaps", "on or off"),
        ("--callgrind-out-file=missing/file", "directory"),
    ],
)
def test_refusals(option, advice):
    assert_one_line_error(livegrind("run", option, "touch", "ran"), 2, option, advice)
    assert not list(Path().iterdir())


def test_every_option_of_the_peers_is_known_and_on_the_page():
    page = (ROOT / "doc/switching.md").read_text()
    for tool in "callgrind", "massif", "dhat":
        usage = succeed(VALGRIND, f"--tool={tool}", "--help")
        usage = re.split(f"(?i)user options for {tool}:", usage)[1]
        options = set(re.findall(r"^ +(--[-\w]+)", usage, re.M))
        assert options and [option for option in options if f"`{option}" not in page] == []
        for option in options:
            # The second option ends the run before it starts.
            assert (
                "unknown" not in livegrind("run", f"{option}=no", "--with=", "--D1=", "true").stderr
            )
