// What Review and Practice share: their tabs, a screened post, and the three verdicts.

import { path } from "../common/api.js";
import { h } from "../common/dom.js";
import { pageLink } from "../common/filters.js";
import { capital, counted, number, percent, when } from "../common/format.js";
import { changing } from "../common/screen.js";
import { community } from "../common/site.js";
import { button, meter, note, outside, tag } from "../common/widgets.js";

const VERDICTS = { fine: ["f", "claimed"], "hard to judge": ["h", "flagged"], violating: ["v", "urgent"] };
const OUTCOMES = { fine: "Model: passed", "hard to judge": "Model: hard to judge", violating: "Model: likely violating", failed: "Not screened" };
const TABS = ["waiting", "judged", "passed", "practice"];
let revealed = null; // the id of the post whose image was asked for
let enlarged = null;

export const outcomeTag = ({ outcome }) => tag(OUTCOMES[outcome]);
export const verdictTag = (verdict, whose) => tag(`${whose}: ${verdict}`, VERDICTS[verdict][1]);
export const caseTitle = (post) => (post.erased ? "This post has been erased" : post.title || `Post ${post.thread_id}`);

export const tabs = (current, counts = {}) =>
  h("div", { key: "tabs", class: "tabs" }, TABS.map((view) => h("a", {
    href: view === "practice" ? pageLink("/practice") : pageLink("/review", { view }), "aria-current": view === current && "true",
  }, capital(view), counts[view] > 0 && h("b", {}, number(counts[view])))));

export const verdictButtons = (give, { mine, off }) =>
  h("div", { key: "verdicts", class: "verdicts", role: "group", "aria-label": "Your verdict" },
    Object.entries(VERDICTS).map(([verdict, [shortcut]]) =>
      button(capital(verdict), () => give(verdict), { shortcut, off, pressed: verdict === mine })));

// The browser is not sent the image until it is asked for.
function picture({ thread_id: id }) {
  if (revealed !== id) revealed = enlarged = null;
  const source = path`/api/review/${id}/${revealed ? "image" : "blurred"}`;
  const retry = ({ target }) => setTimeout(() => target.isConnected && (target.src = source), 2000);
  return h("div", { key: "picture", class: `picture ${revealed ? "" : "blurred"} ${enlarged ? "enlarged" : ""}` },
    h("div", { tabindex: enlarged && 0, role: "group", "aria-label": "The image" },
      h("img", { key: source, src: source, alt: revealed ? "The post's image" : "", onerror: retry })),
    h("div", { class: "buttons" },
      button(revealed ? "Blur it" : "Show the image", changing(() => (revealed = revealed ? null : id)), { shortcut: "s" }),
      revealed && button(enlarged ? "Fit" : "Enlarge", changing(() => (enlarged = !enlarged)), { shortcut: "e" })));
}

const missing = (title, ...lines) =>
  h("div", { key: "missing", class: "picture missing" }, h("b", {}, title), lines.map((line) => h("p", {}, line)));

function exhibit(post) {
  if (post.erased) return missing("Erased", "Its author deleted it, or its time ran out. It needs no verdict.");
  if (post.has_image) return picture(post);
  return missing("No image", post.problem, post.retrying ? "It will be tried again." : "Open the post before you judge.",
    "A verdict without the image does not teach the model.");
}

function model({ outcome, tags, weights, probability, taught }) {
  const most = Math.max(...weights.map(Math.abs)) || 1;
  return [
    h("h3", {}, "The model"),
    h("p", {}, outcomeTag({ outcome }), probability !== null && [" ", h("b", {}, percent(probability)), " that it is not fine"]),
    taught > 0 && note(`It had learnt from ${counted(taught, "judged post")}.`),
    tags.length > 0 && [h("h3", {}, "Tags that weighed most"), tags.map((name, n) =>
      meter(name, Math.abs(weights[n]) / most, weights[n] > 0 ? "raises" : "lowers", weights[n] > 0 ? "hot" : ""))],
  ];
}

const team = (post) => [
  h("h3", {}, "The team"),
  post.team ? h("p", {}, verdictTag(post.team, "Team")) : note("No verdict yet."),
  h("ol", { class: "opinions" }, post.verdicts.map(({ who, verdict, at_ms }) =>
    h("li", {}, h("bdi", {}, who), `: ${verdict}`, (!post.has_image || at_ms < 1000 * post.at) && ", without the image"))),
];

// The picture has a fixed height and `controls` follow it, so they stay in one place.
export const caseCard = (post, controls) =>
  h("article", { key: "case", class: "card case", "data-id": post.thread_id, tabindex: -1 },
    h("div", {}, exhibit(post), controls),
    h("div", {}, h("h2", {}, h("bdi", {}, caseTitle(post))), !post.erased && [
      h("p", { class: "facts" }, h("b", {}, post.display), post.flair && h("span", {}, "Flair: ", h("bdi", {}, post.flair)),
        h("span", {}, when(post.at)), post.removed && tag("Removed", "urgent")),
      outside(post.link, `On ${community(post.subreddit).platform ?? "the site"}`),
      post.outcome && [team(post), model(post)]]));
