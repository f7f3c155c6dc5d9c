"""`export html`, in a browser, with real clicks and keys."""

import re
from pathlib import Path

import pytest

from harness import LIVEGRIND, ROOT, Profile, build, line_of, profile, succeed
from pages import figures, in_both, number


@in_both
def test_click_zooms_and_shows_callers_callees_and_source(page, stages):
    narrow = page.box("relax").size["width"]
    page.box("relax").click()
    assert narrow < page.box("relax").size["width"] == page.box("all").size["width"]
    assert "load" not in page.boxes()
    assert number(page.text("#frame")) == stages.function("relax")["inclusive"]
    assert page.rows("callers") == {"solve": [stages.function("relax")["inclusive"], 3]}
    assert page.rows("callees")["work"][1] == 30

    page.click("#callees .link", "work")
    hot = line_of("stages.c", "@hot")
    (line,) = [each for each in stages.json("annotate", "work")["lines"] if each["line"] == hot]
    assert [f"{line['self']:,}", str(hot), line["text"]] in page.source()
    page.click("#unzoom")
    assert page.box("relax").size["width"] == narrow


@in_both
def test_a_failing_script_would_be_seen(page):
    Path("bad.html").write_text("<script>nothing.there()</script>")
    page.open("bad.html")
    page.browser.wait_until(lambda: "nothing" in "".join(page.browser.errors()))


def test_a_double_click_is_one_click(page, stages):
    page.open(stages.page, "#range=loaded..solved")
    page.driver.execute_script("document.getElementById('flame').scrollTop = 0")
    # The zoom scrolls, which brings one of its callees under the pointer.
    name = page.boxes()[page.boxes().index("main") - 2]
    page.actions().double_click(page.box(name)).perform()
    assert page.zoomed()[-1] == page.text("#chosen .name") == name
    page.click("#functions .link", "solve")
    page.actions().double_click(page.with_text("#callers .link", "main")).perform()
    assert page.text("#chosen") == "main"
    page.driver.execute_script("scrollTo(0, 0)")
    page.actions().double_click(page.stretch("ready..loaded")).perform()
    assert page.range() == "ready..loaded"


def test_range_between_marks_updates_the_rest(page, stages):
    page.choose_range("loaded", "solved")
    assert page.functions()["work"] == figures(stages, "work", "loaded..solved")
    assert page.functions()["work"][2] == 30
    assert "load" not in page.boxes()
    assert "50,000" in page.text("#sites")

    page.choose_range("start", "loaded")
    total = stages.json("summary", "..loaded")["instructions"]
    assert number(page.text("#metric-instructions b")) == total
    assert number(page.find("#metric-peak-heap").get_attribute("title")) == 4000
    assert "50,000" not in page.text("#sites")


def test_heap_metrics(page, stages):
    for metric, name, amount in [
        ("allocated", "solve", 50064),
        ("peak-heap", "solve", 50000),
        ("live-heap", "load", 4000),
        ("definitely-lost", "solve", 64),
    ]:
        page.click(f"#metric-{metric}")
        assert number(page.reading(name)) == amount
    assert f"stages.c:{line_of('stages.c', '@lost')}" in page.text("#site")


def test_bottom_up_as_a_graph_and_as_a_tree(page, stages):
    page.click("#bottom-up")
    assert page.box("work").get_attribute("aria-level") == "2"
    page.box("work").click()
    widths = [page.box(caller).size["width"] for caller in ("relax", "load")]
    assert widths[0] / widths[1] == pytest.approx(3, rel=0.01)

    page.click("#as-tree")
    wanted = {row["name"]: row["self"] for row in stages.json("tree", "up=work")["contexts"]}
    for depth, name in enumerate(["work", "relax", "solve"], 2):
        row = f'#outline [aria-level="{depth}"][aria-label="{name}"]'
        assert page.text(f"{row} .amount").startswith(f"{wanted[name]:,}")
        if name == "relax":
            page.click(row)
    assert page.text("#chosen") == "relax"


def test_search_and_sorting(page, stages):
    page.click("#functions th button", "calls")
    calls = [number(row["calls"]) for row in page.cells("functions")[:10]]
    top = stages.json("top", "sort=calls", "inlined=on")["functions"]
    assert calls == [f["calls"] for f in top[:10]]

    page.press("/RELAX")
    assert list(page.functions()) == ["relax"]
    assert page.texts("#flame .match") == ["relax"]
    assert number(page.text("#matched")) == stages.function("relax")["inclusive"]


def test_events_are_those_of_the_report_in_each_range(page, stages):
    keys = ["count", "instructions", "mean", "min", "max"]
    for marks in (("start", "now"), ("ready", "loaded"), ("loaded", "now")):
        page.choose_range(*marks)
        events = stages.json("events", "..".join(marks))["events"]
        wanted = {e["name"]: [e[key] or 0 for key in [*keys, "allocated_bytes"]] for e in events}
        assert wanted and page.rows("events", *keys, "allocated B") == wanted


def test_what_is_hidden_is_not_drawn(page, stages):
    assert not page.find("#deps").is_displayed()
    drawn = "return [...document.querySelectorAll('[hidden]')].filter((e) => e.offsetParent)"
    assert page.driver.execute_script(drawn) == []


def test_one_of_a_thing_is_singular(page, stages):
    page.choose_range("ready", "loaded")
    page.click("#metric-allocations")
    assert page.reading("load").startswith("1 allocation (")
    assert "1 allocation;" in page.text("#site")
    titles = [each.get_attribute("title") for each in page.find_all("#metrics button")]
    assert "1 allocation" in titles
    assert re.findall(r"(?<![\d,.])\b1\s[a-z]+s\b", page.find("body").text) == []


@pytest.mark.parametrize("size", [(1400, 800), (800, 700)], ids=["wide", "narrow"])
def test_source_opens_on_the_screen_at_the_costliest_line(page, size):
    steps = [f"for (int i = 0; i < {9000 if n == 150 else 9}; i++) sink++;" for n in range(200)]
    text = ["volatile int sink;", "void lengthy(void) {", *steps, "}", "int main(void) {"]
    Path("long.c").write_text("\n".join([*text, "lengthy(); for (;sink < 50000;) sink++; }"]))
    with page.window(*size):
        page.show(profile(build(Path("long.c").absolute(), "gcc", "-g")).quick)
        assert page.text("#chosen") == "main"
        page.reading("lengthy")
        page.box("lengthy").click()
        assert "9000" in page.text(".costliest")
        assert page.is_in_sight(".costliest .code") and page.is_in_sight("#callers .link")


def test_theme_follows_the_system_and_the_button(browser, shared_page):
    def is_dark():
        return number(browser.find("body").value_of_css_property("background-color")[5:8]) < 128

    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.open(shared_page("stages.c", options=["--with=accesses,leaks"]).page)
        assert is_dark() == (scheme == "dark")
    browser.find("#theme").click()
    assert is_dark()


def test_text_stays_text_and_nothing_is_fetched(page):
    name = "</script><!--<script>&amp;"
    Path("odd.c").write_text(
        f'void odd(void) __asm__("{name}");\nvoid odd(void) {{}}\nint main(void) {{ odd(); }}'
    )
    program = build(Path("odd.c").absolute(), "clang", "-g", output="<img src=x>")
    made = profile(program, "<b>", options=["--event=*script*"]).quick
    page.show(made, "under=main", fragment="#metric=<img src=y>&function=<img src=z>")
    assert "<img src=x>' '<b>'" in page.text("h1")
    assert "metric=<img src=y>" in page.text("#remarks") and "<img src=z>" in page.text("#remarks")
    page.press("t")
    for part in ("#flame", "#outline", "#functions", "#timeline", "#events"):
        assert name in page.text(part)
    assert page.find_all("img, h1 *") == []
    assert page.driver.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.mark.parametrize("filters", [[], ["under=main"]])
def test_table_is_that_of_top_under_recursion(page, shared_page, filters):
    made = shared_page("recursion_cycle.c")
    page.show(made, *filters)
    for name in ("tree", "leaf", "ping", "pong"):
        assert page.functions()[name] == figures(made, name, *filters)
    page.click("#functions .link", "pong")
    assert page.rows("callers", "calls") == {"ping": [50]}


def test_folding_keeps_the_total_and_says_so(page, stages):
    page.show(stages, "limit=30")
    assert number(page.text("#metric-instructions b")) == stages.check_laws()
    folded = re.search(r"with ([\d,]+) instructions.*lower bounds", page.text("#notes"))
    assert page.functions()["[small calls]"][0] == number(folded[1])


def test_merged_profile_has_no_time_axis(page, stages):
    succeed(LIVEGRIND, "merge", "-o", "both", stages.path, stages.path)
    succeed(LIVEGRIND, "report", *stages.options, "both", "export", "html", "page.html")
    page.open("page.html")
    assert not page.find("#time").is_displayed()
    assert "highest of any one process" in page.text("#notes")
    page.choose_range("loaded", "now")
    assert page.functions()["work"][2] == 60


@pytest.mark.long
@pytest.mark.parametrize("name", ["all", "more", "child", "merged", "killed", "limits", "threads"])
@pytest.mark.parametrize("other", [None, "plain"], ids=["alone", "compared"])
def test_every_control_works_on_the_profiles_of_a_release(page, name, other):
    saved = ROOT / "tests" / "profiles" / "087e20b"
    made = Profile(saved / f"{name}.profile", f"--sysroot={saved}/root")
    if other:
        old = saved / f"{other}.profile"
        succeed(LIVEGRIND, "diff", *made.options, old, made.path, "--html=page.html")
        page.open("page.html")
    else:
        page.show(made)
    assert number(page.text("#metric-instructions b")) == made.json("summary")["instructions"]
    press_all = """
    const all = () => [...document.querySelectorAll("#controls button, main button")];
    const buttons = () => all().filter((each) => !each.matches("tr:nth-child(n + 4) *"));
    const texts = [];
    for (let place = 0; place < buttons().length; place++) {
      buttons()[place].click();
      texts.push(document.querySelector("main").innerText);
    }
    return texts.join().match(/NaN|Infinity|undefined|\\[object /g);
    """
    assert page.driver.execute_script(press_all) is None
