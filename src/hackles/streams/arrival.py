"""What every live source does with what arrives."""

import hashlib
from collections.abc import Iterable
from uuid import uuid4

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import DeadLetter, Event
from hackles.schemas.records import STALE_SECONDS


def stamp_arrival(events: Iterable[Event], last_tick: int, now: int) -> None:
    for event in events:
        if now - event.created_utc > STALE_SECONDS:
            event.backfilled_at = now
        else:
            # No timer after the last tick has fired, so the comment can still take its own place
            # in time, and an outage's snapshots show what happened during it.
            event.at = min(max(event.created_utc, last_tick), now)


def dead_letter(
    place: str, item_id: str | None, error: BadRecordError, subreddit: str = ""
) -> DeadLetter:
    """An item that comes again counts once. Of records with no id, each counts."""
    source = f"{place}:{item_id!a}"
    digest = hashlib.sha256(f"{source}:{error}".encode()).hexdigest() if item_id else uuid4().hex
    return DeadLetter(source, str(error), digest, subreddit)
