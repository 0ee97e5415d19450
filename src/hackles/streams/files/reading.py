"""What a user asks of some files, and what there is to tell once they have been read."""

from collections import Counter
from collections.abc import Mapping

from hackles.formatting import counted, listed, plain
from hackles.schemas.events import Event
from hackles.schemas.slices import Slice
from hackles.streams.files.dialect import Dialect, Finder
from hackles.streams.files.sifting import Sieve

_MOST_NOTES = 5


class FileReading:
    """`columns` names the column that holds a field. With `texts_only`, rows need only a text."""

    def __init__(
        self, dialect: Dialect, part: Slice, columns: Mapping[str, str], *, texts_only: bool
    ) -> None:
        alone = part.subreddits[0] if len(part.subreddits) == 1 else ""
        self.new_finder = dialect.finders(columns, alone, texts_only=texts_only)
        self.to_event, self._part = dialect.to_event, part
        self.sieve = Sieve(part.subreddits) if part.subreddits else None
        self.unused_columns = set(columns.values())
        self._read_as: dict[str, dict[str, None]] = {}
        self._skipped: Counter[str] = Counter()
        self._refusals: list[str] = []

    def wants(self, event: Event) -> bool:
        if self.sieve and not self.sieve.wants(event.subreddit):
            return False
        return self._part.since <= event.created_utc < self._part.until

    def note(self, finder: Finder) -> None:
        """Call it when a file has been read."""
        for column, field in finder.read_as():
            self._read_as.setdefault(column, {})[field] = None
        self._skipped += finder.skipped
        self.unused_columns -= finder.found_columns()

    def note_refusal(self, message: str) -> None:
        self._refusals.append(message)

    def notes(self) -> list[str]:
        notes = []
        if self._read_as:
            pairs = (f"`{plain(c, 40)}` as {listed(list(f))}" for c, f in self._read_as.items())
            notes.append(f"Read {'; '.join(pairs)}.")
        for what, count in self._skipped.items():
            notes.append(f"Skipped {counted(count, 'record')} about a {what}.")
        return notes + self._refusals[:_MOST_NOTES]
