"""Checks a site's records against the fields that Hackles reads of them."""

from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Event, Kind
from hackles.streams.times import EARLIEST, timestamp

Shape = TypeVar("Shape")


def checked(record: Any, shape: type[Shape]) -> Shape:
    """Raises `BadRecordError`, with a reason that quotes none of the record."""
    try:
        return msgspec.convert(record, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadRecordError(str(error).replace("$.", "")) from None


def written_at(moment: datetime | None, now: int) -> int:
    if not moment:
        raise BadRecordError("its time is missing")
    seconds = int(timestamp(moment))
    if not EARLIEST <= seconds <= now + 86_400:
        raise BadRecordError("its time is before 1990, or in the future")
    return seconds


def outline_of(comment: Event, title: str) -> Event:
    """The post above a comment, where a listing tells only its title."""
    post = replace(comment, kind=Kind.POST, id=comment.thread_id, parent_id="", text=title)
    return replace(post, author=0, bot=False, moderator=False, state="present", edited_at=0)
