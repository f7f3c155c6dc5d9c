"""The portable engine is the oracle: the copying one gives the same profile, row for row."""

import os
import platform
import re
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

import oracle
import workloads
from facts import lines_of, settings_of, source_of
from harness import CHECKED, DEADLINE_S, LIVEGRIND, PROGRAMS, Profile
from harness import build, call, shell_status, succeed
from live import wait_until
from oracle import first_difference, first_difference_in_file
from portable import LEVELS, N_SEEDS
from random_programs import write_program
from records import COSTS, number_at, parts_in, records_in
from seeds import SEED
from targets import NATIVE

ENGINES = ["portable", "copy"]
# Else VEX drops a load whose value is not used, before the tool has seen it.
WITH_ACCESSES = ["--with=accesses", "--vex-iropt-level=0"]

# No two runs of these are alike, even in their own code.
VARYING = {"blocked_killed", "roots", "threaded_fork"}
SAMPLE = {"exceptions", "coroutines", "tail_calls"}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="there is one engine here")


def run(name, engine, command, options=(), status=0, **how):
    words = [CHECKED, "--summary=off", f"--engine={engine}", "-o", Path(name).absolute(), *options]
    # A leak has the time of its slice, and the engines end slices at different instructions.
    words += ["--slices=off"] * any("leaks" in option for option in options)
    result = call(LIVEGRIND, "run", *words, "--", *command, text=False, **how)
    assert shell_status(result) == status, result.stderr
    assert Profile(name).quick.json("summary")["engine"] == engine
    return result.stdout


def assert_same(expected, actual, **how):
    difference = first_difference(expected, actual, **how)
    assert not difference, f"{expected} and {actual} differ in {difference}"


def assert_engines_agree(*command, **how):
    outputs = [run(engine, engine, command, **how) for engine in ENGINES]
    assert_same(*ENGINES)
    expected, actual = (list(Path().glob(f"{engine}.*")) for engine in ENGINES)
    assert len(expected) == len(actual)
    for child in expected:
        differences = [first_difference(child, other) for other in actual]
        assert None in differences, differences
    return outputs


def steady():
    """An environment."""
    library = build("steady_world.c", "gcc", "-shared", "-fPIC")
    return {"PATH": os.environ["PATH"], "PYTHONHASHSEED": "0", "LD_PRELOAD": library}


def builds():
    for expectation, words in settings_of("build"):
        yield expectation, words
    for expectation, flags in settings_of("everywhere"):
        is_cxx = source_of(expectation).endswith(".cc")
        for target in NATIVE:
            compiler = target.cxx_compiler if is_cxx else target.c_compiler
            yield from ((expectation, [compiler, level, "-g", *flags]) for level in LEVELS)


def has_threads(expectation):
    source = (PROGRAMS / source_of(expectation)).read_text()
    return re.search("pthread_create|std::thread|omp parallel", source)


def known_answers():
    for expectation, words in builds():
        is_sample = expectation.stem in SAMPLE and words[:2] in (["gcc", "-O2"], ["g++", "-O2"])
        has_libc_inside = has_threads(expectation) and any("-static" in word for word in words)
        if expectation.stem not in VARYING and not has_libc_inside:
            name = f"{expectation.stem} {' '.join(words)}"
            yield pytest.param(expectation, words, id=name, marks=long_unless(is_sample))


def long_unless(is_sample):
    return [] if is_sample else pytest.mark.long


@pytest.mark.parametrize("expectation, compiler", list(known_answers()))
def test_a_program_with_a_known_answer(expectation, compiler):
    settings = {kind: words for kind, *words in lines_of(expectation)}
    options = settings.get("options", [])
    if any("accesses" in option for option in options):
        options += WITH_ACCESSES[1:]
    program = build(source_of(expectation), *compiler)
    how = {"options": options, "status": int(settings.get("status", [0])[0])}
    how["env"] = steady() if compiler[0] == "rustc" else None
    if not has_threads(expectation):
        assert_engines_agree(program, **how)
        return
    # What the C library does depends on when the threads take turns.
    for engine in ENGINES:
        run(engine, engine, [program], **how)
    difference = first_difference_in_file(*ENGINES, program.name)
    assert not difference, difference


@pytest.mark.parametrize(
    "target, level, options",
    [
        pytest.param(
            target,
            level,
            options,
            id=f"{target.name} {level} {len(options) and 'accesses' or 'calls'}",
            marks=long_unless((target.name, level) == ("gcc", "-O2") and not options),
        )
        for target in NATIVE
        for level in LEVELS
        for options in ([], WITH_ACCESSES)
    ],
)
@pytest.mark.parametrize("number", range(N_SEEDS))
def test_a_random_program(number, target, level, options):
    source = write_program(f"{SEED} {target.name} {level} {number}", Path("random.cc").absolute())
    expected, actual = assert_engines_agree(target.build(source, level), options=options)
    assert actual == expected != b""


def test_random_accesses():
    options = [*WITH_ACCESSES, "--allocator=carve:size=1", "--allocator=uncarve:free=1"]
    assert_engines_agree(
        build("random_accesses.c", "gcc", "-O2", f"-DSEED={SEED}"), options=options
    )


@pytest.mark.long
@pytest.mark.parametrize("options", [[], WITH_ACCESSES], ids=["calls", "accesses"])
@pytest.mark.parametrize("name", [name for name in workloads.NAMES if name != "server"])
def test_a_workload(name, options):
    # Python lists its directory, so the first profile must not be there.
    command = workloads.prepare(name, Path("work"))
    how = {"options": options, "env": steady(), "cwd": "work", "timeout": 900}
    expected, actual = assert_engines_agree(*command, **how)
    assert actual == expected != b""


@pytest.mark.parametrize(
    "analysis", ["cache", "deps", pytest.param("accesses", marks=pytest.mark.long)]
)
def test_an_analysis_is_switched_on_and_off_with_no_count_lost(analysis):
    program = build("switching_analyses.c", "gcc", "-O2", "-g")
    assert_engines_agree(program, analysis, options=WITH_ACCESSES[1:] * (analysis == "accesses"))
    expected, actual = (Profile(engine).quick.check_laws_in_every_range() for engine in ENGINES)
    assert actual.calls("fill", "flip") == actual.calls("[signal]", "flip") == 4
    (segment,) = oracle.Reader("copy", oracle.Context()).segments[1:]
    (n_analysed,) = segment["instructions with the analysis"][analysis,]
    assert 10_000 < n_analysed < actual.json("summary")["instructions"] - 10_000
    if analysis == "deps":
        assert actual.json("deps", "fill") == expected.json("deps", "fill")
        assert actual.json("deps", "fill")["dependences"]


@pytest.mark.long
@pytest.mark.parametrize("analysis", ["cache", "deps"])
def test_an_analysis_is_switched_from_outside_at_any_moment(analysis, spawn):
    program = build("switching_analyses.c", "gcc", "-O2", "-g")
    expected = run("portable", "portable", [program], input=b"")
    words = [CHECKED, "--summary=off", "--engine=copy", "-o", "copy", program]
    child = spawn([LIVEGRIND, "run", *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    wait_until(lambda: call(LIVEGRIND, "ctl", child.pid, "status").returncode == 0)
    for verb in ["enable", "disable"] * 10:
        succeed(LIVEGRIND, "ctl", child.pid, verb, analysis)
    assert child.communicate(timeout=DEADLINE_S)[0] == expected
    assert_same("portable", "copy", ignoring=["meter", "misses", "instructions with the analysis"])


def with_changed_number(data, kind, n_before):
    """In the last record of that kind, it flips the lowest bit of one number."""
    data = bytearray(data)
    at = [start for each, start, end in records_in(data) if each == kind and end > start][-1]
    part, end = next(bounds for bounds in parts_in(data) if at in range(*bounds))
    for _ in range(n_before):
        _, at = number_at(data, at)
    data[at] ^= 1
    struct.pack_into("<I", data, part + 4, zlib.adler32(data[part + 8 : end]))
    return data


def test_the_comparison_finds_one_wrong_count():
    run("right", "portable", [build("random_accesses.c", "gcc", "-O2", "-DSEED=1")], WITH_ACCESSES)
    assert_same("right", "right")
    for kind, n_before, title in [
        (oracle.BLOCK_COUNTS, 2, "executions"),
        (oracle.BLOCKS, 2, "executions"),
        (COSTS, 2, "instructions and calls"),
        (COSTS, 3, "instructions and calls"),
        (oracle.SITES, 5, "instructions and calls"),
        (16, 2, "allocated"),
        (25, 3, "accesses"),
    ]:
        Path("wrong").write_bytes(with_changed_number(Path("right").read_bytes(), kind, n_before))
        for pair in ("right", "wrong"), ("wrong", "right"):
            assert first_difference(*pair).startswith(title), (kind, n_before)
        if kind == oracle.BLOCK_COUNTS:
            assert first_difference_in_file("right", "wrong", "ld-linux-x86-64.so.2")
            assert not first_difference_in_file("right", "wrong", "random_accesses")
