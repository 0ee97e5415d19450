// The threads page and the queue.

import { chosen, follow, frame, store } from "./data.js";
import { counted, empty, h, redraw } from "./dom.js";
import { desk, summary } from "./incident.js";

export function threadsPage() {
  const hours = store.overview.live ? 3 : 24;
  const body = frame("Threads", "Hottest first. Heat is 0 where a thread is as calm as its subreddit usually is.", hours);
  return follow(`threads?${chosen(hours)}`, (threads) => redraw(body, threads.length
    ? h("ol", { class: "card rows" }, threads.map((thread) => h("li", {}, summary(thread))))
    : empty("No threads yet", "None has had a comment in this time. They appear here as they come.")));
}

export async function queuePage() {
  const body = frame("Queue", "Alerts that nobody has resolved, newest first. Your whole team sees the same list.");
  const card = (thread) => h("li", { class: "card" }, summary(thread), desk(thread, () => refresh()));
  const closed = h("details", { class: "closed" });
  const refresh = await follow(`queue?${chosen(24)}`, (threads) => {
    const [open, done] = [false, true].map((state) => threads.filter((one) => one.silenced === state));
    const focused = document.activeElement.dataset.key;
    redraw(closed, h("summary", { "data-key": "closed" }, `${counted(done.length, "alert")} closed or snoozed`),
      h("ol", { class: "cards" }, done.map(card)));
    redraw(body,
      open.length ? h("ol", { class: "cards" }, open.map(card)) : empty("All clear", "No alert is waiting."),
      done.length > 0 && closed);
    // A card that has just been closed takes the focus with it.
    if (focused && document.activeElement === document.body) body.querySelector("a, summary")?.focus();
  });
}
