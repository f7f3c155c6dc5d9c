"""Process trees, MPI jobs, and `livegrind merge`."""

import os
import shlex
import struct
import zlib
from pathlib import Path

import pytest

from harness import LIVEGRIND, PROGRAMS, Profile, assert_one_line_error, build, line_of, livegrind
from harness import need, profile, succeed


def merge(*paths, output="merged"):
    succeed(LIVEGRIND, "merge", "-o", output, *paths)
    return Profile(output).check_laws_in_every_range()


def run_as(name, *command, **how):
    return Profile(profile(*command, **how).path.rename(name))


def notes(made):
    return " ".join(made.json("summary")["notes"])


def test_merge_adds_up_every_report():
    options = ["--with=accesses,leaks", "--event=relax"]
    one = run_as("un été", build("stages.c"), options=options)
    three = merge(merge(one.path, one.path, output="two").path, one.path)

    def check(command, key, figures, factor=3):
        for span in ("start..", "ready..loaded", "loaded..solved"):
            single, merged = (made.json(*command, span)[key] for made in (one, three))
            assert single or span != "start.."
            assert [[factor * row[f] for f in figures] for row in single] == [
                [row[f] for f in figures] for row in merged
            ]

    check(["top"], "functions", ["self", "inclusive", "calls"])
    check(["calls", "work"], "calls", ["count", "inclusive"])
    check(["annotate", "work"], "lines", ["self"])
    check(["annotate", "work", "event=relax"], "lines", ["self"])
    check(["events"], "events", ["count", "instructions", "allocated_bytes"])
    check(["events", "event=relax"], "events", ["ended"])
    check(["threads"], "threads", ["instructions", "allocations"])
    check(["heap"], "sites", ["live_bytes", "allocated_bytes", "allocations"])
    check(["heap"], "sites", ["peak_bytes"], factor=1)
    check(["accesses", "load"], "offsets", ["reads", "writes"])
    check(["accesses"], "sites", ["read_bytes", "written_bytes", "deaths"])
    check(["findings"], "findings", ["count", "bytes"])
    check(["leaks"], "leaks", ["bytes", "blocks"])
    assert three.json("events")["events"][0]["max"] == one.json("events")["events"][0]["max"]
    assert len(three.json("processes")["processes"]) == 3
    assert "counted again" in notes(three)


def test_peaks_are_not_passed_off_as_one():
    small, large = run_as("a", build("stages.c")), run_as("b", build("peak_spike.c"))
    merged = merge(small.path, large.path)
    peaks = [made.json("summary")["heap"]["peak_bytes"] for made in (small, large)]
    assert merged.json("summary")["heap"]["peak_bytes"] == max(peaks)
    assert merged.heap("live_bytes", "solve", "at=peak") == 0
    assert merged.json("processes")["imbalance"]["peak_bytes"]["sum"] == sum(peaks)
    assert f"add up to {sum(peaks):,} B" in merged.text("heap")
    assert "Highest peak" in merged.text("summary")
    for command in (["timeline"], ["export", "massif", "out"], ["export", "trace", "out"]):
        assert_one_line_error(livegrind("report", "merged", *command), 1, "no time axis")


def add_unknown_record(path):
    """Appends a sealed segment, as a later version might write."""
    data = bytearray(path.read_bytes())
    body = struct.pack("<IBI", 0, 120, 1) + b"x"
    data += struct.pack("<II", len(body) + 8, zlib.adler32(body)) + body
    struct.pack_into("<Q", data, 24, len(data))
    path.write_bytes(data)


def test_merge_says_what_it_left_out():
    Path("debug").mkdir()
    plain = run_as("plain", build("stages.c", "gcc", "-O0", output="debug/stages"))
    deep = run_as("deep", build("stages.c"), options=["--with=accesses,leaks"])
    pages = run_as("pages", "true", options=["--pages-as-heap=yes"])
    add_unknown_record(plain.path)
    merged = merge(plain.path, deep.path, pages.path)
    assert merged.check_laws() == sum(made.check_laws() for made in (plain, deep, pages))
    assert merged.heap("allocated_bytes", "solve") == 2 * 50064
    for words in [
        "kept 0 of up to 3 marks",
        "2 of the 3 merged files had no accesses",
        "2 of the 3 merged files had no scan",
        "1 of the 3 merged files differed from the first in --pages-as-heap",
        "different builds of stages",
        "records of kind 120",
    ]:
        assert words in notes(merged)
    assert "different programs" in merged.text("processes")


def test_bad_merge_writes_nothing():
    profile("true")
    Path("junk").write_text("junk")
    for words, status, complaint in [
        (["-o", "out", "profile", "junk"], 1, "junk is not a livegrind profile"),
        (["-o", "missing/out", "profile"], 1, "cannot write missing/out"),
        (["-o", "profile", "./profile"], 2, "both the output"),
        (["profile", "profile"], 2, "usage"),
        (["-o", "out", "--fast", "profile"], 2, "fast"),
    ]:
        assert_one_line_error(livegrind("merge", *words), status, complaint)
    assert not Path("out").exists()
    assert_one_line_error(livegrind("report", "profile", "processes"), 1, "livegrind merge")


def trace_children(*command):
    """The merged profile, and its processes by program."""
    output = succeed(LIVEGRIND, "run", "--trace-children=yes", "-o", "out.%p", "--", *command)
    parts = [Profile(path) for path in Path().glob("out.*")]
    merged = merge(*(part.path for part in parts))
    assert merged.check_laws() == sum(part.json("summary")["instructions"] for part in parts)
    ended = [p for p in merged.json("processes")["processes"] if p["state"] == "exited"]
    return output, merged, sorted(Path(shlex.split(p["command"])[0]).name for p in ended)


def test_shell_pipeline():
    output, _, programs = trace_children("sh", "-c", "seq 1000 | sort -r | tail -n 1")
    assert (output, programs) == ("1\n", ["seq", "sh", "sort", "tail"])


def test_parallel_make(monkeypatch):
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    Path("Makefile").write_text(f"all: a b c\na b c:\n\t@{build('stages.c')}\n")
    _, merged, programs = trace_children("make", "-j3")
    assert programs == ["make", "stages", "stages", "stages"]
    assert merged.calls("relax", "work") == 90


def test_mpi_job():
    need("mpicc", "mpirun")
    solver = build("ranks.c", "mpicc")
    as_root = ["--allow-run-as-root"] * (os.geteuid() == 0)
    # The ranks talk through shared memory, and the launcher stays on the loopback interface.
    local = "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca plm isolated"
    launcher = ["mpirun", *as_root, *local.split(), "--oversubscribe", "-n", "4"]
    succeed(*launcher, LIVEGRIND, "run", "-o", "out.%q{OMPI_COMM_WORLD_RANK}", solver)

    merged = merge(*(f"out.{rank}" for rank in range(4)))
    assert merged.calls("solve", "step", "ready..solved") == 1000
    assert merged.heap("allocated_bytes", "solve") == 10_000_000
    assert merged.heap("live_bytes", "solve", "at=peak", "ready..solved") == 4_000_000
    unit = Profile("out.0").function("step")["self"]
    (step,) = [f for f in merged.json("processes")["functions"] if f["name"] == "step"]
    spread = {"min": unit, "mean": 5 * unit // 2, "max": 4 * unit, "max_in": "out.3"}
    assert step["self"] == {"sum": 10 * unit, **spread}
    assert "1.60  out.3   step" in merged.text("processes", "limit=all", "names=full")


@pytest.mark.parametrize("arguments", [[], ["interleaved"]])
def test_fortran_program_that_leaks_hdf5_handles(arguments):
    need("h5fc")
    succeed("h5fc", "-shlib", "-g", "-O2", PROGRAMS / "hdf5_handles.f90", "-o", "model")
    made = profile("./model", *arguments)
    leak = line_of("hdf5_handles.f90", "@leak")
    sites = made.json("heap", "at=peak")["sites"]
    owners = [
        next((f["function"], f["line"]) for f in site["stack"] if ".f90" in (f["file"] or ""))
        for site in sites
        if site["live_blocks"] in (1999, 2000)
    ]
    assert set(owners) == {("output::write_step", leak)}
    assert f"output::write_step  hdf5_handles.f90:{leak} " in made.text("heap", "limit=1")


def test_the_imbalance_counts_the_functions_that_it_hides():
    merged = merge(run_as("a", "echo").path, run_as("b", "echo", "--help").path)
    n_rows = len(merged.text("processes", "limit=all", "names=full").splitlines())
    shown = merged.text("processes", "limit=2", "names=full")
    assert f"({n_rows - len(shown.splitlines()) + 1} more functions;" in shown
