// The heap's curve with marks and events. Each period is a button that chooses it as the range.
import { data, peakPeriod, periodCount, periodsIn } from "./data.js";
import { button, byId, element, styled } from "./dom.js";
import { count, cssShare, roundedBytes } from "./format.js";

const MAX_EVENT_ROWS = 8;
const startTime = data.marks[0].time;
const duration = data.marks[periodCount].time - startTime;
const highest = data.curve.reduce((most, [, bytes]) => Math.max(most, bytes), 1);

function placed(made, start, end) {
  const left = cssShare(start - startTime, duration);
  return styled(made, { left, width: cssShare(end - start, duration) });
}

function drawCurve() {
  const [picture, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  const steps = data.curve.map(
    ([time, bytes]) =>
      `H${(1000 * (time - startTime)) / (duration || 1)}V${100 - (100 * bytes) / highest}`,
  );
  path.setAttribute("d", `M0,100${steps.join("")}V100Z`);
  picture.setAttribute("viewBox", "0 0 1000 100");
  picture.setAttribute("preserveAspectRatio", "none");
  picture.append(path);
  return picture;
}

function drawEvents() {
  const rows = new Map();
  for (const [event, start, end] of data.occurrences) {
    const name = data.events[event];
    const key = rows.has(event) || rows.size < MAX_EVENT_ROWS - 1 ? event : -1;
    if (!rows.has(key)) {
      const label = element("span", {}, key < 0 ? "other events" : name);
      rows.set(key, element("div", { className: "event" }, label, element("div")));
    }
    const title = `${name}: from ${count(start)} to ${count(end)} instructions`;
    rows.get(key).lastChild.append(placed(element("i", { title }), start, end));
  }
  return rows.values();
}

export class Timeline {
  #periods;
  #peak = element("i", { className: "peak" });
  #range;

  constructor(onRange) {
    // A click chooses one period; with Shift, or by dragging, several. Another gives back all.
    let pressed = null;
    const choose = (a, b) => onRange([Math.min(a, b), Math.max(a, b) + 1]);
    this.#periods = periodsIn([0, periodCount]).map((period) => {
      const [from, to] = [data.marks[period], data.marks[period + 1]];
      const title = `${from.name}..${to.name}`;
      const made = button({ title, ariaLabel: title }, element("span", {}, from.name));
      made.onpointerdown = () => {
        pressed = period;
      };
      made.onpointerup = () => {
        if (pressed !== null && pressed !== period) choose(pressed, period);
        pressed = null;
      };
      made.onclick = (event) => {
        const [first, end] = this.#range;
        if (event.shiftKey) choose(period < first ? end - 1 : first, period);
        else if (first === period && end === period + 1) onRange([0, periodCount]);
        else choose(period, period);
      };
      return placed(made, from.time, to.time);
    });
    const chart = element("div", { className: "chart" }, drawCurve(), ...this.#periods, this.#peak);
    chart.onmousemove = (event) => {
      const { left, width } = chart.getBoundingClientRect();
      const time = startTime + (duration * (event.clientX - left)) / width;
      const [at, bytes] = data.curve.findLast((point) => point[0] <= time) ?? data.curve[0];
      byId("reading").textContent = `${count(bytes)} B after ${count(at)} instructions`;
    };
    chart.onmouseleave = () => this.show(this.#range);
    const scale = element("span", {}, roundedBytes(highest));
    byId("timeline").append(element("div", {}, scale, chart), ...drawEvents());
    byId("time").hidden = !data.curve.length;
  }

  show(range) {
    this.#range = range;
    for (const [period, made] of this.#periods.entries())
      made.ariaPressed = period >= range[0] && period < range[1];
    const { time, bytes } = data.peaks[peakPeriod(range)];
    styled(this.#peak, {
      left: cssShare(time - startTime, duration),
      bottom: cssShare(bytes, highest),
    });
    const hint = periodCount > 1 ? ". Click or drag to choose a range between marks." : "";
    byId("reading").textContent =
      `Peak of ${count(bytes)} B after ${count(time)} instructions${hint}`;
  }
}
