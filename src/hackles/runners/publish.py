"""Sends live comments, or dump files, to Kafka."""

import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path

from hackles.runners.cluster import open_cluster
from hackles.runners.dumps import Replayed, sort_dumps, sorted_batches
from hackles.runners.live import open_reddit, polls
from hackles.runners.settings import Settings
from hackles.schemas.events import Batch, count_kinds
from hackles.schemas.raw import author_hash
from hackles.schemas.wire import LIVE
from hackles.storage.folder import Folder
from hackles.streams.health import ITEMS, serve_health
from hackles.streams.kafka import Publisher
from hackles.streams.listener import Listener
from hackles.streams.ordering import Sorter

LISTENER_PATIENCE = 120


def listen(subreddits: Sequence[str], settings: Settings) -> None:
    """Runs until it is interrupted, or Reddit refuses it."""
    reddit, folder = open_reddit(settings), Folder(Path(settings.data))
    with (
        folder.hold("listen", wait=3),
        serve_health(settings.metrics_host, settings.metrics_port, LISTENER_PATIENCE) as health,
        closing(Publisher(open_cluster(settings))) as publisher,
    ):
        place = f"cursor.{settings.kafka_prefix}"
        listener = Listener(reddit, subreddits, author_hash(folder.secret()), folder.note(place))
        health.patience += max(settings.poll_seconds, listener.shortest_interval)
        for batch in polls(listener, subreddits, settings):
            publisher.publish(batch, LIVE)
            folder.keep_note(place, batch.cursor)
            for kind, count in _counts(batch).items():
                ITEMS.labels(kind).inc(count)
            health.beat()


def publish(paths: Sequence[str], subreddits: Collection[str], settings: Settings) -> Replayed:
    source = f"replay-{uuid.uuid4().hex}"
    with closing(Publisher(open_cluster(settings))) as publisher, closing(Sorter()) as sorter:
        damage = sort_dumps(sorter, paths, subreddits, settings)
        counts: Counter[str] = Counter(repeats=sorter.repeats)
        for batch in sorted_batches(sorter):
            publisher.publish(batch, source)
            counts += _counts(batch)
        publisher.publish(Batch([], 0), source, end=True)
        return Replayed(counts, next(sorter.dead_letters(), [])[:3], damage)


def _counts(batch: Batch) -> Counter[str]:
    counts = count_kinds(batch.events)
    return counts + Counter({"dead letters": len(batch.dead_letters), "gaps": len(batch.gaps)})
