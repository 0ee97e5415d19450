"""Keeps what has been erased from coming back into a shard."""

from collections.abc import Iterable
from itertools import chain

from hackles.agents.retention.store import Erasures
from hackles.schemas.erasure import is_erased, names_over, without_words
from hackles.schemas.events import Event, Label

_SKEW_SECONDS = 600  # between this clock and the store's


class TombstoneFilter:
    def __init__(self, erasures: Erasures) -> None:
        self._erasures, self._since = erasures, erasures.clock.now() - _SKEW_SECONDS
        self._seen: set[tuple[str, str, int]] = set()

    def events(self, events: list[Event]) -> list[Event | None]:
        """None for each that is forgotten. One whose erasure came first comes without its words."""
        times = self._times(events)

        def passed(event: Event) -> Event | None:
            if is_erased(event, times, whole=True):
                return None
            return without_words(event) if is_erased(event, times, whole=False) else event

        return list(map(passed, events))

    def unerased(self, events: list[Event]) -> list[Event]:
        return [e for e, passed in zip(events, self.events(events), strict=True) if passed is e]

    def labels(self, labels: list[Label]) -> list[Label]:
        times = self._times(labels)
        return [label for label in labels if not is_erased(label, times, whole=True)]

    def _times(self, items: Iterable[Event | Label]) -> dict[tuple[str, bool], int]:
        return self._erasures.times(set(chain.from_iterable(map(names_over, items))))

    def threads_changed(self) -> set[str]:
        """Those of which something has been forgotten since the last call."""
        asked = self._erasures.clock.now()
        found = self._erasures.forgotten_since(self._since)
        new, self._seen, self._since = found - self._seen, found, asked - _SKEW_SECONDS
        return {thread_id for _, thread_id, _ in new}
