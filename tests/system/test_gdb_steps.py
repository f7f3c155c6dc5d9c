"""Breakpoints and steps at each kind of instruction, in code that has run before."""

import platform
import re
from pathlib import Path

import pytest

from harness import CHECKED, Profile, build, is_linked_with_lto, livegrind, need, profile

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is x86-64 code")

STEPS = {
    "at_plain": "at_call",
    "at_call": "callee",
    "at_return": "at_jump",
    "at_jump": "at_test",
    "at_taken": "at_untaken",
    "at_untaken": "at_number",
    "at_syscall": "at_x87",
    "at_stub": "'getppid@plt'",
    "'getppid@plt'": "getppid",
}


def check_steps(command, engine, steps):
    """Breaks at each place in turn, and takes one step. The counts must be as with no gdb."""
    need("gdb")
    undisturbed = profile(*command, options=[engine]).json("calls", "under=kinds")["calls"]
    commands = ["tbreak warmed_up", "continue"]
    for place, after in steps.items():
        commands += [f"tbreak *&{place}", "continue", "stepi", f"print $pc - (long) &{after}"]
    words = [word for each in [*commands, "continue"] for word in ("-ex", each)]
    result = livegrind("gdb", "-nx", "-batch", *words, CHECKED, engine, "-o", "profile", *command)
    assert result.returncode == 0, result.stdout + result.stderr
    assert Profile("profile").json("calls", "under=kinds")["calls"] == undisturbed
    misses = re.findall(r"^\$\d+ = .*?(0x\w+)", result.stdout, re.M)
    assert dict(zip(steps, misses)) == dict.fromkeys(steps, "0x0")


@pytest.mark.parametrize(
    "engine", ["--engine=auto", pytest.param("--engine=portable", marks=pytest.mark.long)]
)
def test_a_step_from_a_breakpoint_is_one_instruction(engine):
    check_steps([build("step_kinds.c")], engine, STEPS)


@pytest.mark.long
def test_steps_through_instructions_that_vex_lacks():
    if "sha_ni" not in Path("/proc/cpuinfo").read_text() or is_linked_with_lto():
        pytest.skip("this CPU or this build cannot run sha1rnds4")
    steps = {"at_sha": "at_second_sha", "at_second_sha": "at_last"}
    check_steps([build("step_kinds.c"), "sha"], "--engine=auto", steps)
