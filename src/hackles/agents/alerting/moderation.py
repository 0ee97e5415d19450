"""Reads from Reddit what has become of the warm threads, and of yesterday's posts."""

import logging
from collections import deque
from collections.abc import Collection

from hackles.agents.alerting.store import Incidents
from hackles.agents.ingest.updates import UpdateHandler
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.streams.reddit.client import IDS_A_REQUEST, Reddit, UnavailableError
from hackles.streams.reddit.listings import listed_records
from hackles.streams.reddit.outcomes import logged, updates_of

log = logging.getLogger(__name__)
WARM = 2.0  # heat: a thread is known to be closed before it would alert
ACTIVE_SECONDS = 6 * 3600
LOGS_A_ROUND = 2
CATCH_UP_SECONDS = 86_400


class ModerationPoller:
    """A round takes four requests at most."""

    def __init__(
        self, reddit: Reddit, store: Incidents, handler: UpdateHandler, scope: Scope
    ) -> None:
        self._reddit, self._store, self._handler, self._scope = reddit, store, handler, scope
        self._turns: deque[str] = deque()
        self._refused: set[str] = set()
        self._posts_read_to = 0

    def run(self, now: int) -> None:
        warm = self._store.warm_threads(now - ACTIVE_SECONDS, WARM, most=1000)
        threads = dict([it for it in warm.items() if self._scope.covers(it[1])][:IDS_A_REQUEST])
        try:
            if threads and self._reddit.signed_in:
                self._turns += set(threads.values()) - self._refused - set(self._turns)
                for _ in range(min(LOGS_A_ROUND, len(self._turns))):
                    self._read_log(self._turns.popleft())
            self._read_posts(threads, now)
            self._read_settled_posts(now)
        except HacklesError as error:
            log.warning("Locks and removals will be read later. %s", error)

    def _read_log(self, subreddit: str) -> None:
        try:
            entries = listed_records(self._reddit.get_once(f"/r/{subreddit}/about/log/", limit=500))
        except UnavailableError:
            log.info("This account may not read r/%s's mod log", subreddit)
            self._refused.add(subreddit)
            return
        self._handler.file([one for e in entries for one in logged(e, int(e["created_utc"]))])

    def _read_settled_posts(self, now: int) -> None:
        """Each is read once more when its comments' labels are: it may be deleted or removed."""
        end = now - self._handler.delay
        due = self._store.live_posts(max(self._posts_read_to, end - CATCH_UP_SECONDS), end)
        due = [post for post in due if self._scope.covers(post[1])][:IDS_A_REQUEST]
        self._read_posts([post_id for post_id, *_ in due], now)
        self._posts_read_to = due[-1][2] if len(due) == IDS_A_REQUEST else end

    def _read_posts(self, ids: Collection[str], now: int) -> None:
        """Anyone can see a lock, a deletion and most removals on the post itself."""
        posts = self._reddit.info([f"t3_{post_id}" for post_id in ids])
        self._handler.file([one for post in posts for one in updates_of(post, now)])
