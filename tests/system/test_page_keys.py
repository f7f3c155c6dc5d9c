"""The page with the keyboard alone."""

from pages import in_both


def tabs_to(page, selector, most):
    for _ in range(most):
        page.press(page.keys.TAB)
        if page.focus_is_in(selector):
            return True
    return False


@in_both
def test_keys_alone_zoom_and_walk_to_the_callers(page, stages):
    keys = page.keys
    assert tabs_to(page, "#flame", 20)
    for _ in range(15):
        if page.text("#frame .name") != "solve":
            page.press(keys.DOWN)
    page.press(keys.RIGHT, keys.ENTER)
    assert page.zoomed()[-1] == page.text("#chosen") == "load"

    assert tabs_to(page, "#callers", 2)
    page.press(keys.ENTER)
    assert page.text("#chosen") == "main" and page.focus_is_in("#callers")
    page.press(keys.ESCAPE)
    assert page.zoomed() == ["all"]


def test_arrows_move_in_a_table_and_up_to_its_headings(page, stages):
    keys = page.keys
    names = list(page.functions())
    page.press("f", keys.HOME, keys.RIGHT, keys.ENTER)
    assert page.text('#functions [aria-sort="descending"]') == "inclusive"
    page.press(keys.LEFT, keys.ENTER, keys.DOWN * 5, keys.ENTER)
    assert page.text("#chosen .name") == page.text("#functions .chosen .name") == names[1]
    assert len(page.find_all('#functions [tabindex="0"]')) == 1
    page.press("c")
    assert page.focus_is_in("#callers")
    page.press("s")
    assert page.focus_is_in("#source")
    page.press("a")
    assert page.focus_is_in("#sites") and page.is_in_sight("#sites .chosen .link")


def test_escape_undoes_one_thing_wherever_the_focus_is(page, stages):
    page.open(stages.page, "#range=loaded..solved&search=rel")
    page.box("relax").click()
    page.click("#theme")
    page.press(page.keys.ESCAPE)
    assert page.zoomed() == ["all"] and page.text("#matched")
    page.press(page.keys.ESCAPE)
    assert page.find("#search").get_attribute("value") == "" and page.range() == "loaded..solved"
    page.press(page.keys.ESCAPE)
    assert page.range() == "start..now"


def test_keys_in_an_empty_graph_do_nothing(page, stages):
    keys = page.keys
    page.open(stages.page, "#metric=indirectly-lost")
    for shape in ("#flame", "#outline"):
        page.press("g", keys.DOWN, keys.UP, keys.LEFT, keys.RIGHT, keys.ENTER, keys.ESCAPE)
        assert page.focus_is_in(shape) and page.text(shape) == "No bytes indirectly lost here."
        page.press("t")


def test_tree_opens_and_closes(page, stages):
    keys = page.keys

    def below_main():
        names = page.texts("#outline .name")
        return names[names.index("main") + 1 :][:3]

    page.open(stages.page, "#range=ready..solved")
    page.press("tg")
    assert page.text("#outline .current .name") == "main" and below_main()[:2] == ["solve", "load"]
    page.press(keys.DOWN, keys.RIGHT)
    assert below_main()[:2] == ["solve", "relax"]
    page.press(keys.RIGHT, keys.ENTER)
    assert below_main() == ["solve", "relax", "work"] and page.text("#chosen") == "relax"
    page.press(keys.LEFT * 3)
    assert below_main()[:2] == ["solve", "load"]


def test_letters_in_the_search_are_no_shortcuts_and_the_keys_are_listed(page, stages):
    page.press("/main")
    assert page.driver.current_url.endswith("#search=main")
    page.press(page.keys.ESCAPE * 2, "?")
    assert page.is_in_sight("#help dd")
    page.press(page.keys.ESCAPE)
    assert not page.find("#help").is_displayed()
