// Draws the Markdown that people commonly write. It builds elements, and never reads text as
// HTML. An image is only a link, so nothing is fetched. What it does not know stays as written.

import { h } from "./dom.js";

const DEEPEST = 5;
// Each part has a longest length, so a text full of openers cannot make the search slow.
const INLINE = new RegExp([
  /\\(?<escaped>[!-/:-@[-`{-~])/,
  /`(?<code>[^`\n]{1,500})`/,
  /!?\[(?<label>[^[\]\n]{0,300})\]\((?<address>https?:\/\/(?:[^\s()]|\([^\s()]{0,100}\)){1,1000})\)/,
  /(?<bare>https?:\/\/[^\s<>]{0,1000}[^\s<>.,;:!?)'"*])/,
  /\*\*(?=\S)(?<strong>[^\n]{1,500}?)\*\*/,
  /~~(?<del>[^\n]{1,500}?)~~/,
  />!(?<mark>[^\n]{1,500}?)!</,
  /(?<![\w*])(?<sign>[*_])(?=[^\s*_])(?<em>[^*_\n]{0,499}[^\s*_])\k<sign>(?![\w*])/,
].map((part) => part.source).join("|"), "g");

// A moderator must see where a link really leads.
function link(address, label) {
  if (!URL.canParse(address)) return label || address;
  return [h("a", { href: address, target: "_blank", rel: "noreferrer nofollow" }, label || address),
    label && h("span", { class: "muted" }, ` (${new URL(address).host})`)];
}

function styled({ escaped, code, label, address, bare, ...styles }, depth) {
  if (escaped) return escaped;
  if (code) return h("code", {}, code);
  if (address || bare) return link(address ?? bare, label);
  const tag = ["strong", "del", "mark", "em"].find((name) => styles[name]);
  return h(tag, {}, inline(styles[tag], depth + 1));
}

function inline(text, depth = 0) {
  const parts = [];
  let done = 0;
  for (const found of depth < DEEPEST ? text.matchAll(INLINE) : []) {
    parts.push(text.slice(done, found.index), styled(found.groups, depth));
    done = found.index + found[0].length;
  }
  return [parts, text.slice(done)];
}

const STARTS = { quote: /^ {0,3}>(?!!) ?/, item: /^ {0,8}[-*+] +/, heading: /^#{1,6} +/, blank: /^\s*$/ };

// Runs of lines of one kind, without the marks that start them.
function blocks(text) {
  const found = [];
  let fenced = false;
  for (const line of text.split(/\r?\n/)) {
    if (/^```[\w+-]*\s*$/.test(line)) {
      fenced = !fenced;
      continue;
    }
    const kind = fenced ? "code" : Object.keys(STARTS).find((name) => STARTS[name].test(line)) ?? "text";
    if (found.at(-1)?.kind !== kind) found.push({ kind, lines: [] });
    found.at(-1).lines.push(kind in STARTS ? line.replace(STARTS[kind], "") : line);
  }
  return found;
}

export const markdown = (text, depth = 0) => blocks(text).map(({ kind, lines }) => {
  const whole = lines.join("\n");
  if (kind === "quote") return h("blockquote", {}, depth < DEEPEST ? markdown(whole, depth + 1) : whole);
  if (kind === "item") return h("ul", {}, lines.map((line) => h("li", {}, inline(line))));
  if (kind === "code") return h("pre", {}, whole);
  return kind !== "blank" && h("p", { dir: "auto", class: kind }, inline(whole));
});
