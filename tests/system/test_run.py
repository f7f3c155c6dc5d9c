"""`livegrind run`: the program is undisturbed, and each process's file is where it should be."""

import os
import re
import resource
import signal
from pathlib import Path

import pytest

from harness import LIVEGRIND, VALGRIND, Profile, assert_one_line_error, build, call, livegrind
from harness import profile, succeed
from live import Phases


def profiles(pattern):
    return sorted(path.name for path in Path().glob(pattern))


def test_streams_and_status_are_the_programs():
    result = livegrind(
        "run", "sh", "-c", 'read x; echo "$x $$"; echo oops >&2; exit 42', input="hi\n"
    )
    word, pid = result.stdout.split()
    assert (result.returncode, word) == (42, "hi")
    assert result.stderr.startswith("oops\n")
    assert "instructions" in result.stderr and f"livegrind.out.{pid}" in result.stderr
    assert Profile(f"livegrind.out.{pid}").json("summary")["exit_status"] == 42


@pytest.mark.parametrize("name", ["TERM", "SEGV", "INT"])
def test_fatal_signal_is_passed_on_and_the_profile_is_complete(name):
    number = getattr(signal, f"SIG{name}")
    made = profile("sh", "-c", f"kill -{name} $$", status=128 + number)
    assert made.run.returncode == -number
    assert made.json("summary")["state"] == "killed"


def test_summary_survives_a_program_that_closes_its_streams():
    result = livegrind("run", "sh", "-c", "exec 0<&- 1>&- 2>&-; cd /")
    assert result.returncode == 0 and "Heap peak" in result.stderr


def test_plain_valgrind_takes_the_same_options():
    environment = {**os.environ, "VALGRIND_LIB": succeed(LIVEGRIND, "libdir").strip()}
    options = ["-q", "--tool=livegrind", "--out=plain", "--collect=off"]
    result = call(VALGRIND, *options, build("peak_spike.c"), env=environment)
    assert (result.returncode, result.stderr) == (0, "")
    summary = Profile("plain").json("summary")
    assert (summary["instructions"], summary["heap"]["peak_bytes"]) == (0, 1009000)


def test_name_expands_and_may_have_spaces_and_accents():
    Path("a é").mkdir()
    environment = {**os.environ, "RANK": "3"}
    program = build("peak_spike.c", output="a é/pïke x")
    assert livegrind("run", "-o", "a é/r%q{RANK} 100%%", program, env=environment).returncode == 0
    assert Profile("a é/r3 100%").function("spike")["line"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["no-such-program"], "no-such-program"),
        (["./missing"], "No such file"),
        (["/etc"], "not a regular file"),
        (["-o", "no/such/file", "touch", "ran"], "no/such/file"),
        (["-o", ".", "touch", "ran"], "directory"),
        (["-o", "/dev/full", "touch", "ran"], "/dev/full"),
        (["-o", "%q{NOT_SET_HERE}", "touch", "ran"], "variable"),
        (["-o", "%z", "touch", "ran"], "%p"),
        (["--collect=maybe", "touch", "ran"], "on or off"),
        (["--checkpoint=soon", "touch", "ran"], "duration"),
        (["--with=magic", "touch", "ran"], "magic"),
        (["--frobnicate", "touch", "ran"], "--frobnicate"),
        (["-o"], "file name"),
    ],
)
def test_mistakes_are_refused_before_the_run(arguments, cause):
    assert_one_line_error(livegrind("run", *arguments), 2, cause)
    assert not list(Path().iterdir())


def test_a_link_at_the_output_is_replaced_not_followed():
    Path("precious").write_text("keep")
    Path("profile").symlink_to("precious")
    profile("true")
    assert Path("precious").read_text() == "keep"


def test_child_starts_from_zero_with_its_parents_stack():
    parent = profile(build("fork_exec.c"))
    assert "--trace-children=yes" in parent.run.stderr
    (name,) = profiles("profile.*")
    child = Profile(name).check_laws_in_every_range()
    assert name == f"profile.{child.json('summary')['pid']}"
    assert child.calls("child_work", "step", "under=main") == 7
    assert child.calls("before_fork", "step") == 0
    assert child.function("main")["calls"] == 0


def test_child_inherits_live_blocks_but_no_allocations(spawn):
    script = "import os; kept = bytearray(5_000_000); os._exit(0) if not os.fork() else os.wait()"
    profile("/usr/bin/python3", "-S", "-c", script)
    heap = Profile(*profiles("profile.*")).check_laws_in_every_range().json("summary")["heap"]
    assert heap["live_bytes"] > 5_000_000 > heap["allocated_bytes"]


def test_child_that_only_execs_leaves_no_file():
    profile("sh", "-c", "/bin/true; /bin/true; exit 0")
    assert profiles("profile*") == ["profile"]


def test_traced_images_get_numbers_in_the_first_directory():
    first = profile("env", "-C", "/", "env", "true", options=["--trace-children=yes"])
    assert profiles("profile*") == ["profile", "profile.1", "profile.2"]
    assert first.json("summary")["state"] == "exec"
    assert Path(Profile("profile.2").json("summary")["command"][0]).name == "true"


def test_an_earlier_runs_files_are_replaced():
    for _ in range(2):
        profile("env", "true", options=["--trace-children=yes"])
    assert profiles("profile*") == ["profile", "profile.1"]


def test_failed_exec_does_not_end_the_profile():
    Path("junk").write_text("#!/no/such/interpreter\n")
    made = profile("bash", "-c", "shopt -s execfail; exec ./junk; exit 3", status=3)
    assert made.json("summary")["state"] == "exited"


def test_deleted_profile_comes_back():
    assert profile("rm", "profile").json("summary")["instructions"] > 0


def test_sigkill_in_a_busy_loop_leaves_the_last_checkpoint(spawn):
    phases = Phases(spawn, "--checkpoint=0.05s")
    phases.do("as")
    while "spin" not in phases.profile.text("top", "limit=1"):
        assert phases.process.poll() is None
    phases.process.kill()
    phases.process.wait()
    assert phases.profile.check_laws_in_every_range().calls("alpha", "work") == 10
    assert phases.profile.json("summary")["warnings"] == []


def test_full_disk_costs_nothing_once_there_is_room_again(spawn):
    phases = Phases(spawn)
    unlimited = resource.prlimit(phases.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(phases.pid, resource.RLIMIT_FSIZE, (1000, unlimited[1]))
    phases.do("a")
    assert "only in memory" in phases.vgdb("mark", "full")
    assert "File too large" in phases.vgdb("top")
    phases.do("b")
    resource.prlimit(phases.pid, resource.RLIMIT_FSIZE, unlimited)
    made = phases.finish()
    assert (made.calls("alpha", "work", "..full"), made.calls("beta", "work", "full..")) == (10, 20)


def test_context_limit_keeps_counts_exact_and_says_so():
    program = build("context_split.c")
    exact = profile(program).json("summary")["instructions"]
    made = profile(program, options=["--max-contexts=100"])
    assert made.json("summary")["instructions"] == exact
    assert made.calls("job", "unit") == 1001
    assert "--max-contexts" in made.text("top")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the tool's own code is for x86-64")
def test_returns_and_computed_jumps_spare_the_dispatcher():
    loop = "for i = 1, 100000 do math.abs(i) end"
    statistics = profile("lua5.4", "-e", loop, options=["--stats=yes"]).run.stderr
    n_transfers = re.search(r"([\d,]+) indir transfers", statistics)[1]
    assert int(n_transfers.replace(",", "")) < 20000


def test_valgrind_can_profile_its_translations():
    assert "SB rank 0" in profile("true", options=["--profile-flags=10000000"]).run.stderr
