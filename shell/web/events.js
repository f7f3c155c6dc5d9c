// The table of events, with the columns of `events`.
//
// A view has `events`, each {name, isPartial}; and for each period, packed:
// eventAmounts  place in `events`, place in `metrics`, amount
// eventLengths  place in `events`, begun, ended, and of those the sum, least and most instructions
import { columnsFor, countCell } from "./cells.js";
import { metricNamed, periodsFor, periodsIn } from "./data.js";
import { byId } from "./dom.js";
import { Table } from "./table.js";
import { data, rowsAt, textOf } from "./texts.js";

const table = new Table(byId("events"));

function sumLengths(view, range) {
  const sums = view.events.map(() => ({ begun: 0, ended: 0, total: 0, min: Infinity, max: 0 }));
  for (const period of periodsIn(range))
    for (const [event, begun, ended, total, min, max] of rowsAt(
      view.periods[period].eventLengths,
      6,
    )) {
      const sum = sums[event];
      sum.begun += begun;
      sum.ended += ended;
      sum.total += total;
      sum.min = ended ? Math.min(sum.min, min) : sum.min;
      sum.max = Math.max(sum.max, max);
    }
  return sums;
}

// For each event, its figures by the key of their column.
function sumEvents(view, range, metrics) {
  const events = sumLengths(view, range).map(({ begun, ended, total, min, max }) => ({
    count: begun,
    ...(begun > ended && { "(open)": begun - ended }),
    ...(ended && { mean: Math.round(total / ended), min, max }),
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
    for (const key of Object.keys({ ...now, ...old }))
      cells[key] = countCell(now[key] ?? 0, old && (old[key] ?? 0));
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
