// Builds elements, and updates the page to match them. Strings only ever become text nodes, so
// users' text is never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) (element.handlers ??= {})[name] = element[name] = value;
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name === "key" ? "data-key" : name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// For a control that can appear under the pointer, between the two halves of a double click.
export const isSecondClick = (event) => event.detail > 1;

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// Gives `element` the children of `wanted`. A child with the same tag and `key` is changed in
// place, so it keeps the focus, the selection, its image and whether it is open.
export function patch(element, wanted) {
  const spare = new Map();
  for (const node of [...element.childNodes].reverse()) {
    spare.get(identity(node))?.push(node) ?? spare.set(identity(node), [node]);
  }
  const children = [...wanted.childNodes].map((node) => {
    const old = spare.get(identity(node))?.pop();
    return old ? update(old, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = element.firstChild;
  for (const node of children) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
}

function update(old, wanted) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return old;
  }
  const chosen = wanted.matches("select, input") ? wanted.value : null;
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = wanted.style.cssText; // the policy forbids the attribute
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of Object.keys({ ...old.handlers, ...wanted.handlers })) old[name] = wanted[name];
  old.handlers = wanted.handlers;
  patch(old, wanted);
  if (chosen !== null && old !== document.activeElement) old.value = chosen;
  return old;
}
