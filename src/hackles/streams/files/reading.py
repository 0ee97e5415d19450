"""What a user asks of some files, and what there is to tell once they have been read."""

from collections import Counter
from collections.abc import Mapping

from hackles.formatting import counted, listed, plain
from hackles.schemas.events import Event
from hackles.schemas.slices import EVERYTHING, Slice
from hackles.streams.files.sifting import Sieve
from hackles.streams.reddit.saved.columns import chosen_columns
from hackles.streams.reddit.saved.finder import RecordFinder

_MOST_NOTES = 5


class Reading:
    """`columns` names the column that holds a field. With `texts_only`, rows need only a text."""

    def __init__(
        self,
        part: Slice = EVERYTHING,
        columns: Mapping[str, str] | None = None,
        *,
        texts_only: bool = False,
    ) -> None:
        self._part, self._chosen = part, chosen_columns(columns or {})
        self._texts_only = texts_only
        self.sieve = Sieve(part.subreddits) if part.subreddits else None
        self.unused_columns = {typed for _, typed in self._chosen}
        self._read_as: dict[str, dict[str, None]] = {}
        self._skipped: Counter[str] = Counter()
        self._refusals: list[str] = []

    def new_finder(self) -> RecordFinder:
        subreddits = self._part.subreddits
        alone = subreddits[0] if len(subreddits) == 1 else ""
        return RecordFinder(self._chosen, alone, texts_only=self._texts_only)

    def wants(self, event: Event) -> bool:
        if self.sieve and not self.sieve.wants(event.subreddit):
            return False
        return self._part.since <= event.created_utc < self._part.until

    def note(self, finder: RecordFinder) -> None:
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
