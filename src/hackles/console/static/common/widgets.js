// Small parts that many pages use.

import { h } from "./dom.js";
import { duration, when } from "./format.js";
import { isLive, now } from "./site.js";

export const kbd = (key) => h("kbd", { "aria-hidden": "true" }, key.toUpperCase());

// One that is `off` can still hold the focus, which a disabled button would lose.
export const button = (text, onclick, { shortcut, off, pressed, ...more } = {}) =>
  h("button", {
    key: shortcut, onclick: !off && onclick, "aria-disabled": Boolean(off) && "true",
    "aria-pressed": pressed?.toString(), "aria-keyshortcuts": shortcut, ...more,
  }, text, shortcut && kbd(shortcut));

export const outside = (href, text) =>
  href && h("a", { href, target: "_blank", rel: "noreferrer", class: "link outside" }, text);

export const tag = (text, kind = "") => h("span", { class: `tag ${kind}` }, text);

export const note = (...text) => h("p", { class: "muted" }, text);

export const empty = (title, ...content) =>
  h("div", { key: "empty", class: "card empty" }, h("h2", {}, title), content);

export const card = (title, extra, ...content) =>
  h("section", { key: title, class: "card" }, h("div", { class: "card-head" }, h("h2", {}, title), extra), content);

export const stat = (value, name) => h("div", { class: "stat" }, h("b", {}, String(value)), name);

export const meter = (name, fill, text, kind = "") =>
  h("div", { class: "meter" }, h("bdi", {}, name), h("i", { class: kind, "--fill": fill ?? 0 }), h("span", {}, text));

// `columns` are [heading, a function from a row to its cell].
export const table = (label, columns, rows, attributes = () => ({})) =>
  h("div", { class: "scroll", role: "group", "aria-label": label, tabindex: 0 }, h("table", {},
    h("thead", {}, h("tr", {}, columns.map(([heading]) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, rows.map((row) => h("tr", attributes(row), columns.map(([, cell]) => h("td", {}, cell(row))))))));

// What stands in for a query's answer until there is one.
export const placeholder = ({ error }) =>
  h("p", { key: "placeholder", class: "placeholder muted" },
    !error ? "Loading…" : error.refused ? error.message : "This could not be loaded. Trying again…");

function age(seconds) {
  const passed = now() - seconds;
  return `${duration(passed < 60 ? passed : passed - (passed % 60))} ago`;
}

// It keeps counting, even while no answer comes. A replayed store has no "ago".
export const ago = (seconds) => (!isLive() ? when(seconds)
  : h("time", { "data-since": seconds, title: when(seconds, "full") }, age(seconds)));

setInterval(() => {
  for (const time of document.querySelectorAll("[data-since]")) time.firstChild.data = age(time.dataset.since);
}, 1000);
