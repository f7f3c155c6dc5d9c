// Wires the page together. A change of the address makes a scene, which the parts then show.
import { choose, chosen, followAddress } from "./address.js";
import { setUpControls, showControls, showSearch } from "./controls.js";
import { showDependences } from "./deps.js";
import { byId, element, quiet } from "./dom.js";
import { showEvents } from "./events.js";
import { showFunction, showFunctions } from "./functions.js";
import { Graph } from "./graph.js";
import { setUpHeading, showNotes, showRemarks } from "./heading.js";
import { focusList, ignoreSecondClicks, setUpShortcuts } from "./keys.js";
import { makeScene, SCENE_KEYS, withFunction, withSearch } from "./scene.js";
import { showSites } from "./sites.js";
import { drawTable } from "./table.js";
import { data, textOf } from "./texts.js";
import { Timeline } from "./timeline.js";

const graph = new Graph();
const timeline = new Timeline();

function showTables() {
  const sections = data.tables.map((table, place) => {
    const title = [element("h2", {}, textOf(table.title)), quiet("over all ranges")];
    const bar = element("div", { className: "bar" }, ...title);
    const body = Object.assign(drawTable(table, `table${place}`), { className: "pane" });
    return element("section", { hidden: !table.rows.length }, bar, body);
  });
  byId("tables").replaceChildren(...sections);
}

// Each part, with the keys of the address that it depends on besides the scene's.
const PARTS = [
  [showRemarks, "function"],
  [showNotes],
  [showControls],
  [showSearch, "search"],
  [(scene) => timeline.show(scene), "function"],
  [showFunctions, "search"],
  [showEvents],
  [showSites, "site", "search"],
  [showDependences, "study"],
  [showTables],
  [(scene) => graph.show(scene), "direction", "as", "zoom", "search"],
  [showFunction, "function"],
];

let figures;
let searched;

function show(changedKeys) {
  const hasChanged = (keys) => !changedKeys || keys.some((key) => changedKeys.includes(key));
  if (hasChanged(SCENE_KEYS)) figures = makeScene();
  if (hasChanged([...SCENE_KEYS, "search"])) searched = withSearch(figures);
  const scene = withFunction(searched);
  for (const [part, ...keys] of PARTS) if (hasChanged([...SCENE_KEYS, ...keys])) part(scene);
}

// One thing at a time; in the field, the search first.
function stepBack() {
  const isInField = document.activeElement === byId("search");
  const key = [isInField && "search", "zoom", "search", "range"].find(
    (each) => each && chosen(each),
  );
  if (key) choose({ [key]: undefined, base: key === "range" ? undefined : chosen("base") });
  else if (isInField) graph.focus();
}

setUpHeading();
setUpControls();
ignoreSecondClicks("#flame, #outline, #periods, #marks, #detail .link");
setUpShortcuts({
  Escape: stepBack,
  "/": () => byId("search").select(),
  "?": () => byId("help").showModal(),
  i: () => byId("inlined").click(),
  n: () => byId("short-names").click(),
  m: () => byId("mine").click(),
  b: () => graph.turn(!graph.isBottomUp),
  t: () => graph.showAsTree(!graph.isTree),
  g: () => graph.focus(),
  f: () => focusList(byId("functions")),
  c: () => focusList(byId(byId("callers").hidden ? "callees" : "callers")),
  s: () => byId("source").focus(),
  a: () => focusList(byId("sites")),
});
followAddress(show);
