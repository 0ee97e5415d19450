"""Live labels, with the real PRAW client against the stand-in."""

import pytest

from hackles.agents.learning import labeler as labeler_module
from hackles.agents.learning.labeler import Labeler
from hackles.app.models import load_versions
from hackles.schemas.records import Checkpoint
from hackles.streams.reddit.client import Reddit
from tests.support.records import T0, batches, comment
from tests.support.world import DAY_SECONDS, open_shard, play

DUE = T0 + DAY_SECONDS


@pytest.fixture
def store(new_store, reader, reddit):
    seen = [comment(f"c{n}", controversiality=n % 2) for n in range(250)]
    store = play(new_store(), reader, [comment("replayed", "t2")])
    shard = open_shard(store, reader, Checkpoint("watch", live=True))
    shard.process_all(batches([*seen, comment("young", time=T0 + 60)], 999))
    reddit.publish([seen[1] | {"body": "[deleted]"}, *seen[2:]])
    return store


@pytest.fixture
def client(reddit, monkeypatch):
    monkeypatch.setattr(labeler_module, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(labeler_module, "SECONDS_A_TURN", 60)
    return Reddit("id", "secret", "synthetic_mod", reddit.url, reddit.url)


def labeler(client, store, **more):
    return Labeler(client, load_versions(store).store, ["testing"], DAY_SECONDS, **more)


def test_each_live_comment_is_fetched_once_when_due(reddit, client, store):
    assert labeler(client, store).fetch(DUE - 1).labels == []
    found = labeler(client, store).fetch(DUE)
    labels = found.labels
    assert [(one.id, one.what) for one in found.updates] == [("c1", "deleted")]
    expected = {f"c{n}": bool(n % 2) for n in range(250)} | {"c0": None, "c1": None}
    assert {label.id: label.controversial for label in labels} == expected
    store.add_labels(labels)
    assert labeler(client, store).fetch(DUE + 1).labels == []
    assert [path for path, _ in reddit.requests] == ["/api/info/"] * 3


def test_an_outage_is_not_a_label_and_holds_nothing_up(reddit, client, store):
    running, reddit.faults = labeler(client, store), [429]
    assert running.fetch(DUE).labels == []
    assert len(running.fetch(DUE).labels) == 250


def test_listening_comes_first(reddit, client, store):
    for _ in range(2):
        client.get("/r/testing/comments/")
    running = labeler(client, store, requests_under=3)
    assert [len(running.fetch(DUE).labels) for _ in range(2)] == [100, 0]
