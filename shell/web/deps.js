// Data dependences: the functions that could gain most, one of them with arrows, and the events.
import { data } from "./data.js";
import { button, byId, element, quiet, refill } from "./dom.js";
import { count, fileName } from "./format.js";
import { amountColumn, Table, textColumn } from "./table.js";

const ARROW_ROW_PIXELS = 20;
const ARROW_GUTTER_PIXELS = 150;
// The data has the text of any gap that is this short.
const MAX_PLAIN_LINES = 8;

const isBinding = (row) => !row.minor;
const savingOf = ({ functions: [own] }) => own.serial - own.critical_path;

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const placeName = (place) =>
  place.line ? `${place.function} (${fileName(place.file)}:${place.line})` : place.function;

function channelText({ name, loop_line, example }) {
  const loop = loop_line ? `, carried by the loop at line ${loop_line}` : "";
  return [`${name}${loop}`, `${placeName(example.from)} → ${placeName(example.to)}`];
}

// With null for each gap.
function linesAround(numbers) {
  const shown = [];
  for (const line of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = shown.at(-1) ?? line - 1;
    if (line - last > MAX_PLAIN_LINES) shown.push(null, line);
    else for (let near = last + 1; near <= line; near++) shown.push(near);
  }
  return shown;
}

function arrowOf(row, shown) {
  const middleOf = (line) => (shown.indexOf(line) + 0.5) * ARROW_ROW_PIXELS;
  const [start, end] = [middleOf(row.from_line) + 3, middleOf(row.to_line) - 3];
  const edge = ARROW_GUTTER_PIXELS - 2;
  const apart = { RAW: 0, WAR: 8, WAW: 16 }[row.kind];
  const bend = edge - 22 - apart - (150 * Math.abs(end - start)) / (Math.abs(end - start) + 160);
  const curve = `M${edge},${start} C${bend},${start} ${bend},${end} ${edge},${end}`;
  const words = row.through.map((channel) => channelText(channel).join(": "));
  const title = [`${row.kind} ${row.from_line} → ${row.to_line}, ${count(row.count)}×`, ...words];
  return svgElement(
    "g",
    { class: `${row.kind}${row.carried ? " carried" : ""}` },
    svgElement("title", {}, title.join("\n")),
    svgElement("path", { d: curve }),
    svgElement("polygon", {
      points: `${edge + 2},${end} ${edge - 5},${end - 3} ${edge - 5},${end + 3}`,
    }),
  );
}

function sourceWithArrows({ functions: [own], dependences, independent, text }) {
  const ends = dependences.flatMap((row) => [row.from_line, row.to_line]);
  const calls = independent.flatMap((pair) => [pair.first.line, pair.second.line]);
  const shown = linesAround([own.line ?? 1, ...ends, ...calls]);
  const size = { width: ARROW_GUTTER_PIXELS, height: shown.length * ARROW_ROW_PIXELS };
  const arrows = dependences.filter(isBinding).map((row) => arrowOf(row, shown));
  const lines = shown.map((line) =>
    element("div", {}, quiet(`${line ?? "⋮"}`.padStart(5)), "  ", text[line] ?? ""),
  );
  return element(
    "div",
    { id: "arrows" },
    svgElement("svg", size, ...arrows),
    element("div", {}, ...lines),
  );
}

const plainColumn = (title, key) => textColumn(title, key, (row) => [key(row)]);

function channelsColumn() {
  const describe = (channel) => {
    const [name, example] = channelText(channel);
    return element("div", {}, name, " ", quiet(example));
  };
  return textColumn(
    "through",
    (row) => row.through[0].name,
    (row) => row.through.map(describe),
  );
}

// A heading and a table, or nothing if there are no rows.
function depsTable(id, title, columns, rows, first) {
  if (!rows.length) return [];
  const table = new Table(element("div", { id }));
  table.show(columns, rows, first);
  return [element("h3", {}, title), table.container];
}

function studyTables({ dependences, loops, independent, pairCount }) {
  const dependenceColumns = [
    plainColumn("kind", (row) => row.kind),
    amountColumn("from", (row) => row.from_line),
    amountColumn("to", (row) => row.to_line),
    amountColumn("count", (row) => row.count),
    channelsColumn(),
  ];
  const loopColumns = [
    amountColumn("line", (row) => row.line),
    amountColumn("iterations", (row) => row.iterations),
    amountColumn("instructions", (row) => row.instructions),
    plainColumn("verdict", (row) => row.reason),
  ];
  const callText = ({ line, callees, inclusive }) =>
    `${line}: ${callees} (${inclusive ? count(inclusive) : "recursive"})`;
  const pairColumns = ["first", "second"].map((end) =>
    plainColumn(end, (row) => callText(row[end])),
  );
  const some =
    pairCount > independent.length ? `, ${independent.length} of ${pairCount} pairs` : "";
  const binding = dependences.filter(isBinding);
  return [
    ...depsTable("loops", "Loops", loopColumns, loops, "instructions"),
    ...depsTable("independent", `Independent calls${some}`, pairColumns, independent, "first"),
    ...depsTable("dependences", "Dependences", dependenceColumns, binding, "count"),
  ];
}

function showStudy(study) {
  const [own] = study.functions;
  byId("study-title").replaceChildren(
    own.name,
    " ",
    quiet(`parallelism ${own.parallelism.toFixed(2)}`),
  );
  const warning = "Optimised: registers are not tracked, so dependences are missing. Use -O0.";
  const keys = ["RAW", "WAR", "WAW"].flatMap((kind) => [
    element("b", { className: kind }, kind),
    " ",
  ]);
  refill(
    byId("study"),
    own.optimised ? element("h3", { className: "grew" }, warning) : "",
    element("h3", {}, ...keys, "· dashed where a loop carries it"),
    sourceWithArrows(study),
    ...studyTables(study),
  );
}

function eventTable() {
  const columns = [
    ...["kind", "from", "to"].map((key) => plainColumn(key, (row) => row[key])),
    amountColumn("count", (row) => row.count),
    channelsColumn(),
  ];
  return depsTable("event-deps", "Between events", columns, data.deps.events, "from");
}

export function showDependences() {
  byId("deps").hidden = !data.deps;
  if (!data.deps) return;
  const { studies } = data.deps;
  const table = new Table(element("div", { id: "opportunities" }));
  const link = (study) => {
    const [own] = study.functions;
    const properties = { id: `study-${studies.indexOf(study)}`, className: "link" };
    const made = button({ ...properties, onclick: () => choose(study) }, own.name);
    return [made, own.optimised ? quiet(" optimised") : ""];
  };
  const columns = [
    // What an optimised function seems to save says nothing, so those come last.
    {
      ...amountColumn("could save", savingOf),
      key: (study) => studies.length - studies.indexOf(study),
    },
    amountColumn("serial", (study) => study.functions[0].serial),
    amountColumn("critical path", (study) => study.functions[0].critical_path),
    textColumn("function", (study) => study.functions[0].name, link),
  ];
  const choose = (chosen) => {
    table.show(columns, studies, "could save", (study) => study === chosen);
    showStudy(chosen);
  };
  refill(byId("deps-overview"), table.container, ...eventTable());
  if (studies.length) choose(studies[0]);
  else table.container.append(element("h3", {}, "No function that ran has lines. Use -O0 -g."));
}
