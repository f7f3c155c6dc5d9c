// The choice of a metric, of ranges and of a view; and the search.
import { choose, chosen } from "./address.js";
import { axis, isWhole, oldSide, rangeName } from "./data.js";
import { button, byId, element } from "./dom.js";
import {
  compared,
  count,
  fileName,
  percent,
  relative,
  roundedBytes,
  trend,
  unitFor,
} from "./format.js";
import { fillList } from "./keys.js";
import { AGAINST, usualAgainst } from "./scene.js";
import { data } from "./texts.js";
import { findView } from "./view.js";

const [firstView] = data.views;

// The old file's range follows the new one's, unless it is chosen afterwards.
export function chooseRange(range) {
  const isAgainstFile = (chosen("against") ?? usualAgainst) === "file";
  choose({ range: !isWhole(range) && rangeName(range), base: !isAgainstFile && chosen("base") });
}

function drawTile(metric, { view, range, base, metric: current }) {
  const total = view.total(metric, range);
  const before = base && view.total(metric, base);
  const brief = metric.isBytes ? roundedBytes : count;
  const properties = {
    id: `metric-${metric.name}`,
    title: compared(total, before, metric.title),
    ariaPressed: metric === current,
    onclick: () => choose({ metric: metric.name !== data.metric && metric.name }),
  };
  const change = before !== undefined && [
    element("span", { className: trend(total - before) }, relative(total, before)),
    element("span", { className: "quiet" }, total === before ? "" : `from ${brief(before)}`),
  ];
  return button(
    properties,
    element("b", {}, brief(total)),
    element("span", {}, unitFor(total, metric.title).replace(/\bbytes? /, "")),
    ...(change || []),
  );
}

// Moving one end past the other takes that along. `range` may be undefined.
function showRange(from, to, side, range, onChoose) {
  const options = () => side.bounds.map(({ name }, value) => element("option", { value }, name));
  from.replaceChildren(...options().slice(0, -1));
  to.replaceChildren(...options().slice(1));
  [from.value, to.value] = [range?.from, range?.to];
  const { from: start, to: end } = range ?? { from: 0, to: side.bounds.length - 1 };
  from.onchange = () => onChoose({ side, from: +from.value, to: Math.max(end, +from.value + 1) });
  to.onchange = () => onChoose({ side, from: Math.min(start, to.value - 1), to: +to.value });
}

// `changes` is undefined if the page has no view for the other position.
function showSwitch(id, isOn, changes) {
  Object.assign(byId(id), {
    ariaPressed: isOn,
    disabled: !changes,
    onclick: () => choose(changes),
  });
}

function showSwitches({ view: { isInlined, isMine, isSliced }, hasShortNames }) {
  const inlined = isInlined === firstView.isInlined && (isInlined ? "off" : "on");
  const keep = isMine === firstView.isMine && (isMine ? "all" : "mine");
  const names = hasShortNames === data.shortensNames && (hasShortNames ? "full" : "short");
  showSwitch("inlined", isInlined, findView(!isInlined, isMine, isSliced) && { inlined });
  showSwitch("mine", isMine, findView(isInlined, !isMine, isSliced) && { keep });
  showSwitch("short-names", hasShortNames, { names });
  document.body.classList.toggle("full-names", !hasShortNames);
}

export function showControls(scene) {
  const { chosenRange: range, chosenBase: base, baseSide, against } = scene;
  showRange(byId("from"), byId("to"), axis, range, chooseRange);
  byId("against").value = against;
  byId("base-range").hidden = !baseSide || baseSide.bounds.length + axis.bounds.length < 5;
  const chooseBase = (other) => choose({ base: rangeName(other) });
  if (baseSide) showRange(byId("base-from"), byId("base-to"), baseSide, base, chooseBase);
  showSwitches(scene);
  const tiles = data.metrics.map((metric) => drawTile(metric, scene));
  fillList(byId("metrics"), tiles, '[aria-pressed="true"]');
}

export function showSearch({ view, matches, metric, now, before }) {
  if (byId("search").value !== (chosen("search") ?? ""))
    byId("search").value = chosen("search") ?? "";
  if (!matches) return byId("matched").replaceChildren();
  const isInside = view.tree.framesUnder((label) => matches[label]);
  const inside = ({ own }) =>
    own.reduce((total, amount, frame) => total + amount * isInside[frame], 0);
  const [amount, old] = [inside(now), before && inside(before)];
  const share = before ? "" : ` (${percent(amount, now.total || 1)})`;
  byId("matched").textContent = `Under the matches: ${compared(amount, old, metric.title)}${share}`;
}

export function setUpControls() {
  const titles = { nothing: "nothing", file: fileName(oldSide?.file ?? ""), range: "a range" };
  for (const value of Object.values(AGAINST).filter(Boolean))
    byId("against").append(element("option", { value }, titles[value]));
  byId("against").parentNode.hidden = byId("against").length < 2;
  byId("range").hidden = axis.bounds.length < 3;
  byId("against").onchange = ({ target: { value } }) =>
    choose({ against: value !== usualAgainst && value, base: undefined });
  // Back undoes a whole search, and not each letter of it.
  byId("search").oninput = ({ target: { value } }) =>
    choose({ search: value }, Boolean(value && chosen("search")));
  // What sticks below the controls must know their height, which changes as they wrap.
  new ResizeObserver(() =>
    document.documentElement.style.setProperty("--controls", `${byId("controls").offsetHeight}px`),
  ).observe(byId("controls"));
}
