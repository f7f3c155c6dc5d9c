// The types of the reports' columns, and the cells of a table.
//
// A column is {key, heading, type}, as its report declares it. A cell is {value, shown, sign}.
import { button, element, quiet, styled } from "./dom.js";
import { count, cssShare, percent, positionOf, relative, signed, trend } from "./format.js";
import { drawName, nameOf, nameThatFits, remarkOn } from "./names.js";
import { FORM, textOf } from "./texts.js";

const STACK_FRAMES = 3;
const SIGNS = { "~": "An estimate", "≥": "A lower bound", "≤": "An upper bound" };

const numeric = (text, rank = (value) => value) => ({ text, rank });
const textual = (text, more) => ({ text, rank: text, isText: true, ...more });
const changeOf = (value) => value.new - value.old;

// A few frames, from the first in the user's own code.
function ownPart(frames) {
  const first = Math.max(
    frames.findIndex((frame) => frame.isOwn),
    0,
  );
  return frames.slice(first, first + STACK_FRAMES);
}

// For a value of each type: its text, what it sorts by, and what else is said of it.
const TYPES = {
  count: numeric((value) => count(Number(value))),
  cost: { ...numeric(count), hasShare: true },
  change: { ...numeric(signed, Math.abs), trend },
  comparison: {
    ...numeric(
      (value) => signed(changeOf(value)),
      (value) => Math.abs(changeOf(value)),
    ),
    trend: (value) => trend(changeOf(value)),
    title: (value) => `${count(value.old)} → ${count(value.new)}`,
  },
  pair: {
    ...numeric(
      (value) => (changeOf(value) ? `${count(value.old)} → ` : "") + count(value.new),
      (value) => Math.abs(changeOf(value)),
    ),
    trend: (value) => trend(changeOf(value)),
  },
  number: { ...numeric(String), ascends: true },
  address: { ...numeric(String, Number), ascends: true },
  ratio: numeric((value) => value.toFixed(2)),
  percent: numeric((value) => percent(value, 100)),
  text: textual((value) => textOf(value)),
  words: textual((words) => words.join(" ")),
  function: textual((named) => nameOf(named), {
    title: (named) => named.signature,
    remark: remarkOn,
  }),
  stack: textual((frames) => textOf(ownPart(frames)[0]?.shown), {
    title: (frames) => textOf(ownPart(frames)[0]?.shown, FORM.whole),
    remark: (frames) => {
      const [first = {}, ...callers] = ownPart(frames);
      const names = callers.map((frame) => textOf(frame.shown, FORM.tight));
      // Many sites may be on one line of the user's, so they are told by what allocates.
      const via =
        first === frames[0] || !frames.length ? "" : ` via ${nameThatFits(frames[0], () => false)}`;
      return [positionOf(first) + via, ...names].join(" ‹ ").trim();
    },
  }),
};

// The cell of a count, which has an old side unless that is undefined.
export const countCell = (now, old, sign) => ({
  value: old === undefined ? now : { old, new: now },
  sign,
});

// A report's columns, for such cells.
export function columnsFor(columns, isComparison, hasRoom = false) {
  const isCount = ({ type }) => type === "cost" || type === "count";
  return columns.map((column) =>
    isComparison && isCount(column) ? { ...column, type: "comparison", hasRoom } : column,
  );
}

// The columns that are drawn for one that is declared. Each picks its part of the cell's value.
// As in text, a comparison has its old and new figures if the table is sorted by it. The others
// have the change, or with `hasRoom` both figures in one.
export function partsOf({ key, heading, type, hasRoom }, isSorted) {
  const [title] = (heading ?? "allocated in").split("|");
  const whole = { id: key, key, title, type: TYPES[type], pick: (value) => value };
  if (type !== "comparison") return [whole];
  if (!isSorted)
    return [{ ...whole, ...(hasRoom ? { type: TYPES.pair } : { title: `± ${title}` }) }];
  const side = (name) => ({
    id: `${key}.${name}`,
    key,
    title: `${name} ${title.replace("inclusive", "incl.")}`,
    type: TYPES.count,
    pick: (value) => value[name],
  });
  return [side("old"), side("new"), { ...whole, title: "change", hasRatio: true }];
}

export function valueIn({ key, pick }, cells) {
  return cells[key]?.value === undefined ? undefined : pick(cells[key].value);
}

export function textIn(column, cells) {
  const { shown, sign = "" } = cells[column.key] ?? {};
  const value = valueIn(column, cells);
  if (shown !== undefined) return textOf(shown);
  return value === undefined ? "" : sign + column.type.text(value);
}

function drawTextCell({ remark }, value, text, title, link) {
  const label = remark ? drawName(text) : text;
  const content = link ? button({ ...link, className: "link" }, label) : label;
  if (!remark) return element("td", { className: "text", title }, content);
  const line = element("div", { className: "named" }, content, quiet(remark(value)));
  return element("td", { className: "text fitted", title }, line);
}

// With `link`, the properties of a button, a text is one.
export function drawCell(column, cells, total, link) {
  const { type } = column;
  const value = valueIn(column, cells);
  const text = textIn(column, cells);
  if (value === undefined) return element("td", { className: type.isText ? "text" : "" }, text);
  const title = [type.title?.(value), SIGNS[cells[column.key].sign]].filter(Boolean).join(". ");
  if (type.isText) return drawTextCell(type, value, text, title, link);
  const whole = type.hasShare ? total : 0;
  const ratio = column.hasRatio && (changeOf(value) ? relative(value.new, value.old) : " ");
  const aside = ratio || percent(value, whole);
  const properties = { className: type.trend?.(value) ?? "amount", title };
  const made = element("td", properties, text, aside ? element("small", {}, aside) : null);
  return whole ? styled(made, { "--share": cssShare(value, whole) }) : made;
}
