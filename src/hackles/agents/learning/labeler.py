"""Fetches live comments again once their votes are in."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping

from msgspec.structs import replace

from hackles.agents.learning.store import Learning
from hackles.schemas.communities import community_key
from hackles.schemas.events import VOTES, Batch, Label
from hackles.streams.arrival import stamp_arrival
from hackles.streams.source import Source

MOST_A_ROUND = 10_000
LATE_SECONDS = 6 * 3600  # a lagging worker may still store comments this much older
OLDEST_SECONDS = 30 * 86_400


class Labeler:
    def __init__(
        self,
        source: Source,
        store: Learning,
        communities: Callable[[], Collection[str]],
        delay: int,
    ) -> None:
        """`communities` gives the keys of those on the source's site."""
        self._source, self._store, self._communities = source, store, communities
        self._delay, self._oldest = delay, 0
        self._due: dict[str, Label] = {}

    def waiting(self) -> Counter[str]:
        """The labels that are due, by community."""
        return Counter(community_key(label.subreddit) for label in self._due.values())

    def run(self) -> Iterator[Batch]:
        """Labels, deletions and edits. What it leaves, or is not stored, it fetches next time."""
        names, newest = self._communities(), self._store.clock.now() - self._delay
        oldest = max(min(self._oldest, newest - LATE_SECONDS), newest - OLDEST_SECONDS)
        due = self._store.unlabelled(names, oldest, newest, MOST_A_ROUND) if names else []
        self._oldest = (due[0].created_utc if due else newest) - LATE_SECONDS
        self._due = {label.id: label for label in due}
        for found in self._source.reread(due) if due and self._source.has_downvotes() else ():
            flags = {one.id: VOTES[one.what] for one in found.updates if one.what in VOTES}
            gone = [one for one in found.updates if one.what in ("deleted", "anonymous")]
            edited = [event for event in found.events if event.edited_at and event.id in self._due]
            stamp_arrival(edited, now := self._store.clock.now(), now)
            yield Batch(edited, 0, labels=self._settle(flags), updates=gone)
        yield Batch([], 0, labels=self._settle(dict.fromkeys(self._due)))

    def _settle(self, flags: Mapping[str, bool | None]) -> list[Label]:
        now = self._store.clock.now()
        due = filter(None, (self._due.pop(id_, None) for id_ in flags))
        return [replace(label, at=now, controversial=flags[label.id]) for label in due]
