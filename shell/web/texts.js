// What shell/export/html/ wrote, and its pool of texts, which the rest refers to by place.
// An entry is a string; or for one with functions' names in it, the places of its three forms.

export const data = JSON.parse(document.getElementById("data").textContent);

export const FORM = { whole: 0, short: 1, tight: 2 };
let usualForm = FORM.short;

export function useShortNames(areShort) {
  usualForm = areShort ? FORM.short : FORM.whole;
}

// What is no place is text already.
export function textOf(place, form = usualForm) {
  const entry = typeof place === "number" ? data.texts[place] : place;
  return `${(Array.isArray(entry) ? data.texts[entry[form]] : entry) ?? ""}`;
}

// As shell/export/html/texts.c writes them.
const BASE = 31;
const LEADING_ZERO = "=".charCodeAt(0);
const FINAL_ZERO = "]".charCodeAt(0);

function unpack(text) {
  let length = 0;
  for (let i = 0; i < text.length; i++) length += text.charCodeAt(i) >= FINAL_ZERO;
  const numbers = new Float64Array(length);
  for (let i = 0, next = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const isFinal = code >= FINAL_ZERO;
    numbers[next] = numbers[next] * BASE + (code - (isFinal ? FINAL_ZERO : LEADING_ZERO));
    next += isFinal;
  }
  return numbers;
}

export function entryIn(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

const unpacked = new Map();
export const numbersAt = (place) => entryIn(unpacked, place, () => unpack(data.texts[place]));

// For a list that is short, or read once.
export function rowsAt(place, width) {
  const numbers = numbersAt(place);
  return Array.from({ length: numbers.length / width }, (_, row) =>
    numbers.subarray(row * width, (row + 1) * width),
  );
}
