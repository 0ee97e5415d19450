// One thread. It opens on the comments that its alert rests on.

import { path, Query } from "../common/api.js";
import { chart } from "../common/charts.js";
import { h } from "../common/dom.js";
import { filter, select } from "../common/filters.js";
import { capital, number, when } from "../common/format.js";
import { changing, goTo } from "../common/screen.js";
import { overview } from "../common/site.js";
import { button, card, empty, note, placeholder } from "../common/widgets.js";
import { body } from "./comment.js";
import { desk, logLine, reasons } from "./desk.js";
import { facts, gauge, KINDS, otherAlertsTag, titleOf, warmth } from "./summary.js";
import { ReplyTree } from "./tree.js";

const MOST_POINTS = 150;
const MOST_COMMENTS = 50_000; // that the API gives
const COMMENTS_A_SECOND = 500; // so that a large, busy thread is not fetched at every change

function timeline(thread, tree) {
  const scored = [...tree.comments.values()].filter(({ heat }) => heat !== null).sort((a, b) => a.created_utc - b.created_utc);
  const every = Math.ceil(scored.length / MOST_POINTS);
  const points = scored.filter((_, n) => n % every === 0).map(({ id, created_utc: time, heat: value }) =>
    ({ id, time, value, text: `${when(time)}: heat ${value.toFixed(1)}` }));
  return points.length > 1 && h("div", { key: "timeline", class: warmth(thread) }, card("Heat over time", null, chart({
    label: "Heat over time", hint: `It peaked at ${thread.peak_heat.toFixed(1)}.`, points, height: 90,
    start: points[0].time, end: scored.at(-1).created_utc, pick: ({ id }) => tree.open(id),
    level: { value: thread.threshold, name: "angry" },
    marks: thread.incidents.map(({ at }) => ({ time: at, name: "" })),
  })));
}

export function threadPage(id) {
  let incidentId = filter("incident"), fetched = { at: 0 };
  const alert = () => thread.data?.incidents.find((one) => one.incident_id === incidentId);
  const tree = new ReplyTree(id, alert);
  const thread = new Query(() => path`threads/${id}`, {
    onAnswer({ revision, alert: urgent }) {
      if (!alert()) incidentId = urgent?.incident_id;
      fetched.revision ??= revision;
      const rested = performance.now() - fetched.at > (1000 * tree.comments.size) / COMMENTS_A_SECOND;
      if (revision === fetched.revision || !rested) return;
      fetched = { revision, at: performance.now() };
      comments.refresh();
    },
  });
  const comments = new Query(() => thread.data && overview.data && path`threads/${id}/comments`, {
    seconds: Infinity,
    onAnswer(all) {
      tree.comments = new Map(all.map((comment) => [comment.id, comment]));
      if (tree.nodes.size) return;
      tree.layOut();
      if (alert()) tree.openAlert();
    },
  });

  function chooseAlert(chosen) {
    incidentId = chosen;
    tree.layOut();
    tree.openAlert();
    goTo(document.querySelector("#summary select"));
  }

  const head = ({ data } = thread) =>
    h("section", { id: "summary", class: "card alert", tabindex: -1 },
      h("div", { class: `summary ${warmth(data)}` }, gauge(data),
        h("div", {}, h("h1", {}, h("bdi", {}, titleOf(data))), facts(data, otherAlertsTag(data, alert())))),
      data.incidents.length > 1 && select("Alert", data.incidents.toSorted((a, b) => a.at - b.at).map((one) =>
        [one.incident_id, `${KINDS[one.kind]}, ${when(one.at)}, ${one.silenced ? "closed" : "open"}`]), incidentId, chooseAlert),
      alert() && reasons(data, alert()),
      desk(data, alert(), (changed) => Object.assign(thread.data, changed)),
      data.actions.length > 1 && h("details", {}, h("summary", {}, `All ${number(data.actions.length)} actions`),
        h("ol", { class: "log" }, data.actions.map((one) => h("li", {}, logLine(one))))));

  function toolbar() {
    const waiting = [...tree.comments.keys()].filter((one) => !tree.nodes.has(one));
    const showNew = () => {
      tree.layOut();
      tree.open(waiting[0]);
    };
    return h("div", { key: "toolbar", class: "toolbar", tabindex: -1 },
      h("h2", {}, `${capital(thread.data.comment_noun)}s`),
      button("Summary", changing(() => goTo(document.getElementById("summary"), "start")), { key: "top", class: "plain for-phones" }),
      waiting.length > 0 && button(`${number(waiting.length)} new`, showNew, { shortcut: "n", class: "primary" }),
      tree.stepper());
  }

  return () => {
    const { data, error } = thread;
    if (!data) return error?.status === 404 ? empty("No such thread", "It was never stored, or it has been erased.") : placeholder(thread);
    document.title = `${titleOf(data)} · Hackles`;
    return h("div", { class: "thread" },
      h("div", { class: "stack side" }, head(), timeline(data, tree)),
      h("div", {}, data.selftext && card("The post", null, body(data.selftext)), toolbar(),
        tree.comments.size >= MOST_COMMENTS && note(`These are the first ${number(MOST_COMMENTS)} of ${number(data.comments)} ${data.comment_noun}s.`),
        comments.data ? tree.view(data) : placeholder(comments)));
  };
}
