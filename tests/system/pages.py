"""A plugin for pytest: `page` is the exported page in each browser, as a user sees and works it."""

import contextlib
import re
from pathlib import Path

import pytest

BROWSERS = {"chromium": "browser", "firefox": "firefox"}
# Firefox has every test, but only these are not long.
in_both = pytest.mark.parametrize("page", BROWSERS, indirect=True)

READ_TABLE = """
const text = (cell) => (cell.querySelector(".name") ?? cell.firstChild)?.textContent ?? "";
return [...document.querySelectorAll(`${arguments[0]} tr`)].map((row) => [...row.cells].map(text));
"""
# Whether the middle of the element's start is on the screen, with nothing in front of it.
IS_IN_SIGHT = """
const { left, top, height } = arguments[0].getBoundingClientRect();
return arguments[0].contains(document.elementFromPoint(left + 2, top + height / 2));
"""


def number(text):
    """The first in the text, or 0 for a blank."""
    return int(re.search(r"[-+]?\d[\d,]*", text or "0")[0].replace(",", ""))


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.driver = browser.driver
        self.open, self.find, self.find_all = browser.open, browser.find, browser.find_all
        self.actions = browser.actions
        self.keys = browser.webdriver.Keys

    def show(self, made, *options, fragment=""):
        made.text("export", "html", "page.html", *options)
        self.open("page.html", fragment)

    def text(self, selector):
        """With no regard to layout."""
        return self.find(selector).get_attribute("textContent")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def cells(self, table):
        """The rows, each by its headings."""
        headings, *body = self.driver.execute_script(READ_TABLE, f"#{table}")
        return [dict(zip(headings, row)) for row in body]

    def rows(self, table, *headings):
        """By the name in the last column, the numbers under those headings, or else in the rest."""
        return {
            [*row.values()][-1]: [number(row.get(key)) for key in headings or [*row][:-1]]
            for row in self.cells(table)
        }

    def functions(self):
        return self.rows("functions", "self", "inclusive", "calls")

    def source(self):
        return self.driver.execute_script(READ_TABLE, "#source")

    def box(self, name):
        return self.find(f'#flame [aria-label="{name}"]')

    def boxes(self):
        script = "return [...document.querySelectorAll('#flame > * > *')].map((e) => e.ariaLabel)"
        return self.driver.execute_script(script)

    def zoomed(self):
        """The names on the way to the box that fills the graph."""
        return self.boxes()[: len(self.find_all("#flame .above")) + 1]

    def reading(self, name):
        self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'nearest'})", self.box(name)
        )
        # Firefox sends nothing for a move to where the last one ended.
        self.actions().move_to_element(self.box(name)).move_by_offset(0, 1).perform()
        self.browser.settle()
        return self.text("#frame")

    def stretch(self, name):
        """The button of a mark."""
        return self.find(f'#marks [aria-label="{name}"]')

    def with_text(self, selector, start):
        place = [text.startswith(start) for text in self.texts(selector)].index(True)
        return self.find_all(selector)[place]

    def click(self, selector, start=""):
        found = self.with_text(selector, start)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
        found.click()

    def choose_range(self, first, last, prefix=""):
        for end, name in (("from", first), ("to", last)):
            place = self.texts(f"#{prefix}{end} option").index(name)
            self.find_all(f"#{prefix}{end} option")[place].click()

    def range(self, prefix=""):
        return "..".join(self.text(f"#{prefix}{end} option:checked") for end in ("from", "to"))

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def search(self, text):
        self.find("#search").send_keys(self.keys.CONTROL, "a")
        self.find("#search").send_keys(text or self.keys.BACKSPACE)
        return self.functions()

    def focus_is_in(self, selector):
        return self.driver.execute_script(
            "return Boolean(document.activeElement.closest(arguments[0]))", selector
        )

    def is_in_sight(self, selector):
        return self.driver.execute_script(IS_IN_SIGHT, self.find(selector))

    def go_back(self):
        address = self.driver.current_url
        self.driver.back()
        self.browser.wait_until(lambda: self.driver.current_url != address)
        self.browser.settle()

    @contextlib.contextmanager
    def window(self, width, height):
        size = self.driver.get_window_size()
        self.driver.set_window_size(width, height)
        self.browser.settle()
        try:
            yield
        finally:
            self.driver.set_window_size(**size)


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.long)])
def page(request):
    """No script may fail meanwhile."""
    browser = request.getfixturevalue(BROWSERS[request.param])
    browser.errors()
    yield Page(browser)
    assert browser.errors() == []


@pytest.fixture(scope="session")
def shared_page(tmp_path_factory):
    """Profiles a program and exports its page, once for all tests. Returns the profile, whose
    `page` is the path."""
    from harness import build, profile

    made = {}

    def make(*build_words, arguments=(), options=()):
        key = (*build_words, *arguments, *options)
        if key not in made:
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(tmp_path_factory.mktemp("page"))
                made[key] = profile(build(*build_words), *arguments, options=options).quick
                made[key].page = Path("la page.html").absolute()
                made[key].text("export", "html", made[key].page)
        return made[key]

    return make


@pytest.fixture
def stages(page, shared_page):
    made = shared_page("stages.c", options=["--with=accesses,leaks"])
    page.open(made.page)
    return made


@pytest.fixture
def canvas(shared_page):
    return shared_page("canvas.cc", "g++", "-O2", "-g")


def figures(made, name, *filters):
    function = made.function(name, *filters)
    return [function["self"], function["inclusive"], function["calls"]]
