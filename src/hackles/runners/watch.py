"""Runs Reddit's live comments through one shard."""

import hashlib
import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from hackles.agents.forecaster import Forecaster
from hackles.agents.keeper import Keeper
from hackles.agents.labeler import Labeler
from hackles.agents.shard import Announce, Shard
from hackles.agents.thresholds import Thresholds
from hackles.runners.alerts import Routing, alerting
from hackles.runners.console import console
from hackles.runners.live import open_reddit, polls
from hackles.runners.models import load_reader, load_versions
from hackles.runners.settings import Settings
from hackles.schemas.incidents import Scope
from hackles.schemas.raw import author_hash
from hackles.schemas.records import Checkpoint
from hackles.storage.access import another, writing
from hackles.storage.folder import Folder
from hackles.storage.incidents import Incidents
from hackles.streams.listener import Listener

log = logging.getLogger(__name__)
REPORT_SECONDS = 600


def watch(subreddits: Sequence[str], settings: Settings, announce: Announce) -> None:
    """Runs until it is interrupted, or Reddit refuses it."""
    reddit, folder = open_reddit(settings), Folder(Path(settings.data))
    routing, reader = Routing(settings, subreddits), load_reader(settings)
    secret, name = folder.secret(), "watch"
    if settings.clickhouse:  # installations that share a server each keep their own place
        name += "-" + hashlib.sha256(secret).hexdigest()[:8]

    with (
        writing(folder, settings.clickhouse, "watch") as store,
        console(settings) as address,
        alerting(settings, routing, address, Scope(subreddits, name)) as check_alerting,
        another(folder, settings.clickhouse) as keepers_store,
        ThreadPoolExecutor(1) as aside,
    ):
        stored = (checkpoint for checkpoint in store.checkpoints() if checkpoint.shard == name)
        checkpoint = next(stored, Checkpoint(name, live=True))
        versions = load_versions(store)
        forecaster = Forecaster(versions, settings.learn)
        thresholds = Thresholds(settings.policies(), Incidents(store.client))
        shard = Shard(store, reader, forecaster, checkpoint, thresholds, announce)
        labeler = Labeler(reddit, versions.store, subreddits, settings.label_seconds)
        keeper = Keeper(load_versions(keepers_store), settings.learn)

        def keep(now: int) -> None:
            keeper.catch_up(now)
            keeper.keep_score(now)

        keeping: Future[None] | None = None
        listener = Listener(reddit, subreddits, author_hash(secret), checkpoint.cursor)
        next_report = 0
        for batch in polls(listener, subreddits, settings):
            shard.process(batch)
            check_alerting()
            now = int(time.time())
            store.add_labels(labeler.fetch(now))
            if not keeping or keeping.done():
                if keeping:
                    keeping.result()  # its failure ends the process, like any other
                keeping = aside.submit(keep, now)
            if now >= next_report:
                counts = shard.counts
                log.info("%d comments and %d alerts so far", counts["comments"], counts["alerts"])
                next_report = now + REPORT_SECONDS
