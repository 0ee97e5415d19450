"""What the readers of files need from the platform whose posts and comments they hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Event
from hackles.streams.fields import AuthorHash

Row = Mapping[str, Any]
Found = tuple[dict[str, Any] | BadRecordError, Row]
"""A record with the platform's names, or why there is none, and the row as the file has it."""


class Finder(Protocol):
    """Finds the records in one file, and notes how it read them."""

    texts_only: bool
    chosen_fields: frozenset[str]
    """Those whose column the user named."""
    skipped: Counter[str]
    """Records that are neither posts nor comments, by what they are about."""

    def field_of(self, column: str) -> str | None: ...

    def worth_reading(self, columns: Sequence[str]) -> list[str]:
        """Of a file whose columns can be read one by one."""

    def table(self, samples: Sequence[Row]) -> Callable[[Row], list[Found]]:
        """Reads the rows of the table that starts with these."""

    def plain(self, value: Any) -> dict[str, Any] | None:
        """The record, if decoded JSON is just one. Most lines are, so this is the fast way."""

    def in_json(self, value: Any) -> list[Found]: ...

    def use_conversations(self, conversations: Iterable[tuple[Any, Any]]) -> None:
        """The members of a `conversations.json` beside the file, to be read only if needed."""

    def read_as(self) -> list[tuple[str, str]]:
        """Columns that were read under another name, each with its field."""

    def found_columns(self) -> set[str]:
        """Those of the names that the user gave which the file has."""

    def advice(self) -> str:
        """What to type if a column is missing or in doubt. It quotes the file."""

    def close(self) -> None: ...


class Dialect(Protocol):
    def finders(
        self, columns: Mapping[str, str], subreddit: str, *, texts_only: bool
    ) -> Callable[[], Finder]:
        """`subreddit` is for rows that name none. Raises `HacklesError` for an unknown field."""

    def to_event(self, record: dict[str, Any], hash_author: AuthorHash) -> Event:
        """Raises `BadRecordError`."""
