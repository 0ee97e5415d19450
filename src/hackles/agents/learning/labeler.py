"""Fetches live comments again once their votes are in."""

import logging
from collections.abc import Collection

from msgspec.structs import replace

from hackles.agents.learning.store import Learning
from hackles.schemas.events import Batch, Label
from hackles.streams.reddit.client import IDS_A_REQUEST, OutageError, Reddit, UnavailableError
from hackles.streams.reddit.outcomes import deletions
from hackles.streams.reddit.parsing import flag_of

log = logging.getLogger(__name__)
REQUESTS_UNDER = 85  # in the last minute, so that polls always have room
SECONDS_A_TURN = 1.0
PATIENCE_SECONDS = 60  # before a request that is not full, and after a failure
LATE_SECONDS = 6 * 3600  # a lagging worker may still store comments this much older
OLDEST_SECONDS = 30 * 86_400


class Labeler:
    def __init__(
        self,
        reddit: Reddit,
        store: Learning,
        subreddits: Collection[str],
        delay: int,
        requests_under: int = REQUESTS_UNDER,
    ) -> None:
        self._requests_under = requests_under
        self._reddit, self._store, self._subreddits, self._delay = reddit, store, subreddits, delay
        self._next_turn, self._oldest = 0.0, 0

    def fetch(self, now: int) -> Batch:
        """Labels, and updates of deletions, in about a second at most.

        What it leaves, or what is not stored, it fetches later.
        """
        found = Batch([], 0)
        started, room = (
            self._store.clock.monotonic(),
            self._requests_under - self._reddit.sent_in_last_minute(),
        )
        if started < self._next_turn or room <= 0:
            return found
        newest, most = now - self._delay, room * IDS_A_REQUEST
        oldest = max(self._oldest, newest - OLDEST_SECONDS)
        due = self._store.unlabelled(self._subreddits, oldest, newest, most)
        self._oldest = (due[0].created_utc if due else newest) - LATE_SECONDS
        labels = found.labels
        try:
            while len(labels) < len(due):
                found.take(self._read(due[len(labels) : len(labels) + IDS_A_REQUEST], now))
                if self._store.clock.monotonic() - started > SECONDS_A_TURN:
                    break
        except (OutageError, UnavailableError) as error:
            log.warning("Labels will be fetched later. %s", error)
            self._next_turn = self._store.clock.monotonic() + PATIENCE_SECONDS
        if len(labels) == len(due) < most:
            self._next_turn = self._store.clock.monotonic() + PATIENCE_SECONDS
        return found

    def _read(self, due: list[Label], now: int) -> Batch:
        records = self._reddit.info([f"t1_{label.id}" for label in due])
        flags = {record.get("id"): flag_of(record) for record in records}
        labels = [replace(label, at=now, controversial=flags.get(label.id)) for label in due]
        return Batch([], 0, labels=labels, updates=deletions(records, now))
