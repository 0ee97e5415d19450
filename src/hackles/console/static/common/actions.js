// Saves what the user does: once, visibly, and with a way back.

import { refreshAll } from "./api.js";
import { askName } from "./dialogs.js";
import { h, isSecondClick } from "./dom.js";
import { changing, draw } from "./screen.js";
import { knownName } from "./site.js";
import { button } from "./widgets.js";

const DOUBLE_PRESS_MS = 600;
const NOTICE_SECONDS = 30;
const saving = new Set();
const finished = new Map();
let notice = null;

export const isSaving = (item) => saving.has(item);

// The second half of a double press would meet a button or a post that nobody has seen yet.
const justUsed = (control) => performance.now() - finished.get(control) < DOUBLE_PRESS_MS;

// `send(who)` saves it, and must be safe to repeat. `item` takes one action at a time.
// `said` tells what was done, and `undo(result)` gives the action that takes it back.
export async function perform(action) {
  const { item, control = item, send, said, undo } = action;
  if (isSaving(item) || justUsed(control)) return;
  saving.add(item);
  const who = knownName() || await askName();
  if (who) {
    tell({ text: "Saving…" });
    try {
      const result = await send(who);
      notice = said && { text: said, undo: undo?.(result) };
    } catch (error) {
      const doubt = error.status ? "Not saved." : "Not saved, as far as this page knows.";
      notice = { text: `${doubt} ${error.message}`, failed: true, again: !error.refused && action };
    }
    const shown = notice; // it stays if the user still has to try again
    if (!shown?.again) setTimeout(() => notice === shown && tell(null), 1000 * NOTICE_SECONDS);
    finished.set(control, performance.now());
    refreshAll();
  }
  saving.delete(item);
  draw();
}

function tell(what) {
  notice = what;
  draw();
}

export const noticeBar = () =>
  h("div", { key: "notice", class: `notice ${notice?.failed ? "failed" : ""}`, role: "status" }, notice && [
    h("bdi", {}, notice.text),
    notice.undo && button("Undo", (event) => isSecondClick(event) || perform({ ...notice.undo, control: "undo" }), { shortcut: "u" }),
    notice.again && button("Try again", () => perform({ ...notice.again, control: "again" })),
    button("×", changing(() => (notice = null)), { "aria-label": "Dismiss" })]);
