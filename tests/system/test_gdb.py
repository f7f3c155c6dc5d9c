"""`livegrind gdb`, the gdb script, and what a debugger does to the counts."""

import re
from pathlib import Path

import pytest

from harness import CHECKED, Profile, build, livegrind, need, profile


def in_gdb(program, *commands, options=(), status=0):
    need("gdb")
    words = [word for command in commands for word in ("-ex", command)]
    result = livegrind("gdb", "-nx", "-batch", *words, CHECKED, "-o", "profile", *options, program)
    assert result.returncode == status, result.stdout + result.stderr
    result.profile = Profile("profile").check_laws_in_every_range()
    return result


def graph_under_main(made):
    rows = made.json("calls", "under=main")["calls"]
    return {(r["caller"], r["callee"], r["line"]): (r["count"], r["inclusive"]) for r in rows}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_finish_is_exact_from_anywhere_in_the_call(level):
    program = build("context_split.c", "gcc", level, "-g")
    commands = ["tbreak unit", "continue", "stepi 3", "frame function cheap", "livegrind finish"]
    result = in_gdb(program, *commands, "tbreak costly", "continue", "livegrind finish", "continue")
    for name in ("cheap", "costly"):
        assert (
            f"{name} cost {result.profile.function(name)['inclusive']:,} instructions"
            in result.stdout
        )


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_breakpoints_steps_and_calls_leave_the_graph_as_it_was(level):
    program = build("recursion_cycle.c", "gcc", level, "-g")
    undisturbed = graph_under_main(profile(program))
    commands = [
        *[
            "break leaf",
            "continue",
            "continue 5",
            "delete",
            "stepi 5",
            "call leaf()",
            "next",
            "finish",
        ],
        *["tbreak *pong", "continue", "call pong(3)", "call ping(0)", "step", "step", "continue"],
    ]
    made = in_gdb(program, *commands).profile
    assert graph_under_main(made) == undisturbed
    assert [made.calls("[debugger]", name) for name in ("leaf", "pong", "ping")] == [1, 1, 1]


def test_a_call_from_a_conditions_stop_leaves_the_graph_as_it_was():
    program = build("context_split.c")
    undisturbed = graph_under_main(profile(program))
    commands = ["stop-when heap > 5000", "continue", "call job(0)", "backtrace 2"]
    commands += ["stop-when instructions > 300K", "continue", "call job(0)", "continue"]
    result = in_gdb(program, *commands)
    assert "stopped: the heap has reached 5,100 B" in result.stderr
    assert re.search(r"#0 .*grab", result.stdout)
    assert graph_under_main(result.profile) == undisturbed


def test_dependences_stay_exact_after_a_breakpoint():
    program = build("pushed_arguments.c", "gcc", "-O0", "-g")
    made = in_gdb(program, "tbreak main", "continue", "continue", options=["--with=deps"]).profile
    assert made.json("deps", "twice")["dependences"] == []


def test_commands_conditions_paths_and_completion():
    Path("sub dir").mkdir()
    result = in_gdb(
        build("context_split.c"),
        *["break unit if $livegrind_heap() > 1000", "continue", "print $livegrind_blocks()"],
        *["mark here", "livegrind collect off", "cd sub dir", "dump-heap snapshot", "top limit=1"],
        *["complete top under=cos", "complete heap start..he", "complete livegrind dump-c"],
    )
    assert "$1 = 11\n" in result.stdout and "collection is off" in result.stdout
    assert "mem_heap_B=1100\n" in Path("sub dir/snapshot").read_text()
    for line in ("top under=costly", "heap start..here", "livegrind dump-callgraph"):
        assert line in result.stdout.splitlines()
    assert result.profile.json("summary")["state"] == "killed"


def test_a_failed_command_fails_in_gdb_too():
    assert "no mark 'x'" in in_gdb("true", "top x..", status=1).stderr
