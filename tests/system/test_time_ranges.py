"""Shares of the run and its latest stretch are ranges, with no marks."""

import json
from collections import Counter
from pathlib import Path

import pytest

from harness import LIVEGRIND, Profile, assert_one_line_error, build, livegrind, profile, succeed
from live import Phases
from records import slices_in

STEPS, SEED_BYTES, STORM_BYTES = 3000, 48, 100000


def seasons(*options, steps=STEPS, more=()):
    return profile(build("seasons.c", "gcc", "-O0", "-g"), steps, *more, options=options).quick


def bounds(made, *words):
    used = made.json("top", *words)["range"]
    return used["from_time"], used["to_time"]


def row(made, name, *words):
    rows = [each for each in made.json("top", *words)["functions"] if each["name"] == name]
    return rows[0] if rows else Counter()


def assert_parts_add_up(made, ranges):
    def sums(*words):
        found = Counter()
        for call in made.json("calls", *words)["calls"]:
            for key in "count", "inclusive":
                found[call["caller"], call["callee"], call["line"], key] += call[key]
        for line in made.json("top", "by=line", *words)["lines"]:
            found[line["file"], line["line"], line["function"]] += line["self"]
        for site in made.json("heap", *words)["sites"]:
            found[site["site_id"]] += site["allocated_bytes"]
        return found

    assert sum(map(sums, ranges), Counter()) == +sums()
    for each in ranges:
        start, end = bounds(made, each)
        assert made.check_laws(each) == end - start


@pytest.mark.parametrize("engine", ["portable", "auto"])
def test_a_share_is_a_range_with_exact_figures(engine):
    made = seasons(f"--engine={engine}")
    total = made.json("summary")["instructions"]
    start, end = bounds(made, "5%..20%")
    assert abs(start - total * 0.05) <= total / 64 and abs(end - total * 0.2) <= total / 64
    assert f"in 5%..20% (from {start:,} to {end:,})" in made.text("top", "5%..20%")
    assert not [note for note in made.json("top", "5%..20%")["notes"] if "estimate" in note]

    # It is all spring, so toil is only sow's, and each step is as in the whole.
    assert row(made, "spring", "5%..20%")["inclusive"] == end - start
    assert not row(made, "water", "5%..20%")
    sow = row(made, "sow", "5%..20%")
    assert abs(sow["self"] / round(sow["self"] / sow["calls"]) - sow["calls"]) <= 1
    assert abs(made.json("summary", "5%..20%")["heap"]["allocations"] - sow["calls"]) <= 1
    assert_parts_add_up(made, ["..20%", "20%..50.5%", "50.5%..100%"])


def test_the_heap_has_its_size_at_a_share_and_its_peak_in_a_range():
    made = seasons()
    n_sown = row(made, "sow", "..15%")["calls"]
    assert 0 < n_sown < STEPS
    assert made.heap("live_bytes", "sow", "at=15%") // SEED_BYTES in (n_sown - 1, n_sown)
    assert made.json("heap", "at=15%")["range"]["to_time"] == bounds(made, "..15%")[1]

    # The storm comes when half is reaped, and is not the peak of the run.
    assert made.json("summary")["heap"]["peak_bytes"] == STORM_BYTES + SEED_BYTES * (STEPS // 2 - 1)
    assert made.json("summary", "..70%")["heap"]["peak_bytes"] == SEED_BYTES * STEPS
    assert made.heap("live_bytes", "storm", "at=peak", "80%..") == STORM_BYTES
    assert made.heap("live_bytes", "sow", "at=peak", "80%..") == SEED_BYTES * (STEPS // 2 - 1)
    n_reaped = row(made, "reap", "..95%")["calls"]
    peak = made.json("summary", "95%..")["heap"]["peak_bytes"]
    assert STEPS - peak // SEED_BYTES in (n_reaped - 1, n_reaped)


def test_events_meters_accesses_and_leaks_follow_slices():
    made = seasons("--event=water", "--with=accesses,leaks,branches")
    (water,) = made.json("events", "40%..60%")["events"]
    assert 0 < water["count"] < STEPS
    assert abs(water["count"] - row(made, "water", "40%..60%")["calls"]) <= 1
    assert water["min"] == water["p99"] == water["max"] == made.json("events")["events"][0]["max"]
    assert not made.json("events", "..20%")["events"]

    def accesses(words):
        return [(site["reads"], site["writes"]) for site in made.json("accesses", words)["sites"]]

    ((n_reads, n_writes),) = accesses("5%..20%")
    assert n_reads == 0 and abs(n_writes - row(made, "sow", "5%..20%")["calls"]) <= 1
    assert not any(map(any, accesses("40%..60%")))
    toil = row(made, "toil", "5%..20%", "show=Bc")
    (branches,) = toil["costs"].values()
    assert abs(branches["self"] / 101 - toil["calls"]) <= 1

    # Only the first seed is left.
    assert [leak["bytes"] for leak in made.json("leaks", "..20%")["leaks"]] == [SEED_BYTES]
    assert not made.json("leaks", "20%..")["leaks"]


def test_a_child_has_slices_of_its_own_with_the_blocks_that_it_inherited():
    seasons(more=["fork"])
    (path,) = Path().glob("profile.*")
    child = Profile(path).quick
    assert child.heap("live_bytes", "sow", "at=30%") == SEED_BYTES * STEPS
    assert row(child, "summer", "10%..30%")["inclusive"] == child.check_laws("10%..30%")


@pytest.mark.long
def test_the_file_does_not_grow_with_the_run():
    sizes = []
    for steps in 3000, 40000, 700000:
        made = seasons(steps=steps)
        slices = slices_in(made.path.read_bytes())
        assert 32 <= len(slices) <= 128
        assert max(end - start for start, end in slices) <= slices[-1][1] / 30
        sizes.append(made.path.stat().st_size)
    bare = seasons("--slices=off").path.read_bytes()
    assert not slices_in(bare)
    assert max(sizes) <= 1.2 * min(sizes) and max(sizes) <= 3 * len(bare)


@pytest.mark.long
def test_a_large_program_has_exact_self_costs_and_says_what_is_estimated():
    script = "import json\nfor i in range(3000): json.loads(json.dumps(list(range(300))))"
    made = profile("/usr/bin/python3", "-c", script).quick
    assert_parts_add_up(made, ["..30%", "30%.."])
    answer = made.json("top", "30%..")
    assert 0 < answer["range"]["estimated_instructions"] < answer["instructions"]
    assert any("are estimated" in note for note in answer["notes"])
    # What the start-up shares with the rest, such as malloc, stays with it.
    start_up = "Py_InitializeFromConfig"
    assert row(made, start_up, "50%..")["inclusive"] < row(made, start_up)["inclusive"] / 200


def test_shares_mix_with_marks_and_a_mark_of_that_name_comes_first(spawn):
    program = Phases(spawn)
    program.do("aa")
    program.vgdb("mark", "50%")
    program.do("b" * 100)
    made = program.finish().quick
    (mark,) = made.json("summary")["marks"]
    assert bounds(made, "50%..") == (mark["time"], made.json("summary")["instructions"])
    assert bounds(made, "50%..90%")[0] == mark["time"] < bounds(made, "50.0%..")[0]


def test_last_is_the_latest_stretch_of_a_running_program(spawn):
    program = Phases(spawn)
    program.do("aaa")

    def top(duration):
        return json.loads(program.ctl("top", f"last={duration}", "format=json").stdout)

    whole = top("1h")
    assert whole["range"] == {"from_time": 0, "to_time": whole["instructions"]}
    # Time passes while it waits, so that its work ceases to be recent.
    while top("0.3s")["instructions"]:
        pass
    assert any("last 0.3s" in note for note in top("0.3s")["notes"])
    program.do("b")
    found = (top(f"{seconds / 10}s") for seconds in range(1, 600))
    recent = next(answer for answer in found if answer["instructions"])
    assert recent["range"]["from_time"] == whole["instructions"]
    program.finish()


def test_summary_names_the_phases_where_there_are_any():
    made = seasons()
    phases = made.json("summary")["phases"]
    assert [phase["name"] for phase in phases] == ["spring", "summer", "autumn"]
    total = made.json("summary")["instructions"]
    for phase in phases:
        assert bounds(made, phase["range"]) == (phase["from_time"], phase["to_time"])
        assert abs(phase["instructions"] - row(made, phase["name"])["inclusive"]) < total / 16
    assert "phases" not in made.json("summary", "..50%")
    steady = profile(build("churn.c", "gcc", "-O0", "-static"), 200000, 1000000).quick
    assert steady.json("summary")["instructions"] > 10**7 and not steady.json("summary")["phases"]


def test_mistakes_are_named():
    made = seasons("--with=deps", steps=300)
    for words, text in [
        (["top", "60%..20%"], "backwards"),
        (["top", "..120%"], "0% to 100%"),
        (["top", "25..50"], "written 25%"),
        (["top", "last=soon"], "duration"),
        (["top", "last=1s", "10%.."], "cannot go with"),
        (["deps", "water", "..50%"], "only between marks"),
    ]:
        assert_one_line_error(livegrind("report", made.path, *words), 1, text)
    assert "less than a slice" in made.text("top", "50%..50.01%")


def test_a_profile_with_no_slices_says_where_a_share_went():
    assert "has no slices" in seasons("--slices=off").text("top", "..70%")


def test_diff_and_exports_take_shares():
    made = seasons()
    answer = made.json("diff", "5%..20%", "40%..60%")
    assert answer["old_range"]["to_time"] == bounds(made, "..20%")[1]
    changes = {each["name"]: each["self"] for each in answer["functions"]}
    assert changes["sow"]["new"] == 0 == changes["water"]["old"]
    answer = json.loads(succeed(LIVEGRIND, "diff", made.path, made.path, "..50%", "format=json"))
    assert answer["range"] == answer["old_range"] and not answer["functions"]

    made.text("export", "folded", "part", "40%..60%")
    total = sum(int(line.split()[-1]) for line in Path("part").read_text().splitlines())
    assert total == made.json("summary", "40%..60%")["instructions"]
    for kind in "callgrind", "massif", "dhat", "pprof", "trace", "dot", "html":
        assert "(from " in made.text("export", kind, kind, "40%..60%")
