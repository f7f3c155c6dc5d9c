// How the address names a function. A key holds in every view, and in a later export too.
import { splitName } from "./names.js";
import { entryIn, FORM, textOf } from "./texts.js";

const MAX_LEGIBLE_CHARACTERS = 40;

// FNV-1a.
export function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

export function keyOf(named) {
  named.key ??= hashOf([named.signature, named.object, named.place].join("\n")).toString(36);
  return named.key;
}

// With the function's own name in front, for whoever reads the link.
export function legibleKeyOf(named) {
  const { own } = splitName(textOf(named.shown, FORM.tight));
  return `${own.match(/\w+/)?.[0].slice(0, MAX_LEGIBLE_CHARACTERS) ?? ""}~${keyOf(named)}`;
}

const indexes = new Map();

// It takes a name too, as one would type it.
export function findFunction(view, key) {
  const index = entryIn(indexes, view, () => new Map(view.functions.map((f) => [keyOf(f), f])));
  const isNamed = ({ name, shown }) => name === key || textOf(shown, FORM.short) === key;
  return index.get(key.slice(key.lastIndexOf("~") + 1)) ?? view.functions.find(isNamed);
}
