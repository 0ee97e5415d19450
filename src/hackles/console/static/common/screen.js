// Draws the view whenever anything has changed, and keeps the user's place in it.

import { h, patch } from "./dom.js";

const root = document.getElementById("console");
let view = () => null;

export function mount(given) {
  view = given;
  draw();
}

export function draw() {
  const around = [];
  for (let node = document.activeElement; root.contains(node); node = node.parentElement) around.push(node);
  patch(root, h("div", {}, view()));
  if (around.length && !root.contains(document.activeElement)) {
    around.find((node) => node.isConnected && node.hasAttribute("tabindex"))?.focus({ preventScroll: true });
  }
}

// For a change that the user did not ask for: what they point at, or are on, stays where it is.
export function drawSteadily() {
  const held = [...root.querySelectorAll("main :hover")].at(-1) ?? root.querySelector("main :focus");
  const top = held?.getBoundingClientRect().top;
  draw();
  if (held?.isConnected && top >= 0 && top < innerHeight) scrollBy(0, held.getBoundingClientRect().top - top);
}

// Makes an event handler that changes something, and then draws.
export const changing = (change) => (event) => {
  change(event);
  draw();
};

export function goTo(element, block = "nearest") {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block });
}
