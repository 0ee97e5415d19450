// Whether Hackles is keeping up, what became of its messages, and how its alerts have done.

import { Query, withQuery } from "../common/api.js";
import { chart } from "../common/charts.js";
import { h } from "../common/dom.js";
import { chosenCommunity, filter, heading, isUnknownCommunity, spanFilter } from "../common/filters.js";
import { between, capital, counted, duration, number, percent, when } from "../common/format.js";
import { LiveList } from "../common/lists.js";
import { overview } from "../common/site.js";
import { ago, card, note, placeholder, stat, table, tag } from "../common/widgets.js";
import { messageCards } from "./messages.js";

const SLOWLY = { seconds: 10, size: 10 };
const GAPS = {
  missed: "The site no longer listed these comments", late: "The feed was running late",
  stalled: "The feed had stalled", down: "Hackles was not running",
};
const FEEDS = { none: "Not live", live: "Live", late: "Late", refused: "Refused", stalled: "Stalled" };
const WELL = ["running", "live"];
const address = (view, more) => withQuery(view, { subreddit: filter("subreddit"), ...more });
const times = (value) => (value === null ? "–" : `${value.toFixed(1)}×`);
const stateTag = ({ state }) => tag(capital(state), WELL.includes(state) ? "claimed" : state === "stopped" ? "" : "urgent");

function feedCard(health) {
  const { feed, lag_seconds: lag, last_poll: polled, now } = overview.data;
  const points = health.lags.map(({ time, seconds: value }) =>
    ({ time, value, text: `${between(time, time + health.step)}: up to ${duration(value)}` }));
  return card("The feed", null,
    h("div", { class: "stats" }, stat(FEEDS[feed], polled ? ["last heard from ", ago(polled)] : "nothing has been watched"),
      lag !== null && stat(duration(lag), "behind"), stat(number(health.dead_letters), "bad records")),
    points.length
      ? [h("h3", {}, "Seconds from a comment's writing to its storage"), chart({ ...health, label: "Lag over time", points, height: 90 }),
        note("The line breaks where nothing was stored. Grey marks a stall or a gap.")]
      : note(now ? `Nothing was watched live in this time. The store reaches to ${when(now)}.` : "The store is empty."));
}

const trouble = ({ problem, failures, next_at: next, skipped, since, threads_waiting: threads, labels_waiting: labels }) => [
  problem && h("p", {}, problem), failures > 0 && note(`${counted(failures, "failure")} in a row.`),
  next > 0 && note(`Next try: ${when(next)}.`), skipped && note(`Skipped: ${skipped}`),
  problem && since > 0 && note(`Since ${when(since)}.`),
  threads > 0 && note(`The earlier comments of ${counted(threads, "thread")} are still to be fetched.`),
  labels > 0 && note(`The votes on ${counted(labels, "comment")} are still to be fetched.`)];

const states = (title, rows, name) => rows.length > 0 && card(title, null, table(title, [
  ["Name", name], ["State", (row) => [stateTag(row), trouble(row)]],
  ["Last worked", ({ polled_at, succeeded_at: at = polled_at }) => (at ? ago(at) : "–")]], rows));

const gapsCard = (gaps) => card("Stalls and gaps", null, gaps.table("Stalls and gaps", [
  ["When", (gap) => [when(gap.start), note(`for ${duration(gap.end - gap.start)}`)]],
  ["Why", (gap) => [GAPS[gap.reason] ?? gap.reason, note(gap.display || "All communities")]]], note("None so far.")));

const badRecordsCard = (list) => list.total > 0 && card("Bad records, by reason", null, list.table("Bad records", [
  ["Reason", (row) => h("bdi", {}, row.reason)], ["Records", (row) => number(row.records)],
  ["Latest", (row) => (row.latest ? when(row.latest) : "–")]]));

function recordCard({ alerts, useful, false_alarms, moderated, following }) {
  const places = chosenCommunity() ? [chosenCommunity()] : overview.data.subreddits;
  const votes = places.some((place) => place.has_votes);
  return card(alerts ? `How the latest ${counted(alerts, "alert")} did` : "No alerts so far", null,
    alerts > 0 && [
      h("div", { class: "stats" }, stat(useful, "called useful"), stat(false_alarms, "false alarms"),
        stat(moderated, "followed by a lock or a removal"), stat(times(following.times_as_angry), "as angry afterwards"),
        votes && stat(times(following.times_as_controversial), "as many split votes")),
      note(`Afterwards means the next 20 comments of each thread, against its community's usual: ${
        counted(following.comments, "comment")}${votes ? `, of which ${number(following.labelled)} have their votes in` : ""}.`)],
    h("details", {}, h("summary", {}, "Alert levels, which your verdicts tune"), table("Alert levels", [
      ["Community", (place) => place.display], ["Fight", (place) => `${percent(place.fight_threshold)} sure`],
      ["Angry", (place) => `heat ${place.threshold.toFixed(2)}`],
      ["Messages", (place) => (place.shadow ? tag("Shadow mode", "flagged") : "On")]], places)));
}

export function healthPage() {
  const health = new Query(() => address("health", { hours: filter("hours") }), SLOWLY);
  const gaps = new LiveList(() => address("health/gaps"), { ...SLOWLY, nouns: ["gap"], id: (gap) => `${gap.subreddit} ${gap.start}` });
  const badRecords = new LiveList(() => "health/bad-records", { ...SLOWLY, nouns: ["reason"], id: (row) => row.reason });
  const messages = messageCards((more) => address("health/messages", more), SLOWLY);
  const record = new Query(() => address("record"), { seconds: 30 });
  return () => [
    heading("Health", "Whether Hackles is keeping up, and how its alerts have done.", spanFilter(24)),
    !isUnknownCommunity() && h("div", { class: "stack" },
      health.data ? feedCard(health.data) : placeholder(health), messages.undelivered(),
      health.data && [states("Sources", health.data.sources, (row) => row.display),
        states("Background jobs", health.data.jobs, (row) => capital(row.job))],
      gapsCard(gaps), badRecordsCard(badRecords), record.data && recordCard(record.data), messages.all()),
  ];
}
