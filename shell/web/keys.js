// The keyboard. A list of buttons is one stop for Tab, and the arrows move within it.
import { byId } from "./dom.js";

const PAGE_ROWS = 15;
const STEPS = {
  ArrowUp: -1,
  ArrowLeft: -1,
  ArrowDown: 1,
  ArrowRight: 1,
  PageUp: -PAGE_ROWS,
  PageDown: PAGE_ROWS,
  Home: -Infinity,
  End: Infinity,
};

// The place that such a key leads to, in a list of that length; undefined for any other key.
export function stepFrom(place, key, length) {
  return key in STEPS ? Math.max(Math.min(place + STEPS[key], length - 1), 0) : undefined;
}

function makeStop(list, stop) {
  for (const each of list.querySelectorAll("button")) each.tabIndex = each === stop ? 0 : -1;
}

function moveWithin(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const place = buttons.indexOf(event.target);
  const next = buttons[stepFrom(place, event.key, buttons.length)];
  if (place < 0 || !next || event.altKey) return;
  event.preventDefault();
  makeStop(event.currentTarget, next);
  next.focus();
}

// The stop is the button that had the focus, if the new content has its id; or else the first that
// one of the selectors finds. The focus stays in the list.
export function fillList(list, children, ...selectors) {
  const hadFocus = list !== document.activeElement && list.contains(document.activeElement);
  const focused = hadFocus && document.activeElement.id;
  list.replaceChildren(...children);
  const found = [...selectors, "button"].map((selector) => list.querySelector(selector));
  const stop = (focused && byId(focused)) || found.find(Boolean);
  makeStop(list, stop);
  list.onkeydown = moveWithin;
  if (hadFocus) stop?.focus({ preventScroll: true });
}

export function focusList(list) {
  (list.querySelector('button[tabindex="0"]') ?? list).focus();
}

// By key, what it does. A field keeps the keys that one types, and the list of keys its Esc.
export function setUpShortcuts(actions) {
  addEventListener("keydown", (event) => {
    const isTyped = event.key !== "Escape" && event.target.matches?.("input, select");
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (!Object.hasOwn(actions, event.key) || isTyped || isModified || byId("help").open) return;
    event.preventDefault();
    actions[event.key]();
  });
}

// The first click has put something else under the pointer, which the second must not choose.
export function ignoreSecondClicks(selector) {
  const ignore = (event) =>
    event.detail > 1 && event.target.closest(selector) && event.stopPropagation();
  addEventListener("click", ignore, { capture: true });
}
