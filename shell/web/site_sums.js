// A view's allocation sites, and their figures in a range.
//
// A site is {sides, maps, type}. Each side, if the site ran there, is {id, stack}; a stack is
// packed: name, file, line, flags. A period's `sites` are packed too, with each site's COLUMNS.
// `maps` has two parts for each period, of accesses and of misses. A part is the bytes accessed
// beyond the offsets that were recorded, a number of runs, and each run's length and two counts.
import { periodsFor, periodsIn, sum } from "./data.js";
import { data, entryIn, numbersAt, rowsAt, textOf } from "./texts.js";

// As shell/export/html/sites.c writes them.
const FLAG = { inlined: 1, own: 2, folded: 4 };
export const blockMetrics = data.metrics.filter((metric) => metric.isOfBlocks);
const COLUMNS = [...blockMetrics, { key: "reads", span: "sum" }, { key: "writes", span: "sum" }];

function stackAt(place) {
  return rowsAt(place, 4).map(([shown, file, line, flags]) => ({
    shown,
    file: textOf(file),
    line,
    isInlined: flags & FLAG.inlined,
    isOwn: flags & FLAG.own,
    isFolded: flags & FLAG.folded,
  }));
}

const read = new Map();

// Each is {place, id, stack, oldStack, maps, type}. One that only the old profile has is named by
// that.
export function sitesOf(view) {
  return entryIn(read, view, () =>
    view.sites.map(({ sides: [now, old], maps, type }, place) => ({
      place,
      id: now?.id ?? `old ${old.id}`,
      stack: stackAt((now ?? old).stack),
      oldStack: old ? stackAt(old.stack) : undefined,
      maps,
      type: type === undefined ? undefined : textOf(type),
    })),
  );
}

// For each site, its figures by key.
export function sumSites(view, range) {
  const figures = view.sites.map(() => ({}));
  for (const [column, metric] of COLUMNS.entries()) {
    const lists = periodsFor(metric, range).map((period) => numbersAt(view.periods[period].sites));
    for (const [site, ofSite] of figures.entries())
      ofSite[metric.key] = sum(lists.map((list) => list[site * COLUMNS.length + column]));
  }
  return figures;
}

function addRuns(runs, firsts, seconds) {
  for (let i = 0, offset = 0; i < runs.length; i += 3)
    for (const end = offset + runs[i]; offset < end; offset++) {
      firsts[offset] = (firsts[offset] ?? 0) + runs[i + 1];
      seconds[offset] = (seconds[offset] ?? 0) + runs[i + 2];
    }
}

// Counts by offset, up to the last byte that was touched; and `beyond`, in bytes.
export function sumMaps(site, range) {
  const maps = { reads: [], writes: [], D1: [], LL: [], beyond: 0 };
  const numbers = numbersAt(site.maps);
  const periods = periodsIn(range);
  for (let i = 0, part = 0; i < numbers.length; i += 2 + 3 * numbers[i + 1], part++) {
    if (!periods.includes(part >> 1)) continue;
    const runs = numbers.subarray(i + 2, i + 2 + 3 * numbers[i + 1]);
    if (part % 2) addRuns(runs, maps.D1, maps.LL);
    else {
      addRuns(runs, maps.reads, maps.writes);
      maps.beyond += numbers[i];
    }
  }
  return maps;
}
