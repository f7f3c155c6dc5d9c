"""The page of `diff --html`, and two ranges of one profile."""

import json
import re
from pathlib import Path

import pytest

from harness import LIVEGRIND, PROGRAMS, Profile, build, line_of, profile, succeed
from pages import number

QUICK = f"--sysroot={PROGRAMS}"
SELF = ["old self", "new self", "change"]
# Two lines come before all others, `relax` does twice the work, and `solve` has a new site.
EDITS = {
    "volatile int sink;": "// Two\n// lines\nvolatile int sink;",
    "i < 10; i++)\n        work(); /* @relax": "i < 20; i++)\n        work(); /* @relax",
    "malloc(50000)": "malloc(70000)",
    "    solve();": "    solve();\n    scratch = malloc(7);",
    '"solved"': '"done"',
}


def compare(page, old, new, *words):
    answer = succeed(LIVEGRIND, "diff", QUICK, old, new, *words, "--html=page.html", "format=json")
    page.open("page.html")
    return json.loads(answer)


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """The profiles of stages.c, before and after it was edited in place."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("builds"))
        source, text, paths = Path("stages.c").absolute(), (PROGRAMS / "stages.c").read_text(), []
        for name, edits in (("old", {}), ("new", EDITS)):
            for before, after in edits.items():
                assert before in text
                text = text.replace(before, after)
            source.write_text(text)
            made = profile(build(source), options=["--with=accesses"])
            paths.append(made.path.rename(name).absolute())
    return paths


def test_a_range_is_compared_with_the_same_range_of_the_old_file(page, stages):
    compare(page, stages.path, stages.path)
    for marks in ("loaded..solved", "ready..loaded"):
        page.stretch(marks).click()
        assert page.range("base-") == marks
        assert set(page.texts("#metrics span:nth-of-type(2)")) == {"no change"}
        work = stages.function("work", marks)["self"]
        assert page.rows("functions", *SELF)["work"] == [work, work, 0]
        assert page.find_all("main :is(td, span):is(.grew, .shrank)") == []


def test_a_range_that_the_old_file_lacks_is_not_compared_until_one_is_chosen(page, builds):
    compare(page, *builds)
    page.stretch("loaded..done").click()
    assert "old has no range loaded..done, so nothing is compared" in page.text("#remarks")
    assert "change" not in page.text("#functions") + page.text("#metrics")
    page.choose_range("loaded", "solved", "base-")
    answer = json.loads(
        succeed(LIVEGRIND, "diff", QUICK, *builds, "loaded..solved", "loaded..done", "format=json")
    )
    assert not page.find("#remarks").is_displayed()
    wanted = answer["functions"][0]["self"]
    assert page.rows("functions", *SELF)["work"] == [wanted[k] for k in ("old", "new", "change")]
    page.stretch("ready..loaded").click()
    assert page.range("base-") == "ready..loaded"


def test_functions_calls_and_events_have_their_old_figures(page, builds):
    answer = compare(page, *builds)
    work = answer["functions"][0]
    sides = ("old", "new", "change")
    assert page.rows("functions", *SELF, "± calls")["work"] == [*map(work["self"].get, sides), 30]
    assert f"from {answer['instructions']['old']:,}" in page.text("#metric-instructions")
    assert page.text("#chosen") == "work"
    assert f"self: {work['self']['old']:,} → {work['self']['new']:,}" in page.text("#figures")
    assert re.fullmatch(r"relax +\+\d+\.\d%", page.box("relax").text)
    page.click("#callers th button", "± calls")
    assert page.rows("callers", "old calls", "new calls") == {"relax": [30, 60], "load": [10, 10]}

    (event,) = answer["events"]
    shown = page.rows("events", "old instructions", "new instructions", "change")
    assert shown[event["name"]] == [*map(event["instructions"].get, sides)]
    assert shown["input"][2] == 0
    lengths = [Profile(path, QUICK).json("events")["events"][0]["max"] for path in builds]
    assert page.cells("events")[0]["max"] == "{:,} → {:,}".format(*lengths)


def test_sites_are_paired_though_their_lines_have_moved(page, builds):
    compare(page, *builds, "metric=allocated")
    rows = page.cells("sites")
    figures = [[*map(number, map(row.get, ("old allocated B", "new allocated B")))] for row in rows]
    assert figures == [[50000, 70000], [0, 7], [4000, 4000], [64, 64]]
    assert "50,000 → 70,000 bytes allocated (+20,000, +40.0%)" in page.text("#site")
    page.click("#sites .link", "load")
    line = line_of("stages.c", "@table")
    assert f"stages.c:{line + 2}, was line {line}" in page.text(".stack")
    assert [number(page.cells("offsets")[0][f"{side} reads"]) for side in ("old", "new")] == [
        40000,
        70000,
    ]


def test_lines_are_paired_by_their_text(page, builds):
    compare(page, *builds)
    hot = line_of("stages.c", "@hot")
    old, new = (
        {
            line["line"]: line["self"]
            for line in Profile(path, QUICK).json("annotate", "work")["lines"]
        }
        for path in builds
    )
    (row,) = [row for row in page.source() if "@hot" in row[-1]]
    assert list(map(number, row[:4])) == [old[hot], new[hot + 2], new[hot + 2] - old[hot], hot + 2]
    assert "@hot" in page.text(".costliest")

    page.click("#callers .link", "relax")
    loops = [
        (bool(row[0]), bool(row[1]), row[-1].split(";")[1])
        for row in page.source()
        if "for (" in row[-1]
    ]
    assert loops == [(True, False, " i < 10"), (False, True, " i < 20")]
    assert "30 → 60 calls" in page.text(".call")


def test_a_metric_that_the_old_file_lacks_is_not_compared(page, builds, stages):
    compare(page, builds[0], stages.path)
    page.click("#metric-definitely-lost")
    assert page.box("solve").text == "solve" and "no figures for" in page.text("#remarks")


def test_two_ranges_differ(page, stages):
    page.choose_range("loaded", "solved")
    page.click("#against option", "a range")
    page.choose_range("ready", "loaded", "base-")
    work = stages.json("diff", "ready..loaded", "loaded..solved")["functions"][0]["self"]
    assert page.rows("functions", *SELF)["work"] == [work["old"], work["new"], work["change"]]
    assert [page.box(name).text.split()[1] for name in ("solve", "load")] == ["new", "gone"]
    colours = [page.box(n).value_of_css_property("background-color") for n in ("solve", "load")]
    (red, _, blue), (gone_red, _, gone_blue) = (
        map(int, re.findall(r"\d+", c)[:3]) for c in colours
    )
    assert red > blue and gone_red < gone_blue
    assert page.rows("sites", "old accesses", "new accesses")["load"] == [10000, 30000]


def test_comparison_has_inlined_functions_whatever_the_format(page, canvas):
    Path("more.cc").write_text((PROGRAMS / "canvas.cc").read_text().replace("30000", "90000"))
    new = profile(build(Path("more.cc").absolute(), "g++", "-O2", "-g"))
    blend = compare(page, canvas.path, new.path, "inlined=on")["functions"][0]
    compare(page, canvas.path, new.path)
    assert blend["name"] == "art::blend" == page.text("#functions .link")
    page.search("art::")
    shown = page.rows("functions", *SELF)
    assert shown["art::blend"] == [blend["self"][key] for key in ("old", "new", "change")]
    assert shown["art::shade"][2] == 0
    page.click("#inlined")
    assert page.rows("functions", "change")["art::render"] == [blend["self"]["change"]]
