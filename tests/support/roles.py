"""A cluster's roles as real processes, on topics and a database of their own."""

import re
import uuid
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import urlopen

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition

from hackles.storage.connection import connect_server
from hackles.storage.journal import Store
from hackles.streams.kafka.cluster import Cluster
from hackles.streams.kafka.publisher import Publisher
from tests.support.records import start
from tests.support.waiting import eventually


class Role:
    def __init__(self, arguments, env, log):
        with log.open("wb") as file:
            self.process = start(*arguments, env=env, stdin=None, stdout=file, stderr=file)
        self._log = log

    @property
    def log(self):
        return self._log.read_text()

    def says(self, pattern):
        def said():
            ended, found = self.process.poll() is not None, re.findall(pattern, self.log)
            assert found or not ended, self.log
            return found

        return eventually(said)[-1]

    def partitions(self):
        return len(re.findall(r"\d+", self.says(r"Working on partitions \[(.*)\]")))

    def get(self, path):
        try:
            with urlopen(self.says(r"/metrics at (\S+)") + path) as reply:
                return reply.status, reply.read().decode()
        except HTTPError as error:
            return error.code, ""

    def metric(self, name):
        lines = self.get("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log
        assert "Traceback" not in self.log, self.log


class Roles:
    def __init__(self, kafka, clickhouse, folder, partitions=3):
        self.cluster = Cluster([kafka], f"test-{uuid.uuid4().hex[:8]}", partitions)
        self.cluster.prepare()
        self.publisher, self.store = Publisher(self.cluster), Store(connect_server(clickhouse))
        self.env = {
            "HACKLES_KAFKA": kafka,
            "HACKLES_KAFKA_PREFIX": self.cluster.prefix,
            "HACKLES_KAFKA_PARTITIONS": str(partitions),
            "HACKLES_CLICKHOUSE": clickhouse,
        }
        self._folder, self._started = folder, []

    def start(self, *arguments, env=None):
        log = self._folder / f"{arguments[0]}-{len(self._started)}.log"
        self._started.append(Role(arguments, self.env | (env or {}), log))
        return self._started[-1]

    def stored(self):
        return self.store.client.command("SELECT count() FROM journal FINAL WHERE kind = 2")

    def backlog(self):
        topic = self.cluster.topic("events")
        places = [TopicPartition(topic, number) for number in range(self.cluster.partitions)]
        group = self.cluster.topic("workers")
        with closing(KafkaConsumer(group_id=group, **self.cluster.options())) as consumer:
            ends = consumer.end_offsets(places)
            return sum(end - (consumer.committed(place) or 0) for place, end in ends.items())

    def messages(self, name):
        place = TopicPartition(self.cluster.topic(name), 0)
        with closing(KafkaConsumer(consumer_timeout_ms=1000, **self.cluster.options())) as consumer:
            consumer.assign([place])
            consumer.seek_to_beginning(place)
            return list(consumer)

    def admin(self):
        return closing(KafkaAdminClient(**self.cluster.options()))

    def logs(self):
        return "\n".join(role.log for role in self._started)

    def close(self):
        for role in self._started:
            role.kill()
        self.publisher.close()
        self.store.client.close()
