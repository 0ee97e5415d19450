"""Fetches the posts and the earlier comments of threads that a poller has newly met."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from hackles.schemas.communities import community_key
from hackles.schemas.events import Batch, Event, Kind
from hackles.streams.cursor import Coverage
from hackles.streams.source import OutageError, Source, UnavailableError

log = logging.getLogger(__name__)
MOST_WAITING, MOST_SAVED, REMEMBERED = 5_000, 300, 50_000
POST_REQUESTS = 2  # within a poll, so that new comments are not kept waiting


class Backfill:
    """The thread with the latest comment goes first. One that is dropped is met again later."""

    def __init__(self, source: Source, places: Mapping[str, Coverage], waiting: dict[str, str]):
        self._source, self._places, self._waiting = source, places, waiting
        self._whole: OrderedDict[str, str] = OrderedDict()
        self._outlines: dict[str, Event] = {}

    def waiting(self) -> Counter[str]:
        """By community."""
        return Counter(self._waiting.values())

    def saved(self) -> dict[str, str]:
        return dict(list(self._waiting.items())[-MOST_SAVED:])

    def forget(self, community: str) -> None:
        """After a gap, its threads may lack comments again."""
        self._whole = OrderedDict(it for it in self._whole.items() if it[1] != community)

    def meet(self, events: list[Event], outlines: Iterable[Event]) -> Batch:
        """Takes new items, newest first. Returns those of their posts that are quick to fetch."""
        threads = {e.thread_id: community_key(e.subreddit) for e in reversed(events)}
        threads = {id_: name for id_, name in threads.items() if id_ not in self._whole}
        listed = {event.id for event in events if event.kind is Kind.POST}
        unmet = {
            t: name for t, name in threads.items() if t not in self._waiting and t not in listed
        }
        found = Batch([], 0)
        with suppress(Exception):  # the poll must not be lost; `run` tries again, and reports it
            for batch in islice(self._source.posts(unmet), POST_REQUESTS):
                found.take(batch)
        self._outlines |= {post.id: post for post in outlines if post.id in unmet}
        for thread_id, name in threads.items():
            self._waiting.pop(thread_id, None)
            self._waiting[thread_id] = name
        for post in (*events, *found.events):
            if post.kind is Kind.POST and post.id in threads:
                self._outlines.pop(post.id, None)
                if post.created_utc > (self._places[threads[post.id]].since or 0):
                    self._finish(post.id, whole=True)  # the polls have listed all its comments
        for thread_id in list(islice(self._waiting, max(0, len(self._waiting) - MOST_WAITING))):
            self._finish(thread_id, whole=False)
        return found

    def run(self) -> Iterator[Batch]:
        while self._waiting:
            thread_id, name = next(reversed(self._waiting.items()))
            whole = True
            try:
                for batch in self._source.thread(name, thread_id):
                    if any(event.kind is Kind.POST for event in batch.events):
                        self._outlines.pop(thread_id, None)
                    yield self._earlier(batch, name)
            except Exception as error:  # one thread must not hold up the others for good
                log.warning("Going on without some of a thread's earlier comments. %s", error)
                whole = isinstance(error, UnavailableError)
                if isinstance(error, OutageError) and error.wait:
                    raise
            outline = self._outlines.get(thread_id)
            self._finish(thread_id, whole)
            yield Batch([outline] if outline else [], 0)

    def _earlier(self, batch: Batch, name: str) -> Batch:
        """Newer comments are left to the next poll, where they get their forecasts."""
        newest = self._places[name].newest
        batch.events = [e for e in batch.events if e.kind is Kind.POST or e.created_utc < newest]
        return batch

    def _finish(self, thread_id: str, whole: bool) -> None:
        name = self._waiting.pop(thread_id, "")
        self._outlines.pop(thread_id, None)
        if whole and name:
            self._whole[thread_id] = name
            if len(self._whole) > REMEMBERED:
                self._whole.popitem(last=False)
