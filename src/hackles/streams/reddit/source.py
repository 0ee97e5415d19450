"""Reads subreddits through Reddit's Data API.

PRAW's own stream drops the older part of a burst without saying so, so listings are paged here.
"""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Batch, Event, Label
from hackles.streams.arrival import dead_letter
from hackles.streams.fields import text_of
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.records import outline_of
from hackles.streams.reddit.backfill import fetch_thread
from hackles.streams.reddit.client import REQUESTS_A_MINUTE, Reddit
from hackles.streams.reddit.listings import listed_records
from hackles.streams.reddit.names import subreddit_name
from hackles.streams.reddit.outcomes import logged, updates_of
from hackles.streams.reddit.parsing import id_of, to_event
from hackles.streams.source import Access, ItemPage, Source, UnavailableError

log = logging.getLogger(__name__)
IDS_A_REQUEST = 100
MOST_LISTINGS, LARGEST_GROUP = 6, 50
SHORTEST_CUT = 700
"""Reddit ends a listing after 1,000 comments, of which it leaves out those that are removed."""
_PAGE = range(100, 90, -1)  # Reddit may answer identical requests from a cache


class RedditSource(Source):
    """Comments are read as the app, which cannot see a private subreddit; mod logs as the user."""

    most_pages = 12  # a listing reaches back about 1,000 comments

    def __init__(self, access: Access) -> None:
        self.limiter = RateLimiter(REQUESTS_A_MINUTE * access.share, access.clock)
        self._app = Reddit(access.options, self.limiter)
        self._user = Reddit(access.options, self.limiter, sign_in=True)
        self._hash_author, self._clock = access.hash_author, access.clock
        self._page_sizes = cycle(_PAGE)
        self._logs_refused: set[str] = set()

    def groups(self, communities: Sequence[str]) -> list[Sequence[str]]:
        """A busy subreddit costs as many pages in a shared listing as in its own."""
        size = len(communities)
        count = max(min(size, MOST_LISTINGS), math.ceil(size / LARGEST_GROUP))
        return [communities[first::count] for first in range(count)]

    def check(self, community: str) -> str:
        self._app.get(f"/r/{community}/comments/", limit=1)
        if not self._user.signed_in:
            return "can be read"
        if list(self.mod_log(community)):
            return "can be read, with its mod log"
        return "can be read; its mod log cannot"

    def newest(self, communities: Sequence[str]) -> Iterator[ItemPage]:
        path, after = f"/r/{'+'.join(communities)}/comments/", dict[str, str]()
        place, listed = communities[0] if len(communities) == 1 else "", 0
        while True:
            listing = self._app.get(path, limit=next(self._page_sizes), **after)["data"]
            records = [child["data"] for child in listing["children"]]
            batch = self._read(records, place)
            times = [event.created_utc for event in batch.events] or [self._clock.now()]
            listed += len(records)
            last = listed < SHORTEST_CUT and not listing.get("after")
            if records:
                yield ItemPage(batch, times[-1], max(times), last, _outlines(records, batch.events))
            if not listing.get("after"):
                return
            after = {"after": listing["after"]}

    def newest_posts(self, community: str) -> Iterator[Batch]:
        listing = self._app.get(f"/r/{community}/new/", limit=next(self._page_sizes))
        yield self._read(listed_records(listing), community)

    def posts(self, threads: Mapping[str, str]) -> Iterator[Batch]:
        return self._info([f"t3_{thread_id}" for thread_id in threads])

    def thread(self, community: str, thread_id: str) -> Iterator[Batch]:
        return (self._read(records, community) for records in fetch_thread(self._app, thread_id))

    def reread(self, comments: Sequence[Label]) -> Iterator[Batch]:
        return self._info([f"t1_{comment.id}" for comment in comments])

    def mod_log(self, community: str) -> Iterator[Batch]:
        if not self._user.signed_in or community in self._logs_refused:
            return
        try:
            entries = listed_records(self._user.get(f"/r/{community}/about/log/", limit=500))
        except UnavailableError:
            log.info("This account may not read r/%s's mod log", community)
            self._logs_refused.add(community)
            return
        yield Batch(
            [], 0, updates=[one for e in entries for one in logged(e, int(e["created_utc"]))]
        )

    def _info(self, names: list[str]) -> Iterator[Batch]:
        for first in range(0, len(names), IDS_A_REQUEST):
            listing = self._app.get("/api/info/", id=",".join(names[first : first + IDS_A_REQUEST]))
            yield self._read(listed_records(listing), "")

    def _read(self, records: Iterable[dict[str, Any]], subreddit: str) -> Batch:
        batch, now = Batch([], 0), self._clock.now()
        for record in records:
            batch.updates += updates_of(record, now)
            try:
                event = to_event(record, self._hash_author, escaped=False, clock=self._clock)
                batch.events.append(event)
            except BadRecordError as error:
                name = subreddit or _subreddit_of(record)
                batch.dead_letters.append(dead_letter(f"r/{name}", id_of(record), error, name))
        return batch


def _subreddit_of(record: dict[str, Any]) -> str:
    with suppress(BadRecordError):
        return subreddit_name(str(record.get("subreddit")))
    return "all"


def _outlines(records: list[dict[str, Any]], comments: list[Event]) -> list[Event]:
    titles = {}
    for record in records:
        with suppress(BadRecordError):
            titles[str(record.get("id"))] = text_of(record, "link_title", escaped=False)
    return [outline_of(one, titles[one.id]) for one in comments if one.id in titles]
