// A list that is paged, counted and kept up to date, and whose rows never move under the user.

import { Query, refreshMoved, request, withQuery } from "./api.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { changing } from "./screen.js";
import { button, placeholder, table } from "./widgets.js";

const IDLE_SECONDS = 30;
let lastUsed = 0;

for (const type of ["pointermove", "pointerdown", "keydown", "wheel", "visibilitychange"]) {
  document.addEventListener(type, () => (lastUsed = performance.now()), { passive: true });
}

const unattended = () => performance.now() - lastUsed > 1000 * IDLE_SECONDS
  && !document.querySelector("main :is(li, tr, article):is(:hover, :focus-within)");

// New rows wait behind a button, and those that have left stay where they are, until the user
// asks, turns the page or has been away. `lookUp(ids)` gives the address of rows that have left.
// `nouns` are what a row is called, and the plural if that is irregular.
export class LiveList extends Query {
  rows = [];
  #offset = 0;
  #filtered;
  #wanted = false; // whether the user has asked for what is waiting

  constructor(address, { id, nouns, size = 25, rowsOf = (data) => data, lookUp, ...options }) {
    super(() => {
      if (address() !== this.#filtered) [this.#filtered, this.#offset] = [address(), 0];
      return address() && withQuery(address(), { offset: this.#offset, limit: size });
    }, options);
    Object.assign(this, { id, nouns, size, rowsOf, lookUp });
  }

  get #latest() {
    return this.data ? this.rowsOf(this.data) : [];
  }

  async load(address) {
    const answer = await request(address);
    const listed = new Set(this.rowsOf(answer.data).map(this.id));
    const left = address === this.answered ? this.rows.map(this.id).filter((id) => !listed.has(id)) : [];
    const others = this.lookUp && left.length ? this.rowsOf((await request(this.lookUp(left))).data) : [];
    return { ...answer, others };
  }

  received(moved) {
    if (moved || this.#wanted || !this.data || !this.rows.length || unattended()) this.settle();
    else if (!this.error) {
      const fresh = new Map([...this.#latest, ...this.others].map((row) => [this.id(row), row]));
      const missing = (row) => (this.lookUp ? { ...row, title: "", erased: true } : row);
      this.rows = this.rows.map((row) => fresh.get(this.id(row)) ?? missing(row));
    }
    super.received();
  }

  settle() {
    [this.rows, this.#wanted] = [this.#latest, false];
    if (this.data && !this.rows.length && this.#offset) this.#turnTo(0);
  }

  // Shows at once what an action has made of a row.
  replace(changed) {
    this.rows = this.rows.map((row) => (this.id(row) === this.id(changed) ? changed : row));
  }

  hasLeft(row) {
    return !this.#latest.some((one) => this.id(one) === this.id(row));
  }

  #turnTo(offset) {
    this.#offset = Math.max(0, offset);
    refreshMoved();
  }

  // The true count, the way to other pages, and the button for what is waiting.
  controls(shortcut) {
    const shown = this.rows.map(this.id);
    const fresh = this.#latest.filter((row) => !shown.includes(this.id(row))).length;
    const behind = String(shown) !== String(this.#latest.map(this.id));
    const end = Math.min(this.total, this.#offset + this.size);
    const turn = (text, label, by, off) =>
      button(text, changing(() => this.#turnTo(this.#offset + by)), { key: label, "aria-label": label, off });
    const update = () => {
      this.#wanted = true;
      this.refresh();
    };
    return h("div", { key: "controls", class: "list-controls", tabindex: -1 },
      h("span", { class: "muted" }, this.total > this.size && `${number(this.#offset + 1)}–${number(end)} of `,
        counted(this.total, ...this.nouns)),
      behind && button(fresh ? `Show ${fresh} new` : "Update", update, { shortcut, class: fresh ? "primary" : "" }),
      (this.total > this.size || this.#offset > 0) && [
        turn("‹", "Previous page", -this.size, !this.#offset), turn("›", "Next page", this.size, end >= this.total)]);
  }

  // `whenEmpty` shows only if the whole list is known to be empty.
  view(draw, whenEmpty, shortcut) {
    if (!this.data) return placeholder(this);
    return [(this.total > 0 || this.rows.length > 0) && this.controls(shortcut),
      this.rows.length ? draw(this.rows) : !this.total && whenEmpty];
  }

  table(label, columns, whenEmpty, kind = () => "") {
    return this.view((rows) => table(label, columns, rows, (row) => ({ key: this.id(row), class: kind(row) })), whenEmpty);
  }
}
