"""A pushed request's body to a batch."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Protocol

from msgspec import Struct, field

from hackles.clock import Clock
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.events import Batch, count_kinds
from hackles.streams.arrival import dead_letter, stamp_arrival
from hackles.streams.decoding import parse_json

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


class PushFormat(Protocol):
    def records(self, value: Any) -> Iterator[Any]:
        """Those in some decoded JSON."""

    def read(self, record: dict[str, Any], now: int) -> Batch | None:
        """Its event and its updates; None if it is to be ignored. Raises `BadRecordError`."""

    def id_of(self, record: Any) -> str | None:
        """All that a dead letter may keep of it."""


class Receiver:
    """For one thread at a time."""

    def __init__(self, items: PushFormat, clock: Clock) -> None:
        self._items, self._clock, self._tick = items, clock, 0

    def read(self, body: bytes, lines: bool) -> tuple[Batch, Receipt]:
        """Raises `BadRecordError` if the body is not JSON, and `TooMuchError`."""
        if sum(map(body.count, (b",", b"{", b"["))) > MOST_MARKS:
            raise TooMuchError(f"A request may hold {MOST_MARKS:,} commas and brackets.")
        found = self._lines(body) if lines else self._items.records(parse_json(body))
        records = list(islice(found, MOST_ITEMS + 1))
        if len(records) > MOST_ITEMS:
            raise TooMuchError(f"A request may hold {MOST_ITEMS:,} items.")
        batch, receipt = Batch([], self._clock.now()), Receipt()
        for number, record in enumerate(records):
            try:
                self._take(record, batch, receipt)
            except BadRecordError as error:
                receipt.refused += 1
                batch.dead_letters.append(dead_letter("push", self._items.id_of(record), error))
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
        found = self._items.read(record, batch.tick)
        receipt.ignored += not found
        if found:
            for event in found.events:
                event.pushed = True
            batch.take(found)
            receipt.updates += bool(found.updates)

    def _lines(self, body: bytes) -> Iterator[Any]:
        for line in filter(bytes.strip, body.split(b"\n", 4 * MOST_ITEMS)):
            try:
                yield from self._items.records(parse_json(line))
            except BadRecordError as error:
                yield error
