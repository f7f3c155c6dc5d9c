"""Monitor commands, through real vgdb and real gdb."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import LIVEGRIND, VALGRIND, VALGRIND_BIN, Profile, build, call, line_of, need, succeed
from live import Phases


def test_ranges_split_costs_lines_and_heap(spawn):
    phases = Phases(spawn)
    phases.do("ab")
    assert "marked one" in phases.vgdb("mark", "one")
    phases.do("bb")
    phases.vgdb("mark", "two")
    phases.do("a")
    live = json.loads(phases.vgdb("top", "one..two", "format=json"))
    made = phases.finish()

    assert live["functions"] == made.json("top", "one..two")["functions"]
    ranges = ["..one", "one..two", "two.."]
    assert [made.function("work", r)["calls"] for r in ranges] == [30, 40, 10]
    assert [made.heap("live_bytes", "beta", r) for r in ranges] == [1000, 2000, 0]
    assert made.heap("live_bytes", "beta", "at=two") == 3000
    assert made.json("summary", "..one")["heap"]["peak_bytes"] == 1000
    hot = line_of("phases.c", "@hot")
    costs = [
        {x["line"]: x["self"] for x in made.json("annotate", "work", r)["lines"]} for r in ranges
    ]
    assert [cost[hot] / costs[2][hot] for cost in costs] == [3, 4, 1]


def test_collect_off_stops_costs_but_not_the_heap_or_the_stack(spawn):
    phases = Phases(spawn)
    phases.vgdb("collect", "off")
    phases.do("b")
    assert "off" in phases.vgdb("status")
    phases.vgdb("collect", "on")
    phases.do("a")
    made = phases.finish()
    assert made.function("work", "under=main")["calls"] == 10
    assert made.heap("live_bytes", "beta") == 1000
    assert (
        sum(x["self"] for x in made.json("annotate", "work")["lines"])
        == made.function("work")["self"]
    )
    assert "collection was off" in made.text()


def test_busy_program_answers_and_sees_no_child(spawn):
    phases = Phases(spawn)
    phases.do("s")
    assert "spin" in phases.vgdb("top")
    phases.process.send_signal(signal.SIGUSR1)
    phases.expect(b".")
    phases.finish()


def test_bad_commands_get_one_line_and_harm_nothing(spawn):
    phases = Phases(spawn)
    phases.do("a")
    for command, cause in [
        ("tpo", "did you mean 'top'"),
        ("top a..b", "no mark 'a'"),
        ("top limit=x", "limit="),
        ("top colour=red", "no option 'colour'"),
        ("top under='open", "quote"),
        ("collect", "usage: collect on|off"),
        ("collect maybe", "on or off"),
        ("mark now", "taken"),
        ("mark a..b", "'..'"),
        ("dump-callgraph /no/such/file", "No such file"),
        ("dump-heap /dev/full", "No space left"),
        ("dump-heap profile", "the profile itself"),
    ]:
        (line,) = phases.vgdb(command).splitlines()
        assert cause in line
    assert phases.finish().calls("alpha", "work") == 10


def test_repeated_and_odd_mark_names(spawn):
    phases = Phases(spawn)
    phases.vgdb("mark", "again")
    assert "again#2" in phases.vgdb("mark", "again")
    assert "\x1b" not in phases.vgdb("mark 'two words\x1b[2J'")
    made = phases.finish()
    assert "\x1b" not in made.text("status")
    assert made.json("summary")["marks"][2]["name"] == "two words\x1b[2J"


def test_without_the_host_program_controls_work_and_reports_say_what_to_run(spawn):
    shutil.copytree(Path(LIVEGRIND).parents[1] / "libexec", "libexec", symlinks=True)
    environment = {**os.environ, "VALGRIND_LIB": str(Path("libexec/livegrind").absolute())}
    process = spawn(
        [VALGRIND, "-q", "--tool=livegrind", "--out=profile", build("phases.c")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
    )
    process.stdout.read(1)
    reply = succeed(VALGRIND_BIN / "vgdb", f"--pid={process.pid}", "-c", "mark", "a", "-c", "top")
    assert "marked a" in reply and f"livegrind report {Path('profile').absolute()} top" in reply


def test_gdb_session(spawn):
    need("gdb")
    program = build("phases.c")
    Path("input").write_text("abaq")
    environment = {**os.environ, "VALGRIND_LIB": succeed(LIVEGRIND, "libdir").strip()}
    process = spawn(
        [VALGRIND_BIN / "valgrind", "--tool=livegrind", "--vgdb-error=0", "--out=profile", program],
        stdin=open("input"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
    )
    commands = [
        f"target remote | {VALGRIND_BIN}/vgdb --wait=60 --pid={process.pid}",
        *["monitor help", "monitor collect off", "break beta", "continue"],
        *["monitor collect on", "monitor mark ready", "break alpha", "continue"],
        *["monitor dump-callgraph", "monitor dump-callgraph graph.out", "monitor dump-heap"],
        *["monitor dump-heap snapshot.massif", "monitor top ready..now", "delete", "continue"],
    ]
    result = call("gdb", "-nx", "-batch", *(w for c in commands for w in ("-ex", c)), program)
    assert process.wait(60) == 7, result.stderr

    assert "dump-callgraph [FILE]" in result.stderr
    assert "-> work (phases.c:" in result.stderr
    assert f"beta  phases.c:{line_of('phases.c', '@keep')}" in result.stderr
    assert f"wrote {Path('graph.out').absolute()}" in result.stderr
    assert "mem_heap_B=1000\n" in Path("snapshot.massif").read_text()
    made = Profile("profile").check_laws_in_every_range()
    assert (made.calls("alpha", "work"), made.calls("beta", "work")) == (10, 20)
