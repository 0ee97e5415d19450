"""Turns one Kafka partition's messages into batches for its shards: one live, and one replay."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from hackles.agents.ingest.shard import Shard
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import BATCH_EVENTS, Batch, DeadLetter
from hackles.schemas.records import Checkpoint
from hackles.storage.journal import Store
from hackles.streams.kafka import wire


class Partition:
    """A cache of the store. Drop it when the partition is revoked, or after an exception."""

    def __init__(
        self,
        name: str,
        owns: Callable[[str], bool],
        store: Store,
        open_shard: Callable[[Checkpoint], Shard],
    ) -> None:
        """`owns` says whether a thread belongs here."""
        self._name, self._owns, self._store, self._open_shard = name, owns, store, open_shard
        self._shards: dict[str, Shard] = {}
        self.live_clock = 0

    def process(self, messages: Sequence[tuple[int, bytes]]) -> Counter[str]:
        """Takes offsets with their values. When this returns, they may be committed."""
        records, letters = [], []
        for offset, value in messages:
            try:
                records.append(self._decode(value))
            except BadRecordError as error:
                place = f"{self._name}:{offset}"
                digest = hashlib.sha256(place.encode() + value).hexdigest()
                letters.append(DeadLetter(place, str(error), digest))
        self._store.add_dead_letters(letters, self._name)
        counts = Counter({"dead letters": len(letters)})
        for (source, end), run in groupby(records, attrgetter("source", "end")):
            shard = self._shard(source)
            batches = list(_batches(list(run), source))
            shard.process_all(batches)
            # A replay and the live feed may meet in a thread. The other one's copy is then stale.
            threads = {event.thread_id for batch in batches for event in batch.events}
            self._shards = {
                name: other
                for name, other in self._shards.items()
                if other is shard or not other.holds(threads)
            }
            if source == wire.LIVE:
                self.live_clock = shard.checkpoint.clock
            elif end:
                self._shards.pop(source).finish()
            counts += shard.counts
            shard.counts.clear()
        return counts

    def _decode(self, value: bytes) -> wire.Record:
        record = wire.decode(value)
        if not all(self._owns(event.thread_id) for event in record.events):
            raise BadRecordError("its thread belongs to another partition: key it by thread id")
        return record

    def _shard(self, source: str) -> Shard:
        if source not in self._shards:
            live = source == wire.LIVE
            checkpoint = Checkpoint(f"{self._name}/{uuid.uuid4().hex[:12]}", live, cursor=source)
            for stored in self._store.checkpoints():
                if stored.shard.startswith(f"{self._name}/") and stored.live == live:
                    if stored.cursor == source:
                        checkpoint = stored
                    else:  # a replay that was cut off ends where it stopped
                        (self._shards.pop(stored.cursor, None) or self._open_shard(stored)).finish()
            self._shards[source] = self._open_shard(checkpoint)
        return self._shards[source]


def _batches(records: list[wire.Record], source: str) -> Iterator[Batch]:
    batch = Batch([], 0, cursor=source)
    for record in records:
        batch.take(
            Batch(
                record.events,
                record.tick,
                record.dead_letters,
                record.gaps,
                "",
                record.labels,
                record.updates,
                record.watermarks,
                record.statuses,
            )
        )
        if len(batch.events) >= BATCH_EVENTS or record is records[-1]:
            batch.events.sort(key=attrgetter("order"))
            yield batch
            batch = Batch([], 0, cursor=source)
