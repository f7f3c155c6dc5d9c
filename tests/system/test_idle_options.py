"""An option that is accepted and has no effect says so."""

import os
import re

from harness import build, profile
from live import Phases


def idle_in(notes):
    return sorted(re.search(r"--[^ ,]+", note)[0] for note in notes if "has no effect" in note)


def test_each_gets_a_note_in_the_summary_and_the_reports():
    idle = """--suppressions=/dev/null --gen-suppressions=all --show-reachable=no --num-callers=5
        --xml-file=out.xml --fullpath-after= --extra-debuginfo-path=/ --run-libc-freeres=yes
        --soname-synonyms=somalloc=NONE --vgdb-error=2 --trace-children-skip=x --redzone-size=32
        --vex-guest-chase=yes --dump-line=no --collect-systime=msec --offsets=64 --element-size=8
        --deps-ignore=main --deps-memory=1G --allocator=malloc:size=1""".split()
    made = profile(build("peak_spike.c"), options=[*idle, "--pages-as-heap=yes"])
    assert idle_in(made.quick.json("top")["notes"]) == sorted(idle)
    assert idle_in(made.run.stderr.splitlines()) == sorted(idle)


def test_one_that_works_or_is_true_gets_none():
    options = """--dump-line=no --dump-line=yes --read-inline-info=yes --memcheck:num-callers=5
        --trace-children=yes --trace-children-skip=x --with=accesses --offsets=64 --I1=32768,8,64
        --error-exitcode=0 --collect-systime=nsec --allocator=malloc:size=1""".split()
    assert idle_in(profile(build("peak_spike.c"), options=options).json("top")["notes"]) == []


def test_the_note_says_where_an_option_came_from():
    environment = {**os.environ, "VALGRIND_OPTS": "--livegrind:num-callers=5"}
    (note,) = profile(build("peak_spike.c"), env=environment).quick.json("top")["notes"]
    assert note.startswith("--num-callers=5, from a .valgrindrc or VALGRIND_OPTS,")


def test_a_setting_counts_once_its_analysis_has_been_on(spawn):
    phases = Phases(spawn, "--offsets=64")
    assert "it needs --with=accesses" in phases.ctl("top").stdout
    phases.ctl("enable", "accesses")
    phases.do("b")
    phases.ctl("disable", "accesses")
    assert idle_in(phases.finish().quick.json("top")["notes"]) == []
