"""Events from files of Reddit data, and dead letters for the records that give none."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.events import DeadLetter, Event
from hackles.streams.fields import AuthorHash
from hackles.streams.files.lines import UNENDED
from hackles.streams.files.reading import FileReading
from hackles.streams.files.records import OpenFile, Table, sources
from hackles.streams.files.unpacking import DamagedFileError, display_name

Outcome = TypeVar("Outcome")
PROBATION = 1_000
"""A file is refused if none of this many first records is good. After them, half must be."""
_READS = (
    "Hackles reads posts and comments in UTF-8: as JSON lines, JSON, "
    "CSV or Parquet, or as a ConvoKit corpus."
)


class _NotRedditError(HacklesError):
    """No record in a file is good."""


def read_events(
    path: str | Table,
    hash_author: AuthorHash,
    reading: FileReading,
    outcome: Callable[[dict[str, Any], Event], Outcome | None] = lambda record, item: None,
) -> Iterator[Event | DeadLetter | Outcome]:
    """Records in file order, less those that `reading` does not want.

    `path` is a file in any format that Hackles reads, or a folder or zip of them. What `outcome`
    makes of an item's votes or removal follows the item, as a record of its own.

    Raises `DamagedFileError` after the last readable record, and `HacklesError` if the file is
    not Reddit data. Among files that are, such a file is one dead letter.
    """
    count, strangers, refusals, damage = 0, [], [], []
    with closing(sources(path, reading.new_finder, reading.sieve)) as files:
        for count, source in enumerate(files, 1):  # noqa: B007
            try:
                yield from _events(source, hash_author, reading, outcome)
            except _NotRedditError as error:
                # The advice quotes the file, so it is shown and never stored.
                strangers.append(_letter(source.name, 1, f"not Reddit data ({error})", b""))
                refusals.append((source.name, str(error), source.finder.advice()))
                continue
            except DamagedFileError as error:
                damage.append(str(error))
            reading.note(source.finder)
    if not count:
        raise HacklesError(f"{display_name(str(path))} holds no files.")
    if len(strangers) == count:
        name, problem, advice = refusals[0]
        if advice:
            raise HacklesError(f"Cannot read {name} as posts or comments. {advice}")
        if "` is " in problem:  # the fields are there, and their values are to blame
            raise HacklesError(f"No record of {name} can be read ({problem}).")
        raise HacklesError(f"{name} is not Reddit data ({problem}). {_READS}")
    for name, _, advice in refusals:
        if advice:
            reading.note_refusal(f"Left out {name}. {advice}")
    yield from strangers
    if damage:
        raise DamagedFileError("\n".join(damage))


def _events(
    source: OpenFile,
    hash_author: AuthorHash,
    reading: FileReading,
    outcome: Callable[[dict[str, Any], Event], Outcome | None],
) -> Iterator[Event | DeadLetter | Outcome]:
    tally, previous = _Tally(source.name), 0
    for number, record, line, _ in chain.from_iterable(source.batches):
        try:
            if isinstance(record, BadRecordError):
                raise record
            event = reading.to_event(record, hash_author)
        except BadRecordError as error:
            place = f" (record {tally.good + tally.bad + 1:,})" if number == previous else ""
            yield from tally.reject(number, f"{error}{place}", line or ascii(record).encode())
        else:
            tally.good += 1
            if tally.held:
                yield from tally.release()
            if reading.wants(event):
                yield event
                if found := outcome(record, event):
                    yield found
        previous = number
    if tally.held:
        raise _NotRedditError(tally.first_problem)


class _Tally:
    """Dead letters are held until a good record shows that the file is Reddit data."""

    def __init__(self, name: str) -> None:
        self._name, self.good, self.bad, self.first_problem = name, 0, 0, ""
        self.held: list[DeadLetter] = []

    def reject(self, number: int, reason: str, content: bytes) -> Iterator[DeadLetter]:
        self.bad += 1
        self.first_problem = self.first_problem or f"line {number:,}: {reason}"
        self.held.append(_letter(self._name, number, reason, content))
        if not self.good:
            if self.bad >= PROBATION:
                raise _NotRedditError(self.first_problem)
            return
        yield from self.release()
        if content.endswith(UNENDED) and not content.rstrip().endswith(b"}"):
            raise DamagedFileError(f"{self._name} is cut off in line {number:,}.")
        if self.bad >= PROBATION and self.bad > self.good:
            raise DamagedFileError(
                f"{self._name}: stopped at line {number:,}, since most records are bad "
                f"(the first is {self.first_problem})."
            )

    def release(self) -> list[DeadLetter]:
        letters, self.held = self.held, []
        return letters


def _letter(name: str, number: int, reason: str, content: bytes) -> DeadLetter:
    place = f"{Path(name).name}:{number}:".encode()
    return DeadLetter(f"{name}:{number}", reason, hashlib.sha256(place + content).hexdigest())
