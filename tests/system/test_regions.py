"""OpenMP's regions: `regions`, `regions=on`, and waiting in `threads`."""

import json
import os
import re
from pathlib import Path

import pytest
from pytest import approx

from harness import (
    LIVEGRIND,
    Profile,
    assert_one_line_error,
    build,
    line_of,
    livegrind,
    succeed,
)

long = pytest.mark.long
# Of teams.c, by marker: the runs, the imbalance, and the same between barriers.
EXPECTED = {
    "PHASES": (1, 1, 1.6),
    "STATIC": (1, 15 / 9, 15 / 9),
    "FINE": (1, 1, 1),
    "COARSE": (1, 1.6, 1.6),
    "RUNTIME": (1, 1.2, 1.2),
    "SECTIONS": (1, 3, 3),
    "TASKS": (1, 1, 1),
    "CRITICAL": (1, 1, 1),
    "OUTER": (1, 4 / 3, 4 / 3),
    "INNER": (2, 1.5, 1.5),
    "ALONE": (1, 1, 1),
    "EACH": (2, 1, 1),
}


def run(program, *arguments, options=("--with=regions",), name="profile", **variables):
    environment = {**os.environ, "OMP_SCHEDULE": "dynamic", **variables}
    command = [
        LIVEGRIND,
        "run",
        "--summary=off",
        "-o",
        name,
        *options,
        program,
        *arguments,
    ]
    succeed(*command, env=environment)
    return Profile(name)


def teams(compiler="gcc", *flags):
    return build("teams.c", compiler, "-g", "-fopenmp", *(flags or ["-O2"]))


def region(made, marker, *filters, source="teams.c"):
    line = line_of(source, f"@{marker}")
    (row,) = [row for row in made.json("regions", *filters)["regions"] if row["line"] == line]
    return row


def name_of(function, marker, kind="parallel region", source="teams.c"):
    return f"{function} ({kind} at {source}:{line_of(source, '@' + marker)})"


def stacks_of(made, *options):
    folded = made.text("export", "folded", "/dev/stdout", *options)
    return {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in folded.splitlines()}


@pytest.fixture(scope="module")
def gcc_runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teams")
    program = build("teams.c", "gcc", "-g", "-fopenmp", "-O2", output=folder / "teams")
    return {
        "all": run(program, name=folder / "all"),
        "plain": run(program, name=folder / "plain", options=()),
        "stages": run(program, "stages", name=folder / "stages"),
    }


def check_regions(made):
    for marker, (runs, imbalance, by_phase) in EXPECTED.items():
        row = region(made, marker)
        found = row["runs"], row["imbalance"], row["imbalance_by_phase"]
        assert found == approx((runs, imbalance, by_phase), rel=0.06), marker
        assert sum(thread["work"] for thread in row["threads"]) == row["work"]
    unit = region(made, "ALONE")["work"] / 2
    shares = [thread["work"] / unit for thread in region(made, "STATIC")["threads"]]
    assert shares == approx([3, 7, 11, 15], rel=0.05)
    assert region(made, "CRITICAL")["work"] / unit == approx(40, rel=0.01)
    assert region(made, "INNER")["function"] == "nested"


def test_known_imbalances(gcc_runs):
    check_regions(gcc_runs["all"])


@pytest.mark.parametrize(
    "flags",
    [
        ["clang", "-O2"],
        pytest.param(["gcc", "-O2"], marks=long),
        pytest.param(["clang", "-O0"], marks=long),
        pytest.param(["gcc", "-O0", "-static"], marks=long),
    ],
    ids=" ".join,
)
def test_only_the_waiting_follows_the_schedule(flags):
    program = teams(*flags)
    answers = []
    for option in ["--fair-sched=no", "--fair-sched=yes"]:
        made = run(program, options=["--with=regions", option])
        check_regions(made)
        answers.append(made.json("regions"))
    assert answers[0]["work"] == approx(answers[1]["work"], rel=0.03)
    assert answers[0]["serial_share"] == approx(answers[1]["serial_share"], abs=0.002)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=long)])
def test_a_static_schedule_at_runtime_is_not_dealt(compiler):
    row = region(run(teams(compiler), OMP_SCHEDULE="static,1"), "RUNTIME")
    assert (row["imbalance"], row["dealt"]) == (approx(4, rel=0.2), 0)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=long)])
def test_spinning_is_waiting(compiler):
    program = build("uneven_region.c", compiler, "-g", "-O1", "-fopenmp")
    # libgomp spins only if each thread has a CPU.
    spinning = {
        "OMP_WAIT_POLICY": "active",
        "GOMP_SPINCOUNT": "20000",
        "KMP_USE_YIELD": "0",
    }
    busy = run(
        program,
        options=["--fair-sched=yes"],
        name="busy",
        KMP_BLOCKTIME="2",
        **spinning,
    ).json("threads")
    idle = run(program, options=(), name="idle", OMP_WAIT_POLICY="passive").json("threads")
    assert len(busy["threads"]) == 4
    waiting = [sum(row["waiting_instructions"] for row in t["threads"]) for t in (busy, idle)]
    assert waiting[0] > 1.5 * waiting[1] > 0
    assert Profile("busy").quick.json("summary")["waiting_instructions"] == waiting[0]
    for one, other in zip(busy["threads"], idle["threads"]):
        assert one["work"] == one["instructions"] - one["waiting_instructions"]
        assert one["work"] == approx(other["work"], rel=0.003)
    assert busy["imbalance"]["work"]["max"] == max(row["work"] for row in busy["threads"])
    assert "times the mean of OpenMP's 4." in Profile("busy").text("threads")
    assert busy["busiest_functions"][0]["name"] == "spin" or compiler == "clang"


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=long)])
@pytest.mark.parametrize(
    "schedule", ["--fair-sched=yes", pytest.param("--fair-sched=no", marks=long)]
)
def test_teams_that_run_one_body_at_once(compiler, schedule):
    program = build("rival_teams.c", compiler, "-g", "-O2", "-fopenmp", "-pthread")
    made = run(program, options=["--with=regions", schedule])
    expected = {
        "RIVALS": (9, 270, 1.5),
        "WITHIN": (6, 180, 1.5),
        "AROUND": (1, 180, 1),
        "RECURSIVE": (7, 14, 1),
        "TREE": (1, 32, 1),
        "LAST": (1, 4, 1.5),
    }
    unit = made.function("spin")["self"] / 500
    for marker, figures in expected.items():
        row = region(made, marker, source="rival_teams.c")
        assert (row["runs"], row["work"] / unit, row["imbalance"]) == approx(figures, 0.05), marker
    # gcc gives the call that starts a region the line of the code before it.
    calls = made.json("calls", "main", "regions=on", "inlined=on")["calls"]
    lines = {row["line"] for row in calls if row["callee"] in ("GOMP_parallel", "__kmpc_fork_call")}
    assert lines == {line_of("rival_teams.c", f"@{it}") for it in ["TREE", "AROUND", "LAST"]}


@long
def test_a_limit_on_work_passes_over_spinning():
    program = build("uneven_region.c", "clang", "-g", "-O1", "-fopenmp")
    run(program, options=(), name="idle", OMP_WAIT_POLICY="passive")
    run(
        program,
        options=["--fair-sched=yes"],
        name="busy",
        KMP_BLOCKTIME="20",
        KMP_USE_YIELD="0",
    )
    assert livegrind("diff", "idle", "busy", "--fail-above=work=0.1%").returncode == 0
    assert livegrind("diff", "idle", "busy", "--fail-above=instructions=0.1%").returncode == 3


@long
def test_only_chooses_whole_runs():
    made = run(teams(), options=["--with=regions", "--only=large"])
    (row,) = made.json("regions")["regions"]
    assert (row["runs"], row["team_size"], row["imbalance"]) == approx((1, 4, 1), rel=0.01)


def test_the_engines_agree_on_tiny_chunks(gcc_runs):
    program = gcc_runs["all"].json("summary")["command"][0]
    rows = []
    for engine in ["auto", "portable"]:
        made = run(program, "crumbs", options=["--with=regions", f"--engine={engine}"])
        rows.append(region(made, "CRUMBS"))
    # The one large chunk comes when 98% of the small ones are done.
    large = made.function("spin")["self"]
    small = rows[0]["work"] - large
    assert rows[0]["imbalance"] == approx((0.98 * small + 4 * large) / rows[0]["work"], rel=0.02)
    assert rows[0]["work"] == approx(rows[1]["work"], rel=0.001)
    assert min(row["waiting"] for row in rows) > 50000


def test_serial_share_and_speed_ups(gcc_runs):
    answer = gcc_runs["stages"].json("regions")
    assert answer["serial_share"] == approx(0.2, abs=0.005)
    best = {row["cores"]: row["best"] for row in answer["speed_ups"]}
    assert best == approx({4: 2.5, 16: 4, 64: 1 / (0.2 + 0.8 / 64)}, rel=0.02)
    assert answer["speed_ups"][0]["with_imbalance"] == approx(500 / (100 + 130), rel=0.02)
    assert "of the work is serial" in gcc_runs["stages"].text("summary")


def test_ranges_and_diff(gcc_runs):
    made = gcc_runs["stages"]
    parts = [region(made, "STAGES", part) for part in ["even..uneven", "uneven..", ".."]]
    assert [row["runs"] for row in parts] == [2, 2, 4]
    assert [row["imbalance"] for row in parts] == approx([1, 1.6, 1.3], rel=0.01)
    assert made.json("regions", "..even")["regions"] == []
    halves = [made.json("regions", half)["regions"][0]["work"] for half in ["..50%", "50%.."]]
    assert sum(halves) == parts[2]["work"] and 0 < halves[0] < halves[1]

    answer = made.json("diff", "even..uneven", "uneven..")
    (row,) = answer["regions"]
    assert row["imbalance"] == approx({"old": 1, "new": 1.6}, rel=0.01)
    assert row["idle"]["change"] == approx(0.6 * parts[1]["work"], rel=0.02)
    assert answer["work"]["new"] == made.json("threads", "uneven..")["imbalance"]["work"]["sum"]


def test_a_merge_adds_regions_up(gcc_runs):
    succeed(
        LIVEGRIND,
        "merge",
        "-o",
        "sum",
        gcc_runs["stages"].path,
        gcc_runs["stages"].path,
    )
    one, both = (region(p, "STAGES", "uneven..") for p in (gcc_runs["stages"], Profile("sum")))
    assert (both["runs"], both["work"]) == (2 * one["runs"], 2 * one["work"])
    assert both["imbalance"] == approx(one["imbalance"])


@long
def test_diff_pairs_a_region_that_has_moved(gcc_runs):
    source = Path("teams.c").absolute()
    source.write_text("\n\n" + (Path(__file__).parents[1] / "programs/teams.c").read_text())
    new = run(build(source, "gcc", "-g", "-fopenmp", "-O2"), "stages")
    command = [
        "diff",
        gcc_runs["stages"].path,
        new.path,
        "--format=json",
        "--regions=on",
    ]
    (row,) = json.loads(succeed(LIVEGRIND, *command))["regions"]
    assert (row["runs"]["old"], row["line"]) == (4, line_of("teams.c", "@STAGES") + 2)


def test_text_names_the_worst_and_advises(gcc_runs):
    text = gcc_runs["all"].text("regions")
    assert f"Threads of {name_of('loops', 'STATIC')}" in text and "schedule(dynamic)" in text
    place = f"teams.c:{line_of('teams.c', '@PHASES')}"
    assert [r["function"] for r in gcc_runs["all"].json("regions", place)["regions"]] == ["phases"]
    assert len(gcc_runs["all"].json("regions", "under=loops")["regions"]) == 5
    assert_one_line_error(livegrind("report", gcc_runs["all"].path, "regions", "spin"), 1, "spin")
    assert_one_line_error(livegrind("report", gcc_runs["plain"].path, "regions"), 1, "--with=")


def check_workers_stand_under_starters(made):
    made.check_laws("regions=on")
    stacks = stacks_of(made, "regions=on")
    spins = {stack: cost for stack, cost in stacks.items() if stack.endswith(";spin")}
    assert sum(spins.values()) == made.function("spin")["self"]
    assert [stack for stack in spins if ";main;" not in stack] == []
    assert [stack for stack in spins if re.search("omp_(fn|outlined|task)", stack)] == []

    def under(*names):
        return sum(c for stack, c in spins.items() if all(f";{n};" in stack for n in names))

    unit = under(name_of("nested", "ALONE")) / 2
    assert under("phases", name_of("phases", "PHASES")) / unit == approx(20, rel=0.01)
    assert under("tasks", name_of("tasks", "TASK", "task")) / unit == approx(40, rel=0.01)
    assert under(name_of("nested", "OUTER"), name_of("nested", "INNER")) / unit == approx(12, 0.01)
    assert [under("small", "apple") / unit, under("large", "pear") / unit] == approx([4, 36], 0.01)
    assert under("small", "pear") == under("large", "apple") == 0


@pytest.mark.parametrize("kind", ["plain", "all"])
def test_workers_stand_under_the_code_that_started_them(gcc_runs, kind):
    check_workers_stand_under_starters(gcc_runs[kind])


@long
@pytest.mark.parametrize("level", ["-O2", "-O0"])
def test_the_same_with_libomp(level):
    check_workers_stand_under_starters(run(teams("clang", level), options=()))


def test_the_view_is_for_people_and_marks_what_it_shares_out(gcc_runs):
    made = gcc_runs["plain"]
    name = name_of("phases", "PHASES")
    assert name in made.text("top", "limit=all")
    assert name not in made.text("top", "limit=all", "regions=off")
    assert made.function("phases._omp_fn.0")["calls"] == 4
    assert made.function(name, "regions=on")["calls"] == 4
    assert made.function("phases")["inclusive"] < made.function(name, "regions=on")["inclusive"] / 3
    assert made.json("summary", f"under={name}", "regions=on")["instructions"] == (
        made.function("phases._omp_fn.0")["inclusive"]
    )
    marked = [f["name"] for f in made.json("top", "regions=on")["functions"] if f.get("estimated")]
    assert {"small", "large"} <= set(marked) and not {"each", "phases", "main"} & set(marked)
    assert made.heap("allocations", "main", "regions=on") >= made.heap("allocations", "main") + 6
    assert made.heap("allocated_bytes", name_of("each", "EACH"), "regions=on") == 8000


@long
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx(compiler):
    made = run(build("regions.cc", compiler, "-g", "-O2", "-fopenmp"))
    row = region(made, "RELAX", source="regions.cc")
    assert row["imbalance"] == approx(1.5, rel=0.03)
    assert re.fullmatch(r"physics::Grid<double>::relax", row["function"])
    assert "operator()" in region(made, "CLEAR", source="regions.cc")["function"]
    (shown,) = re.findall(r"  (\S+::relax \(parallel region at \S+\))", made.text("top"))
    assert made.json("summary", f"under={shown}", "regions=on")["instructions"] == row["work"]


def test_fortran():
    made = run(build("regions.f90", "gfortran", "-g", "-O2", "-fopenmp"))
    row = region(made, "relax", source="regions.f90")
    assert (row["function"], row["runs"]) == ("grid::relax", 3)
    assert row["imbalance"] == approx(1.5, rel=0.02)
    assert region(made, "main", source="regions.f90")["function"] == "model"


def test_a_stripped_program():
    made = run(build("uneven_region.c", "gcc", "-O1", "-s", "-fopenmp"))
    rows = made.json("regions")["regions"]
    assert [(row["runs"], row["line"]) for row in rows] == [(4, None), (1, None)]
    assert [row["imbalance"] for row in rows] == approx([1.6, 1.6], rel=0.01)
    assert made.json("regions")["serial_share"] < 0.01


@long
def test_regions_are_followed_from_the_moment_that_they_are_enabled():
    script = "until tasks\nenable regions\nuntil nested\nregions format=json\nkill\n"
    printed = succeed(LIVEGRIND, "shell", "-o", "profile", teams(), input=script)
    (answer,) = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
    assert sorted(row["function"] for row in answer["regions"]) == ["tasks", "turns"]
    assert any("Regions were followed for" in note for note in answer["notes"])


@long
def test_the_page_has_the_regions(page, gcc_runs):
    made = gcc_runs["stages"]
    page.show(made)
    tables = page.text("#tables")
    for text in [
        "Parallel regions",
        name_of("stages", "STAGES"),
        "1.30",
        "waiting by thread",
    ]:
        assert text in tables
    assert f"{region(made, 'STAGES')['work']:,}" in tables
    assert page.functions()[name_of("stages", "STAGES")]
