// The pictures of the timeline, whose axis is the instructions run.
import { axis, sum } from "./data.js";
import { element, styled, svgElement } from "./dom.js";
import { count, counted, cssShare } from "./format.js";
import { data, rowsAt, textOf } from "./texts.js";

const MAX_EVENT_ROWS = 6;
const { bounds } = axis;

export const startTime = bounds[0].time;
export const duration = bounds.at(-1).time - startTime;
export const curve = rowsAt(data.curve, 2);
export const highest = curve.reduce((most, [, bytes]) => Math.max(most, bytes), 1);
export const lengthOf = (period) => bounds[period + 1].time - bounds[period].time;

export function placed(made, start, end) {
  const left = cssShare(start - startTime, duration);
  return styled(made, { left, width: cssShare(end - start, duration) });
}

// The area below steps, which are pairs of a time and a height from 0 to 1.
function drawArea(steps, className) {
  const path = steps.map(
    ([time, height]) => `H${(1000 * (time - startTime)) / (duration || 1)}V${100 - 100 * height}`,
  );
  return svgElement("path", { d: `M0,100${path.join("")}H1000V100Z`, class: className });
}

const drawPicture = (...areas) =>
  svgElement("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none" }, ...areas);

export function drawCurve() {
  return drawPicture(
    drawArea(
      curve.map(([time, bytes]) => [time, bytes / highest]),
      "curve",
    ),
  );
}

// `amounts` is by period.
function drawShares(amounts, className) {
  const steps = [...amounts].map((amount, period) => [
    bounds[period].time,
    amount / (lengthOf(period) || 1),
  ]);
  return drawArea(steps, className);
}

export const drawStrip = (amounts) => drawPicture(drawShares(amounts, "strip"));

// As activityOf gives them. The rest is on top, and each band is drawn over the one above it.
export function drawBands({ totals, bands }) {
  const areas = bands.map((_, place) => {
    const heightIn = (period) =>
      sum(bands.slice(0, place + 1).map(({ amounts }) => amounts[period]));
    return drawShares(
      totals.map((_, period) => heightIn(period)),
      `band-${place + 1}`,
    );
  });
  return drawPicture(drawShares(totals, "band-0"), ...areas.reverse());
}

export function drawEvents() {
  const rows = new Map();
  for (const [event, start, end] of rowsAt(data.occurrences, 3)) {
    const name = textOf(event);
    const key = rows.has(event) || rows.size < MAX_EVENT_ROWS - 1 ? event : -1;
    if (!rows.has(key)) {
      const label = element(
        "span",
        { title: key < 0 ? "" : name },
        key < 0 ? "other events" : name,
      );
      rows.set(key, element("div", { className: "event" }, label, element("div")));
    }
    const title = `${name}: from ${count(start)} to ${counted(end, "instructions")}`;
    rows.get(key).lastChild.append(placed(element("i", { title }), start, end));
  }
  return [...rows.values()];
}
