"""Batches from dump files, for one process and for Kafka alike."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tqdm import tqdm

from hackles.app.history import History
from hackles.app.settings import Settings
from hackles.app.slices import require_subreddits
from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, DeadLetter
from hackles.schemas.slices import EVERYTHING, Slice
from hackles.streams.fields import author_hash
from hackles.streams.files.dumps import read_events
from hackles.streams.files.ordering import Sorter
from hackles.streams.files.records import Table
from hackles.streams.files.unpacking import DamagedFileError
from hackles.streams.reddit.outcomes import archived_outcome
from hackles.streams.reddit.saved.dumps import new_reading


class Dumps(NamedTuple):
    paths: Sequence[str | Table]
    part: Slice = EVERYTHING
    columns: Mapping[str, str] | None = None
    """The column that a user says holds a field."""
    site: str | None = None
    """Where the files came from, if they are saved replies of a site other than Reddit."""


class Replayed(NamedTuple):
    counts: Counter[str]
    first_dead_letters: list[DeadLetter]
    damage: list[DamagedFileError]
    notes: list[str]
    """How the files were read."""


def sort_dumps(
    sorter: Sorter, dumps: Dumps, settings: Settings
) -> tuple[list[DamagedFileError], list[str]]:
    """Reads every file before anything is played: the earliest row may be the last."""
    hash_author = author_hash(settings.folder.secret())
    outcome, damage = partial(archived_outcome, delay=settings.label_seconds), []
    reading = new_reading(dumps.part, dumps.columns)
    history = History(reading, settings, SYSTEM_CLOCK)
    addresses = [path for path in dumps.paths if isinstance(path, str) and "://" in path]
    files = [path for path in dumps.paths if path not in addresses]
    inputs = [history.fetched(address, dumps.part.since) for address in addresses]
    if dumps.site and files:
        inputs.append(history.saved(list(map(str, files)), dumps.site))
    else:
        inputs += (read_events(path, hash_author, reading, outcome) for path in files)
    for records in inputs:
        try:
            sorter.add(records)
        except DamagedFileError as error:
            damage.append(error)
        except HacklesError:
            history.explain_refusal(() if dumps.site else files)
            raise
    if not damage:  # or what was asked for may be in the part that could not be read
        if reading.unused_columns:
            raise HacklesError(f"No file has a column `{min(reading.unused_columns)}`.")
        if reading.sieve:
            require_subreddits(dumps.part.subreddits, reading.sieve.found, "The input")
    return damage, reading.notes()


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
