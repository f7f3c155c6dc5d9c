// What ran when, and the heap's curve. Each period is a button that chooses it as the range.
import { activityOf, activityUnder } from "./activity.js";
import {
  curve,
  drawBands,
  drawCurve,
  drawEvents,
  drawStrip,
  duration,
  highest,
  lengthOf,
  placed,
  startTime,
} from "./charts.js";
import { chooseRange } from "./controls.js";
import { metricNamed, newSide, periodsFor, periodsIn, rangeName, wholeOf } from "./data.js";
import { button, byId, element, styled } from "./dom.js";
import { count, counted, cssShare, percent, roundedBytes } from "./format.js";
import { chooseFunction } from "./functions.js";
import { fillList } from "./keys.js";
import { nameOf, nameThatFits } from "./names.js";
import { data } from "./texts.js";

const MAX_KEY_CHARACTERS = 36;
const MAX_LABEL_CHARACTERS = 16;

const whole = wholeOf(newSide);
const between = (a, b) => ({ side: newSide, from: Math.min(a, b), to: Math.max(a, b) + 1 });
const briefName = (named, length) => nameThatFits(named, (name) => name.length <= length);

export class Timeline {
  #buttons = periodsIn(whole).map((period) => this.#drawButton(period));
  #pressed = null;
  #scene;

  constructor() {
    byId("time").hidden = !curve.length;
    for (const id of ["bands-row", "strip-row", "band-keys"]) byId(id).hidden = whole.to < 2;
    byId("heap").prepend(drawCurve());
    byId("heap-scale").textContent = `heap, ${roundedBytes(highest)}`;
    fillList(byId("periods"), this.#buttons);
    byId("periods").onmousemove = (event) => this.#read(event);
    byId("periods").onmouseleave = () => this.#describe();
    addEventListener("pointerup", () => {
      if (this.#pressed !== null) this.#shade(this.#scene.range);
      this.#pressed = null;
    });
  }

  // A click chooses one period; with Shift, or by dragging, several. Another gives back all.
  #drawButton(period) {
    const [from, to] = newSide.bounds.slice(period);
    const name = rangeName(between(period, period));
    const made = button({ ariaLabel: name, className: from.isSlice ? "" : "marked" });
    const next = newSide.bounds.slice(period + 1).find((bound) => !bound.isSlice) ?? to;
    if (!from.isSlice)
      byId("marks").append(
        placed(element("span", { title: from.name }, from.name), from.time, next.time),
      );
    made.onpointerdown = (event) => {
      made.releasePointerCapture(event.pointerId);
      this.#pressed = period;
    };
    made.onpointerenter = () =>
      this.#pressed !== null && this.#shade(between(this.#pressed, period));
    made.onpointerup = () => {
      if (this.#pressed !== null && this.#pressed !== period)
        chooseRange(between(this.#pressed, period));
    };
    made.onclick = (event) => {
      const { from: first, to: end } = this.#scene.range;
      if (event.shiftKey) chooseRange(between(period < first ? end - 1 : first, period));
      else chooseRange(first === period && end === period + 1 ? whole : between(period, period));
    };
    // Not every browser tells a click that Shift was held with Enter.
    made.onkeydown = (event) => {
      if (event.key !== "Enter" || !event.shiftKey) return;
      event.preventDefault();
      made.onclick(event);
    };
    made.onfocus = () => this.#describe(period);
    made.onblur = () => this.#describe();
    return placed(made, from.time, to.time);
  }

  #shade({ from, to }) {
    for (const [period, made] of this.#buttons.entries())
      made.ariaPressed = period >= from && period < to;
  }

  #read(event) {
    const { left, width } = byId("periods").getBoundingClientRect();
    const time = startTime + (duration * (event.clientX - left)) / width;
    const [at, bytes] = curve.findLast((point) => point[0] <= time) ?? curve[0];
    const period = this.#buttons.indexOf(event.target);
    if (period >= 0 && whole.to > 1 && event.clientY < byId("heap").getBoundingClientRect().top)
      this.#describe(period);
    else byId("reading").textContent = `${count(bytes)} B after ${counted(at, "instructions")}`;
  }

  // What ran in a period; with none, the range's peak.
  #describe(period) {
    const { view, range } = this.#scene;
    if (period === undefined) {
      const { time, bytes } = data.periods[periodsFor(metricNamed("peak-heap"), range)[0]].peak;
      styled(byId("peak"), {
        left: cssShare(time - startTime, duration),
        bottom: cssShare(bytes, highest),
      });
      const hint = whole.to > 1 ? ". Click or drag to choose a range." : "";
      byId("reading").textContent =
        `Peak of ${count(bytes)} B after ${counted(time, "instructions")}${hint}`;
      return;
    }
    const { functions, amounts } = activityOf(view);
    const shares = functions
      .map((named, place) => [briefName(named, MAX_KEY_CHARACTERS), amounts[period][place + 1]])
      .filter(([, amount]) => amount)
      .sort((a, b) => b[1] - a[1])
      .map(([name, amount]) => `${name} ${percent(amount, lengthOf(period))}`);
    const length = counted(lengthOf(period), "instructions");
    byId("reading").textContent =
      `${rangeName(between(period, period))}: ${[length, ...shares].join(", ")}`;
  }

  #showBands(view) {
    const activity = activityOf(view);
    const swatch = (band) => element("i", { className: `band-${band}` });
    const keys = activity.functions.map((named, place) => {
      const properties = {
        id: `band-${place}`,
        title: named.signature,
        onclick: () => chooseFunction(named),
      };
      return button(properties, swatch(place + 1), briefName(named, MAX_KEY_CHARACTERS));
    });
    byId("bands").replaceChildren(drawBands(activity));
    fillList(byId("band-keys"), [...keys, element("span", {}, swatch(0), "the rest")]);
  }

  show(scene) {
    const last = this.#scene;
    this.#scene = scene;
    if (!curve.length) return;
    const isRenamed = scene.hasShortNames !== last?.hasShortNames;
    if (isRenamed) byId("occurrences").replaceChildren(...drawEvents());
    if (whole.to > 1 && (isRenamed || scene.view !== last.view)) this.#showBands(scene.view);
    if (whole.to > 1 && scene.function !== last?.function) {
      byId("strip").replaceChildren(drawStrip(activityUnder(scene.view, scene.function)));
      byId("strip-name").textContent = briefName(scene.function, MAX_LABEL_CHARACTERS);
      byId("strip-name").title = nameOf(scene.function);
    }
    this.#shade(scene.range);
    this.#describe();
  }
}
