"""The other ways to look at calls: `top PATTERN`, `top by=`, `tree up=`, and chains."""

import pytest

from harness import PROGRAMS, Profile, assert_one_line_error, build, line_of, livegrind

SOURCE = "call_ways.c"


def made_of(folder, source, compiler, *flags):
    program = build(source, compiler, *flags, output=folder / "program")
    assert livegrind("run", "-o", folder / "profile", program).returncode == 0
    return Profile(folder / "profile")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ways")
    return made_of(folder, SOURCE, "gcc", "-O0", "-g")


@pytest.fixture(scope="module")
def inlined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inlined")
    return made_of(folder, "inlined_hot.cc", "g++", "-O2", "-g")


def names(answer, key="functions"):
    return [row["name"] for row in answer[key]]


def test_a_pattern_chooses_rows_and_leaves_the_total(made):
    answer = made.json("top", "s?cond")
    assert answer["functions"] == [made.function("second")]
    assert answer["instructions"] == made.json("top")["instructions"]
    own = {"work", "heavy", "descend", "split", "second", "first", "main"}
    assert set(names(made.json("top", f"file:{SOURCE}"))) == own
    assert set(names(made.json("top", "object:prog*"))) >= own
    assert "work" not in names(made.json("top", "object:libc*"))


@pytest.mark.parametrize(
    "words, named",
    [
        (["top", "wrok"], "'work'"),
        (["top", "object:nowhere"], "object:nowhere"),
        (["top", "file:"], "file:"),
        (["top", "by=line", "sort=calls"], "calls"),
        (["top", "by=colour"], "colour"),
        (["tree", "up=wrok"], "'work'"),
    ],
)
def test_mistakes_are_named(made, words, named):
    assert_one_line_error(livegrind("report", made.path, *words), 1, named)


@pytest.mark.parametrize("by", ["line", "file", "object"])
@pytest.mark.parametrize("words", [[], ["keep=mine"], ["under=descend"], ["metric=calls"]], ids=str)
def test_places_add_up_to_the_total(made, by, words):
    answer = made.json("top", f"by={by}", *words)
    selves = [row["self"] for row in answer[f"{by}s"]]
    assert sum(selves) == answer["total"] and selves == sorted(selves, reverse=True)


def test_the_costliest_line_and_file(made):
    first = made.json("top", "by=line")["lines"][0]
    place = (str(PROGRAMS / SOURCE), line_of(SOURCE, "@hot"), "work")
    assert (first["file"], first["line"], first["function"]) == place
    listed = {row["line"]: row["self"] for row in made.json("annotate", "work")["lines"]}
    assert {r["line"]: r["self"] for r in made.json("top", "work", "by=line")["lines"]} == listed
    (row,) = made.json("top", f"file:{SOURCE}", "by=file")["files"]
    assert row["self"] == sum(f["self"] for f in made.json("top", f"file:{SOURCE}")["functions"])


def test_people_see_what_has_no_lines_apart(made):
    lines, _, others = made.text("top", "by=line", "under=heavy").partition("Not known by line")
    assert f"{SOURCE}:" in lines and " work" not in lines and " work" in others
    assert "Not known by line" not in made.text("top", "work", "by=line")


def test_lines_under_a_function(made):
    answer = made.json("top", "by=line", "under=split")
    assert answer["lines"][0] == made.json("top", "by=line")["lines"][0] and not answer["notes"]
    shared = made.json("top", "by=line", "under=heavy")
    assert (shared["lines"][0]["function"], shared["lines"][0]["line"]) == ("work", None)
    assert "by function" in shared["notes"][0]


def test_callers_from_the_bottom_up(made):
    rows = made.json("tree", "up=work")["contexts"]
    work = made.function("work")
    assert [rows[0][key] for key in ("name", "self", "inclusive", "calls")] == [
        work[key] for key in ("name", "self", "inclusive", "calls")
    ]
    ways = [row for row in rows if row["depth"] == 1]
    assert [(row["name"], row["calls"]) for row in ways] == [("heavy", 2), ("descend", 4)]
    sites = made.json("calls", "work")["calls"]
    for way in ways:
        assert way["inclusive"] == sum(s["inclusive"] for s in sites if s["caller"] == way["name"])
    assert [row["name"] for row in rows[1:6]] == ["heavy", "split", "second", "first", "main"]
    assert {row["inclusive"] for row in rows[1:6]} == {ways[0]["inclusive"]}


def test_a_recursive_call_is_a_way_with_no_cost(made):
    rows = made.json("tree", "up=descend", "depth=2")["contexts"]
    whole = made.function("descend")["inclusive"]
    assert [(row["name"], row["calls"], row["inclusive"]) for row in rows] == [
        ("descend", 4, whole),
        ("split", 1, whole),
        ("descend", 3, 0),
    ]


def test_a_chain_is_one_line_in_text_only(made):
    lines = made.text("tree", "under=first", "limit=3").splitlines()[2:]
    assert lines[0].endswith("  first > second > split")
    assert lines[0].split()[0] == f"{made.function('split')['inclusive']:,}"
    assert lines[1].endswith("   heavy > work") and lines[2].endswith("   descend")
    assert lines[3].startswith("(")
    assert names(made.json("tree", "under=first", "limit=3"), "contexts") == [
        "first",
        "second",
        "split",
    ]
    assert "heavy < split < second < first" in made.text("tree", "up=work")


def test_a_long_chain_keeps_its_ends_and_the_users_functions(made):
    (line,) = [line for line in made.text("tree", "up=heavy").splitlines() if "heavy" in line]
    assert len(line) <= 120 and " heavy < split < second < first < main < " in line
    assert line.endswith(" < …")
    assert made.text("tree", "up=heavy", "names=full").rstrip().endswith(" < [thread]")


def test_top_offers_keep_mine_where_libraries_are_costly(made):
    assert "keep=mine" not in made.text("top")
    assert "keep=mine gives" in made.text("top", "metric=calls")
    assert "keep=mine gives" not in made.text("top", "metric=calls", "keep=mine")


def test_the_heading_names_what_is_hidden(made):
    heading = made.text("top", "keep=mine", "hide=first").splitlines()[0]
    assert heading.endswith(" instructions, keep mine, hide first")


def test_inlined_functions_in_every_view(inlined):
    blend = inlined.function("geo::blend", "inlined=on")
    down = {row["name"]: row for row in inlined.json("tree", "inlined=on")["contexts"]}
    assert down["geo::blend"]["inlined"] and down["geo::blend"]["self"] == blend["self"]
    assert "inlined" not in down["geo::render"] and "estimated" not in down["geo::blend"]
    up = inlined.json("tree", "up=blend")["contexts"]
    assert [row["name"] for row in up[:3]] == ["geo::blend", "geo::render", "main"]
    assert inlined.json("top", "by=line", "inlined=on")["lines"][0]["function"] == "geo::blend"
    assert inlined.json("top", "by=line")["lines"][0]["function"] == "geo::render"
    assert names(inlined.json("top", "blend")) == ["geo::blend"]
