// Which communities and hours were angriest, and which threads made them so.

import { Query, refreshMoved, withQuery } from "../common/api.js";
import { chart } from "../common/charts.js";
import { h } from "../common/dom.js";
import { choice, dayFilter, filter, heading, isUnknownCommunity, setFilters, spanFilter } from "../common/filters.js";
import { between, capital, counted, duration, percent, timeZone, utcOffset } from "../common/format.js";
import { LiveList } from "../common/lists.js";
import { draw, goTo } from "../common/screen.js";
import { overview } from "../common/site.js";
import { button, card, empty, note, placeholder, stat } from "../common/widgets.js";
import { threadLink } from "./summary.js";

const SORTS = { anger: "Anger", hostile: "Hostile", change: "Change" };
const LEADERS = { anger: "angriest", hostile: "most hostile", change: "most changed" };
const SHOWN = {
  anger: (value) => value.toFixed(2),
  hostile: (value) => percent(value, 1),
  change: (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`,
};
const SLOWLY = { seconds: 30, size: 8 };
const shown = (name) => (row) => (row[name] === null ? "–" : SHOWN[name](row[name]));
const column = (name) => [SORTS[name], shown(name)];
const unsure = (row) => (row.few ? "unsure" : "");
const size = (row) => note(counted(row.comments, "comment"), row.few && ", too few to tell");

// Whole days in the browser's time zone, or else the last hours.
function span() {
  const days = [filter("from"), filter("to")].filter(Boolean).sort();
  if (!days.length) return { hours: filter("hours") || 24, utc_offset: utcOffset(Math.floor(Date.now() / 86400_000) * 86400) };
  const [first, last] = [new Date(`${days[0]}T00:00`), new Date(`${days.at(-1)}T00:00`)];
  last.setDate(last.getDate() + 1);
  return { start: first / 1000, end: last / 1000, utc_offset: utcOffset(first / 1000) };
}

const address = (view, more) => withQuery(view, { subreddit: filter("subreddit"), ...span(), ...more });

const download = (query, what) => query.data && h("a", {
  class: "link", download: true, "aria-label": `${what} as CSV`, href: withQuery(`/api/${query.answered}`, { format: "csv" }),
}, "CSV");

function trend(tone, title, { value, usual, spread, format, ...more }) {
  const points = tone.periods.filter((period) => value(period) !== null).map((period) => ({
    time: period.time, value: value(period), unsure: period.few && !more.bars,
    margin: (2 * (spread ?? 0)) / Math.sqrt(period.comments),
    text: `${between(period.time, period.time + tone.step)}: ${more.bars ? "" : `${format(value(period))} from `}${
      counted(period.comments, "comment")}${period.few && !more.bars ? ", too few to tell" : ""}`,
  }));
  const level = usual && { value: usual, name: "usual" };
  return points.length > 0 && chart({ ...tone, label: `${title} over time`, points, level, ...more, format: more.axis });
}

export function tonePage() {
  const sort = choice("sort", Object.keys(SORTS));
  let picked = null; // a period, what to rank its threads by, and the filters under which it was picked
  const tone = new Query(() => address("tone"), {
    ...SLOWLY,
    onAnswer({ peak, step }) {
      if (picked?.under !== address("tone")) picked = peak && { start: peak, end: peak + step, sort: "anger", under: address("tone") };
      refreshMoved();
    },
  });
  const communities = new LiveList(() => address("tone/communities", { subreddit: "", sort: sort() }),
    { ...SLOWLY, nouns: ["community", "communities"], id: (row) => row.subreddit, rowsOf: (data) => data.communities });
  const hours = new LiveList(() => address("tone/hours"), { ...SLOWLY, size: 5, nouns: ["hour"], id: (row) => row.time });
  const threads = new LiveList(() => (picked ? address("tone/threads", { ...picked, under: "" }) : null),
    { ...SLOWLY, size: 5, nouns: ["thread"], id: (row) => row.thread_id });

  function pick(start, seconds, by = "anger") {
    picked = { start, end: start + seconds, sort: by, under: address("tone") };
    refreshMoved();
    draw();
  }

  const communitiesCard = (leaders = communities.data?.leaders ?? {}) =>
    card("Communities", download(communities, "Communities"),
      communities.total > 1 && h("div", { class: "stats" }, Object.entries(LEADERS).map(([name, text]) =>
        leaders[name] && stat(leaders[name].display, `${text}: ${shown(name)(leaders[name])}`))),
      communities.table("Communities", [
        ["Community", (row) => [button(row.display, () => setFilters({ subreddit: row.subreddit }), { class: "plain" }), size(row)]],
        ...Object.entries(SORTS).map(([name, text]) =>
          [button(text, () => setFilters({ sort: name }), { class: "plain", pressed: name === sort(), title: "Sort by this" }), shown(name)]),
      ], note("None had a comment in this time."), unsure),
      note("Anger is the mean score, from 0 to 1. Hostile is the share of comments that attack someone. ",
        "Change is in anger, against the same length of time just before."));

  const hoursCard = () =>
    card("Angriest hours", download(hours, "Hours"), hours.table("Angriest hours", [
      ["Hour", (row) => [button(between(row.time, row.time + 3600), () => {
        pick(row.time, 3600);
        goTo(document.getElementById("peak"));
      }, { class: "plain" }), size(row)]],
      column("anger"), column("hostile")], null, unsure));

  const peak = () => picked && h("div", { key: "peak", id: "peak", tabindex: -1 },
    h("div", { class: "card-head" }, h("h3", {}, `Threads behind ${between(picked.start, picked.end)}`), download(threads, "Threads")),
    threads.table("Threads", [
      ["Thread", (row) => [threadLink(row), note(`${row.display}, ${counted(row.comments, "comment")}`)]], column("anger"), column("hostile"),
    ], note("None had a comment then.")));

  function charts(data) {
    const pickable = (by) => ({ picked, pick: ({ time }) => pick(time, data.step, by) });
    const emotion = (n, more) => trend(data, capital(overview.data.emotions[n]),
      { value: (period) => period.tone[n], usual: data.usual[n], format: SHOWN.anger, ...more });
    const hostile = trend(data, "Hostile comments", {
      value: (period) => period.hostile, usual: data.usual_hostile, format: SHOWN.hostile, axis: (share) => `${+(100 * share).toPrecision(3)}%`,
      spread: Math.sqrt(data.usual_hostile * (1 - data.usual_hostile)), height: 90, ...pickable("hostile"),
    });
    return [
      card(`Anger in each ${duration(data.step)}`, download(tone, "Periods"),
        h("div", { class: "hot" }, emotion(0, { spread: data.anger_spread, hint: "Choose a period to see its threads.", ...pickable("anger") }),
          peak(), hostile && [h("h3", {}, "Hostile comments"), hostile]),
        note("In the charts, the band is the margin of error, a grey dot has too few comments to tell, and a grey stretch is a gap in the feed.")),
      hoursCard(),
      card(`Comments in each ${duration(data.step)}`, null,
        trend(data, "Comments", { value: (period) => period.comments, bars: true, height: 80 })),
      h("div", { class: "grid" }, overview.data.emotions.map((name, n) => n > 0 && card(capital(name), null, emotion(n, { height: 70 })))),
    ];
  }

  return () => [
    heading("Tone", `${tone.data ? `${between(tone.data.start, tone.data.end)}. ` : ""}Times are in ${timeZone()}.`,
      spanFilter(24, "start" in span()), dayFilter("from", "From"), dayFilter("to", "To")),
    !isUnknownCommunity() && h("div", { class: "stack" }, communitiesCard(),
      !tone.data ? placeholder(tone) : tone.data.periods.length ? charts(tone.data) : empty("No comments", "There were none in this time.")),
  ];
}
