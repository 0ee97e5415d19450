// A thread's comments: what is unfolded, what is marked, and the way from one mark to the next.

import { path, Query } from "../common/api.js";
import { h } from "../common/dom.js";
import { counted, number } from "../common/format.js";
import { changing, draw, goTo } from "../common/screen.js";
import { button } from "../common/widgets.js";
import { commentRow, indent, isAngry, isHostile } from "./comment.js";
import { firstIds, folded, ordered, withContext } from "./outline.js";

const SHORT_THREAD = 12; // too short to be worth folding

export class ReplyTree {
  comments = new Map(); // all that are known, by id
  nodes = new Map(); // those that are laid out; newer ones wait, so that nothing moves
  #shown = new Set();
  #details = new Map();
  #person = null;
  #current = null;

  // `alert()` gives the alert whose comments are marked, if there is one.
  constructor(threadId, alert) {
    Object.assign(this, { threadId, alert });
  }

  #ids(test) {
    return [...this.comments.values()].filter((comment) => this.nodes.has(comment.id) && test(comment)).map(({ id }) => id);
  }

  get #evidence() {
    const alert = this.alert();
    return new Set(alert ? [alert.comment_id, ...alert.comment_ids] : []);
  }

  // What Previous and Next go through, oldest first, and its name.
  get #trail() {
    if (this.#person) return [`Person ${this.#person}`, this.#ids(({ person }) => person === this.#person)];
    const evidence = this.#evidence;
    if (!evidence.size) return ["Hostile", this.#ids(isHostile)];
    return [this.alert().kind === "fight" ? "Fight" : "Alert", this.#ids(({ id }) => evidence.has(id))];
  }

  #unfold(ids) {
    for (const id of ids) this.#shown.add(id);
  }

  layOut() {
    const known = this.nodes;
    this.nodes = ordered([...this.comments.values()]);
    const notable = [...new Set([...this.#trail[1], ...this.#ids(isHostile), ...this.#ids(isAngry)])];
    this.#unfold(withContext(this.nodes, notable));
    if (known.size) this.#unfold(withContext(this.nodes, this.#ids(({ id }) => !known.has(id))));
    else if (!notable.length || this.nodes.size <= SHORT_THREAD) this.#unfold(firstIds(this.nodes.values()));
  }

  // Opens the alert's first attack, or else its first comment.
  openAlert() {
    this.#person = null;
    const [, trail] = this.#trail;
    this.#unfold(withContext(this.nodes, trail));
    this.open(trail.find((id) => this.alert().attack_ids.includes(id)) ?? trail[0]);
  }

  open(id) {
    this.#current = id;
    this.#unfold(withContext(this.nodes, [id]));
    draw();
    goTo(document.getElementById(`comment-${id}`), "start");
  }

  #follow({ id, person }) {
    this.#person = this.#person === person ? null : person;
    this.#unfold(withContext(this.nodes, this.#trail[1]));
    this.open(id);
  }

  #toggle(id) {
    this.#details.get(id)?.stop();
    if (!this.#details.delete(id)) {
      this.#details.set(id, new Query(() => path`threads/${this.threadId}/comments/${id}`, { seconds: 60 }));
    }
  }

  stepper() {
    const [name, trail] = this.#trail;
    const at = trail.indexOf(this.#current);
    const step = (text, label, shortcut, id) =>
      button(text, () => this.open(id), { shortcut, "aria-label": label, off: !id });
    return trail.length > 0 && [
      h("span", { class: "position" }, h("b", {}, name), at < 0 ? `: ${number(trail.length)}` : ` ${at + 1} of ${number(trail.length)}`),
      this.#person && button("×", changing(() => (this.#person = null)), { key: "stop", "aria-label": "Stop following" }),
      step("↑", "Previous marked comment", "k", trail[at - 1]), step("↓", "Next marked comment", "j", trail[at + 1])];
  }

  #fold(nodes, noun) {
    const heated = nodes.map(({ id }) => this.comments.get(id)).filter((one) => one && (isHostile(one) || isAngry(one))).length;
    const text = heated ? `${counted(nodes.length, `more ${noun}`)}, ${number(heated)} heated` : counted(nodes.length, `calm ${noun}`);
    const unfold = () => {
      this.#unfold(firstIds(nodes));
      draw();
      goTo(document.getElementById(`comment-${nodes[0].id}`));
    };
    return h("li", { key: `fold ${nodes[0].id}`, class: "fold", ...indent(nodes[0].depth) }, button(`Show ${text}`, unfold, { class: "plain" }));
  }

  view({ subreddit, comment_noun: noun }) {
    const [evidence, mark] = [this.#evidence, this.alert()?.kind === "fight" ? "In the fight" : "In the alert"];
    const row = ({ id, depth }, comment = this.comments.get(id)) => comment && commentRow(comment, {
      subreddit, depth, mark: evidence.has(id) && mark, current: id === this.#current,
      followed: comment.person === this.#person, follow: () => this.#follow(comment),
      forecast: this.#details.get(id), toggle: changing(() => this.#toggle(id)),
    });
    return h("ol", { key: "tree", class: "tree" },
      folded(this.nodes, this.#shown).map((one) => (Array.isArray(one) ? this.#fold(one, noun) : row(one))));
  }
}
