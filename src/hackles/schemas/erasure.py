"""Orders to erase. They hold ids only, and outlast what they name so that it cannot come back."""

import zlib
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from hackles.schemas.communities import community_key
from hackles.schemas.events import Event, Kind, Label

COMMENT, POST, THREAD, SUBREDDIT = "comment/", "post/", "thread/", "community/"
"""What starts an erasure's name."""
AUTHOR, EDITED = "author/", "edited/"
"""Before a comment's or a post's name: only its author's hash goes, or only its earlier texts."""


class Erasure(Struct):
    name: str
    whole: bool
    """Otherwise only the text and the author's hash go."""
    thread_id: str = ""
    """Of a comment or thread that goes whole, for the shard that holds it."""


def name_of(kind: Kind, item_id: str) -> str:
    return (POST if kind is Kind.POST else COMMENT) + item_id


def named(erasures: Iterable[Erasure], start: str) -> list[str]:
    return [one.name.removeprefix(start) for one in erasures if one.name.startswith(start)]


def names_over(item: Event | Label) -> tuple[str, str, str]:
    """Its own, its thread's and its subreddit's."""
    own = name_of(item.kind if isinstance(item, Event) else Kind.COMMENT, item.id)
    return own, THREAD + item.thread_id, SUBREDDIT + community_key(item.subreddit)


def is_erased(item: Event | Label, times: Mapping[tuple[str, bool], int], whole: bool) -> bool:
    """`times` has when each was ordered. Only a forgotten thread's order covers later items."""
    if not times:
        return False
    own, thread, subreddit = (times.get((name, whole), 0) for name in names_over(item))
    return bool(own or (whole and thread)) or item.created_utc <= max(thread, subreddit)


def without_author(event: Event) -> Event:
    """The stand-in is ClickHouse's CRC32, which a sweep writes."""
    return replace(event, author=zlib.crc32(event.id.encode()))


def without_words(event: Event) -> Event:
    """As if it had been deleted."""
    gone = event if event.words is None else replace(event, text="", state="deleted")
    return replace(without_author(gone), selftext="", flair="", image="")
