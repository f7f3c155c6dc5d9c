"""Lists of allocation sites under the view: stacks, ids, groups, wrappers and the summary."""

import json
import re
from pathlib import Path

import pytest

from harness import assert_one_line_error, build, line_of, livegrind, profile
from live import Phases

FIGURES = ["live_bytes", "live_blocks", "allocated_bytes", "allocations", "peak_bytes"]
GROWS = line_of("shop.cc", "@GROWS")


@pytest.fixture(name="shop")
def shop_profile():
    return profile(build("shop.cc", "g++", "-O2", "-g"), options=["--with=accesses,leaks"]).quick


def frames_of(row):
    return tuple((frame["function"], frame["line"]) for frame in row["stack"])


def sums_of(rows):
    return [sum(row[key] for row in rows) for key in FIGURES]


def words_of(text):
    return " ".join(text.split())


def test_sites_whose_stacks_become_the_same_are_one(shop):
    whole = shop.json("heap")["sites"]
    for options in [["keep=mine"], ["inlined=off"], ["wrappers=hide"], ["keep=refuse"]]:
        sites = shop.json("heap", *options)["sites"]
        assert sums_of(sites) == sums_of(whole)
        assert len({json.dumps(site["stack"]) for site in sites}) == len(sites)
    labels = ("core::label", line_of("shop.cc", "@LABELS"))
    parts = [site for site in whole if labels in frames_of(site)]
    (one,) = [s for s in shop.json("heap", "keep=mine")["sites"] if frames_of(s)[0] == labels]
    assert len(parts) > 1 and sums_of([one]) == sums_of(parts)
    assert {frames_of(s)[0][0] for s in shop.json("heap", "keep=refuse")["sites"]} == {
        "refuse",
        "[hidden]",
    }


def test_every_list_of_sites_takes_the_view(shop):
    own = {"main", "core::stock", "core::label", "compare", "refuse", "[hidden]"}
    for command, key in [("accesses", "sites"), ("leaks", "leaks"), ("findings", "findings")]:
        rows = shop.json(command, "keep=mine")[key]
        assert rows and {name for row in rows for name, _ in frames_of(row)} <= own
    for kind in ["massif", "dhat"]:
        shop.text("export", kind, "plain")
        shop.text("export", kind, "mine", "keep=mine")
        assert "allocator" in Path("plain").read_text()
        assert "std::" not in Path("mine").read_text()
        assert f"core::stock (shop.cc:{GROWS})" in Path("mine").read_text()


def test_wrappers_and_inlined_frames(shop):
    def largest(*options):
        return shop.json("heap", "at=peak", *options)["sites"][0]["stack"]

    assert largest()[0]["function"].endswith("::allocate") and largest()[0]["inlined"]
    assert "_M_realloc_insert" in largest("wrappers=hide")[0]["function"]
    assert largest("wrappers=show") == largest("inlined=on") == largest()
    assert largest("inlined=off") == [frame for frame in largest() if not frame["inlined"]]
    assert "allocator_traits" not in shop.text("heap", "limit=1", "depth=all")
    assert "allocator_traits" in shop.text("heap", "limit=1", "wrappers=show")


def test_an_id_holds_in_every_list(shop):
    ids = {frames_of(site): site["site_id"] for site in shop.json("heap")["sites"]}
    assert len(set(ids.values())) == len(ids)
    for key, *command in [
        ("sites", "heap", "sort=allocations", "limit=3"),
        ("sites", "heap", "under=core::label"),
        ("sites", "accesses", "sort=writes"),
        ("leaks", "leaks"),
        ("findings", "findings"),
    ]:
        rows = shop.json(*command)[key]
        assert rows and all(row["site_id"] == ids[frames_of(row)] for row in rows)
        last = rows[-1]["site_id"]
        assert {row["site_id"] for row in shop.json(*command, last)[key]} == {last}
        assert shop.json(*command, str(len(rows)))[key] == rows[-1:]
        assert f"\n{last}: " in shop.text(*command, last, "wrappers=show")

    largest = shop.json("heap", "at=peak")["sites"][0]["site_id"]
    for words, cause in [(["heap", "s99999"], "no allocation site"), (["leaks", largest], largest)]:
        assert_one_line_error(livegrind("report", shop.path, *words), 1, cause)


def test_the_id_of_a_merged_site_does_not_depend_on_which_parts_are_selected(shop):
    (merged,) = shop.json("heap", "keep=core::label", "label")["sites"]
    for part in shop.json("heap", "label")["sites"]:
        assert shop.json("heap", "keep=core::label", part["site_id"])["sites"] == [merged]
    (at_peak,) = shop.json("heap", "keep=core::label", "label", "under=*_M_mutate")["sites"]
    assert (
        at_peak["allocations"] < merged["allocations"] and at_peak["site_id"] == merged["site_id"]
    )


def test_an_id_holds_while_the_profile_grows(spawn):
    def ids(*words):
        sites = json.loads(phases.ctl("heap", *words, "format=json").stdout)["sites"]
        return [site["site_id"] for site in sites]

    phases = Phases(spawn)
    phases.do("b")
    (first,) = ids("beta")
    phases.ctl("mark", "one")
    phases.do("ab")
    assert ids("beta") == ids("one..") == ids(first) == [first]
    assert [site["site_id"] for site in phases.finish().json("heap", "beta")["sites"]] == [first]


def test_heap_by_function_line_file_and_object(shop):
    whole = sums_of(shop.json("heap")["sites"])
    for by in ["function", "line", "file", "object"]:
        for options in [[], ["keep=mine"]]:
            assert sums_of(shop.json("heap", f"by={by}", *options)[f"{by}s"]) == whole

    def first(by):
        return shop.json("heap", f"by={by}", "keep=mine", "at=peak")[f"{by}s"][0]

    assert (first("line")["function"], first("line")["line"]) == ("core::stock", GROWS)
    assert first("line")["allocations"] == first("function")["allocations"] == 17
    assert first("function")["name"] == "core::stock"
    assert Path(first("file")["file"]).name == "shop.cc"
    assert Path(first("object")["object"]).name == "shop"
    assert "keep=mine" in shop.text("heap", "by=function")
    assert f"shop.cc:{GROWS}" in shop.text("heap", "by=line", "keep=mine", "limit=1")


def test_people_get_their_own_lines(shop):
    text = shop.text("heap", "by=line")
    assert f"shop.cc:{GROWS}" in text and ".tcc:" not in text and "wrappers=show" in text
    assert f"shop.cc:{GROWS}" not in shop.text("heap", "by=line", "wrappers=show")


def test_the_summary_leads_with_the_users_functions_and_lines(shop):
    text = shop.text("summary")
    functions, _, rest = text.partition("object\n")[2].partition("Libraries take ")
    mine = shop.json("top", "keep=mine", "inlined=on")["functions"]
    mine = [row for row in mine if row["name"] != "[hidden]"]
    assert [row.split()[0] for row in functions.splitlines()] == [f"{f['self']:,}" for f in mine]
    assert f"shop.cc:{GROWS}" in rest.partition("function\n")[2].splitlines()[0]
    assert "Your functions" not in shop.text("summary", "hide=compare")
    owners = text.partition("allocated in\n")[2].splitlines()
    assert f"core::stock at shop.cc:{GROWS}" in owners[0]
    (site,) = shop.json("heap", re.search(r" (s\d+)", owners[0])[1], "keep=mine")["sites"]
    assert frames_of(site)[0] == ("core::stock", GROWS)


@pytest.mark.parametrize(
    "compiler, flags, wrappers",
    [
        ("gcc", ["-O0", "-g"], {"xmalloc", "xzalloc", "obtain"}),
        ("gcc", ["-O2", "-g"], {"xmalloc", "xzalloc", "obtain"}),
        ("clang", ["-O2", "-g"], {"xmalloc", "xzalloc", "obtain"}),
        ("gcc", ["-O2"], {"xmalloc", "xzalloc"}),
    ],
)
def test_only_wrappers_are_offered(compiler, flags, wrappers):
    made = profile(build("size_wrappers.c", compiler, *flags)).quick
    (note,) = made.json("heap")["notes"]
    options = re.findall(r"hide=\w+", note)
    assert {option.removeprefix("hide=") for option in options} == wrappers
    assert words_of(note) in words_of(made.text("summary"))

    report = made.json("heap", *options)
    line = line_of("size_wrappers.c", "@largest") if "-g" in flags else None
    assert frames_of(report["sites"][0])[0] == ("large", line)
    assert report["notes"] == []
