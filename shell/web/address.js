// All that the user has chosen is in the URL's fragment. So a reload keeps it, Back undoes it, and
// it can be sent. A choice that is the default has no key.

let choices = read();
let listener;

function read() {
  return new URLSearchParams(location.hash.slice(1));
}

export const chosen = (key) => choices.get(key) ?? undefined;

// The listener gets the keys that have changed; or nothing, if any may have.
export function followAddress(onChange) {
  listener = onChange;
  addEventListener("popstate", () => {
    choices = read();
    listener();
  });
  listener();
}

// Undefined and an empty text remove a key. With `amends`, Back undoes this with the last.
export function choose(changes, amends = false) {
  const keys = Object.keys(changes).filter((key) => chosen(key) !== (changes[key] || undefined));
  if (!keys.length) return;
  for (const key of keys)
    if (changes[key]) choices.set(key, changes[key]);
    else choices.delete(key);
  history[amends ? "replaceState" : "pushState"](null, "", `#${choices}`);
  listener(keys);
}
