"""A tree of processes is one program: `list`, `--tree`, and the prompt of `livegrind shell`."""

import json
import os
import pwd
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import DEADLINE_S, LIVEGRIND, Profile, assert_one_line_error, build, livegrind, succeed
from live import wait_until


class Master:
    """tests/programs/master.c"""

    def __init__(self, spawn, *options):
        self.program = build("master.c")
        self.process = spawn(
            [LIVEGRIND, "run", "--summary=off", "-o", "profile.%p", *options, self.program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.pid = self.process.pid
        self.do(".")

    def do(self, commands):
        self.process.stdin.write(commands.encode())
        return [int(self.process.stdout.readline()) for _ in commands]

    def tree(self, *command, root=None):
        return succeed(LIVEGRIND, "ctl", "--tree", root or self.pid, *command)

    def serves(self, *words, root=None):
        rows = json.loads(self.tree("top", *words, "format=json", root=root))["functions"]
        return sum(row["calls"] for row in rows if row["name"] == "serve")


@pytest.fixture
def master(spawn):
    return Master(spawn)


def marks_of(pid):
    summary = json.loads(succeed(LIVEGRIND, "ctl", pid, "summary", "format=json"))
    return [mark["name"] for mark in summary["marks"]]


def test_list_draws_the_tree_with_users_and_titles(master):
    first, second = sorted(master.do("ff"))
    rows = {line.split()[0]: line for line in succeed(LIVEGRIND, "list").splitlines()}
    figures = rf"free +{pwd.getpwuid(os.geteuid()).pw_name} +[\d.]+% +[\d,]+  "
    assert re.search(rf"{figures}{master.program}$", rows[str(master.pid)])
    assert re.search(rf"{figures}├─ worker: no\. \d$", rows[str(first)])
    assert re.search(rf"{figures}└─ worker: no\. \d$", rows[str(second)])


def test_a_tree_of_one_lists_its_process(master):
    rows = json.loads(master.tree("processes", "format=json"))["processes"]
    assert [row["pid"] for row in rows] == [master.pid]


def test_reports_add_up_those_that_run_and_those_that_ended(master):
    ended, running, _ = master.do("fff")
    master.do("wesw")
    assert master.serves() == 5
    assert master.serves(root=running) == 2
    rows = json.loads(master.tree("processes", "format=json"))["processes"]
    assert len(rows) == 4 and ended in [row["pid"] for row in rows]


def test_controls_reach_all_and_later_workers_inherit_them(master):
    (early,) = master.do("f")
    master.do("w")
    succeed(LIVEGRIND, "ctl", master.pid, "mark", "own")
    assert "likewise in 1 more" in master.tree("mark", "warm")
    master.tree("event", "on", "serve")
    (late,) = master.do("f")
    master.do("w")
    master.tree("mark", "warm")
    master.tree("collect", "off")
    master.do("fw")
    assert marks_of(early) == marks_of(late) == ["warm", "warm#2"]
    assert (master.serves("..warm"), master.serves("warm..warm#2"), master.serves()) == (1, 2, 3)
    assert json.loads(master.tree("events", "..warm#2", "format=json"))["events"][0]["count"] == 2
    Profile(f"profile.{late}").check_laws_in_every_range()


def test_a_child_that_only_execs_leaves_no_file_for_a_mark_it_inherited(master):
    master.tree("mark", "before")
    master.do("s")
    assert [path.name for path in Path().glob("profile.*")] == [f"profile.{master.pid}"]


@pytest.mark.parametrize("is_root", [False, True])
def test_one_that_does_not_answer_is_named_and_catches_up(master, is_root):
    first, other = master.do("ff")
    master.do("w")
    stopped = master.pid if is_root else first
    os.kill(stopped, signal.SIGSTOP)
    try:
        wait_until(lambda: "\nState:\tT" in Path(f"/proc/{stopped}/status").read_text())
        marked = livegrind("ctl", "--tree", master.pid, "mark", "here")
        assert_one_line_error(marked, 1, f"process {stopped} did not answer (stopped", "in 1 more")
        assert marks_of(other) == ["here"]
        assert f"Process {stopped} did not answer" in master.tree("top")
        assert_one_line_error(livegrind("ctl", stopped, "status"), 1, "stopped by a signal")
        assert re.search(rf"^ *{stopped} +stopped", succeed(LIVEGRIND, "list"), re.M)
    finally:
        os.kill(stopped, signal.SIGCONT)
    assert marks_of(stopped) == ["here"]
    master.do("w")
    assert master.serves("here..") == 2


def test_ids_of_sites_hold_while_the_tree_runs_new_code(master):
    def ids(*words):
        sites = json.loads(master.tree("heap", *words, "format=json"))["sites"]
        return [site["site_id"] for site in sites if site["live_bytes"] == 4321]

    (worker,) = master.do("f")
    (first,) = ids()
    master.do("ws")
    assert ids() == ids(first) == [first]
    assert ids(first, f"process={worker}") == ids(f"process={worker}") != []


def test_mistakes(master):
    master.do("f")
    assert_one_line_error(livegrind("ctl", "--tree", master.pid, "mark", "now"), 1, "taken")
    assert_one_line_error(livegrind("ctl", "--tree", "localhost:1", "top"), 2, "--tree")
    assert_one_line_error(livegrind("ctl", "--tree", master.pid), 2, "usage")
    assert_one_line_error(livegrind("ctl", "--tree", os.getpid(), "top"), 1, "does not run under")


def test_a_tree_with_no_files(spawn):
    master = Master(spawn, "-o", "/dev/null")
    master.do("ffwe")
    assert master.serves() == 1 and "lacks 1 that ended" in master.tree("top")


def test_the_prompt_keeps_the_tree_when_its_root_and_then_all_have_ended(master, spawn):
    master.do("fw")
    prompt = spawn(
        [LIVEGRIND, "attach", "--tree", str(master.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    )

    def ask(line):
        prompt.stdin.write(f"{line}\n".encode())
        return prompt.stdout.readline().decode()

    assert "marked a" in ask("mark a")
    daemon, _, worker = master.do("dwf")
    assert "marked b" in ask("wait\nmark b")
    assert marks_of(daemon) == marks_of(worker) == ["a", "b"]
    master.do("w")
    master.process.stdin.close()
    assert master.process.stdout.read() == b""
    assert json.loads(ask("top serve format=json"))["functions"][0]["calls"] == 4
    prompt.stdin.close()
    assert prompt.wait(DEADLINE_S) == 0


def test_the_shell_drives_what_it_started():
    Path("input").write_text("ffwfw")
    script = "mark a\nuntil exit\nmark b\ntop serve a..b format=json\nstatus\n"
    words = ["-o", "profile.%p", "--stdin=input", build("master.c")]
    result = livegrind("shell", *words, input=script)
    assert result.returncode == 0, result.stderr
    (answer,) = [line for line in result.stdout.splitlines() if line.startswith("{")]
    assert json.loads(answer)["functions"][0]["calls"] == 5
    assert "likewise in 3 more" in result.stdout and "descendants   3 running" in result.stdout
