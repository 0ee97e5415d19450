// The alerts that wait for the team, and those that it has closed.

import { withQuery } from "../common/api.js";
import { h } from "../common/dom.js";
import { choice, filter, heading, isUnknownCommunity, setFilters } from "../common/filters.js";
import { LiveList } from "../common/lists.js";
import { goTo } from "../common/screen.js";
import { button, empty } from "../common/widgets.js";
import { desk, reasons } from "./desk.js";
import { otherAlertsTag, summary, threadLink } from "./summary.js";
import { THREAD_LIST } from "./threads.js";

const STATES = {
  open: ["Open", "All clear", "No alert is waiting."],
  closed: ["Closed or snoozed", "Nothing is closed", "Alerts come here once they are resolved, snoozed or locked."],
};

function step(by) {
  const cards = [...document.querySelectorAll("[data-own-keys]")];
  const at = cards.findIndex((card) => card.contains(document.activeElement));
  goTo(cards[at < 0 ? 0 : at + by]);
}

export function queuePage() {
  const state = choice("state", Object.keys(STATES));
  const list = new LiveList(() => withQuery("queue", { subreddit: filter("subreddit"), state: state() }), THREAD_LIST);

  function card(thread) {
    const left = thread.erased || thread.silenced !== (state() === "closed");
    return h("li", { key: thread.thread_id, class: `card alert ${left ? "faded" : ""}`, tabindex: -1, "data-own-keys": true },
      summary(thread, threadLink(thread, { "aria-keyshortcuts": "o" }), otherAlertsTag(thread, thread.alert)),
      thread.alert && reasons(thread, thread.alert),
      desk(thread, thread.alert, (changed) => list.replace(changed)));
  }

  return () => [
    heading("Queue", "Fights first, then the newest. Your whole team sees the same list."),
    !isUnknownCommunity() && [
      h("div", { key: "tabs", class: "tabs" },
        Object.entries(STATES).map(([name, [text]]) =>
          button(text, () => setFilters({ state: name }), { pressed: name === state() })),
        h("div", { class: "steps for-keyboards" },
          button("Previous", () => step(-1), { shortcut: "k", class: "plain" }),
          button("Next", () => step(1), { shortcut: "j", class: "plain" }))),
      list.view((threads) => h("ol", { class: "stack" }, threads.map(card)), empty(...STATES[state()].slice(1)), "n")],
  ];
}
