"""Accesses, findings, leaks and other allocators, beyond what the programs' .expect files say."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import workloads
from harness import LIVEGRIND, VALGRIND, assert_one_line_error, build, call, livegrind, need
from harness import Profile, peak_kib, profile, succeed
from live import Phases

ACCESSES = ["--with=accesses"]


def functions_of(row):
    return [frame["function"] for frame in row["stack"]]


def test_counts_by_offset_do_not_stop_at_65535():
    made = profile(build("access_counts.cc", "g++", "-std=c++17", "-O1", "-g"), options=ACCESSES)
    runs = made.json("accesses", "make_hot")["offsets"]
    assert [(r["offset"], r["size"], r["reads"], r["writes"]) for r in runs] == [
        (0, 8, 0, 100000),
        (8, 8, 70000, 1),
    ]
    assert "560,000 bytes read in 70,000 reads" in made.text("accesses")


def test_one_byte_can_be_written_more_than_2_to_the_32_times():
    Path("hot.c").write_text(
        "void *malloc(unsigned long); int main() { volatile char *hot = malloc(1);"
        f"for (long i = 0; i < 1 << 27; i++) {{ {'*hot = 0;' * 33} }} }}"
    )
    made = profile(build(Path("hot.c").absolute(), "gcc", "-O1"), options=ACCESSES)
    assert [run["writes"] for run in made.json("accesses", "main")["offsets"]] == [33 << 27]


def test_lifetimes():
    (site,) = profile(build("read_counts.c"), options=ACCESSES).json("accesses", "make_table")[
        "sites"
    ]
    assert (site["max_bytes"], site["max_blocks"], site["deaths"]) == (16000, 1, 3)
    assert 10_000 < site["mean_age"] < 30_000


@pytest.mark.parametrize(
    "site, options",
    [
        ("by_calloc", []),
        ("by_malloc", []),
        ("by_malloc", ["--element-size=by_malloc:24"]),
        ("by_malloc", ["--offsets=3M"]),
    ],
)
def test_fields_of_a_long_array(site, options):
    made = profile(build("fields.c"), options=ACCESSES + options)
    report = made.json("accesses", site, "type=struct node")
    assert [
        (f["name"], f["size"], f["reads"], f["writes"], f["remark"]) for f in report["fields"]
    ] == [
        ("tag", 1, 100000, 0, None),
        (None, 7, 0, 0, "padding"),
        ("key", 8, 200000, 100000, None),
        ("extra.written", 4, 0, 100000, "never read"),
        ("extra.idle", 4, 0, 0, "never touched"),
    ]
    assert report["notes"] == []


def test_an_array_folded_by_another_size_says_what_is_missing():
    made = profile(build("fields.c"), options=[*ACCESSES, "--element-size=16"])
    assert "--element-size" in made.text("accesses", "by_malloc", "type=node")
    for command, cause in [
        (["accesses", "by_malloc", "type=none"], "no type"),
        (["accesses", "x"], "no allocation site"),
        (["leaks"], "--with=leaks"),
        (["who", "0x1"], "running"),
    ]:
        assert_one_line_error(livegrind("report", made.path, *command), 1, cause)


def test_enabled_mid_run_with_ranges_and_events():
    script = (
        "until use\nmark on\nenable accesses\nfinish\ndisable accesses\nmark off\ncontinue\nwait\n"
    )
    script += "".join(f"accesses {f} format=json\n" for f in ["on..off", "off..", "event=use", ""])
    output = succeed(LIVEGRIND, "shell", "--event=use", build("fields.c"), input=script)
    reports = [json.loads(text) for text in re.findall(r'{".*', output)]
    assert [sum(site["reads"] for site in r["sites"]) for r in reports] == [
        300000,
        0,
        300000,
        300000,
    ]
    assert reports[0]["notes"] == [] and "recorded during" in reports[3]["notes"][0]


def test_findings_are_ranked():
    made = profile(build("wasteful.c"), options=ACCESSES)
    report = made.json("findings")
    assert [
        (f["kind"], functions_of(f)[0], f["count"], f["bytes"]) for f in report["findings"]
    ] == [
        ("never_touched", "untouched", 1, 900000),
        ("never_read", "unread", 1, 800000),
        ("mostly_unused", "unused", 1, 699900),
        ("small_steps", "creeping", 20, sum(range(1000, 1020))),
        ("temporary", "temporary", 500, 5000),
    ]
    assert {"min_bytes": 8, "max_bytes": 15, "allocations": 500} in report["sizes"]
    assert "1 block never touched" in made.run.stderr


def test_pieces_are_not_counted_twice_and_wrappers_fold():
    options = [
        "--allocator=arena_alloc:size=2",
        "--allocator=arena_free:free=2",
        "--alloc-fn=checked",
    ]
    made = profile(build("arena.c"), options=ACCESSES + options)
    assert made.json("summary")["heap"]["peak_bytes"] == 150000
    assert [made.heap("live_bytes", f) for f in ("from_pool", "from_arena", "make_pools")] == [
        18000,
        7,
        131993,
    ]
    assert functions_of(made.json("heap")["sites"][0])[0] == "make_pools"
    written = {functions_of(s)[0] for s in made.json("accesses")["sites"] if s["writes"]}
    assert written == {"from_pool", "from_arena"}
    first = made.json("findings")["findings"][0]
    assert (first["kind"], first["count"], functions_of(first)[0]) == ("bad_free", 1, "free_twice")


def test_a_double_free_is_counted_and_the_profile_is_sane():
    Path("twice.c").write_text(
        "void *malloc(unsigned long); void free(void *);"
        "int main() { void *p = malloc(9); free(p); free(p); }"
    )
    made = profile(build(Path("twice.c").absolute(), "gcc", "-g"), status=134)
    assert made.json("findings")["findings"][0]["kind"] == "bad_free"
    assert made.heap("live_bytes", "main") == 0


def test_stacks_pages_and_overhead():
    made = profile(build("deep_recursion.c", "gcc", "-O0"), options=["--with=stacks"])
    assert 3_200_000 < made.json("threads")["threads"][0]["max_stack_bytes"] < 3_300_000
    assert made.json("heap")["estimated_overhead"]["peak_bytes"] == 96 - 77
    pages = profile(build("mmap_pool.c"), options=["--pages-as-heap=yes"])
    (mapping,) = [s for s in pages.json("heap", "at=peak")["sites"] if functions_of(s)[0] == "main"]
    assert mapping["live_bytes"] == 1 << 20
    assert pages.heap("live_bytes", "main") == pages.heap("live_bytes", "via_malloc") > 0


def test_a_sparse_block_costs_next_to_nothing():
    program = build("sparse.c")
    assert peak_kib("--with=accesses,leaks", program) < peak_kib("true") + 8192
    made = profile(program, options=ACCESSES)
    assert made.json("accesses", "main")["sites"][0]["writes"] == 3


def test_leaks_and_who_on_a_running_program(spawn):
    phases = Phases(spawn)
    phases.do("bb")
    phases.ctl("mark", "later")
    phases.do("bbba")

    def lost(output):
        return {kind: total["blocks"] for kind, total in json.loads(output)["leak_totals"].items()}

    assert lost(phases.vgdb("leaks", "format=json")) == {
        "definite": 4,
        "indirect": 0,
        "possible": 0,
        "reachable": 1,
    }
    assert lost(phases.ctl("leaks", "later..", "format=json").stdout)["definite"] == 2
    need("gdb")
    output = succeed(
        LIVEGRIND,
        "attach",
        phases.pid,
        input="gdb -nx -batch -ex 'eval \"who %p format=json\", kept + 5'\n",
    )
    who = json.loads(re.search(r'{".*', output)[0])
    assert (who["offset"], who["bytes"], functions_of(who)[0]) == (5, 1000, "beta")
    assert "kept+0" in [pointer["holder"] for pointer in who["pointers"]]
    site = json.loads(phases.ctl("heap", who["site_id"], "format=json").stdout)["sites"][0]
    assert site["stack"] == who["stack"]
    hidden = json.loads(phases.ctl("who", who["address"], "hide=beta", "format=json").stdout)
    assert functions_of(hidden) == functions_of(who)[1:]
    assert_one_line_error(phases.ctl("who", "0x10"), 1, "no live heap block")
    phases.finish()


@pytest.mark.parametrize(
    "command",
    [
        ["sqlite3", ":memory:", "select 1"],
        ["ls", "-l", "/usr"],
        ["perl", "-e", "my %h = (1 .. 2000)"],
        ["/usr/bin/python3", "-S", "-c", "pass"],
    ],
    ids=lambda command: Path(command[0]).name,
)
def test_leak_totals_agree_with_memcheck(command):
    need(command[0])
    environment = {"PATH": os.environ["PATH"], "PERL_HASH_SEED": "0", "PYTHONHASHSEED": "0"}
    options = [
        "--run-libc-freeres=no",
        "--run-cxx-freeres=no",
        "--leak-check-heuristics=length64,newarray",
    ]
    log = call(VALGRIND, *options, *command, env=environment).stderr
    theirs = [
        int(n.replace(",", ""))
        for n in re.findall(r"(?:lost|still reachable): ([\d,]+) bytes", log)[:4]
    ]
    totals = profile(*command, options=["--with=leaks"], env=environment).json("leaks")[
        "leak_totals"
    ]
    ours = [total["bytes"] for total in totals.values()]
    # Stale pointers can move blocks between the kinds; doc/memory.md says how.
    assert sum(ours) == pytest.approx(sum(theirs), rel=0.01)
    assert ours == pytest.approx(theirs, abs=0.1 * sum(theirs))


def test_bytes_agree_with_dhat():
    command = workloads.prepare("bzip2", Path())
    os.truncate("text.txt", 200_000)
    call(VALGRIND, "--tool=dhat", "--dhat-out-file=dhat", *command, text=False)
    points = json.loads(Path("dhat").read_text())["pps"]
    sites = profile(*command, options=ACCESSES, errors="replace").json("accesses")["sites"]
    for ours, theirs in [("read_bytes", "rb"), ("written_bytes", "wb")]:
        assert sum(s[ours] for s in sites) == pytest.approx(
            sum(p[theirs] for p in points), rel=0.001
        )


def test_dhat_export_opens_in_its_viewer(browser):
    made = profile(build("read_counts.c"), options=ACCESSES)
    made.text("export", "dhat", "dhat.json")
    runtime = (Path(succeed(LIVEGRIND, "libdir").strip()) / "default.supp").resolve().parent
    shutil.copy(runtime / "dh_view.js", ".")
    Path("page.html").write_text(
        f"""<meta charset="utf-8"><script src="dh_view.js"></script><body><script>
        onLoad();
        const chosen = new DataTransfer();
        chosen.items.add(new File([{json.dumps(Path("dhat.json").read_text())}], "dhat.json"));
        gInput.files = chosen.files;
        gInput.dispatchEvent(new Event("change"));
        </script>"""
    )
    browser.open("page.html")
    text = browser.text_once_it_has("Total:")
    assert re.search(r"Total: +48,000 bytes", text) and re.search(r"Reads: +66,000 bytes", text)
    assert "make_table (read_counts.c:" in text


def test_a_childs_peak_has_the_blocks_that_it_inherited_and_freed():
    profile(build("shrinking_child.c"))
    (child,) = Path().glob("profile.*")
    assert Profile(child).heap("live_bytes", "before_fork", "at=peak") == 1077
