// The boxes of a flame graph, which are the rows of a tree too:
// {named, now, before, width, sign, parent, children()}. `named` is a function of the view, which
// the root and a group lack. Children are worked out when they are first asked for, widest first.
import { sum } from "./data.js";
import { counted } from "./format.js";
import { frameDoubts, labelDoubts } from "./frame_tree.js";
import { nameOf } from "./names.js";
import { entryIn } from "./texts.js";
import { signFor } from "./view.js";

function newBox(named, now, before, sign, parent, expand) {
  let children = null;
  const box = { named, now, before, width: now + before, sign, parent };
  box.children = () => {
    children ??= expand(box)
      .filter((child) => child.width)
      .sort((a, b) => b.width - a.width || a.named.label - b.named.label);
    return children;
  };
  return box;
}

export function boxName(box) {
  if (box.named) return nameOf(box.named);
  return box.parent ? counted(box.children().length, "smaller ones") : "all";
}

// A box for the parent's last children, which are the narrowest.
export function groupOf(parent, size) {
  parent.groups ??= new Map();
  return entryIn(parent.groups, size, () => {
    const boxes = parent.children().slice(-size);
    const [now, before] = ["now", "before"].map((side) => sum(boxes.map((box) => box[side])));
    const sign = boxes.find((box) => box.sign)?.sign ?? "";
    return { ...newBox(undefined, now, before, sign, parent, () => boxes), isGroup: true };
  });
}

// From the root down to it.
export function pathOf(box) {
  const path = [];
  for (let each = box; each; each = each.parent) path.push(each);
  return path.reverse();
}

// What leads up to the user's code says little, so a graph opens there; or else at main.
export function startOf(root) {
  const trunk = [];
  for (let box = root; box?.width > 0.9 * root.width; box = box.children()[0]) trunk.push(box);
  const main = trunk.findLast(({ named }) => named?.isOwn && /\bmain$/.test(named.name));
  return main ?? trunk.find(({ named }) => named?.isOwn || named?.name === "main") ?? root;
}

export function topDown(scene) {
  const { view, now, before } = scene;
  const boxOf = (frame, parent) =>
    newBox(
      view.functions[view.tree.labelOf[frame]],
      now.below[frame],
      before?.below[frame] ?? 0,
      frame ? signFor("inclusive", frameDoubts(frame, scene)) : "",
      parent,
      (box) => view.tree.childrenOf(frame).map((child) => boxOf(child, box)),
    );
  return boxOf(0, null);
}

export function bottomUp(scene) {
  const { view, now, before } = scene;
  const { labelOf, parentOf, size } = view.tree;
  // `walks` holds pairs: a frame with an amount of its own, and how far up its stack we are.
  function split(walks, parent) {
    const groups = new Map();
    const newGroup = () => ({ now: 0, before: 0, doubts: 0, walks: [] });
    for (let i = 0; i < walks.length; i += 2) {
      const [origin, frame] = [walks[i], walks[i + 1]];
      if (!frame) continue;
      const group = entryIn(groups, labelOf[frame], newGroup);
      group.now += now.own[origin];
      group.before += before?.own[origin] ?? 0;
      // The first row has all of a function's contexts.
      group.doubts |= parent.parent
        ? frameDoubts(origin, scene)
        : labelDoubts(labelOf[frame], scene);
      group.walks.push(origin, parentOf[frame]);
    }
    return [...groups].map(([label, group]) => {
      const sign = signFor("self", group.doubts);
      return newBox(view.functions[label], group.now, group.before, sign, parent, (box) =>
        split(group.walks, box),
      );
    });
  }
  const walks = [];
  for (let frame = 1; frame < size; frame++)
    if (now.own[frame] || before?.own[frame]) walks.push(frame, frame);
  return newBox(undefined, now.total, before?.total ?? 0, "", null, (box) => split(walks, box));
}
