"""Kafka's records, and what a partition makes of them, without a broker."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hackles.agents.ingest.partition import Partition
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Gap, Label
from hackles.streams.kafka import wire
from hackles.streams.kafka.cluster import LARGEST_MESSAGE
from hackles.streams.kafka.publisher import _by_thread
from tests.support.records import DAY, T0, batches, comment, quarrel
from tests.support.stores import everything, rows
from tests.support.world import open_shard, play

(EVENT,) = batches([comment()], 1)[0].events
CYCLING = [record for record in DAY if record["subreddit"] == "demo_citycycling"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


def message(source="live", **fields):
    return wire.encode(wire.Record(wire.VERSION, source, **fields))


def messages(records, source):
    parts = batches(records, 40)
    return [(n, message(source, events=b.events, tick=b.tick)) for n, b in enumerate(parts)]


@pytest.fixture
def partition(reader):
    def make(store, owns=lambda thread_id: True):
        return Partition(
            "events:0/1", owns, store, lambda c: open_shard(store, reader, c, shared=True)
        )

    return make


@pytest.mark.parametrize(
    "value",
    [
        b"",
        b"[" * 100_000,
        b'{"version": 1, "source": "live", "x": ' + b"[" * 100_000,
        b'{"version": 2, "source": "live"}',
        b'{"version": 1, "source": "\xff"}',
        message(tick=2**40),
        message(tick=int(time.time()) + 80_000),
        message("a/b"),
        message(events=[replace(EVENT, at=0)]),
        message(events=[replace(EVENT, author=2**63)]),
        message(events=[replace(EVENT, parent_id="c1")]),
        message(events=[replace(EVENT, subreddit="a b")]),
        message(gaps=[Gap("testing", -1, T0)]),
        message(labels=[Label("c1", "t1", "testing", T0, 2**40, True)]),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_bad_record_is_refused(value):
    with pytest.raises(BadRecordError):
        wire.decode(value)


@given(st.integers(0, len(EVENT.__struct_fields__) - 1), JSON)
def test_a_changed_field_is_refused_or_fits_the_store(index, value):
    fields = json.loads(message(events=[EVENT]))
    fields["events"][0][index] = value
    try:
        (event,) = wire.decode(json.dumps(fields).encode()).events
    except BadRecordError:
        return
    assert all(0 <= when < 2**32 for when in (event.at, event.created_utc, event.backfilled_at))
    assert event.id
    assert wire.decode(message(events=[event])).events == [event]


def test_the_largest_events_fit_in_a_message():
    huge = replace(EVENT, text="\1" * 250_000, selftext="\1" * 250_000)
    groups = list(_by_thread([*[EVENT] * 50, huge, huge]))
    assert sum(map(len, groups)) == 52
    assert max(len(message(events=group)) for group in groups) < LARGEST_MESSAGE


def test_a_thread_in_the_wrong_partition_is_a_dead_letter(new_store, partition):
    store = new_store()
    partition(store, owns=lambda thread_id: False).process([(7, message(events=[EVENT]))])
    assert [row["source"] for row in rows(store, "dead-letters")] == ["events:0/1:7"]
    assert rows(store, "comments") == []


def test_two_owners_at_once_end_as_one(new_store, partition, reader):
    store, feed = new_store(), [*messages(CYCLING, "a"), (99, message("a", end=True))]
    old, new = partition(store), partition(store)
    for owner, numbers in [(old, [0]), (new, [0]), (old, [1, 2]), (new, [1]), (new, [2])]:
        owner.process([feed[number] for number in numbers])
    new.process(feed[3:])
    assert everything(store) == everything(play(new_store(), reader, CYCLING))


def test_a_replay_that_was_cut_off_is_ended_by_the_next(new_store, partition, reader):
    store = new_store()
    partition(store).process(messages(CYCLING, "cut")[:2])
    partition(store).process([*messages(CYCLING, "again"), (99, message("again", end=True))])
    assert everything(store) == everything(play(new_store(), reader, CYCLING))
    assert store.checkpoints() == []


def test_a_replay_and_the_live_feed_keep_their_clocks_and_share_a_thread(new_store, partition):
    store = new_store()
    running = partition(store)
    running.process(messages([comment("first", time=T0 + 100)], "live"))
    running.process([*messages(quarrel(size=3), "old"), (9, message("old", tick=T0 + 9000))])
    running.process(messages([comment("second", time=T0 + 200)], "live"))
    live = [row for row in rows(store, "features") if row["id"] == "second"]
    assert [(row["horizon"], row["predecessors"]) for row in live] == [(0, 4)]
