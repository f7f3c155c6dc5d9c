// Text from the profile gets into the page only as text nodes and property values.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

export function button(properties, ...children) {
  return element("button", { type: "button", ...properties }, ...children);
}

export function styled(made, style) {
  for (const [property, value] of Object.entries(style)) made.style.setProperty(property, value);
  return made;
}

export const quiet = (text) => element("span", { className: "quiet" }, text);

// Whatever had the focus gets it back, if the new content has its id.
export function refill(container, ...children) {
  const focused = container.contains(document.activeElement) && document.activeElement.id;
  container.replaceChildren(...children);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}
