"""`retained`, blocks with identical contents, and resident memory."""

import json
import re
import resource
from pathlib import Path

import pytest

from harness import Profile, assert_one_line_error, build, livegrind, profile
from live import Phases

MIB = 1 << 20
SESSION_BYTES = 24 + 200


def shares(report):
    return {(o["kind"], o["name"]): o["retained_bytes"] for o in report["owners"]}


def sessions(*flags):
    program = build("sessions.c", *(flags or ["gcc", "-O2"]), "-g", "-pthread")
    return profile(program, options=["--with=retained"]).quick


@pytest.mark.parametrize(
    "flags",
    [("gcc", "-O0"), ("gcc", "-O2"), pytest.param(("clang", "-O2"), marks=pytest.mark.long)],
    ids=" ".join,
)
def test_globals_threads_and_stack_variables_own_the_heap(flags):
    made = sessions(*flags)
    report = made.json("retained", "at=warm")
    owners = shares(report)
    # Cursors on the stack and in `last_role` take nothing from it.
    assert owners["global", "sessions"] == 16 + 64 * 8 + 200 * SESSION_BYTES
    assert owners["global", "recent"] == 100 * 64
    assert owners["shared", "config and config_in_use"] == 5000
    assert owners["global", "config"] == 0
    assert owners["thread", "scratch"] == 9000
    assert owners["stack", "pending"] == 16 + 3000 + 4000
    live_bytes = made.json("summary", "..warm")["heap"]["live_bytes"]
    assert sum(o["retained_bytes"] for o in report["owners"]) == live_bytes
    assert ("stack", "pending") not in shares(made.json("retained"))


@pytest.mark.long
def test_paths_lead_through_the_containers_of_cxx():
    made = profile(build("kept_users.cc", "g++", "-O2", "-g"), options=["--with=retained"]).quick
    assert [(o["kind"], o["path"]) for o in made.json("retained", "at=full")["owners"][:3]] == [
        ("global", "shop::state.users[] → second → User.scores"),
        ("stack", "by_name → second.scores"),
        ("thread", "buffer"),
    ]


def test_paths_growth_metric_and_copies():
    made = sessions()
    paths = made.json("retained", "sessions")["paths"]
    assert [(row["path"], row["bytes"]) for row in paths[1:]] == [
        ("sessions", 16),
        ("sessions → table.buckets", 64 * 8),
        ("sessions → table.buckets[]", 1200 * 24),
        ("sessions → table.buckets[] → entry.value", 1200 * 200),
    ]
    paths = made.json("retained", "recent")["paths"]
    assert [(row["type"], row["blocks"]) for row in paths[1:]] == [("line", 100)]
    grown = made.json("retained", "warm..busy")
    assert {key: size for key, size in shares(grown).items() if size} == {
        ("global", "sessions"): 1000 * SESSION_BYTES
    }
    assert shares(made.json("retained", "busy.."))["stack", "pending"] == -7016

    assert made.function("new_batch", "..busy", "metric=retained")["inclusive"] == 7016
    assert made.json("top", "metric=retained")["total"] == made.json("retained")["reachable_bytes"]

    copies = [row for row in made.json("findings")["findings"] if row["kind"] == "identical"]
    assert [sum(row[key] for row in copies) for key in ("count", "bytes")] == [1199, 1199 * 200]
    assert {row["stack"][0]["function"] for row in copies} == {"remember"}
    assert livegrind("merge", "-o", "merged", made.path).returncode == 0
    merged = Profile("merged").quick.json("findings")["findings"]
    assert [row["count"] for row in merged] == [row["count"] for row in copies]
    assert "records of kind" not in Profile("merged").quick.text("summary")
    assert_one_line_error(livegrind("report", "merged", "top", "metric=retained"), 1, "process=PID")

    for words, cause in [
        ("nobody", "no owner fits"),
        ("at=peak", "no scan at the peak"),
        ("50%..70%", "no scan for owners lies"),
    ]:
        assert_one_line_error(livegrind("report", made.path, "retained", words), 1, cause)


def test_sharing_identical_blocks_saves_what_was_said():
    def run(*flags):
        made = profile(build("copied_labels.c", "gcc", "-O2", *flags), options=["--with=retained"])
        rows = [row for row in made.json("findings")["findings"] if row["kind"] == "identical"]
        return made.json("summary")["heap"]["live_bytes"], sum(row["bytes"] for row in rows)

    before, promised = run()
    assert promised == (3000 - 3) * 40
    assert run("-DIS_SHARED=1") == (before - promised, 0)


@pytest.mark.long
def test_the_flame_graph_has_what_each_call_keeps_alive(page):
    page.show(sessions())
    page.click("#metric-retained")
    assert page.rows("functions", "inclusive")["write_log"] == [100 * 64]
    assert "write_log" in page.boxes() and "new_batch" not in page.boxes()
    page.choose_range("start", "busy")
    assert "new_batch" in page.boxes()


def test_a_stripped_program_has_its_data_for_an_owner():
    made = profile(build("retained.c", "gcc", "-O1", "-s"), options=["--with=retained"])
    assert shares(made.json("retained"))["global", "[data of retained]"] == 101600 + 500 + 70000


def test_a_running_program_is_scanned_when_asked(spawn):
    phases = Phases(spawn)
    phases.do("bb")
    assert (
        shares(json.loads(phases.ctl("retained", "format=json").stdout))["global", "kept"] == 1000
    )
    phases.ctl("mark", "later")
    phases.do("bbb")
    report = json.loads(phases.ctl("retained", "later..", "format=json").stdout)
    assert (shares(report)["global", "kept"], report["unreachable_blocks"]) == (0, 3)
    assert "There was no scan after" in phases.finish().quick.text("retained")


@pytest.mark.long
def test_a_scan_that_finds_no_room_fails_without_harm(spawn):
    phases = Phases(spawn)
    phases.do("b")
    used_kib = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{phases.pid}/status").read_text())[1])
    usual = resource.prlimit(phases.pid, resource.RLIMIT_AS)
    resource.prlimit(phases.pid, resource.RLIMIT_AS, ((used_kib + 16000) << 10, usual[1]))
    assert_one_line_error(phases.ctl("retained"), 1, "not enough memory")
    resource.prlimit(phases.pid, resource.RLIMIT_AS, usual)
    assert "kept" in phases.ctl("retained").stdout
    phases.finish()


def test_without_a_scan_the_error_has_the_remedy():
    made = profile(build("retained.c"))
    assert_one_line_error(livegrind("report", made.path, "retained"), 1, "--with=retained")
    assert "memory" not in made.quick.json("summary")


def test_resident_memory_is_split_at_marks_and_at_its_peak():
    made = profile(build("footprint.c"), options=["--with=resident,leaks"]).quick
    memory = made.json("heap")["memory"]
    at = {row["at"]: row for row in memory["samples"]}

    def near(size_mib):
        return pytest.approx(size_mib * MIB, abs=2.5 * MIB)

    assert (at["full"]["block_bytes"], at["full"]["slack_bytes"]) == (near(16), near(0))
    assert (at["holes"]["block_bytes"], at["holes"]["slack_bytes"]) == (near(8), near(8))
    assert (at["peak"]["other_bytes"], at["end"]["other_bytes"]) == (near(24), near(0))
    assert at["end"]["stack_bytes"] > 0 and at["end"]["file_bytes"] > MIB // 4
    assert memory["peak_resident_bytes"] == at["peak"]["resident_bytes"] == near(42)
    assert made.json("summary", "..full")["memory"]["peak_resident_bytes"] == near(18)
    site = memory["reserved_sites"][0]
    assert (site["callers"].split()[0], site["reserved_bytes"]) == ("reserve", near(64))
    (child,) = Path().glob("profile.*")
    assert Profile(child).quick.json("summary")["memory"]["peak_resident_bytes"] == near(17)
    assert livegrind("merge", "-o", "merged", made.path, child).returncode == 0
    assert "process=PID gives that of one" in Profile("merged").quick.text("summary")


def test_pages_as_heap_tells_what_is_only_reserved():
    made = profile(build("reserved_pages.c"), options=["--pages-as-heap=yes"]).quick
    site = made.json("heap")["memory"]["reserved_sites"][0]
    assert (site["callers"], site["reserved_bytes"]) == ("main", (4 << 30) - MIB)
    assert "4.0 GiB only reserved" in made.text("summary")
