// A thread in brief, as the lists and its own page show it.

import { path } from "../common/api.js";
import { sparkline } from "../common/charts.js";
import { h } from "../common/dom.js";
import { pageLink } from "../common/filters.js";
import { capital, counted, when } from "../common/format.js";
import { now } from "../common/site.js";
import { ago, tag } from "../common/widgets.js";

export const KINDS = { fight: "Fight", angry: "Angry" };

export const titleOf = ({ erased, title, thread_id: id, thread_noun: noun = "thread" }) =>
  (erased ? `This ${noun} has been erased` : title || `${capital(noun)} ${id}`);

export const threadLink = (thread, more) =>
  h("a", { class: "title", href: pageLink(path`/thread/${thread.thread_id}`), ...more }, h("bdi", {}, titleOf(thread)));

const hasFight = (thread) => thread.incidents.some((one) => one.kind === "fight" && one.handling.verdict !== "false_alarm");

export function warmth(thread) {
  if (hasFight(thread) || thread.heat >= thread.threshold) return "hot";
  return thread.heat >= thread.threshold / 2 ? "warm" : "calm";
}

// A fight can be in a thread that is calm on the whole, so its attacks take the place of heat.
export const gauge = (thread) => (hasFight(thread) && thread.attacks
  ? h("div", { class: "gauge solid" }, h("b", {}, thread.attacks), thread.attacks === 1 ? "attack" : "attacks")
  : h("div", { class: "gauge" }, h("b", {}, thread.heat.toFixed(1).replace("-0.0", "0.0")), "heat"));

export const kindTag = ({ kind, shared }) =>
  tag(shared ? "Shared anger" : KINDS[kind], kind === "fight" ? "urgent" : "flagged");

export const stateTags = (state) => [
  state.verdict && tag(state.verdict === "useful" ? "Useful" : "False alarm"),
  state.snoozed_until > now() && tag(`Snoozed until ${when(state.snoozed_until)}`),
  state.resolved && state.verdict !== "false_alarm" && tag("Resolved"),
  state.cleared && tag("Attacks removed"), state.locked && tag("Locked"), state.removed && tag("Removed"),
];

export function otherAlertsTag(thread, shown) {
  const others = thread.incidents.filter((one) => !one.silenced && one.incident_id !== shown?.incident_id).length;
  return others > 0 && tag(`${counted(others, "more alert")} open`, "urgent");
}

export const facts = (thread, ...tags) =>
  h("p", { class: "facts" },
    h("b", {}, thread.display),
    h("span", {}, counted(thread.comments, thread.comment_noun)),
    h("span", {}, counted(thread.participants, "person", "people")),
    h("span", {}, "latest ", ago(thread.last_comment_utc)), tags);

export const summary = (thread, link, ...tags) =>
  h("div", { class: `summary ${warmth(thread)}` },
    gauge(thread), h("div", {}, link, facts(thread, tags)), sparkline(thread.course, thread.threshold));
