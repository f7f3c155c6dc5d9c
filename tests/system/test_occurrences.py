"""Percentiles of an event's lengths, its slowest occurrence, and the call that `finish` ended."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import LIVEGRIND, Profile, assert_one_line_error, build, livegrind, profile, succeed
from test_gdb import in_gdb

N_REQUESTS, SLOW, N_QUERIES, KEPT_BYTES, REPLY_BYTES = 1000, 700, 30, 5000, 100
SLOWEST = ("event=handle", "occurrence=slowest")


def program():
    return build("slow_request.c", "gcc", "-O0", "-g", "-pthread", "-Wl,-z,now")


def served(*options, more=()):
    return profile(program(), *more, options=["--event=handle", *options]).quick


def event(made, name, *words):
    (row,) = [each for each in made.json("events", *words)["events"] if each["name"] == name]
    return row


def calls_of(made, *words):
    return Counter({f["name"]: f["calls"] for f in made.json("top", *words)["functions"]})


def test_percentiles_are_within_their_stated_error_and_the_histogram_has_every_occurrence():
    made = served()
    ends = made.json("timeline", "limit=all")["timeline"]
    lengths = sorted(each["instructions"] for each in ends if each["kind"] == "end")[:-1]
    assert len(lengths) == N_REQUESTS
    row = event(made, "handle")
    for percent in 50, 90, 99:
        assert abs(row[f"p{percent}"] / lengths[percent * 10 - 1] - 1) <= 0.032
    assert "within 3.2%" in made.text("events")
    for bar in made.json("events", "handle")["histogram"]:
        assert bar["count"] == sum(bar["from"] <= length <= bar["to"] for length in lengths)
    assert sum(bar["count"] for bar in made.json("events", "event=handle")["histogram"]) == 1000
    assert event(made, "handle", "late..")["p50"] > lengths[900]


@pytest.mark.parametrize("engine", ["portable", "auto"])
@pytest.mark.parametrize("more", [[], ["threads"]])
def test_the_slowest_occurrence_has_its_own_calls_lines_and_blocks(engine, more):
    made = served(f"--engine={engine}", "--event=query", more=more)
    total = made.json("summary", *SLOWEST)["instructions"]
    assert total == event(made, "handle")["max"]
    assert made.function("handle", *SLOWEST)["inclusive"] == total
    calls = calls_of(made, *SLOWEST)
    assert (calls["parse"], calls["refill"], calls["spin"]) == (3, 1, 3 + 1 + N_QUERIES)
    assert made.function("refill", *SLOWEST) == made.function("refill")
    assert sum(line["self"] for line in made.json("top", "by=line", *SLOWEST)["lines"]) == total

    assert made.heap("allocations", "query", *SLOWEST) == 1 + N_QUERIES
    assert made.json("summary", *SLOWEST)["heap"]["live_bytes"] == KEPT_BYTES + REPLY_BYTES
    inner = event(made, "query", *SLOWEST)
    assert inner["count"] == 1 + N_QUERIES and inner["min"] < inner["mean"] < inner["max"]


def test_an_occurrence_that_spans_a_mark_is_whole_and_each_range_has_its_slowest():
    made = served()
    batch = ("event=batch", "occurrence=slowest")
    assert calls_of(made, *batch) == calls_of(made, "event=batch")
    late = made.json("summary", *SLOWEST, "late..")
    assert late["instructions"] == event(made, "handle", "late..")["max"]
    assert "refill" not in calls_of(made, *SLOWEST, "late..")
    assert "refill" in calls_of(made, *SLOWEST, "30%..")


@pytest.mark.long
def test_exports_take_an_occurrence():
    made = served()
    for kind in (
        "callgrind",
        "massif",
        "dhat",
        "pprof",
        "trace",
        "dot",
        "html",
        "baseline",
        "folded",
    ):
        made.text("export", kind, kind, *SLOWEST)
    total = sum(int(line.split()[-1]) for line in Path("folded").read_text().splitlines())
    assert total == event(made, "handle")["max"]
    succeed(LIVEGRIND, "diff", "baseline", made.path, "--fail-above=instructions=0%")
    answer = json.loads(succeed(LIVEGRIND, "diff", made.path, made.path, *SLOWEST, "format=json"))
    assert answer["instructions"] == {"old": total, "new": total, "change": 0}


def test_diff_compares_the_slowest_with_the_mean():
    made = served()
    answer = made.json("diff", *SLOWEST, "sort=inclusive")
    row = event(made, "handle")
    assert answer["instructions"]["new"] == row["max"]
    assert abs(answer["instructions"]["old"] - row["mean"]) <= 5
    changes = {each["name"]: each for each in answer["functions"]}
    assert changes["query"]["calls"] == {"old": 1, "new": 1 + N_QUERIES, "change": N_QUERIES}
    assert "parse" not in changes


def test_a_merge_has_the_slowest_of_any_process_and_slices_of_all():
    served(more=["fork"])
    (child,) = Path().glob("profile.*")
    succeed(LIVEGRIND, "merge", "-o", "all", "profile", child)
    merged, parts = Profile("all").quick, [Profile("profile").quick, Profile(child).quick]
    assert calls_of(merged, *SLOWEST) == calls_of(parts[1], *SLOWEST)
    assert event(merged, "handle")["p50"] < event(parts[1], "handle")["p50"]

    halves = [merged.check_laws(half) for half in ("..50%", "50%..")]
    assert sum(halves) == merged.check_laws() and abs(halves[0] / sum(halves) - 0.5) < 1 / 32
    n_calls = calls_of(merged, "..50%")["handle"]
    assert abs(event(merged, "handle", "..50%")["count"] - n_calls) <= 2
    assert abs(n_calls / sum(calls_of(part, "..50%")["handle"] for part in parts) - 1) < 0.05


def test_what_is_not_kept_is_an_error():
    made = served("--with=accesses", more=["threads"])
    for words, text in [
        (["top", "occurrence=slowest"], "needs event="),
        (["top", "event=handle", "occurrence=7"], "slowest or mean"),
        (["top", *SLOWEST, "thread=2"], "was not kept"),
        (["accesses", *SLOWEST], "single occurrence"),
        (["top", "last-call"], "'finish'"),
    ]:
        assert_one_line_error(livegrind("report", made.path, *words), 1, text)


@pytest.mark.long
def test_memory_and_file_do_not_grow_with_the_occurrences():
    sizes = []
    for steps in 20000, 400000:
        seasons = build("seasons.c", "gcc", "-O0")
        made = profile(seasons, steps, options=["--event=water", "--event=summer"]).quick
        assert calls_of(made, "event=summer", "occurrence=slowest")["water"] == steps
        sizes.append(made.path.stat().st_size)
    assert sizes[1] < 1.2 * sizes[0]


def check_last_call(output, made, name):
    (cost,) = re.findall(r"cost ([\d,]+) instructions", output)
    cost = int(cost.replace(",", ""))
    answer = made.json("top", "last-call")
    assert answer["instructions"] == cost == made.function(name, "last-call")["inclusive"]
    assert answer["range"]["to_time"] - answer["range"]["from_time"] == cost
    assert made.function(name, "last-call")["calls"] == 1
    assert not made.json("summary")["marks"][1:]
    return cost


def test_last_call_at_the_prompt():
    script = "until handle\nuntil handle\nfinish\ntop last-call format=json\ncontinue\nwait\n"
    result = livegrind("shell", "-o", "profile", program(), input=script)
    output = result.stdout + result.stderr
    made = Profile("profile").quick
    cost = check_last_call(output, made, "handle")
    (live,) = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert live["instructions"] == cost
    assert made.heap("live_bytes", "handle", "last-call") == REPLY_BYTES
    assert calls_of(made, "last-call..")["handle"] == N_REQUESTS - 1


def test_last_call_in_gdb_has_what_ran_before_the_breakpoint():
    result = in_gdb(program(), "tbreak refill", "c", "tbreak query", "c", "livegrind finish", "c")
    made = result.profile.quick
    cost = check_last_call(result.stdout, made, "query")
    assert sum(line["self"] for line in made.json("top", "by=line", "last-call")["lines"]) == cost


@pytest.mark.long
def test_last_call_is_whole_from_inside_the_first_call_of_its_context():
    commands = ["tbreak refill", "c", "break query", "c", "c 5", "delete", "up", "finish", "c"]
    made = in_gdb(program(), *commands).profile.quick
    assert made.function("refill", "last-call") == made.function("refill")
    assert made.heap("allocations", "refill", "last-call") == 1 + N_QUERIES


@pytest.mark.long
def test_last_call_says_what_it_lacks():
    commands = ["break spin", "c", "c 9", "delete", "frame function handle", "finish", "c"]
    assert "before 'finish'" in in_gdb(program(), *commands).profile.quick.text("top", "last-call")
