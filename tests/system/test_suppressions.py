"""Suppressions in Memcheck's and LeakSanitizer's formats, and --error-exitcode."""

import os
import re
from pathlib import Path

import pytest

from harness import VALGRIND, Profile, assert_one_line_error, build, call, livegrind, profile

KINDS = "definite,indirect,possible"


def entry(*lines, name="accepted", kind="Memcheck:Leak"):
    return "".join(f"{line}\n" for line in ["{", name, kind, *lines, "}"])


def write(text, name="known.supp"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


def run(*words, **how):
    return livegrind("run", "--summary=off", "-o", "profile", *words, **how)


def memcheck(*words):
    environment = {k: v for k, v in os.environ.items() if k != "VALGRIND_LIB"}
    options = ["--leak-check=full", f"--errors-for-leak-kinds={KINDS}", "--error-exitcode=9"]
    return call(VALGRIND, "-q", *options, f"--show-leak-kinds={KINDS}", *words, env=environment)


def test_which_entries_match():
    made = profile(build("suppressed.c", "gcc", "-O0", "-g"), options=["--with=leaks"]).quick
    for text, size in [
        (entry("match-leak-kinds: definite", "fun:malloc", "...", "fun:kno*"), 100),
        (entry("fun:malloc", "fun:fr?sh", "fun:main", "fun:(below main)"), 200),
        (entry("obj:*/vgpreload_memcheck*.so", "obj:*/suppressed"), 300),
        (entry("...", "src:suppressed.c:8"), 100),
        (entry("...", "fun:main", kind="Helgrind,Memcheck:Leak"), 300),
        (entry("match-leak-kinds: possible,reachable", "fun:malloc"), 0),
        (entry("fun:known"), 0),
        (entry("fun:malloc", "fun:main"), 0),
        (entry("fun:malloc", "fun:[k]nown"), 0),
        (entry("fun:malloc", kind="Memcheck:Cond"), 0),
        ("\ufeff# é\r\n\r\n" + entry("\tfun:malloc ", "fun:known").replace("\n", "\r\n"), 100),
        ("leak:now", 100),
        ("leak:^now\nleak:know$\nleak:kn?wn", 0),
        ("leak:^f*h$", 200),
        ("leak:suppressed.c", 300),
    ]:
        made.answers.clear()
        report = made.json("leaks", f"suppressions={write(text)}")
        assert sum(row["bytes"] for row in report["suppressed"]) == size, text
        assert sum(row["bytes"] for row in report["leaks"]) == 300 - size
        assert report["leak_totals"]["definite"]["bytes"] == 300 - size


def test_the_profile_keeps_those_of_the_run():
    files = [write(entry("...", "fun:known")), write("\nleak:gone", "more.supp")]
    options = ["--with=leaks", *(f"--suppressions={name}" for name in files)]
    made = profile(build("suppressed.c", "gcc", "-O0", "-g"), options=options)
    assert "1 suppression matched nothing" in made.run.stderr
    assert "gone (more.supp:2)" in made.run.stderr
    for name in files:
        Path(name).unlink()
    report = made.quick.json("leaks")
    assert [(r["name"], r["bytes"], r["blocks"]) for r in report["suppressed"]] == [
        ("accepted", 100, 1)
    ]
    assert [(r["name"], r["line"]) for r in report["unused_suppressions"]] == [("gone", 2)]
    assert made.quick.json("top", "metric=definitely-lost")["total"] == 200
    assert livegrind("merge", "-o", "merged", made.path).returncode == 0
    assert Profile("merged").quick.json("leaks")["suppressed"] == report["suppressed"]


def test_a_malformed_file_is_an_error_with_its_line():
    made = profile(build("suppressed.c"), options=["--with=leaks"])
    for text, line, cause in [
        ("\n\nfun:malloc", 3, "expected '{'"),
        ("{\nname\nMemcheck:Leak\nfun:malloc\n", 4, "'}' is missing"),
        ("{\nname\nDRD:Race\n" + entry("fun:f"), 4, "'}' is missing"),
        ("{\nMemcheck:Leak\nfun:malloc\n}", 2, "name"),
        (entry("fun:f", kind="Memcheck:Leek"), 3, "no such kind"),
        (entry("match-leak-kinds: lost", "fun:f"), 4, "definite,indirect"),
        (entry("fun:malloc", "main"), 5, "fun:NAME"),
        (entry("src:f.c:x"), 4, "line number"),
        (entry("..."), 5, "needs a line"),
        ("leak:f\r\nleak:\r\n", 2, "pattern"),
        ("leak:f".encode("utf-16"), 1, "UTF-8"),
    ]:
        asked = livegrind("report", made.path, "leaks", f"suppressions={write(text)}")
        assert_one_line_error(asked, 1, f"known.supp:{line}: ", cause)
    assert_one_line_error(run("--suppressions=known.supp", "true"), 2, "known.supp:1: ")
    assert_one_line_error(run("--suppressions=missing", "true"), 2, "missing", "No such file")


def test_leaks_that_are_not_suppressed_set_the_exit_status():
    program = build("suppressed.c", "gcc", "-O0", "-g")
    some = f"--suppressions={write('leak:known')}"
    failed = run("--error-exitcode=9", some, program)
    assert failed.returncode == 9
    assert "suppressed.c:13" in failed.stderr and "suppressed.c:8" not in failed.stderr
    rest = f"--suppressions={write('leak:fresh', 'rest.supp')}"
    wrapped = run("--error-exitcode=9", some, rest, "sh", "-c", f"cd / && exec {program}")
    assert (wrapped.returncode, wrapped.stderr) == (0, "")
    assert run("--error-exitcode=9", some, rest, "-o", "/dev/null", program).returncode == 0
    for option in ["--errors-for-leak-kinds=possible", "--leak-check=summary"]:
        assert run("--error-exitcode=9", option, program).returncode == 0
    gate = ["report", "profile", "leaks", "errors=definite"]
    assert livegrind(*gate).returncode == 1
    assert livegrind(*gate, f"suppressions={write('leak:main')}").returncode == 0


def test_what_memcheck_passes_keeps_its_own_status():
    program = build("leak_shapes.cc", "g++", "-O2", "-g", "-pthread")
    assert run("--error-exitcode=9", program, "tidy").returncode == 5
    assert run("--error-exitcode=9", "--default-suppressions=no", program, "tidy").returncode == 9


@pytest.mark.long
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_memcheck_and_livegrind_read_each_others_entries(level):
    program = build("leak_shapes.cc", "g++", level, "-g", "-pthread")
    assert memcheck(program, "tidy").returncode == 5
    generated = memcheck("--gen-suppressions=all", program)
    assert generated.returncode == 9
    theirs = re.findall(r"^{\n.*?^}\n", generated.stderr, re.M | re.S)
    gate = ["--error-exitcode=9", f"--errors-for-leak-kinds={KINDS}"]
    assert run(*gate, program).returncode == 9
    made = Profile("profile")
    ours = made.text("leaks", "format=suppressions", f"errors={KINDS}")
    assert ours.count("Memcheck:Leak") == len(theirs) == 9
    for text in ["".join(theirs), ours]:
        made.answers.clear()
        report = made.json("leaks", f"suppressions={write(text)}", f"errors={KINDS}")
        assert [row["blocks"] for row in report["suppressed"] if row["file"]] == [1] * 9
    assert memcheck("--suppressions=known.supp", program).returncode == 5
