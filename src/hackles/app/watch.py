"""Runs the live sources through one shard."""

import hashlib
import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from hackles.agents.ingest.shard import Announce
from hackles.agents.learning.forecaster import Forecaster
from hackles.agents.learning.job import LABELS_IN_FLIGHT, Keeper
from hackles.agents.supervisor import running
from hackles.app.alerts import Routing
from hackles.app.background import background_jobs
from hackles.app.console import console
from hackles.app.feed import Feed
from hackles.app.models import load_reader, load_versions, shard_opener
from hackles.app.settings import Settings
from hackles.app.stores import open_connection, writing
from hackles.schemas.incidents import Scope
from hackles.schemas.records import Checkpoint
from hackles.storage.folder import Folder

log = logging.getLogger(__name__)
REPORT_SECONDS = 600
LEARN_SECONDS = 5


def watch(subreddits: Sequence[str], settings: Settings, announce: Announce) -> None:
    """Runs until it is interrupted, or Reddit refuses it."""
    feed, folder = Feed(subreddits, settings), Folder(Path(settings.data))
    routing, reader = Routing(settings, subreddits), load_reader(settings)
    secret, name = folder.secret(), "watch"
    if settings.clickhouse:  # installations that share a server each keep their own place
        name += "-" + hashlib.sha256(secret).hexdigest()[:8]

    def learn(stop: threading.Event) -> None:
        keeper = Keeper(load_versions(keepers_store), settings.learn)
        while not stop.is_set():
            keeper.catch_up(settled := int(time.time()) - LABELS_IN_FLIGHT)
            keeper.keep_score(settled)
            stop.wait(LEARN_SECONDS)

    with (
        writing(folder, settings.clickhouse, "watch") as store,
        console(settings) as address,
        background_jobs(settings, routing, address, Scope(subreddits, name)) as check_jobs,
        open_connection(folder, settings.clickhouse) as keepers_store,
        running(learn) as check_learning,
    ):
        stored = (checkpoint for checkpoint in store.checkpoints() if checkpoint.shard == name)
        checkpoint, versions = next(stored, Checkpoint(name, live=True)), load_versions(store)
        open_shard = shard_opener(store, reader, Forecaster(versions, settings.learn), settings)
        shard, next_report = open_shard(checkpoint, announce), 0.0
        with feed.open(secret, checkpoint.cursor, versions.store):
            while True:
                if feed.turn(shard.process) and time.monotonic() >= next_report:
                    counts, next_report = shard.counts, time.monotonic() + REPORT_SECONDS
                    log.info(
                        "%d comments and %d alerts so far", counts["comments"], counts["alerts"]
                    )
                check_jobs()
                check_learning()
