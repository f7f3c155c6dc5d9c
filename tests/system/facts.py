"""Checks a tests/programs/NAME.expect against its program. doc/development.md lists the facts."""

import re
import shlex

from harness import PROGRAMS, line_of
from records import clocks_in

SETTINGS = ("build", "everywhere", "except", "options", "source", "status")


class Facts:
    """One public method for each kind of line."""

    def __init__(self, made, source):
        self.made = made
        self.source = source

    def _line(self, marker):
        return int(marker) if marker.isdigit() else line_of(self.source, marker)

    def _rows(self):
        return self.made.json("calls")["calls"]

    def instructions(self, count):
        assert self.made.json("summary")["instructions"] == int(count)

    def self_cost(self, function, count):
        assert self.made.function(function)["self"] == int(count)

    def calls(self, caller, callee, count, *filters):
        assert self.made.calls(caller, callee, *filters) == int(count)

    def callers(self, callee, *callers):
        self.made.assert_known(callee)
        assert {r["caller"] for r in self._rows() if r["callee"] == callee} == set(callers)

    def callees(self, caller, *callees):
        self.made.assert_known(caller)
        assert {r["callee"] for r in self._rows() if r["caller"] == caller} == set(callees)

    def roots(self, *names):
        contexts = self.made.json("tree", "depth=1")["contexts"]
        assert {c["name"] for c in contexts if c["name"].startswith("[")} == set(names)

    def site(self, caller, callee, marker, count):
        wanted = caller, callee, self._line(marker)
        rows = [r for r in self._rows() if (r["caller"], r["callee"], r["line"]) == wanted]
        assert [r["count"] for r in rows] == [int(count)]

    def share(self, part, whole, low, high, *options):
        part, whole = (self.made.function(name, *options)["inclusive"] for name in (part, whole))
        assert float(low) <= 100 * part / whole <= float(high)

    def cycle(self, recursive_calls, *members):
        cycles = self.made.json("cycles", members[0])["cycles"]
        assert [{f["name"] for f in cycle["functions"]} for cycle in cycles] == [set(members)]
        assert cycles[0]["recursive_calls"] == int(recursive_calls)
        most = max(f["inclusive"] for f in cycles[0]["functions"])
        assert most <= cycles[0]["inclusive"] <= self.made.json("summary")["instructions"]

    def no_cycle(self, first, *others):
        functions = first, *others
        self.made.assert_known(*functions)
        cycles = self.made.json("cycles")["cycles"]
        assert not {f["name"] for cycle in cycles for f in cycle["functions"]} & set(functions)

    def named(self, prefix, *names):
        functions = self.made.json("top")["functions"]
        found = sorted(f["name"] for f in functions if f["name"].startswith(prefix))
        assert found and found == sorted(names)

    def contexts_at_most(self, count):
        assert 0 < len(self.made.json("tree")["contexts"]) <= int(count)

    def peak_at_least(self, size):
        assert self.made.json("summary")["heap"]["peak_bytes"] >= int(size)

    def peak_at_most(self, size):
        assert min(1, int(size)) <= self.made.json("summary")["heap"]["peak_bytes"] <= int(size)

    def live_at_peak(self, function, size):
        assert self.made.heap("live_bytes", function, "at=peak") == int(size)

    def live_at_end(self, function, size):
        assert self.made.heap("live_bytes", function) == int(size)

    def allocated(self, function, size, count):
        assert self.made.heap("allocated_bytes", function) == int(size)
        assert self.made.heap("allocations", function) == int(count)

    def event(self, name, count):
        (row,) = [row for row in self.made.json("events")["events"] if row["name"] == name]
        assert row["count"] == row["ended"] == int(count)
        assert row["instructions"] == self.made.check_laws(f"event={name}")
        function = re.sub(r"(?<!:):(?!:).*", "", name)
        assert (
            row["instructions"]
            == self.made.function(function, *[f"event={name}"] * (function != name))["inclusive"]
        )

    def event_or_partial(self, name, count):
        (row,) = [row for row in self.made.json("events")["events"] if row["name"] == name]
        assert row["count"] == int(count) or (row.get("partial") and row["count"] < int(count))

    def note(self, first, *words):
        assert " ".join([first, *words]) in "\n".join(self.made.json("summary")["notes"])

    def no_note(self, *words):
        assert " ".join(words) not in "\n".join(self.made.json("summary")["notes"])

    def prints(self, text, *command):
        assert text in self.made.text(*command)

    def width(self, columns, *command):
        lines = self.made.text(*command, as_printed=True).splitlines()
        assert 0 < max(map(len, lines)) <= int(columns)

    def accesses(self, function, *figures):
        sites = self.made.json("accesses", function)["sites"]
        assert sites
        keys = ["reads", "read_bytes", "writes", "written_bytes"]
        assert [sum(site[key] for site in sites) for key in keys] == [int(f) for f in figures]

    def leaked(self, kind, function, size):
        self.made.assert_known(function)
        assert kind in self.made.json("leaks")["leak_totals"]
        leaks = [row for row in self.made.json("leaks")["leaks"] if row["kind"] == kind]
        mine = [row for row in leaks if function in [f["function"] for f in row["stack"]]]
        assert sum(row["bytes"] for row in mine) == int(size)

    def _between(self, function, *markers):
        lines = [self._line(marker) for marker in markers]
        ran = {row["line"] for row in self.made.json("annotate", function)["lines"] if row["self"]}
        assert set(lines) <= ran, f"{function} did not run both lines"
        rows = self.made.json("deps", function)["dependences"]
        return [row for row in rows if [row["from_line"], row["to_line"]] == lines]

    def dependence(self, function, kind, first, second, count=None):
        assert kind in ("RAW", "WAR", "WAW")
        found = sum(r["count"] for r in self._between(function, first, second) if r["kind"] == kind)
        assert found == int(count) if count else found

    def independent(self, function, first, second):
        assert self._between(function, first, second) + self._between(function, second, first) == []
        # An analysis that saw nothing would say so too.
        report = self.made.json("deps", function)
        offered = [
            {pair["first"]["line"], pair["second"]["line"]} for pair in report["independent"]
        ]
        assert report["dependences"] or {self._line(first), self._line(second)} in offered

    def loop(self, function, marker, verdict):
        loops = self.made.json("deps", function)["loops"]
        line = self._line(marker)
        assert [row["verdict"] for row in loops if row["line"] == line] == [verdict]

    def clause(self, function, marker, text):
        report = self.made.json("deps", function)
        line = self._line(marker)
        (row,) = [row for row in report["loops"] if row["line"] == line]
        assert text in row["clauses"]

    def type_at_peak(self, name, size):
        types = self.made.json("heap", "at=peak", "by=type")["types"]
        assert [row["live_bytes"] for row in types if row["type"] == name] == [int(size)]

    def retained(self, name, size):
        self.made.assert_known(name)
        owners = self.made.json("retained")["owners"]
        assert sum(row["retained_bytes"] for row in owners if row["name"] == name) == int(size)

    def resident_at_most(self, size):
        assert 0 < self.made.json("summary")["memory"]["peak_resident_bytes"] <= int(size)

    def reserved_at_least(self, size):
        assert self.made.json("summary")["memory"]["peak_reserved_bytes"] >= int(size)

    def sharing(self, name, kind):
        def names(row):
            return [row["name"], *(frame["function"] for frame in row["stack"] or [])]

        self.made.assert_known(name)
        kinds = {row["kind"] for row in self.made.json("sharing")["lines"] if name in names(row)}
        assert kinds == (set() if kind == "none" else {kind})

    def lock(self, name, count, low, high):
        (row,) = [row for row in self.made.json("locks")["locks"] if row["name"] == name]
        assert row["acquisitions"] == int(count)
        held = 100 * row["held_instructions"] / self.made.json("summary")["instructions"]
        assert float(low) <= held <= float(high)

    def region(self, marker, runs, low, high):
        line = self._line(marker)
        (row,) = [row for row in self.made.json("regions")["regions"] if row["line"] == line]
        assert row["runs"] == int(runs)
        assert float(low) <= row["imbalance"] <= float(high)

    def frame(self, function, marker):
        sites = self.made.json("heap", "at=peak")["sites"]
        frames = [(f["function"], f["line"]) for site in sites for f in site["stack"]]
        assert (function, self._line(marker)) in frames

    def owner(self, function, marker, *options):
        sites = self.made.json("heap", "at=peak", *options)["sites"]
        first = max(sites, key=lambda site: site["live_bytes"])["stack"][0]
        assert (first["function"], first["line"]) == (function, self._line(marker))

    def field(self, function, type_name, name, offset):
        fields = self.made.json("accesses", function, f"type={type_name}")["fields"]
        assert [row["offset"] for row in fields if row["name"] == name] == [int(offset)]


def lines_of(expectation):
    return [shlex.split(line) for line in expectation.read_text().splitlines() if line.strip()]


def settings_of(kind):
    """Each line of that kind, with its file."""
    return [
        (expectation, words[1:])
        for expectation in sorted(PROGRAMS.glob("*.expect"))
        for words in lines_of(expectation)
        if words[0] == kind
    ]


def source_of(expectation):
    for kind, *words in lines_of(expectation):
        if kind == "source":
            return words[0]
    (source,) = [p.name for p in PROGRAMS.glob(f"{expectation.stem}.*") if p != expectation]
    return source


def assert_lines_add_up(made, source, program):
    """The two ways of counting, by line and by context, must agree."""
    path = str(PROGRAMS / source)
    own = [function for function in made.json("top")["functions"] if function["file"] == path]
    binary = program.read_bytes()
    assert own or b".debug_line" not in binary or str(PROGRAMS).encode() not in binary
    for function in own:
        listing = made.json("annotate", f"{source}:{function['name']}")
        on_lines = sum(line["self"] for line in listing["lines"])
        assert on_lines == sum(f["self"] for f in listing["functions"]), function["name"]


def assert_all_is_collected(made, source, options):
    """Unless it was asked to, a tool that stops collecting must not get by the first law."""
    if not re.search(r"COLLECT|INSTRUMENTATION", (PROGRAMS / source).read_text()):
        if not any(re.match(r"--(only|collect|toggle|instr)", option) for option in options):
            assert made.json("summary")["instructions"] == max(clocks_in(made.path.read_bytes()))


def check_fact(made, source, kind, *words):
    assert not kind.startswith("_") and hasattr(Facts, kind.replace("-", "_")), f"no fact {kind}"
    getattr(Facts(made, source), kind.replace("-", "_"))(*words)


def check_expectation(expectation, program, profile):
    source = source_of(expectation)
    settings = {kind: words for kind, *words in lines_of(expectation)}
    status = int(settings.get("status", [0])[0])
    made = profile(program, options=settings.get("options", []), status=status).quick

    for kind, *words in lines_of(expectation):
        if kind not in SETTINGS:
            check_fact(made, source, kind, *words)
    assert not [note for note in made.json("summary")["notes"] if "no live block" in note]
    made.check_laws("inlined=on", "keep=mine")
    assert_lines_add_up(made, source, program)
    assert_all_is_collected(made, source, settings.get("options", []))
