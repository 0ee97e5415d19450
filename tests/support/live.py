"""A live shard on a clock that the test moves."""

from msgspec.structs import replace

from hackles.agents.retention.store import Erasures
from hackles.schemas.events import Batch
from hackles.schemas.records import Checkpoint
from hackles.storage.journal import Store
from tests.support.clock import FakeClock
from tests.support.records import T0, batches
from tests.support.world import open_shard


class Live:
    def __init__(self, store, reader):
        self.store, self._reader = Store(store.client, FakeClock(T0)), reader
        self.restart()

    def restart(self):
        stored = [one for one in self.store.checkpoints() if one.live]
        self.shard = open_shard(self.store, self._reader, *stored or [Checkpoint("watch", True)])

    def send(self, records, later=10, updates=(), **changes):
        self.store.clock.sleep(later)
        events = [replace(e, **changes) for batch in batches(records, 999) for e in batch.events]
        self.shard.process(Batch(events, self.store.clock.now(), updates=list(updates)))

    def on_disk(self):
        """Without FINAL: rows that have been replaced too."""
        Erasures(self.store.client, self.store.clock).sweep()
        return [text for (text,) in self.store.client.query("SELECT text FROM texts").result_rows]
