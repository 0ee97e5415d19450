// What surrounds every page: the links, the state of the feed, the user's name and any trouble.

import { noticeBar } from "./actions.js";
import { lostConnection, queries, refreshMoved } from "./api.js";
import { askName } from "./dialogs.js";
import { h } from "./dom.js";
import { pageLink } from "./filters.js";
import { counted, duration, when } from "./format.js";
import { draw } from "./screen.js";
import { isLive, knownName, overview } from "./site.js";
import { button, placeholder } from "./widgets.js";

const ICON = new URL("../icon.svg", import.meta.url);
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}

function links() {
  const here = `/${location.pathname.split("/")[1].replace("practice", "review")}`;
  const pages = [["/", "Threads"], ["/queue", "Queue"], ["/tone", "Tone"], ["/health", "Health"]];
  if (overview.data?.screening) pages.push(["/review", "Review"]);
  return h("nav", { "aria-label": "Pages" }, pages.map(([address, text]) =>
    h("a", { href: pageLink(address), "aria-current": address === here && "page" }, text)));
}

const inShadow = () => overview.data.subreddits.filter((one) => one.shadow).map((one) => one.display);

function feed() {
  if (lostConnection()) return ["lost", "Not connected"];
  if (!overview.data) return ["stored", "Connecting…"];
  const { lag_seconds: lag, now, trouble } = overview.data;
  if (overview.data.feed === "stalled") return ["stalled", `No feed for ${duration(lag - (lag % 60))}`];
  if (trouble.length) return ["stalled", trouble.length > 1 ? counted(trouble.length, "problem") : trouble[0]];
  if (isLive() && inShadow().length) return ["shadow", "Live, in shadow mode"];
  if (isLive()) return ["live", "Live"];
  return ["stored", now ? `Replayed to ${when(now)}` : "Waiting for comments"];
}

async function rename() {
  await askName();
  refreshMoved();
  draw();
}

const user = () => (overview.data.user
  ? h("bdi", { class: "user", title: "Signed in" }, overview.data.user)
  : button(h("bdi", {}, knownName() || "Your name"), rename, { key: "user", class: "plain user", title: "Change your name" }));

function shadowMode() {
  const { subreddits, shadow } = overview.data;
  const quiet = inShadow();
  const everywhere = subreddits.length ? quiet.length === subreddits.length : shadow;
  return (everywhere || quiet.length > 0) && h("p", { key: "shadow", class: "shadow" }, h("b", {}, "Shadow mode"),
    everywhere ? "" : ` in ${quiet.length > 3 ? counted(quiet.length, "community", "communities") : quiet.join(", ")}`,
    ": alerts are shown here, and no message is sent.");
}

export function shell(page) {
  const [[state, text], lost] = [feed(), lostConnection()];
  root.toggleAttribute("data-ready", queries.every((query) => !query.loading));
  return [
    h("header", { class: "bar" },
      h("a", { class: "brand", href: pageLink("/"), "aria-label": "Hackles" },
        h("img", { src: ICON, alt: "", width: 26, height: 26 }), h("span", {}, "Hackles")),
      links(),
      h("a", { id: "feed", key: "feed", href: pageLink("/health"), "data-state": state }, text),
      overview.data && user(),
      button("◐", switchTheme, { key: "theme", id: "theme", class: "plain", "aria-label": "Switch between light and dark" }),
      h("p", { id: "problem", role: "alert" }, lost && `${lost.message} This page shows what it last knew, and keeps trying.`)),
    h("main", { id: "page", tabindex: -1 }, overview.data ? [shadowMode(), page()] : placeholder(overview), noticeBar()),
  ];
}
