"""The page keeps its view in the URL."""

import pytest

from pages import figures, in_both

# All that the user sees of the choices.
READ_VIEW = """
const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
return [
  all("#flame [role], .pane, #detail, #matched", (each) => each.textContent),
  all("select, input", (each) => each.offsetParent && each.value),
  all("[aria-pressed=true], [aria-sort]", (each) => each.id + each.ariaSort + each.textContent),
  all(".chosen", (each) => each.textContent),
];
"""


def view_of(page):
    page.browser.settle()
    return page.driver.execute_script(READ_VIEW)


@pytest.mark.long
def test_every_choice_is_in_the_address_and_back_undoes_it(page, stages):
    steps = [
        lambda: page.click("#from option", "ready"),
        lambda: page.click("#metric-calls"),
        lambda: page.click("#bottom-up"),
        lambda: page.box("work").click(),
        lambda: page.click("#functions .link", "relax"),
        lambda: page.click("#functions th button", "function"),
        lambda: page.click("#sites .link", "solve"),
        lambda: page.click("#mine"),
        lambda: page.click("#short-names"),
        lambda: page.click("#against option", "a range"),
        lambda: page.click("#base-to option", "loaded"),
        lambda: page.find("#search").send_keys("sol"),
    ]
    views = [view_of(page)]
    for step in steps:
        step()
        views.append(view_of(page))
        assert views[-1] != views[-2]
    page.driver.refresh()
    assert view_of(page) == views.pop()
    while views:
        page.go_back()
        assert view_of(page) == views.pop()


@in_both
def test_a_link_can_be_typed_and_holds_in_another_export(page, stages):
    page.open(stages.page, "#range=loaded..solved&function=relax")
    assert page.text("#chosen") == "relax"
    assert page.functions()["work"] == figures(stages, "work", "loaded..solved")
    page.box("work").click()
    fragment = "#" + page.driver.current_url.partition("#")[2]
    page.go_back()
    assert page.text("#chosen") == "relax" and page.zoomed() == ["all"]
    page.show(stages, "limit=50", fragment=fragment)
    assert page.zoomed()[-4:] == ["main", "solve", "relax", "work"]


def test_what_a_link_asks_for_in_vain_is_said(page, stages):
    words = ["metric=constructor", "range=solved..loaded", "against=file", "keep=x", "inlined=2"]
    page.open(stages.page, "#" + "&".join([*words, "zoom=_9999.zz._x", "sort-sites=-", "site=s0"]))
    assert [word for word in words if word not in page.text("#remarks")] == []
    assert page.functions()["work"] == figures(stages, "work")


def test_the_link_to_the_notes_keeps_the_view(page, canvas):
    page.open(canvas.page, "#direction=up")
    page.click("#to-notes")
    assert page.is_in_sight("#notes li") and page.driver.current_url.endswith("#direction=up")
