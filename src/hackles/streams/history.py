"""Fetches a community's recent past, for a replay."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

from hackles.clock import Clock
from hackles.formatting import duration
from hackles.schemas.communities import community_key
from hackles.schemas.events import Batch, Event, Kind
from hackles.streams.source import Source

log = logging.getLogger(__name__)
POST_REQUESTS = 20  # beyond these, a post is what its comments' listing tells of it


def fetch_history(
    source: Source, names: Sequence[str], since: int, clock: Clock
) -> Iterator[Batch]:
    """Comments from the newest back to this time, a request at a time, and then their posts."""
    outlines: dict[str, Event] = {}
    threads: set[str] = set()
    listed: set[str] = set()
    reached = 0
    for page in source.newest(names):
        batch = page.batch
        batch.events = [e for e in batch.events if e.created_utc >= since or e.kind is Kind.POST]
        listed.update(event.id for event in batch.events if event.kind is Kind.POST)
        threads.update(event.thread_id for event in batch.events)
        outlines |= {post.id: post for post in page.outlines}
        yield batch
        reached = 0 if page.last or page.oldest < since else page.oldest
        if not reached:
            break
    if reached:
        log.warning("The site lists only the last %s of comments.", duration(clock.now() - reached))
    missing = {id_: outlines[id_] for id_ in (threads - listed) & outlines.keys()}
    wanted = {id_: community_key(post.subreddit) for id_, post in missing.items()}
    for batch in islice(source.posts(wanted), POST_REQUESTS):
        batch.events = [post for post in batch.events if missing.pop(post.id, None)]
        yield batch
    yield Batch(list(missing.values()), 0)
