"""Data dependences, beyond what the programs' .expect files say."""

import pytest

from harness import LIVEGRIND, assert_one_line_error, build, line_of, livegrind, need, peak_kib
from harness import profile, succeed
from live import Phases

DEPS = ["--with=deps"]
PLAIN = ["gcc", "-O0", "-g", "-pthread"]
N_CELLS = 1 << 15


def find(report, kind, source, first, second):
    wanted = kind, line_of(source, first), line_of(source, second)
    (row,) = [
        r for r in report["dependences"] if (r["kind"], r["from_line"], r["to_line"]) == wanted
    ]
    return row


def test_report_of_a_function():
    made = profile(build("dependences.c", *PLAIN), options=DEPS)
    report = made.json("deps", "plan")
    assert len(report["dependences"]) == 4
    (through,) = find(report, "RAW", "dependences.c", "@right", "@add")["through"]
    assert (through["kind"], through["name"]) == ("global", "right")
    assert [(end["function"], end["line"]) for end in through["example"].values()] == [
        ("fill", line_of("dependences.c", "@store")),
        ("add", line_of("dependences.c", "@load")),
    ]

    # One fill can run beside the other, and all the rest is one chain.
    (plan,) = report["functions"]
    one_fill = made.function("fill")["inclusive"] // 3
    assert plan["serial"] == made.function("plan")["inclusive"]
    assert 0 <= plan["serial"] - plan["critical_path"] - one_fill <= made.function("plan")["self"]
    assert plan["parallelism"] == pytest.approx(plan["serial"] / plan["critical_path"])
    assert [pair["first"]["inclusive"] for pair in report["independent"]] == [one_fill]
    assert not plan["optimised"] and report["notes"] == []

    (arrow,) = [line for line in made.text("deps", "plan").splitlines() if "add();" in line]
    assert arrow.startswith("RAW") and "->" in arrow

    need("dot")
    made.text("export", "dot", "plan.dot", "deps=plan")
    picture = succeed("dot", "-Tplain", "plan.dot")
    assert (picture.count("\nnode "), picture.count("\nedge ")) == (4, 4)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_optimised_function_gets_a_warning(compiler):
    made = profile(build("dependences.c", compiler, "-O2", "-g"), options=DEPS)
    assert made.json("deps", "plan")["functions"][0]["optimised"]
    assert "Registers are not tracked" in made.text("deps", "plan")


def test_ranking_and_the_halves_of_a_merge_sort():
    made = profile(build("parallel.c", *PLAIN), options=DEPS)
    report = made.json("deps")
    savings = [f["serial"] - f["critical_path"] for f in report["functions"]]
    assert savings == sorted(savings, reverse=True)
    by_name = {f["name"]: f for f in report["functions"]}
    assert by_name["merge_sort"]["parallelism"] > 4 > 1.2 > by_name["list"]["parallelism"]
    assert (report["loops"][0]["function"], report["loops"][0]["iterations"]) == ("stencil", 1016)

    (pair,) = made.json("deps", "merge_sort")["independent"]
    halves = [pair["first"]["inclusive"], pair["second"]["inclusive"]]
    assert 0.9 < halves[0] / halves[1] < 1.1
    assert 0.8 < sum(halves) / made.function("merge_sort")["inclusive"] < 0.95

    stencil = made.json("deps", "stencil")["dependences"]
    carriers = {t["loop_line"] for d in stencil for t in d["through"] if t["name"] == "before"}
    assert carriers == {None, line_of("parallel.c", "@time-loop")}


def test_a_free_is_not_offered_to_run_beside_a_use():
    made = profile(build("false_dependences.c", *PLAIN), options=DEPS)
    pairs = made.json("deps", "freed_late")["independent"]
    lines = [(pair["first"]["line"], pair["second"]["line"]) for pair in pairs]
    first, second, free = (
        line_of("false_dependences.c", m) for m in ("@use-first", "@use-second", "@free-first")
    )
    assert (second, free) in lines and (first, free) not in lines


def test_a_mapped_file_has_dependences_while_it_can_be_written():
    source = "protected_pages.c"
    report = profile(build(source, *PLAIN), options=DEPS).json("deps", "main")
    assert find(report, "WAR", source, "@before", "@change")["count"] == 1
    assert find(report, "RAW", source, "@change", "@after")["count"] == 1


def test_events_and_threads():
    options = [*DEPS, "--event=load", "--event=transform", "--event=audit"]
    made = profile(build("pipeline.c", *PLAIN), options=options)
    for filters, n_threads in ([], 2), (["thread=2"], 1):
        events = made.json("deps", *filters)["events"]
        on_heap = {
            (e["kind"], e["from"], e["to"]): t["count"] // n_threads
            for e in events
            for t in e["through"]
            if t["kind"] == "heap"
        }
        assert on_heap == {
            ("RAW", "[before any event]", "load"): 2 * N_CELLS,
            ("RAW", "load", "transform"): 2 * N_CELLS,
            ("RAW", "transform", "[code after transform]"): 2,
            ("RAW", "audit", "audit"): 1,
            ("WAR", "transform", "load"): N_CELLS,
            ("WAR", "[code after transform]", "transform"): 1,
            ("WAW", "load", "load"): N_CELLS,
            ("WAW", "transform", "transform"): N_CELLS,
            ("WAW", "audit", "audit"): 1,
        }

    report = made.json("deps", "work")
    assert "Each of the 2 threads was analysed on its own" in report["notes"][0]
    (through,) = find(report, "RAW", "pipeline.c", "@load", "@transform")["through"]
    assert through["name"] == f"block from work (pipeline.c:{line_of('pipeline.c', '@job')})"

    made.text("export", "dot", "events.dot", "deps=events")
    assert "[code after transform]" in open("events.dot").read()


def test_enable_and_disable_while_it_runs(spawn):
    running = Phases(spawn)
    running.do("b")
    assert running.ctl("enable", "deps").returncode == 0
    running.do("a")
    assert running.ctl("mark", "one").returncode == 0
    running.do("a")
    assert "work (phases.c" in running.ctl("deps", "alpha").stdout
    assert running.ctl("disable", "deps").returncode == 0
    running.do("ab")
    made = running.finish()
    for within, n_calls in ("..", 2), ("one..", 1):
        report = made.json("deps", "alpha", within)
        assert find(report, "RAW", "phases.c", "@alpha", "@alpha")["count"] == 9 * n_calls
        assert "Dependences were recorded during" in report["notes"][0]
    assert_one_line_error(livegrind("report", "profile", "deps", "beta"), 1, "did not run while")


def test_analysis_stops_at_its_memory_limit_and_the_rest_goes_on():
    program = build("pipeline.c", *PLAIN)
    made = profile(program, options=[*DEPS, "--deps-memory=2M"])
    assert "deps has reached --deps-memory" in made.run.stderr
    assert "stopped at instruction" in made.json("deps")["notes"][0]
    assert made.calls("work", "transform") == 4
    assert made.heap("allocations", "work") >= 2


def test_memory_does_not_follow_the_length_of_the_run():
    program = build("pipeline.c", *PLAIN)
    assert peak_kib(*DEPS, program, "40") < 1.25 * peak_kib(*DEPS, program, "4")


def test_errors_name_their_cause():
    program = build("dependences.c", "gcc", "-O0")
    assert_one_line_error(livegrind("run", "--deps-memory=5", program), 2, "at least 1M")
    profile(program)
    assert_one_line_error(livegrind("report", "profile", "deps"), 1, "--with=deps")
    profile(program, options=DEPS)
    assert_one_line_error(livegrind("report", "profile", "deps", "plan"), 1, "-O0 -g")
    succeed(LIVEGRIND, "merge", "-o", "merged", "profile", "profile")
    assert_one_line_error(livegrind("report", "merged", "deps", "thread=1"), 1, "process=PID")
