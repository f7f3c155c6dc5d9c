// The table of allocation sites, and one site's figures and stack.
import { drawAccesses } from "./access_map.js";
import { choose, chosen } from "./address.js";
import { columnsFor, countCell } from "./cells.js";
import { metricNamed, sum } from "./data.js";
import { byId, element, holding, quiet } from "./dom.js";
import { compared, counted, percent, positionOf } from "./format.js";
import { drawName } from "./names.js";
import { blockMetrics, sitesOf, sumSites } from "./site_sums.js";
import { Table } from "./table.js";
import { data, FORM, textOf } from "./texts.js";

const MAX_STACK_FRAMES = 1000;

const table = new Table(byId("sites"));
const allocated = metricNamed("allocated");
const hasAccesses = Boolean(metricNamed("heap-read"));

// The columns of `accesses` that have no key of their own.
const ALIASES = { D1_misses: "(D1 misses)", LL_misses: "(LL misses)" };
const ACCESSES = "(accesses)";
const TRAFFIC_KEYS = [ACCESSES, "reads", "writes", ...Object.values(ALIASES)];
const keyOf = (metric) => ALIASES[metric.key] ?? metric.key;

// The columns of `accesses`, ranked as there, unless the metric is about the heap's sizes.
function layOut(metric) {
  const isTraffic = metric.name.startsWith("heap-") || (hasAccesses && !metric.isOfBlocks);
  const sort = metric.isOfBlocks ? keyOf(metric) : isTraffic ? ACCESSES : allocated.key;
  const keys = [...TRAFFIC_KEYS, sort, allocated.key, "site_id", "stack"];
  const columns = isTraffic
    ? data.columns.accesses.filter(({ key }) => keys.includes(key))
    : data.columns.heap;
  const extra = { key: sort, heading: metric.name, type: "count" };
  return { sort, columns: columns.some(({ key }) => key === sort) ? columns : [extra, ...columns] };
}

function byColumn(figures) {
  const columns = { reads: figures.reads, writes: figures.writes };
  columns[ACCESSES] = figures.reads + figures.writes;
  for (const metric of blockMetrics) columns[keyOf(metric)] = figures[metric.key];
  return columns;
}

// Each is {site, now, before}, with figures by the key of their column.
function listSites({ view, range, isMatch }, base) {
  const [now, before] = [range, base].map((side) => side && sumSites(view, side).map(byColumn));
  const numberOf = ({ site }) => Number(site.id.match(/\d+/));
  return sitesOf(view)
    .map((site) => ({ site, now: now[site.place], before: before?.[site.place] }))
    .filter((entry) => [entry.now, entry.before ?? {}].flatMap(Object.values).some(Boolean))
    .filter(({ site }) => site.stack.some((frame) => isMatch(frame.shown)))
    .sort((a, b) => b.now[allocated.key] - a.now[allocated.key] || numberOf(a) - numberOf(b));
}

function listStack({ stack, oldStack }) {
  const items = stack.slice(0, MAX_STACK_FRAMES).map((frame, place) => {
    const oldLine = oldStack?.[place].line ?? frame.line;
    const remarks = [
      positionOf(frame),
      oldLine !== frame.line && `was line ${oldLine}`,
      frame.isInlined && "inlined",
      frame.isFolded && "recursion folded above",
    ];
    const parts = [drawName(textOf(frame.shown)), quiet(remarks.filter(Boolean).join(", "))];
    const className = frame.isOwn ? "named own" : "named";
    return element("li", { className, title: textOf(frame.shown, FORM.whole) }, ...parts);
  });
  if (stack.length > items.length)
    items.push(quiet(`and ${counted(stack.length - items.length, "more frames")}`));
  return holding(element("ol", { className: "stack", tabIndex: -1 }), items);
}

function showSite({ site, now, before }, { view, range }, base) {
  const isCompared = (metric) => base && view.total(metric, base) !== undefined;
  const figures = blockMetrics
    .map((metric) => [
      now[keyOf(metric)],
      isCompared(metric) ? before[keyOf(metric)] : undefined,
      metric.title,
    ])
    .filter(([amount, old]) => amount || old)
    .map((each) => compared(...each));
  const oldRange = hasAccesses && isCompared(metricNamed("heap-read")) ? base : undefined;
  byId("site-title").textContent = `Site ${site.id}`;
  byId("site").replaceChildren(
    element("p", {}, figures.join("; ")),
    ...(site.type ? [element("p", { id: "site-type" }, `Type: ${site.type}`)] : []),
    listStack(site),
    ...(hasAccesses ? drawAccesses(site, range, oldRange) : []),
  );
}

// What the sites that the page lacks have of the range.
function describeRest({ view, range, metric }) {
  if (!view.sitesLeftOut) return "";
  const measure = metric.isOfBlocks ? metric : allocated;
  const total = view.total(measure, range);
  const rest = total - sum(sumSites(view, range).map((figures) => figures[measure.key]));
  const share = total ? `, with ${percent(rest, total)} of the ${measure.title}` : "";
  return `less ${counted(view.sitesLeftOut, "smaller sites")}${share}`;
}

export function showSites(scene) {
  const { view, metric } = scene;
  const base = scene.before && scene.base;
  const entries = listSites(scene, base);
  byId("memory").hidden = !entries.length;
  if (!entries.length) return;
  const { sort, columns } = layOut(metric);
  // The old profile may lack an analysis, and then has no figures in its columns.
  const lacks = (name) => base && view.total(metricNamed(name) ?? allocated, base) === undefined;
  const lacksOld = (key) =>
    lacks(key.endsWith("misses)") ? "heap-D1m" : "heap-read") && TRAFFIC_KEYS.includes(key);
  const oldOf = (entry, key) => (lacksOld(key) ? undefined : entry.before?.[key]);
  const size = (entry) => Math.abs(entry.now[sort] - (oldOf(entry, sort) ?? 0));
  const largest = entries.reduce((a, b) => (size(b) > size(a) ? b : a));
  const shown = entries.find(({ site }) => site.id === chosen("site")) ?? largest;
  const rows = entries.map((entry) => {
    const counts = Object.entries(entry.now).map(([key, now]) => [
      key,
      countCell(now, oldOf(entry, key)),
    ]);
    const { id, place, stack } = entry.site;
    return {
      id: place,
      cells: { ...Object.fromEntries(counts), site_id: { value: id }, stack: { value: stack } },
    };
  });
  const onChoose = (place) => choose({ site: sitesOf(view)[place].id });
  table.show(
    {
      columns: columns.flatMap((column) => columnsFor([column], base && !lacksOld(column.key))),
      rows,
    },
    { sort, onChoose, chosenId: shown.site.place },
  );
  byId("other-sites").textContent = describeRest(scene);
  showSite(shown, scene, base);
}
