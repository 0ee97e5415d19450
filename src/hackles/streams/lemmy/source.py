"""Reads the communities of one Lemmy server."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from hackles.schemas.events import Batch, ItemUpdate, Kind, Label
from hackles.streams.addresses import own_id
from hackles.streams.lemmy.api import LemmyApi
from hackles.streams.lemmy.parsing import LemmyParser
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.source import (
    Access,
    ItemPage,
    Source,
    UnavailableError,
    end_of_listing,
    unless_refused,
)

REQUESTS_A_MINUTE = 60  # a server allows 180 by default
THREAD_PAGES = 20


class LemmySource(Source):
    late_seconds, polls_posts = 3600, True

    def __init__(self, site: str, access: Access) -> None:
        self.limiter = RateLimiter(REQUESTS_A_MINUTE * access.share, access.clock)
        self._api, self._clock = LemmyApi(site, self.limiter, access.clock), access.clock
        self._parser = LemmyParser(site, access.hash_author, access.clock)

    def check(self, community: str) -> str:
        if not next(self.newest([community])).oldest:
            return f"answers ({self._api.software}), but shows no comments to a visitor"
        votes = "" if self.has_downvotes() else "; it has no downvotes, and so no labels"
        return f"can be read ({self._api.software}){votes}"

    def newest(self, communities: Sequence[str]) -> Iterator[ItemPage]:
        (name,) = communities
        query = self._in(name)
        for views, last in self._api.pages("comment", sort=self._api.version.new, **query):
            batch, outlines = self._parser.read(views, name)
            times = [event.created_utc for event in batch.events] or [self._clock.now()]
            yield (
                ItemPage(batch, times[-1], max(times), last, outlines)
                if views
                else end_of_listing()
            )

    def newest_posts(self, community: str) -> Iterator[Batch]:
        yield self._listed_posts(community, self._api.version.new)

    def posts(self, threads: Mapping[str, str]) -> Iterator[Batch]:
        for name in dict.fromkeys(threads.values()):
            ids = [id_ for id_, other in threads.items() if other == name]
            yield from unless_refused(self._posts(name, ids))

    def thread(self, community: str, thread_id: str) -> Iterator[Batch]:
        yield self._post(community, thread_id)
        yield from islice(self._comments(community, thread_id), THREAD_PAGES)

    def reread(self, comments: Sequence[Label]) -> Iterator[Batch]:
        wanted: dict[tuple[str, str], set[str]] = defaultdict(set)
        for comment in comments:
            wanted[comment.subreddit, comment.thread_id].add(comment.id)
        for (name, thread_id), ids in wanted.items():
            with suppress(UnavailableError):
                for batch in self._comments(name, thread_id):
                    yield batch
                    if not (ids := ids - {event.id for event in batch.events}):
                        break

    def has_downvotes(self) -> bool:
        return self._api.has_downvotes()

    def mod_log(self, community: str) -> Iterator[Batch]:
        number = self._in(community)["community_id"]
        yield self._parser.logged(self._api.get("/modlog", community_id=number, limit=50))

    def _in(self, community: str) -> dict[str, str | int]:
        return {"community_id": self._api.community_id(community.rpartition("/c/")[2])}

    def _listed_posts(self, community: str, order: str) -> Batch:
        views, _ = next(self._api.pages("post", sort=order, **self._in(community)))
        return self._parser.read(views, community).batch

    def _comments(self, community: str, thread_id: str) -> Iterator[Batch]:
        # Without its community, a server lists only the comments of its own communities.
        query = self._in(community) | {"post_id": own_id(thread_id)}
        for views, _ in self._api.pages("comment", sort=self._api.version.new, **query):
            yield self._parser.read(views, community).batch

    def _posts(self, community: str, ids: list[str]) -> Iterator[Batch]:
        """There is no look-up of several ids, but one listing has the most recently active."""
        listed = set()
        if len(ids) > 1:
            batch, wanted = self._listed_posts(community, self._api.version.new_comments), set(ids)
            batch.events = [post for post in batch.events if post.id in wanted]
            batch.updates = [one for one in batch.updates if one.id in wanted]
            listed = {post.id for post in batch.events}
            yield batch
        yield from (self._post(community, id_) for id_ in ids if id_ not in listed)

    def _post(self, community: str, thread_id: str) -> Batch:
        try:
            view = self._api.get("/post", id=own_id(thread_id)).get("post_view")
        except UnavailableError as error:
            if error.status not in (400, 404):
                raise
            return self._vanished(community, thread_id)
        return self._parser.read([view], community).batch

    def _vanished(self, community: str, thread_id: str) -> Batch:
        """Only the mod log tells a removed post from a deleted one."""
        log = self._parser.logged(self._api.get("/modlog", post_id=own_id(thread_id)))
        log.updates = [one for one in log.updates if (one.id, one.what) == (thread_id, "removed")]
        if not log.updates:
            self._api.get("/community", id=self._in(community)["community_id"])  # still public?
            log.updates = [
                ItemUpdate(Kind.POST, thread_id, thread_id, "deleted", self._clock.now())
            ]
        return log
