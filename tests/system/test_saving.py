"""A save costs what changed, and a profile that was read in steps is the one saved whole."""

import json
import os
import signal
import struct
from pathlib import Path

import pytest

from harness import LIVEGRIND, build, profile, succeed
from live import Phases, companion_of, is_gone, need_root, wait_until
from records import parts_in, records_in

NODES = 5
UPDATE = 2
ANALYSES = ["--with=accesses,cache,jumps", "--event=step"]
LISTS = ["top", "heap at=peak", "heap", "accesses", "findings", "events", "timeline"]
REPORTS = [*(f"{report} limit=all" for report in LISTS), "annotate step show=Dr"]


def answers(program, stops, asks_always):
    """To every report at the stops that are compared. At the others it may ask for a save."""
    lines = []
    for instructions, is_compared in stops:
        lines += [f"stop-when instructions > {instructions}", "continue", "wait"]
        if is_compared:
            lines += [f"{report} format=json" for report in REPORTS]
        elif asks_always:
            lines += ["top limit=1", f"!cp profile running-{instructions}"]
    options = ["-o", "profile", "--checkpoint=1000s", *ANALYSES]
    script = "\n".join(lines) + "\n"
    output = succeed(LIVEGRIND, "shell", *options, program, "9000", "1500", input=script)
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def test_reports_from_updates_are_those_from_whole_saves():
    program = build("churn.c", "gcc", "-O0", "-g", "-static")
    stops = [(20_000 * n, n % 15 == 0) for n in range(1, 61)]
    in_steps = answers(program, stops, True)
    files = [path.read_bytes() for path in Path().glob("running-*")]
    n_updated = sum(UPDATE in [data[start + 8] for start, _ in parts_in(data)] for data in files)
    assert n_updated > len(files) / 2
    whole = []
    for last in [n for n, (_, is_compared) in enumerate(stops) if is_compared]:
        silent = [(instructions, False) for instructions, _ in stops[:last]]
        whole += answers(program, [*silent, stops[last]], False)
    assert len(whole) == 4 * len(REPORTS)
    assert in_steps == whole


def test_live_reports_do_not_grow_the_file_or_repeat_definitions():
    program = build("extremes.c", "gcc", "-O0", "-pthread")
    rounds = "".join(
        f"stop-when instructions > {1_000_000 + 1000 * n}\ncontinue\nwait\nstatus\n"
        f"!cp profile at-{n}\n"
        for n in range(100)
    )
    succeed(LIVEGRIND, "shell", "-o", "profile", program, "blocks", "100000", input=rounds)
    files = [Path(f"at-{n}").read_bytes() for n in range(100)]
    assert max(map(len, files)) < 2 * len(files[0])
    sealed_ends = [struct.unpack_from("<Q", data, 24)[0] for data in files]
    for data, sealed_end in zip(files, sealed_ends):
        in_tail = [
            end - at for kind, at, end in records_in(data) if kind == NODES and at > sealed_end
        ]
        assert sum(in_tail) < 50


@pytest.mark.parametrize("kind", ["contexts", "sites", "blocks"])
def test_a_mark_after_little_work_adds_little(kind):
    program = build("extremes.c", "gcc", "-O0", "-pthread")
    made = profile(program, kind, "3000", "3", options=["--with=accesses"])
    *_, (start, end), _ = parts_in(made.path.read_bytes())
    assert end - start < 1500


def bytes_read_by(pid):
    return int(Path(f"/proc/{pid}/io").read_text().split()[1])


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def test_a_repeated_report_in_gdb_reads_only_what_is_new(spawn, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    phases = Phases(spawn)
    # The child that has copied the program leaves no zombie.
    wait_until(lambda: not children_of(companion_of(phases.pid)))
    assert list(Path("cache/livegrind/builds").iterdir())

    def ask():
        phases.do("a")
        functions = json.loads(phases.vgdb("top", "limit=all", "format=json"))["functions"]
        (supervisor,) = children_of(companion_of(phases.pid))
        (worker,) = children_of(supervisor)
        return worker, sum(f["calls"] for f in functions if f["name"] == "work")

    worker, _ = ask()
    n_bytes = bytes_read_by(worker)
    assert [ask(), ask()] == [(worker, 20), (worker, 30)]
    assert bytes_read_by(worker) - n_bytes < phases.profile.path.stat().st_size / 10
    os.kill(worker, signal.SIGKILL)
    wait_until(lambda: is_gone(worker))
    worker, n_calls = ask()
    assert n_calls == 40
    phases.finish()
    wait_until(lambda: is_gone(worker))


def test_the_maker_of_gdbs_reports_loses_rights_with_the_program(spawn, public):
    need_root()
    Path("private").mkdir(0o700)
    phases = Phases(spawn)
    assert "wrote" in phases.vgdb("dump-callgraph", "private/first")
    phases.do("u")
    assert "Permission denied" in phases.vgdb("dump-callgraph", "private/second")
    assert os.listdir("private") == ["first"]
