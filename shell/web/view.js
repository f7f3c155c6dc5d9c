// The functions and figures for one position of the switches, and their sums over a range.
//
// functions  packed: name, object, signature, shown name, place among namesakes, flags.
//            A label is a place in this list.
// frames     see frame_tree.js
// sites      see site_sums.js; events: see events.js
// periods    for each:
//   totals       by metric; null where the old profile lacks it
//   series       by metric, packed: a frame's number minus the last one's, and its own amount
//   hiddenCalls  such pairs for the calls that went to hidden functions
//   doubts       such pairs of what is not exact: of labels in metrics of code, of labels in other
//                metrics, and of frames
//   lines, calls see listing.js
import { metricNamed, periodsFor, periodsIn, sum } from "./data.js";
import { FrameTree } from "./frame_tree.js";
import { data, entryIn, numbersAt, rowsAt, textOf } from "./texts.js";

// As shell/export/html/functions.c writes them.
const FLAG = { inlined: 1, own: 2, several: 4 };
// The bits of `enum doubt`, in shell/query/hiding.h.
export const DOUBT = { self: 1, inclusive: 2, lowerBound: 4, calls: 8, lines: 16 };
const MAX_KEPT_MEASURES = 8;

// What stands before a self or an inclusive figure.
export function signFor(kind, doubts) {
  if (doubts & DOUBT[kind]) return "~";
  return kind === "inclusive" && doubts & DOUBT.lowerBound ? "≥" : "";
}

export function forEachPair(place, visit) {
  const pairs = numbersAt(place);
  for (let i = 0, number = 0; i < pairs.length; i += 2) {
    number += pairs[i];
    visit(number, pairs[i + 1]);
  }
}

function functionOf([name, object, signature, shown, place, flags], label) {
  return {
    label,
    name: textOf(name),
    object: textOf(object),
    signature: textOf(signature),
    shown,
    place: textOf(place),
    inlined: Boolean(flags & FLAG.inlined),
    isOwn: Boolean(flags & FLAG.own),
    isSeveral: Boolean(flags & FLAG.several),
  };
}

class View {
  #measures = new Map();

  constructor(written) {
    Object.assign(this, written);
    this.functions = rowsAt(written.functions, 6).map(functionOf);
    this.tree = new FrameTree(numbersAt(written.frames), this.functions.length);
  }

  // Undefined if that side lacks the metric.
  total(metric, range) {
    const place = data.metrics.indexOf(metric);
    const totals = periodsFor(metric, range).map((period) => this.periods[period].totals[place]);
    return totals.includes(null) ? undefined : sum(totals);
  }

  #ownAmounts(metric, range) {
    const own = new Float64Array(this.tree.size);
    for (const period of periodsFor(metric, range))
      forEachPair(this.periods[period].series[data.metrics.indexOf(metric)], (frame, amount) => {
        own[frame] += amount;
      });
    return own;
  }

  #gatherDoubts(periods, list, length) {
    const doubts = new Uint8Array(length);
    for (const period of periods)
      forEachPair(this.periods[period].doubts[list], (number, bits) => {
        doubts[number] |= bits;
      });
    return doubts;
  }

  // By label and by frame. Only what is counted by instruction is ever shared out.
  doubts(metric, range) {
    const periods = periodsFor(metric, range);
    const ofLabel = this.#gatherDoubts(periods, metric.isOfCode ? 0 : 1, this.functions.length);
    const ofFrame = this.#gatherDoubts(periods, 2, this.tree.size);
    if (!metric.isOfCode)
      for (let frame = 1; frame < ofFrame.length; frame++)
        ofFrame[frame] &= ofLabel[this.tree.labelOf[frame]];
    return { ofLabel, ofFrame };
  }

  #remember(name, range, make) {
    const key = [name, range.side.firstPeriod, range.from, range.to].join(" ");
    const made = this.#measures.get(key) ?? make();
    this.#measures.delete(key);
    this.#measures.set(key, made);
    if (this.#measures.size > MAX_KEPT_MEASURES)
      this.#measures.delete(this.#measures.keys().next().value);
    return made;
  }

  // FrameTree's sums, with their doubts.
  measure(metric, range) {
    return this.#remember(metric.name, range, () => ({
      ...this.tree.sum(this.#ownAmounts(metric, range)),
      doubts: this.doubts(metric, range),
    }));
  }

  // The same for how often each frame was called.
  countCalls(range) {
    return this.#remember("", range, () => {
      const own = this.#ownAmounts(metricNamed("calls"), range);
      for (const period of periodsIn(range))
        forEachPair(this.periods[period].hiddenCalls, (frame, count) => {
          own[frame] -= count;
        });
      return this.tree.sum(own);
    });
  }
}

const views = new Map();

export function findView(isInlined, isMine, isSliced = false) {
  return data.views.find(
    (view) => view.isInlined === isInlined && view.isMine === isMine && view.isSliced === isSliced,
  );
}

export const readView = (written) => entryIn(views, written, () => new View(written));

// The view with the same switches that has the periods of that side. A large page may lack that
// for slices, but has it for the switches that it opens with.
export function viewFor({ isInlined, isMine }, side) {
  const isSliced = side === data.sliced;
  return readView(
    findView(isInlined, isMine, isSliced) ?? data.views.find((view) => view.isSliced),
  );
}
