// The page's metrics and its time. A range is {side, from, to}, with places in that side's bounds.
// A period runs from one bound to the next. "Packed" is a list of numbers in the pool of texts.js.
//
// sides        the profile, and then the old one: {file, bounds, periods, firstPeriod, mappedBytes}
//   bounds     {name, time, isSlice}
//   periods    {peak: {bytes, time}, estimated: {contexts, lines, others}, heights}; a metric whose
//              span is "highest" has the whole process's total among the heights
// sliced       if the run has slices, a side with those bounds too; it has views of its own
// views        one for each position of the switches; see view.js
// files        {path, lines: text by number}
// columns      by report, those of its main table; tables: whole ones. See table.js.
// curve        packed: time, bytes
// occurrences  packed: the event's name, start, end
import { data } from "./texts.js";

export const [newSide, oldSide] = data.sides;
// The one on which the user chooses a range.
export const axis = data.sliced ?? newSide;
export const metricNamed = (name) => data.metrics.find((metric) => metric.name === name);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const wholeOf = (side) => ({ side, from: 0, to: side.bounds.length - 1 });
export const isWhole = ({ side, from, to }) => from === 0 && to === side.bounds.length - 1;
export const endsAtSlice = ({ side, from, to }) =>
  side.bounds[from].isSlice || side.bounds[to].isSlice;
export const rangeName = ({ side, from, to }) =>
  `${side.bounds[from].name}..${side.bounds[to].name}`;

const boundNamed = (side, name) => side.bounds.findIndex((bound) => bound.name === name);
const rangeOf = (side, from, to) => (from >= 0 && from < to ? { side, from, to } : undefined);

// A mark's name may have dots in it too.
export function rangeNamed(side, name) {
  for (const [from, bound] of side.bounds.entries()) {
    const start = `${bound.name}..`;
    const range =
      name.startsWith(start) && rangeOf(side, from, boundNamed(side, name.slice(start.length)));
    if (range) return range;
  }
}

// The same stretch of time among the marks alone, where all is exact; undefined if it has none.
export const unsliced = (range) =>
  range.side === data.sliced ? rangeNamed(newSide, rangeName(range)) : range;

// The old side's range between the same marks, if it has them. The sides' ends correspond.
export function counterpartOf({ from, to }) {
  const twin = (place) => {
    if (place === 0) return 0;
    if (place === wholeOf(newSide).to) return wholeOf(oldSide).to;
    return boundNamed(oldSide, newSide.bounds[place].name);
  };
  return rangeOf(oldSide, twin(from), twin(to));
}

// Places in a view's periods.
export function periodsIn({ side, from, to }) {
  return Array.from({ length: to - from }, (_, index) => side.firstPeriod + from + index);
}

// The periods whose sum is the metric's amount for the range.
export function periodsFor(metric, range) {
  const periods = periodsIn(range);
  const height = (period) =>
    range.side.periods[period - range.side.firstPeriod].heights[data.metrics.indexOf(metric)];
  if (metric.span === "sum") return periods;
  if (metric.span === "last") return periods.slice(-1);
  return [periods.reduce((best, next) => (height(next) > height(best) ? next : best))];
}
