// A function's source, with the cost and calls of each line. It opens at the costliest.
import { sum } from "./data.js";
import { button, byId, element, holding, quiet, styled } from "./dom.js";
import { count, counted, cssShare, fileName, signed, trend } from "./format.js";
import { fillList } from "./keys.js";
import { labelsWithSource, lineMetrics, listFunction } from "./listing.js";
import { nameOf, nameThatFits } from "./names.js";
import { DOUBT, signFor } from "./view.js";

const MAX_CALLEE_CHARACTERS = 36;
const MAX_CALL_INDENT = 8;
const NO_SOURCE =
  "The page has no lines for this function. They need -g and the source file; the notes say what else is left out.";
const NO_COST = { self: 0, calls: new Map() };
const NO_CALL = { count: 0, inclusive: 0 };

const costOf = ({ self, calls } = NO_COST) =>
  self + sum([...calls.values()].map((call) => call.inclusive));

// In a comparison, the line that changed most; and among equals, the costliest.
function costliestRow(rows, isComparison) {
  const size = (row) => (isComparison ? Math.abs(costOf(row.now) - costOf(row.before)) : 0);
  const isLarger = (a, b) => (size(a) - size(b) || costOf(a.now) - costOf(b.now)) > 0;
  return rows.reduce((a, b) => (isLarger(b, a) ? b : a), rows[0]);
}

class Listing {
  #scene;
  #onChoose;
  #measures;
  #isComparison;
  #costliest;
  #most;

  // `measures` are of the lines' metric, in the range and in the base if there is one.
  constructor(scene, onChoose, measures, rows) {
    const isComparison = measures.length > 1;
    this.#measures = measures;
    this.#scene = scene;
    this.#onChoose = onChoose;
    this.#isComparison = isComparison;
    this.#costliest = costliestRow(rows, isComparison);
    this.#most = rows.reduce((most, row) => Math.max(most, costOf(row.now)), 0);
  }

  #drawRow({ className = "", now = 0, before = 0, sign = "", number = "" }, ...content) {
    const cell = (name, text) => element("td", { className: name }, text);
    const amount = cell("amount", now ? sign + count(now) : "");
    const figures = [styled(amount, { "--share": cssShare(now, this.#most) })];
    if (this.#isComparison) {
      figures.unshift(cell("quiet", before ? sign + count(before) : ""));
      figures.push(cell(trend(now - before), now === before ? "" : signed(now - before)));
    }
    const code = element("td", { className: "code" }, ...content);
    return element("tr", { className }, ...figures, cell("quiet", number), code);
  }

  #drawCall(row, label) {
    const callee = this.#scene.view.functions[label];
    const [now, before] = [row.now, row.before].map((side) => side?.calls.get(label) ?? NO_CALL);
    const onclick = () => this.#onChoose(callee);
    const name = this.#scene.hasShortNames
      ? nameThatFits(callee, (form) => form.length <= MAX_CALLEE_CHARACTERS)
      : nameOf(callee);
    const link = button({ className: "link", title: callee.signature, onclick }, name);
    const doubts = this.#measures.reduce((bits, each) => bits | each.doubts.ofLabel[label], 0);
    const sign = doubts & DOUBT.calls ? "~" : signFor("inclusive", doubts);
    const old = this.#isComparison && before.count !== now.count ? `${count(before.count)} → ` : "";
    const isInlined = callee.inlined && !now.count && !before.count;
    const times = isInlined ? "  inlined" : `  ${old}${counted(now.count, "calls")}`;
    const arrow = `${row.text.match(/^\s*/)[0].slice(0, MAX_CALL_INDENT)}↳ `;
    const figures = { className: "call", now: now.inclusive, before: before.inclusive, sign };
    return this.#drawRow(figures, arrow, link, times);
  }

  #drawLine(row) {
    const [now, before] = [row.now ?? NO_COST, row.before ?? NO_COST];
    const classes = [row === this.#costliest && "costliest", row.isOld && "old"].filter(Boolean);
    const number = `${row.isOld ? "old " : ""}${row.line || "-"}`;
    const callees = [...new Set([...now.calls.keys(), ...before.calls.keys()])];
    return [
      this.#drawRow(
        { className: classes.join(" "), now: now.self, before: before.self, number },
        row.text,
      ),
      ...callees.map((label) => this.#drawCall(row, label)),
    ];
  }

  drawFile({ file: { path }, isChanged, rows }, heading) {
    const body = element("tbody");
    let last = Infinity;
    for (const row of rows) {
      if (!row.isOld && row.line > last + 1) body.append(this.#drawRow({ number: "⋮" }));
      last = row.isOld ? last : row.line;
      holding(body, this.#drawLine(row));
    }
    const caption = element(
      "caption",
      { title: path ?? "" },
      `${path ? fileName(path) : "Code with no line"}:`,
      quiet(
        ` ${heading}${isChanged ? "; the file has changed, so lines are paired by their text" : ""}`,
      ),
    );
    return element("table", { className: "source" }, caption, body);
  }
}

export function showSource(scene, onChoose) {
  const { view, range } = scene;
  const { label } = scene.function;
  const metric = lineMetrics.includes(scene.metric) ? scene.metric : lineMetrics[0];
  const base = scene.base && view.total(metric, scene.base) !== undefined ? scene.base : undefined;
  const measures = [range, base].filter(Boolean).map((side) => view.measure(metric, side));
  const isRough = measures.some(({ doubts }) => doubts.ofLabel[label] & ~DOUBT.lowerBound);
  const sides = base ? ": old, new and the change" : "";
  const heading = `${metric.title} by line${sides}${isRough ? ", partly estimated" : ""}`;
  const files = listFunction(view, label, metric, range, base);
  const rows = files.flatMap((file) => file.rows);
  const listing = new Listing(scene, onChoose, measures, rows);
  const absence = element(
    "p",
    { className: "quiet" },
    labelsWithSource(view).has(label) ? "None of its lines ran in this range." : NO_SOURCE,
  );
  const pane = byId("source");
  const tables = files.map((file) => listing.drawFile(file, heading));
  fillList(pane, tables.length ? tables : [absence], ".costliest + .call button");
  const line = pane.querySelector(".costliest")?.getBoundingClientRect();
  const frame = pane.getBoundingClientRect();
  pane.scrollTo(0, line ? pane.scrollTop + line.top - frame.top - frame.height / 3 : 0);
}
