"""Events from functions and macros, --only, and programs that were written for Callgrind."""

import pytest

from harness import ROOT, Profile, build, peak_kib, profile, succeed
from live import Phases


def events_of(made, *filters):
    return {row["name"]: row for row in made.json("events", *filters)["events"]}


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_macros_nest_overlap_recur_and_keep_to_their_thread(compiler):
    program = build("macros.c", compiler, "-O1", "-g", "-Wall", "-Werror", "-pedantic", "-pthread")
    assert succeed(program) == ""

    made = profile(program)
    calls = {
        name: made.function("work", f"event={name}")["calls"]
        for name in ("first", "overlapping", "again")
    }
    assert calls == {"first": 3, "overlapping": 6, "again": 3}
    assert made.function("work")["calls"] == 110
    events = events_of(made)
    assert events["first"]["allocated_bytes"] - events["overlapping"]["allocated_bytes"] == 123
    assert events["first"]["min"] == events["first"]["max"] == events["first"]["instructions"]
    again = events["again"]
    assert (
        again["count"] == 3 and again["min"] < again["mean"] < again["max"] == again["instructions"]
    )
    assert set(events_of(made, "thread=2")) == {"never ended"}
    assert "1 LIVEGRIND_EVENT_END had no begin" in made.text("events")

    timeline = [(e["kind"], e["name"]) for e in made.json("timeline", "thread=1")["timeline"]]
    assert [entry for entry in timeline if entry[0] != "peak"][:6] == [
        ("mark", "start"),
        ("mark", "begin"),
        ("begin", "first"),
        ("begin", "overlapping"),
        ("end", "first"),
        ("end", "overlapping"),
    ]
    assert timeline[-2:] == [("mark", "a_.b"), ("mark", "now")]


def test_a_million_events_take_bounded_space_and_keep_exact_totals():
    program = build("macros.c", "gcc", "-O1", "-g", "-pthread")
    few_kib = peak_kib(program, 10)
    each = events_of(Profile("profile"))["tiny"]["mean"]
    assert peak_kib(program, 1_000_000) < few_kib + 4096

    made = Profile("profile").check_laws_in_every_range()
    tiny = events_of(made)["tiny"]
    assert (tiny["count"], tiny["instructions"]) == (1_000_000, 1_000_000 * each)
    assert made.path.stat().st_size < 500_000
    assert "not kept in order" in made.text("timeline")


def test_a_loop_of_tail_calls_is_one_event_for_each_call():
    made = profile(build("tail_calls.c", "gcc", "-O2", "-g"), options=["--event=state_?"])
    events = events_of(made)
    assert (events["state_a"]["count"], events["state_b"]["count"]) == (300001, 300000)
    assert events["state_a"]["instructions"] == made.function("state_a")["inclusive"]


def test_an_event_stays_with_its_coroutine():
    made = profile(build("coroutines.c"), options=["--event=producer"])
    assert made.calls("producer", "make", "event=producer") == 10
    assert made.calls("consumer", "use", "event=producer") == 0


def test_events_by_hand_and_turned_on_mid_run(spawn):
    phases = Phases(spawn)
    phases.do("a")
    assert "1 function" in phases.ctl("event on alpha").stdout
    assert "has run yet" in phases.ctl("event on beta").stdout
    phases.do("aab")
    phases.ctl("event off alpha")
    phases.ctl("event", "begin", "by hand")
    phases.do("ab")
    phases.ctl("event", "end", "by hand")
    phases.do("a")
    assert phases.ctl("event", "end", "by hand").returncode == 1
    made = phases.finish()
    assert {name: row["count"] for name, row in events_of(made).items()} == {
        "alpha": 2,
        "beta": 2,
        "by hand": 1,
    }
    assert made.function("work", "event=by hand")["calls"] == 30
    lines = made.json("annotate", "work", "event=alpha")["lines"]
    assert sum(line["self"] for line in lines) == made.function("work", "event=alpha")["self"]


def test_only_includes_the_threads_that_it_starts():
    made = profile(
        build("threads_region.c", "gcc", "-O1", "-g", "-pthread"), options=["--only=region"]
    )
    assert made.function("step")["calls"] == 3010


def test_only_nests():
    program = build("recursion_cycle.c")
    whole = profile(program).function("tree")["inclusive"]
    assert profile(program, options=["--only=tree"]).check_laws() == whole


@pytest.mark.parametrize(
    "options, n_calls",
    [
        ([], 1011),
        (["--collect=off"], 1010),
        (["--instr-atstart=no"], 1010),
        (["--collect-atstart=no"], 100),
        (["--instr-atstart=no", "--collect-atstart=no"], 100),
    ],
)
def test_callgrind_requests(options, n_calls):
    made = profile(build("for_callgrind.c"), options=options)
    assert made.calls("repeat", "work") == n_calls
    assert [mark["name"] for mark in made.json("summary")["marks"]] == ["zero", "dump", "named"]


@pytest.mark.parametrize(
    "source, compiler",
    [("bindings.f90", ["gfortran", "lg.o"]), ("bindings.rs", ["rustc", "-Clink-arg=lg.o"])],
)
def test_bindings(source, compiler):
    succeed(
        "cc",
        "-c",
        "-DLIVEGRIND_DEFINE_FUNCTIONS",
        "-x",
        "c",
        ROOT / "core/livegrind.h",
        "-o",
        "lg.o",
    )
    assert events_of(profile(build(source, *compiler)))["solve"]["ended"] == 1
