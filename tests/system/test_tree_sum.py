"""Reports on the sum of a tree of processes, and on one of them."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from crew import Crew
from harness import LIVEGRIND, Profile, assert_one_line_error, build, call, livegrind, succeed
from live import wait_until


@pytest.fixture
def crew(spawn):
    return Crew(spawn)


def n_jobs(answer):
    return sum(f["calls"] for f in answer["functions"] if f["name"] == "job")


def test_one_process_of_a_merge_is_its_own_file(crew):
    crew.do("f1 f2 j1 j2 j2")
    files = crew.finish()
    succeed(LIVEGRIND, "merge", "-o", "all", *files)
    chosen = f"process={crew.workers[2]}"
    for report in ("top", "heap", "timeline"):
        assert Profile("all").json(report, chosen) == Profile(files[2]).json(report)
    assert n_jobs(Profile("all").json("top", chosen)) == 2
    assert f", process {crew.workers[2]}" in Profile("all").text("top", chosen)
    assert n_jobs(Profile(files[2]).json("top", chosen)) == 2
    assert f" {crew.workers[2]}  out." in Profile("all").text("processes")

    Path("moved").mkdir()
    for name in ("all", *files):
        shutil.move(name, "moved")
    assert n_jobs(Profile("moved/all").json("top", chosen)) == 2


def test_process_that_cannot_be_had_is_an_error(crew):
    crew.do("f1 f2")
    files = crew.finish()
    succeed(LIVEGRIND, "merge", "-o", "all", *files)

    def top(path, pid):
        return livegrind("report", path, "top", f"process={pid}")

    assert_one_line_error(top("all", "worker"), 1, "a process id", "'worker'")
    assert_one_line_error(top("all", 1), 1, "no process 1", "'processes'")
    assert_one_line_error(top(files[0], crew.workers[1]), 1, f"process {crew.pid} alone")
    os.replace(files[2], files[1])
    assert_one_line_error(top("all", crew.workers[1]), 1, files[1], "replaced")
    assert_one_line_error(top("all", crew.workers[2]), 1, files[2], "No such file")
    assert_one_line_error(livegrind("diff", "all", "all", f"process={crew.pid}"), 2, "process=")


def test_images_of_one_process_are_added_up():
    run = [LIVEGRIND, "run", "--trace-children=yes", "--summary=off", "-o", "out.%p"]
    assert call(*run, build("fork_exec.c")).returncode >= 0
    succeed(LIVEGRIND, "merge", "-o", "all", *Path().glob("out.*"))
    rows = Profile("all").json("processes")["processes"]
    pid = next(row["pid"] for row in rows if row["state"] == "exec")
    own = [row["instructions"] for row in rows if row["pid"] == pid]
    assert len(own) > 1
    assert Profile("all").json("summary", f"process={pid}")["instructions"] == sum(own)


def test_ranges_hold_workers_that_come_and_go(crew):
    crew.do("f1 f2 j1 j2 q1")
    crew.ctl("mark", "a")
    crew.do("j2 j2 f3 j3 j3 j3 q3")
    crew.ctl("mark", "b")
    crew.do("f4 j4")
    wanted = {"..a": 2, "a..b": 5, "b..": 1, "a..": 6, "..": 8}
    assert {marks: n_jobs(crew.json("top", marks)) for marks in wanted} == wanted
    totals = {marks: crew.json("summary", marks) for marks in wanted}
    assert totals[".."]["instructions"] == sum(
        totals[marks]["instructions"] for marks in ("..a", "a..b", "b..")
    )
    assert not [note for note in totals[".."]["notes"] if "mark" in note or "not ended" in note]
    (site,) = [s for s in crew.json("heap", "a..b")["sites"] if s["stack"][0]["function"] == "job"]
    assert site["allocated_bytes"] == 5000
    for worker, count in {1: 0, 2: 2, 3: 3, 4: 0}.items():
        assert n_jobs(crew.json("top", "a..b", f"process={crew.workers[worker]}")) == count


def test_processes_is_live(crew):
    crew.do("f1 f2 j1 j1 j2 q1")
    rows = {row["pid"]: row for row in crew.json("processes")["processes"]}
    states = {crew.pid: "running", crew.workers[1]: "exited", crew.workers[2]: "running"}
    assert {pid: row["state"] for pid, row in rows.items()} == states
    assert [rows[crew.workers[n]]["allocated_bytes"] for n in (1, 2)] == [2000, 1000]
    crew.do("j2 j2")
    rows = crew.json("processes", "sort=allocated")["processes"]
    assert [row["allocated_bytes"] for row in rows if row["pid"] == crew.workers[2]] == [3000]
    assert "out." not in crew.ctl("processes")


def test_sum_is_what_merge_makes_of_the_files(crew):
    crew.do("f1 f2 j1 j2 j2 q1 q2")
    live = crew.json("top", "under=serve")["functions"]
    succeed(LIVEGRIND, "merge", "-o", "all", *crew.finish())
    assert live == Profile("all").json("top", "under=serve")["functions"]


def test_last_and_shares_are_ranges_of_the_tree(crew):
    crew.do("f1 f2 j1 j2 j2")
    assert n_jobs(crew.json("top", "last=1h")) == 3
    assert n_jobs(crew.json("top", "..50%")) + n_jobs(crew.json("top", "50%..")) == 3
    # Time passes while they wait, so that their work ceases to be recent.
    while crew.json("top", "last=0.3s")["instructions"]:
        pass
    crew.do("j1")
    found = (crew.json("top", f"last={tenths / 10}s") for tenths in range(1, 600))
    assert n_jobs(next(answer for answer in found if n_jobs(answer))) == 1
    crew.finish()


def test_mark_of_one_worker_is_not_the_trees(crew):
    crew.do("f1 f2 j1")
    succeed(LIVEGRIND, "ctl", crew.workers[1], "mark", "own")
    crew.do("j1 j2")
    assert "only a few processes" in " ".join(crew.json("top")["notes"])
    assert n_jobs(crew.json("top", "own..", f"process={crew.workers[1]}")) == 1

    succeed(LIVEGRIND, "ctl", crew.pid, "mark", "own")
    answer = crew.json("top", "own..")
    assert f"own did not reach process {crew.workers[2]}," in " ".join(answer["notes"])
    assert n_jobs(answer) == 1


def test_master_that_is_stopped_takes_no_range_away(crew):
    crew.do("f1 f2 j1 j2")
    os.kill(crew.pid, signal.SIGSTOP)
    try:
        livegrind("ctl", "--tree", crew.pid, "mark", "a")
        result = livegrind("ctl", "--tree", crew.pid, "top", "..a", "format=json")
    finally:
        os.kill(crew.pid, signal.SIGCONT)
    assert n_jobs(json.loads(result.stdout)) == 2


def test_image_that_began_after_a_mark_is_after_it(spawn):
    script = "while read line; do /bin/echo ran; echo ended; done"
    run = [LIVEGRIND, "run", "--trace-children=yes", "--summary=off", "-o", "out.%p"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    shell = spawn([*run, "sh", "-c", script], **pipes, text=True, bufsize=1)

    def run_echo():
        print(file=shell.stdin)
        assert [shell.stdout.readline() for _ in range(2)][1] == "ended\n"

    def n_runs(marks):
        answer = json.loads(
            succeed(LIVEGRIND, "ctl", "--tree", shell.pid, "top", marks, "format=json")
        )
        assert "did not reach" not in " ".join(answer["notes"])
        return sum(f["calls"] for f in answer["functions"] if f["name"] == "exit")

    run_echo()
    succeed(LIVEGRIND, "ctl", "--tree", shell.pid, "mark", "between")
    run_echo()
    assert (n_runs("..between"), n_runs("between..")) == (1, 1)


def test_first_process_answers_what_a_sum_cannot(crew):
    crew.do("f1 j1")
    answer = crew.json("timeline")
    assert f"process {crew.pid} alone" in " ".join(answer["notes"]) and answer["timeline"]
    assert crew.json("status")["pid"] == crew.pid
    for kind in ("massif", "trace"):
        assert "process=PID chooses another" in crew.ctl("export", kind, Path(kind).absolute())
    assert "chooses another" not in crew.ctl("timeline", f"process={crew.workers[1]}")
    assert n_jobs(crew.json("top")) == 1


@pytest.mark.parametrize("out", ["profile", "/dev/null"])
def test_program_that_only_calls_system_stays_one_process(out):
    Path("starts.c").write_text(
        '#include <stdlib.h>\nvoid done(void) {}\nint main(void) { system("true"); done(); }'
    )
    script = "mark a\nuntil done\nsummary format=json\nheap format=json\ntimeline a.. format=json\n"
    text = succeed(
        LIVEGRIND, "shell", "-o", out, build(Path("starts.c").absolute(), "gcc", "-g"), input=script
    )
    summary, heap, timeline = map(json.loads, re.findall(r'{".*', text))
    assert summary["state"] == "running" and summary["pid"] and "processes" not in summary
    assert heap["curve"] and timeline["timeline"] and "alone" not in str(timeline["notes"])


def test_marks_of_the_first_process_alone_are_the_trees(crew):
    wait_until(lambda: livegrind("ctl", crew.pid, "mark", "own").returncode == 0)
    crew.do("f1 f2 f3 j1 j2 q2")
    answer = crew.json("top", "own..")
    assert n_jobs(answer) == 2 and "mark" not in " ".join(answer["notes"])
