// The tree of frames, and what follows from each frame's own amount. It is the twin of
// shell/query/frame_tree.c, for a page that works offline; test_page_tree.py holds them together.
import { entryIn } from "./texts.js";

// A comparison is as doubtful as either of its sides.
export const frameDoubts = (frame, { now, before }) =>
  now.doubts.ofFrame[frame] | before?.doubts.ofFrame[frame];
export const labelDoubts = (label, { now, before }) =>
  now.doubts.ofLabel[label] | before?.doubts.ofLabel[label];

export class FrameTree {
  #labelCount;
  #firstChild;
  #nextSibling;
  #isOutermost;

  // `pairs` has a frame's number minus its parent's, and its label; from frame 1, as 0 is the root.
  constructor(pairs, labelCount) {
    this.size = pairs.length / 2 + 1;
    this.parentOf = new Int32Array(this.size);
    this.labelOf = new Int32Array(this.size).fill(-1);
    this.#labelCount = labelCount;
    this.#firstChild = new Int32Array(this.size);
    this.#nextSibling = new Int32Array(this.size);
    for (let frame = this.size - 1; frame > 0; frame--) {
      const parent = frame - pairs[2 * frame - 2];
      this.parentOf[frame] = parent;
      this.labelOf[frame] = pairs[2 * frame - 1];
      this.#nextSibling[frame] = this.#firstChild[parent];
      this.#firstChild[parent] = frame;
    }
    this.#isOutermost = this.#findOutermost();
  }

  childrenOf(frame) {
    const children = [];
    for (let child = this.#firstChild[frame]; child; child = this.#nextSibling[child])
      children.push(child);
    return children;
  }

  // An amount counts once toward a function, at its outermost frame.
  #findOutermost() {
    const { parentOf, labelOf } = this;
    const [firstChild, nextSibling] = [this.#firstChild, this.#nextSibling];
    const flags = new Uint8Array(this.size);
    const depths = new Int32Array(this.#labelCount);
    for (let frame = firstChild[0]; frame; ) {
      flags[frame] = depths[labelOf[frame]]++ === 0;
      if (firstChild[frame]) {
        frame = firstChild[frame];
        continue;
      }
      for (; frame && !nextSibling[frame]; frame = parentOf[frame]) depths[labelOf[frame]]--;
      if (frame) depths[labelOf[frame]]--;
      frame = nextSibling[frame];
    }
    return flags;
  }

  // `own` and `below` are by frame; `self` and `inclusive` by label.
  sum(own) {
    const { parentOf, labelOf } = this;
    const below = own.slice();
    const self = new Float64Array(this.#labelCount);
    const inclusive = self.slice();
    for (let frame = this.size - 1; frame > 0; frame--) {
      below[parentOf[frame]] += below[frame];
      self[labelOf[frame]] += own[frame];
      if (this.#isOutermost[frame]) inclusive[labelOf[frame]] += below[frame];
    }
    return { own, below, self, inclusive, total: below[0] };
  }

  // The callers or else the callees of a function. Those of the scene's base end in "Before".
  neighbours(label, wantsCallers, scene) {
    const { parentOf, labelOf } = this;
    const rows = new Map();
    const zeros = { calls: 0, callsBefore: 0, inclusive: 0, inclusiveBefore: 0, doubts: 0 };
    for (let frame = 1; frame < this.size; frame++) {
      const caller = labelOf[parentOf[frame]];
      if (caller < 0 || (wantsCallers ? labelOf[frame] : caller) !== label) continue;
      const other = wantsCallers ? caller : labelOf[frame];
      const row = entryIn(rows, other, () => ({ label: other, ...zeros }));
      row.calls += scene.calls.own[frame];
      row.callsBefore += scene.callsBefore?.own[frame] ?? 0;
      if (!this.#isOutermost[frame]) continue;
      row.doubts |= frameDoubts(frame, scene);
      row.inclusive += scene.now.below[frame];
      row.inclusiveBefore += scene.before?.below[frame] ?? 0;
    }
    return [...rows.values()].filter(
      (row) => row.calls || row.callsBefore || row.inclusive || row.inclusiveBefore,
    );
  }

  // For each frame, 1 if its stack holds a function that the test accepts.
  framesUnder(accepts) {
    const isInside = new Uint8Array(this.size);
    for (let frame = 1; frame < this.size; frame++)
      isInside[frame] = isInside[this.parentOf[frame]] || accepts(this.labelOf[frame]);
    return isInside;
  }
}
