"""Polls subreddits for new comments.

PRAW's own stream drops the older part of a burst without saying so. This pages back until it
meets what it has seen, and reports a gap if it never does.
"""

import time
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from itertools import cycle
from operator import attrgetter
from typing import Any

import msgspec

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Batch, Event, Gap
from hackles.streams.arrival import dead_letter, stamp_arrival
from hackles.streams.fields import AuthorHash
from hackles.streams.reddit.backfill import fetch_thread
from hackles.streams.reddit.client import Reddit
from hackles.streams.reddit.listings import listed_records
from hackles.streams.reddit.outcomes import deletions
from hackles.streams.reddit.parsing import id_of, to_event

POLLS_A_MINUTE, POST_POLLS_A_MINUTE = 50, 10
BACKFILL_UNDER = 70  # requests in the last minute
BACKFILL_SECONDS = 1.5  # of each poll, so that new comments are not kept waiting
_PAGE = range(100, 90, -1)  # Reddit may answer identical requests from a cache
_MOST_PAGES = 12  # a listing reaches back about 1,000 comments
_REMEMBERED = 200
_REMEMBERED_THREADS = 50_000


class _Place(msgspec.Struct):
    ids: list[str]
    newest: int


class _Cursor(msgspec.Struct):
    tick: int = 0
    places: dict[str, _Place] = {}
    to_backfill: dict[str, str] = {}
    """Thread ids, each with its subreddit."""


class Listener:
    def __init__(
        self,
        reddit: Reddit,
        subreddits: Sequence[str],
        hash_author: AuthorHash,
        cursor: str,
        screened: Sequence[str] = (),
    ) -> None:
        """`cursor` is the last stored batch's. Of the `screened`, new posts are polled too."""
        self._posts: dict[str, set[str]] = {subreddit: set() for subreddit in screened}
        self._next_posts = 0.0
        self._reddit, self._subreddits, self._hash_author = reddit, subreddits, hash_author
        self._cursor = msgspec.json.decode(cursor or "{}", type=_Cursor)
        self._whole: OrderedDict[str, None] = OrderedDict()  # threads fetched since the last gap
        self._page_sizes = cycle(_PAGE)
        self._posts_interval = 60 * max(0.5, len(screened) / POST_POLLS_A_MINUTE)

    def poll(self) -> Batch:
        """Blocks through an outage, so that the clock stops instead of looking calm."""
        batch, cursor = Batch([], 0), self._cursor
        for subreddit in self._subreddits:
            new, gap = self._new_comments(subreddit, batch)
            if gap:
                batch.gaps.append(gap)
                self._whole.clear()
            for event in reversed(new):
                if event.thread_id not in self._whole:
                    cursor.to_backfill[event.thread_id] = subreddit
            batch.events += new
        batch.events += self._new_posts(batch)
        earlier, now = self._backfill(batch), int(time.time())
        stamp_arrival(batch.events, cursor.tick, now)
        for event in earlier:
            event.at, event.backfilled_at = min(event.at, now), now
        batch.events = sorted([*batch.events, *earlier], key=attrgetter("order"))
        cursor.tick = batch.tick
        batch.cursor = msgspec.json.encode(cursor).decode()
        return batch

    def _new_comments(self, subreddit: str, batch: Batch) -> tuple[list[Event], Gap | None]:
        """Newest first. The first reply of a poll sets the batch's tick."""
        place = self._cursor.places.get(subreddit)
        seen = set(place.ids if place else ())
        listed: list[Event] = []
        met = False
        after: dict[str, str] = {}
        for _ in range(_MOST_PAGES):
            path, limit = f"/r/{subreddit}/comments/", next(self._page_sizes)
            listing = self._reddit.get(path, limit=limit, **after)["data"]
            batch.tick = batch.tick or int(time.time())
            page = self._events((child["data"] for child in listing["children"]), subreddit, batch)
            listed += page
            # Times count too: every comment that we remember may have been deleted.
            met = not place or any(e.id in seen or e.created_utc < place.newest for e in page)
            if met or not listing.get("after"):
                break
            after = {"after": listing["after"]}
        gap = None
        if place and not met and len(listed) >= min(_PAGE):
            gap = Gap(subreddit, place.newest, min(event.created_utc for event in listed))
        ids = dict.fromkeys([*(event.id for event in listed), *(place.ids if place else ())])
        newest = max(
            (event.created_utc for event in listed), default=0 if place else int(time.time())
        )
        self._cursor.places[subreddit] = _Place(
            list(ids)[:_REMEMBERED], max(newest, place.newest if place else 0)
        )
        return [event for event in listed if event.id not in seen], gap

    def _new_posts(self, batch: Batch) -> list[Event]:
        """Otherwise a post is first seen with its first comment."""
        new: list[Event] = []
        if time.monotonic() >= self._next_posts:
            self._next_posts = time.monotonic() + self._posts_interval
            for subreddit, seen in self._posts.items():
                listing = self._reddit.get(f"/r/{subreddit}/new/", limit=next(self._page_sizes))
                posts = self._events(listed_records(listing), subreddit, batch)
                new += (post for post in posts if post.id not in seen)
                seen.update(post.id for post in posts)
                if len(seen) > _REMEMBERED_THREADS:
                    seen.intersection_update(post.id for post in posts)
        return new

    def _backfill(self, batch: Batch) -> list[Event]:
        waiting, deadline = self._cursor.to_backfill, time.monotonic() + BACKFILL_SECONDS
        listed = {event.id for event in batch.events}
        earlier: list[Event] = []
        while (
            waiting
            and time.monotonic() < deadline
            and self._reddit.sent_in_last_minute() < BACKFILL_UNDER
        ):
            thread_id, subreddit = waiting.popitem()
            records = fetch_thread(self._reddit, thread_id)
            batch.updates += deletions(records, int(time.time()))
            if records:
                self._whole[thread_id] = None
            if len(self._whole) > _REMEMBERED_THREADS:
                self._whole.popitem(last=False)
            newest = self._cursor.places[subreddit].newest
            earlier += [
                event
                for event in self._events(records, subreddit, batch)
                # Newer comments are left to the next poll, where they may raise an alert.
                if event.id == thread_id or (event.created_utc < newest and event.id not in listed)
            ]
        return earlier

    def _events(
        self, records: Iterable[dict[str, Any]], subreddit: str, batch: Batch
    ) -> list[Event]:
        events = []
        for record in records:
            try:
                events.append(to_event(record, self._hash_author, escaped=False))
            except BadRecordError as error:
                batch.dead_letters.append(
                    dead_letter(f"r/{subreddit}", id_of(record), error, subreddit)
                )
        return events
