"""What travels through Kafka: one JSON object in each message."""

import re

import msgspec
from msgspec import Struct, field
from msgspec.structs import astuple

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import DeadLetter, Event, Gap, ItemUpdate, Kind, Label, PollStatus
from hackles.streams.fields import LONGEST_TEXT
from hackles.streams.times import EARLIEST

VERSION = 1
LIVE = "live"
LARGEST_SKEW = 600
_ID = re.compile(r"[\w.-]{1,64}(@[\w.:~\[\]-]{1,200})?", re.ASCII)
_COMMUNITY = re.compile(r"[\w.:-]{1,64}|https?://[!-~]{1,400}", re.ASCII)


class Record(Struct, omit_defaults=True):
    version: int
    source: str
    """`LIVE`, or the name of one replay. Each has its own clock."""
    events: list[Event] = field(default_factory=list)
    """All of one thread, whose id is the message's key."""
    tick: int = 0
    end: bool = False
    labels: list[Label] = field(default_factory=list)
    dead_letters: list[DeadLetter] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    updates: list[ItemUpdate] = field(default_factory=list, name="news")
    statuses: list[PollStatus] = field(default_factory=list)
    watermarks: dict[str, int] = field(default_factory=dict)
    """They travel with the tick."""


class _VersionOnly(Struct):
    version: int


encode = msgspec.json.Encoder().encode
_START = b'{"version":%d,' % VERSION
_decode_header = msgspec.json.Decoder(_VersionOnly).decode
_decode = msgspec.json.Decoder(Record).decode


def decode(message: bytes, clock: Clock = SYSTEM_CLOCK) -> Record:
    """Anything that this returns can be stored. Raises `BadRecordError` otherwise."""
    try:
        if not message.startswith(_START) and (found := _decode_header(message).version) != VERSION:
            raise BadRecordError(f"record version {found}; this release reads {VERSION}")
        record = _decode(message)
    except (ValueError, RecursionError) as error:
        raise BadRecordError(f"not a Hackles record: {str(error)[:200]}") from None
    now = clock.now()
    items: list[Event | Label] = [*record.events, *record.labels]
    times = [record.tick or now, *(time for gap in record.gaps for time in (gap.start, gap.end))]
    times += (*(item.created_utc for item in items), *(one.at for one in record.updates))
    times += (time or now for e in record.events for time in (e.at or 1, e.backfilled_at))
    if not EARLIEST <= min(times) <= max(times) <= now + 86_400 or not all(
        label.created_utc <= label.at < 2**32 - 1 for label in record.labels
    ):
        raise BadRecordError("a time is before 1990, or in the future")
    if record.source == LIVE and record.tick > now + LARGEST_SKEW:  # a clock never goes back
        raise BadRecordError("its tick is in the future: check the listener's clock")
    numbers = (n for one in record.statuses for n in astuple(one) if isinstance(n, int))
    if not all(0 <= number < 2**32 for number in numbers):
        raise BadRecordError("a number in a status is out of range")
    ids = record.source, *(one.id for one in record.updates)
    if not (all(map(_ID.fullmatch, ids)) and all(map(_named_well, items))):
        raise BadRecordError("an id or a subreddit's name is not valid")
    if not all(map(_possible, record.events)):
        raise BadRecordError("an event is its own parent, too long, or has a bad author hash")
    return record


def _named_well(item: Event | Label) -> bool:
    ids = _ID.fullmatch(item.id) and _ID.fullmatch(item.thread_id)
    return bool(ids and _COMMUNITY.fullmatch(item.subreddit))


def _possible(event: Event) -> bool:
    return (
        event.parent_id != event.id
        and (event.kind is Kind.COMMENT or event.id == event.thread_id)
        and max(len(event.text), len(event.selftext), len(event.image)) <= LONGEST_TEXT
        and -(2**63) <= event.author < 2**63
    )
