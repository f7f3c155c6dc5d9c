"""The page's frame tree in JavaScript gives the numbers of the one in C."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from harness import ROOT, Profile, build, need, profile, succeed
from saved_exports import page_data

SAVED = ROOT / "tests" / "profiles" / "087e20b"
# For each range between marks: each function's costs in each metric, and its callers.
MEASURE = """
import { readFileSync } from "node:fs";
globalThis.document = { getElementById: () => ({ textContent: readFileSync("data", "utf8") }) };
const { data } = await import("./web/texts.js");
const { newSide: side, rangeName } = await import("./web/data.js");
const { readView } = await import("./web/view.js");
const view = readView(data.views[0]);
const marks = [...side.bounds.keys()];
const answers = {};
for (const to of marks)
  for (const from of marks.filter((place) => place < to)) {
    const range = { side, from, to };
    const all = data.metrics.map((metric) => [metric.name, view.measure(metric, range)]);
    const scene = { now: all[0][1], calls: view.countCalls(range) };
    answers[rangeName(range)] = view.functions.map(({ name, object, label }) => ({
      name,
      object,
      costs: all.map(([metric, of]) => [metric, of.self[label], of.inclusive[label]]),
      callers: view.tree.neighbours(label, true, scene).map((row) => [
        view.functions[row.label].name, row.calls, row.inclusive]),
    }));
  }
console.log(JSON.stringify(answers));
"""


def measure_on_page(made, filters):
    need("node")
    made.text("export", "html", "page", *filters)
    Path("data").write_bytes(page_data(Path("page")))
    shutil.copytree(ROOT / "shell" / "web", "web")
    Path("package.json").write_text('{"type": "module"}')
    Path("measure.js").write_text(MEASURE)
    return json.loads(succeed("node", "measure.js"))


def by_name(rows):
    """With None for namesakes, which the page may take for one function."""
    keys = [(row["name"], Path(row["object"] or "").name) for row in rows]
    counts = Counter(keys)
    return {key: row if counts[key] == 1 else None for key, row in zip(keys, rows)}


def has_lost_callers(made):
    return "--max-contexts" in " ".join(made.json("top")["notes"])


def assert_same_costs(made, rows, filters):
    for place, (metric, _, _) in enumerate(rows["[thread]", ""]["costs"]):
        top = made.json("top", f"metric={metric}", "show=none", *filters)
        assert top["functions"] or not top["total"]
        for key, function in by_name(top["functions"]).items():
            if not (function and rows[key]):
                continue
            _, self, inclusive = rows[key]["costs"][place]
            assert self == function["self"], (key, metric)
            if function.get("inclusive_is_lower_bound") or has_lost_callers(made):
                # The page counts the callers in gaps too, which makes its bound the closer one.
                assert inclusive >= function["inclusive"], (key, metric)
            else:
                assert inclusive == function["inclusive"], (key, metric)


def assert_same_callers(made, rows, filters):
    counts, inclusive = Counter(), Counter()
    for call in made.json("calls", "show=none", *filters)["calls"]:
        key = call["callee"], Path(call["callee_object"] or "").name
        counts[key, call["caller"]] += call["count"]
        inclusive[key, call["caller"]] += call["inclusive"]
    for key, row in rows.items():
        for caller, count, amount in row["callers"] if row else []:
            counts[key, caller] -= count
            inclusive[key, caller] -= amount
    called = {key for key in rows if rows[key] and key[0] != "[folded recursion]"}
    assert [
        pair for pair in counts if pair[0] in called and (counts[pair] or inclusive[pair])
    ] == []


def assert_agreement(made, filters):
    filters = [*filters, "inlined=on", "wrappers=hide"]
    for marks, rows in measure_on_page(made, filters).items():
        assert_same_costs(made, by_name(rows), [marks, *filters])
        # Under a function, the page has no callers for the roots.
        if not any(word.startswith("under=") for word in filters) and not has_lost_callers(made):
            assert_same_callers(made, by_name(rows), [marks, *filters])


@pytest.mark.parametrize(
    "name, filters",
    [("all", []), ("all", ["under=odd"]), ("threads", ["thread=2"]), ("limits", [])],
)
def test_saved_profile(name, filters):
    assert_agreement(Profile(SAVED / f"{name}.profile", f"--sysroot={SAVED}/root"), filters)


@pytest.mark.parametrize("filters", [[], ["under=pong"]])
def test_cycle(filters):
    assert_agreement(profile(build("recursion_cycle.c")).quick, filters)


@pytest.mark.parametrize("filters", [[], ["keep=mine"], ["hide=art::render"], ["under=art::blend"]])
def test_inlined_and_hidden(filters):
    assert_agreement(profile(build("canvas.cc", "g++", "-O2", "-g")).quick, filters)
