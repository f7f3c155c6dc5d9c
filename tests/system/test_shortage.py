"""Under a limit on memory or on files, the program goes on, and its profile says what it lacks."""

import os
import re
import resource
from pathlib import Path

import pytest

from harness import LIVEGRIND, Profile, assert_one_line_error, build, call, livegrind, profile
from live import Phases

ALL_ANALYSES = "--with=accesses,leaks,deps,cache,branches,jumps,syscalls,sharing,locks,stacks"
CONTEXTS, HEAP, COUNTING = "the tree of calls", "the heap", "all counting"
needs_x86_64 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="it writes x86-64 code")


def cap(size_kib, kind=resource.RLIMIT_AS):
    return lambda: resource.setrlimit(kind, (size_kib << 10, size_kib << 10))


def run(size_kib, *arguments, kind=resource.RLIMIT_AS):
    """For profiles that are too large to check the laws on in a moment."""
    result = livegrind("run", "-o", "profile", *arguments, preexec_fn=cap(size_kib, kind))
    assert result.returncode == 0, result.stderr
    made = Profile("profile").quick
    made.run = result
    assert made.json("summary")["state"] == "exited"
    return made


def notes_of(made):
    return made.quick.json("summary")["notes"]


def given_up(made):
    pattern = r"Memory ran short after [\d,]+ instructions, so (.*?) (?:was|stopped|could)"
    return [found[1] for note in notes_of(made) if (found := re.match(pattern, note))]


def appetite():
    return build("appetite.c", "gcc", "-O0", "-g")


def test_scan_for_leaks_fits_beside_a_million_blocks():
    made = run(400000, "--with=leaks", build("small_blocks.c"))
    assert made.json("leaks")["leak_totals"]["reachable"] == {"bytes": 30 << 20, "blocks": 1310720}
    assert given_up(made) == []


def test_scan_that_fails_is_a_note():
    made = run(150000, "--with=leaks", appetite(), "everything", 100000)
    assert made.json("summary")["heap"]["live_bytes"] > 50e6
    assert any("scan for leaks" in note and "not enough memory" in note for note in notes_of(made))
    assert any("The program was refused" in note for note in notes_of(made))
    assert_one_line_error(livegrind("report", "profile", "leaks"), 1, "not enough memory")


def test_live_scans_and_switches_fail_without_harm(spawn):
    phases = Phases(spawn)
    phases.do("b")
    used_kib = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{phases.pid}/status").read_text())[1])
    usual = resource.prlimit(phases.pid, resource.RLIMIT_AS)
    resource.prlimit(phases.pid, resource.RLIMIT_AS, ((used_kib + 16000) << 10, usual[1]))
    for command in ["leaks"], ["who", "0x1000"], ["enable", "deps"]:
        assert_one_line_error(phases.ctl(*command), 1, "not enough memory")
    resource.prlimit(phases.pid, resource.RLIMIT_AS, usual)
    assert "still reachable" in phases.ctl("leaks").stdout
    assert phases.ctl("enable", "accesses").returncode == 0
    phases.do("a")
    made = phases.finish()
    assert made.calls("alpha", "work") == 10
    assert not any("scan" in note and "failed" in note for note in notes_of(made))


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["-v", "-d"])
def test_contexts_stop_growing_and_counts_stay_exact(kind):
    made = run(200000, build("many_contexts.c"), kind=kind)
    assert made.run.stdout == "done\n"
    assert "Memory ran short" in made.run.stderr, "the summary is printed too"
    assert given_up(made) == [CONTEXTS]
    assert made.function("f0")["calls"] == 1 << 20
    assert any("short of memory, and later calls lost" in note for note in notes_of(made))


@pytest.mark.parametrize("analysis", ["accesses", "deps"])
def test_analysis_works_the_same_under_a_limit(analysis):
    def answer(**how):
        made = profile(program, "sites", 4, options=[f"--with={analysis}"], **how)
        return made.quick.json(analysis)

    program = appetite()
    assert answer(preexec_fn=cap(300000)) == answer()


@pytest.mark.parametrize(
    "size_kib, options, arguments, expected",
    [
        (130000, "--with=accesses", "sites 16 mark 2", ["accesses", CONTEXTS]),
        (200000, "--with=accesses --offsets=64M", "bytes 30", ["accesses"]),
        (200000, "--with=deps", "bytes 20 bytes 60", ["deps"]),
        (98000, "--with=accesses", "bytes 1", ["accesses"]),
        (150000, "", "blocks 1000000", [HEAP]),
        # The program gets what the tool held, but only if that helps.
        (250000, "", "blocks 500000 bytes 156", [HEAP]),
        (200000, "--with=deps", "interleaved 25 bytes 75", ["deps"]),
        (150000, "--with=accesses", "too_much 1 blocks 100000", []),
        (120000, "", "contexts 20 bytes 12", [CONTEXTS]),
        (100000, "", "events 2000", [CONTEXTS]),
        (100000, "--event=recursion", "recursion 250000", [CONTEXTS, HEAP, COUNTING]),
        (100000, "", "coroutines 50000 signals 9 child 4 mark 1", [CONTEXTS, HEAP, COUNTING]),
    ],
)
def test_each_kind_of_growth_is_given_up(size_kib, options, arguments, expected):
    made = run(size_kib, "--summary=off", *options.split(), appetite(), *arguments.split())
    assert (made.run.stdout, given_up(made)) == ("done\n", expected)


@needs_x86_64
@pytest.mark.parametrize("size_kib", range(92000, 116000, 4000))
def test_much_code_leaves_valgrind_its_room_under_any_limit(size_kib):
    made = run(size_kib, "--summary=off", appetite(), "code", "200000")
    assert (made.run.stdout, given_up(made)) == ("done\n", [CONTEXTS, HEAP, COUNTING])


def test_no_limit_passes_on_an_analysis_that_was_given_up():
    run(200000, "--summary=off", "--with=accesses", "--offsets=64M", appetite(), "bytes", "30")
    compare = ["diff", "profile", "profile"]
    assert livegrind(*compare, "--fail-above=instructions=1%").returncode == 0
    refusal = livegrind(*compare, "--fail-above=heap-read=1%")
    assert refusal.returncode == 1 and "ran short of memory" in refusal.stderr


def test_limit_on_data_does_not_count_bare_addresses():
    arguments = [appetite(), "blocks", 500000, "addresses", 156]
    assert given_up(run(250000, *arguments, kind=resource.RLIMIT_DATA)) == []
    assert given_up(run(250000, *arguments)) == [HEAP]


@pytest.mark.parametrize("lasts", ["", "+"], ids=["once", "for-good"])
def test_any_allocation_may_fail(lasts):
    """ALLOCATIONS=all in the environment tries each of them."""
    command = [appetite(), *"sites 8 mark 1 blocks 20000 events 2 signals 2 child 4".split()]
    options = ["--summary=off", ALL_ANALYSES, "--event=depth4"]
    whole = profile(*command, options=options).quick.json("summary")
    is_thorough = os.environ.get("ALLOCATIONS") == "all"
    for number in range(1, 4000) if is_thorough else [1, 30, 200, 600, 1100, 1600]:
        failure = f"--fail-allocation={number}{lasts}"
        result = call(LIVEGRIND, "run", "-o", "profile", failure, *options, *command)
        assert (result.returncode, result.stdout) == (0, "done\n"), (failure, result.stderr)
        made = Profile("profile")
        total = made.check_laws()
        assert made.quick.json("summary")["state"] == "exited"
        assert given_up(made) or is_thorough, failure
        assert (total == whole["instructions"]) == (COUNTING not in given_up(made)), failure


def test_soft_limit_that_the_program_sets_on_files_is_its_own():
    made = profile(build("own_file_limit.c"))
    assert made.run.stdout == "done\n"
    assert "livegrind: cannot" not in made.run.stderr
    assert [made.calls("main", "after", part) for part in ("..limited", "limited..")] == [1, 1]
    (child,) = Path().glob("profile.*")
    assert Profile(child).calls("main", "after") == 1


@pytest.mark.parametrize("options", [[], ["--trace-children=yes"]], ids=["wrapper", "traced"])
def test_soft_limit_on_files_lasts_through_exec(options):
    script = f"ulimit -S -f 0; exec {appetite()} contexts 8 child 4 file_limit 0"
    result = livegrind("run", *options, "-o", "profile", "sh", "-c", script)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
    rows = [Profile(path).quick.json("top")["functions"] for path in Path().glob("profile*")]
    assert sorted(f["calls"] for top in rows for f in top if f["name"] == "leaf") == [16, 256]


def test_hard_limit_on_files_leaves_the_run_up_to_there():
    result = livegrind("run", "-o", "profile", build("own_file_limit.c"), "hard")
    assert (result.returncode, result.stdout) == (0, "done\n")
    assert "File too large" in result.stderr
    assert Profile("profile").calls("main", "before") == 1
