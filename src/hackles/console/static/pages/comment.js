// One comment of a thread, and its details.

import { h } from "../common/dom.js";
import { capital, counted, percent, when } from "../common/format.js";
import { markdown } from "../common/markdown.js";
import { community, overview } from "../common/site.js";
import { button, meter, note, outside, placeholder, tag } from "../common/widgets.js";

const DEEPEST_INDENT = 6;
const [ANGRY, DIVISIVE] = [0.25, 0.1];
const HOSTILITY = ["attack", "rudeness", "abuse"];

export const indent = (depth) => ({ "--depth": Math.min(depth, DEEPEST_INDENT) });
const reaches = (comment, name) => comment[name] >= overview.data.levels[name];
export const isHostile = (comment) => reaches(comment, "attack") || reaches(comment, "abuse");
export const isAngry = (comment) => comment.emotions[0] >= ANGRY;

// Nothing is shown as friendly: mockery scores as amusement, and a taunt as joy.
function tone(comment) {
  if (isHostile(comment)) return ["hostile", tag(reaches(comment, "attack") ? "Attack" : "Abuse", "urgent")];
  if (reaches(comment, "rudeness")) return ["angry", tag("Rude", "flagged")];
  return isAngry(comment) ? ["angry", tag("Angry", "flagged")] : [""];
}

const score = (name, value, kind) => meter(capital(name), value, value?.toFixed(2) ?? "–", kind);

function forecasts(query) {
  if (query.error?.status === 404) return note("It has no forecast.");
  if (!query.data) return placeholder(query);
  const latest = query.data.forecasts.at(-1);
  return [
    h("div", { class: "horizons" }, query.data.forecasts.map(({ horizon, probability }) =>
      h("div", {}, h("b", {}, percent(probability)), horizon ? `${horizon} min` : "at once"))),
    h("ul", {}, query.data.reasons.map((reason) => h("li", {}, reason))),
    h("h3", {}, "Anger in the thread"),
    score("Before it", latest.before[0], "hot"),
    latest.horizon > 0 && [score("After it", latest.after[0], "hot"),
      note(`After: ${counted(latest.successors, "comment")} within ${latest.horizon} minutes.`)]];
}

const details = (comment, place, query) =>
  h("div", { key: "details", class: "details" },
    h("div", {},
      comment.attack !== null && [h("h3", {}, "Hostility"), HOSTILITY.map((name) => score(name, comment[name], "hot"))],
      comment.emotions.length > 0 && [h("h3", {}, "Emotions"),
        comment.emotions.map((value, n) => score(overview.data.emotions[n], value, n ? "" : "hot"))]),
    h("div", {}, place.has_votes && [h("h3", {}, "Chance that it splits the votes"), forecasts(query)],
      outside(comment.link, `On ${place.platform}`)));

export const body = (text) => h("div", { key: "body", class: "body" }, text ? markdown(text) : note("Text erased"));

// `forecast` is the query for its details, if they are open.
export function commentRow(comment, { subreddit, depth, mark, current, followed, follow, forecast, toggle }) {
  const [place, [kind, toneTag]] = [community(subreddit), tone(comment)];
  const role = comment.bot ? "Bot" : comment.moderator ? "Moderator" : comment.poster && "Poster";
  return h("li", {
    key: comment.id, id: `comment-${comment.id}`, tabindex: -1, ...indent(depth), "aria-current": current && "true",
    class: `comment ${kind} ${mark ? "marked" : ""}`,
  },
  h("div", { class: "byline" },
    button(`Person ${comment.person}`, follow, { class: "plain person", pressed: followed, title: "Follow in this thread" }),
    h("time", {}, when(comment.created_utc)),
    h("p", { class: "facts" }, role && tag(role),
      depth > DEEPEST_INDENT && h("span", {}, `${depth} deep`), mark && tag(mark, "solid"), toneTag,
      place.has_votes && comment.forecast >= DIVISIVE && tag(`${percent(comment.forecast)} to split votes`),
      comment.controversial && tag("Votes were split"), comment.edited && tag("Edited"), comment.removed && tag("Removed")),
    button("Details", toggle, { class: "plain", "aria-expanded": String(Boolean(forecast)) })),
  body(comment.body), forecast && details(comment, place, forecast));
}
