"""The roles as real processes, on real Apache Kafka, through faults."""

import json
import signal
import time
from contextlib import closing
from urllib.request import urlopen

import pytest
from kafka import KafkaProducer, TopicPartition
from kafka.admin import ConfigResource

from hackles.schemas.events import Batch
from hackles.streams.kafka.cluster import SESSION_SECONDS, Election
from tests.support import kafka, pushing
from tests.support.records import DAY, batches, comment, days, dump, post, quarrel, run
from tests.support.stores import rows
from tests.support.waiting import eventually
from tests.support.world import play, world

pytestmark = pytest.mark.cluster
RECORDS = days(4)
COMMENTS = sum("body" in record for record in RECORDS)


def tables(store):
    """Without heat: a worker that wakes after a replay has ended may store an outdated baseline."""
    return {
        name: [{k: v for k, v in row.items() if "heat" not in k} for row in rows(store, name)]
        for name in ("comments", "posts", "threads", "features", "forecasts")
    }


class Feed:
    """Publishes `RECORDS` a part at a time, and compares the outcome with one process's."""

    def __init__(self, roles, clean):
        self._roles, self.clean, self._left = roles, clean, batches(RECORDS, 100)

    def send(self, count):
        for batch in self._left[:count]:
            self._roles.publisher.publish(batch, "feed")
        del self._left[:count]

    def catch_a_worker_in_mid_batch(self):
        before = self._roles.stored()
        self.send(8)
        while self._roles.stored() == before:
            time.sleep(0.01)

    def finish(self):
        self.send(len(self._left))
        self._roles.publisher.publish(Batch([], 0), "feed", end=True)
        eventually(lambda: self._roles.backlog() == 0)
        assert self._roles.stored() == COMMENTS
        assert tables(self._roles.store) == tables(self.clean)
        assert self._roles.store.checkpoints() == []


@pytest.fixture
def feed(roles, new_store, reader):
    return Feed(roles, play(new_store(), reader, RECORDS, learn=False))


@pytest.fixture
def own_broker(broker):
    return broker or pytest.skip("This test changes the broker, so it needs its own.")


def test_a_worker_is_killed_in_mid_batch_and_a_poison_message_comes(roles, feed):
    first, second = roles.start("worker"), roles.start("worker")
    eventually(lambda: first.partitions() + second.partitions() == 3)
    with closing(KafkaProducer(**roles.cluster.options())) as producer:
        for poison in (b"\xff not JSON", None, b'{"version": 9}'):
            producer.send(roles.cluster.topic("events"), poison, b"key").get()
    feed.catch_a_worker_in_mid_batch()
    first.kill()
    feed.finish()
    assert len(rows(roles.store, "dead-letters")) == 3
    told = {json.loads(message.value)["thread_id"] for message in roles.messages("alerts")}
    assert told >= {row["thread_id"] for row in rows(roles.store, "alerts")} != set()
    for name in ("alerts", "threads", "features"):
        assert rows(roles.store, name) == rows(feed.clean, name)
    assert (second.get("/health")[0], second.metric("hackles_items_total") > 0) == (200, True)
    second.stop()


def test_a_worker_joins_and_another_leaves(roles, feed):
    first = roles.start("worker")
    feed.catch_a_worker_in_mid_batch()
    second = roles.start("worker")
    while "Working on" not in second.log and second.process.poll() is None:
        feed.send(1)
        time.sleep(1)
    feed.send(4)
    first.stop()
    feed.finish()


@pytest.mark.parametrize("late", [0, 8], ids=["as the other starts", "once the other is done"])
def test_a_paused_worker_wakes_after_a_rebalance(roles, feed, late):
    sleeper, other = roles.start("worker"), roles.start("worker")
    eventually(lambda: sleeper.partitions() + other.partitions() == 3)
    feed.catch_a_worker_in_mid_batch()
    sleeper.process.send_signal(signal.SIGSTOP)
    feed.send(8)
    eventually(lambda: other.partitions() == 3)
    time.sleep(late)
    sleeper.process.send_signal(signal.SIGCONT)
    eventually(lambda: other.partitions() < 3)
    feed.finish()
    sleeper.stop()


def test_the_broker_is_killed_and_comes_back(roles, feed, own_broker):
    worker, keeper = roles.start("worker"), roles.start("keeper", "--no-learn")
    keeper.says("Leading")
    feed.catch_a_worker_in_mid_batch()
    own_broker.close()
    time.sleep(15)
    own_broker.start()
    feed.finish()
    eventually(lambda: keeper.metric("hackles_keeper_leads"))
    worker.stop()
    keeper.stop()


def test_clickhouse_is_down_for_a_minute(roles, feed, http_front):
    if not roles.env["HACKLES_CLICKHOUSE"].startswith(http_front):
        pytest.skip("A real server is not the tests' to take down.")
    worker = roles.start("worker")
    feed.catch_a_worker_in_mid_batch()
    urlopen(f"{http_front}/fail?times=1000000", b"").close()
    try:
        memory, junk = [], json.dumps({"version": 1, "source": "feed", "padding": "x" * 500})
        with closing(KafkaProducer(**roles.cluster.options())) as producer:
            for _ in range(6):
                for _ in range(30_000):
                    producer.send(roles.cluster.topic("events"), junk.encode())
                feed.send(2)
                time.sleep(10)
                memory.append(worker.metric("process_resident_memory_bytes"))
        assert roles.backlog() > 170_000
        assert memory[-1] - memory[1] < 10 * 2**20
    finally:
        urlopen(f"{http_front}/fail?times=0", b"").close()
    feed.finish()


def test_the_listener_is_killed_and_the_keeper_labels(roles, reddit):
    env = reddit.settings | {"HACKLES_POLL_SECONDS": "1", "HACKLES_LABEL_HOURS": "0.0001"}
    roles.start("worker")
    listener, now = roles.start("listen", "r/Testing", env=env), int(time.time())
    reddit.publish([post(time=now - 99), *quarrel(time=now - 60, controversiality=1)])
    eventually(lambda: roles.stored() == 10)
    reddit.publish([comment(f"m{n}", time=int(time.time())) for n in range(250)])
    time.sleep(0.7)
    listener.kill()
    listener = roles.start("listen", "testing", env=env)
    eventually(lambda: len(rows(roles.store, "forecasts")) == 260)
    features = rows(roles.store, "features")
    assert sorted(row["predecessors"] for row in features) == list(range(260))
    roles.start("keeper", env=env)
    eventually(lambda: len(rows(roles.store, "labels")) == 260)
    assert sum(row["controversial"] for row in rows(roles.store, "labels")) == 10
    assert listener.get("/health")[0] == 200
    listener.stop()
    (alert,) = (json.loads(message.value) for message in roles.messages("alerts"))
    assert (alert["thread_id"], alert["title"], alert["live"]) == ("t1", "A question", True)


def test_pushes_reach_the_store_through_kafka_and_the_keeper_erases(roles):
    for role in ("worker", "keeper"):
        roles.start(role, env={"HACKLES_LABEL_HOURS": "0.01"})
    listener = roles.start("listen", env=pushing.SETTINGS)
    feed, now = pushing.Feed(listener), int(time.time())
    records = [comment(f"c{n}", f"t{n}", now - 60) for n in range(9)]
    feed.send(records)
    listener.kill()
    eventually(lambda: roles.stored() == 9)
    feed = pushing.Feed(roles.start("listen", env=pushing.SETTINGS))
    feed.send([{"name": "t1_c1", "controversiality": 1}, {"name": "t1_c2", "deleted": True}])
    run("forget", "t3_t3", env=roles.env)
    feed.send(records)
    eventually(lambda: roles.backlog() == 0)
    eventually(lambda: [r["id"] for r in rows(roles.store, "comments") if not r["body"]] == ["c2"])
    assert [(r["id"], r["controversial"]) for r in rows(roles.store, "labels")] == [("c1", 1)]
    assert roles.stored() == 8


def test_topics_keep_text_for_no_longer_than_the_store(roles):
    def hours(topic):
        asked = ConfigResource("topic", topic, ["retention.ms", "segment.ms"])
        found = admin.describe_configs([asked])["topic"][topic]
        return sum(int(setting["value"]) for setting in found.values()) / 3_600_000

    topics = [roles.cluster.topic(name) for name in ("events", "alerts")]
    with roles.admin() as admin:
        assert all(47 < hours(topic) < 47.9 for topic in topics)
        admin.alter_configs([ConfigResource("topic", topics[0], {"retention.ms": "-1"})])
        eventually(lambda: hours(topics[0]) < 1)
        roles.cluster._replace(text_seconds=24 * 3600).prepare()
        eventually(lambda: all(23 < hours(topic) < 23.9 for topic in topics))


def test_a_second_keeper_stands_by_and_takes_over(roles, tmp_path):
    keepers, records = [roles.start("keeper"), roles.start("keeper")], world(days=4)
    roles.start("worker")

    def learnt(part):
        address = roles.env["HACKLES_KAFKA"]
        run("replay", dump(tmp_path / "in", part), "--kafka", address, env=roles.env)
        eventually(lambda: roles.backlog() == 0)
        clock = part[-1]["created_utc"] // 600 * 600
        due = sum(row["at"] < clock for row in rows(roles.store, "labels"))
        query = "SELECT max(JSONExtractUInt(state, 'labels')) FROM online_states"
        eventually(lambda: roles.store.client.command(query) == due > 0)

    learnt(records[:500])
    standby, leader = sorted(keepers, key=lambda keeper: keeper.metric("hackles_keeper_leads"))
    assert [keeper.metric("hackles_keeper_leads") for keeper in (standby, leader)] == [0, 1]
    leader.kill()
    learnt(records)
    assert standby.get("/health")[0] == 200
    standby.stop()


def test_a_keeper_that_kafka_has_not_confirmed_stops_leading_before_another_can(roles, own_broker):
    with closing(Election(roles.cluster)) as election:
        eventually(lambda: election.stand(0.5) or election.term())
        own_broker.send_signal(signal.SIGSTOP)
        try:
            eventually(lambda: election.stand(0.5) or not election.term())
            assert election.silence() < SESSION_SECONDS
        finally:
            own_broker.send_signal(signal.SIGCONT)
        eventually(lambda: election.stand(0.5) or election.term())


def test_a_changed_partition_count_is_refused(roles):
    roles.publisher.publish(batches(DAY, 10)[0], "live")
    worker = roles.start("worker")
    eventually(lambda: roles.backlog() == 0)
    worker.kill()
    with roles.admin() as admin:
        admin.create_partitions({roles.cluster.topic("events"): 5})
    agreeing = roles.start("worker", env={"HACKLES_KAFKA_PARTITIONS": "5"})
    _, err = run("demo", "--kafka", roles.env["HACKLES_KAFKA"], env=roles.env, status=1)
    assert "has 5 partitions, and `kafka_partitions` is 3" in err
    agreeing.says("The store was filled from .* with 3 partitions")


def test_tls_and_sasl_reach_both_clients(roles, own_broker):
    secure = {
        "HACKLES_KAFKA": own_broker.secure_address,
        "HACKLES_KAFKA_CA_FILE": str(own_broker.certificate),
        "HACKLES_KAFKA_USERNAME": kafka.USER,
        "HACKLES_KAFKA_PASSWORD": kafka.PASSWORD,
    }
    roles.start("worker", env=secure)
    wrong = roles.start("keeper", env=secure | {"HACKLES_KAFKA_PASSWORD": "hunter2"})
    _, err = run("demo", "--kafka", own_broker.secure_address, env=roles.env | secure)
    comments = sum("body" in record for record in DAY)
    assert f"Published {comments} comments" in err
    eventually(lambda: roles.stored() == comments)
    wrong.says("Cannot use Kafka")
    assert "hunter2" not in wrong.log


def test_what_retention_deleted_unread_is_reported_and_the_rest_is_stored(roles):
    read, deleted, kept = batches(quarrel(size=9), 3)
    roles.publisher.publish(read, "feed")
    worker = roles.start("worker")
    eventually(lambda: roles.backlog() == 0)
    worker.stop()
    roles.publisher.publish(deleted, "feed")
    place = TopicPartition(roles.cluster.topic("events"), roles.cluster.partition_of("t1"))
    with roles.admin() as admin:
        admin.delete_records({place: 4})
    roles.publisher.publish(kept, "feed")
    roles.start("worker").says("retention deleted 2 unread messages")
    eventually(lambda: roles.stored() == 6)
