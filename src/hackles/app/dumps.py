"""Batches from dump files, for one process and for Kafka alike."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tqdm import tqdm

from hackles.app.settings import Settings
from hackles.schemas.events import Batch, DeadLetter
from hackles.streams.fields import author_hash
from hackles.streams.files.dumps import read_dump
from hackles.streams.files.ordering import Sorter
from hackles.streams.files.unpacking import DamagedFileError
from hackles.streams.reddit.outcomes import archived_outcome


class Replayed(NamedTuple):
    counts: Counter[str]
    first_dead_letters: list[DeadLetter]
    damage: list[DamagedFileError]


def sort_dumps(
    sorter: Sorter, paths: Sequence[str], subreddits: Collection[str], settings: Settings
) -> list[DamagedFileError]:
    """Reads every file before anything is played: the earliest row may be the last."""
    hash_author = author_hash(settings.folder.secret())
    outcome, damage = partial(archived_outcome, delay=settings.label_seconds), []
    for path in paths:
        try:
            sorter.add(read_dump(path, hash_author, subreddits, outcome))
        except DamagedFileError as error:
            damage.append(error)
    return damage


def sorted_batches(sorter: Sorter, threads: set[str] | None = None) -> Iterator[Batch]:
    for letters in sorter.dead_letters():
        yield Batch([], 0, letters)
    for labels in sorter.labels():  # each bears the time of its release
        yield Batch([], 0, labels=labels)
    with tqdm(total=sorter.size, unit=" items", disable=None, leave=False) as bar:
        for events in sorter.events():
            if threads is not None:
                threads.update(event.thread_id for event in events)
            yield Batch(events, events[-1].at)
            bar.update(len(events))
    for updates in sorter.updates():
        yield Batch([], 0, updates=updates)
