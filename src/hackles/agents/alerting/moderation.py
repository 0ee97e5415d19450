"""Asks a site what has become of its active threads: locks, removals, deletions and edits."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator

from hackles.agents.alerting.live_threads import ActiveThread, LiveThreads
from hackles.schemas.events import Batch
from hackles.streams.arrival import stamp_arrival
from hackles.streams.changes import ChangeFilter
from hackles.streams.source import Source, unless_refused

ACTIVE_SECONDS = 6 * 3600
MOST_THREADS, MOST_POSTS, COMMENTS_A_THREAD = 1000, 100, 100
MOST_SETTLED_COMMENTS = 400
LOGS_A_ROUND = 2
REREAD_SHARE = 0.1  # threads in a round, for each request that the site allows in a minute
CATCH_UP_SECONDS = 86_400


class ModerationPoller:
    def __init__(
        self,
        source: Source,
        store: LiveThreads,
        communities: Callable[[], Collection[str]],
        delay: int,
    ) -> None:
        """A post is read once more `delay` seconds after it came."""
        self._source, self._store, self._communities = source, store, communities
        self._delay, self._filter = delay, ChangeFilter()
        self._log_turns: deque[str] = deque()
        self._reread_at: dict[str, float] = {}
        self._posts_read_to = 0

    def run(self) -> Iterator[Batch]:
        names, now = self._communities(), self._store.clock.now()
        active = self._store.active(names, now - ACTIVE_SECONDS, MOST_THREADS)
        chosen = self._to_reread(active)
        warm = [thread for thread in active if thread.warm]
        posts = {thread.id: thread.subreddit for thread in (chosen + warm)[:MOST_POSTS]}
        comments = self._store.latest_comments([one.id for one in chosen], COMMENTS_A_THREAD)
        yield from self._logs({thread.subreddit for thread in warm + chosen})
        yield from self._changes(self._source.posts(posts), posts)
        yield from self._changes(self._source.reread(comments), {one.id for one in comments})
        yield from self._settled_posts(names, now)

    def _to_reread(self, active: list[ActiveThread]) -> list[ActiveThread]:
        """In turn. Warm threads get all the places but one, and calm ones the rest."""
        self._reread_at = {one.id: self._reread_at.get(one.id, -1) for one in active}
        waiting = sorted(active, key=lambda one: self._reread_at[one.id])
        places = max(2, int(REREAD_SHARE * self._source.limiter.a_minute))
        warm = [one for one in waiting if one.warm][: places - 1]
        chosen = warm + [one for one in waiting if not one.warm][: places - len(warm)]
        self._reread_at |= {one.id: self._store.clock.monotonic() for one in chosen}
        return chosen

    def _logs(self, names: set[str]) -> Iterator[Batch]:
        self._log_turns += names - set(self._log_turns)
        for _ in range(min(LOGS_A_ROUND, len(self._log_turns))):
            yield from unless_refused(self._source.mod_log(self._log_turns.popleft()))

    def _changes(self, batches: Iterable[Batch], asked: Collection[str]) -> Iterator[Batch]:
        """An item that has been edited is passed on whole. Others are the poller's to find."""
        for found in unless_refused(batches):
            found.events = [event for event in found.events if event.id in asked]
            batch, now = self._filter.changes(found), self._store.clock.now()
            stamp_arrival(batch.events, now, now)
            yield batch

    def _settled_posts(self, names: Collection[str], now: int) -> Iterator[Batch]:
        """Whether a post has stayed up is what screening learns from."""
        end = now - self._delay
        due = self._store.posts(names, max(self._posts_read_to, end - CATCH_UP_SECONDS), end)
        settled = {post_id: name for post_id, name, _ in due[:MOST_POSTS]}
        for found in unless_refused(self._source.posts(settled)):
            yield Batch([], 0, updates=found.updates)
        if settled and not self._source.has_downvotes():  # so no labeler reads its comments again
            comments = self._store.latest_comments(settled, MOST_SETTLED_COMMENTS)
            yield from self._changes(self._source.reread(comments), {one.id for one in comments})
        self._posts_read_to = due[MOST_POSTS - 1][2] if len(due) > MOST_POSTS else end
