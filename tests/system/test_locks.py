"""`--with=locks`, mostly on tests/programs/lock_kinds.cc."""

import json
from pathlib import Path

import pytest

from harness import LIVEGRIND, Profile, assert_one_line_error, build, line_of, livegrind
from harness import profile, succeed

SOURCE = "lock_kinds.cc"
OWN = [
    "--lock=own_lock",
    "--lock=big_lock",
    "--unlock=big_unlock",
    "--unlock=own_unlock",
]
# Of all threads.
ROUNDS = 60
long = pytest.mark.long


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    output = tmp_path_factory.mktemp("locks") / "lock_kinds"
    return build(SOURCE, "g++", "-O2", "-g", "-pthread", output=output)


@pytest.fixture(scope="module")
def made(program):
    path = program.with_name("profile")
    succeed(LIVEGRIND, "run", "--summary=off", "-o", path, *OWN, program)
    return Profile(path)


def locks_of(made, *filters):
    """By name, or else by the line that allocates."""
    rows = made.json("locks", *filters)["locks"]
    return {row["name"] or row["stack"][0]["line"]: row for row in rows}


def unit_of(made):
    """The instructions of work(1)."""
    return made.function("work", "joined..")["self"] / 7


@pytest.mark.parametrize(
    "name, kind, acquisitions, threads, units",
    [
        ("outer", "mutex", ROUNDS + 1, 4, 3 * ROUNDS + 8),
        ("inner", "mutex", ROUNDS, 3, 2 * ROUNDS),
        ("again", "mutex", 2 * ROUNDS, 3, ROUNDS),
        ("table", "rwlock", 2 * ROUNDS, 3, 5 * ROUNDS),
        ("spinner", "spin lock", ROUNDS, 3, ROUNDS),
        ("own_flag", "--lock", ROUNDS, 3, ROUNDS),
        ("big_lock", "--lock", ROUNDS, 3, 2 * ROUNDS),
        (line_of(SOURCE, "@new"), "mutex", 4 * ROUNDS, 3, 4 * ROUNDS),
    ],
)
def test_each_kind_is_held_for_its_work(made, name, kind, acquisitions, threads, units):
    row = locks_of(made)[name]
    assert (row["kind"], row["acquisitions"], row["threads"]) == (
        kind,
        acquisitions,
        threads,
    )
    assert row["held_instructions"] == pytest.approx(units * unit_of(made), rel=0.02)


def test_a_failed_try_and_a_wait_are_no_acquisitions(made):
    locks = locks_of(made)
    assert (locks["taken"]["acquisitions"], locks["taken"]["threads"]) == (1, 1)
    assert locks["gate"]["acquisitions"] == 3 and locks["gate"]["waits"] >= 2
    (condition,) = made.json("locks")["conditions"]
    assert (condition["name"], condition["signals"]) == ("opened", 3)
    assert condition["waits"] == locks["gate"]["waits"]
    assert "big_flag" not in locks


def test_the_bound_is_that_of_one_lock_held_alone(made):
    answer, locks = made.json("locks"), locks_of(made)
    assert answer["max_speedup"] == locks["outer"]["max_speedup"]
    assert answer["max_speedup"] == answer["work"] / locks["outer"]["held_instructions"]
    accounts = locks[line_of(SOURCE, "@new")]
    assert (accounts["instances"], locks["stripes"]["instances"]) == (4, 100)
    bound = pytest.approx(answer["work"] / (ROUNDS * unit_of(made)), rel=0.02)
    assert accounts["max_speedup"] == bound and locks["table"]["max_speedup"] == bound
    assert locks["outer"]["sections"][0]["line"] == line_of(SOURCE, "@outer")


def test_held_is_a_metric_by_context_and_by_line(made):
    made.check_laws_in_every_range()
    held = made.function("work", "metric=held")["self"]
    assert held == pytest.approx((17 * ROUNDS + 3 + 8) * unit_of(made), rel=0.01)
    assert sum(row["self"] for row in made.json("annotate", "work", "metric=held")["lines"]) == held
    made.text("export", "folded", "stacks", "metric=held", "joined..")
    total = sum(int(line.split()[-1]) for line in Path("stacks").read_text().splitlines())
    assert total == sum(row["held_instructions"] for row in locks_of(made, "joined..").values())


def test_it_follows_ranges_merge_and_diff(made):
    before, after = (locks_of(made, each)["outer"] for each in ("..joined", "joined.."))
    assert (before["acquisitions"], after["acquisitions"]) == (ROUNDS + 1, 0)
    assert after["held_instructions"] == pytest.approx(7 * unit_of(made), rel=0.01)
    assert locks_of(made, "thread=2")["inner"]["acquisitions"] == ROUNDS // 3
    succeed(LIVEGRIND, "merge", "-o", "sum", made.path, made.path)
    one, two = locks_of(made), locks_of(Profile("sum"))
    assert {name: 2 * row["held_instructions"] for name, row in one.items()} == {
        name: row["held_instructions"] for name, row in two.items()
    }
    changes = json.loads(succeed(LIVEGRIND, "diff", made.path, "sum", "format=json"))["locks"]
    assert {row["name"]: row["acquisitions"]["change"] for row in changes}["inner"] == ROUNDS


@pytest.mark.parametrize(
    "option", ["--fair-sched=yes", pytest.param("--engine=portable", marks=long)]
)
def test_the_answer_does_not_depend_on_how_it_is_run(made, program, option):
    succeed(LIVEGRIND, "run", "--summary=off", "-o", "other", option, *OWN, program)
    usual, other = locks_of(made), locks_of(Profile("other"))
    for name in "outer", "inner", "again", "table", "spinner", "own_flag", "stripes":
        assert other[name]["acquisitions"] == usual[name]["acquisitions"]
        assert other[name]["held_instructions"] == pytest.approx(
            usual[name]["held_instructions"], rel=0.01
        )


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=long)])
def test_openmp_has_critical_sections_and_locks(compiler):
    program = build("omp_contention.c", compiler, "-O1", "-g", "-fopenmp")
    succeed(LIVEGRIND, "run", "--summary=off", "--with=locks", "-o", "profile", program)
    rows = [row for row in Profile("profile").json("locks")["locks"] if row["acquisitions"] >= 20]
    assert [(row["name"], row["acquisitions"], row["threads"]) for row in rows] == [
        ("guard", 20, 2),
        ("omp critical (named)", 20, 2),
        ("omp critical", 20, 2),
    ]


@long
@pytest.mark.parametrize("level, counts", [(0, [154, 308]), (3, [])])
def test_rusts_locks_are_seen_or_said_not_to_be(level, counts):
    made = profile(
        build("rust_locks.rs", "rustc", f"-Copt-level={level}", "-g"),
        options=["--with=locks"],
    )
    found = [row["acquisitions"] for row in made.json("locks")["locks"] if row["acquisitions"] > 50]
    assert sorted(found) == counts
    assert "too high" not in made.text("locks")
    assert ("inlines its locks" in made.text("locks")) == (not counts)


def test_switched_on_for_a_while_it_bounds_that_work():
    program = build("locks.c", "gcc", "-O1", "-g", "-pthread")
    commands = [
        *("stop-when instructions > 10000000", "continue", "wait", "enable locks"),
        *("stop-when instructions > 50000000", "continue", "wait", "disable locks"),
        *("stop-when never", "continue", "wait"),
    ]
    succeed(LIVEGRIND, "shell", "-o", "profile", "--", program, input="\n".join(commands))
    assert Profile("profile").json("locks")["max_speedup"] == pytest.approx(4, rel=0.05)


def test_mistakes_are_told(program):
    assert_one_line_error(livegrind("run", "--lock=own_lock", program), 2, "--unlock too")
    succeed(
        LIVEGRIND,
        "run",
        "--summary=off",
        "-o",
        "p",
        "--lock=own_lok",
        "--unlock=x",
        program,
    )
    assert "--lock='own_lok' matched no function" in Profile("p").text("locks")


def test_the_page_has_the_locks_and_the_metric(page, made):
    page.show(made)
    assert "outer" in [row["lock, and where it is taken"] for row in page.cells("table0")]
    page.click("#metric-held")
    assert "work" in page.functions()
