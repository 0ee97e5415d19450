"""`hackles watch`: the live sources, one shard and every job, in one process."""

import hashlib
import logging
from collections.abc import Sequence

from hackles.agents.alerting.notices import DOWN_SECONDS
from hackles.agents.ingest.results import Announce
from hackles.agents.ingest.shard import Shard
from hackles.agents.job import Job
from hackles.agents.learning.forecaster import Forecaster
from hackles.app.alerts import Routing
from hackles.app.background import BackgroundJobs
from hackles.app.console import console
from hackles.app.feed import Feed
from hackles.app.follow_up import FollowUpJob
from hackles.app.models import load_reader, load_versions, shard_opener
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.incidents import Scope
from hackles.schemas.records import Checkpoint
from hackles.streams.reddit.platform import SITE

log = logging.getLogger(__name__)
REPORT_SECONDS = 600


def watch(
    subreddits: Sequence[str], settings: Settings, announce: Announce, clock: Clock = SYSTEM_CLOCK
) -> None:
    """Runs until it is interrupted, or a critical job fails."""
    feed, routing = Feed(subreddits, settings, clock), Routing(settings, subreddits)
    reader, secret, name = load_reader(settings), settings.folder.secret(), "watch"
    if settings.clickhouse:  # installations that share a server each keep their own place
        name += "-" + hashlib.sha256(secret).hexdigest()[:8]
    with (
        writing(settings, "watch", clock=clock) as store,
        console(settings) as address,
        BackgroundJobs(settings, routing, Scope(subreddits, name), clock=clock) as jobs,
    ):
        stored = (checkpoint for checkpoint in store.checkpoints() if checkpoint.shard == name)
        checkpoint, versions = next(stored, Checkpoint(name, live=True)), load_versions(store)
        open_shard = shard_opener(store, reader, Forecaster(versions, settings.learn), settings)
        ingesting = IngestingJob(feed, open_shard(checkpoint, announce), clock)
        pushed = [] if subreddits else [FollowUpJob(settings, jobs.connect(), feed.put, site=SITE)]
        with feed.open(checkpoint.cursor, jobs.connect):
            jobs.run(address, [ingesting, *pushed])


class IngestingJob(Job):
    name, critical, patience = "ingesting", True, DOWN_SECONDS

    def __init__(self, feed: Feed, shard: Shard, clock: Clock) -> None:
        self._feed, self._shard, self._clock = feed, shard, clock
        self._next_report = 0.0

    def run(self) -> float:
        if self._feed.turn(self._shard.process) and self._clock.monotonic() >= self._next_report:
            counts, self._next_report = self._shard.counts, self._clock.monotonic() + REPORT_SECONDS
            log.info("%d comments and %d alerts so far", counts["comments"], counts["alerts"])
        return 0
