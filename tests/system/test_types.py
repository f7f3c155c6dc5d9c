"""The types of blocks, their layouts, and the advice on both."""

import json
import re
from pathlib import Path

import pytest

from harness import PROGRAMS, assert_one_line_error, build, livegrind, need, profile, succeed
from saved_exports import page_data

ACCESSES = ["--with=accesses"]


def variants(quick, long):
    return quick + [pytest.param(command, marks=pytest.mark.long) for command in long]


@pytest.mark.parametrize(
    "command",
    variants(
        ["c gcc -g -O0", "c gcc -g -O2", "cc g++ -g -O2", "f90 gfortran -g -O2"],
        [
            "c clang -g -O0",
            "c clang -g -O2",
            "c gcc -gdwarf-4 -O2 -fno-pie -no-pie",
            "c gcc -g -gsplit-dwarf -O2",
            "c gcc -g -O2 -flto",
            "cc g++ -g -O0",
            "cc g++ -g -O2 -flto",
            "cc g++ -gdwarf-4 -fdebug-types-section -O2",
            "cc clang++ -g -O2",
            "f90 gfortran -g -O0",
            "rs rustc -g",
            "rs rustc -g -O",
            "rs rustc -g -Copt-level=1",
        ],
    ),
)
def test_each_site_has_the_type_that_its_line_names(command):
    suffix, *compiler = command.split()
    source = f"typed_sites.{suffix}"
    lines = enumerate((PROGRAMS / source).read_text().splitlines(), 1)
    wanted = {n: {said[1]} for n, line in lines if (said := re.search(r"(?://|!) is (.*)", line))}
    found = {}
    for site in profile(build(source, *compiler)).quick.json("heap")["sites"]:
        own = [f["line"] for f in site["stack"] if (f["file"] or "").endswith(source)]
        for line in [line for line in own if line in wanted][:1]:
            found.setdefault(line, set()).add(site["type"] or "null")
    assert found == wanted


def test_types_add_up_and_reach_every_list_of_sites():
    program = build("typed_sites.c", "gcc", "-g", "-O1")
    made = profile(program, options=["--with=accesses,leaks"]).quick
    report = made.json("heap", "by=type")
    for key in ["live_bytes", "allocated_bytes", "allocations"]:
        assert sum(row[key] for row in report["types"]) == report["heap"][key]
    rows = {row["type"]: row for row in report["types"]}
    assert rows["job"]["allocations"] == 42 and rows[None]["allocations"] == 7
    assert "[unknown]" in made.text("heap", "by=type")
    assert [row["type"] for row in made.json("heap", "by=type", "give")["types"]] == ["complex_t"]
    for command, key in [("accesses", "sites"), ("leaks", "leaks"), ("findings", "findings")]:
        assert "packet" in {row["type"] for row in made.json(command)[key]}
    assert "type: complex_t" in made.text("heap", "give")
    # The wrapper's header, which it writes, lies before the fields.
    fields = made.json("accesses", "with_header")["fields"]
    assert [(f["name"], f["offset"], f["writes"]) for f in fields] == [
        ("x", 0, 0),
        ("y", 8, 0),
        ("z", 16, 0),
    ]


def test_a_program_without_debug_information_has_no_types():
    made = profile(build("typed_sites.c", "gcc", "-O1")).quick
    assert [row["type"] for row in made.json("heap", "by=type")["types"]] == [None]
    assert "no debug information" in made.text("heap", "by=type")


def places_of(made, site, *options):
    fields = made.json("accesses", site, *options)["fields"]
    return {f["name"]: (f["offset"], f["size"]) for f in fields if f["name"]}


@pytest.mark.parametrize(
    "command",
    variants(
        ["g++ -gdwarf-4 -fdebug-types-section -O1"],
        ["g++ -g -O0", "g++ -gdwarf-2 -O1", "g++ -g -gsplit-dwarf -O1", "clang++ -g -O1"],
    ),
)
def test_fields_lie_where_the_program_finds_them(command):
    made = profile(build("layouts.cc", *command.split(), "-w"), options=ACCESSES)
    wanted = {}
    for type_name, field, offset, size in map(str.split, made.run.stdout.splitlines()):
        wanted.setdefault(type_name, {})[field] = (int(offset), int(size))
    assert len(wanted) == 7
    for type_name, fields in wanted.items():
        found = places_of(made.quick, f"make<{type_name}>", f"type={type_name}")
        assert {name: found[name] for name in found if "_vptr" not in name} == fields


@pytest.mark.long
def test_a_rust_enum_has_a_tag_and_the_fields_of_each_variant():
    made = profile(build("typed_sites.rs", "rustc", "-g"), options=ACCESSES).quick
    (site,) = [s for s in made.json("heap")["sites"] if s["type"] == "typed_sites::Shape"]
    assert places_of(made, site["site_id"]) == {
        "(tag)": (0, 2),
        "Pair.1": (2, 2),
        "Pair.0": (4, 4),
        "Circle.radius": (8, 8),
    }


def test_a_fortran_component_takes_the_room_of_its_descriptor():
    made = profile(build("typed_sites.f90", "gfortran", "-g"), options=ACCESSES).quick
    (site,) = [s for s in made.json("heap")["sites"] if s["type"] == "mesh::cell"]
    wanted = {"id": (0, 4), "weights": (8, 64), "grid": (72, 88), "last": (160, 4)}
    assert places_of(made, site["site_id"]) == wanted
    assert places_of(made, site["site_id"], "type=cell") == wanted


@pytest.mark.parametrize("flag", variants(["-flto"], ["-fdebug-types-section", "-gsplit-dwarf"]))
def test_two_types_of_one_name_stay_apart(flag):
    flags = ["-g", "-O1", flag]
    second = build("namesake_types.c", "gcc", *flags, "-c", "-DSECOND", output="second.o")
    made = profile(build("namesake_types.c", "gcc", *flags, second), options=ACCESSES).quick
    assert list(places_of(made, "make_first", "type=struct node")) == ["next", "value"]
    assert list(places_of(made, "make_second", "type=node")) == ["tag", "weight", "mark", "key"]
    rows = made.json("heap", "by=type")["types"]
    assert [(row["type"], row["live_bytes"]) for row in rows] == [("node", 32), ("node", 16)]
    assert_one_line_error(livegrind("report", made.path, "layout", "node"), 1, "node@second.c")
    assert made.json("layout", "node@second.c")["proposed_bytes"] == 24
    assert made.json("layout", "node@16")["proposed_bytes"] == 16


def advised(*macros):
    program = build("advised.cc", "g++", "-g", "-O1", *macros)
    return profile(program, options=["--with=accesses,cache", "--D1=32768,8,64"]).quick


def misses_of(made):
    return sum(site["D1_misses"] for site in made.json("accesses")["sites"])


def declaration_of(field):
    element, length = re.fullmatch(r"(.*?)(\[\d+\])?", field["type"]).groups("")
    return f"{element} {field['name']}{length}{' : %d' % field['bits'] if 'bits' in field else ''};"


def test_advice_that_is_followed_saves_what_it_said():
    before = advised()
    layout = before.json("layout", "Order")
    assert (layout["bytes"], layout["proposed_bytes"], layout["objects"]) == (144, 128, 2100)
    assert {field["name"] for field in layout["fields"] if field["hot"]} == {"side", "size"}
    assert not before.json("layout", "Tight")["reordered"]
    for name, cause in [("Missing", "no type"), ("long", "no fields")]:
        assert_one_line_error(livegrind("report", before.path, "layout", name), 1, cause)

    growths = {}
    for finding in before.json("findings")["findings"]:
        if finding["kind"] == "stepwise_growth":
            names = [frame["function"] for frame in finding["stack"]]
            growths[names[names.index("main") - 1]] = finding
    assert {name: finding["count"] for name, finding in growths.items()} == {
        "steady": 50,
        "evenly": 20,
        "by_halves": 20,
    }
    assert growths["evenly"]["reserve_elements"] == 800
    assert 679 <= growths["by_halves"]["reserve_elements"] < 750
    assert growths["steady"]["reserve_elements"] == 1024

    before.path = before.path.rename(before.path.with_name("before"))
    old_misses = misses_of(before)
    old_bytes = before.heap("allocated_bytes", "steady")
    fields = " ".join(map(declaration_of, layout["fields"]))
    after = advised(f"-DFIELDS={fields}", "-DRESERVED=1024")
    assert old_bytes - after.heap("allocated_bytes", "steady") == growths["steady"]["bytes"]
    assert after.heap("allocations", "steady") == 50
    assert misses_of(after) < 0.7 * old_misses
    again = after.json("layout", "Order")
    assert not again["reordered"]
    assert [f["old_offset"] for f in again["fields"]] == [f["offset"] for f in layout["fields"]]
    answer = livegrind("diff", before.path, after.path, "by=type", "--format=json")
    assert "Order" in livegrind("diff", before.path, after.path, "metric=peak-heap").stdout
    changes = [row for row in json.loads(answer.stdout)["types"] if "Order" in (row["type"] or "")]
    assert -sum(row["peak_bytes"]["change"] for row in changes) == layout["saved_bytes"] == 33600


@pytest.mark.long
def test_cold_fields_that_are_set_apart_leave_the_size_that_was_said():
    before = advised()
    layout = before.json("layout", "Order")
    old_misses = misses_of(before)
    hot = " ".join(declaration_of(field) for field in layout["fields"] if field["hot"])
    after = advised(f"-DFIELDS={hot}")
    assert after.json("layout", "Order")["bytes"] == layout["hot_part_bytes"] == 8
    assert misses_of(after) < old_misses / 10


def test_the_page_has_the_types_of_its_sites():
    made = profile(build("typed_sites.c", "gcc", "-g", "-O1")).quick
    made.text("export", "html", "page.html")
    texts = json.loads(page_data(Path("page.html")))["texts"]
    assert "complex_t" in texts and "point *" in texts


@pytest.mark.long
@pytest.mark.parametrize("type_name", ["job", "table", "packet", "object"])
def test_members_lie_where_gdb_says(type_name):
    need("gdb")
    program = build("typed_sites.c", "gcc", "-g")
    text = succeed("gdb", "-nx", "-batch", "-ex", f"ptype /o struct {type_name}", program)
    wanted = re.findall(r"^/\* +(\d+) +\| +(\d+) \*/    \w", text, re.M)
    fields = profile(program).quick.json("layout", type_name)["fields"]
    assert sorted((f["old_offset"], f["size"]) for f in fields) == [
        (int(offset), int(size)) for offset, size in wanted
    ]
