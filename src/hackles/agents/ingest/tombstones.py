"""Keeps what has been erased from coming back into a shard."""

from collections.abc import Iterable
from itertools import chain

from hackles.agents.retention.store import SETTLE_SECONDS, Erasures
from hackles.schemas.erasure import (
    AUTHOR,
    is_erased,
    name_of,
    names_over,
    without_author,
    without_words,
)
from hackles.schemas.events import Event, Label

_OVERLAP = 1000 * SETTLE_SECONDS  # orders that were made at once may be stored in any order


class TombstoneFilter:
    def __init__(self, erasures: Erasures) -> None:
        self._erasures, self._since = erasures, erasures.last_sequence() - _OVERLAP
        self._seen: set[tuple[str, str, int]] = set()

    def events(self, events: list[Event]) -> list[Event | None]:
        """None for each that is forgotten. One whose erasure came first comes without its words."""
        times = self._times(events, *map(_author_name, events))

        def passed(event: Event) -> Event | None:
            if is_erased(event, times, whole=True):
                return None
            if is_erased(event, times, whole=False):
                return without_words(event)
            return (
                without_author(event) if times and (_author_name(event), False) in times else event
            )

        return list(map(passed, events))

    def unerased(self, events: list[Event]) -> list[Event]:
        times = self._times(events)
        return [e for e in events if not any(is_erased(e, times, whole) for whole in (False, True))]

    def labels(self, labels: list[Label]) -> list[Label]:
        times = self._times(labels)
        return [label for label in labels if not is_erased(label, times, whole=True)]

    def _times(self, items: Iterable[Event | Label], *more: str) -> dict[tuple[str, bool], int]:
        return self._erasures.times(set(chain(more, *map(names_over, items))))

    def threads_changed(self) -> set[str]:
        """Those of which something has been forgotten since the last call."""
        found = self._erasures.forgotten_since(self._since)
        new, self._seen = found - self._seen, found
        self._since = max([self._since, *(sequence - _OVERLAP for *_, sequence in found)])
        return {thread_id for _, thread_id, _ in new}


def _author_name(event: Event) -> str:
    return AUTHOR + name_of(event.kind, event.id)
