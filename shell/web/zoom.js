// How the address names a box: by the keys of the functions on the way to it.
import { groupOf, pathOf } from "./boxes.js";
import { findFunction, keyOf } from "./function_keys.js";

// Before the size of a group.
const GROUP = "_";

export function zoomKeyOf(box) {
  const stepOf = (each) => (each.named ? keyOf(each.named) : GROUP + each.children().length);
  return pathOf(box).slice(1).map(stepOf).join(".");
}

// The link may be from a view that hides the frames in between.
function findBelow(box, named) {
  const mayBeHidden = (each) => each.named.inlined || !each.named.isOwn;
  const pending = [box];
  for (const parent of pending) {
    const found = parent.children().find((child) => child.named === named);
    if (found) return found;
    for (const child of parent.children()) if (mayBeHidden(child)) pending.push(child);
  }
}

// The box on that way, as far as this tree has it. Functions that the view lacks are passed over.
export function findZoom(view, root, key) {
  let box = root;
  for (const step of key?.split(".") ?? []) {
    const size = step.startsWith(GROUP) ? Math.trunc(step.slice(1)) : 0;
    const named = size ? undefined : findFunction(view, step);
    if (size > 0 && size < box.children().length) box = groupOf(box, size);
    if (!named) continue;
    const next = findBelow(box, named);
    if (!next) break;
    box = next;
  }
  return box;
}
