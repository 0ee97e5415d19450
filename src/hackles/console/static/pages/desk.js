// An alert's reasons, and the buttons with which the team handles it.

import { isSaving, perform } from "../common/actions.js";
import { path, request } from "../common/api.js";
import { ask } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { when } from "../common/format.js";
import { isMe, now } from "../common/site.js";
import { ago, button, outside, tag } from "../common/widgets.js";
import { kindTag, stateTags, titleOf } from "./summary.js";

const SAID = {
  claim: "Claimed", take_over: "Taken over", release: "Released", useful: "Marked useful",
  false_alarm: "Marked a false alarm", snooze: "Snoozed",
  resolve: "Resolved", reopen: "Reopened", undo: "Undone",
};
const OF_ONE_ALERT = ["useful", "false_alarm", "reopen"];

// It names the version that the user saw, so the server refuses it if the team has moved on.
function action(thread, alert, verb, changed, control = verb) {
  const address = path`threads/${thread.thread_id}/actions`;
  const incident_id = OF_ONE_ALERT.includes(verb) ? alert?.incident_id : undefined;
  return {
    item: thread.thread_id,
    control: `${thread.thread_id} ${control}`,
    said: `${SAID[verb]}: ${titleOf(thread)}`,
    async send(who) {
      const { data } = await request(address, { action: verb, who, seen: thread.version, incident_id });
      changed(data);
      return data;
    },
    undo: verb === "undo" ? null : (after) => action(after, alert, "undo", changed),
  };
}

// Whose claim the present holder took over, if any.
function takenFrom({ actions }) {
  const [before, last] = actions.filter(({ action: verb }) => verb === "claim" || verb === "release").slice(-2);
  return last?.action === "claim" && before.action === "claim" && before.who !== last.who && before.who;
}

function claimTag(thread, holder) {
  const loser = takenFrom(thread);
  if (loser && isMe(loser) && !isMe(holder)) return tag(`${holder} took this over from you`, "urgent");
  return tag(isMe(holder) ? "With you" : `With ${holder}`, "claimed");
}

const isMyVerdict = (last) => last?.action === "useful" && isMe(last.who);

export const reasons = (thread, alert) =>
  h("div", { key: "reasons", class: "reasons" },
    h("p", { class: "facts" }, kindTag(alert), h("span", {}, "raised ", ago(alert.at)),
      alert.kind === "fight" && h("span", {}, "latest attack ", ago(alert.last_at))),
    h("ul", {}, alert.reasons.map((reason) => h("li", {}, reason))));

// Each button keeps its place and its meaning. What takes something back is in the line below.
export function desk(thread, alert, changed) {
  const state = alert?.handling ?? thread.handling;
  const [holder, snoozed] = [state.claimed_by, state.snoozed_until > now()];
  const busy = thread.erased || isSaving(thread.thread_id);
  const act = (verb, control) => () => perform(action(thread, alert, verb, changed, control));
  const once = (text, verb, shortcut, done) => button(text, !done && act(verb), { shortcut, pressed: done, off: busy });
  const takeOver = async () => await ask(`Take this over from ${holder}?`, `${holder} will see that you did.`, "Take over")
    && act("take_over", "claim")();
  return h("div", { key: "desk", class: "desk", tabindex: -1, "aria-busy": String(busy) },
    h("div", { class: "actions" },
      !holder ? button("Claim", act("claim"), { shortcut: "c", class: "primary", off: busy })
        : button(isMe(holder) ? "Release" : "Take over…", isMe(holder) ? act("release", "claim") : takeOver, { shortcut: "c", off: busy }),
      once("Snooze 1 h", "snooze", "s", snoozed), once("Resolve", "resolve", "r", state.resolved),
      alert && [once("Useful", "useful", "y", state.verdict === "useful"),
        once("False alarm", "false_alarm", "f", state.verdict === "false_alarm")],
      outside(alert?.link || thread.link, thread.platform)),
    h("div", { class: "state" },
      h("p", { class: "facts" }, holder && claimTag(thread, holder), stateTags(state), lastAction(thread)),
      state.resolved || snoozed ? button("Reopen", act("reopen"), { key: "reopen", class: "plain", off: busy })
        : isMyVerdict(thread.actions.at(-1)) && button("Take back", act("undo"), { key: "undo", class: "plain", off: busy })));
}

const DONE = {
  claim: "claimed it", release: "released it", useful: "found the alert useful", false_alarm: "called it a false alarm",
  snooze: "snoozed it", resolve: "resolved it", reopen: "reopened it",
  locked: "shows it locked", unlocked: "shows it unlocked", removed: "shows it removed", restored: "shows it restored",
  removed_comment: "shows a comment removed", restored_comment: "shows a comment approved",
};

export const logLine = ({ who, action: verb, at_ms }) =>
  [h("bdi", {}, who), ` ${DONE[verb] ?? verb} · ${when(at_ms / 1000)}`];

const lastAction = ({ actions }) => h("span", {}, actions.length ? logLine(actions.at(-1)) : "Nobody has acted on this yet.");
