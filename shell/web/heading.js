// What the page is of, its notes, and its theme.
import { endsAtSlice, newSide, oldSide, sum } from "./data.js";
import { byId, element } from "./dom.js";
import { count, counted } from "./format.js";
import { lineMetrics } from "./listing.js";
import { data } from "./texts.js";

const ROUNDING = "A browser rounds figures of more than 15 digits.";
const SIGNS =
  "A figure with ~ is an estimate: the cost of inlined or hidden code was shared out among its contexts. One with ≥ is a lower bound, because of recursion.";

function setTheme(isDark) {
  document.documentElement.className = isDark ? "dark" : "";
  byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
  byId("theme").onclick = () => setTheme(!isDark);
}

export function setUpHeading() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => setTheme(prefersDark.matches);
  setTheme(prefersDark.matches);
  const files = oldSide ? `From ${oldSide.file} to ${newSide.file}` : newSide.file;
  const merged = data.processes ? `, ${counted(data.processes, "processes")} merged` : "";
  document.title = `${data.command} – livegrind`;
  byId("command").textContent = data.command;
  byId("origin").textContent = `${files}${merged}${data.filters ?? ""} · livegrind ${data.version}`;
  byId("to-notes").onclick = () => byId("notes").focus();
  byId("to-help").onclick = () => byId("help").showModal();
  byId("close-help").onclick = () => byId("help").close();
}

export function showNotes({ view, range }) {
  const totals = data.metrics.map((metric) => view.total(metric, range));
  const notes = [
    ...data.notes,
    ...view.notes,
    !totals.every(Number.isSafeInteger) && ROUNDING,
    view.periods.some((period) => period.doubts.some(Boolean)) && SIGNS,
  ].filter(Boolean);
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  byId("to-notes").textContent = `${counted(notes.length, "notes")} on these figures`;
  byId("to-notes").hidden = !notes.length;
}

// As in reports, a share is rounded up.
function shareOf(part, whole) {
  const tenths = (1000 * Math.min(part, whole)) / whole;
  return tenths < 1 ? "under 0.1%" : `${(Math.ceil(tenths) / 10).toFixed(1)}%`;
}

// The exact bounds of a range that ends at a slice, and what is estimated in it.
function describeSlices(range) {
  const { side, from, to } = range;
  const [start, end] = [side.bounds[from], side.bounds[to]];
  if (!endsAtSlice(range) && side !== data.sliced) return [];
  const estimated = (key) => sum(side.periods.slice(from, to).map((each) => each.estimated[key]));
  const share = (key) => shareOf(estimated(key), end.time - start.time);
  const parts = [
    estimated("contexts") && `callers and calls for ${share("contexts")} of it`,
    estimated("lines") && `lines for ${share("lines")}`,
    (estimated("others") || lineMetrics.length > 1) && "in part the figures of --with",
  ].filter(Boolean);
  const doubt = parts.length ? ` Estimated: ${parts.join(", ")}.` : "";
  return `${start.name}..${end.name} is from ${count(start.time)} to ${counted(end.time, "instructions")}.${doubt}`;
}

// They are about what was chosen, so they stand with the controls.
export function showRemarks({ remarks, range, base }) {
  byId("remarks").textContent = remarks.join(" ");
  byId("remarks").hidden = !remarks.length;
  byId("bounds").textContent = [range, base].filter(Boolean).flatMap(describeSlices).join(" ");
  byId("bounds").hidden = !byId("bounds").textContent;
}
