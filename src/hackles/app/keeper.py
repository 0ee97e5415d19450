"""The cluster's single-instance jobs, run by whichever keeper Kafka elects."""

import logging
import time
from contextlib import closing

from hackles.agents.ingest.updates import UpdateHandler
from hackles.agents.learning.job import LABELS_IN_FLIGHT, Keeper
from hackles.agents.learning.labeler import Labeler
from hackles.app.alerts import Routing
from hackles.app.background import background_jobs
from hackles.app.cluster import open_cluster
from hackles.app.health import ITEMS, LEADER, serve_health
from hackles.app.models import load_versions
from hackles.app.reddit import open_reddit
from hackles.app.settings import Settings
from hackles.app.stores import server_store
from hackles.schemas.incidents import Scope
from hackles.storage.journal import Store
from hackles.streams.kafka.cluster import Election

log = logging.getLogger(__name__)
TURN_SECONDS = 2
PATIENCE_SECONDS = 300
LABEL_REQUESTS = 25  # a minute: what the two pollers leave of the rate limit
ABANDONED_SECONDS = 600


def keep(settings: Settings) -> None:
    """Runs until it is interrupted."""
    reddit = open_reddit(settings) if settings.reddit_client_id else None
    routing = Routing(settings)
    with (
        server_store(settings.clickhouse, "keeper") as store,
        serve_health(settings.metrics_host, settings.metrics_port, PATIENCE_SECONDS) as health,
        closing(Election(open_cluster(settings))) as election,
        background_jobs(
            settings, routing, settings.console_address(), Scope(), election.holds
        ) as check,
    ):
        versions, replays = load_versions(store), Replays(store)
        delay, handler = settings.label_seconds, UpdateHandler(store, settings.label_seconds)
        labeler = reddit and Labeler(reddit, versions.store, (), delay, LABEL_REQUESTS)
        if not labeler:
            log.info("There are no Reddit credentials, so only pushed outcomes become labels")
        keeper, reached, term = None, 0, 0
        log.info("Standing by")
        while True:
            leads = election.leads(TURN_SECONDS)
            LEADER.set(leads)
            check()
            if leads != bool(keeper):
                log.info("Leading" if leads else "Standing by")
            if leads:
                if labeler:
                    found = labeler.fetch(int(time.time()))
                    store.add_labels(found.labels)
                    handler.file(found.updates)
                    ITEMS.labels("labels").inc(len(found.labels))
                settled = int(time.time()) - LABELS_IN_FLIGHT
                until = min([versions.store.event_time(), settled, *replays.clocks()])
                # What it remembers is stale if another has led, or a replay of earlier times began.
                if not keeper or term != election.term or until < reached:
                    keeper, term = Keeper(versions, settings.learn), election.term
                keeper.catch_up(until)
                keeper.keep_score(until)
                reached = until
            else:
                keeper = None
            health.beat()


class Replays:
    """A replay's labels are stored ahead of its comments, so the keeper must not overtake it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._first_seen: dict[tuple[str, int], float] = {}

    def clocks(self) -> list[int]:
        now = time.monotonic()
        running = dict.fromkeys(self._store.half_begun(), 0)
        running |= {(c.shard, c.batch): c.clock for c in self._store.checkpoints() if not c.live}
        self._first_seen = {key: self._first_seen.get(key, now) for key in running}
        return [c for key, c in running.items() if now - self._first_seen[key] < ABANDONED_SECONDS]
