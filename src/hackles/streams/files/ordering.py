"""Holds any number of records on disk, and gives the events back in time order."""

import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from hackles.schemas.errors import HacklesError
from hackles.schemas.events import BATCH_EVENTS, DeadLetter, Event, ItemUpdate, Kind, Label

BATCH_LABELS = 50_000
BATCH_BYTES = 4 * 2**20
BATCH_POSTS = 256  # each may bring a whole stored thread back into memory
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Event).decode
_decode_label = msgspec.msgpack.Decoder(Label).decode


class Sorter:
    """SQLite's nameless temporary database does the work; it vanishes with the process."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            PRAGMA page_size = 32768; PRAGMA cache_size = -65536; PRAGMA journal_mode = OFF;
            CREATE TABLE letters (source, reason, digest);
            CREATE TABLE labels (label);
            CREATE TABLE updates (updates);
            CREATE TABLE events (
                at, kind, id, has_text, thread, event, PRIMARY KEY (at, kind, id, has_text, thread)
            ) WITHOUT ROWID
            """
        )
        self.size = self.repeats = 0

    def add(self, records: Iterable[Event | DeadLetter | Label | ItemUpdate]) -> None:
        """Keeps what came before an exception from `records`."""
        cursor = self._db.cursor()
        try:
            for record in records:
                if isinstance(record, Label | ItemUpdate):
                    table = "labels" if isinstance(record, Label) else "updates"
                    cursor.execute(f"INSERT INTO {table} VALUES (?)", (_encode(record),))
                    continue
                if isinstance(record, DeadLetter):
                    letter = record.source, record.reason, record.digest
                    cursor.execute("INSERT INTO letters VALUES (?, ?, ?)", letter)
                    continue
                # Of two copies of an item, a deleted one comes first, and so is the one stored.
                key = record.at, int(record.kind), record.id, int(record.state == "present")
                cursor.execute(
                    "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?)",
                    (*key, record.thread_id, _encode(record)),
                )
                self.size += cursor.rowcount
                self.repeats += 1 - cursor.rowcount
        except sqlite3.OperationalError as error:
            raise HacklesError(
                f"Cannot sort the input in the temporary folder: {error}. "
                "Set TMPDIR to a folder with more room."
            ) from None

    def events(self) -> Iterator[list[Event]]:
        batch, size, posts = [], 0, 0
        for (packed,) in self._db.execute(
            "SELECT event FROM events ORDER BY at, kind, id, has_text, thread"
        ):
            batch.append(_decode(packed))
            size += len(packed)
            posts += batch[-1].kind is Kind.POST
            if len(batch) == BATCH_EVENTS or posts == BATCH_POSTS or size >= BATCH_BYTES:
                yield batch
                batch, size, posts = [], 0, 0
        if batch:
            yield batch

    def dead_letters(self) -> Iterator[list[DeadLetter]]:
        rows = self._db.execute("SELECT * FROM letters ORDER BY rowid")
        while batch := rows.fetchmany(BATCH_EVENTS):
            yield [DeadLetter(*row) for row in batch]

    def labels(self) -> Iterator[list[Label]]:
        rows = self._db.execute("SELECT label FROM labels")
        while batch := rows.fetchmany(BATCH_LABELS):
            yield [_decode_label(label) for (label,) in batch]

    def updates(self) -> Iterator[list[ItemUpdate]]:
        rows = self._db.execute("SELECT updates FROM updates")
        while batch := rows.fetchmany(BATCH_EVENTS):
            yield [msgspec.msgpack.decode(one, type=ItemUpdate) for (one,) in batch]

    def close(self) -> None:
        self._db.close()
