"""The page's allocation sites, access maps and dependences."""

from pathlib import Path

import pytest

from harness import build, profile
from pages import number


@pytest.fixture
def wide_blocks(page, shared_page):
    made = shared_page("wide_blocks.c", options=["--with=accesses,cache"])
    page.open(made.page)
    return made


def titles(page, kind):
    script = "return [...document.querySelectorAll(arguments[0])].map((cell) => cell.title)"
    return page.driver.execute_script(script, f".map.{kind} i")


def test_sites_are_ranked_and_counted_as_by_accesses(page, wide_blocks):
    sites = wide_blocks.json("accesses", "wrappers=hide")["sites"]
    keys = {"reads": "reads", "writes": "writes", "D1 misses": "D1_misses"}
    assert [[row["site"], *map(number, map(row.get, keys))] for row in page.cells("sites")] == [
        [site["site_id"], *map(site.get, keys.values())] for site in sites
    ]
    assert list(page.rows("sites", "reads")) == ["busy", "wide", "idle"]
    page.click("#metric-allocated")
    assert list(page.rows("sites", "allocated B")) == ["idle", "wide", "busy"]
    assert page.texts("#sites th")[:3] == ["live B", "B at peak", "allocated B"]


def test_a_map_has_every_recorded_offset_and_says_what_lies_beyond(page, wide_blocks):
    page.click("#sites .link", "wide")
    assert [title for title in titles(page, "reads") if not title.endswith(": 0 reads")] == [
        "offsets 0 to 15: up to 10 reads",
        "offsets 2992 to 3007: up to 500 reads",
    ]
    assert "From 0 to 500 reads a byte" in page.text("#site")
    assert "49.0% of the bytes that were accessed (490 B)" in page.text("#site .warning")
    assert "first 4,096 bytes" in page.text("#site .warning")
    assert "offsets 2992 to 3007: 1 D1 miss" in titles(page, "D1")
    keys = ["offset", "size", "reads", "writes", "D1_misses", "LL_misses"]
    assert [list(map(number, row.values())) for row in page.cells("offsets")] == [
        [run[key] for key in keys] for run in wide_blocks.json("accesses", "wide")["offsets"]
    ]
    page.click("#sites .link", "busy")
    assert page.find_all("#site .warning") == []


def test_access_map_follows_the_range(page, stages):
    page.click("#sites .link", "load")
    assert titles(page, "reads")[7:9] == ["offset 7: 0 reads", "offset 8: 40,000 reads"]
    page.choose_range("ready", "loaded")
    assert titles(page, "reads")[8] == "offset 8: 10,000 reads"
    page.choose_range("ready", [name for name in page.texts("#to option") if "%" in name][-1])
    assert "Slices keep no counts by offset" in page.text("#site")
    assert page.find_all("#site :is(.map, .warning)") == []


def test_tables_of_dependences_have_the_columns_and_rows_of_the_reports(page, shared_page):
    options = ["--with=deps", "--event=stencil", "--event=reduce"]
    made = shared_page("parallel.c", "gcc", "-O0", "-g", options=options)
    page.open(made.page)
    page.click("#opportunities .link", "stencil")
    page.driver.refresh()
    assert "serial: carries before" in page.text("#deps")

    def words(selector):
        return [row.get_attribute("innerText").split() for row in page.find_all(selector)]

    lines = [line.split() for line in made.text("deps", "names=full").splitlines()]
    assert len(words("#table0 tr")) > 1
    assert [row for row in words("#table0 tr") if row not in lines] == []
    for loop in made.json("deps", "stencil")["loops"]:
        for text in loop["reason"], loop["directive"] or "distance", f"{loop['gain']:.2f}":
            assert text in page.text("#study0")


def test_lines_near_independent_calls_have_their_text(page):
    def fill(name):
        return f"static void fill_{name}(void) {{ for (int i = 0; i < 999; i++) {name}[i] = i; }}"

    gap = [f"// remark {n}" for n in range(20)]
    text = ["int a[999], b[999];", fill("a"), fill("b"), "int main(void) {", *gap, "fill_a();"]
    text += ["// between", "fill_b();", *gap, "}"]
    Path("apart.c").write_text("\n".join(text))
    page.show(
        profile(build(Path("apart.c").absolute(), "gcc", "-g"), options=["--with=deps"]).quick
    )
    page.click("#opportunities .link", "main")
    shown = [line.split(maxsplit=1) for line in page.texts("#arrows > div > div")]
    assert ["26", "// between"] in shown
    assert [line for line in shown if line != ["⋮"] and line[1:] != [text[int(line[0]) - 1]]] == []
