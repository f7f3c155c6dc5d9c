"""Reports on saved profiles: filters, names, and files that are not what they were."""

import re
import shutil
import struct
from pathlib import Path

import pytest

from harness import LIVEGRIND, PROGRAMS, Profile, assert_one_line_error, build, line_of, livegrind
from harness import profile, succeed


def test_under_keeps_one_context_and_the_laws():
    made = profile(build("context_split.c"))
    assert made.calls("job", "unit", "under=cheap") == 1
    assert made.calls("job", "unit", "under=costly") == 1000
    assert made.check_laws("under=relay") == made.function("relay")["inclusive"]
    assert made.json("summary", "under=cheap")["heap"]["allocated_bytes"] == 100
    assert "not per line" in made.text("annotate", "job", "under=cheap")


def test_under_one_half_of_a_cycle_flags_the_other():
    made = profile(build("recursion_cycle.c"))
    assert made.check_laws("under=pong") == made.function("pong")["inclusive"]
    assert made.function("ping", "under=pong")["inclusive_is_lower_bound"]
    assert "lower bounds" in made.text("top", "under=pong")


def test_threads_add_up_and_have_their_own_lines():
    made = profile(build("threads_region.c", "gcc", "-O1", "-g", "-pthread"))
    threads = made.json("threads")["threads"]
    assert [t["thread"] for t in threads] == [1, 2, 3, 4]
    for thread in threads:
        assert made.check_laws(f"thread={thread['thread']}") == thread["instructions"]
    assert sum(t["instructions"] for t in threads) == made.json("summary")["instructions"]
    lines = made.json("annotate", "step", "thread=2")["lines"]
    assert sum(line["self"] for line in lines) * 3510 == made.function("step")["self"] * 1000


def test_annotate_puts_calls_under_their_lines():
    made = profile(build("call_sites.c"))
    assert re.search(
        r"spin\(100, 4\);.*\n +-> spin: 3 calls, [\d,]+ inclusive", made.text("annotate driver")
    )
    by_line = {line["line"]: line for line in made.json("annotate", "call_sites.c")["lines"]}
    assert by_line[line_of("call_sites.c", "@again")]["calls"] == [
        {"callee": "spin", "count": 12, "inclusive": 0}
    ]


def test_inlined_code_has_frames_and_can_be_annotated():
    made = profile(build("context_split.c"))
    stack = made.json("heap", "at=peak")["sites"][0]["stack"]
    assert [(f["function"], f["inlined"]) for f in stack[:2]] == [("grab", True), ("unit", False)]
    assert any(frame.get("folded") for frame in stack)
    assert made.calls("unit", "malloc") == 1001
    assert any(line["calls"] for line in made.json("annotate", "grab")["lines"])


def test_tree_sort_and_limit():
    made = profile(build("context_split.c"))
    contexts = made.json("tree", "under=main", "depth=2")["contexts"]
    assert [(c["depth"], c["name"]) for c in contexts[:2]] == [(0, "main"), (1, "costly")]
    assert max(c["depth"] for c in contexts) == 1
    top = made.json("top", "--sort=calls", "limit=3")
    assert [f["calls"] for f in top["functions"]] == sorted(
        (f["calls"] for f in made.json("top")["functions"]), reverse=True
    )[:3]
    assert top["omitted"] == len(made.json("top")["functions"]) - 3


def test_heap_chart_shows_the_peak():
    text = profile(build("peak_spike.c")).text("heap")
    assert re.search(r"985\.4 KiB ┤ *\S", text) and "1,009,000 B" in text


def library_user(*strip_command):
    build("library.c", "gcc", "-O2", "-g", "-shared", "-fPIC", output="library.so")
    succeed("objcopy", "--only-keep-debug", "library.so", "library.debug")
    succeed(*strip_command, "library.so")
    Path("user.c").write_text("void *library_grab(long); int main() { return !library_grab(5); }")
    return build(Path("user.c").absolute(), "gcc", Path("library.so").absolute())


def test_stripped_library_has_bounds_from_its_unwind_table():
    made = profile(library_user("strip"))
    (hidden,) = {r["callee"] for r in made.json("calls", "library_grab")["calls"]} - {
        "library_grab",
        "malloc",
    }
    assert hidden.startswith("library.so+0x")
    assert made.function(hidden)["self"] > 1000 > made.function("library_grab")["self"]
    assert made.heap("live_bytes", "library_grab") == 5


def test_separate_debug_file_gives_names_and_lines():
    made = profile(library_user("objcopy", "--strip-all", "--add-gnu-debuglink=library.debug"))
    assert made.function("hidden_work")["file"] == str(PROGRAMS / "library.c")


def test_debug_file_is_found_by_build_id():
    if not list(Path("/usr/lib/debug/.build-id").glob("*/*.debug")):
        pytest.skip("libc6-dbg is not installed")
    assert profile(build("peak_spike.c")).function("_int_malloc")["file"].endswith("malloc.c")


@pytest.mark.long
def test_the_system_s_sections_are_kept_inflated_and_mended(monkeypatch):
    if not list(Path("/usr/lib/debug/.build-id").glob("*/*.debug")):
        pytest.skip("libc6-dbg is not installed")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    made = profile(build("peak_spike.c"), options=["--summary=off"])

    def lines():
        return livegrind("report", made.path, "top", "by=line", "limit=all").stdout

    first = lines()
    kept = {path: path.read_bytes() for path in Path("cache").glob("**/*.debug_*/inflated")}
    assert "malloc.c:" in first and kept and lines() == first
    for number, (path, plain) in enumerate(kept.items()):
        path.write_bytes(bytes(len(plain) - number % 2))
    assert lines() == first
    assert {path: path.read_bytes() for path in kept} == kept


def test_namesakes_stay_apart():
    for name in "ab":
        Path(f"{name}.c").write_text(f"static void step() {{}} void {name}() {{ step(); }}")
    Path("main.c").write_text("void a(), b(); int main() { a(); b(); b(); }")
    made = profile(build(Path("main.c").absolute(), "gcc", "-g", "a.c", "b.c"))
    steps = [f for f in made.json("top")["functions"] if f["name"] == "step"]
    assert {Path(f["file"]).name: f["calls"] for f in steps} == {"a.c": 1, "b.c": 2}
    assert made.function("step", "under=b.c:step")["calls"] == 2


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
@pytest.mark.parametrize("change", ["rebuilt", "deleted"])
def test_changed_binary_gives_names_without_lines(change, flags, monkeypatch):
    monkeypatch.setenv("LIVEGRIND_KEEP", "0")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    program = build("call_sites.c", "gcc", "-g", *flags)
    made = profile(program)
    program.unlink()
    if change == "rebuilt":
        build("allocators.c", "gcc", "-g", *flags, output=program)
    assert (
        f"warning: {'cannot read ' * (change == 'deleted')}{program}"
        in livegrind("report", made.path).stderr
    )
    rows = [r for r in Profile(made.path).json("calls")["calls"] if r["caller"] == "driver"]
    assert sorted((r["count"], r["line"]) for r in rows) == [(3, None), (5, None)]


def test_source_with_crlf_tabs_and_escapes_stays_text():
    Path("é odd.c").write_bytes(
        b"\xef\xbb\xbfint main(void)\r\n{\r\n\treturn 0; /* \x1b[2J \xe9 */\r\n}"
    )
    text = profile(build(Path("é odd.c").absolute(), "gcc", "-g")).text("annotate", "é odd.c")
    assert "        return 0; /* \\x1b[2J \ufffd */\n" in text


def test_cut_off_profile_opens_and_says_so():
    made = profile("true")
    whole = made.path.read_bytes()
    for length in (len(whole) - 1, len(whole) // 2):
        made.path.write_bytes(whole[:length])
        result = livegrind("report", made.path)
        assert result.returncode == 0 and "cut off" in result.stderr


def test_foreign_newer_and_missing_files_are_refused_by_name():
    whole = profile("true").path.read_bytes()
    Path("newer").write_bytes(whole[:8] + struct.pack("<I", 99) + whole[12:])
    Path("stub").write_bytes(whole[:20])
    Path("empty").touch()
    shutil.copy("/bin/true", "foreign")
    for name, cause in [
        ("newer", "version 99"),
        ("stub", "cut off"),
        ("empty", "empty"),
        ("foreign", "not a livegrind profile"),
        ("missing", "No such file"),
        (".", "directory"),
    ]:
        assert_one_line_error(livegrind("report", name), 1, name, cause)


def test_exit_statuses():
    path = profile("true").path
    for command, cause in [
        (["frobnicate"], "unknown command"),
        (["top", "nowhere.."], "no mark 'nowhere'"),
        (["top", "now..start"], "backwards"),
        (["top", "peak.."], "at=peak"),
        (["top", "sort=size"], "self, inclusive"),
        (["top", "thread=9"], "no thread 9"),
        (["top", "under=exti"], "did you mean 'exit'"),
        (["top", "main", "extra"], "usage: top"),
        (["annotate"], "usage: annotate"),
        (["annotate", "none.c"], "none.c"),
        (["export", "gif", "x"], "callgrind, massif"),
        (["mark", "a"], "running program"),
        (["continue"], "at the prompt"),
        (["diff", "start.."], "two ranges"),
        (["top", "event=none"], "no event 'none'"),
    ]:
        assert_one_line_error(livegrind("report", path, *command), 1, cause)
    assert_one_line_error(livegrind("repot"), 2, "did you mean 'report'")
    assert_one_line_error(livegrind("report"), 2, "usage")


def test_help_explains_a_command_that_shares_its_name_with_a_subcommand():
    text = succeed(LIVEGRIND, "help", "diff")
    assert "--fail-above" in text and "help metrics" in text
    assert "under=FUNCTION" not in succeed(LIVEGRIND, "help", "merge")
