// What every page needs to know: the feed, the communities, the time and the user's name.

import { Query } from "./api.js";

let ahead = 0;

export const overview = new Query(() => "overview", {
  seconds: 5,
  onAnswer({ clock }) {
    ahead = clock - Date.now() / 1000;
  },
});

// By the server's clock, since the browser's may be wrong.
export const now = () => Date.now() / 1000 + ahead;

export const isLive = () => overview.data.feed !== "none";

export const community = (name) => overview.data.subreddits.find((one) => one.name === name) ?? {};

export const knownName = () => overview.data?.user || localStorage.who || "";

export const isMe = (name) => name.toLowerCase() === knownName().toLowerCase();
