"""`hackles keeper`: the jobs of which a cluster has one, run by whichever keeper Kafka elects."""

import logging
from collections.abc import Callable
from contextlib import closing
from functools import partial

from hackles.agents.alerting.notices import DOWN_SECONDS
from hackles.agents.ingest.updates import UpdateHandler
from hackles.agents.job import Job
from hackles.app.alerts import Routing
from hackles.app.background import BackgroundJobs
from hackles.app.cluster import open_cluster
from hackles.app.follow_up import FollowUpJob
from hackles.app.health import ITEMS, LEADER, Health, serve_health
from hackles.app.platforms import describe
from hackles.app.settings import Settings
from hackles.app.sources import KEEPER_SHARE
from hackles.app.stores import server_store
from hackles.schemas.events import Batch
from hackles.schemas.incidents import Scope
from hackles.storage.journal import Store
from hackles.streams.kafka.cluster import Election
from hackles.streams.kafka.publisher import Publisher
from hackles.streams.kafka.wire import LIVE

log = logging.getLogger(__name__)
TURN_SECONDS = 2
PATIENCE_SECONDS = 60
ABANDONED_SECONDS = 600


def keep(settings: Settings) -> None:
    """Runs until it is interrupted, or a critical job fails."""
    routing = Routing(settings)
    with (
        server_store(settings, "keeper") as store,
        serve_health(settings.metrics_host, settings.metrics_port, PATIENCE_SECONDS) as health,
        closing(Election(cluster := open_cluster(settings))) as election,
        closing(Publisher(cluster)) as publisher,
        BackgroundJobs(settings, routing, Scope(), election.term, partial(_lost, election)) as jobs,
    ):
        replays, following_up = Replays(store), _following_up(settings, jobs.connect(), publisher)
        jobs.run(
            settings.console_address(),
            [ElectingJob(election, health, jobs.troubles), following_up],
            learning_limits=lambda: [store.event_time(), *replays.clocks()],
        )


class ElectingJob(Job):
    name, critical, needs_lead = "electing", True, False

    def __init__(self, election: Election, health: Health, troubled: Callable[[], object]) -> None:
        self._election, self._health, self._troubled = election, health, troubled
        self._led: bool | None = None

    def run(self) -> float:
        leads = bool(self._election.term())
        LEADER.set(leads)
        if leads != self._led:
            log.info("Leading" if leads else "Standing by")
        self._led = leads
        self._election.stand(TURN_SECONDS)
        if not self._troubled():
            self._health.beat()
        return 0


def _lost(election: Election) -> list[str]:
    return ["Kafka"] * (election.silence() > DOWN_SECONDS)


def _following_up(settings: Settings, store: Store, publisher: Publisher) -> Job:
    handler = UpdateHandler(store, settings.label_seconds, describe)

    def keep(found: Batch) -> None:
        store.add_labels(found.labels)
        handler.file(found.updates)
        if found.events:  # an edit must be scored, by the worker that holds its thread
            publisher.publish(Batch(found.events, 0), LIVE)
        ITEMS.labels("labels").inc(len(found.labels))

    return FollowUpJob(settings, store, keep, KEEPER_SHARE)


class Replays:
    """A replay's labels are stored ahead of its comments, so the keeper must not overtake it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._first_seen: dict[tuple[str, int], float] = {}

    def clocks(self) -> list[int]:
        now = self._store.clock.monotonic()
        running = dict.fromkeys(self._store.half_begun(), 0)
        running |= {(c.shard, c.batch): c.clock for c in self._store.checkpoints() if not c.live}
        self._first_seen = {key: self._first_seen.get(key, now) for key in running}
        return [c for key, c in running.items() if now - self._first_seen[key] < ABANDONED_SECONDS]
