// Questions that must be answered before anything else.

import { h, isSecondClick } from "./dom.js";

// Gives the form if the user agreed.
export async function ask(question, about, agreement, field) {
  const form = h("form", { method: "dialog", onclick: (event) => !isSecondClick(event) },
    h("h2", { id: "question" }, question), h("p", { class: "muted" }, about), field,
    h("div", { class: "buttons" },
      h("button", { class: "primary", value: "agreed" }, agreement),
      h("button", { formnovalidate: true, autofocus: !field }, "Cancel")));
  const dialog = document.body.appendChild(h("dialog", { "aria-labelledby": "question" }, form));
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed));
  dialog.remove();
  return dialog.returnValue === "agreed" && form;
}

export async function askName() {
  const field = h("input", {
    "aria-label": "Your name", value: localStorage.who, maxlength: 40, required: true,
    pattern: ".*\\S.*", autocomplete: "nickname",
  });
  const about = "It is shown beside what you do here. This browser remembers it.";
  if (!await ask("What does your team call you?", about, "Continue", field)) return "";
  return (localStorage.who = field.value.trim().replace(/\s+/g, " "));
}
