// The filters. They live in the address, and go along from page to page.

import { refreshMoved, withQuery } from "./api.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { draw } from "./screen.js";
import { overview } from "./site.js";
import { button } from "./widgets.js";

const SPANS = new Map([[1, "Last hour"], [3, "Last 3 hours"], [24, "Last day"], [168, "Last week"],
  [720, "Last 30 days"], [8760, "Last year"]]);
const isDay = (text) => /^(19[7-9]|20\d)\d-\d\d-\d\d$/.test(text) && Date.parse(text) > 0;
const LASTING = { subreddit: () => true, hours: (text) => /^[1-9]\d{0,4}$/.test(text), from: isDay, to: isDay };
const query = new URLSearchParams(location.search);
const checks = { ...LASTING };

// One that makes no sense counts as not set, and the heading says so.
export const filter = (name) => (query.get(name) && (checks[name]?.(query.get(name)) ?? true) ? query.get(name) : "");

export function setFilters(values) {
  for (const [name, value] of Object.entries(values)) value ? query.set(name, value) : query.delete(name);
  history.replaceState(null, "", withQuery(location.pathname, Object.fromEntries(query)));
  refreshMoved();
  draw();
}

// A filter of one page, whose first value is its default. Gives a call that reads it.
export function choice(name, values) {
  checks[name] = (value) => values.includes(value);
  return () => filter(name) || values[0];
}

export const pageLink = (address, more = {}) =>
  withQuery(address, { ...Object.fromEntries(Object.keys(LASTING).map((name) => [name, filter(name)])), ...more });

export function chosenCommunity() {
  const typed = filter("subreddit").toLowerCase();
  return overview.data.subreddits.find(({ name, display }) => [name, display].some((one) => one.toLowerCase() === typed));
}

export const select = (label, options, value, change) =>
  h("select", { key: label, "aria-label": label, onchange: ({ target }) => change(target.value) },
    options.map(([key, text]) => h("option", { value: key, selected: String(key) === String(value) }, text)));

function communityFilter() {
  const [typed, known] = [filter("subreddit"), chosenCommunity()];
  const options = [["", "All communities"], ...overview.data.subreddits.map(({ name, display }) => [name, display])];
  if (typed && !known) options.push([typed, `${typed} (unknown)`]);
  return select("Community", options, known?.name ?? typed, (subreddit) => setFilters({ subreddit }));
}

export function spanFilter(usual, dated = false) {
  const hours = Number(filter("hours") || usual);
  const options = [...new Map([...SPANS, [hours, SPANS.get(hours) ?? `Last ${counted(hours, "hour")}`]])];
  return select("Time span", dated ? [...options, ["", "Chosen days"]] : options, dated ? "" : hours,
    (value) => setFilters({ hours: value, from: "", to: "" }));
}

export const dayFilter = (name, label) =>
  h("label", { key: name, class: "muted" }, label, h("input", {
    type: "date", value: filter(name),
    onchange: ({ target: { value } }) => (!value || isDay(value)) && setFilters({ [name]: value }),
  }));

export const isUnknownCommunity = () => Boolean(filter("subreddit")) && !chosenCommunity();

function mistakes() {
  const wrong = Object.keys(checks).filter((name) => query.get(name) && !filter(name));
  const said = wrong.map((name) => [name, `The filter ${name}=${query.get(name)} is unknown, so it is not applied.`]);
  if (isUnknownCommunity()) said.push(["subreddit", `Hackles has nothing from a community called “${filter("subreddit")}”.`]);
  return said.map(([name, text]) =>
    h("p", { class: "callout" }, h("bdi", {}, text), button("Clear the filter", () => setFilters({ [name]: "" }))));
}

export function heading(title, about, ...filters) {
  document.title = `${title} · Hackles`;
  return h("div", { key: "heading" },
    h("div", { class: "heading" },
      h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, about)),
      h("div", { class: "filters" }, communityFilter(), filters)),
    mistakes());
}
