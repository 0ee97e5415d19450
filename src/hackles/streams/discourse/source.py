"""Reads one Discourse forum."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Batch, ItemUpdate, Kind, Label
from hackles.streams.addresses import own_id
from hackles.streams.discourse.names import by_category, community_of
from hackles.streams.discourse.parsing import Category, DiscourseParser, ForumPost, Topic
from hackles.streams.http import JsonClient, NotJsonError
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.records import Shape, checked
from hackles.streams.source import (
    Access,
    ItemPage,
    OutageError,
    Source,
    UnavailableError,
    end_of_listing,
    unless_refused,
)

REQUESTS_A_MINUTE = 30  # by default, a forum allows 60 to a key and 200 to an address
POSTS_A_REQUEST, THREAD_PAGES = 20, 20
LISTED, MOST_EMPTY_PAGES = 50, 10
CATEGORIES_SECONDS = 600
CACHE_SECONDS = 180
_GONE = (404, 410)


class DiscourseSource(Source):
    one_listing = True

    def __init__(self, site: str, communities: Sequence[str], access: Access) -> None:
        self.limiter = RateLimiter(REQUESTS_A_MINUTE * access.share, access.clock)
        key, user = access.options.get("api_key"), access.options.get("api_username") or "system"
        headers = {"Api-Key": key, "Api-Username": user} if key else {}
        self._client = JsonClient(site, self.limiter, access.clock, headers)
        self._parser = DiscourseParser(site, access.hash_author, access.clock)
        self._site, self._clock, self._watched = site, access.clock, by_category(communities)
        self._parents: dict[int, int] = {}
        self._parents_expiry, self._answered = -1.0, False

    def check(self, community: str) -> str:
        next(self.newest([community]), None)
        return "can be read (Discourse)"

    def newest(self, communities: Sequence[str]) -> Iterator[ItemPage]:
        def wanted(category: int) -> str:
            name = community_of(category, self._watched, self._parents)
            return name if name in communities else ""

        for records, posts in self._listing():
            self._read_categories(communities)
            batch, outlines = self._parser.read(records, wanted)
            times = [int(post.created_at.timestamp()) for post in posts] or [self._clock.now()]
            yield ItemPage(batch, times[-1], max(times), False, outlines)
        self._read_categories(communities)
        yield end_of_listing()

    def posts(self, threads: Mapping[str, str]) -> Iterator[Batch]:
        for thread_id, name in threads.items():
            batch = next(unless_refused(self.thread(name, thread_id)))
            batch.events = [event for event in batch.events if event.kind is Kind.POST]
            yield batch

    def thread(self, community: str, thread_id: str) -> Iterator[Batch]:
        return (batch for batch, _ in islice(self._topic(community, thread_id), THREAD_PAGES))

    def reread(self, comments: Sequence[Label]) -> Iterator[Batch]:
        threads: dict[tuple[str, str], list[Label]] = defaultdict(list)
        for comment in comments:
            threads[comment.subreddit, comment.thread_id].append(comment)
        for (name, thread_id), wanted in threads.items():
            yield from unless_refused(self._reread(name, thread_id, wanted))

    def has_downvotes(self) -> bool:
        return False

    def _listing(self) -> Iterator[tuple[list[Any], list[ForumPost]]]:
        """A page is cut before the posts that we may not see are left out, so it can be empty."""
        place: dict[str, int] = {}
        empty = 0
        while empty < MOST_EMPTY_PAGES:
            posts = _readable(records := self._latest(place))
            if records:
                yield records, posts
            empty = 0 if posts else empty + 1
            lowest = min((post.id for post in posts), default=place.get("before", 0) - LISTED)
            if lowest <= 1 or lowest >= place.get("before", lowest + 1):
                return
            place = {"before": lowest}

    def _reread(self, community: str, thread_id: str, unseen: list[Label]) -> Iterator[Batch]:
        """What staff delete is simply no longer there."""
        for batch, read_from in islice(self._topic(community, thread_id), THREAD_PAGES):
            shown = {event.id for event in batch.events}
            unseen = [one for one in unseen if one.id not in shown]
            batch.updates += self._vanished([c for c in unseen if _number(c.id) >= read_from])
            yield batch
            if not (unseen := [one for one in unseen if _number(one.id) < read_from]):
                return

    def _vanished(self, comments: list[Label]) -> Iterator[ItemUpdate]:
        now = self._clock.now()
        for comment in comments:
            if comment.created_utc < now - CACHE_SECONDS:  # a cached topic lacks its newest posts
                yield ItemUpdate(Kind.COMMENT, comment.id, comment.thread_id, "removed", now)
                yield ItemUpdate(Kind.COMMENT, comment.id, comment.thread_id, "deleted", now)

    def _topic(self, community: str, thread_id: str) -> Iterator[tuple[Batch, float]]:
        """Its first posts, then the rest from the newest back.

        With each batch comes the number from which every post has been given.
        """
        path = f"/t/{own_id(thread_id)}"
        try:
            reply = self._client.get(f"{path}.json", include_raw="true")
        except UnavailableError as error:
            if error.status not in _GONE:
                raise
            self._latest({})  # if the whole forum is closed, nothing has been deleted
            gone = ItemUpdate(Kind.POST, thread_id, thread_id, "deleted", self._clock.now())
            yield Batch([], 0, updates=[gone]), 0
            return
        topic, records, left = self._opened(reply)
        read_from, has_index = float("inf"), bool(left)  # a topic of 10,000 posts comes with none
        while True:
            given = {post.id for post in _readable(records)}
            left = [number for number in left if number not in given]
            batch = self._parser.read(records, lambda _: community, topic).batch
            yield batch, 0 if has_index and not left else read_from
            if not left:
                return
            query = {"post_ids[]": (asked := left[-POSTS_A_REQUEST:]), "include_raw": "true"}
            records = self._posts_in(self._client.get(f"{path}/posts.json", **query))
            posts, left = _readable(records), left[:-POSTS_A_REQUEST]
            if {post.id for post in posts} != set(asked):
                raise OutageError(self._site, "a topic changed while it was read")
            read_from = min(post.post_number for post in posts)

    def _opened(self, reply: dict[str, Any]) -> tuple[Topic, list[Any], list[int]]:
        records = self._posts_in(reply)
        stream = self._shaped(reply["post_stream"].get("stream", []), list[int])
        return self._shaped(reply, Topic), records, stream

    def _shaped(self, value: Any, shape: type[Shape]) -> Shape:
        try:
            return checked(value, shape)
        except BadRecordError:
            raise OutageError(self._site, "a reply that cannot be read") from None

    def _posts_in(self, reply: dict[str, Any]) -> list[Any]:
        stream = reply.get("post_stream")
        if not isinstance(stream, dict) or not isinstance(records := stream.get("posts"), list):
            raise OutageError(self._site, "a reply that cannot be read")
        return records

    def _latest(self, place: Mapping[str, int]) -> list[Any]:
        try:
            if not isinstance(
                records := self._client.get("/posts.json", **place).get("latest_posts"), list
            ):
                raise NotJsonError(self._site, "a reply that cannot be read")
        except NotJsonError:
            if self._answered:
                raise
            raise self._refusal(404) from None
        except UnavailableError as error:
            raise (self._refusal(error.status) if error.status else error) from None
        self._answered = True
        return records

    def _refusal(self, status: int) -> UnavailableError:
        if status in (401, 403):
            return UnavailableError(
                f"{self._site} answered HTTP {status}. A private forum needs a valid `api_key` and "
                f'`api_username` under [sites."{self._site}"] in the settings.'
            )
        return UnavailableError(
            f"{self._site} does not run Discourse. If it runs Lemmy, name one of its communities, "
            f"like {self._site}/c/news."
        )

    def _read_categories(self, communities: Sequence[str]) -> None:
        """A category takes in those below it."""
        if set(self._watched) != {0} and self._clock.monotonic() >= self._parents_expiry:
            listed = self._shaped(
                self._client.get("/site.json").get("categories") or [], list[Category]
            )
            self._parents = {one.id: one.parent_category_id or 0 for one in listed}
            self._parents_expiry = self._clock.monotonic() + CATEGORIES_SECONDS
        for category in by_category(communities).keys() - self._parents.keys() - {0}:
            # A large forum lists only some of its categories.
            try:
                shown = self._client.get(f"/c/{category}/show.json").get("category")
            except UnavailableError:
                why = f"{self._site} has no category {category}, or shows it only to its members."
                raise UnavailableError(why) from None
            self._parents[category] = self._shaped(shown, Category).parent_category_id or 0


def _readable(records: list[Any]) -> list[ForumPost]:
    """The parser reports the others."""
    posts = []
    for record in records:
        try:
            posts.append(checked(record, ForumPost))
        except BadRecordError:
            continue
    return posts


def _number(comment_id: str) -> int:
    return int(own_id(comment_id).partition(".")[2])
