"""Reads from Reddit which of the warm threads have been locked or removed."""

import logging
from collections import deque
from collections.abc import Iterator
from typing import Any

from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import REDDIT, Action, Scope, handling
from hackles.storage.incidents import Incidents
from hackles.streams.reddit import Reddit, UnavailableError

log = logging.getLogger(__name__)
WARM = 2.0  # heat: a thread is known to be closed before it would alert
ACTIVE_SECONDS = 6 * 3600
LOGS_A_ROUND = 2
_LOGGED = {
    "lock": "locked",
    "unlock": "unlocked",
    "removelink": "removed",
    "spamlink": "removed",
    "approvelink": "restored",
}


class Patrol:
    """A round takes three requests at most."""

    def __init__(self, reddit: Reddit, store: Incidents, scope: Scope) -> None:
        self._reddit, self._store, self._scope = reddit, store, scope
        self._turns: deque[str] = deque()
        self._refused: set[str] = set()

    def run(self, now: int) -> None:
        warm = self._store.warm_threads(now - ACTIVE_SECONDS, WARM, most=1000)
        threads = dict([item for item in warm.items() if self._scope.covers(item[1])][:100])
        try:
            if threads and self._reddit.signed_in:
                self._turns += set(threads.values()) - self._refused - set(self._turns)
                for _ in range(min(LOGS_A_ROUND, len(self._turns))):
                    self._read_log(self._turns.popleft(), threads)
            if threads:
                self._store.add_actions(list(self._changes(threads, now)))
        except HacklesError as error:
            log.warning("Locks and removals will be read later. %s", error)

    def _read_log(self, subreddit: str, threads: dict[str, str]) -> None:
        try:
            listing = self._reddit.get_once(f"/r/{subreddit}/about/log/", limit=500)
        except UnavailableError:
            log.info("This account may not read r/%s's mod log", subreddit)
            self._refused.add(subreddit)
            return
        found = (_logged(child["data"], subreddit) for child in listing["data"]["children"])
        self._store.add_actions([one for one in found if one and one.thread_id in threads])

    def _changes(self, threads: dict[str, str], now: int) -> Iterator[Action]:
        """Anyone can see a lock, and most removals, on the post itself."""
        names = ",".join(f"t3_{thread_id}" for thread_id in threads)
        posts = self._reddit.get_once("/api/info/", id=names)["data"]["children"]
        actions = self._store.actions(threads)
        for post in (thing["data"] for thing in posts if thing["data"].get("id") in threads):
            known, removed = handling(actions[post["id"]]), post.get("removed_by_category")
            changes = ["locked" if post.get("locked") else "unlocked"] * (
                bool(post.get("locked")) != known.locked
            )
            changes += ["removed"] * bool(removed and not known.removed)
            if known.removed and "removed_by_category" in post and not removed:
                changes.append("restored")
            for change in changes:
                yield Action(post["id"], threads[post["id"]], 1000 * now, REDDIT, change)


def _logged(entry: dict[str, Any], subreddit: str) -> Action | None:
    """The moderator's name is not kept."""
    kind, _, target = str(entry.get("target_fullname")).partition("_")
    thread_id = str(entry.get("target_permalink")).partition("/comments/")[2].partition("/")[0]
    at_ms, what = int(1000 * entry["created_utc"]), entry.get("action")
    if kind == "t1" and what in ("removecomment", "spamcomment"):
        return Action(thread_id, subreddit, at_ms, REDDIT, "removed_comment", comment_id=target)
    if kind == "t3" and what in _LOGGED:
        return Action(target, subreddit, at_ms, REDDIT, _LOGGED[what])
    return None
