// Draws boxes as the rows of a tree that opens and closes, where the narrow ones have names too.
import { boxName, groupOf, pathOf, startOf } from "./boxes.js";
import { byId, element, holding, styled } from "./dom.js";
import { count, cssShare, percent, relative, signed, trend } from "./format.js";
import { stepFrom } from "./keys.js";
import { drawFunction } from "./names.js";

const MAX_CHILDREN = 50;

function rowsBelow(box) {
  const children = box.children();
  const surplus = children.length - MAX_CHILDREN;
  return surplus > 1 ? [...children.slice(0, MAX_CHILDREN), groupOf(box, surplus)] : children;
}

function drawFigures(box, total, isComparison) {
  const figure = (className, ...content) => element("span", { className }, ...content);
  const share = element("small", {}, percent(box.now, total));
  if (!isComparison)
    return [
      styled(figure("amount", box.sign + count(box.now), share), {
        "--share": cssShare(box.now, total),
      }),
    ];
  const change = box.now - box.before;
  const ratio = element("small", {}, change ? relative(box.now, box.before) : "");
  return [
    figure("quiet", box.sign + count(box.before)),
    figure("", box.sign + count(box.now)),
    figure(trend(change), signed(change), ratio),
  ];
}

export class Outline {
  #container = byId("outline");
  #open = new WeakSet();
  // Each is {box, depth, parent, made}.
  #rows = [];
  #handlers;
  #scene;
  #root;
  #picked;
  #current;

  constructor(handlers) {
    this.#handlers = handlers;
    this.#container.onkeydown = (event) => {
      if (this.#current && !event.altKey && this.#obey(event.key)) event.preventDefault();
    };
  }

  show(scene, picked, isBottomUp) {
    const [root] = pathOf(picked);
    const start = picked.parent || isBottomUp ? picked : startOf(root);
    const hasMoved = picked !== this.#picked && picked !== this.#current?.box;
    this.#scene = scene;
    this.#root = root;
    this.#picked = picked;
    if (hasMoved) this.#reveal(start);
    this.#draw(hasMoved ? start : this.#current?.box);
    if (hasMoved && this.#current)
      this.#container.scrollTop = this.#current.made.offsetTop - (picked.parent ? 60 : 0);
  }

  #reveal(box) {
    const path = pathOf(box);
    for (const [depth, each] of path.entries()) {
      this.#open.add(each);
      // It may be among the smaller ones, which are in groups within groups.
      const next = path[depth + 1];
      for (let list = each; next?.named && !rowsBelow(list).includes(next); this.#open.add(list))
        list = rowsBelow(list).at(-1);
    }
  }

  #drawRow(row, place) {
    const { box, depth } = row;
    const { before, matches } = this.#scene;
    const name = box.named ? drawFunction(box.named) : [boxName(box)];
    const label = element(
      "span",
      { className: "named", title: box.named?.signature ?? "" },
      ...name,
    );
    label.classList.toggle("match", Boolean(matches?.[box.named?.label]));
    const properties = {
      id: `row-${place}`,
      role: "treeitem",
      ariaLevel: depth + 1,
      ariaLabel: boxName(box),
      ariaExpanded: box.children().length ? this.#open.has(box) : null,
      onclick: () => this.#pick(box),
    };
    const figures = drawFigures(box, this.#root.now, Boolean(before));
    return element("div", properties, ...figures, styled(label, { "--depth": depth }));
  }

  #draw(currentBox) {
    this.#rows = [];
    const pending = this.#root.width ? [{ box: this.#root, depth: 0 }] : [];
    while (pending.length) {
      const row = pending.pop();
      row.made = this.#drawRow(row, this.#rows.length);
      this.#rows.push(row);
      const below = this.#open.has(row.box) ? rowsBelow(row.box) : [];
      pending.push(...below.map((box) => ({ box, depth: row.depth + 1, parent: row })).reverse());
    }
    const sheet = holding(
      element("div"),
      this.#rows.map((row) => row.made),
    );
    sheet.className = this.#scene.before ? "compared" : "";
    const nothing = element("p", {}, `No ${this.#scene.metric.title} here.`);
    this.#container.replaceChildren(this.#rows.length ? sheet : nothing);
    this.#moveTo(this.#rows.find((row) => row.box === currentBox) ?? this.#rows[0]);
  }

  #moveTo(row) {
    this.#current?.made.classList.remove("current");
    this.#current = row;
    row?.made.classList.add("current");
    this.#container.setAttribute("aria-activedescendant", row?.made.id ?? "");
    this.#handlers.onPoint(row?.box);
  }

  #toggle(box) {
    if (!this.#open.delete(box)) this.#open.add(box);
    this.#draw(box);
  }

  #pick(box) {
    this.#toggle(box);
    if (box.named) this.#handlers.onPick(box);
  }

  // False for a key that means nothing here.
  #obey(key) {
    const { box, parent } = this.#current;
    const isOpen = this.#open.has(box) && box.children().length > 0;
    const step = stepFrom(this.#rows.indexOf(this.#current), key, this.#rows.length);
    if (key === "Enter" || key === " ") this.#pick(box);
    else if (key === (isOpen ? "ArrowLeft" : "ArrowRight")) this.#toggle(box);
    else if (key === "ArrowLeft") this.#moveTo(parent ?? this.#current);
    else if (step === undefined) return false;
    else this.#moveTo(this.#rows[step]);
    this.#current.made.scrollIntoView({ block: "nearest" });
    return true;
  }
}
