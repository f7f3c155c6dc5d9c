"""Runs that a signal ends, and instructions that Valgrind cannot run."""

import os
import platform
import signal

import pytest

from harness import LIVEGRIND, Profile, build, call, is_linked_with_lto, profile, succeed

on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="x86-64 instructions")


@pytest.mark.parametrize("name", ["SIGABRT", "SIGTERM", "SIGSEGV"])
def test_the_signal_is_named(name):
    number = getattr(signal, name).value
    made = profile(build("told_to.c"), 1, -number, status=128 + number)
    summary = made.json("summary")
    assert [summary[key] for key in ("state", "signal", "signal_number")] == [
        "killed",
        name,
        number,
    ]
    assert "exit_status" not in summary and f"was ended by {name} (" in made.run.stderr


def test_the_signal_of_another_thread_is_named():
    text = "import os, threading; t = threading.Thread(target=os.abort); t.start(); t.join()"
    made = profile("/usr/bin/python3", "-S", "-c", text, status=134)
    assert made.json("summary")["signal"] == "SIGABRT"


@on_x86_64
@pytest.mark.parametrize("engine", ["--engine=auto", "--engine=portable"])
@pytest.mark.parametrize(
    "kind, words",
    [
        ("vector", ["vpaddd %zmm0,%zmm1,%zmm2", "AVX-512", "-mno-avx512f"]),
        ("mask", ["kmovw", "AVX-512", "-mno-avx512f"]),
        ("field", ["gf2p8mulb", "GFNI", "-mno-gfni"]),
    ],
)
def test_an_instruction_that_cannot_run_is_named(kind, words, engine):
    program = build("cannot_run.c")
    is_copying = engine == "--engine=auto" and not is_linked_with_lto()
    if is_copying and call(program, kind).returncode == 0:
        assert profile(program, kind, options=[engine]).json("top")["notes"] == []
        return
    made = profile(program, kind, options=[engine], status=132)
    (note,) = made.json("top")["notes"]
    assert [word for word in ["in kernel", *words] if word not in note] == []
    assert note in made.run.stderr and ("The CPU" in note) == is_copying
    succeed(LIVEGRIND, "merge", "-o", "merged", "profile")
    assert note in Profile("merged").json("summary")["notes"]


@on_x86_64
def test_it_is_named_if_the_program_catches_the_signal_and_without_objdump(monkeypatch):
    options = ["--engine=portable"]
    made = profile(build("cannot_run.c"), "vector", "catch", options=options, status=4)
    monkeypatch.setenv("OBJDUMP", os.devnull)
    (note,) = made.json("calls", "kernel")["notes"]
    assert "62 f1 75 48 fe d0" in note and "-mno-avx512f" in note


@on_x86_64
@pytest.mark.parametrize("kind, status", [("trap", 132), ("none", 0)])
def test_a_trap_and_code_that_is_not_reached_get_no_note(kind, status):
    assert profile(build("cannot_run.c"), kind, status=status).json("top")["notes"] == []
