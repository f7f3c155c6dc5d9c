"""The engines, and that the program behaves under each as it does natively."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import (
    CHECKED,
    LIVEGRIND,
    VALGRIND,
    VALGRIND_BIN,
    Profile,
    assert_one_line_error,
    build,
    call,
    is_linked_with_lto,
    line_of,
    livegrind,
    need,
    peak_kib,
    profile,
    succeed,
)

on_each_engine = pytest.mark.parametrize("engine", ["--engine=auto", "--engine=portable"])


def test_the_engine_is_named_and_changes_no_count():
    program = build("recursion_cycle.c")
    answers = {}
    for engine in ("auto", "portable"):
        made = profile(program, options=[f"--engine={engine}"])
        summary = made.json("summary")
        answers[engine] = made.json("calls", "under=main")["calls"]
        has_fallen_back = engine == "auto" and is_linked_with_lto()
        is_portable = engine == "portable" or has_fallen_back
        assert summary["engine"] == ("portable" if is_portable else "copy")
        assert ("--enable-lto" in str(summary.get("notes"))) == has_fallen_back
    assert answers["auto"] == answers["portable"] != []

    succeed(LIVEGRIND, "merge", "-o", "merged", "profile")
    assert Profile("merged").json("summary")["engine"] == "portable"


def test_an_engine_that_is_not_there_is_a_mistake():
    if is_linked_with_lto():
        assert_one_line_error(livegrind("run", "--engine=copy", "true"), 2, "--enable-lto")
    assert_one_line_error(livegrind("run", "--engine=fast", "true"), 2, "auto, portable or copy")


@on_each_engine
def test_code_of_a_file_is_replaced_in_any_way(engine):
    program = build("patched_code.c")
    for way in "01234":
        assert succeed(program, way) == "010101"
        result = livegrind("run", CHECKED, engine, "-o", "profile", program, way)
        assert (way, result.stdout) == (way, "010101")


def test_calls_that_fetch_their_own_address_cost_no_memory():
    program = build("own_address.c")
    # A frame for each turn of any one form would be 16 MB.
    assert peak_kib(program, 400_000) - peak_kib(program, 10) < 6000


@pytest.mark.parametrize("how", [[], ["map"]], ids=["in place", "in new pages"])
def test_code_is_rewritten_again_and_again(how):
    """Under CHECKED, the tool aborts if finding a version takes a look at many before it."""
    made = profile(build("rewritten_code.c"), "2000", *how)
    assert made.function("called_back")["calls"] == 2000
    generated = [row for row in made.json("calls")["calls"] if row["callee"] == "called_back"]
    assert len({row["caller"] for row in generated}) == 1


def as_options(commands):
    return [word for command in commands for word in ("-ex", command)]


def in_gdb(engine, command, *commands):
    need("gdb")
    words = ["-nx", "-batch", *as_options(commands), CHECKED, engine, "-o", "profile", *command]
    return livegrind("gdb", *words).stdout


@on_each_engine
def test_a_call_from_gdb_leaves_the_result_as_it_was(engine):
    program = build("gdb_call.c", "gcc", "-O2", "-g")
    commands = [f"break {line_of('gdb_call.c', '// STOP')} if a == 1", "continue", "print probe()"]
    output = in_gdb(engine, [program], *commands, "continue")
    assert "$1 = 0\n" in output and "1 5\n" in output


UNDISTURBED = "0x401 0x401 1 9\n"
CALLS = {
    "once": ["print meddle()"],
    "often, and then a step": ["print meddle()"] * 9 + ["stepi"],
    "nested": ["tbreak halfway", "print meddle_twice()", "print meddle()", "continue"],
    "given up": ["tbreak halfway", "print meddle_twice()", "up", "return"],
    "faulting": ["set unwindonsignal on", "print meddle_and_crash()"],
}


@pytest.mark.parametrize("commands", CALLS.values(), ids=CALLS)
def test_flags_and_modes_come_back_after_a_call_from_gdb(commands):
    program = build("flags_at_stops.c", "gcc", "-O0", "-g", "-lm")
    commands = ["tbreak *live", "continue", *commands, "continue"]
    assert UNDISTURBED in in_gdb("--engine=auto", [program], *commands)


def flags_in(output):
    shown = re.findall(r"^\$\d+ = \[(.*)\]", output, re.M)
    return [set(flags.split()) - {"IF", "RF"} for flags in shown]


LESS = {"CF", "PF", "AF", "SF"}


@on_each_engine
def test_gdb_sees_the_flags_where_nothing_reads_them(engine):
    program = build("flags_at_stops.c", "gcc", "-O0", "-g", "-lm")
    commands = ["tbreak halfway", "continue", "tbreak *dead", "continue", "print $eflags"]
    commands += ["continue", "print $eflags"]
    assert flags_in(in_gdb(engine, [program, "crash"], *commands)) == [LESS, LESS]


def test_gdb_that_takes_over_from_the_prompt_sees_the_flags():
    need("gdb")
    program = build("flags_at_stops.c", "gcc", "-O0", "-g", "-lm")
    commands = "-ex 'tbreak *dead' -ex continue -ex 'print $eflags'"
    script = f"until halfway\ngdb -nx -batch {commands}\ncontinue\nwait\n"
    result = livegrind("shell", "-o", "profile", program, input=script)
    assert flags_in(result.stdout) == [LESS], result.stderr


def test_stock_gdb_that_comes_late_sees_the_flags_and_leaves_them(spawn):
    need("gdb")
    program = build("flags_at_stops.c", "gcc", "-O0", "-g", "-lm", "-DWAITS")
    environment = {"VALGRIND_LIB": succeed(LIVEGRIND, "libdir").strip()}
    prefix = f"--vgdb-prefix={Path.cwd()}/vgdb"
    command = [VALGRIND, "-q", "--tool=livegrind", prefix, "--out=profile", program]
    child = spawn(command, env=environment, stdout=subprocess.PIPE, text=True)
    assert child.stdout.readline() == "waiting\n"
    vgdb = f"env -i {VALGRIND_BIN}/vgdb {prefix} --pid={child.pid}"
    commands = [f"target remote | {vgdb}", "set var is_waiting = 0", "tbreak *dead", "continue"]
    commands += ["print $eflags", "tbreak *live", "continue", "print meddle()", "continue"]
    assert flags_in(call("gdb", "-nx", "-batch", *as_options(commands), program).stdout) == [LESS]
    assert child.stdout.read() == UNDISTURBED


def test_a_read_through_a_wild_pointer_changes_no_count_of_accesses():
    made = profile(build("wild_reads.c"), options=["--with=accesses"])
    (site,) = made.json("accesses")["sites"]
    assert (site["reads"], site["writes"]) == (0, 256)
