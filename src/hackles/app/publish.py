"""Sends live comments, or dump files, to Kafka."""

import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from hackles.app.cluster import open_cluster
from hackles.app.dumps import Dumps, Replayed, sort_dumps, sorted_batches
from hackles.app.feed import Feed
from hackles.app.health import ITEMS, serve_health
from hackles.app.settings import Settings
from hackles.app.sources import LISTENER_SHARE
from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.events import Batch, count_kinds
from hackles.streams.files.ordering import Sorter
from hackles.streams.kafka.publisher import Publisher
from hackles.streams.kafka.wire import LIVE

LISTENER_PATIENCE = 120


def listen(subreddits: Sequence[str], settings: Settings) -> None:
    """Runs until it is interrupted, or has nothing left to read."""
    feed, folder = Feed(subreddits, settings, SYSTEM_CLOCK, LISTENER_SHARE), settings.folder
    place = f"cursor.{settings.kafka_prefix}"
    with (
        folder.hold("listen", wait=3),
        serve_health(settings.metrics_host, settings.metrics_port, LISTENER_PATIENCE) as health,
        closing(Publisher(open_cluster(settings))) as publisher,
        feed.open(folder.note(place)),
    ):

        def keep(batch: Batch) -> None:
            publisher.publish(batch, LIVE)
            if batch.cursor:
                folder.keep_note(place, batch.cursor)
            for kind, count in _counts(batch).items():
                ITEMS.labels(kind).inc(count)

        health.patience += feed.interval
        while True:
            # A quiet push feed is no fault of this process.
            if ((batch := feed.turn(keep)) and batch.tick) or settings.push_token:
                health.beat()


def publish(dumps: Dumps, settings: Settings) -> Replayed:
    source = f"replay-{uuid.uuid4().hex}"
    with closing(Publisher(open_cluster(settings))) as publisher, closing(Sorter()) as sorter:
        damage, notes = sort_dumps(sorter, dumps, settings)
        counts: Counter[str] = Counter(repeats=sorter.repeats)
        for batch in sorted_batches(sorter):
            publisher.publish(batch, source)
            counts += _counts(batch)
        publisher.publish(Batch([], 0), source, end=True)
        return Replayed(counts, next(sorter.dead_letters(), [])[:3], damage, notes)


def _counts(batch: Batch) -> Counter[str]:
    counts = count_kinds(batch.events)
    return counts + Counter({"dead letters": len(batch.dead_letters), "gaps": len(batch.gaps)})
