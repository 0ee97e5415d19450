// Asks the API. Every request has a time limit, and a query keeps asking until the page is left.

import { drawSteadily } from "./screen.js";

const PATIENCE_SECONDS = 8;
const RETRY_SECONDS = 2;
export const queries = [];

// A path, with its ids escaped: path`threads/${id}`.
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

// Leaves out what is empty, and repeats the name for each value of a list.
export function withQuery(address, values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  return query ? `${address}${address.includes("?") ? "&" : "?"}${query}` : address;
}

// Gives `data` and, for a list, its `total`. An error is `refused` if asking again cannot help.
export async function request(address, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let reply, data;
  try {
    reply = await fetch(`${location.origin}/api/${address}`, { ...post, signal: AbortSignal.timeout(1000 * PATIENCE_SECONDS) });
    data = await reply.json();
  } catch {
    throw new Error("Hackles is not answering.");
  }
  if (reply.ok) return { data, total: Number(reply.headers.get("X-Total-Count")) };
  throw Object.assign(new Error(data.error), { status: reply.status, refused: [404, 409, 422].includes(reply.status) });
}

// Holds the latest answer from `address()`, which may change, and gives nothing while it is not known.
export class Query {
  data = null;
  total = 0;
  error = null;
  answered = null; // the address that `data` or `error` is from
  asked = null; // the latest address to have been asked
  #turn = 0;
  #timer;

  constructor(address, { seconds = 4, onAnswer = () => {} } = {}) {
    Object.assign(this, { address, seconds, onAnswer });
    queries.push(this);
    queueMicrotask(refreshMoved);
  }

  get loading() {
    return Boolean(this.address()) && this.address() !== this.answered;
  }

  // Only the latest call counts, so an answer from before an action cannot hide its effect.
  async refresh() {
    const [turn, address] = [++this.#turn, this.address()];
    clearTimeout(this.#timer);
    this.asked = address;
    if (!address) return void (this.error = null);
    const answer = await this.load(address).catch((error) => ({ error }));
    if (turn !== this.#turn) return;
    const moved = address !== this.answered;
    if (moved || answer.error?.refused) this.data = null;
    Object.assign(this, { error: null, answered: address }, answer);
    const wait = this.error && !this.error.refused ? RETRY_SECONDS : this.seconds;
    if (wait < Infinity) this.#timer = setTimeout(() => document.hidden || this.refresh(), 1000 * wait);
    this.received(moved);
    refreshMoved(); // another query's address may have waited for this answer
    drawSteadily();
  }

  load(address) {
    return request(address);
  }

  received() {
    if (!this.error) this.onAnswer(this.data);
  }

  stop() {
    this.address = () => null;
    this.refresh();
    queries.splice(queries.indexOf(this), 1);
  }
}

export function refreshAll() {
  for (const query of queries) if (query.seconds < Infinity || query.error) query.refresh();
}

// Call it when something that an address depends on has changed.
export function refreshMoved() {
  for (const query of queries) if (query.address() !== query.asked) query.refresh();
}

export const lostConnection = () => queries.find(({ error }) => error && !error.refused)?.error;

document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
