// Text from the profile gets into the page only as text nodes and property values.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

export function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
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

// For lists that are too long to be a call's arguments.
export function holding(made, children) {
  for (const child of children) made.append(child);
  return made;
}
