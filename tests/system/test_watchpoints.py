"""gdb's watch, rwatch and awatch stop just after the access, and change no count."""

import random
import re

import pytest

from harness import build, line_of, profile
from test_gdb import graph_under_main, in_gdb

START = ["break ready", "continue"]


@pytest.fixture
def program():
    return build("watched.c", "gcc", "-g", "-O2", "-pthread")


def values(result):
    return re.findall(r"^(?:New value|Value) = (\S+)", result.stdout, re.M)


def printed(result):
    return [int(number) for number in re.findall(r"^\$\d+ = (\d+)$", result.stdout, re.M)]


@pytest.mark.parametrize("engine", ["auto", "portable"])
def test_a_write_stops_at_the_next_instruction_with_exact_counts(program, engine):
    clock = "print $livegrind_instructions()"
    twice = ["watch counter", "continue", clock, "continue", clock, "delete", "continue"]
    watched = in_gdb(program, *START, *twice, options=[f"--engine={engine}"])
    assert values(watched) == ["1", "11"]
    assert f"watched.c:{line_of('watched.c', '@after-bump')}" in watched.stdout
    assert len(printed(watched)) == 2
    stepped = ["break *bump", "continue", "delete", "set can-use-hw-watchpoints 0", *twice]
    assert printed(in_gdb(program, *stepped)) == printed(watched)


def test_watching_leaves_the_graph_as_it_was(program):
    def own(made):
        calls = graph_under_main(made)
        return {key: calls[key] for key in calls if key[1] in ("spin", "bump", "peek", "target")}

    undisturbed = own(profile(program))
    commands = ["awatch counter", "rwatch limit", "awatch hook", "ignore 2 99", "ignore 3 99"]
    result = in_gdb(program, *START, *commands, "ignore 4 99", "continue", "info breakpoints")
    assert own(result.profile) == undisturbed
    assert re.findall(r"already hit (\d+)", result.stdout) == ["1", "13", "4", "1"]


def test_a_watchpoint_holds_in_the_block_in_which_it_was_set(program):
    result = in_gdb(program, "break *bump", "continue", "delete", "watch counter", "continue")
    assert values(result) == ["1"]


def test_a_condition_a_string_instruction_and_another_thread(program):
    points = ["watch counter if counter > 30", "watch buffer[2000]", "watch shared"]
    result = in_gdb(program, *START, *points, *["continue"] * 4)
    assert values(result) == ["33", "120", "5"]
    assert "Thread 2 hit Hardware watchpoint 4" in result.stdout


def test_many_watchpoints_stop_only_for_their_own_bytes(program):
    points = [f"awatch far_apart[{row}][0]" for row in range(6)]
    result = in_gdb(program, *START, *points, *["continue"] * 7)
    assert values(result) == ["1", "2", "3", "4", "5", "6"]
    assert "exited normally" in result.stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--engine=portable"],
        pytest.param([], marks=pytest.mark.long),
        pytest.param(["--with=accesses"], marks=pytest.mark.long),
    ],
    ids=str,
)
def test_pushes_calls_and_returns_hit_as_often_as_when_stepping(options):
    program = build("recursion_cycle.c", "gcc", "-g", "-O0")

    def lines(made):
        rows = made.json("top", "by=line", "keep=mine", "under=main")["lines"]
        return {row["line"]: row["self"] for row in rows}

    def watch(*options):
        commands = ["tbreak main", "continue", "awatch -l *(char (*)[24]) ($sp - 200)"]
        commands += ["ignore 2 199", "continue", "print $livegrind_instructions()"]
        return in_gdb(program, *commands, "info watchpoints", "delete", "continue", options=options)

    watched, stepped = watch(*options), watch("--vgdb=full")
    assert "already hit 200 times" in watched.stdout
    assert printed(watched) == printed(stepped) != []
    assert lines(watched.profile) == lines(profile(program))
    assert graph_under_main(watched.profile) == graph_under_main(stepped.profile)


@pytest.mark.long
def test_the_loader_hits_random_bytes_of_the_stack_as_when_stepping(program):
    points = [
        f"awatch -l *(char (*)[{random.randint(1, 9)}]) ($sp - {random.randrange(200, 1200)})"
        for _ in range(5)
    ]
    points += ["awatch -l *(long *) ($sp - 8)"]
    points += [f"ignore {number + 1} 99999" for number in range(6)]

    def hits(*options):
        result = in_gdb(program, *points, *START, "info watchpoints", options=options)
        # An instruction that touches several is reported for one of them.
        return sum(map(int, re.findall(r"already hit (\d+)", result.stdout)))

    assert hits() == hits("--vgdb=full") > 0
