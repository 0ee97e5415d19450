"""Publishes batches and alerts to Kafka."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaTimeoutError
from msgspec.structs import asdict
from tenacity import retry, retry_if_exception, wait_exponential

from hackles.schemas.events import Batch, Event, ItemUpdate
from hackles.schemas.records import Alert
from hackles.streams.kafka import wire
from hackles.streams.kafka.cluster import LARGEST_MESSAGE, Cluster

log = logging.getLogger(__name__)
_EVENTS_A_RECORD = 32
_CHARACTERS_A_RECORD = 30_000
_OTHERS_A_RECORD = 1_000
_PRODUCING = {
    "enable_idempotence": True,
    "acks": "all",
    "linger_ms": 5,
    "metrics_enabled": False,
    "batch_size": 2**18,
    "max_request_size": LARGEST_MESSAGE,
    "reconnect_backoff_max_ms": 2_000,
    "allow_auto_create_topics": False,
}


def _is_outage(error: BaseException) -> bool:
    return isinstance(error, KafkaTimeoutError) or getattr(error, "retriable", False)


class Publisher:
    """Its methods return once every replica in sync has the records, and wait out an outage."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        with cluster.explained():
            self._producer = KafkaProducer(**cluster.options(), **_PRODUCING)

    def publish(self, batch: Batch, source: str, end: bool = False) -> None:
        """The tick goes last, and to every partition."""
        cluster = self._cluster

        def record(**fields: Any) -> bytes:
            return wire.encode(wire.Record(wire.VERSION, source, **fields))

        messages: list[tuple[int, str | None, bytes]] = [
            (cluster.partition_of(events[0].thread_id), events[0].thread_id, record(events=events))
            for events in _by_thread(batch.events)
        ]
        for name in ("labels", "updates", "dead_letters", "gaps", "statuses"):
            for partition, others in self._spread(getattr(batch, name)).items():
                for first in range(0, len(others), _OTHERS_A_RECORD):
                    part = {name: others[first : first + _OTHERS_A_RECORD]}
                    messages.append((partition, None, record(**part)))
        tick = record(tick=batch.tick, end=end, watermarks=batch.watermarks)
        messages += [(partition, None, tick) for partition in range(cluster.partitions)]
        with cluster.explained():
            self._send("events", messages)

    def _spread(self, records: Iterable[Any]) -> dict[int, list[Any]]:
        """An update must not overtake its item, so it goes where its thread does."""
        by_partition = defaultdict(list)
        for record in records:
            thread_id = record.thread_id if isinstance(record, ItemUpdate) else ""
            by_partition[self._cluster.partition_of(thread_id) if thread_id else 0].append(record)
        return by_partition

    def alert(self, alert: Alert, title: str, live: bool) -> None:
        fields = asdict(alert) | {"version": wire.VERSION, "title": title, "live": live}
        del fields["entries"]
        with self._cluster.explained():
            self._send("alerts", [(0, alert.thread_id, wire.encode(fields))])

    def close(self) -> None:
        """Whatever is still unsent was never reported as published."""
        with suppress(KafkaTimeoutError):
            self._producer.close(timeout=1)

    @retry(
        retry=retry_if_exception(_is_outage),
        wait=wait_exponential(max=10),
        before_sleep=lambda _: log.warning("Kafka is not answering; trying again"),
    )
    def _send(self, name: str, messages: list[tuple[int, str | None, bytes]]) -> None:
        topic = self._cluster.topic(name)
        sent = [
            self._producer.send(topic, value, key and key.encode(), partition=partition)
            for partition, key, value in messages
        ]
        for future in sent:
            future.get()


def _by_thread(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Faust's cost is for each message, so a thread's events in one batch travel together."""
    open_: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        (group := open_[event.thread_id]).append(event)
        size = sum([len(e.text) + len(e.selftext) + len(e.image) for e in group])
        if len(group) == _EVENTS_A_RECORD or size >= _CHARACTERS_A_RECORD:
            yield open_.pop(event.thread_id)
    yield from open_.values()
