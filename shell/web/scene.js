// The figures that the address asks for, which the parts of the page then show.
import { chosen } from "./address.js";
import {
  axis,
  counterpartOf,
  metricNamed,
  oldSide,
  rangeName,
  rangeNamed,
  unsliced,
  wholeOf,
} from "./data.js";
import { findFunction } from "./function_keys.js";
import { labelsWithSource } from "./listing.js";
import { data, entryIn, FORM, textOf, useShortNames } from "./texts.js";
import { findView, viewFor } from "./view.js";

// Every part depends on these.
export const SCENE_KEYS = ["metric", "range", "against", "base", "inlined", "keep", "names"];

// The key's choice as `find` reads it. One that the page lacks gets the default, and a remark.
function read(remarks, key, find, byDefault) {
  const found = chosen(key) === undefined ? byDefault : find(chosen(key));
  if (found === undefined && chosen(key) !== undefined)
    remarks.push(`This page has no ${key}=${chosen(key)}, which the link asks for.`);
  return found ?? byDefault;
}

function oneOf(values) {
  return (word) => new Map(Object.entries(values)).get(word);
}

function readSwitches(remarks) {
  const [first] = data.views;
  const isMine = read(
    remarks,
    "keep",
    (word) => findView(first.isInlined, oneOf({ mine: true, all: false })(word))?.isMine,
    first.isMine,
  );
  const written = read(
    remarks,
    "inlined",
    (word) => findView(oneOf({ on: true, off: false })(word), isMine),
    findView(first.isInlined, isMine),
  );
  const areShort = read(remarks, "names", oneOf({ short: true, full: false }), data.shortensNames);
  useShortNames(areShort);
  return { switches: written, hasShortNames: areShort };
}

// What came before the range; or else what came after it; or else its first part.
function restBeside({ side, from, to }) {
  const { to: end } = wholeOf(side);
  if (from) return { side, from: 0, to: from };
  const firstMark = side.bounds.findIndex((bound, place) => place && !bound.isSlice);
  if (to < end) return { side, from: to, to: end };
  return { side, from: 0, to: firstMark < end ? firstMark : end >> 1 };
}

export const AGAINST = {
  nothing: "nothing",
  file: oldSide && "file",
  range: axis.bounds.length > 2 ? "range" : undefined,
};
export const usualAgainst = AGAINST.file ?? "nothing";

function readBase(remarks, range) {
  const against = read(remarks, "against", oneOf(AGAINST), usualAgainst);
  if (against === "nothing") return { against };
  const side = against === "file" ? oldSide : axis;
  const usual = against === "file" ? counterpartOf(range) : restBeside(range);
  const base = read(remarks, "base", (name) => rangeNamed(side, name), usual);
  if (!base)
    remarks.push(
      `${side.file} has no range ${rangeName(range)}, so nothing is compared. Choose one of its own.`,
    );
  return { against, baseSide: side, chosenBase: base };
}

// `chosenRange` and `chosenBase` are as the controls show them. `range` and `base` are the same
// stretches in the view's periods. `before` and `callsBefore` are undefined unless the metric is
// compared with a base.
export function makeScene() {
  const remarks = [];
  const metric = read(remarks, "metric", metricNamed, metricNamed(data.metric));
  const chosenRange = read(remarks, "range", (name) => rangeNamed(axis, name), wholeOf(axis));
  const { switches, hasShortNames } = readSwitches(remarks);
  const { against, baseSide, chosenBase } = readBase(remarks, chosenRange);
  const ranges = [chosenRange, chosenBase].filter(Boolean);
  const [range, base] = ranges.every(unsliced) ? ranges.map(unsliced) : ranges;
  const view = viewFor(switches, range.side);
  if (view.isInlined !== switches.isInlined || view.isMine !== switches.isMine)
    remarks.push("This page has slices only with the switches as they now stand.");
  const scene = { view, metric, range, base, hasShortNames, remarks };
  Object.assign(scene, { chosenRange, chosenBase, against, baseSide });
  scene.now = view.measure(metric, range);
  scene.calls = view.countCalls(range);
  if (base && view.total(metric, base) === undefined)
    remarks.push(`${base.side.file} has no figures for ${metric.title}.`);
  else if (base) {
    scene.before = view.measure(metric, base);
    scene.callsBefore = view.countCalls(base);
  }
  return scene;
}

// Of the user's with source, if there are any; in a comparison, the one that changed most.
function costliestFunction({ view, now, before }) {
  const withSource = labelsWithSource(view);
  const ran = view.functions.filter(
    ({ label }) => now.inclusive[label] || before?.inclusive[label],
  );
  const own = ran.filter((each) => each.isOwn);
  const lists = [own.filter(({ label }) => withSource.has(label)), own, ran, view.functions];
  const size = ({ label }) => Math.abs(now.self[label] - (before?.self[label] ?? 0));
  const weight = ({ label }) => now.self[label];
  const isLarger = (a, b) => (size(a) - size(b) || weight(a) - weight(b)) > 0;
  return lists.find((list) => list.length).reduce((a, b) => (isLarger(b, a) ? b : a));
}

// The function and the search change more often than the rest, so they are added apart.
export function withFunction(scene) {
  const { view } = scene;
  const remarks = [...scene.remarks];
  const named = chosen("function") && findFunction(view, chosen("function"));
  if (chosen("function") && !named)
    remarks.push(`${chosen("function").split("~")[0]} is no function in this view.`);
  return { ...scene, remarks, function: named ?? costliestFunction(scene) };
}

// `isMatch` takes a text's place; `matches` is by label, and undefined if there is no search.
export function withSearch(scene) {
  const wanted = chosen("search")?.toLowerCase();
  const verdicts = new Map();
  const has = (text) =>
    [FORM.whole, FORM.short].some((form) => textOf(text, form).toLowerCase().includes(wanted));
  const isMatch = (text) => !wanted || entryIn(verdicts, text, () => has(text));
  const matches = wanted ? scene.view.functions.map((each) => isMatch(each.shown)) : undefined;
  return { ...scene, isMatch, matches };
}
