// The screened posts, one open at a time.

import { isSaving, perform } from "../common/actions.js";
import { path, Query, refreshMoved, request, withQuery } from "../common/api.js";
import { h } from "../common/dom.js";
import { choice, filter, heading, isUnknownCommunity, pageLink } from "../common/filters.js";
import { capital } from "../common/format.js";
import { LiveList } from "../common/lists.js";
import { draw } from "../common/screen.js";
import { isMe } from "../common/site.js";
import { button, empty, placeholder, tag } from "../common/widgets.js";
import { caseCard, caseTitle, outcomeTag, tabs, verdictButtons, verdictTag } from "./case.js";

const VIEWS = {
  waiting: ["All clear", "No post is waiting for a verdict."],
  judged: ["Nothing judged yet", "Posts come here with their first verdict, and others can add theirs."],
  passed: ["Nothing passed yet", "Posts that the model finds fine come here, so that you can teach it a miss."],
};
const myVerdict = (post) => post.verdicts?.find(({ who }) => isMe(who))?.verdict;

export function reviewPage(linked) {
  const view = choice("view", Object.keys(VIEWS));
  const address = (id) => pageLink(id ? path`/review/${id}` : "/review", { view: filter("view") });
  let post = linked ? { thread_id: linked, unread: true } : null;
  let subreddit = filter("subreddit");

  const list = new LiveList(() => withQuery("review", { subreddit: filter("subreddit"), view: view() }), {
    nouns: ["post"], id: (one) => one.thread_id, rowsOf: (data) => data.cases, lookUp: (id) => withQuery("review", { id }),
    onAnswer() {
      if (!post) list.settle();
      if (!post || subreddit !== filter("subreddit")) open(list.rows.find(needsLook));
      subreddit = filter("subreddit");
    },
  });
  // Only the user opens another post. If this one is erased, it says so in the same place.
  const latest = new Query(() => post && withQuery("review", { id: post.thread_id }), {
    onAnswer: ({ cases: [fresh] }) => (post = fresh ?? { thread_id: post.thread_id, erased: true }),
  });
  const needsLook = (one) => !one.erased && (view() === "judged" || !one.team);

  function open(chosen) {
    post = chosen;
    history.replaceState(null, "", address(post?.thread_id));
    refreshMoved();
  }

  // The nearest that still needs a look, in the order on the screen. At the end, it starts again.
  function neighbour(by) {
    const rows = by > 0 ? list.rows : list.rows.toReversed();
    const at = rows.findIndex((one) => one.thread_id === post.thread_id);
    return [...rows.slice(at + 1), ...rows.slice(0, Math.max(0, at))].find(needsLook);
  }

  // With no verdict, it withdraws the user's own.
  const judging = (judged, verdict, isUndo) => ({
    item: "review",
    said: `${isUndo ? "Undone" : capital(verdict)}: ${caseTitle(judged)}`,
    async send(who) {
      const { data } = await (verdict
        ? request(path`review/${judged.thread_id}/verdicts`, { verdict, who, has_image: judged.has_image })
        : request(path`review/${judged.thread_id}/withdrawals`, { who }));
      list.replace(data);
      if (isUndo) open(data);
      else if (post?.thread_id === judged.thread_id) open(neighbour(1) ?? (view() === "judged" ? data : null));
    },
    undo: isUndo ? null : () => judging(judged, myVerdict(judged), true),
  });

  const show = (chosen) => (event) => {
    event.preventDefault();
    open(chosen);
    draw();
    document.querySelector(".case")?.scrollIntoView({ block: "nearest" });
  };

  const row = (one) =>
    h("li", { key: one.thread_id, class: !needsLook(one) && "faded", "aria-current": one.thread_id === post?.thread_id && "true" },
      h("a", { class: "title", href: address(one.thread_id), onclick: show(one) }, h("bdi", {}, caseTitle(one))),
      h("p", { class: "facts" }, h("b", {}, one.display), outcomeTag(one), one.team && verdictTag(one.team, "Team"),
        one.removed && tag("Removed")));

  function openCase() {
    if (post.unread) return placeholder(latest);
    const step = (text, by, shortcut) => button(text, show(neighbour(by)), { shortcut, off: !neighbour(by), class: "plain" });
    const give = (verdict) => perform(judging(post, verdict));
    return caseCard(post, [
      verdictButtons(give, { mine: myVerdict(post), off: post.erased || isSaving("review") }),
      h("div", { class: "steps" }, step("Previous", -1, "k"), step("Next", 1, "j"))]);
  }

  return () => [
    heading("Review", "Image posts, likeliest to break the guidelines first. A verdict removes nothing."),
    !isUnknownCommunity() && [tabs(view(), list.data?.counts), post && openCase(),
      h("div", { key: "list" }, list.view((posts) => h("ol", { class: "card rows" }, posts.map(row)), !post && empty(...VIEWS[view()]), "n"))],
  ];
}
