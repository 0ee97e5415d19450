// One thread: its summary, its timeline and its reply tree.

import { chart } from "./charts.js";
import { api, complain, follow } from "./data.js";
import { counted, h, redraw } from "./dom.js";
import { desk, facts, gauge, titleOf, warmth } from "./incident.js";
import { replyTree } from "./tree.js";

export async function threadPage(id) {
  const [head, timeline, tree] = [h("section", { class: "card" }), h("section"), h("section")];
  const more = h("button", { class: "primary", hidden: true, onclick: () => load(fetchComments()) });
  const fetchComments = () => api(`threads/${id}/comments`).catch((error) => complain(error.message));
  const coming = fetchComments();
  let thread, shown;

  async function load(asking) {
    const comments = await asking;
    if (!comments?.length) return;
    [shown, more.hidden] = [thread.comments, true];
    const points = comments.filter((c) => c.heat !== null).map((c) => [c.created_utc, c.heat]);
    redraw(timeline, h("div", { class: `card ${warmth(thread)}` }, h("h2", {}, "Heat over time"), chart({
      label: `Heat peaked at ${thread.peak_heat.toFixed(1)}`,
      points,
      start: comments[0].created_utc,
      end: thread.last_comment_utc,
      level: { value: thread.threshold, name: "alert level" },
      marks: thread.alert ? [{ time: thread.alert.at, name: "alert" }] : [],
    })));
    redraw(tree, h("div", { class: "heading" },
      h("div", {}, h("h2", {}, "Comments"),
        h("p", { class: "muted" }, "The heated branch comes first. Red is angry; green is friendly.")), more),
    replyTree(thread, comments));
  }

  // New comments wait behind a button, so that the tree does not move under the reader.
  const refresh = await follow(`threads/${id}`, (latest) => {
    thread = latest;
    document.title = `${titleOf(thread)} · Hackles`;
    redraw(head, h("div", { class: `summary ${warmth(thread)}` }, gauge(thread),
      h("div", {}, h("h1", {}, h("bdi", {}, titleOf(thread))), facts(thread))), desk(thread, () => refresh()));
    more.hidden = !(thread.comments > shown);
    more.textContent = `Show ${counted(thread.comments - shown, "new comment")}`;
  });
  if (!thread) return;
  redraw(document.getElementById("page"), h("div", { class: "stack" }, head, timeline, tree));
  await load(coming);
}
