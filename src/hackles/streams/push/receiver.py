"""A pushed request's body, in any of Reddit's shapes, to a batch."""

import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import Struct, field

from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.events import Batch, ItemUpdate, count_kinds
from hackles.schemas.records import STALE_SECONDS
from hackles.streams.arrival import dead_letter, stamp_arrival
from hackles.streams.decoding import parse_json
from hackles.streams.fields import AuthorHash
from hackles.streams.reddit.listings import listed_records
from hackles.streams.reddit.names import subreddit_name
from hackles.streams.reddit.outcomes import logged, updates_of
from hackles.streams.reddit.parsing import id_of, read_at, time_of, to_event

MOST_ITEMS = 10_000
MOST_MARKS = 1_000_000
"""Commas and opening brackets. Each may become an object, so they bound a parser's memory."""
MOST_REASONS = 100


class TooMuchError(HacklesError):
    """It would be taken in smaller parts."""


class Refusal(Struct):
    item: int
    """Its place among the request's items, from 0."""
    reason: str


class Receipt(Struct):
    """What a request held. An item that was stored before counts like a new one."""

    posts: int = 0
    comments: int = 0
    late: int = 0
    """Of those, how many were over 30 minutes old: they are context, and raise no alert."""
    updates: int = 0
    """Items that told of a deletion, removal, lock or flag."""
    ignored: int = 0
    """Items of other subreddits, and mod log entries about other things."""
    refused: int = 0
    reasons: list[Refusal] = field(default_factory=list)
    """For the first hundred that were refused."""


class Receiver:
    """For one thread at a time."""

    def __init__(self, hash_author: AuthorHash, subreddits: Collection[str], delay: int) -> None:
        """With no `subreddits`, it takes all. A flag counts from `delay` seconds after posting."""
        self._hash_author, self._subreddits, self._delay = hash_author, subreddits, delay
        self._tick = 0

    def read(self, body: bytes, lines: bool) -> tuple[Batch, Receipt]:
        """Raises `BadRecordError` if the body is not JSON, and `TooMuchError`."""
        if sum(map(body.count, (b",", b"{", b"["))) > MOST_MARKS:
            raise TooMuchError(f"A request may hold {MOST_MARKS:,} commas and brackets.")
        records = list(
            islice(_lines(body) if lines else listed_records(parse_json(body)), MOST_ITEMS + 1)
        )
        if len(records) > MOST_ITEMS:
            raise TooMuchError(f"A request may hold {MOST_ITEMS:,} items.")
        batch, receipt = Batch([], int(time.time())), Receipt()
        for number, record in enumerate(records):
            try:
                self._take(record, batch, receipt)
            except BadRecordError as error:
                receipt.refused += 1
                batch.dead_letters.append(dead_letter("push", id_of(record), error))
                if len(receipt.reasons) < MOST_REASONS:
                    receipt.reasons.append(Refusal(number, str(error)))
        stamp_arrival(batch.events, self._tick, batch.tick)
        self._tick, counts = batch.tick, count_kinds(batch.events)
        batch.watermarks = {"": batch.tick}
        receipt.posts, receipt.comments = counts["posts"], counts["comments"]
        receipt.late = sum(bool(event.backfilled_at) for event in batch.events)
        return batch, receipt

    def _take(self, record: Any, batch: Batch, receipt: Receipt) -> None:
        if isinstance(record, BadRecordError):
            raise record
        if not isinstance(record, dict):
            raise BadRecordError("not a JSON object")
        if not self._wanted(record.get("subreddit")):
            receipt.ignored += 1
            return
        if "action" in record:
            updates = logged(record, _time(record, "created_utc", batch.tick))
            receipt.ignored += not updates
        else:
            updates = self._item(record, batch)
        batch.updates += updates
        receipt.updates += bool(updates)

    def _wanted(self, subreddit: object) -> bool:
        """What names none is judged by its other fields."""
        with suppress(BadRecordError):
            if self._subreddits and isinstance(subreddit, str):
                return subreddit_name(subreddit) in self._subreddits
        return True

    def _item(self, record: dict[str, Any], batch: Batch) -> list[ItemUpdate]:
        """Adds it if it is whole. A part can be an update, unless it holds a text."""
        at = min(batch.tick, read_at(record) or _time(record, "retrieved_on", batch.tick))
        updates = updates_of(record, at)
        try:
            event = to_event(record, self._hash_author, escaped=True)
        except BadRecordError:
            only_flags = all(one.what not in ("deleted", "removed", "withheld") for one in updates)
            if not updates or (only_flags and record.keys() & {"body", "title"}):
                raise
            return updates
        event.pushed = True
        batch.events.append(event)
        # Every new item says that it is up and undisputed. Sent again, that must undo nothing.
        idle = ["controversial", "uncontroversial"] * (at < event.created_utc + self._delay)
        if at < event.created_utc + STALE_SECONDS and not read_at(record):
            idle += ["up", "unlocked"]
        return [one for one in updates if one.what not in idle]


def _time(record: dict[str, Any], name: str, now: int) -> int:
    return min(now, time_of(record[name], name, SYSTEM_CLOCK)) if record.get(name) else now


def _lines(body: bytes) -> Iterator[Any]:
    for line in filter(bytes.strip, body.split(b"\n", 4 * MOST_ITEMS)):
        try:
            yield from listed_records(parse_json(line))
        except BadRecordError as error:
            yield error
