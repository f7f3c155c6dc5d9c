// Data dependences: the functions that could gain most, and one of them with arrows.
import { choose, chosen } from "./address.js";
import { byId, element, quiet, svgElement } from "./dom.js";
import { count, fileName } from "./format.js";
import { legibleKeyOf } from "./function_keys.js";
import { drawName, nameOf } from "./names.js";
import { drawTable, Table } from "./table.js";
import { data, textOf } from "./texts.js";

const ARROW_ROW_PIXELS = 20;
const ARROW_GUTTER_PIXELS = 150;
// The data has the text of any gap that is this short.
const MAX_PLAIN_LINES = 8;

const opportunities = new Table(byId("opportunities"));
const isBinding = (row) => !row.minor;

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

function sourceWithArrows({ line, dependences, tables: [, pairs], text }) {
  const ends = dependences.flatMap((row) => [row.from_line, row.to_line]);
  const calls = pairs.rows.flatMap(({ cells }) =>
    ["first.line", "second.line"].map((key) => cells[key]?.value ?? line ?? 1),
  );
  const shown = linesAround([line ?? 1, ...ends, ...calls]);
  const size = { width: ARROW_GUTTER_PIXELS, height: shown.length * ARROW_ROW_PIXELS };
  const arrows = dependences.filter(isBinding).map((row) => arrowOf(row, shown));
  const lines = shown.map((near) =>
    element("div", {}, quiet(`${near ?? "⋮"}`.padStart(5)), "  ", text[near] ?? ""),
  );
  return element(
    "div",
    { id: "arrows" },
    svgElement("svg", size, ...arrows),
    element("div", {}, ...lines),
  );
}

function showStudy(study, cells) {
  byId("study-title").replaceChildren(
    drawName(nameOf(cells.function.value)),
    quiet(`parallelism ${cells.parallelism.value.toFixed(2)}`),
  );
  const tables = study.tables
    .filter((table) => table.rows.length)
    .flatMap((table, place) => [
      element("h3", {}, textOf(table.title)),
      drawTable(table, `study${place}`),
    ]);
  const warning = "Optimised: the arrows and the calls lack what registers carry. Use -O0.";
  const keys = ["RAW", "WAR", "WAW"].flatMap((kind) => [
    element("b", { className: kind }, kind),
    " ",
  ]);
  byId("study").replaceChildren(
    study.isOptimised ? element("h3", { className: "grew" }, warning) : "",
    element("h3", {}, ...keys, "· dashed where a loop carries it"),
    sourceWithArrows(study),
    ...tables,
  );
}

export function showDependences() {
  byId("deps").hidden = !data.deps;
  if (!data.deps) return;
  const { studies, functions } = data.deps;
  const rows = functions.rows.map((row, id) => ({ ...row, id }));
  // Functions of one name have a study each, so the key has its line too.
  const keyOf = (id) => `${legibleKeyOf(rows[id].cells.function.value)}.${studies[id].line}`;
  const chosenId = Math.max(
    rows.findIndex(({ id }) => keyOf(id) === chosen("study")),
    0,
  );
  const onChoose = (id) => choose({ study: keyOf(id) });
  const empty = "No function that ran has lines. Use -O0 -g.";
  opportunities.show({ ...functions, rows }, { onChoose, chosenId, empty });
  byId("study").parentNode.hidden = !studies.length;
  if (studies.length) showStudy(studies[chosenId], rows[chosenId].cells);
}
