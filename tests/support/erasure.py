"""For tests of erasure: a live store, and what must outlast its texts."""

import time

from hackles.schemas.records import Checkpoint
from tests.support.records import (
    batches,
)
from tests.support.stores import everything
from tests.support.world import open_shard

NOW = int(time.time())


def live(store, reader, records, **settings):
    shard = open_shard(store, reader, Checkpoint("watch", live=True), **settings)
    shard.process(batches(records, 10**6)[0])
    return shard


def numbers(store):
    words = {"body", "title", "selftext"}
    return {
        name: [{key: row[key] for key in row.keys() - words} for row in table]
        for name, table in everything(store).items()
    }
