"""Events that are labelled by an argument of their function."""

import pytest

from harness import LIVEGRIND, Profile, assert_one_line_error, build, livegrind, profile, succeed

COUNT = "query:SELECT count(*) FROM a"


def record(*events, flags=("gcc", "-g", "-O2"), arguments=()):
    options = [f"--event={event}" for event in events]
    return profile(build("labels.c", *flags), *arguments, options=options).quick


def counts_of(made):
    return {row["name"]: row["count"] for row in made.json("events")["events"]}


def test_a_text_labels_its_call_and_a_bad_pointer_harms_nothing():
    made = record("query:text=2")
    assert counts_of(made) == {
        COUNT: 2,
        'query:SELECT x::int < 5\nFROM "café"': 1,
        "query:" + "y" * 199: 1,
        "query:xx": 1,
        "query:?": 4,
    }
    steps = {COUNT: 5, "query:SELECT*": 12, "*count(*) F*": 5, "query:?": 4, "query": 18}
    assert {name: made.calls("query", "work", f"event={name}") for name in steps} == steps
    assert made.check_laws("event=query") == made.function("query")["inclusive"]
    text = made.text("events")
    assert "x::int < 5" in text and max(map(len, text.splitlines())) <= 120


def test_a_global_labels_a_call():
    made = record("request:text=current", "nest:text=absent")
    counts = {"request:?": 1, "request:first": 1, "request:second": 1, "nest:?": 21}
    assert counts_of(made) == counts
    assert "no pointer called absent" in " ".join(made.json("events")["notes"])


@pytest.mark.parametrize("flags", ["gcc -O0", "gcc -O2", "clang -O2"])
def test_a_number_has_the_width_and_the_sign_of_its_type(flags):
    made = record("request:number=1", "private:number=2", flags=(*flags.split(), "-g"))
    assert counts_of(made) == {"request:-1": 1, "request:7": 2, "private:41": 1, "private:42": 1}
    made = record("request:number=2", flags=(*flags.split(), "-g"))
    assert counts_of(made) == {f"request:{2**64 - 1}": 1, "request:3": 2}


def test_an_argument_that_cannot_be_found_gives_no_wrong_label():
    made = record("private:number=2", flags=("gcc", "-O2"))
    assert counts_of(made) == {"private:?": 2}
    assert "Build with -g" in " ".join(made.json("events")["notes"])


def test_tail_calls_and_deep_recursion_drop_nothing():
    made = record("ping:number=1", "pong:number=1")
    counts = counts_of(made)
    assert counts == {**{f"ping:{n}": 1 for n in range(31)}, **{f"pong:{n}": 1 for n in range(30)}}
    assert made.check_laws("event=ping") == made.function("ping")["inclusive"]
    made = record("nest:number=1")
    assert sum(counts_of(made).values()) == 21 and counts_of(made)["nest:[other]"] == 12
    assert made.check_laws("event=nest:20") == made.function("nest")["inclusive"]
    assert "lower bounds" not in " ".join(made.json("events")["notes"])


def test_labels_past_the_limit_share_a_row():
    made = record("request:number=1", "main", arguments=["12000"])
    rows = {row["name"]: row for row in made.json("events")["events"]}
    assert rows.pop("main")["count"] == 1
    assert len(rows) == 10001 and rows["request:[other]"]["count"] == 2000
    assert sum(r["instructions"] for r in rows.values()) == made.function("request")["inclusive"]
    notes = " ".join(made.json("events")["notes"])
    assert "too many labels" in notes and "lower bounds" not in notes


def test_labels_are_switched_mid_run_and_can_be_waited_for():
    script = ["event on query:text=2", "stop-when event 'query:SELECT x*'", "continue", "wait"]
    script += ["event off query", "event on request:number=1", "stop-when event request"]
    script += ["continue", "wait", "kill", ""]
    succeed(LIVEGRIND, "shell", "-o", "profile", build("labels.c"), input="\n".join(script))
    counts = counts_of(Profile("profile").quick)
    assert (counts.pop(COUNT), counts.pop("request:-1"), list(counts.values())) == (2, 1, [1])


@pytest.mark.parametrize("choice", ["f:text=0", "f:number=7", "f:text=", "f:txt=1", ":text=1"])
def test_a_malformed_label_is_refused(choice):
    assert_one_line_error(livegrind("run", f"--event={choice}", "true"), 2, choice, "text=N")
    result = livegrind("shell", "-o", "profile", "true", input=f"event on {choice}\n")
    assert result.returncode == 1 and "text=N" in result.stderr
