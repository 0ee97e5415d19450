"""Runs dump files through one shard."""

import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from hackles.agents.ingest.results import Announce
from hackles.agents.learning.forecaster import Forecaster
from hackles.agents.learning.job import LearningJob
from hackles.app.dumps import Dumps, Replayed, sort_dumps, sorted_batches
from hackles.app.models import load_reader, load_versions, shard_opener
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.schemas.records import Checkpoint
from hackles.streams.files.ordering import Sorter

_NAME = "replay-"


def replay(
    dumps: Dumps,
    settings: Settings,
    announce: Announce,
    threads: set[str] | None = None,
) -> Replayed:
    """The ids of the files' threads are added to `threads`."""
    with ThreadPoolExecutor(1) as pool, closing(Sorter()) as sorter:
        loading = pool.submit(load_reader, settings)
        with writing(settings, "replay") as store:
            versions, reader = load_versions(store), loading.result()
            damage, notes = sort_dumps(sorter, dumps, settings)
            learning = LearningJob(versions, settings.learn)
            forecaster = Forecaster(versions, settings.learn, learning.catch_up)
            open_shard = shard_opener(store, reader, forecaster, settings)

            # A replay that was killed ends where it stopped. This one then continues it, just
            # as the second half of a file continues the first.
            counts: Counter[str] = Counter(repeats=sorter.repeats)
            for checkpoint in store.checkpoints():
                if checkpoint.shard.startswith(_NAME):
                    killed = open_shard(checkpoint, announce)
                    killed.finish()
                    counts += killed.counts

            shard = open_shard(Checkpoint(_NAME + uuid.uuid4().hex, live=False), announce)
            shard.process_all(sorted_batches(sorter, threads))
            shard.finish()
            learning.keep_score(shard.checkpoint.clock)
        return Replayed(counts + shard.counts, next(sorter.dead_letters(), [])[:3], damage, notes)
