// The calls, from the top down or from the bottom up, as a flame graph or as a tree.
import { choose, chosen } from "./address.js";
import { bottomUp, boxName, topDown } from "./boxes.js";
import { byId, element } from "./dom.js";
import { Flame } from "./flame.js";
import { compared, percent, trend } from "./format.js";
import { legibleKeyOf } from "./function_keys.js";
import { drawFunction } from "./names.js";
import { Outline } from "./outline.js";
import { findZoom, zoomKeyOf } from "./zoom.js";

export class Graph {
  #scene;
  #root;
  #source = [];
  #flame;
  #outline;

  constructor() {
    const handlers = { onPick: (box) => this.#pick(box), onPoint: (box) => this.#describe(box) };
    this.#flame = new Flame(handlers);
    this.#outline = new Outline(handlers);
    byId("top-down").onclick = () => this.turn(false);
    byId("bottom-up").onclick = () => this.turn(true);
    byId("as-flame").onclick = () => this.showAsTree(false);
    byId("as-tree").onclick = () => this.showAsTree(true);
    byId("unzoom").onclick = () => {
      choose({ zoom: undefined });
      this.focus();
    };
  }

  get isBottomUp() {
    return chosen("direction") === "up";
  }

  get isTree() {
    return chosen("as") === "tree";
  }

  turn(isBottomUp) {
    if (isBottomUp !== this.isBottomUp) choose({ direction: isBottomUp && "up", zoom: undefined });
  }

  showAsTree(isTree) {
    const hadFocus = document.activeElement?.role === "tree";
    choose({ as: isTree && "tree" });
    if (hadFocus) this.focus();
  }

  focus() {
    byId(this.isTree ? "outline" : "flame").focus();
  }

  #pick(box) {
    choose({
      zoom: zoomKeyOf(box),
      function: box.named ? legibleKeyOf(box.named) : chosen("function"),
    });
  }

  #describe(box) {
    if (!box) return byId("frame").replaceChildren();
    const { metric, before } = this.#scene;
    const share = before ? "" : ` (${percent(box.now, this.#root.now)})`;
    const figures = element(
      "span",
      { className: before ? trend(box.now - box.before) : "" },
      compared(box.now, before && box.before, metric.title, box.sign) + share,
    );
    const name = box.named
      ? drawFunction(box.named)
      : [element("span", { className: "name" }, boxName(box))];
    byId("frame").replaceChildren(figures, ...name);
  }

  show(scene) {
    const { isBottomUp, isTree } = this;
    const source = [scene.now, scene.before, isBottomUp];
    if (source.some((each, place) => each !== this.#source[place]))
      this.#root = (isBottomUp ? bottomUp : topDown)(scene);
    this.#source = source;
    this.#scene = scene;
    const zoomed = findZoom(scene.view, this.#root, chosen("zoom"));
    byId("flame-title").textContent = `${isTree ? "Tree" : "Flame graph"} of ${scene.metric.title}`;
    byId("top-down").ariaPressed = !isBottomUp;
    byId("bottom-up").ariaPressed = isBottomUp;
    byId("as-flame").ariaPressed = !isTree;
    byId("as-tree").ariaPressed = isTree;
    byId("unzoom").hidden = isTree;
    byId("unzoom").disabled = zoomed === this.#root;
    byId("legend").hidden = !scene.before || isTree;
    byId("upward").hidden = !isBottomUp;
    byId("flame").hidden = isTree;
    byId("outline").hidden = !isTree;
    (isTree ? this.#outline : this.#flame).show(scene, zoomed, isBottomUp);
  }
}
