"""Runs dump files through one shard."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from hackles.agents.forecaster import Forecaster
from hackles.agents.keeper import Keeper
from hackles.agents.shard import Announce, Shard
from hackles.runners.models import load_reader, load_versions
from hackles.runners.settings import Settings
from hackles.schemas.events import Batch, DeadLetter
from hackles.schemas.raw import author_hash, to_label
from hackles.schemas.records import Checkpoint
from hackles.storage.access import writing
from hackles.storage.folder import Folder
from hackles.streams.dumps import read_dump
from hackles.streams.lines import DamagedFileError
from hackles.streams.ordering import Sorter


class Replayed(NamedTuple):
    counts: Counter[str]
    first_dead_letters: list[DeadLetter]
    damage: list[DamagedFileError]


def replay(
    paths: Sequence[str], subreddits: Collection[str], settings: Settings, announce: Announce
) -> Replayed:
    """Reads every file before it stores anything: the earliest row may be the last."""
    folder = Folder(Path(settings.data))
    with ThreadPoolExecutor(1) as pool, closing(Sorter()) as sorter:
        loading = pool.submit(load_reader, settings)
        with writing(folder, settings.clickhouse, "replay") as store:
            hash_author, reader = author_hash(folder.secret()), loading.result()
            label = partial(to_label, delay=settings.label_seconds)
            damage = []
            for path in paths:
                try:
                    sorter.add(read_dump(path, hash_author, subreddits, label))
                except DamagedFileError as error:
                    damage.append(error)

            versions = load_versions(store)
            forecaster = Forecaster(versions, settings.learn, Keeper(versions).catch_up)
            open_shard = partial(
                Shard, store, reader, forecaster, alert_heat=settings.alert_heat, announce=announce
            )

            # A replay that was killed ends where it stopped. This one then continues it, just
            # as the second half of a file continues the first.
            counts: Counter[str] = Counter(repeats=sorter.repeats)
            for checkpoint in store.checkpoints():
                if not checkpoint.live:
                    killed = open_shard(checkpoint)
                    killed.finish()
                    counts += killed.counts

            shard = open_shard(Checkpoint(f"replay-{uuid.uuid4().hex}", live=False))
            shard.process_all(_batches(sorter))
            shard.finish()
        return Replayed(counts + shard.counts, next(sorter.dead_letters(), [])[:3], damage)


def _batches(sorter: Sorter) -> Iterator[Batch]:
    for letters in sorter.dead_letters():
        yield Batch([], 0, letters)
    for labels in sorter.labels():  # each bears the time of its release
        yield Batch([], 0, labels=labels)
    with tqdm(total=sorter.size, unit=" items", disable=None, leave=False) as bar:
        for events in sorter.events():
            yield Batch(events, events[-1].at)
            bar.update(len(events))
