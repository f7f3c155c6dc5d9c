// Which functions ran when. A few frames, none above another, divide the run among them.
import { axis, metricNamed, periodsIn, sum, wholeOf } from "./data.js";
import { data, entryIn } from "./texts.js";
import { forEachPair } from "./view.js";

const MAX_BANDS = 8;
const MIN_SHARE = 0.02;
// Of a frame's cost, what its callees must have at other times than each other.
const MIN_SEPARATION = 0.15;

const instructions = metricNamed("instructions");
const whole = wholeOf(axis);

// For each part, its instructions by period. `partOf` is by frame.
function sumParts(view, partOf, partCount) {
  const parts = Array.from({ length: partCount }, () => new Float64Array(whole.to));
  const metric = data.metrics.indexOf(instructions);
  for (const period of periodsIn(whole))
    forEachPair(view.periods[period].series[metric], (frame, amount) => {
      parts[partOf[frame]][period] += amount;
    });
  return parts;
}

// The tree of the large frames, each {label, children, amounts} with all below it by period.
function findLarge(view) {
  const { parentOf, labelOf, size } = view.tree;
  const { below, total } = view.measure(instructions, whole);
  const large = [{ children: [] }];
  const partOf = new Int32Array(size);
  for (let frame = 1; frame < size; frame++) {
    partOf[frame] = partOf[parentOf[frame]];
    if (below[frame] <= MIN_SHARE * total) continue;
    const parent = large[partOf[frame]];
    partOf[frame] = large.push({ label: labelOf[frame], parent, children: [] }) - 1;
    parent.children.push(large.at(-1));
  }
  const parts = sumParts(view, partOf, large.length);
  for (const [place, each] of large.entries()) each.amounts = parts[place];
  for (const { parent, amounts } of large.slice(1).reverse())
    for (const [period, amount] of amounts.entries()) parent.amounts[period] += amount;
  return large[0];
}

// The callees of the first frame, from this one down, that has several; or none.
function forkBelow(frame) {
  let { children } = frame;
  while (children.length === 1) ({ children } = children[0]);
  return children;
}

// How far its callees are from having the same share of it in every period, from 0 to 1.
function separationOf(frame) {
  const total = sum(frame.amounts);
  const distances = forkBelow(frame).map(({ amounts }) => {
    const share = sum(amounts) / total;
    return sum(amounts.map((amount, period) => Math.abs(amount - share * frame.amounts[period])));
  });
  return sum(distances) / (2 * total);
}

// A frame gives way to its callees if they take turns, as long as there is room for those.
function chooseFrames(root) {
  const byCost = (a, b) => sum(b.amounts) - sum(a.amounts);
  let frames = forkBelow(root).toSorted(byCost).slice(0, MAX_BANDS);
  for (;;) {
    const room = MAX_BANDS - frames.length + 1;
    const isParted = (frame) =>
      forkBelow(frame).length <= room && separationOf(frame) > MIN_SEPARATION;
    const parted = frames.toSorted(byCost).find(isParted);
    if (!parted) return frames;
    frames = frames.flatMap((frame) => (frame === parted ? forkBelow(frame) : frame));
  }
}

function middleOf({ amounts }) {
  return sum(amounts.map((amount, period) => amount * period)) / sum(amounts);
}

const made = new Map();

// {totals, bands}, with bands of {named, amounts} in the order in which they ran. All by period.
export function activityOf(view) {
  return entryIn(made, view, () => {
    const root = findLarge(view);
    const bands = new Map();
    for (const { label, amounts } of chooseFrames(root)) {
      const band = entryIn(bands, label, () => ({ named: view.functions[label] }));
      band.amounts = amounts.map((amount, period) => amount + (band.amounts?.[period] ?? 0));
    }
    return {
      totals: root.amounts,
      bands: [...bands.values()].sort((a, b) => middleOf(a) - middleOf(b)),
    };
  });
}

// By period, the instructions of one function with its callees.
export function activityUnder(view, named) {
  const partOf = view.tree.framesUnder((label) => label === named.label);
  return sumParts(view, partOf, 2)[1];
}
