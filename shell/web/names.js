// Functions' names where room is short. The scopes give way first, and never the own name.
import { element, quiet } from "./dom.js";
import { fileName } from "./format.js";
import { data, FORM, textOf } from "./texts.js";

// A closure, a call operator and a list of type arguments say nothing without what is before them.
const GOES_ON = /^(\{|<|operator\(\))/;
// The signs of an operator or an arrow are no brackets.
const TOKEN = /\boperator(?:<=>|<<?|>>?|->)|->|::|[<([{}\])>]/g;

// Where the name's parts start. Those inside brackets do not count.
function partStarts(name) {
  const starts = [0];
  let depth = 0;
  for (const { 0: token, index } of name.matchAll(TOKEN)) {
    if ("<([{".includes(token)) depth++;
    else if (">)]}".includes(token)) depth--;
    else if (token === "::" && !depth && !GOES_ON.test(name.slice(index + 2))) {
      starts.push(index + 2);
      // A conversion names a type, whose scopes are not the function's.
      if (name.startsWith("operator ", index + 2)) break;
    }
  }
  return starts;
}

export function splitName(name) {
  const cut = Math.max(partStarts(name).at(-1) - 2, 0);
  return { scopes: name.slice(0, cut), own: name.slice(cut) };
}

// A function here is one of a view, or the value of a table's cell.
export const nameOf = ({ shown, place }, form) =>
  textOf(shown, form) + (place ? ` (${place})` : "");

// The longest form that fits; or else the shortest, which starts with the function's own name.
export function nameThatFits(named, fits) {
  const whole = [nameOf(named), nameOf(named, FORM.short)].find(fits);
  if (whole !== undefined) return whole;
  const tight = nameOf(named, FORM.tight);
  const forms = partStarts(tight).map((start) => tight.slice(start));
  return forms.find(fits) ?? forms.at(-1);
}

export function drawName(name) {
  const { scopes, own } = splitName(name);
  const parts = [element("span", { className: "scopes" }, scopes), element("span", {}, own)];
  return element("span", { className: "name" }, ...parts);
}

export const isLibrary = (object) => object.includes(".so");

// The name of a function with no symbol has the object in it, and the program goes without saying.
function objectBeside({ name, object }) {
  const file = fileName(object ?? "");
  return name.startsWith(`${file}+`) || !(isLibrary(file) || data.processes) ? "" : file;
}

export function remarkOn(named) {
  const remarks = [named.inlined && "inlined", named.isSeveral && "several", objectBeside(named)];
  return remarks.filter(Boolean).join(", ");
}

export const drawFunction = (named) => [drawName(nameOf(named)), quiet(remarkOn(named))];
