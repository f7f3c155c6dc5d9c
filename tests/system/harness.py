"""Builds test programs, profiles them, and asks the reports. Every profile must obey the laws."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from functools import cached_property
from pathlib import Path

import pytest

from records import clocks_in

LIVEGRIND = os.environ["LIVEGRIND"]
VALGRIND = os.environ["VALGRIND"]
VALGRIND_BIN = Path(VALGRIND).parent
ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "tests" / "programs"
DEADLINE_S = int(os.environ.get("DEADLINE_S", 120))
# Makes VEX check the IR that the tool emits.
CHECKED = "--sanity-level=2"
# For the profiles that `profile` makes, in place of the default.
ENGINE = os.environ.get("ENGINE")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def is_linked_with_lto():
    return "CAN_REPLACE = 0" in (Path(LIVEGRIND).parents[1] / "Makefile").read_text()


def unwrapped(text):
    """With each note on one line, so that a test can look for its words."""
    if not isinstance(text, str):
        return text
    return re.sub(
        r"^Note: .*(\n {6}\S.*)+", lambda m: m[0].replace("\n     ", ""), text, flags=re.M
    )


def call(*command, as_printed=False, **options):
    options = {"capture_output": True, "text": True, "timeout": DEADLINE_S, **options}
    result = subprocess.run([str(word) for word in command], **options)
    if not as_printed:
        result.stdout, result.stderr = unwrapped(result.stdout), unwrapped(result.stderr)
    return result


def succeed(*command, **options):
    result = call(*command, **options)
    assert result.returncode == 0, f"{command}: {result.stderr}"
    return result.stdout


def livegrind(*arguments, **options):
    return call(LIVEGRIND, *arguments, **options)


def build(source, compiler="gcc", *flags, output=None):
    """Compiles into the current directory, which is the test's own."""
    need(compiler)
    output = Path(output or Path(source).stem).absolute()
    includes = [f"-I{ROOT}/core", f"-idirafter{Path(os.environ['VALGRIND_INCLUDE']).parent}"]
    includes = [] if compiler in ("rustc", "gfortran") else [*includes, f"-I{PROGRAMS}"]
    succeed(compiler, PROGRAMS / source, *(flags or ["-O1", "-g"]), *includes, "-o", output)
    return output


def line_of(source, marker):
    """The one line that has the marker. For @WORD, a closing comment `// WORD` will do too."""
    pattern = rf"{marker}(?![-\w])|// {marker[1:]}$" if marker[0] == "@" else rf"{marker}\b"
    lines = (PROGRAMS / source).read_text().splitlines()
    numbers = [n for n, line in enumerate(lines, 1) if re.search(pattern, line)]
    assert len(numbers) == 1, f"{source} has {marker} on {len(numbers)} lines"
    return numbers[0]


def shell_status(result):
    return 128 - result.returncode if result.returncode < 0 else result.returncode


def assert_one_line_error(result, status, *words):
    assert result.returncode == status, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert word in result.stderr


def peak_kib(*arguments):
    """Of `livegrind run`. A child of ours would start with our own peak, so GNU time is between."""
    need("/usr/bin/time")
    result = call(
        "/usr/bin/time", "-f%M", LIVEGRIND, "run", "--summary=off", "-o", "profile", *arguments
    )
    assert result.returncode == 0, result.stderr
    return int(result.stderr.split()[-1])


class Profile:
    def __init__(self, path, *options):
        self.path = Path(path).absolute()
        self.options = options
        self.answers = {}

    def text(self, *command, **how):
        return succeed(LIVEGRIND, "report", *self.options, self.path, *command, **how)

    @cached_property
    def quick(self):
        """Without the C library's lines, which are most of a small report's time."""
        return self if self.options else Profile(self.path, f"--sysroot={PROGRAMS}")

    def json(self, *command):
        key = (self.path.stat().st_mtime_ns, command)
        if key not in self.answers:
            self.answers[key] = json.loads(self.text(*command, "format=json"))
        return self.answers[key]

    def names(self):
        """Of what ran or is in a stack, and then of what the program's files define or use."""
        functions = self.quick.json("top")["functions"]
        yield from (f["name"] for f in functions)
        yield from (f["function"] for site in self.json("heap")["sites"] for f in site["stack"])
        objects = {f["object"] for f in functions} | {*self.quick.json("summary")["command"][:1]}
        for path in objects:
            if path and Path(path).is_file():
                symbols = call("nm", "--demangle", "--just-symbols", path, errors="replace").stdout
                yield from re.findall(r"^[^(@.\n]+", symbols, re.M)

    def assert_known(self, *functions):
        """What is said of a misspelt function would hold for any profile."""
        for function in functions:
            assert function in self.names(), f"there is no function {function}"

    def calls(self, caller, callee, *filters):
        rows = self.json("calls", *filters)["calls"]
        counts = [r["count"] for r in rows if (r["caller"], r["callee"]) == (caller, callee)]
        if not counts:
            self.assert_known(caller, callee)
        return sum(counts)

    def function(self, name, *filters):
        (row,) = [r for r in self.json("top", *filters)["functions"] if r["name"] == name]
        return row

    def heap(self, key, function, *filters):
        """A figure, summed over the sites that have the function in their stack."""
        sites = self.json("heap", *filters)["sites"]
        figures = [s[key] for s in sites if function in [f["function"] for f in s["stack"]]]
        if not figures:
            self.assert_known(function)
        return sum(figures)

    def check_clock(self, total, *filters):
        """The total is the sum of the self costs, so only the tool's clock can show it wrong."""
        clocks = clocks_in(self.path.read_bytes())
        marks = self.quick.json("summary", *filters)["marks"]
        times = {"start": 0, "now": max(clocks), **{mark["name"]: mark["time"] for mark in marks}}
        ranges = [word for word in filters if ".." in word and "=" not in word]
        if any("%" in word for word in ranges):
            used = self.quick.json("summary", *filters)["range"]
            assert total <= used["to_time"] - used["from_time"], "the costs are more than the clock"
            return
        first, _, last = (ranges or [".."])[0].partition("..")
        start, end = times[first or "start"], times[last or "now"]
        assert total <= end - start, "the costs are more than the clock ran"
        if len(filters) == len(ranges) and None not in (clocks[start], clocks[end]):
            assert total == clocks[end] - clocks[start], "the costs are not what the clock ran"

    def check_laws(self, *filters):
        summary = self.quick.json("summary", *filters)
        total = summary["instructions"]
        functions = self.quick.json("top", *filters)["functions"]
        assert sum(f["self"] for f in functions) == total
        self.check_clock(total, *filters)
        assert [f for f in functions if not f["self"] <= f["inclusive"] <= total] == []

        inclusive, counts = Counter(), Counter()
        for row in self.quick.json("calls", *filters)["calls"]:
            inclusive[row["callee_object"], row["callee_address"]] += row["inclusive"]
            counts[row["callee_object"], row["callee_address"]] += row["count"]
        for f in functions:
            key = f["object"], f["address"]
            assert (inclusive[key], counts[key]) == (f["inclusive"], f["calls"]), f["name"]

        sites = self.quick.json("heap", "at=peak", *filters)["sites"]
        assert sum(s["live_bytes"] for s in sites) == summary["heap"]["peak_bytes"]
        return total

    def check_laws_in_every_range(self):
        total = self.check_laws()
        marks = ["start", *(mark["name"] for mark in self.quick.json("summary")["marks"]), "now"]
        if len(marks) > 2:
            assert sum(self.check_laws(f"{a}..{b}") for a, b in zip(marks, marks[1:])) == total
        return self


def profile(*command, options=(), status=0, runner=(LIVEGRIND, "run"), **how):
    engine = [f"--engine={ENGINE}"] if ENGINE else []
    result = call(*runner, CHECKED, *engine, "-o", "profile", *options, "--", *command, **how)
    assert shell_status(result) == status, result.stderr
    made = Profile("profile").check_laws_in_every_range()
    if ENGINE and not any(str(option).startswith("--engine") for option in options):
        assert made.quick.json("summary")["engine"] == ENGINE
    made.run = result
    return made
