"""`set` and `unset`, in scripts and in gdb; help; and completion from a saved profile."""

import json
import re

import pytest

from harness import (
    LIVEGRIND,
    PROGRAMS,
    assert_one_line_error,
    build,
    livegrind,
    need,
    profile,
    succeed,
)

QUICK = f"--sysroot={PROGRAMS}"
SAVED = PROGRAMS.parent / "profiles" / "version-2"


def play(*lines):
    return livegrind("open", QUICK, SAVED, input="\n".join(lines))


def answer(*lines):
    result = play(*lines)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    "script, meaning",
    [
        ("set limit=2; top", "top limit=2"),
        ("set limit 2; top", "top limit=2"),
        ("set limit=2; set limit=3; top", "top limit=3"),
        ("set limit=2; top limit=3", "top limit=3"),
        ("set limit=2; top 3", "top limit=3"),
        ("set limit=2 format=json; status", "status format=json"),
        ("set limit=2; unset limit; top", "top"),
        ("set limit=2; set limit=; top", "top"),
        ("set limit=2 hide=main; unset all; heap", "heap"),
        ("set hide=main; set hide=_*; heap", "heap hide=main hide=_*"),
        ("set hide=main; heap hide=_*", "heap hide=_* hide=main"),
        ("set hide=main hide=_*; unset hide=main; heap", "heap hide=_*"),
        ("set keep=main format=json; heap", "heap keep=main format=json"),
        ("set depth=1 limit=1; export folded out; !cat out", "export folded out; !cat out"),
    ],
)
def test_a_setting_is_as_if_it_were_given(script, meaning):
    assert answer(*script.split(";")) == answer(*meaning.split(";"))


def test_settings_change_the_answer():
    assert answer("set keep=main", "heap") != answer("heap")
    assert len(json.loads(answer("set limit=2 format=json", "top"))["functions"]) == 2


def test_the_list_can_be_typed_back():
    listed = answer("set names=full 'hide=a b' hide=c", "set")
    assert listed == "set names=full\nset 'hide=a b'\nset hide=c\n"
    assert answer(listed, "set") == listed
    assert "Nothing is set" in answer("set")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("set colour=on", "no setting 'colour'"),
        ("set inlined=maybe", "takes on or off, not 'maybe'"),
        ("set keep", "usage: set keep=VALUE"),
        ("set hide=object:", "object:"),
        ("set source-map=/a", "OLD=NEW"),
        ("set source-map=/a=/no/where", "/no/where"),
        ("unset colour", "no setting 'colour'"),
        ("unset hide=never", "hide=never is not set"),
    ],
)
def test_a_mistake_is_named_at_once(line, cause):
    assert_one_line_error(play(line), 1, "line 1", cause)


def test_one_command_cannot_keep_anything():
    assert_one_line_error(livegrind("report", SAVED, "set", "limit=1"), 1, "only at the prompt")


def rows_of_top(text):
    return len(re.findall(r"%.*%", text))


def test_gdb_keeps_its_own_set_beside_ours():
    need("gdb")
    commands = ["tbreak main", "continue", "set $x = 41", "livegrind set limit=2", "top"]
    commands += ["livegrind set limit=many", "livegrind set", "echo NEXT", "livegrind top 1"]
    commands += ["echo NEXT", "livegrind unset limit", "top", "print $x + 1"]
    words = [word for command in commands for word in ("-ex", command)]
    result = livegrind("gdb", "-nx", "-batch", *words, "-o", "profile", build("context_split.c"))
    first, second, third = result.stdout.split("NEXT")
    assert (rows_of_top(first), rows_of_top(second)) == (2, 1) and rows_of_top(third) > 2
    assert "livegrind set limit=2\n" in first and "not 'many'" in result.stderr
    assert "$1 = 42" in third


def test_gdb_takes_over_the_prompts_settings():
    need("gdb")
    script = "until main\nset limit=2\ngdb -nx -batch -ex top\n"
    assert rows_of_top(succeed(LIVEGRIND, "shell", build("context_split.c"), input=script)) == 2


def test_help_is_short_and_points_to_the_rest():
    text = succeed(LIVEGRIND, "help", "top")
    assert len(text.splitlines()) < 24 and "'help metrics'" in text and "'help frames'" in text
    metrics = succeed(LIVEGRIND, "help", "metrics")
    for name, analysis in [("D1mr", "cache"), ("retained", "retained"), ("syscalls", "syscalls")]:
        assert re.search(rf"  {name} .* --with={analysis}\n", metrics)
    for topic in "frames", "view", "hide", "keep=", "patterns":
        assert "object:GLOB" in succeed(LIVEGRIND, "help", topic)
    assert "s17" in succeed(LIVEGRIND, "help", "sites")
    assert "by=function|line|file|object" in succeed(LIVEGRIND, "help", "heap")
    assert_one_line_error(livegrind("help", "tpo"), 1, "did you mean 'top'")


def completions(made, line):
    return succeed(LIVEGRIND, "complete", made.path, line).splitlines()[1:]


def test_the_ids_that_a_list_shows_are_completed():
    made = profile(build("context_split.c"))
    shown = set(re.findall(r"\bs\d+\b", made.text("heap", "limit=all", "sort=allocated")))
    assert shown and shown <= set(completions(made, "heap s"))


def test_completed_names_can_be_typed_back():
    made = profile(build("shop.cc", "g++", "-O2", "-g"))
    assert "_M_realloc_insert" in completions(made, "calls _M_re")
    assert "push_back" in completions(made, "tree up=push_b")
    names = completions(made, "calls std::vector")
    assert names and all(len(name) < 80 for name in names)
    for name in names[:5]:
        assert "Calls to it" in made.text(f"calls {name}")
