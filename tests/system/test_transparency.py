"""A program cannot tell on which engine it runs: each is compared with a native run. x86-64."""

import platform
import random
import re
import select
import subprocess
from pathlib import Path

import pytest

from harness import (
    DEADLINE_S,
    LIVEGRIND,
    VALGRIND,
    VALGRIND_BIN,
    build,
    call,
    profile,
    shell_status,
    succeed,
)
from random_code import DIGEST, EXTENSIONS, FAULTS, Writer
from test_gdb import in_gdb

CPU = set(Path("/proc/cpuinfo").read_text().split())
HAS_COPY = "CAN_REPLACE = 1" in (Path(LIVEGRIND).parents[1] / "Makefile").read_text()

pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not {"avx2", "bmi2"} <= CPU, reason="this is no x86-64-v3"
)
needs_copy = pytest.mark.skipif(not HAS_COPY, reason="this build has no copying engine")
COPY = pytest.param("copy", marks=needs_copy)
PORTABLE = pytest.param("portable", marks=pytest.mark.long)
on_each_engine = pytest.mark.parametrize("engine", [COPY, PORTABLE])

# Without these, VEX has stale registers at a fault, and drops loads that cannot matter.
EXACT = ["--px-default=allregs-at-each-insn", "--px-file-backed=allregs-at-each-insn"]
LOW, HIGH = ["-no-pie"], ["-fPIE", "-pie", "-Wl,-Ttext-segment=0x300000000"]


WRITABLE = [*LOW, "-DWRITABLE"]


def build_sequences(writer, *flags):
    Path("random.s").write_text(writer.source(is_writable="-DWRITABLE" in flags))
    return build("sequences.c", "gcc", "-O2", "-g", Path("random.s").absolute(), *flags)


def ordinary_sequences(count, extensions=()):
    writer = Writer(random, extensions)
    for number in range(count):
        writer.add_sequence(f"sequence_{number}", random.choice([3, 10, 30]))
    return writer


def digests_in(output):
    return [(line.split()[0], line.split()[1:]) for line in output.splitlines()]


def run_sequences(program, engine, *arguments, options=()):
    """Checks every digest against the native one."""
    made = profile(program, *arguments, options=[f"--engine={engine}", "--summary=off", *options])
    assert_native_digests(program, made.run.stdout)
    return made


def assert_native_digests(program, output):
    native, digests = dict(digests_in(succeed(program))), digests_in(output)
    assert {name for name, _ in digests} == set(native) != set()
    wrong = {
        name: [part for part, ours, right in zip(DIGEST, digest, native[name]) if ours != right]
        for name, digest in digests
        if digest != native[name]
    }
    assert not wrong, "\n".join(f"{name}: {', '.join(parts)}" for name, parts in wrong.items())


def counts_in(made):
    code = made.json("annotate", "random.s", "by=instruction")["code"]
    assert len(code) > 100
    return {row["address"]: (row["function"], row["self"], row.get("calls")) for row in code}


@needs_copy
@pytest.mark.parametrize(
    "link, count",
    [
        pytest.param(HIGH, 20, id="few"),
        pytest.param(LOW, 300, id="low", marks=pytest.mark.long),
        pytest.param(HIGH, 300, id="high", marks=pytest.mark.long),
        pytest.param(WRITABLE, 300, id="writable", marks=pytest.mark.long),
    ],
)
def test_random_code_has_the_native_state_and_the_portable_counts(link, count):
    program = build_sequences(ordinary_sequences(count), *link)
    expected = counts_in(run_sequences(program, "portable"))
    assert counts_in(run_sequences(program, "copy")) == expected


@needs_copy
@pytest.mark.long
def test_random_code_has_the_portable_accesses():
    program = build_sequences(ordinary_sequences(200), *HIGH)
    offsets = {}
    for engine in "portable", "copy":
        made = run_sequences(program, engine, options=["--with=accesses", *EXACT])
        (site,) = [s for s in made.json("accesses")["sites"] if s["allocated_bytes"] == 512]
        offsets[engine] = made.json("accesses", site["site"], "limit=all")["offsets"]
    assert offsets["copy"] == offsets["portable"] != []


@pytest.mark.long
@on_each_engine
@pytest.mark.parametrize("disturbance", ["signals", "threads"])
def test_random_code_is_not_disturbed(engine, disturbance):
    program = build_sequences(ordinary_sequences(100), *HIGH)
    run_sequences(program, engine, disturbance, options=["--fair-sched=yes"])


@needs_copy
@pytest.mark.long
@pytest.mark.parametrize(
    "link", [HIGH, WRITABLE, [*LOW, "-s"]], ids=["far", "writable", "stripped"]
)
@pytest.mark.parametrize("analyses", ["heap", "accesses"])
def test_faults_and_signals_may_come_together(link, analyses):
    program = build_sequences(faulting_sequences(FAULTS, 4), *link)
    run_sequences(program, "copy", "signals", options=[f"--with={analyses}"])


@needs_copy
@pytest.mark.long
@pytest.mark.parametrize("disturbance", ["signals", "threads"])
@pytest.mark.parametrize("analyses", ["heap", "accesses", "cache"])
@pytest.mark.parametrize("has_avx512", [False, True], ids=["narrow", "avx512"])
def test_instructions_that_vex_lacks_run(has_avx512, analyses, disturbance):
    extensions = sorted(CPU & set(EXTENSIONS) - (set() if has_avx512 else {"avx512bw"}))
    if has_avx512 and "avx512bw" not in CPU:
        pytest.skip("this CPU lacks AVX-512")
    flags = [*HIGH, *["-DWITH_AVX512"] * has_avx512]
    program = build_sequences(ordinary_sequences(60, extensions), *flags)
    run_sequences(program, "copy", disturbance, options=["--fair-sched=yes", f"--with={analyses}"])


@needs_copy
def test_wide_arguments_pass_through_lazy_binding():
    if "avx512bw" not in CPU:
        pytest.skip("this CPU lacks AVX-512")
    flags = ["-O3", "-march=skylake-avx512", "-mprefer-vector-width=512", "-ffast-math"]
    program = build("wide_arguments.c", "gcc", *flags, "-Wl,-z,lazy", "-lm")
    assert b"_ZGVeN8v_sin" in program.read_bytes()
    assert profile(program, options=["--engine=copy"]).run.stdout == succeed(program)


def faulting_sequences(kinds, count, depth=3):
    writer = Writer(random, sets_x87_apart=True)
    for kind in kinds:
        for number in range(count):
            writer.add_sequence(f"{kind}_{number}", number % 4, FAULTS[kind], depth)
    return writer


@needs_copy
@pytest.mark.parametrize(
    "link, count",
    [pytest.param(HIGH, 2, id="few"), pytest.param(LOW, 12, id="many", marks=pytest.mark.long)],
)
def test_faults_have_the_native_context(link, count):
    made = run_sequences(build_sequences(faulting_sequences(FAULTS, count), *link), "copy")
    faulted = {name for name, digest in digests_in(made.run.stdout) if digest[-1] != "0"}
    assert {name.rpartition("_")[0] for name in faulted} == set(FAULTS)


@needs_copy
@pytest.mark.long
def test_faults_leave_the_portable_counts():
    """VEX's state at a fault is not the CPU's, so nothing here may branch on it."""
    # It also loses a turn of a `rep`, and counts an instruction that it cannot decode.
    left_out = "branch_to", "rep_midway", "rep_reading", "invalid"
    kinds = [kind for kind in FAULTS if kind not in left_out]
    program = build_sequences(faulting_sequences(kinds, 4, depth=0), *HIGH)
    expected = counts_in(profile(program, options=["--engine=portable", *EXACT]))
    assert counts_in(run_sequences(program, "copy")) == expected


def hits_of_watchpoints(program, place, *options):
    """Checks every digest too."""
    commands = ["handle SIGSEGV SIGBUS SIGFPE SIGILL nostop noprint pass", "tbreak run_target"]
    commands += [
        "continue",
        f"awatch -l {place}",
        "ignore 2 999999",
        "continue",
        "info watchpoints",
    ]
    result = in_gdb(program, *commands, options=options)
    digests = re.findall(r"^\w+_\d+ .*$", result.stdout, re.M)
    assert_native_digests(program, "\n".join(digests))
    return re.findall(r"already hit (\d+)", result.stdout)


@needs_copy
@pytest.mark.long
@pytest.mark.parametrize("analyses", ["heap", "accesses"])
@pytest.mark.parametrize("place", ["heap[40]", "local[40]", "area.data[40]", "stack[1900]"])
def test_random_code_hits_a_watchpoint_as_under_vex(place, analyses):
    program = build_sequences(ordinary_sequences(12), *HIGH)
    hits = hits_of_watchpoints(program, place, f"--with={analyses}")
    assert hits == hits_of_watchpoints(program, place, "--engine=portable", *EXACT) != []


@needs_copy
@pytest.mark.long
def test_faults_have_the_native_context_beside_a_watchpoint():
    # gdb takes SIGTRAP for its own.
    kinds = [kind for kind in FAULTS if kind != "int3"]
    program = build_sequences(faulting_sequences(kinds, 4), *HIGH)
    assert hits_of_watchpoints(program, "*(char *) 4096") == []


def assert_as_native(engine, source, case, status=0):
    program = build(source, "gcc", "-O1", "-g", "-pthread", "-lm")
    native = call(program, case)
    assert (shell_status(native), native.stderr) == (status, "") and native.stdout
    options = [f"--engine={engine}", "--fair-sched=yes"]
    made = profile(program, case, options=options, status=status)
    assert made.run.stdout == native.stdout
    return made


def cases(names, not_portable=""):
    """The portable engine is known to fail the latter."""
    portable = [pytest.param("portable", name, marks=pytest.mark.long) for name in names.split()]
    marks = [needs_copy, pytest.mark.long]
    copy = [pytest.param("copy", name, marks=marks) for name in f"{names} {not_portable}".split()]
    return pytest.mark.parametrize("engine, case", copy + portable)


@cases("signals sent_faults threads")
def test_a_loop_with_no_calls_can_be_interrupted(engine, case):
    assert_as_native(engine, "tight_loops.c", case)


@cases("", "main thread")
def test_a_stack_overflow_is_caught(engine, case):
    assert_as_native(engine, "overflows.c", case)


@cases("unhandled no_signal_stack")
def test_a_stack_overflow_kills(engine, case):
    made = assert_as_native(engine, "overflows.c", case, status=139)
    assert made.function("by_call")["calls"] > 10_000


@cases("between_calls callee return_site other_view", "next_instruction own_loop own_branch by_rep")
def test_code_may_change_itself(engine, case):
    assert_as_native(engine, "self_changing.c", case)


@cases("rounding_kept", "rounding denormals sticky_flags kept environment handler traps")
def test_the_modes_of_vector_arithmetic_hold(engine, case):
    assert_as_native(engine, "vector_modes.c", case)


@needs_copy
def test_faults_within_strings_and_a_full_log_lose_no_access():
    made = profile(build("logged_strings.c", "gcc", "-O1", "-g"), options=["--with=accesses"])
    found = {
        frame["function"]: (site["reads"], site["writes"])
        for site in made.json("accesses")["sites"]
        for frame in site["stack"]
    }
    assert found["upwards"] == (0, 3 * 4096)
    assert found["downwards"] == (3 * 512, 3 * 512)
    assert found["filling"] == (0, 2**18 - 1)


@needs_copy
@pytest.mark.long
@pytest.mark.parametrize("analysis", ["accesses", "cache"])
def test_a_repeated_load_repeats_under_vex_too(analysis):
    program = build("repeated_load.c", "gcc", "-O1", "-g")
    copied = profile(program, options=["--engine=copy"])
    made = profile(program, options=["--engine=copy", f"--with={analysis}"])
    assert made.run.stdout == copied.run.stdout == succeed(program)
    assert made.function("load")["self"] == copied.function("load")["self"]


@cases("near far", "page_ends")
def test_code_and_data_may_be_anywhere(engine, case):
    assert_as_native(engine, "far_code.c", case)


@needs_copy
@pytest.mark.long
@pytest.mark.parametrize("steps, n_notes", [("no-network", 0), ("no-signal-stack", 1)])
def test_a_note_tells_when_a_filter_ends_copying(steps, n_notes):
    made = profile(build("habits.c"), steps, "thread", options=["--engine=copy"], status=7)
    assert made.function("serve")["calls"] == 1
    assert sum("copying engine" in note for note in made.json("summary")["notes"]) == n_notes


@needs_copy
@pytest.mark.long
def test_vgdb_may_break_in_at_any_instruction(spawn):
    """If no answer comes in time, it makes the process call the gdbserver, by ptrace."""
    prefix = f"--vgdb-prefix={Path.cwd()}/vgdb"
    command = [VALGRIND, "-q", "--tool=livegrind", prefix, "--engine=copy", "--out=profile"]
    environment = {"VALGRIND_LIB": succeed(LIVEGRIND, "libdir").strip()}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    child = spawn([*command, build("long_fill.c")], env=environment, **pipes)
    assert select.select([child.stdout], [], [], DEADLINE_S)[0]
    assert child.stdout.readline() == "ready\n"
    vgdb = [VALGRIND_BIN / "vgdb", prefix, f"--pid={child.pid}", "--max-invoke-ms=1"]
    for _ in range(20):
        succeed(*vgdb, "v.info", "n_errs_found", env={})
    assert child.communicate(timeout=DEADLINE_S)[0] == "0\n"


@needs_copy
@pytest.mark.long
def test_a_called_coroutine_may_return_after_a_fault():
    """No instruction may fall to the root of its contexts; `profile` checks the sums."""
    writer = Writer(random)
    writer.add_function("leaving", "call 1f; ret; 1: call leave_two; ud2")
    piece = "lea .La{L}(%rip), {c}; push {c}; ret; .La{L}: " + FAULTS["call_to"] + "; js leaving"
    writer.add_sequence("returning", 0, piece, depth=0)
    run_sequences(build_sequences(writer, *LOW), "copy")
