"""Reads files as Reddit's posts and comments."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import DeadLetter, Event
from hackles.schemas.slices import EVERYTHING, Slice
from hackles.streams.fields import AuthorHash
from hackles.streams.files.dumps import Outcome, read_events
from hackles.streams.files.reading import FileReading
from hackles.streams.reddit.parsing import to_event
from hackles.streams.reddit.saved.cells import is_escaped
from hackles.streams.reddit.saved.columns import chosen_columns
from hackles.streams.reddit.saved.finder import RecordFinder

_MILLISECONDS = re.compile(r"(1\d{9})\d{3}(?:\.0)?")


class RedditDialect:
    def finders(
        self, columns: Mapping[str, str], subreddit: str, *, texts_only: bool
    ) -> Callable[[], RecordFinder]:
        return partial(RecordFinder, chosen_columns(columns), subreddit, texts_only=texts_only)

    def to_event(self, record: dict[str, Any], hash_author: AuthorHash) -> Event:
        try:
            return to_event(record, hash_author, escaped=is_escaped(record))
        except BadRecordError:
            # pandas and JavaScript save times so.
            if not (time := _MILLISECONDS.fullmatch(str(record.get("created_utc")).strip())):
                raise
        return self.to_event(record | {"created_utc": int(time[1])}, hash_author)


def new_reading(
    part: Slice = EVERYTHING, columns: Mapping[str, str] | None = None, *, texts_only: bool = False
) -> FileReading:
    return FileReading(RedditDialect(), part, columns or {}, texts_only=texts_only)


def read_dump(
    path: str,
    hash_author: AuthorHash,
    outcome: Callable[[dict[str, Any], Event], Outcome | None] = lambda record, item: None,
) -> Iterator[Event | DeadLetter | Outcome]:
    """All that the file holds. See `read_events`."""
    return read_events(path, hash_author, new_reading(), outcome)
