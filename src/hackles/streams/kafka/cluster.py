"""The topics, and the keeper's election, with kafka-python."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

from kafka import ConsumerRebalanceListener, KafkaAdminClient, KafkaConsumer
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, TopicAlreadyExistsError
from kafka.partitioner import murmur2

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.records import TEXT_HOURS

log = logging.getLogger(__name__)
# Its failures reach us as exceptions; its own log would repeat each many times a second.
logging.getLogger("kafka").setLevel(logging.CRITICAL)
SESSION_SECONDS = 10
"""A member that is silent for this long loses its partitions."""
LARGEST_MESSAGE = 4 * 2**20
_LEAD_SECONDS = SESSION_SECONDS / 2  # the other half is for a message that is being sent
_BROKERS_ROUND_SECONDS = 600  # by default, it looks every five minutes and deletes one later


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
