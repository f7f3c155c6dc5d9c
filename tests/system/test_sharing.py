"""`--with=sharing`, on the ways of tests/programs/shared_data.c."""

import json
from pathlib import Path

import pytest

from harness import (
    LIVEGRIND,
    Profile,
    assert_one_line_error,
    build,
    line_of,
    livegrind,
    succeed,
)
from pages import number

SOURCE = "shared_data.c"
TURNS = 70_000
long = pytest.mark.long


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    output = tmp_path_factory.mktemp("sharing") / "shared_data"
    return build(SOURCE, "gcc", "-O2", "-g", "-pthread", output=output)


def run(*command, options=(), name="profile", analyses="sharing"):
    words = "--summary=off", "-o", name, f"--with={analyses}", *options
    succeed(LIVEGRIND, "run", *words, "--", *command)
    return Profile(name)


def lines_of(made, *filters):
    return made.json("sharing", *filters)["lines"]


def figures_of(line):
    keys = "thread", "offset", "size", "field", "reads", "writes"
    return [tuple(map(part.get, keys)) for part in line["parts"]]


def transfers_of(made, *filters):
    return {line["name"]: line["transfers"] for line in lines_of(made, *filters)}


def test_fields_have_their_threads_counts_and_lines(program):
    made = run(program, "fields")
    (line,) = lines_of(made)
    assert (line["kind"], line["name"], line["stack"]) == ("false", "stats", None)
    assert (line["threads"], line["transfers"]) == (2, 2 * TURNS)
    assert figures_of(line) == [
        (2, 8, 4, "limit", TURNS, 0),
        (3, 0, 8, "hits", 0, TURNS),
    ]
    assert [[each["line"] for each in part["sources"]] for part in line["parts"]] == [
        [line_of(SOURCE, "read field")],
        [line_of(SOURCE, "write field")],
    ]
    assert "Split stats.hits from stats.limit" in made.text("sharing")
    assert "stats.hits (false sharing)" in made.text("summary")


def test_small_blocks_meet_though_each_thread_frees_its_own(program):
    (line,) = lines_of(run(program, "blocks"))
    assert (line["kind"], line["name"], line["transfers"]) == ("false", None, 2 * TURNS)
    assert line["stack"][0]["line"] == line_of(SOURCE, "neighbours")
    assert "side by side" in line["advice"]


def test_a_local_variable_is_named(program):
    (line,) = lines_of(run(program, "stack"))
    assert [(p["thread"], p["offset"], p["writes"]) for p in line["parts"] if p["writes"]] == [
        (1, 0, TURNS),
        (2, 8, TURNS),
    ]
    assert "elements of sums" in line["advice"]


def test_single_bytes_a_watcher_and_an_array_are_shared_falsely(program):
    lines = lines_of(run(program, "alternate", "bytes", "watched"))
    assert [(line["name"], line["kind"], line["folded"]) for line in lines] == [
        ("slots", "false", False),
        ("flags", "false", False),
        ("cyclic", "false", True),
    ]
    assert [part["size"] for part in lines[1]["parts"]] == [1, 1]
    assert lines[2]["transfers"] == 8192 - 512 // 8


def test_what_is_only_handed_over_is_not_reported(program):
    assert lines_of(run(program, "barriers", "joins", "messages", "reuse")) == []


@long
def test_threads_that_are_never_joined_could_all_overlap(program):
    made = run(program, "crowd")
    (line,) = [line for line in lines_of(made) if line["name"] == "slots"]
    assert (line["kind"], line["threads"]) == ("true", 401)
    assert "More than 256 threads" in made.text("sharing")


def test_transfers_are_reckoned_between_each_two_barriers(program):
    assert transfers_of(run(program, "lopsided")) == {"slots": 2 * 100}


@pytest.mark.parametrize(
    "options",
    [
        ["--fair-sched=yes"],
        ["--engine=portable"],
        pytest.param(["--with=accesses,locks"], marks=long),
    ],
    ids=" ".join,
)
def test_the_answer_does_not_depend_on_how_it_is_run(program, options):
    ways = "blocks stack fields bytes watched alternate barriers joins messages".split()
    usual = run(program, *ways, options=["--fair-sched=no"], name="usual")
    answers = [
        [(line["name"], line["kind"], line["transfers"], figures_of(line)) for line in lines]
        for lines in (lines_of(usual), lines_of(run(program, *ways, options=options)))
    ]
    assert len(answers[0]) == 6 and answers[0] == answers[1]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=long)])
def test_openmp_hands_over_at_regions_and_barriers(compiler):
    made = run(build("omp_contention.c", compiler, "-O1", "-g", "-fopenmp"))
    assert transfers_of(made) == {"sums": 2 * 6000}


def test_it_follows_ranges_threads_merge_and_diff(program):
    made = run(program, "phases")
    assert transfers_of(made, "..middle") == {"stats": 2 * TURNS}
    assert transfers_of(made, "middle..") == transfers_of(made, "thread=4") == {"flags": 2 * TURNS}
    other = run(program, "fields", name="other")
    succeed(LIVEGRIND, "merge", "-o", "sum", "profile", "other")
    merged = Profile("sum")
    assert transfers_of(merged) == {"stats": 4 * TURNS, "flags": 2 * TURNS}
    assert "left out" not in merged.text("sharing") and "use_field at" in merged.text("sharing")
    changes = json.loads(succeed(LIVEGRIND, "diff", made.path, other.path, "format=json"))
    assert [(row["name"], row["transfers"]["change"]) for row in changes["sharing"]] == [
        ("flags[]", -2 * TURNS)
    ]


def test_a_forked_child_has_only_its_own(program):
    succeed(
        LIVEGRIND,
        "run",
        "--summary=off",
        "--with=sharing",
        "-o",
        "p.%p",
        program,
        "child",
    )
    found = sorted(list(transfers_of(Profile(path))) for path in Path().glob("p.*"))
    assert found == [["flags"], ["stats"]]


def test_at_its_limit_it_stops_and_keeps_what_it_has(program):
    made = run(program, "large", options=["--sharing-memory=8M"])
    assert transfers_of(made) == {"stats": 2 * TURNS}
    assert "at its limit of 8,388,608 bytes" in made.text("sharing")


def test_the_cache_simulation_points_here(program):
    made = run(program, "fields", analyses="cache")
    assert "--with=sharing finds those" in made.quick.text("summary")
    assert_one_line_error(livegrind("report", made.path, "sharing"), 1, "use --with=sharing")


def test_the_page_has_the_lines(page, program):
    page.show(run(program, "fields"))
    first, *parts = page.cells("table0")
    assert (first["data"], number(first["transfers"])) == ("stats.hits", 2 * TURNS)
    assert [part["data"] for part in parts] == [
        "thread 2: 4 B at +8 of stats.limit",
        "thread 3: 8 B at 0 of stats.hits",
    ]
