// Health's lists of messages, with how each has fared on each route.

import { h } from "../common/dom.js";
import { counted, when } from "../common/format.js";
import { LiveList } from "../common/lists.js";
import { card, note, tag } from "../common/widgets.js";
import { threadLink } from "./summary.js";

const STATES = { sent: ["Sent", "claimed"], waiting: ["Waiting", "flagged"], dropped: ["Given up", "urgent"] };

function delivery(route, { state = "waiting", problem, attempts, next_at: next } = {}) {
  return h("div", {}, tag(...STATES[state]), ` ${route}`, state !== "sent" && note(
    attempts ? `${counted(attempts, "attempt")}. ` : "Not tried yet. ", problem && `${problem}. `,
    state === "waiting" && next > 0 && `Next try: ${when(next)}.`));
}

function fate({ routes, tried, shadow, would_take: others }) {
  if (routes.length) return routes.map((route) => delivery(route, tried.find((one) => one.route === route)));
  return [shadow ? tag("Shadow mode: not sent", "flagged") : tag("Not sent"),
    note(others.length ? `It would have gone to ${others.join(", ")}.` : "No route is set up.")];
}

const row = (message) =>
  h("li", { key: message.id, class: "message" },
    h("div", {},
      h("details", {}, h("summary", {}, message.subject), h("p", { class: "as-sent" }, message.text)),
      message.threads.slice(0, 3).map((thread) => threadLink(thread, { class: "link" })),
      note(when(message.at))),
    h("div", {}, fate(message)));

export function messageCards(address, options) {
  const list = (more) => new LiveList(() => address(more), { ...options, nouns: ["message"], id: (message) => message.id });
  const [all, undelivered] = [list({}), list({ undelivered: true })];
  const view = (title, one) => card(title, null, one.view((rows) => h("ol", {}, rows.map(row)), note("None so far.")));
  return {
    all: () => view("Messages", all),
    undelivered: () => (undelivered.total > 0 || undelivered.rows.length > 0) && view("Messages that have not arrived", undelivered),
  };
}
