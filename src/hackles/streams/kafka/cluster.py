"""Topics, publishing and the keeper's election, with kafka-python."""

import logging
import ssl
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

from kafka import ConsumerRebalanceListener, KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, KafkaTimeoutError, TopicAlreadyExistsError
from kafka.partitioner import murmur2
from msgspec.structs import asdict
from tenacity import retry, retry_if_exception, wait_exponential

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, Event, ItemUpdate
from hackles.schemas.records import TEXT_HOURS, Alert
from hackles.streams.kafka import wire

log = logging.getLogger(__name__)
# Its failures reach us as exceptions; its own log would repeat each many times a second.
logging.getLogger("kafka").setLevel(logging.CRITICAL)
SESSION_SECONDS = 10
"""A member that is silent for this long loses its partitions."""
LARGEST_MESSAGE = 4 * 2**20
_LEAD_SECONDS = SESSION_SECONDS / 2  # the other half is for a message that is being sent
_BROKERS_ROUND_SECONDS = 600  # by default, it looks every five minutes and deletes one later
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


class Cluster(NamedTuple):
    servers: list[str]
    prefix: str
    partitions: int
    tls: ssl.SSLContext | None = None
    sasl_mechanism: str = "PLAIN"
    username: str = ""
    password: str = ""
    text_seconds: int = 3600 * TEXT_HOURS

    def topic(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def partition_of(self, thread_id: str) -> int:
        """Where Kafka's own clients would put this key."""
        return _key_hash(thread_id) % self.partitions

    def options(self) -> dict[str, Any]:
        protocol = ("SASL_" if self.username else "") + ("SSL" if self.tls else "PLAINTEXT")
        return {
            "bootstrap_servers": self.servers,
            "bootstrap_timeout_ms": 10_000,
            "security_protocol": protocol,
            "ssl_context": self.tls,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }

    def prepare(self) -> None:
        """Creates the topics that are missing, and refuses a changed number of partitions."""
        counts = {"events": self.partitions, "alerts": 1, "keeper": 1}
        with self.explained(), closing(KafkaAdminClient(**self.options())) as admin:
            existing = set(admin.list_topics())
            for topic, count in zip(map(self.topic, counts), counts.values(), strict=True):
                if topic not in existing:
                    limits = {"max.message.bytes": str(LARGEST_MESSAGE)} | self._retention()
                    with suppress(TopicAlreadyExistsError):
                        admin.create_topics({topic: {"num_partitions": count, "configs": limits}})
            admin.wait_for_topics(list(map(self.topic, counts)))
            self._shorten_retention(admin)
            (events,) = admin.describe_topics([self.topic("events")])
        self.require_partitions(len(events["partitions"]), f"{self.topic('events')} has")

    def _retention(self) -> dict[str, str]:
        """A record can outlive the retention by its segment's span, and by the broker's round."""
        segment = max(60, self.text_seconds // 48)
        kept = max(60, self.text_seconds - segment - _BROKERS_ROUND_SECONDS)
        return {"segment.ms": str(1000 * segment), "retention.ms": str(1000 * kept)}

    def _shorten_retention(self, admin: Any) -> None:
        wanted = self._retention()
        for topic in map(self.topic, ("events", "alerts")):
            asked = [ConfigResource("topic", topic, list(wanted))]
            found = admin.describe_configs(asked, config_filter="all")["topic"][topic]
            longer = {
                key: limit
                for key, limit in wanted.items()
                if key not in found or not 0 <= int(found[key]["value"]) <= int(limit)
            }
            change = [ConfigResource("topic", topic, longer)]
            if longer and admin.alter_configs(change, False, False)["topic"][topic] != "OK":
                limits = " and ".join(f"{key} to {limit}" for key, limit in longer.items())
                log.warning("%s may keep text for too long. Set its %s.", topic, limits)

    def require_partitions(self, found: int, subject: str) -> None:
        if found != self.partitions:
            raise HacklesError(
                f"{subject} {found} partitions, and `kafka_partitions` is {self.partitions}. "
                "Another count would move threads between workers in mid-discussion. Keep the "
                "count that you began with, or start new topics with another `kafka_prefix`."
            )

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            raise HacklesError(
                f"Cannot use Kafka at {','.join(self.servers)}: {error}. "
                "Check that it is up, and the `kafka` settings."
            ) from None


@lru_cache(2**16)
def _key_hash(key: str) -> int:
    return int(murmur2(key.encode())) & 0x7FFFFFFF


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


class Election(ConsumerRebalanceListener):  # type: ignore[misc]
    """Of all who stand, the one that Kafka gives the keeper topic's only partition leads."""

    def __init__(self, cluster: Cluster, clock: Clock = SYSTEM_CLOCK) -> None:
        self._cluster, self._clock = cluster, clock
        self._term, self._leads, self._started = 0, False, clock.monotonic()
        with cluster.explained():
            self._consumer = KafkaConsumer(
                group_id=cluster.topic("keepers"),
                enable_auto_commit=False,
                allow_auto_create_topics=False,
                session_timeout_ms=1000 * SESSION_SECONDS,
                heartbeat_interval_ms=1000,
                reconnect_backoff_max_ms=2_000,
                **cluster.options(),
            )
            self._consumer.subscribe([cluster.topic("keeper")], listener=self)

    def on_partitions_revoked(self, revoked: object) -> None:
        self._leads = False

    def on_partitions_assigned(self, assigned: object) -> None:
        self._term, self._leads = self._term + 1, bool(assigned)

    def stand(self, wait: float) -> None:
        """Blocks for `wait` seconds. Call it all the time."""
        with self._cluster.explained():
            self._consumer.poll(1000 * wait)
        self._leads = bool(self._consumer.assignment())

    def term(self) -> int:
        """0 unless it leads; a new number whenever the lead may have moved. For any thread."""
        return self._term if self._leads and self.silence() < _LEAD_SECONDS else 0

    def silence(self) -> float:
        """Seconds since Kafka last confirmed this member. An assignment alone may be stale."""
        confirmed: float = self._consumer._coordinator.heartbeat.last_receive
        return self._clock.monotonic() - max(confirmed, self._started)

    def close(self) -> None:
        self._consumer.close(timeout_ms=2_000)
