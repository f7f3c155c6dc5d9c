// The table of events, with the columns of `events`.
//
// A view has `events`, each {name, isPartial}; and for each period, packed:
// eventAmounts  place in `events`, place in `metrics`, amount
// eventLengths  place in `events`, begun, ended, and of those the sum, least and most instructions
// eventBuckets  place in `events`, the first and last length of a bucket, and how many it has
import { columnsFor, countCell } from "./cells.js";
import { metricNamed, periodsFor, periodsIn, sum } from "./data.js";
import { byId } from "./dom.js";
import { Table } from "./table.js";
import { data, rowsAt, textOf } from "./texts.js";

const PERCENTS = [50, 90, 99];

const table = new Table(byId("events"));

function sumLengths(view, range) {
  const sums = view.events.map(() => ({ begun: 0, ended: 0, total: 0, min: Infinity, max: 0 }));
  for (const period of periodsIn(range))
    for (const [event, begun, ended, total, min, max] of rowsAt(
      view.periods[period].eventLengths,
      6,
    )) {
      const all = sums[event];
      all.begun += begun;
      all.ended += ended;
      all.total += total;
      all.min = ended ? Math.min(all.min, min) : all.min;
      all.max = Math.max(all.max, max);
    }
  return sums;
}

// For each event, pairs of a bucket's middle and a count, in order.
function listBuckets(view, range) {
  const lists = view.events.map(() => []);
  for (const period of periodsIn(range))
    for (const [event, first, last, count] of rowsAt(view.periods[period].eventBuckets, 4))
      lists[event].push([first + Math.floor((last - first + 1) / 2), count]);
  return lists.map((list) => list.sort(([a], [b]) => a - b));
}

// The twin of event_lengths_percentile, in shell/query/event_lengths.c.
function percentile({ ended, min, max }, buckets, percent) {
  const rank = Math.ceil((ended * percent) / 100);
  if (rank === ended) return max;
  let passed = 0;
  for (const [middle, count] of buckets) {
    passed += count;
    if (passed >= rank) return rank === 1 ? min : Math.min(Math.max(middle, min), max);
  }
}

// A length is undefined if it was not recorded.
function lengthsOf(lengths, buckets) {
  const { ended, total, min, max } = lengths;
  const isComplete = sum(buckets.map(([, count]) => count)) === ended;
  const percentiles = PERCENTS.map((percent) => [
    `p${percent}`,
    isComplete ? percentile(lengths, buckets, percent) : undefined,
  ]);
  return { mean: Math.round(total / ended), min, max, ...Object.fromEntries(percentiles) };
}

// For each event, its figures by the key of their column.
function sumEvents(view, range, metrics) {
  const buckets = listBuckets(view, range);
  const events = sumLengths(view, range).map((lengths, event) => ({
    count: lengths.begun,
    ...(lengths.begun > lengths.ended && { "(open)": lengths.begun - lengths.ended }),
    ...(lengths.ended && lengthsOf(lengths, buckets[event])),
    ...Object.fromEntries(metrics.map(({ key }) => [key, 0])),
  }));
  for (const metric of metrics)
    for (const period of periodsFor(metric, range))
      for (const [event, place, amount] of rowsAt(view.periods[period].eventAmounts, 3))
        if (data.metrics[place] === metric) events[event][metric.key] += amount;
  return events;
}

export function showEvents({ view, range, base, before, metric }) {
  const metrics = [...new Set([metricNamed("instructions"), metricNamed("allocated"), metric])];
  const [news, olds] = [range, before && base].map(
    (side) => side && sumEvents(view, side, metrics),
  );
  const rows = view.events.flatMap(({ name, isPartial }, event) => {
    const [now, old] = [news[event], olds?.[event]];
    if (![now, old ?? {}].flatMap(Object.values).some(Boolean)) return [];
    const cells = { name: { value: textOf(name) + (isPartial ? " (partial)" : "") } };
    const isUnknown = (key) =>
      [now, old ?? {}].some((side) => key in side && side[key] === undefined);
    for (const key of Object.keys({ ...now, ...old }))
      if (!isUnknown(key)) cells[key] = countCell(now[key] ?? 0, old && (old[key] ?? 0));
    return [{ cells }];
  });
  const declared = data.columns.events;
  const extra = { key: metric.key, heading: metric.name, type: "count" };
  const columns = declared.some(({ key }) => key === metric.key)
    ? declared
    : declared.toSpliced(-1, 0, extra);
  const total = view.total(metrics[0], range);
  byId("event-section").hidden = !rows.length;
  table.show({ columns: columnsFor(columns, before, true), rows, total }, { sort: metric.key });
}
