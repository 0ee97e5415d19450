// Starts the page that the address names. A page is a function that gives its view.

import { healthPage } from "./pages/health.js";
import { practicePage } from "./pages/practice.js";
import { queuePage } from "./pages/queue.js";
import { reviewPage } from "./pages/review.js";
import { threadPage } from "./pages/thread.js";
import { threadsPage } from "./pages/threads.js";
import { tonePage } from "./pages/tone.js";
import { listenForKeys } from "./common/keys.js";
import { mount } from "./common/screen.js";
import { shell } from "./common/shell.js";

const PAGES = {
  "": threadsPage, queue: queuePage, thread: threadPage, tone: tonePage, health: healthPage,
  review: reviewPage, practice: practicePage,
};

const [, page, id] = location.pathname.split("/");
const view = PAGES[page](id && decodeURIComponent(id));
mount(() => shell(view));
listenForKeys();
