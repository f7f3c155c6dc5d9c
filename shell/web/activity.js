// Which functions ran when. A few frames, none above another, divide the run among them.
import { metricNamed, newSide, periodsIn, wholeOf } from "./data.js";
import { data, entryIn } from "./texts.js";
import { forEachPair } from "./view.js";

const MAX_BANDS = 8;
const MIN_SHARE = 0.02;

const instructions = metricNamed("instructions");
const whole = wholeOf(newSide);

// The large callees of the first frame, from this one down, that has several; or none.
function forkBelow(tree, { below, total }, frame) {
  for (let at = frame; ; ) {
    const large = tree.childrenOf(at).filter((child) => below[child] > MIN_SHARE * total);
    if (large.length !== 1) return large;
    [at] = large;
  }
}

// The largest frame gives way to its callees, as long as there is room for those.
function chooseFrames({ tree }, measure) {
  const byCost = (a, b) => measure.below[b] - measure.below[a];
  const fork = (frame) => forkBelow(tree, measure, frame).sort(byCost);
  let frames = fork(0).slice(0, MAX_BANDS);
  for (;;) {
    const fits = (frame) =>
      fork(frame).length && frames.length + fork(frame).length - 1 <= MAX_BANDS;
    const parted = frames
      .toSorted(byCost)
      .find((frame) => fits(frame) && measure.below[frame] > measure.total / 4);
    if (parted === undefined) return frames;
    frames = frames.flatMap((frame) => (frame === parted ? fork(frame) : frame));
  }
}

// For each period, the instructions of each part. `partOf` is by frame.
function sumParts(view, partOf, partCount) {
  return periodsIn(whole).map((period) => {
    const amounts = new Float64Array(partCount);
    forEachPair(
      view.periods[period].series[data.metrics.indexOf(instructions)],
      (frame, amount) => {
        amounts[partOf[frame]] += amount;
      },
    );
    return amounts;
  });
}

const made = new Map();

// {functions, amounts}: by period, what ran under none of the functions, and then under each.
export function activityOf(view) {
  return entryIn(made, view, () => {
    const { tree } = view;
    const measure = view.measure(instructions, whole);
    const frames = chooseFrames(view, measure);
    const labels = [...new Set(frames.map((frame) => tree.labelOf[frame]))];
    const partOf = new Uint8Array(tree.size);
    for (const frame of frames) partOf[frame] = 1 + labels.indexOf(tree.labelOf[frame]);
    for (let frame = 1; frame < tree.size; frame++) partOf[frame] ||= partOf[tree.parentOf[frame]];
    const functions = labels.map((label) => view.functions[label]);
    return { functions, amounts: sumParts(view, partOf, labels.length + 1) };
  });
}

// By period, the instructions of one function with its callees.
export function activityUnder(view, named) {
  const partOf = view.tree.framesUnder((label) => label === named.label);
  return sumParts(view, partOf, 2).map((amounts) => amounts[1]);
}
