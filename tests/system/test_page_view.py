"""The page under the programmer's view."""

import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, build, line_of, profile
from pages import figures

FILL = "art::Canvas<…>::fill"
OWN_NAME_IS_WHOLE = """
const own = arguments[0].querySelector(".name").lastChild;
const [part, pane] = [own, own.closest(".pane, section")].map((e) => e.getBoundingClientRect());
return own.scrollWidth <= part.width + 1 && part.right <= pane.right;
"""


def top_of(made, *options):
    top = made.json("top", "names=short", *options)["functions"]
    return {f["short_name"]: [f["self"], f["inclusive"], f["calls"]] for f in top}


def test_inlined_functions_are_rows_and_boxes_in_each_range(page, canvas):
    page.show(canvas, "format=json")
    page.search("art::")
    for marks in (("start", "now"), ("start", "drawn"), ("drawn", "now")):
        page.choose_range(*marks)
        for name in ("art::blend", "art::shade", "art::render"):
            assert page.functions()[name] == figures(canvas, name, "..".join(marks), "inlined=on")
        assert "~" not in page.text("#functions").replace("::~", "")
    page.click("#functions .link", "art::blend")
    assert "inlined" in page.text("#chosen")
    assert page.texts(".costliest td")[1] == str(line_of("canvas.cc", "@BLENDS"))
    page.click("#callers .link", "art::render")
    assert "↳ art::blend  inlined" in page.text(".source")


@pytest.mark.parametrize("given", [[], ["inlined=off", "keep=mine"]], ids=["usual", "given"])
def test_each_position_of_the_switches_has_the_figures_of_top(page, canvas, given):
    page.show(canvas, *given)
    is_inlined, is_mine = not given, bool(given)
    for key in "imim":
        options = [f"inlined={'on' if is_inlined else 'off'}", *["keep=mine"] * is_mine]
        shown, wanted = page.functions(), top_of(canvas, *options)
        ours = [name for name in wanted if name.startswith(("art::", "main", "[hidden]"))]
        assert {name: shown.get(name) for name in ours if wanted[name][0] > 1000} == {
            name: wanted[name] for name in ours if wanted[name][0] > 1000
        }
        assert ("art::blend" in shown, "[hidden]" in shown) == (is_inlined, is_mine)
        site = canvas.json("heap", "wrappers=hide", *options)["sites"][-1]
        assert site["site_id"] in [row["site"] for row in page.cells("sites")]
        page.press(key)
        is_inlined, is_mine = is_inlined ^ (key == "i"), is_mine ^ (key == "m")


def test_the_zoom_and_the_function_outlast_a_switch(page, canvas):
    page.open(canvas.page, "#keep=mine")
    page.box("art::put(int)").click()
    for key in "mim":
        page.press(key)
        assert page.zoomed()[-2:] == ["main", "art::put(int)"] == ["main", page.text("#chosen")]


def test_a_switch_with_no_other_position_is_disabled(page, canvas):
    page.show(canvas, "under=art::blend", "keep=art::*")
    assert [page.find(f"#{key}").is_enabled() for key in ("inlined", "mine")] == [False, False]


def test_estimates_are_marked_only_in_the_range_that_has_them(page, canvas):
    page.show(canvas, "under=main")
    assert "~ is an estimate" in page.text("#notes")
    page.choose_range("start", "drawn")
    assert page.reading("art::blend")[0].isdigit()
    page.choose_range("drawn", "now")
    assert page.reading("art::blend")[0] == "~" and page.reading("art::render")[0].isdigit()
    page.click("#bottom-up")
    assert page.reading("art::blend")[0].isdigit()

    page.show(canvas, "under=art::put(int)")
    assert page.text("#functions tbody td").startswith("~")
    page.click("#metric-calls")
    assert "~" not in page.text("#functions")


def test_names_are_short_and_whole_on_hover_in_search_and_by_the_switch(page, canvas):
    page.open(canvas.page)
    assert set(page.search("art::put")) == {"art::put(int)", "art::put(double)"}
    assert list(page.search("Canvas<std::vector<long"))[0] == FILL
    assert "std::allocator<long>" in page.find("#functions .fitted").get_attribute("title")
    assert list(page.search("Canvas<…>::fi")) == [FILL]
    assert "std::allocator<long>" in page.box(FILL).get_attribute("title")

    page.click("#short-names")
    assert set(page.search("art::put")) == {"art::put(int)", "art::put(double)"}
    assert "std::allocator<long>" in page.text("#sites") + list(page.search("::fill"))[0]
    page.show(canvas, "names=full")
    assert "std::allocator<long>" in list(page.search("::fill"))[0]


def test_a_long_name_gives_up_its_scopes_and_never_its_own_part(page):
    scope = "a_scope_with_a_long_name_" * 6
    methods = "".join(
        f"static void {name} {{ for (int i = 0; i < 99999; i++) sink++; }}"
        for name in ("grind(int)", "grind(char)")
    )
    Path("long.cc").write_text(
        f"volatile int sink; template <class T> struct Box {{}};"
        f"template <class T> struct {scope} {{ {methods} }};"
        f"template <class T> void both() {{ {scope}<T>::grind(1); {scope}<T>::grind('c'); }}"
        "int main() { both<Box<Box<int>>>(); both<Box<Box<long>>>(); }"
    )
    page.show(profile(build(Path("long.cc").absolute(), "g++", "-g")).quick)
    for _ in ("short", "full"):
        texts = [text for text in page.texts("#flame [role]") if "grind" in text]
        assert sorted(texts) == ["grind(char)"] * 2 + ["grind(int)"] * 2
        assert len([name for name in page.functions() if "grind" in name]) == 4
        for selector in ("#functions .fitted", "#chosen"):
            assert "grind" in page.text(selector)
            assert page.driver.execute_script(OWN_NAME_IS_WHOLE, page.find(selector))
        page.press("n")


def test_sites_have_their_ids_and_no_wrappers(page, canvas):
    page.show(canvas, "under=main")
    (site,) = canvas.json("heap", "under=main", "wrappers=hide")["sites"]
    assert [row["site"] for row in page.cells("sites")] == [site["site_id"]]
    place = f"canvas.cc:{line_of('canvas.cc', '@GROWS')}"
    assert f"{FILL}{place} via _M_realloc_insert" in page.text("#sites")
    assert page.text(".stack li").startswith("std::vector<…>::_M_realloc_insert")
    page.click("#metric-allocated")
    assert page.text("#functions .link") == "std::vector<…>::_M_realloc_insert"

    page.show(canvas, "under=main", "wrappers=show")
    assert "::allocate" in page.text(".stack li")


def test_hidden_frames_give_their_cost_to_their_callers(page, canvas):
    view = ["keep=mine", "hide=art::shade"]
    page.show(canvas, *view)
    page.choose_range("start", "drawn")
    wanted = top_of(canvas, "..drawn", "inlined=on", *view)
    assert {"[hidden]", "art::blend", FILL} <= set(wanted) and "art::shade" not in wanted
    assert {k: v for k, v in page.functions().items() if k != "[thread]"} == wanted


def test_functions_of_one_signature_are_told_apart_by_their_lines(page):
    for name, rest in (("a", "void a(void)"), ("b", "void a(void);\nint main(void)")):
        calls = "step();" + "a();" * (name == "b")
        Path(f"{name}.c").write_text(f"static void step(void) {{}}\n{rest} {{ {calls} }}\n")
    page.show(profile(build(Path("a.c").absolute(), "gcc", "-g", "b.c")).quick)
    assert set(page.search("step")) == {"step (a.c:1)", "step (b.c:1)"}
    for name in ("step (a.c:1)", "step (b.c:1)"):
        page.click("#functions .link", name)
        assert page.text("#chosen") == name


def test_moved_source_is_found(page):
    Path("old").mkdir()
    source = Path(shutil.copy(PROGRAMS / "canvas.cc", "old")).absolute()
    made = profile(build(source, "g++", "-O2", "-g")).quick
    Path("old").rename("new")
    page.show(made, f"source-map={source.parent}={Path('new').absolute()}")
    assert "// BLENDS" in page.text(".source")
