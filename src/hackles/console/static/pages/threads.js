// The threads with a recent comment.

import { withQuery } from "../common/api.js";
import { h } from "../common/dom.js";
import { filter, heading, isUnknownCommunity, spanFilter } from "../common/filters.js";
import { LiveList } from "../common/lists.js";
import { isLive, overview } from "../common/site.js";
import { empty, tag } from "../common/widgets.js";
import { kindTag, stateTags, summary, threadLink } from "./summary.js";

export const THREAD_LIST = { nouns: ["thread"], id: (thread) => thread.thread_id, lookUp: (id) => withQuery("threads", { id }) };
const usualHours = () => (isLive() ? 3 : 24);

const row = (thread) =>
  h("li", { key: thread.thread_id, class: thread.erased && "faded" }, summary(thread, threadLink(thread),
    thread.alert && kindTag(thread.alert),
    thread.handling.claimed_by && tag(`With ${thread.handling.claimed_by}`, "claimed"), stateTags(thread.handling)));

export function threadsPage() {
  const address = () => withQuery("threads", { subreddit: filter("subreddit"), hours: filter("hours") || usualHours() });
  const list = new LiveList(() => overview.data && address(), { ...THREAD_LIST, size: 50 });
  return () => [
    heading("Threads", "Fights first, then the hottest. Heat is 0 where a thread is as calm as its community usually is.",
      spanFilter(usualHours())),
    !isUnknownCommunity() && list.view((threads) => h("ol", { class: "card rows" }, threads.map(row)),
      empty("No threads yet", "None has had a comment in this time. They appear here as they come."), "n"),
  ];
}
