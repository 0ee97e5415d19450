"""One source moves the clock on while another is behind."""

import pytest

from hackles.schemas.events import Batch
from hackles.schemas.records import STALE_SECONDS, Checkpoint
from tests.support.records import T0, batches, comment
from tests.support.stores import rows
from tests.support.world import open_shard


def batch(records, tick, polled):
    events = [event for part in batches(records, 99) for event in part.events]
    return Batch(events, tick, watermarks={"testing": polled, "": tick})


def replies_after_five_minutes(store):
    return {row["id"]: row["replies"] for row in rows(store, "features") if row["horizon"] == 5}


@pytest.mark.parametrize("crash", [False, True])
def test_a_communitys_timers_wait_for_its_own_source_and_nothing_else_does(
    new_store, reader, crash
):
    store = new_store()
    shard = open_shard(store, reader, Checkpoint("watch", live=True))
    shard.process(
        batch([comment(subreddit="Testing"), comment("other", "t2", subreddit="pushed")], T0, T0)
    )
    shard.process(batch([comment("meanwhile", "t3", T0 + 400)], T0 + 400, T0))
    assert replies_after_five_minutes(store) == {"other": 0}
    assert "meanwhile" in {row["id"] for row in rows(store, "forecasts")}
    if crash:
        shard = open_shard(store, reader, store.checkpoints()[0])
        shard.process(Batch([], 0))
    late = [
        comment("reply", time=T0 + 100, parent="c1"),
        comment("later", time=T0 + 350, parent="c1"),
    ]
    shard.process(batch(late, T0 + 410, T0 + 410))
    assert replies_after_five_minutes(store) == {"other": 0, "c1": 1, "reply": 0}


def test_they_wait_no_longer_than_a_late_reply_would_count(new_store, reader):
    store = new_store()
    shard = open_shard(store, reader, Checkpoint("watch", live=True))
    shard.process_all([batch([comment()], T0, T0), batch([], T0 + 300 + STALE_SECONDS, T0)])
    assert replies_after_five_minutes(store) == {"c1": 0}
