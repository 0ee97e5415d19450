// The tone page and the health page.

import { chart } from "./charts.js";
import { chosen, follow, frame, store } from "./data.js";
import { counted, emotionName, empty, h, redraw, span, tag, when } from "./dom.js";

const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), content);
const note = (text) => h("p", { class: "muted" }, text);
const stat = (value, name) => h("div", { class: "stat" }, h("b", {}, String(value)), name);
const times = (value) => (value === null ? "–" : `${value.toFixed(1)}×`);
const table = (head, rows) => h("div", { class: "scroll" }, h("table", {},
  h("tr", {}, head.map((name) => h("th", {}, name))),
  rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));

export function tonePage() {
  const body = frame("Tone", "Each emotion's mean score. A line breaks where there were no comments; grey marks a gap in the feed.", 24);
  return follow(`tone?${chosen(24)}`, ({ periods, usual, ...range }) => {
    if (!periods.length) return redraw(body, empty("No comments", "There were none in this time."));
    const [anger, ...others] = store.overview.emotions.map((name, n) => card(emotionName(name), chart({
      ...range,
      label: `${emotionName(name)} over time; ${usual[n].toFixed(2)} is usual`,
      points: periods.map(({ time, tone }) => [time, tone[n]]),
      level: { value: usual[n], name: n ? "" : "usual" },
      height: n ? 120 : 220,
    })));
    anger.classList.add("hot");
    const points = periods.map(({ time, comments }) => [time, comments]);
    const volume = chart({ ...range, label: "Comments over time", points, bars: true, height: 110 });
    redraw(body, h("div", { class: "stack" }, anger, card(`Comments in each ${span(range.step)}`, volume),
      h("div", { class: "grid" }, others)));
  }, 15);
}

const preview = ({ subject, text, thread_ids: [thread] }) =>
  h("details", {}, h("summary", {}, subject), h("p", { class: "body" }, text),
    thread && h("a", { href: `/thread/${thread}` }, "Open the thread"));

function fate({ routes, tried }) {
  if (!routes.length) return tag("Shown here only");
  return routes.map((route) => {
    const { state = "waiting", problem } = tried.find((one) => one.route === route) ?? {};
    return h("div", {}, tag(state, state === "sent" ? "claimed" : "urgent"), ` ${route}`, problem && `: ${problem}`);
  });
}

export function healthPage() {
  const body = frame("Health", "Whether Hackles is keeping up, and how its alerts have done.", 24);
  const [feed, record, messages] = [h("div"), h("div"), h("div")];
  redraw(body, h("div", { class: "stack" }, feed, record, messages));
  let listed;
  const watching = follow(`health?${chosen(24)}`, (health) => {
    const { lag_seconds: lag, now } = store.overview;
    const points = health.lags.map(({ time, seconds }) => [time, seconds]);
    redraw(feed, card("The feed",
      h("div", { class: "stats" }, stat(lag === null ? "–" : span(lag), "since the last poll"),
        stat(health.gaps.length, "gaps"), stat(health.dead_letters, "bad records")),
      points.length
        ? [h("h3", {}, "Seconds from a poll to its storage"), chart({ ...health, label: "Lag over time", points, height: 140 }),
          note("The line breaks where Hackles was not running. Grey marks comments that Reddit no longer listed.")]
        : note(now ? `Nothing was watched live in this time. The store reaches to ${when(now)}.` : "The store is empty."),
      health.gaps.length > 0 && table(["Gap in", "From", "For"], health.gaps.slice(0, 10).map((gap) =>
        [`r/${gap.subreddit}`, when(gap.start), span(gap.end - gap.start)]))));
    if (JSON.stringify(health.messages) === listed) return; // or an open one would close
    listed = JSON.stringify(health.messages);
    redraw(messages, card("Messages", health.messages.length
      ? table(["When", "What", "Where"], health.messages.map((m) => [when(m.at), preview(m), fate(m)]))
      : note("None so far.")));
  }, 10);
  const judging = follow(`record?${chosen(24)}`, ({ alerts, useful, false_alarms, moderated, following }) => {
    const only = chosen(24).get("subreddit").toLowerCase();
    const places = store.overview.subreddits.filter(({ name }) => !only || name.toLowerCase() === only);
    redraw(record, card(alerts ? `How the latest ${counted(alerts, "alert")} did` : "No alerts so far",
      h("div", { class: "stats" }, stat(useful, "called useful"), stat(false_alarms, "false alarms"),
        stat(moderated, "locked, or had a removal"), stat(times(following.times_as_angry), "as angry afterwards"),
        stat(times(following.times_as_controversial), "as many split votes")),
      note(`Afterwards means the next 20 comments of each thread, against its subreddit's usual: ${
        counted(following.comments, "comment")}, of which ${following.labelled} have their votes in.`),
      h("details", {}, h("summary", {}, "Alert levels, which your verdicts tune"),
        table(["Subreddit", "Alerts at heat", "Messages"], places.map(({ name, threshold, shadow }) =>
          [`r/${name}`, threshold.toFixed(2), shadow ? "Shadow mode" : "On"])))));
  }, 30);
  return Promise.all([watching, judging]);
}
