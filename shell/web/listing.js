// A function's lines with their costs and calls, in a range and beside those of a base.
//
// A view's periods have, packed, with an amount for each metric of code:
// lines  label, place in `files`, line, amounts
// calls  label, place in `files`, line, callee, count, inclusive amounts
import { periodsFor, periodsIn } from "./data.js";
import { fileName } from "./format.js";
import { data, entryIn, numbersAt } from "./texts.js";

const CONTEXT_LINES = 2;
// The data has the text of any gap that is this short.
const MAX_SHOWN_GAP = 8;
const MAX_ALIGNED_PAIRS = 5e7;

export const lineMetrics = data.metrics.filter((metric) => metric.isOfCode);
const LINE_ROW = 3 + lineMetrics.length;
const CALL_ROW = 5 + lineMetrics.length;

const withSource = new Map();

export function labelsWithSource(view) {
  return entryIn(withSource, view, () => {
    const labels = new Set();
    for (const rows of view.periods.map((period) => numbersAt(period.lines)))
      for (let i = 0; i < rows.length; i += LINE_ROW) labels.add(rows[i]);
    return labels;
  });
}

// By file and line: {self, calls}, with {count, inclusive} by callee.
function sumLines(view, label, metric, range) {
  const files = new Map();
  const column = lineMetrics.indexOf(metric);
  const counted = periodsFor(metric, range);
  const lineAt = (rows, i) => {
    const lines = entryIn(files, data.files[rows[i + 1]], () => new Map());
    return entryIn(lines, rows[i + 2], () => ({ self: 0, calls: new Map() }));
  };
  const newCall = () => ({ count: 0, inclusive: 0 });
  for (const period of periodsIn(range)) {
    const [lines, calls] = ["lines", "calls"].map((key) => numbersAt(view.periods[period][key]));
    const weight = Number(counted.includes(period));
    for (let i = 0; i < lines.length; i += LINE_ROW)
      if (lines[i] === label) lineAt(lines, i).self += weight * lines[i + 3 + column];
    for (let i = 0; i < calls.length; i += CALL_ROW) {
      if (calls[i] !== label) continue;
      const call = entryIn(lineAt(calls, i).calls, calls[i + 3], newCall);
      call.count += calls[i + 4];
      call.inclusive += weight * calls[i + 5 + column];
    }
  }
  return files;
}

// Those lines in order, with the ones around and between them.
function linesAround(numbers, text) {
  const costly = [...new Set(numbers)].sort((a, b) => a - b);
  const shown = [];
  for (const [place, line] of costly.entries()) {
    const isAfterGap = !place || line - costly[place - 1] > MAX_SHOWN_GAP;
    const next = costly[place + 1] ?? Infinity;
    const last = next - line > MAX_SHOWN_GAP ? line + CONTEXT_LINES : next - 1;
    for (let near = isAfterGap ? line - CONTEXT_LINES : line; near <= last; near++)
      if (near === line || near in text) shown.push(near);
  }
  return shown;
}

// Pairs of places in two lists of texts, by their longest common subsequence. -1 is for none.
function align(olds, news) {
  const isTooLong = olds.length * news.length > MAX_ALIGNED_PAIRS;
  if (isTooLong) return [...olds.map((_, i) => [i, -1]), ...news.map((_, j) => [-1, j])];
  const width = news.length + 1;
  const common = new Uint16Array((olds.length + 1) * width);
  const [below, beside] = [width, 1].map((step) => (i, j) => common[i * width + j + step]);
  for (let i = olds.length - 1; i >= 0; i--)
    for (let j = news.length - 1; j >= 0; j--)
      common[i * width + j] =
        olds[i] === news[j] ? below(i, j + 1) + 1 : Math.max(below(i, j), beside(i, j));
  const pairs = [];
  for (let i = 0, j = 0; i < olds.length || j < news.length; ) {
    const hasBoth = i < olds.length && j < news.length;
    if (hasBoth && olds[i] === news[j]) pairs.push([i++, j++]);
    else if (hasBoth ? below(i, j) >= beside(i, j) : i < olds.length) pairs.push([i++, -1]);
    else pairs.push([-1, j++]);
  }
  return pairs;
}

function rowsOfOneText(file, now, before) {
  return linesAround([...now.keys(), ...before.keys()], file.lines).map((line) => ({
    line,
    text: file.lines[line] ?? "",
    now: now.get(line),
    before: before.get(line),
  }));
}

// The file has changed, so its lines are matched by their text.
function rowsOfTwoTexts(file, now, oldFile, before) {
  const news = rowsOfOneText(file, now, new Map());
  const olds = rowsOfOneText(oldFile, new Map(), before);
  const textsOf = (rows) => rows.map((row) => row.text.trim());
  return align(textsOf(olds), textsOf(news))
    .map(([i, j]) =>
      j < 0 ? { ...olds[i], isOld: true } : { ...news[j], before: olds[i]?.before },
    )
    .filter((row) => !row.isOld || row.before);
}

// For each file {file, isChanged, rows}. A row is {line, text, now, before, isOld}, where the costs
// of a side may be undefined, and `isOld` says that the line is the old text's alone.
export function listFunction(view, label, metric, range, base) {
  const olds = base ? sumLines(view, label, metric, base) : new Map();
  const listings = [...sumLines(view, label, metric, range)].map(([file, now]) => {
    const isNamesake = (old) => fileName(old.path ?? "") === fileName(file.path ?? "");
    const oldFile = olds.has(file) ? file : ([...olds.keys()].find(isNamesake) ?? file);
    const before = olds.get(oldFile) ?? new Map();
    olds.delete(oldFile);
    const isChanged = oldFile !== file;
    const rows = isChanged
      ? rowsOfTwoTexts(file, now, oldFile, before)
      : rowsOfOneText(file, now, before);
    return { file, isChanged, rows };
  });
  for (const [file, before] of olds)
    listings.push({ file, rows: rowsOfOneText(file, new Map(), before) });
  return listings;
}
