"""Says where two profiles of one program first differ. It reads the files as doc/format.md has
them, and goes by names and addresses: each engine numbers its rows and cuts its blocks its own way.
"""

import os
from collections import Counter, defaultdict
from pathlib import Path

from records import CLOCK, COSTS, number_at, parts_in, records_in, records_of_part

OBJECTS, FUNCTIONS, SITES, NODES, BLOCKS, LANES = range(2, 8)
BLOCK_COUNTS, EVENT_NAMES, LEAKS, CONTEXT_METERS, INSTRUCTION_METERS = 10, 18, 26, 38, 39
PART_KIND_AT, SEGMENT = 8, 0
STUBS = "its stubs"
MAX_SHOWN = 4

# By kind of record: its title, the fields that say what a row is about, and those of its amounts.
TABLES = {
    COSTS: ("instructions and calls", "context lane", "number number"),
    12: ("mark", "", "text"),
    13: ("end", "", "number number text"),
    14: ("tally", "number", "number"),
    15: ("heap peak", "", "number " * 5),
    16: ("allocated, live and at the peak", "context lane", "number " * 6),
    17: ("live bytes at the time", "number", "number"),
    19: ("event counts", "event context lane", "number " * 5),
    20: ("event at the time", "number event number", "number"),
    21: ("instructions with the analysis", "text", "number"),
    22: ("site figure", "context lane number", "number"),
    25: ("accesses", "context lane lane", "number " * 5 + "bytes bytes"),
    LEAKS: ("leaks", "context lane number number", "number number"),
    28: ("stack depth", "number", "number"),
    41: ("misses", "context lane lane", "number " * 5 + "bytes bytes"),
}


class Context:
    """There is one object for each path of calls, whichever profile it is in."""

    __slots__ = "parent", "site", "function", "callees"

    def __init__(self, parent=None, site=None, function=None):
        self.parent, self.site, self.function, self.callees = parent, site, function, {}

    def callee(self, site, function):
        if (site, function) not in self.callees:
            self.callees[site, function] = Context(self, site, function)
        return self.callees[site, function]

    def __repr__(self):
        path, context = [], self
        while context.parent and len(path) < MAX_SHOWN:
            path.append(f"{context.function} called at {context.site}")
            context = context.parent
        return "<" + "; ".join(path) + ">"


class Reader:
    """`segments` has for each segment, by title, a table from what is counted to how much."""

    def __init__(self, path, root):
        self.data = Path(path).read_bytes()
        assert not any(self.data[32:40]), f"{path} has not ended"
        self.root = root
        self.rows = defaultdict(list)
        self.segments = []
        for kind, self.at, self.end in records_in(self.data):
            self.define(kind)
        for start, end in parts_in(self.data):
            if self.data[start + PART_KIND_AT] == SEGMENT:
                self.segments.append(defaultdict(dict))
                for kind, self.at, self.end in records_of_part(self.data, start, end):
                    self.count(kind, self.segments[-1])

    def number(self):
        value, self.at = number_at(self.data, self.at)
        return value

    def bytes(self):
        length = self.number()
        self.at += length
        return self.data[self.at - length : self.at]

    def text(self):
        return self.bytes().decode(errors="replace")

    def context(self):
        return self.rows[NODES][self.number()]

    def event(self):
        return self.rows[EVENT_NAMES][self.number()]

    def lane(self):
        maker, lane = divmod(self.number(), 1 << 32)
        thread, bank, events = self.rows[LANES][lane]
        named = f"thread {thread}", bank, *(self.rows[EVENT_NAMES][event] for event in events)
        return (*named, self.rows[NODES][maker]) if maker else named

    def code(self):
        return self.rows[FUNCTIONS][self.number()], self.rows[OBJECTS][self.number()], self.number()

    def definition(self, kind):
        if kind == OBJECTS:
            return os.path.basename((self.text(), self.bytes(), self.number(), self.number())[0])
        if kind == FUNCTIONS:
            file, address = self.rows[OBJECTS][self.number()], self.number()
            return f"{self.text()}({file}+{address:#x})"
        if kind == SITES:
            return "{} {}+{:#x}".format(*self.code())
        if kind == NODES:
            distance, site = self.number(), self.rows[SITES][self.number()]
            function, is_recursive = divmod(self.number(), 2)
            name = self.rows[FUNCTIONS][function] + " again" * is_recursive
            return self.rows[NODES][-distance].callee(site, name) if distance else self.root
        if kind == BLOCKS:
            return *self.code(), self.bytes()
        if kind == LANES:
            return self.number(), self.number(), [self.number() for _ in range(self.number())]
        return self.text()

    def define(self, kind):
        while self.at < self.end and (OBJECTS <= kind <= LANES or kind == EVENT_NAMES):
            self.rows[kind].append(self.definition(kind))

    def count_instructions(self, table):
        bank, block = self.number(), 0
        while self.at < self.end:
            block += self.number()
            count = self.number()
            function, file, address, lengths = self.rows[BLOCKS][block]
            for length in lengths:
                key = function, f"{file}+{address:#x}", length or STUBS, bank
                table[key] = table.get(key, 0) + count
                address += length

    def count_meters(self, kind, table):
        while self.at < self.end:
            if kind == CONTEXT_METERS:
                key = self.context(), self.lane()
            else:
                bank, (function, file, address, _) = self.number(), self.rows[BLOCKS][self.number()]
                key = function, f"{file}+{address + self.number():#x}", bank
            meters = self.number()
            for meter in range(meters.bit_length()):
                if meters >> meter & 1:
                    table[(*key, meter)] = table.get((*key, meter), 0) + self.number()

    def count(self, kind, segment):
        if kind == BLOCK_COUNTS:
            self.count_instructions(segment["executions"])
        elif kind in (CONTEXT_METERS, INSTRUCTION_METERS):
            self.count_meters(kind, segment["meter"])
        elif kind == CLOCK:
            time, _, collected = self.number(), self.number(), self.number()
            segment["clock"][()] = time, collected
        elif kind in TABLES:
            title, *fields = TABLES[kind]
            keys, amounts = ([getattr(self, name) for name in each.split()] for each in fields)
            if kind == LEAKS:
                self.number()
            while self.at < self.end:
                key, row = tuple(read() for read in keys), tuple(read() for read in amounts)
                if any(row):
                    segment[title][key] = segment[title].get(key, ()) + row


def describe_difference(title, left, right):
    keys = [key for key in {**left, **right} if left.get(key, 0) != right.get(key, 0)]
    lines = [f"{key}: {left.get(key, 0)}, but {right.get(key, 0)}" for key in keys[:MAX_SHOWN]]
    return "\n".join([f"{title}, in {len(keys)} rows:", *lines]) if keys else None


def first_difference(expected_path, actual_path, ignoring=()):
    """None if there is none. Rows come in the order in which the first profile's code ran, and
    `ignoring` has the titles of tables to leave out."""
    root = Context()
    expected, actual = (Reader(path, root).segments for path in (expected_path, actual_path))
    assert any(segment["executions"] for segment in expected), f"{expected_path} counts nothing"
    titles = ["executions", *(table[0] for table in TABLES.values()), "meter", "clock"]
    assert set(ignoring) <= set(titles), "there is no such table"
    for number, (ours, theirs) in enumerate(zip(expected, actual)):
        for title in (title for title in titles if title not in ignoring):
            if text := describe_difference(
                f"{title} of segment {number}", ours[title], theirs[title]
            ):
                return text
    return None if len(expected) == len(actual) else f"{len(expected)} segments, but {len(actual)}"


def first_difference_in_file(expected_path, actual_path, file):
    """Only in how often each instruction of that file ran, in all threads together."""
    tables = Counter(), Counter()
    for table, path in zip(tables, (expected_path, actual_path)):
        for segment in Reader(path, Context()).segments:
            for (_, place, length, _), count in segment["executions"].items():
                if place.startswith(f"{file}+") and length != STUBS:
                    table[place] += count
    assert tables[0], f"nothing of {file} ran"
    return describe_difference("executions", *tables)
