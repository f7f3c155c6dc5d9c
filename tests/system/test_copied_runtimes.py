"""Runtimes that write code, move stacks and look at their own registers cannot tell that they are
copied."""

import os
import platform
from pathlib import Path

import pytest

from harness import CHECKED, LIVEGRIND, PROGRAMS, Profile, build, need, succeed

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="there is one engine here"),
    pytest.mark.parametrize("options", [[], ["--with=accesses"]], ids=["calls", "accesses"]),
]


def run_copied(options, *command):
    """Returns the output, which is the native one."""
    need(command[0])
    words = [CHECKED, "--summary=off", "--engine=copy", "-o", "profile", *options]
    output = succeed(LIVEGRIND, "run", *words, "--", *command, timeout=600)
    assert output == succeed(*command) != ""
    made = Profile("profile").quick.check_laws_in_every_range()
    assert made.json("summary")["engine"] == "copy"
    return output


def test_luajit(options):
    has_traces = run_copied(options, "luajit", PROGRAMS / "busy_luajit.lua").split()[3::4]
    assert has_traces == ["true"] * 4


def test_node(options):
    assert run_copied(options, "node", PROGRAMS / "busy_node.js").count("RangeError") == 3


def test_the_jvm(options):
    need("javac")
    succeed("javac", "-d", ".", PROGRAMS / "Busy.java")
    run_copied(options, "java", "-Xmx32m", "Busy")


def test_go(options):
    need("go")
    cache = {**os.environ, "GOCACHE": str(Path("cache").absolute())}
    succeed("go", "build", "-o", "busy", PROGRAMS / "busy_go.go", env=cache)
    run_copied([*options, "--fair-sched=yes"], Path("busy").absolute())


@pytest.mark.parametrize("words", [[], ["incremental"]], ids=["whole", "incremental"])
def test_a_conservative_collector(words, options):
    if not Path("/usr/include/gc.h").exists():
        pytest.skip("libgc-dev is not installed")
    program = build("busy_collector.c", "gcc", "-O2", "-pthread", "-lgc")
    assert run_copied(options, program, *words).endswith(" collected\n")
