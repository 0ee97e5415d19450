"""Live labels, with the real PRAW client against the stand-in."""

import pytest

from hackles.agents.learning.labeler import Labeler
from hackles.agents.learning.store import Learning
from hackles.schemas.records import Checkpoint
from hackles.streams.source import OutageError
from tests.support.clock import FakeClock
from tests.support.polling import merged, source_for
from tests.support.records import T0, batches, comment
from tests.support.world import DAY_SECONDS, open_shard, play


def test_each_live_comment_is_fetched_once_when_due(new_store, reader, reddit):
    seen = [comment(f"c{n}", controversiality=n % 2) for n in range(250)]
    store, clock = (
        play(new_store(), reader, [comment("replayed", "t2")]),
        FakeClock(T0 + DAY_SECONDS - 1),
    )
    shard = open_shard(store, reader, Checkpoint("watch", live=True))
    shard.process_all(batches([*seen, comment("young", time=T0 + 60)], 999))
    reddit.publish([seen[1] | {"body": "[deleted]"}, seen[2] | {"edited": T0 + 999}, *seen[3:]])
    learning = Learning(store.client, clock, "starter")
    labeler = Labeler(source_for(reddit, clock), learning, lambda: ["testing"], DAY_SECONDS)
    assert merged(labeler.run()).labels == []

    clock.sleep(1)
    reddit.faults = [429]
    with pytest.raises(OutageError):
        next(labeler.run())
    assert labeler.waiting() == {"testing": 250}

    found = merged(labeler.run())
    assert [(one.id, one.what) for one in found.updates] == [("c1", "deleted")]
    assert [(event.id, event.edited_at) for event in found.events] == [("c2", T0 + 999)]
    expected = {f"c{n}": bool(n % 2) for n in range(250)} | {"c0": None, "c1": None}
    assert {label.id: label.controversial for label in found.labels} == expected
    store.add_labels(found.labels)
    assert (merged(labeler.run()).labels, labeler.waiting()) == ([], {})
    assert [path for path, _ in reddit.requests] == ["/api/info/"] * 4
