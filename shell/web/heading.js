// What the page is of, its notes, and its theme.
import { newSide, oldSide, wholeOf } from "./data.js";
import { byId, element } from "./dom.js";
import { counted } from "./format.js";
import { data } from "./texts.js";

const ROUNDING = "A browser rounds figures of more than 15 digits.";
const SIGNS =
  "A figure with ~ is an estimate: the cost of inlined or hidden code was shared out among its contexts. One with ≥ is a lower bound, because of recursion. The others are exact.";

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

export function showNotes({ view }) {
  const totals = data.metrics.map((metric) => view.total(metric, wholeOf(newSide)));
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

// They are about what was chosen, so they stand with the controls.
export function showRemarks({ remarks }) {
  byId("remarks").textContent = remarks.join(" ");
  byId("remarks").hidden = !remarks.length;
}
