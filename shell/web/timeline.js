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
import { axis, metricNamed, periodsFor, periodsIn, rangeName, wholeOf } from "./data.js";
import { button, byId, element, styled } from "./dom.js";
import { count, counted, cssShare, percent, roundedBytes } from "./format.js";
import { findFunction, keyOf } from "./function_keys.js";
import { chooseFunction } from "./functions.js";
import { fillList } from "./keys.js";
import { nameOf, nameThatFits } from "./names.js";
import { viewFor } from "./view.js";

const MAX_KEY_CHARACTERS = 36;
const MAX_LABEL_CHARACTERS = 16;

const whole = wholeOf(axis);
const between = (a, b) => ({ side: axis, from: Math.min(a, b), to: Math.max(a, b) + 1 });
const briefName = (named, length) => nameThatFits(named, (name) => name.length <= length);

// Each mark is a button for the range up to the next.
function drawMarks(onChoose) {
  const isShown = (place) => !axis.bounds[place].isSlice || place === 0 || place === whole.to;
  const places = [...axis.bounds.keys()].filter(isShown);
  return places.slice(1).map((to, index) => {
    const range = { side: axis, from: places[index], to };
    const [start, end] = [axis.bounds[range.from], axis.bounds[to]];
    const name = rangeName(range);
    const made = button(
      { title: name, ariaLabel: name, onclick: () => onChoose(range) },
      start.name,
    );
    return placed(made, start.time, end.time);
  });
}

export class Timeline {
  #buttons = periodsIn(whole).map((period) => this.#drawButton(period));
  #pressed = null;
  #scene;
  // The one that has the periods of the axis.
  #view;

  constructor() {
    byId("time").hidden = !curve.length;
    for (const id of ["bands-row", "strip-row", "band-keys"]) byId(id).hidden = whole.to < 2;
    const isRough = axis.periods.some((period) => period.estimated.contexts);
    byId("bands-name").textContent = `what ran${isRough ? ",\npartly estimated" : ""}`;
    byId("heap").prepend(drawCurve());
    byId("heap-scale").textContent = `heap, ${roundedBytes(highest)}`;
    fillList(byId("periods"), this.#buttons);
    fillList(
      byId("marks"),
      drawMarks((range) => this.#toggle(range)),
    );
    byId("periods").onmousemove = (event) => this.#read(event);
    byId("periods").onmouseleave = () => this.#describe();
    addEventListener("pointerup", () => {
      if (this.#pressed !== null) this.#shade(this.#scene.chosenRange);
      this.#pressed = null;
    });
  }

  // A click chooses one period; with Shift, or by dragging, several. Another gives back all.
  #drawButton(period) {
    const [from, to] = axis.bounds.slice(period);
    const name = rangeName(between(period, period));
    const made = button({ ariaLabel: name, className: from.isSlice ? "" : "marked" });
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
      const { from: first, to: end } = this.#scene.chosenRange;
      if (event.shiftKey) chooseRange(between(period < first ? end - 1 : first, period));
      else this.#toggle(between(period, period));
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

  #toggle(range) {
    chooseRange(rangeName(range) === rangeName(this.#scene.chosenRange) ? whole : range);
  }

  #shade({ from, to }) {
    const [start, end] = [from, to].map((place) => axis.bounds[place].time - startTime);
    styled(byId("periods"), {
      "--before": cssShare(start, duration),
      "--after": cssShare(duration - end, duration),
    });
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
    const { chosenRange: range } = this.#scene;
    if (period === undefined) {
      const { time, bytes } = axis.periods[periodsFor(metricNamed("peak-heap"), range)[0]].peak;
      styled(byId("peak"), {
        left: cssShare(time - startTime, duration),
        bottom: cssShare(bytes, highest),
      });
      const hint = whole.to > 1 ? ". Click or drag to choose a range." : "";
      byId("reading").textContent =
        `Peak of ${count(bytes)} B after ${counted(time, "instructions")}${hint}`;
      return;
    }
    const { bands } = activityOf(this.#view);
    const sign = axis.periods[period].estimated.contexts ? "~" : "";
    const shares = bands
      .map(({ named, amounts }) => [briefName(named, MAX_KEY_CHARACTERS), amounts[period]])
      .filter(([, amount]) => amount)
      .sort((a, b) => b[1] - a[1])
      .map(([name, amount]) => `${name} ${sign}${percent(amount, lengthOf(period))}`);
    const length = counted(lengthOf(period), "instructions");
    byId("reading").textContent =
      `${rangeName(between(period, period))}: ${[length, ...shares].join(", ")}`;
  }

  #showBands(view) {
    const activity = activityOf(view);
    const swatch = (band) => element("i", { className: `band-${band}` });
    const keys = activity.bands.map(({ named }, place) => {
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

  #showStrip(named) {
    const twin = findFunction(this.#view, keyOf(named));
    byId("strip").replaceChildren(drawStrip(twin ? activityUnder(this.#view, twin) : []));
    byId("strip-name").textContent = briefName(named, MAX_LABEL_CHARACTERS);
    byId("strip-name").title = nameOf(named);
  }

  show(scene) {
    const [last, lastView] = [this.#scene, this.#view];
    this.#scene = scene;
    if (!curve.length) return;
    this.#view = viewFor(scene.view, axis);
    const isRenamed = scene.hasShortNames !== last?.hasShortNames;
    const isNew = isRenamed || this.#view !== lastView;
    if (isRenamed) byId("occurrences").replaceChildren(...drawEvents());
    if (whole.to > 1 && isNew) this.#showBands(this.#view);
    if (whole.to > 1 && (isNew || scene.function !== last.function))
      this.#showStrip(scene.function);
    this.#shade(scene.chosenRange);
    this.#describe();
  }
}
