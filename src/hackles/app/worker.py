"""The Faust app. Nothing else imports Faust.

Faust's own acknowledgements are off: it acknowledges a batch whose agent raised, and messages that
it skips during a rebalance. The agent commits an offset only once all before it are stored.
"""

import asyncio
import logging
import os
import signal
from collections import defaultdict
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import faust
from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from hackles.agents.ingest.partition import Partition
from hackles.agents.ingest.shard import Shard
from hackles.agents.learning.forecaster import Forecaster
from hackles.agents.states import JobStates
from hackles.agents.supervisor import Supervisor, running
from hackles.app.cluster import open_cluster
from hackles.app.health import BACKLOG, CLOCK, ITEMS, Health, serve_health
from hackles.app.models import load_reader, load_versions, shard_opener
from hackles.app.reloading import SettingsReloader
from hackles.app.settings import Settings
from hackles.app.stores import server_store
from hackles.clock import Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.records import Checkpoint
from hackles.storage.connection import explained
from hackles.streams.kafka.cluster import LARGEST_MESSAGE, SESSION_SECONDS, Cluster
from hackles.streams.kafka.publisher import Publisher

log = logging.getLogger(__name__)
MESSAGES_AT_ONCE = 2048
GATHER_SECONDS = 0.1
PARTITIONS_AT_ONCE = 2  # one is stored while another is scored
PATIENCE_SECONDS = 120
LONGEST_SILENCE = 90
PARTING_SECONDS = 8  # for the batch in hand, on a rebalance or SIGTERM


def work(settings: Settings) -> None:
    """Returns on SIGTERM or Ctrl-C. Any failure ends the process, and the next one recovers."""
    for noisy in ("aiokafka", "faust", "mode"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    with (
        server_store(settings, "worker") as store,
        serve_health(settings.metrics_host, settings.metrics_port, PATIENCE_SECONDS) as health,
        closing(Publisher(cluster := open_cluster(settings))) as publisher,
        TemporaryDirectory(prefix="hackles-worker-") as scratch,
    ):
        topic = cluster.topic("events")
        for stored in store.checkpoints():
            if stored.shard.startswith(f"{topic}:"):
                count = int(stored.shard.split("/")[1])
                cluster.require_partitions(count, f"The store was filled from {topic} with")
        reader, forecaster = load_reader(settings), Forecaster(load_versions(store), settings.learn)
        opener = shard_opener(store, reader, forecaster, settings, shared=True)

        def open_shard(checkpoint: Checkpoint) -> Shard:
            return opener(checkpoint, partial(publisher.alert, live=checkpoint.live))

        def open_partition(number: int) -> Partition:
            cluster.require_partitions(max(number + 1, cluster.partitions), f"{topic} has at least")
            name = f"{topic}:{number}/{cluster.partitions}"
            return Partition(
                name, lambda id_: cluster.partition_of(id_) == number, store, open_shard
            )

        states = JobStates(store.client, store.clock, retry_on_outage=False)
        with running(partial(Supervisor("worker", states).run, [SettingsReloader(settings)])):
            asyncio.run(Worker(cluster, open_partition, health, store.clock).run(scratch))


class Worker:
    def __init__(
        self,
        cluster: Cluster,
        open_partition: Callable[[int], Partition],
        health: Health,
        clock: Clock,
    ) -> None:
        self._clock = clock
        self._cluster, self._open_partition, self._health = cluster, open_partition, health
        self._pool = ThreadPoolExecutor(PARTITIONS_AT_ONCE, "partition")
        self._partitions: dict[int, Partition] = {}
        self._next: dict[int, int] = {}
        self._generation: int | None = None
        self._heard = self._clock.monotonic()
        self._busy, self._stopping = asyncio.Lock(), asyncio.Event()

    async def run(self, scratch: str) -> None:
        app = self._app = _app(self._cluster, scratch)
        topic = app.topic(self._cluster.topic("events"), acks=False, allow_empty=True)
        app.agent(topic, name="shards")(self._agent)
        app.on_partitions_revoked.connect(self._revoked)
        app.on_partitions_assigned.connect(self._assigned)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        app.finalize()
        starting = asyncio.create_task(app.start())
        while not self._stopping.is_set():
            silence = self._clock.monotonic() - self._heard
            if app.should_stop or app.crashed or (starting.done() and starting.exception()):
                _die(HacklesError(f"Faust stopped: {app.crash_reason!r}"))
            if silence > LONGEST_SILENCE:
                _die(HacklesError(f"Kafka has not confirmed this worker for {silence:.0f} s."))
            if self._generation and silence < SESSION_SECONDS and not self._busy.locked():
                self._health.beat()
            await asyncio.sleep(0.2)
        try:
            await asyncio.wait_for(self._busy.acquire(), PARTING_SECONDS)
            await asyncio.wait_for(app.stop(), PARTING_SECONDS)
        except TimeoutError:
            log.warning("Stopping without waiting any longer; Kafka still has the batch in hand")
            os._exit(0)

    async def _agent(self, stream: Any) -> None:
        async for events in stream.take_events(MESSAGES_AT_ONCE, within=GATHER_SECONDS):
            if self._stopping.is_set():
                continue
            try:
                async with self._busy:
                    await self._process([event.message for event in events])
            except Exception as error:
                _die(error)

    async def _process(self, messages: Sequence[Any]) -> None:
        generation, runs = self._generation, defaultdict(list)
        for message in messages:
            if message.generation_id != generation:
                continue  # Kafka delivers it again
            if message.partition not in self._next:
                first = await self._ask(
                    _first_offset, self._place(message.partition), message.offset
                )
                if generation != self._generation:
                    return
                self._next[message.partition] = first
            expected = self._next[message.partition]
            if message.offset > expected:
                raise HacklesError(f"Offsets from {expected} of {message.tp} were not delivered.")
            if message.offset == expected:
                self._next[message.partition] += 1
                runs[message.partition].append((message.offset, message.value or b""))
        await asyncio.gather(*(self._store(n, run, generation) for n, run in runs.items()))
        self._health.beat()

    async def _store(self, number: int, run: list[tuple[int, bytes]], generation: Any) -> None:
        if number not in self._partitions:
            self._partitions[number] = self._open_partition(number)
        partition, done = self._partitions[number], run[-1][0] + 1
        with explained():
            counts = await asyncio.wrap_future(self._pool.submit(partition.process, run))
        for kind, count in counts.items():
            ITEMS.labels(kind).inc(count)
        if generation == self._generation:
            # A commit that fails only means that these messages may come again.
            with suppress(KafkaError, AssertionError, TimeoutError):
                end = self._app.consumer._thread._consumer.highwater(self._place(number))
                BACKLOG.labels(number).set(max(0, (end or 0) - done))
                await asyncio.wait_for(
                    asyncio.shield(self._ask(_commit, self._place(number), done)), 1
                )
            if partition.live_clock:
                CLOCK.labels(number).set(partition.live_clock)

    def _place(self, number: int) -> Any:
        return TopicPartition(self._cluster.topic("events"), number)

    async def _ask(self, call: Callable[..., Coroutine[Any, Any, Any]], *arguments: Any) -> Any:
        """On the thread that runs aiokafka's consumer, which becomes the first argument."""
        thread = self._app.consumer._thread
        asking = call(thread._consumer, *arguments)
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(asking, thread.thread_loop)
        )

    async def _revoked(self, app: Any, revoked: Any, **_: Any) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._busy.acquire(), PARTING_SECONDS)
            self._busy.release()
        # Another worker may hold any of them before they come back, so no cache is kept.
        self._generation, self._partitions, self._next = None, {}, {}
        BACKLOG.clear()
        CLOCK.clear()

    async def _assigned(self, app: Any, assigned: Any, **_: Any) -> None:
        self._generation, self._heard = app.consumer_generation_id, self._clock.monotonic()
        coordinator = app.consumer._thread._consumer._coordinator

        async def heartbeat() -> bool:
            if confirmed := await type(coordinator)._do_heartbeat(coordinator):
                self._heard = self._clock.monotonic()
            return bool(confirmed)

        # A consumer that wakes from a freeze can sit outside its group without a word.
        coordinator._do_heartbeat = heartbeat
        log.info("Working on partitions %s", sorted(place.partition for place in assigned))


async def _commit(consumer: Any, place: Any, offset: int) -> None:
    with suppress(KafkaError):
        await consumer.commit({place: offset})


async def _first_offset(consumer: Any, place: Any, arrived: int) -> int:
    """Faust may drop what it fetched in a rebalance, so the first to arrive cannot be trusted."""
    committed = await consumer.committed(place)
    if arrived <= (committed or 0):
        return int(committed or 0)
    oldest = await consumer.beginning_offsets([place])  # it may wait a second behind a fetch
    if committed is not None and committed < oldest[place]:
        lost = oldest[place] - committed
        log.error("Kafka's retention deleted %d unread messages of %s", lost, place)
        ITEMS.labels("lost messages").inc(lost)
    return int(max(committed or 0, oldest[place]))


def _app(cluster: Cluster, scratch: str) -> Any:
    credentials: Any = cluster.tls
    if cluster.username:
        credentials = faust.SASLCredentials(
            username=cluster.username,
            password=cluster.password,
            mechanism=cluster.sasl_mechanism,
            ssl_context=cluster.tls,
        )
    return faust.App(
        cluster.topic("workers"),
        broker=[f"kafka://{server}" for server in cluster.servers],
        broker_credentials=credentials,
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=15,
        broker_request_timeout=20,
        broker_max_poll_records=MESSAGES_AT_ONCE,
        consumer_auto_offset_reset="earliest",
        consumer_max_fetch_size=LARGEST_MESSAGE,
        stream_buffer_maxsize=MESSAGES_AT_ONCE,
        stream_recovery_delay=0,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        key_serializer="raw",
        value_serializer="raw",
        datadir=scratch,
        web_enabled=False,
    )


def _die(error: Exception) -> None:
    """At once: other threads may be waiting out an outage."""
    log.error("Error: %s", error, exc_info=None if isinstance(error, HacklesError) else error)
    os._exit(1)
