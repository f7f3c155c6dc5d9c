"""Names that fit: short, distinct, and good for typing back; and no line wider than its place."""

import fcntl
import os
import pty
import shutil
import struct
import subprocess
import termios
import unicodedata

import pytest

from harness import DEADLINE_S, LIVEGRIND, PROGRAMS, Profile, build, livegrind, need

REMEMBER = "remember_this_value_under_its_key_for_a_good_long_while"
REPORTS = [
    ["summary"],
    ["top"],
    ["top", "by=line"],
    ["top", "by=file"],
    ["tree"],
    ["tree", "up=operator new"],
    ["calls"],
    ["calls", REMEMBER],
    ["cycles"],
    ["annotate", REMEMBER],
    ["dump-callgraph"],
    ["threads"],
    ["events"],
    ["timeline"],
    ["heap"],
    ["leaks"],
    ["diff", "start..start", "start..now"],
]


def made_of(folder, source, compiler, *flags, options=()):
    program = build(source, compiler, *flags, output=folder / "program")
    result = livegrind("run", *options, "-o", folder / "profile", program)
    assert result.returncode == 0, result.stderr
    made = Profile(folder / "profile")
    made.program = program
    return made


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    options = [
        "--with=leaks",
        "--event=std::vector<...>::_M_realloc_insert",
        "--event=" + "x" * 150,
    ]
    folder = tmp_path_factory.mktemp("plain")
    return made_of(folder, "long_names.cc", "g++", "-O0", "-g", options=options)


def own_rows(made, *words):
    rows = made.json("top", "names=short", *words)["functions"]
    return [row for row in rows if row["object"] == str(made.program)]


def widest(text):
    def width(line):
        return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line)

    assert "\ufdd0" not in text
    return max(map(width, text.splitlines()))


def on_terminal(columns, *command):
    """What the command prints there, without colours."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 1000, columns, 0, 0))
    with subprocess.Popen(
        [str(word) for word in command],
        stdin=subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "NO_COLOR": "1", "TERM": "dumb"},
    ) as process:
        os.close(theirs)
        output = b""
        with open(ours, "rb", buffering=0) as terminal:
            try:
                while chunk := terminal.read(65536):
                    output += chunk
            except OSError:
                pass  # Linux reports the terminal's end so.
        assert process.wait(DEADLINE_S) == 0, output
    return output.decode()


def test_names_are_short_and_differ(plain):
    names = [row["short_name"] for row in own_rows(plain)]
    assert len(set(names)) == len(names)
    assert {"put(int)", "put(double)", "parse::{lambda#1}", "parse::{lambda#2}"} <= set(names)
    assert {"hidden_twin", "tidy", "(anonymous namespace)::tidy"} <= set(names)
    assert f"a_store_with_a_rather_long_name<…, int>::{REMEMBER}" in names
    (alone,) = own_rows(plain, "_M_realloc_insert", "limit=1")
    assert alone["short_name"] == "std::vector<…>::_M_realloc_insert"


def test_a_short_name_is_not_that_of_a_function_out_of_sight(plain):
    (row,) = own_rows(plain, "(anonymous namespace)::tidy")
    assert row["short_name"] == "(anonymous namespace)::tidy"


def test_json_keeps_whole_names_and_adds_short_ones_when_asked(plain):
    for report in (["top"], ["calls"], ["tree"], ["heap"], ["top", "by=line"]):
        assert "short_" not in plain.quick.text(*report, "format=json").replace("short_names", "")
    before = [row["name"] for row in plain.json("top")["functions"]]
    assert before == [row["name"] for row in plain.json("top", "names=short")["functions"]]
    frames = [f for site in plain.json("heap", "names=short")["sites"] for f in site["stack"]]
    assert max(len(f["function"]) for f in frames) > 200 > max(len(f["short_name"]) for f in frames)
    call = plain.json("calls", "hidden_twin", "names=short")["calls"][0]
    assert (call["short_caller"], call["short_callee"]) == ("other::call_tidy", "hidden_twin")
    assert "std::__cxx11::basic_string<char" in plain.text("top", "names=full")


def assert_typed_back(made, rows):
    assert rows
    for row in rows:
        for typed in {row["short_name"], row["short_name"].replace("…", "...")}:
            found = made.json("top", typed)["functions"]
            assert row["address"] in [each["address"] for each in found], typed


def test_printed_names_can_be_typed_back(plain):
    rows = sorted(own_rows(plain), key=lambda row: len(row["short_name"]))
    assert_typed_back(plain.quick, rows[::40] + rows[-2:])
    assert [row["signature"] for row in own_rows(plain, "put(double)")] == ["put(double)"]
    assert len(own_rows(plain, f"a_store_with_a_rather_long_name<…>::{REMEMBER}")) == 2
    assert plain.json("top", "under=parse::{lambda}")["instructions"] > 0


@pytest.mark.parametrize("copy_name", ["copy.c", "namesake.c"])
def test_namesakes_are_shown_and_selected_by_their_place(tmp_path, copy_name):
    copy = shutil.copy(PROGRAMS / "namesake.c", tmp_path / copy_name)
    other = build(copy, "gcc", "-g", "-c", "-DN_CALLS=3", "-DENTRY=other", output="other.o")
    made = made_of(tmp_path, "namesake.c", "gcc", "-g", other)
    rows = own_rows(made, "helper")
    assert rows[0]["short_name"].startswith(
        "helper (copy.c:" if copy_name == "copy.c" else "helper (0x"
    )
    for row in rows:
        assert row["short_name"] in made.text("top", "helper")
        assert [found["calls"] for found in own_rows(made, row["short_name"])] == [row["calls"]]


def test_the_tool_takes_a_short_name(plain):
    calls = sum(row["calls"] for row in own_rows(plain, "_M_realloc_insert"))
    assert sum(row["count"] for row in plain.json("events")["events"]) == calls > 0


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_inlined_overloads_and_lambdas_differ(tmp_path, compiler):
    made = made_of(tmp_path, "inlined_namesakes.cc", compiler, "-O1", "-g")
    assert [row["short_name"] for row in own_rows(made, "put")] == ["put(int)", "put(double)"]
    (light,) = own_rows(made, "put(double)")
    assert light["self"] == made.json("top", "under=put(double)")["instructions"]
    heavy, light = own_rows(made, "parse::{lambda}")
    assert heavy["short_name"] != light["short_name"] and 2.5 < heavy["self"] / light["self"] < 3.5
    assert heavy["file"].endswith("inlined_namesakes.cc")


@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]], ids=["usual", "v0"])
def test_rust_names_differ_and_can_be_typed_back(tmp_path, mangling):
    made = made_of(tmp_path, "rust_names.rs", "rustc", "-g", *mangling)
    rows = own_rows(made)
    assert len({row["short_name"] for row in rows}) == len(rows)
    assert_typed_back(made, [row for row in rows if row["short_name"] != row["name"]][::25])


@pytest.mark.parametrize("report", REPORTS, ids=" ".join)
def test_no_line_is_too_wide(plain, report):
    in_pipe = livegrind("report", *plain.quick.options, plain.path, *report, as_printed=True)
    assert in_pipe.returncode == 0 and widest(in_pipe.stdout) <= 120, in_pipe.stdout
    narrow = on_terminal(60, LIVEGRIND, "report", plain.path, *report)
    assert widest(narrow) <= 60, narrow


def test_a_narrow_terminal_cuts_no_own_name(plain):
    assert REMEMBER in on_terminal(60, LIVEGRIND, "report", plain.path, "top", REMEMBER)


def test_columns_that_give_way_are_named(plain):
    narrow = on_terminal(60, LIVEGRIND, "report", plain.path, "top")
    table, _, remark = narrow.partition("(no room for ")
    assert "mean/call" not in table and remark.startswith("mean/call, object;")
    assert "no room" not in on_terminal(60, LIVEGRIND, "report", plain.path, "top", "names=full")


def test_further_metrics_give_way_and_that_is_said(tmp_path):
    made = made_of(tmp_path, "call_ways.c", "gcc", "-O1", options=["--with=cache,branches"])
    lines = on_terminal(64, LIVEGRIND, "report", made.path, "top", "work").splitlines()
    assert "calls" in lines[1] and "Bm" not in lines[1] and "work" in lines[2]
    assert lines[3].startswith("(no room for") and "Bm" in lines[3]
    assert "Bm" in on_terminal(64, LIVEGRIND, "report", made.path, "top", "work", "show=Bm")


def test_the_summary_at_exit_fits_the_terminal(plain):
    output = on_terminal(64, LIVEGRIND, "run", "-o", "profile", plain.program)
    summary = output[: output.index("livegrind: for more")]
    assert "Heap peak" in summary and widest(summary) <= 64, summary


def test_reports_in_gdb_have_its_width(plain):
    need("gdb")
    script = ["break parse", "continue", "set width 70", r"echo <<\n", "top", r"echo >>\n", "kill"]
    result = livegrind("gdb", "-o", "profile", plain.program, input="\n".join([*script, "y"]))
    report = result.stdout[result.stdout.index("<<\n") : result.stdout.index(">>\n")]
    assert "inclusive" in report and widest(report.replace("(gdb) ", "")) <= 70, report
