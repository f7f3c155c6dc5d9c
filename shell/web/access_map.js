// One site's accesses and misses by offset, as pictures and as a table.
import { columnsFor, countCell } from "./cells.js";
import { endsAtSlice, metricNamed, sum } from "./data.js";
import { element, quiet, styled } from "./dom.js";
import { count, counted, percent } from "./format.js";
import { sumMaps } from "./site_sums.js";
import { Table } from "./table.js";

const ROW_CELLS = 64;
const MAX_CELLS = 4 * ROW_CELLS;

// As in `accesses`, several bytes have the accesses of the busiest, and the misses of all.
const busiest = (counts) => counts.reduce((most, each) => Math.max(most, each), 0);
const hasMisses = Boolean(metricNamed("heap-D1m"));
const KINDS = [
  { key: "reads", title: "reads", of: busiest },
  { key: "writes", title: "writes", of: busiest },
  hasMisses && { key: "D1", title: "D1 misses", of: sum },
  hasMisses && { key: "LL", title: "LL misses", of: sum },
].filter(Boolean);

const offsets = new Table(element("div", { id: "offsets" }));

const amountIn = (maps, kind, start, end) => kind.of(maps[kind.key].slice(start, end));

function drawMap(maps, kind, length, cellBytes) {
  const starts = Array.from({ length: Math.ceil(length / cellBytes) }, (_, i) => i * cellBytes);
  const amounts = starts.map((start) => amountIn(maps, kind, start, start + cellBytes));
  const most = busiest(amounts);
  if (!most) return [element("h3", {}, `No ${kind.title} at these offsets.`)];
  const cells = starts.flatMap((start, i) => {
    const where =
      cellBytes > 1 ? `offsets ${start} to ${start + cellBytes - 1}` : `offset ${start}`;
    const bound = cellBytes > 1 && kind.of === busiest && amounts[i] ? "up to " : "";
    const cell = element("i", { title: `${where}: ${bound}${counted(amounts[i], kind.title)}` });
    styled(cell, { "--heat": amounts[i] ? 0.15 + 0.85 * Math.sqrt(amounts[i] / most) : 0 });
    return i % ROW_CELLS ? [cell] : [quiet(count(start)), cell];
  });
  const unit = kind.of === busiest ? "a byte" : "a cell";
  return [
    element("h3", {}, `From 0 to ${counted(most, kind.title)} ${unit}`),
    element("div", { className: `map ${kind.key}` }, ...cells),
  ];
}

// A row for each run of bytes that were read and written as often.
function drawOffsets(now, before) {
  const sides = [now, before].filter(Boolean);
  const length = Math.max(...sides.map((maps) => maps.reads.length));
  const lists = sides.flatMap((maps) => [maps.reads, maps.writes]);
  const isLike = (a, b) => lists.every((list) => (list[a] ?? 0) === (list[b] ?? 0));
  const rows = [];
  for (let start = 0, end = 0; start < length; start = end) {
    while (end < length && isLike(start, end)) end++;
    const cells = { offset: { value: start }, size: { value: end - start } };
    for (const kind of KINDS)
      cells[kind.key] = countCell(...sides.map((maps) => amountIn(maps, kind, start, end)));
    rows.push({ cells });
  }
  const counts = KINDS.map(({ key, title }) => ({ key, heading: title, type: "count" }));
  const columns = [
    { key: "offset", heading: "offset", type: "number" },
    { key: "size", heading: "bytes", type: "count" },
    ...columnsFor(counts, before),
  ];
  offsets.show({ columns, rows }, { sort: before ? "reads" : "offset" });
  return offsets.container;
}

function warnOfRest(maps, { side }, owner) {
  if (!maps?.beyond) return null;
  const share = percent(maps.beyond, maps.beyond + sum(maps.reads) + sum(maps.writes));
  return element(
    "p",
    { className: "warning" },
    `${share} of the bytes that ${owner} accessed (${count(maps.beyond)} B) lay beyond the first `,
    `${counted(side.mappedBytes, "bytes")} of a block, and are not shown by offset. `,
    "A run with --offsets=SIZE records more.",
  );
}

// `base` is a range, if the old figures are to be shown too.
export function drawAccesses(site, range, base) {
  if ([range, base].some((each) => each && endsAtSlice(each)))
    return [element("h3", {}, "Slices keep no counts by offset. A range between marks has them.")];
  if (site.maps === undefined)
    return [
      element("h3", {}, `The page has no room for this site's offsets; see accesses ${site.id}.`),
    ];
  const [now, before] = [sumMaps(site, range), base && sumMaps(site, base)];
  const length = Math.max(now.reads.length, now.D1.length);
  const cellBytes = 2 ** Math.max(Math.ceil(Math.log2(length / MAX_CELLS)), 0);
  const extent = `${base ? "The new accesses" : "Accesses"} by offset, over all these blocks, up to the last byte touched`;
  return [
    warnOfRest(now, range, base ? "the new side" : "were"),
    base && warnOfRest(before, base, "the old side"),
    length &&
      element("p", {}, `${extent}: ${counted(length, "bytes")}, ${count(cellBytes)} to a cell.`),
    ...(length ? KINDS.flatMap((kind) => drawMap(now, kind, length, cellBytes)) : []),
    (length || before?.reads.length) && drawOffsets(now, before),
  ].filter(Boolean);
}
