"""Asking never harms the program, whatever it has done to itself, and lets no other user in."""

import glob
import json
import os
import re
import select
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import CHECKED, DEADLINE_S, LIVEGRIND, VALGRIND_BIN, Profile, assert_one_line_error
from harness import build, call, livegrind, need, succeed
from live import NOBODY, Phases, companion_of, is_gone, need_public_valgrind, need_root, wait_until

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
STRANGER = {"user": 65533, "group": 65533, "extra_groups": []}


class Server:
    """tests/programs/habits.c, after those steps."""

    def __init__(self, spawn, steps, *options, runner=LIVEGRIND, **how):
        if re.search("drop|chroot", steps):
            need_root()
        self.process = spawn(
            [runner, "run", CHECKED, "-o", "profile", *options, build("habits.c"), *steps.split()],
            stderr=subprocess.PIPE,
            env={**os.environ, "LOGNAME": "somebody", "HOSTNAME": "somewhere"},
            **PIPES,
            **how,
        )
        self.pid = int(self.process.stdout.readline())
        self.path = Path("profile" if self.pid == self.process.pid else f"profile.{self.pid}")

    def serve(self, n_times):
        for _ in range(n_times):
            self.process.stdin.write("s")
            self.process.stdin.flush()
            assert self.process.stdout.readline() == "served\n"

    def ctl(self, *command):
        return succeed(LIVEGRIND, "ctl", self.pid, *command)

    def vgdb(self, *command, **how):
        environment = {**os.environ, "LOGNAME": "somebody", "HOSTNAME": "somewhere"}
        vgdb = [VALGRIND_BIN / "vgdb", f"--pid={self.pid}", "--max-invoke-ms=5"]
        return call(*vgdb, *command, env=environment, **how)

    def finish(self):
        _, self.errors = self.process.communicate("", timeout=DEADLINE_S)
        assert self.process.returncode == 7, self.errors
        assert "exited with status 7" in self.errors and "==" not in self.errors
        assert not list(Path().glob("vgdb-pipe*"))
        return Profile(self.path).check_laws_in_every_range()


def calls_of_serve(report):
    return sum(f["calls"] for f in json.loads(report)["functions"] if f["name"] == "serve")


@pytest.mark.parametrize(
    "steps, option",
    [
        ("title", "-q"),
        ("cd", "--vgdb-prefix=vgdb-pipe"),
        ("drop", "-q"),
        ("chroot", "-q"),
        ("no-processes no-network", "-q"),
        ("no-opening", "-q"),
        ("title fork drop", "-q"),
        ("chroot drop no-opening fork", "-q"),
        ("title chroot drop fork", "--trace-children=yes"),
    ],
)
def test_every_door_works_on_a_server(spawn, steps, option):
    server = Server(spawn, steps, option)
    assert re.search(rf"^ *{server.pid} +free .* \S+habits", succeed(LIVEGRIND, "list"), re.M)
    server.serve(1)
    assert "marked a" in server.ctl("mark", "a")
    server.serve(2)
    assert calls_of_serve(server.ctl("top", "a..", "format=json")) == 2
    assert "200" in server.ctl("leaks")
    # Each of these opens Valgrind's FIFOs again.
    script = "pause\nmark b\ngdb -batch -ex backtrace\ncontinue\n"
    assert re.search(r"#\d.* main ", succeed(LIVEGRIND, "attach", server.pid, input=script))
    server.serve(3)
    assert calls_of_serve(server.vgdb("top", "b..", "format=json").stdout) == 3
    server.serve(1)
    assert server.finish().function("serve", "a..")["calls"] == 6
    assert not list(Path().glob("jail/*"))


def test_a_child_that_may_not_call_the_companion_lives_and_has_its_profile(spawn):
    server = Server(spawn, "no-network fork")
    server.serve(2)
    assert_one_line_error(livegrind("ctl", server.pid, "status"), 1, "no companion")
    assert server.finish().function("serve")["calls"] == 2


def test_fifos_that_are_deleted_under_a_connection_harm_nothing(spawn):
    server = Server(spawn, "")
    script = "pause\n!rm vgdb-pipe*\n"
    succeed(LIVEGRIND, "attach", server.pid, input=script)
    server.serve(1)
    assert calls_of_serve(server.ctl("top", "format=json")) == 1
    server.finish()


def assert_locked_out(public, server, user):
    refusal = call(public, "ctl", server.pid, "mark", "intruder", **user)
    assert_one_line_error(refusal, 1, "another user")
    assert str(server.pid) not in call(public, "list", **user).stdout
    assert [path for path in Path().glob("vgdb-pipe*") if path.stat().st_uid == user["user"]] == []
    assert [path for path in Path().glob("vgdb-pipe*") if path.stat().st_mode & 0o077] == []


def test_the_user_that_a_server_becomes_gains_no_way_in(spawn, public):
    server = Server(spawn, "drop fork", "--trace-children=yes")
    assert_locked_out(public, server, NOBODY)
    assert server.finish().json("summary")["marks"] == []


def test_root_drives_another_users_process_and_a_stranger_does_not(spawn, public):
    need_root()
    need_public_valgrind()
    server = Server(spawn, "", runner=public, **NOBODY)
    assert_locked_out(public, server, STRANGER)
    succeed(public, "ctl", server.pid, "mark", "own", **NOBODY)
    succeed(LIVEGRIND, "attach", server.pid, input="mark running\npause\nmark stopped\n")
    marks = server.finish().json("summary")["marks"]
    assert [mark["name"] for mark in marks] == ["own", "running", "stopped"]


def test_a_process_with_fewer_rights_writes_no_file_with_the_companions(spawn, public):
    Path("private").mkdir(0o700)
    server = Server(spawn, "drop")
    assert "Permission denied" in server.vgdb("dump-callgraph", "private/graph").stdout
    assert "wrote" in server.vgdb("dump-callgraph", "graph").stdout
    assert Path("graph").stat().st_uid == NOBODY["user"]
    server.finish()
    assert not list(Path("private").iterdir())


@pytest.mark.parametrize("steps", ["chroot", "no-opening"])
def test_a_confined_process_reaches_no_file_through_the_companion(spawn, steps):
    server = Server(spawn, steps)
    server.serve(1)
    assert "livegrind ctl" in server.vgdb("dump-callgraph", Path("graph").absolute()).stdout
    assert not Path("graph").exists()
    assert "malloc(100)" not in server.vgdb("annotate", "serve").stdout
    assert "malloc(100)" in server.ctl("annotate", "serve")
    server.finish()


def test_the_companion_is_no_child_and_ends_with_the_last_process(spawn):
    server = Server(spawn, "childless fork")
    companion = companion_of(server.pid)
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children")
    assert children.read_text().split() == [str(server.pid)]
    server.process.kill()
    server.process.wait()
    server.serve(1)
    assert calls_of_serve(server.ctl("top", "format=json")) == 1
    server.process.stdin.close()
    wait_until(lambda: is_gone(companion))


def test_the_first_process_of_a_container_cannot_wait_for_the_companion():
    need_root()
    need("unshare")
    container = ["unshare", "--pid", "--fork", "--mount-proc"]
    result = call(*container, LIVEGRIND, "run", build("habits.c"), "childless", input="s")
    assert (result.returncode, result.stdout) == (7, "1\nserved\n")
    assert "exited with status 7" in result.stderr


def test_a_program_outlives_its_companion(spawn):
    phases = Phases(spawn)
    attached = spawn([LIVEGRIND, "attach", phases.pid], **PIPES)
    attached.stdin.write("mark a\n")
    assert "marked a" in attached.stdout.readline()
    companion = companion_of(phases.pid)
    os.kill(companion, signal.SIGKILL)
    # A command that it had taken could not be repeated, and its sockets outlast its memory.
    wait_until(lambda: is_gone(companion) and not glob.glob(f"/proc/{companion}/fd/*"))
    phases.do("a")
    assert "marked b" in attached.communicate("mark b\n", timeout=DEADLINE_S)[0]
    assert "livegrind report" in phases.vgdb("top")
    assert phases.finish().function("work", "a..b")["calls"] == 10


def test_a_command_that_dies_with_the_companion_does_not_say_that_the_program_has(spawn):
    phases = Phases(spawn)
    attached = spawn([LIVEGRIND, "attach", phases.pid], stderr=subprocess.PIPE, **PIPES)
    attached.stdin.write("mark a\n")
    assert "marked a" in attached.stdout.readline()
    companion = companion_of(phases.pid)
    os.kill(companion, signal.SIGSTOP)
    attached.stdin.write("mark b\n")
    # It has sent the command once it waits for the answer, which it does for two minutes.
    wait_until(lambda: hex(120_000) in Path(f"/proc/{attached.pid}/syscall").read_text().split())
    os.kill(companion, signal.SIGKILL)
    said = attached.communicate(timeout=DEADLINE_S)[1]
    assert "the connection broke" in said
    assert "has ended" not in said
    phases.finish()


@pytest.mark.parametrize("has_companion", [True, False])
def test_many_clients_at_once_are_all_answered(spawn, has_companion):
    phases = Phases(spawn)
    if not has_companion:
        os.kill(companion_of(phases.pid), signal.SIGKILL)
    names = [f"m{n}" for n in range(12 if has_companion else 3)]
    clients = [spawn([LIVEGRIND, "ctl", phases.pid, "mark", name], **PIPES) for name in names]
    assert [client.wait(DEADLINE_S) for client in clients] == [0] * len(names)
    assert {mark["name"] for mark in phases.finish().json("summary")["marks"]} == set(names)


def test_ctl_works_beside_a_debugger_that_lets_the_program_run(spawn):
    phases = Phases(spawn)
    attached = spawn([LIVEGRIND, "attach", phases.pid], **PIPES)
    attached.stdin.write("pause\ncontinue\n!echo done\n")
    assert "done\n" in attached.stdout
    phases.do("a")
    assert "marked a" in phases.ctl("mark", "a").stdout
    attached.communicate("", timeout=DEADLINE_S)
    assert phases.finish().function("work", "..a")["calls"] == 10


def test_a_condition_that_was_set_earlier_stops_for_whoever_attaches(spawn):
    phases = Phases(spawn)
    phases.ctl("stop-when heap > 1")
    attached = spawn([LIVEGRIND, "attach", phases.pid], **PIPES)
    attached.stdin.write("!echo done\nwait\nstatus\n")
    assert "done\n" in attached.stdout
    phases.process.stdin.write(b"b")
    assert "stopped" in attached.stdout.readline()
    attached.communicate("", timeout=DEADLINE_S)
    phases.expect(b".")
    assert phases.finish().json("summary")["marks"] == []


def test_vgdb_no_keeps_everybody_out(spawn):
    phases = Phases(spawn, "--vgdb=no")
    assert_one_line_error(phases.ctl("status"), 1, "--vgdb=no")
    phases.finish()
    assert b"exited with status 7" in phases.errors


@pytest.mark.parametrize(
    "compiler, arguments", [("gcc", []), ("gcc", ["in-a-thread"]), ("i686-linux-gnu-gcc", [])]
)
def test_no_wait_ends_early_late_or_short(spawn, compiler, arguments):
    """A timeout that began again at each command would never run out here."""
    if compiler != "gcc" and not list(Path(LIVEGRIND).parents[1].glob("libexec/*/*-x86-linux")):
        pytest.skip("this build has no tool for 32-bit x86")
    built = build("waits.c", compiler, "-pthread", "-static")
    program = spawn([LIVEGRIND, "run", "-o", "profile", built, *arguments], **PIPES)
    assert program.stdout.readline() == "ready\n"
    attached = spawn([LIVEGRIND, "attach", program.pid], **PIPES)
    program.stdin.write("go\n")

    clocks = Counter()

    def ask():
        attached.stdin.write("event begin x\nevent end x\n")
        answer = attached.stdout.readline() and attached.stdout.readline()
        clocks[answer] += 1
        return not answer

    wait_until(ask)
    output = program.communicate(timeout=DEADLINE_S)[0]
    assert program.returncode == 0, output
    # Several answers at one instruction came from within one wait.
    assert sum(count > 1 for count in clocks.values()) >= int(output) // 2


@pytest.mark.long
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it knows epoll_wait by its number")
def test_a_signal_that_meets_a_command_still_ends_the_wait(spawn):
    program = spawn([LIVEGRIND, "run", "-o", "profile", build("signalled.c")], **PIPES)
    program.stdout.readline()
    attached = spawn([LIVEGRIND, "attach", program.pid], **PIPES)
    for number in range(5000):
        wait_until(lambda: Path(f"/proc/{program.pid}/syscall").read_text().startswith("232 "))
        attached.stdin.write("event begin x\nevent end x\n" * 2)
        attached.stdout.readline()
        for _ in range(number % 100 * 30):
            pass
        program.send_signal(signal.SIGUSR1)
        assert select.select([program.stdout], [], [], 20)[0], "the wait went on"
        program.stdout.readline()
        for _ in range(3):
            attached.stdout.readline()


def test_the_program_of_a_wrapper_that_changes_its_user_takes_the_file(public):
    need_root()
    need_public_valgrind()
    need("setpriv")
    wrapper = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    result = call(public, "run", "-o", "profile", *wrapper, build("habits.c"), input="ss")
    assert result.returncode == 7 and "exited with status 7" in result.stderr
    assert list(Path().glob("profile*")) == [Path("profile")]
    assert Profile("profile").check_laws_in_every_range().function("serve")["calls"] == 2
