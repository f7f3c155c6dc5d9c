"""The page's chart: slices as ranges, which functions ran when, and percentiles."""

from pathlib import Path

import pytest

from harness import build, profile
from pages import figures, number

SEASONS = ["spring", "summer", "autumn"]
# The band that is drawn at that share of the chart's width, near its foot.
BAND_AT = """
const { left, width, bottom } = document.getElementById("bands").getBoundingClientRect();
const there = document.elementsFromPoint(left + arguments[0] * width, bottom - 5);
const band = there.find((each) => each.matches("#bands path")).getAttribute("class");
return document.querySelector(`#band-keys .${band}`).parentNode.textContent;
"""


@pytest.fixture
def seasons(page, shared_page):
    made = shared_page("seasons.c", "gcc", "-O0", "-g", arguments=[3000])
    page.open(made.page)
    return made


def period_at(page, share):
    periods = page.find_all("#periods button")
    return periods[int(share * len(periods))]


def test_the_chart_shows_which_functions_ran_when(page, seasons):
    assert [page.driver.execute_script(BAND_AT, share) for share in (0.15, 0.55, 0.95)] == SEASONS
    page.actions().move_to_element(period_at(page, 0.55)).move_by_offset(0, -30).perform()
    page.browser.settle()
    assert page.text("#reading").endswith(" instructions, summer 100.0%")
    page.click("#band-keys button", "autumn")
    assert page.text("#chosen") == page.text("#strip-name") == "autumn"
    chart, strip = (page.find(f"#{part}").rect for part in ("bands", "strip"))
    script = "return document.elementsFromPoint(...arguments).some((e) => e.matches('.strip'))"
    points = [(chart["x"] + share * chart["width"], strip["y"] + 7) for share in (0.55, 0.95)]
    page.driver.execute_script("scrollTo(0, 0)")
    assert [page.driver.execute_script(script, *point) for point in points] == [False, True]


def test_dragging_over_slices_gives_the_figures_and_bounds_of_that_range(page, seasons):
    page.actions().drag_and_drop(period_at(page, 0.2), period_at(page, 0.1)).perform()
    shares = page.range()
    used = seasons.json("top", shares)["range"]
    assert f"{shares} is from {used['from_time']:,} to {used['to_time']:,}" in page.text("#bounds")
    assert number(page.text("#metric-instructions b")) == used["to_time"] - used["from_time"] > 0
    page.driver.refresh()
    shown = page.functions()
    assert "water" not in shown
    for name in ("sow", "toil"):
        assert shown[name] == figures(seasons, name, shares)
    allocated = seasons.json("summary", shares)["heap"]["allocated_bytes"]
    assert page.rows("sites", "allocated B") == {"sow": [allocated]}
    page.press("m")
    assert page.functions()["sow"] == figures(seasons, "sow", shares, "keep=mine")


def test_keys_choose_slices_and_two_stretches_compare(page, seasons):
    keys = page.keys
    period_at(page, 0).send_keys(keys.RIGHT * 5, keys.ENTER, keys.RIGHT * 2)
    page.actions().key_down(keys.SHIFT).send_keys(keys.ENTER).key_up(keys.SHIFT).perform()
    bounds = page.texts("#from option")
    assert page.range() == f"{bounds[5]}..{bounds[8]}"
    page.click("#against option", "a range")
    page.choose_range(bounds[22], bounds[25], "base-")
    old, new = (seasons.function("toil", page.range(side))["self"] for side in ("base-", ""))
    assert page.rows("functions", "old self", "new self")["toil"] == [old, new]
    assert page.text("#bounds").count(" is from ") == 2


def test_slices_do_not_touch_the_figures_between_marks(page, canvas):
    page.open(canvas.page)
    assert len(page.find_all("#periods button")) > 2
    assert not page.find("#bounds").is_displayed() and "~" not in page.text("#figures")
    assert page.functions()["art::blend"] == figures(canvas, "art::blend", "inlined=on")


def test_events_have_the_percentiles_of_the_report(page):
    Path("serve.c").write_text(
        "volatile int sink;\nvoid serve(int n) { while (n--) sink++; }\n"
        "int main(void) { for (int i = 0; i < 1000; i++) serve(i * 37 % 1000); }"
    )
    made = profile(build(Path("serve.c").absolute(), "gcc", "-g"), options=["--event=serve"]).quick
    page.show(made)
    keys = ["count", "min", "p50", "p90", "p99", "max"]
    bounds = page.texts("#from option")
    for marks in (("start", "now"), (bounds[5], bounds[15])):
        page.choose_range(*marks)
        (event,) = made.json("events", "..".join(marks))["events"]
        assert page.rows("events", *keys) == {"serve": [event[key] for key in keys]}
        assert event["min"] < event["p50"] < event["p90"] < event["max"]
