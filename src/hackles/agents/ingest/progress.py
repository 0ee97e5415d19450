"""Records how many comments a shard stores, and how long after they were written."""

from collections import defaultdict
from collections.abc import Sequence

from hackles.schemas.events import Event, Gap, Kind
from hackles.schemas.records import STALE_SECONDS, Checkpoint
from hackles.storage.journal import Store

PROGRESS_SECONDS = 10


class ProgressMeter:
    """Only a community's newest comments show its lag: older ones are sent as context."""

    def __init__(self, store: Store) -> None:
        self._store, self._comments, self._next_note = store, 0, 0.0
        self._lag: int | None = None
        self._newest: dict[str, int] = {}
        self._late_since: dict[str, int] = {}

    def add(self, events: Sequence[Event], now: int, live: bool) -> list[Gap]:
        """Takes new events, and returns a gap for each community whose feed is late."""
        comments, written = [e for e in events if e.kind is Kind.COMMENT], defaultdict(list)
        self._comments += len(comments)
        for comment in comments if live else ():
            if comment.pushed or not comment.backfilled_at:
                written[comment.subreddit].append(min(comment.created_utc, now))
        newest = {name: max(times) for name, times in written.items()}
        newest = {n: time for n, time in newest.items() if not time < self._newest.get(n, 0) <= now}
        if not newest:
            return []
        self._newest |= newest
        self._lag, was_late = now - min(newest.values()), bool(self._late_since)
        for name, time in newest.items():
            if now - time > STALE_SECONDS:
                self._late_since.setdefault(name, time)
            else:
                self._late_since.pop(name, None)
        if bool(self._late_since) != was_late:
            self._next_note = 0
        late = newest.keys() & self._late_since.keys()
        return [Gap(name, self._late_since[name], now, "late") for name in late]

    def note(self, checkpoint: Checkpoint) -> None:
        """Stores what it has counted, every few seconds."""
        now = self._store.clock.monotonic()
        if checkpoint.clock and (checkpoint.finished or now >= self._next_note):
            self._store.note_progress(checkpoint, self._comments, self._lag)
            self._comments, self._lag, self._next_note = 0, None, now + PROGRESS_SECONDS
