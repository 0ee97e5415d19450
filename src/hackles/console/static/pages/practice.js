// Practice on the cases that the team has judged.

import { isSaving, perform } from "../common/actions.js";
import { path, Query, refreshMoved, request, withQuery } from "../common/api.js";
import { askName } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { filter, heading, isUnknownCommunity } from "../common/filters.js";
import { counted, percent } from "../common/format.js";
import { changing } from "../common/screen.js";
import { knownName } from "../common/site.js";
import { button, empty, placeholder } from "../common/widgets.js";
import { caseCard, tabs, verdictButtons, verdictTag } from "./case.js";

const score = ({ answered, agreed, left }) =>
  h("p", { key: "score", class: "score muted" },
    answered > 0 && ["You agreed with the team on ", h("b", {}, `${agreed} of ${answered}`), ` (${percent(agreed / answered)}). `],
    left > 0 && `${counted(left, "case")} to go.`);

export function practicePage() {
  let post = null, answer = null, asker;
  const asking = () => withQuery("practice", { who: knownName(), subreddit: filter("subreddit") });
  // It names the open post, so it learns if that is erased, or was answered and the reply lost.
  const progress = new Query(() => knownName() && withQuery(asking(), { id: asker === asking() && post?.thread_id }) || null, {
    onAnswer(data) {
      if (asker !== asking()) post = null;
      [asker, answer] = [asking(), data.answer];
      post = data.case ?? (post && { thread_id: post.thread_id, erased: true });
      refreshMoved();
    },
  });

  function next() {
    post = answer = null;
    progress.refresh();
  }

  const give = (verdict, { thread_id: id } = post) => perform({
    item: "practice",
    async send(who) {
      const body = { verdict, who, subreddit: filter("subreddit") };
      const { data } = await request(path`practice/${id}`, body).catch(async (error) => {
        const stored = await request(withQuery(asking(), { id })); // perhaps only the reply was lost
        return stored.data.answer ? stored : Promise.reject(error);
      });
      if (post?.thread_id === id && data.case) [post, answer] = [data.case, data.answer];
    },
  });

  const controls = () => [
    verdictButtons(give, { mine: answer, off: answer || post.erased || isSaving("practice") }),
    h("div", { class: "steps", role: "status" }, answer && !post.erased && [
      h("b", {}, answer === post.team ? "You agree" : "You differ"), verdictTag(post.team, "Team")],
    (answer || post.erased) && button("Next", changing(next), { shortcut: "j", class: "primary" }))];

  function content() {
    if (!knownName()) {
      return empty("Your answers are kept under your name",
        button("Start", () => askName().then(next), { class: "primary" }));
    }
    if (post) return [caseCard(post, controls()), progress.data && score(progress.data)];
    if (!progress.data || progress.loading) return placeholder(progress);
    return [empty("No case is left", "Posts come here once somebody else has judged them."), score(progress.data)];
  }

  return () => [
    heading("Practice", "Judge past cases, and then see what the team decided. Your answers do not teach the model."),
    !isUnknownCommunity() && [tabs("practice"), content()],
  ];
}
