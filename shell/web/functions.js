// The table of functions; and one function's figures, callers and callees.
import { choose } from "./address.js";
import { columnsFor, countCell } from "./cells.js";
import { byId, element } from "./dom.js";
import { compared, percent } from "./format.js";
import { labelDoubts } from "./frame_tree.js";
import { legibleKeyOf } from "./function_keys.js";
import { drawFunction } from "./names.js";
import { showSource } from "./source.js";
import { Table } from "./table.js";
import { data } from "./texts.js";
import { DOUBT, signFor } from "./view.js";

const tables = Object.fromEntries(
  ["functions", "callers", "callees"].map((id) => [id, new Table(byId(id))]),
);

export const chooseFunction = (named) => choose({ function: legibleKeyOf(named) });

// An inlined function has no calls to count.
const callsCell = (named, now, old) => (named.inlined && !now && !old ? {} : countCell(now, old));

export function showFunctions(scene) {
  const { view, now, before, calls, callsBefore, matches, metric } = scene;
  const shown = view.functions.filter(
    ({ label, object }) =>
      (now.inclusive[label] || before?.inclusive[label]) &&
      (object || now.self[label] || before?.self[label] || calls.self[label]) &&
      (!matches || matches[label]),
  );
  const cellOf = (kind, label) =>
    countCell(now[kind][label], before?.[kind][label], signFor(kind, labelDoubts(label, scene)));
  const rows = shown.map((named) => {
    const { label } = named;
    const cells = { self: cellOf("self", label), inclusive: cellOf("inclusive", label) };
    cells.function = { value: named };
    if (metric.name !== "calls")
      cells.calls = callsCell(named, calls.self[label], callsBefore?.self[label]);
    return { id: label, cells };
  });
  tables.functions.show(
    { columns: columnsFor(data.columns.top, before), rows, total: now.total },
    {
      sort: "self",
      onChoose: (label) => chooseFunction(view.functions[label]),
      chosenId: scene.function.label,
      empty: matches ? "No function matches the search." : `No ${metric.title} here.`,
    },
  );
}

// `end` is the key of the column that names them.
function showNeighbours(end, scene) {
  const { view, before } = scene;
  const { label } = scene.function;
  const rows = view.tree.neighbours(label, end === "caller", scene).map((row) => {
    const [callee, caller] = end === "caller" ? [label, row.label] : [row.label, label];
    const [ofCallee, ofCaller] = [callee, caller].map((each) => labelDoubts(each, scene));
    // The calls of a function have all its contexts, so they are as exact as it is.
    const sign =
      (ofCallee | ofCaller) & DOUBT.calls ? "~" : signFor("inclusive", row.doubts & ofCallee);
    const cells = {
      inclusive: countCell(row.inclusive, before && row.inclusiveBefore, sign),
      count: callsCell(view.functions[callee], row.calls, before && row.callsBefore),
      [end]: { value: view.functions[row.label] },
    };
    return { id: row.label, cells };
  });
  const columns = columnsFor(data.columns.calls, before).map((column) =>
    column.key === end ? { ...column, type: "function" } : column,
  );
  const onChoose = (other) => chooseFunction(view.functions[other]);
  const table = tables[`${end}s`];
  table.show({ columns, rows, total: scene.now.total }, { sort: "inclusive", onChoose });
  table.container.hidden = !rows.length;
}

function describe(kind, scene) {
  const { now, before, metric } = scene;
  const { label } = scene.function;
  const sign = signFor(kind, labelDoubts(label, scene));
  const figure = compared(now[kind][label], before?.[kind][label], metric.title, sign);
  const share = before || !now.total ? "" : ` (${percent(now[kind][label], now.total)})`;
  return element("div", {}, `${kind}: ${figure}${share}`);
}

export function showFunction(scene) {
  const named = scene.function;
  const hadFocus = byId("detail").contains(document.activeElement);
  tables.functions.mark(named.label);
  byId("chosen").replaceChildren(...drawFunction(named));
  byId("chosen").title = named.signature;
  byId("figures").replaceChildren(describe("self", scene), describe("inclusive", scene));
  if (named.isSeveral)
    byId("figures").append("Several functions cannot be matched one by one, and are added up.");
  showNeighbours("caller", scene);
  showNeighbours("callee", scene);
  showSource(scene, chooseFunction);
  if (hadFocus && !byId("detail").contains(document.activeElement))
    byId("source").focus({ preventScroll: true });
}
