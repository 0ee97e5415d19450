"""Reads live items again, for their labels, locks, removals and edits."""

import os
from collections.abc import Callable, Collection

from hackles.agents.alerting.live_threads import LiveThreads
from hackles.agents.alerting.moderation import ModerationPoller
from hackles.agents.job import Job
from hackles.agents.learning.labeler import OLDEST_SECONDS, Labeler
from hackles.app.models import load_versions
from hackles.app.platforms import describe
from hackles.app.settings import Settings
from hackles.app.sources import by_site, has_credentials, open_source
from hackles.schemas.events import Batch
from hackles.storage.journal import Store
from hackles.streams.scheduler import Scheduler, Task
from hackles.streams.source import Source

ROUND_SECONDS = 60
NAMES_SECONDS = 15


class FollowUp:
    """The tasks for one site."""

    def __init__(
        self, source: Source, store: Store, names: Callable[[], Collection[str]], delay: int
    ) -> None:
        def with_votes() -> list[str]:
            return [name for name in names() if describe(name).has_votes]

        self.labeler = Labeler(source, load_versions(store).store, with_votes, delay)
        moderation = ModerationPoller(source, LiveThreads(store.client, store.clock), names, delay)
        self.tasks = [
            Task("Labels", self.labeler.run, min(ROUND_SECONDS, delay)),
            Task("Locks, removals and edits", moderation.run, ROUND_SECONDS),
        ]


class FollowUpJob(Job):
    """For communities that this process does not poll: a cluster's, or those that are pushed."""

    name = "following up"

    def __init__(
        self,
        settings: Settings,
        store: Store,
        keep: Callable[[Batch], None],
        share: float = 1,
        site: str = "",
    ) -> None:
        """With a `site`, it reads no other."""
        self._only = site
        self._settings, self._store, self._keep, self._share = settings, store, keep, share
        self._threads, self._clock = LiveThreads(store.client, store.clock), store.clock
        self._names: dict[str, list[str]] = {}
        self._schedulers: dict[str, Scheduler] = {}
        self._next_look = 0.0

    def run(self) -> float:
        if self._clock.monotonic() >= self._next_look:
            self._find_sites()
            self._next_look = self._clock.monotonic() + NAMES_SECONDS
        for scheduler in self._schedulers.values():
            if (batch := scheduler.step()) and batch != Batch([], 0):
                self._keep(batch)
        return min([NAMES_SECONDS, *(one.due_in() for one in self._schedulers.values())])

    def _find_sites(self) -> None:
        live = self._threads.communities(self._clock.now() - OLDEST_SECONDS)
        live = [name for name in live if self._only in ("", describe(name).site)]
        self._names = by_site(name for name in live if has_credentials(name, self._settings))
        for site in self._names.keys() - self._schedulers.keys():
            self._schedulers[site] = self._schedule(site)

    def _schedule(self, site: str) -> Scheduler:
        # Any key will do, since an edit keeps the hash of its author that is stored.
        source = open_source(
            self._names[site], self._settings, os.urandom(32), self._clock, self._share
        )
        delay = self._settings.label_seconds
        follow_up = FollowUp(source, self._store, lambda: self._names.get(site, ()), delay)
        return Scheduler(source.limiter, None, follow_up.tasks, self._clock)
