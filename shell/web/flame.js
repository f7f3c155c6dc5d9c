// Draws boxes as a flame graph, and moves among them.
import { boxName, groupOf, pathOf, startOf } from "./boxes.js";
import { byId, element, holding, styled } from "./dom.js";
import { cssShare, relative } from "./format.js";
import { hashOf } from "./function_keys.js";
import { isLibrary, nameThatFits } from "./names.js";

const ROW_PIXELS = 19;
const ROWS_ABOVE_ZOOM = 3;
const MIN_BOX_PIXELS = 2;
const MIN_NAMED_PIXELS = 24;
const PADDING_PIXELS = 7;
const LIBRARY_HUES = [205, 150, 235, 95, 180];

// The user's code is warm, and the rest of the program pale. Each library has a cool colour.
function colourOf({ named }) {
  if (!named?.object) return { "--tint": 0 };
  const isForeign = isLibrary(named.object) && !named.isOwn;
  const hue = isForeign ? LIBRARY_HUES[hashOf(named.object) % LIBRARY_HUES.length] : 30;
  return {
    "--hue": hue - 12 + (hashOf(named.name) % 25),
    "--tint": named.isOwn ? 1 : isForeign ? 0.7 : 0.4,
  };
}

function colourOfChange(box) {
  const strength = Math.abs(box.now - box.before) / Math.max(box.now, box.before);
  return {
    "--hue": box.now > box.before ? 5 : 212,
    "--tint": Math.min(2 * Math.sqrt(strength), 1),
  };
}

export class Flame {
  #container = byId("flame");
  #ruler = element("canvas").getContext("2d");
  #boxOfElement = new WeakMap();
  #drawn = new Map();
  #rowOf = new WeakMap();
  #rowBelow = new WeakMap();
  #onPoint;
  #scene;
  #zoomed;
  #topRow;
  #pixels;
  #current;

  constructor({ onPick, onPoint }) {
    const boxAt = (event) => this.#boxOfElement.get(event.target);
    this.#onPoint = onPoint;
    this.#container.onclick = (event) => boxAt(event) && onPick(boxAt(event));
    this.#container.onmousemove = (event) => onPoint(boxAt(event) ?? this.#current);
    this.#container.onmouseleave = () => onPoint(this.#current);
    this.#container.onkeydown = (event) => {
      if (!this.#current || event.altKey) return;
      if (event.key === "Enter" || event.key === " ") onPick(this.#current);
      else if (event.key.startsWith("Arrow")) this.#move(event.key);
      else return;
      event.preventDefault();
    };
    new ResizeObserver(() => {
      const { clientWidth } = this.#container;
      if (clientWidth && clientWidth !== this.#pixels) this.#draw();
    }).observe(this.#container);
  }

  show(scene, zoomed, isBottomUp) {
    const hasMoved = zoomed !== this.#zoomed;
    const start = zoomed.parent || isBottomUp ? zoomed : startOf(zoomed);
    const depth = pathOf(start).length - 1;
    this.#scene = scene;
    this.#zoomed = zoomed;
    this.#topRow = Math.max(depth - (zoomed.parent ? ROWS_ABOVE_ZOOM : 0), 0);
    if (hasMoved) this.#current = start;
    this.#draw();
    if (hasMoved || !this.#container.scrollTop)
      this.#container.scrollTop = this.#topRow * ROW_PIXELS;
  }

  // A change stands after the name, if there is room for both.
  #textOf(box, pixels) {
    const fits = (text) => this.#ruler.measureText(text).width <= pixels - PADDING_PIXELS;
    const fit = (end) => {
      const name = box.named && nameThatFits(box.named, (text) => fits(text + end));
      return (name ?? boxName(box)) + end;
    };
    const hasChanged = this.#scene.before && box.now !== box.before;
    const full = hasChanged && fit(`  ${box.sign}${relative(box.now, box.before)}`);
    return full && fits(full) ? full : fit("");
  }

  #add(box, depth, left, width) {
    const { before, matches } = this.#scene;
    const { named } = box;
    const made = element("div", {
      role: "treeitem",
      ariaLevel: depth + 1,
      ariaLabel: boxName(box),
    });
    made.id = `box-${this.#drawn.size}`;
    const pixels = (this.#pixels * width) / this.#zoomed.width;
    if (pixels >= MIN_NAMED_PIXELS) made.textContent = this.#textOf(box, pixels);
    if (named) made.title = named.signature;
    if (matches) made.className = matches[named?.label] ? "match" : "dim";
    made.classList.toggle("inlined", Boolean(named?.inlined));
    made.classList.toggle("group", Boolean(box.isGroup));
    styled(made, {
      top: `${depth * ROW_PIXELS}px`,
      left: cssShare(left, this.#zoomed.width),
      width: cssShare(width, this.#zoomed.width),
      ...(before ? colourOfChange(box) : colourOf(box)),
    });
    this.#boxOfElement.set(made, box);
    this.#drawn.set(box, made);
    return made;
  }

  // Those that are too narrow share one box, which opens when it is zoomed.
  #childrenToDraw(box) {
    const isWide = (child) => this.#pixels * child.width >= MIN_BOX_PIXELS * this.#zoomed.width;
    const children = box.isGroup && box !== this.#zoomed ? [] : box.children();
    const row = children.filter(isWide);
    const group = row.length < children.length && groupOf(box, children.length - row.length);
    if (group && isWide(group)) row.push(group);
    for (const child of row) this.#rowOf.set(child, row);
    this.#rowBelow.set(box, row);
    return row;
  }

  // Returns the number of rows.
  #addAll() {
    const path = pathOf(this.#zoomed);
    for (const [depth, box] of path.entries()) {
      this.#rowOf.set(box, [box]);
      if (box === this.#zoomed) break;
      this.#rowBelow.set(box, [path[depth + 1]]);
      this.#add(box, depth, 0, this.#zoomed.width).classList.add("above");
    }
    let deepest = 0;
    for (const pending = [[this.#zoomed, path.length - 1, 0]]; pending.length; ) {
      let [box, depth, left] = pending.pop();
      this.#add(box, depth, left, box.width);
      deepest = Math.max(deepest, depth);
      for (const child of this.#childrenToDraw(box)) {
        pending.push([child, depth + 1, left]);
        left += child.width;
      }
    }
    return deepest + 1;
  }

  #draw() {
    const container = this.#container;
    this.#drawn.clear();
    this.#pixels = container.clientWidth;
    if (!this.#zoomed.width) {
      container.replaceChildren(element("p", {}, `No ${this.#scene.metric.title} here.`));
      container.removeAttribute("aria-activedescendant");
      this.#current = undefined;
      this.#onPoint(undefined);
      return;
    }
    const { fontSize, fontFamily } = getComputedStyle(container);
    this.#ruler.font = `${fontSize} ${fontFamily}`;
    const sheet = styled(element("div"), {
      height: `${this.#addAll() * ROW_PIXELS}px`,
      "min-height": `calc(100% + ${this.#topRow * ROW_PIXELS}px)`,
    });
    container.replaceChildren(holding(sheet, this.#drawn.values()));
    this.#moveTo(this.#drawn.has(this.#current) ? this.#current : this.#zoomed);
  }

  #move(key) {
    const box = this.#current;
    const siblings = this.#rowOf.get(box);
    const next = {
      // A box's parent is not the group that it is in.
      ArrowUp: siblings === this.#rowBelow.get(this.#zoomed) ? this.#zoomed : box.parent,
      ArrowDown: this.#rowBelow.get(box)[0],
      ArrowLeft: siblings[siblings.indexOf(box) - 1],
      ArrowRight: siblings[siblings.indexOf(box) + 1],
    }[key];
    if (!this.#drawn.has(next)) return;
    this.#moveTo(next);
    this.#drawn.get(next).scrollIntoView({ block: "nearest" });
  }

  #moveTo(box) {
    this.#drawn.get(this.#current)?.classList.remove("current");
    this.#current = box;
    this.#drawn.get(box).classList.add("current");
    this.#container.setAttribute("aria-activedescendant", this.#drawn.get(box).id);
    this.#onPoint(box);
  }
}
