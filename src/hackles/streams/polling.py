"""Polls one site's communities for new comments.

A poll pages back until it meets what it has seen, and reports a gap if it never does.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from hackles.clock import Clock
from hackles.schemas.communities import community_key
from hackles.schemas.events import Batch, Gap
from hackles.streams.arrival import stamp_arrival
from hackles.streams.backfill import Backfill
from hackles.streams.changes import ChangeFilter
from hackles.streams.cursor import Coverage, Cursor
from hackles.streams.source import ItemPage, Source, UnavailableError

CACHE_SECONDS = 600
"""A listing that shows nothing newer is trusted up to this long ago."""
FIRST_PAGES, LATE_PAGES = 5, 4


class Poller:
    """Its state changes only when it returns a batch, which must then be stored."""

    def __init__(
        self, source: Source, communities: Sequence[str], cursor: Cursor, clock: Clock
    ) -> None:
        self.source, self.communities, self._clock = source, communities, clock
        self.places = {name: cursor.places[name] for name in communities if name in cursor.places}
        waiting = {t: name for t, name in cursor.to_backfill.items() if name in self.places}
        self.backfill = Backfill(source, self.places, waiting)
        self.heard_at: dict[str, float] = {}
        """When each community last had a comment in a listing."""
        self._filter = ChangeFilter()
        self._first_page_from: dict[str, int] = {}

    def cursor(self) -> Cursor:
        return Cursor(dict(self.places), self.backfill.saved())

    def poll(self, names: Sequence[str]) -> Batch | None:
        """None if they had more comments than their shared listing holds: poll each alone."""
        polled, (pages, met) = self._clock.now(), self._pages(names)
        if not met and len(names) > 1 and not self.source.one_listing:
            return None
        marks = {name: self.places[name].polled for name in names if name in self.places}
        gaps = [gap for name in names if (gap := self._advance(name, pages, met, polled))]
        batch = self._new(pages, min(marks.values(), default=0))
        batch.tick, batch.gaps = self._clock.now(), gaps
        batch.watermarks = dict.fromkeys(names, polled)
        return batch

    def earlier_comments(self) -> Iterator[Batch]:
        for found in self.backfill.run():
            batch, now = self._filter.changes(found), self._clock.now()
            for event in batch.events:
                event.at, event.backfilled_at = min(event.at, now), now
            yield batch

    def late_comments(self) -> Iterator[Batch]:
        """Looks behind the first page, where a comment from another server may have landed."""
        since = self._clock.now() - self.source.late_seconds
        if self.backfill.waiting():  # what was there before Hackles came is only context
            return
        for name in [name for name, start in self._first_page_from.items() if start > since]:
            for page in islice(self.source.newest([name]), LATE_PAGES):
                yield self._new([page], self.places[name].polled)
                if page.oldest < since:
                    break

    def new_posts(self, names: Collection[str]) -> Iterator[Batch]:
        """Otherwise a post is first seen with its first comment."""
        for name in [name for name in names if name in self.places]:
            try:
                for found in self.source.newest_posts(name):
                    batch = self._filter.changes(found)
                    stamp_arrival(batch.events, self.places[name].polled, self._clock.now())
                    yield batch
            except UnavailableError:  # its poll will say so
                continue

    def _pages(self, names: Sequence[str]) -> tuple[list[ItemPage], bool]:
        """And whether they reach what was seen before. That goes by time: ids may be deleted."""
        known = [self.places[name].newest for name in names if name in self.places]
        pages: list[ItemPage] = []
        for page in islice(self.source.newest(names), self.source.most_pages):
            pages.append(page)
            enough = (
                page.oldest < min(known) if known else len(pages) >= min(len(names), FIRST_PAGES)
            )
            if enough or page.last:
                return pages, True
        return pages, not (pages and known)

    def _advance(self, name: str, pages: list[ItemPage], met: bool, polled: int) -> Gap | None:
        before, gap = self.places.get(name), None
        since = 0 if not pages or pages[-1].last else pages[-1].oldest
        if before and (met or since < before.newest):
            since = before.newest if before.since is None else before.since
        elif before:
            gap = Gap(name, before.newest, since)
            self.backfill.forget(name)
        newest = max([polled - CACHE_SECONDS, *(page.newest for page in pages)])
        self.places[name] = Coverage(min(newest, polled), since, polled)
        self._first_page_from[name] = pages[0].oldest if pages and not pages[0].last else 0
        return gap

    def _new(self, pages: list[ItemPage], watermark: int) -> Batch:
        listed = Batch([], 0)
        for page in pages:
            listed.take(page.batch)
        heard = {community_key(event.subreddit) for event in listed.events}
        self.heard_at |= dict.fromkeys(heard, self._clock.monotonic())
        listed.events = [e for e in listed.events if community_key(e.subreddit) in self.places]
        batch = self._filter.changes(listed)
        outlines = chain.from_iterable(page.outlines for page in pages)
        batch.take(self._filter.changes(self.backfill.meet(batch.events, outlines)))
        stamp_arrival(batch.events, watermark, self._clock.now())
        return batch
