"""Reads the items that a feed pushes, in any of Reddit's shapes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from hackles.clock import Clock
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import VOTES, Batch, ItemUpdate
from hackles.schemas.records import STALE_SECONDS
from hackles.streams.fields import AuthorHash
from hackles.streams.reddit.listings import listed_records
from hackles.streams.reddit.names import subreddit_name
from hackles.streams.reddit.outcomes import logged, updates_of
from hackles.streams.reddit.parsing import id_of, read_at, time_of, to_event


class RedditItems:
    """A `PushFormat`."""

    def __init__(
        self, hash_author: AuthorHash, subreddits: Collection[str], delay: int, clock: Clock
    ) -> None:
        """With no `subreddits`, it takes all. A flag counts from `delay` seconds after posting."""
        self._hash_author, self._subreddits = hash_author, subreddits
        self._delay, self._clock = delay, clock

    def records(self, value: Any) -> Iterator[Any]:
        return listed_records(value)

    def id_of(self, record: Any) -> str | None:
        return id_of(record)

    def read(self, record: dict[str, Any], now: int) -> Batch | None:
        if not self._wanted(record.get("subreddit")):
            return None
        if "action" not in record:
            return self._item(record, now)
        updates = logged(record, self._time(record, "created_utc", now))
        return Batch([], 0, updates=updates) if updates else None

    def _wanted(self, subreddit: object) -> bool:
        """What names none is judged by its other fields."""
        with suppress(BadRecordError):
            if self._subreddits and isinstance(subreddit, str):
                return subreddit_name(subreddit) in self._subreddits
        return True

    def _item(self, record: dict[str, Any], now: int) -> Batch:
        """A part of an item can be an update, unless it holds a text."""
        read = read_at(record, self._clock)
        at = min(now, read or self._time(record, "retrieved_on", now))
        updates = updates_of(record, at)
        try:
            event = to_event(record, self._hash_author, escaped=True, clock=self._clock)
        except BadRecordError:
            if not updates or (not _withdraws(updates) and record.keys() & {"body", "title"}):
                raise
            return Batch([], 0, updates=updates)
        # Every new item says that it is up and undisputed. Sent again, that must undo nothing.
        idle = [*VOTES] * (at < event.created_utc + self._delay)
        if at < event.created_utc + STALE_SECONDS and not read:
            idle += ["up", "unlocked"]
        return Batch([event], 0, updates=[one for one in updates if one.what not in idle])

    def _time(self, record: dict[str, Any], name: str, now: int) -> int:
        return min(now, time_of(record[name], name, self._clock)) if record.get(name) else now


def _withdraws(updates: list[ItemUpdate]) -> bool:
    return any(one.what in ("deleted", "removed", "withheld") for one in updates)
