"""Valgrind reads symbols only when it needs them, and then has them all."""

import os
import re
import shutil

import pytest

from harness import build, is_linked_with_lto, livegrind, shell_status

SEGMENTATION_FAULT = 128 + 11


def run(*words, **how):
    return livegrind("run", "--summary=off", "-o", "profile", *words, **how)


@pytest.mark.parametrize("deed", ["nothing", "unlink", "replace", "chroot"])
def test_a_fatal_signal_has_its_stack(deed):
    if deed == "chroot" and os.geteuid():
        pytest.skip("chroot needs root")
    shutil.copy(shutil.which("true"), "other")
    result = run(build("late_crash.c", "gcc", "-O2"), deed)
    assert shell_status(result) == SEGMENTATION_FAULT, result.stderr
    stack = re.findall(r"(?:at|by) 0x\w+: (\S+)", result.stderr)
    assert stack[0] == "compare_badly" and stack[-1] == "main", result.stderr
    assert any(name.startswith("qsort") for name in stack), result.stderr


def test_a_run_that_needs_none_reads_none():
    program = build("late_crash.c")

    def has_read(deed):
        log = run("--trace-symtab=yes", "--trace-symtab-patt=*late_crash", program, deed).stderr
        return "compare_badly" in log

    assert has_read("nothing")
    assert has_read("exit") == is_linked_with_lto()


@pytest.mark.parametrize("place", ["program", "library"])
def test_functions_are_wrapped(place):
    if place == "program":
        result = run(build("valgrind_wrapper.c", "gcc", "-DMAIN", "-DWRAPPER"))
    else:
        library = build("valgrind_wrapper.c", "gcc", "-DWRAPPER", "-shared", "-fPIC", output="w.so")
        program = build("valgrind_wrapper.c", "gcc", "-DMAIN")
        assert run(program).returncode == 41
        result = run(program, env={**os.environ, "LD_PRELOAD": str(library)})
    assert result.returncode == 42, result.stderr
