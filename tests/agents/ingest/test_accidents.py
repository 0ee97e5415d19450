"""Alerts and erasure do not depend on the clock, the batch, or the order of replays."""

from unittest.mock import patch

import pytest

from hackles.agents.alerting.feed_health import FeedHealth
from hackles.agents.alerting.store import Incidents
from hackles.agents.ingest.results import ResultWriter
from hackles.agents.retention.store import Erasures
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Batch, ItemUpdate, Kind
from hackles.schemas.records import Checkpoint
from hackles.streams.arrival import dead_letter
from tests.support.hostility import fight, give_scores
from tests.support.live import Live
from tests.support.records import ANGRY, CALM, T0, batches, comment, post, quarrel
from tests.support.stores import rows
from tests.support.world import open_shard, play

HOUR = 3600
# The quarrels stand out against the calm day before them, and less so against the usual.
CALM_DAY = [comment(f"calm{n}", f"calm{n % 4}", T0 + 100 * n) for n in range(120)]
ANGRY_DAY = [r for n in range(6) for r in quarrel(f"q{n}", T0 + 9 * HOUR + 900 * n, size=4 + n)]


@pytest.fixture
def live(new_store, reader, monkeypatch):
    give_scores(monkeypatch)
    return Live(new_store(), reader)


def live_alerts(live):
    found = Incidents(live.store.client).incidents(0, 2**31, live=True)
    return [(one.thread_id, one.kind) for one in found]


def results(store):
    return [rows(store, name) for name in ("alerts", "threads", "features")]


def test_a_replayed_alert_does_not_use_up_the_live_one(live, reader):
    play(live.store, reader, [*quarrel("a", T0 - 600), *fight("b", T0 - 600)])
    replayed = rows(live.store, "alerts")
    again = [r | {"id": f"again{n}"} for n, r in enumerate(quarrel("a"))]
    live.send([*again, *fight("b", name="g", parent="bf3")])
    assert sorted(live_alerts(live)) == [("a", "angry"), ("b", "fight")]
    assert rows(live.store, "alerts")[:2] == replayed


def test_a_late_feed_shows_its_lag_and_a_gap_and_its_fight_is_still_raised(live):
    health = FeedHealth(live.store.client, live.store.clock)
    live.store.client.command("ALTER TABLE progress REMOVE TTL")  # the test's time is long past
    live.send([], later=0)
    live.send(fight(), later=2 * HOUR, pushed=True, backfilled_at=T0 + 2 * HOUR)
    assert (health.state()["feed"], health.state()["lag_seconds"]) == ("late", 2 * HOUR - 3)
    assert [(gap.reason, gap.end) for gap in health.gaps(0)] == [("late", T0 + 2 * HOUR)]
    assert live_alerts(live) == [("t1", "fight")]
    live.send([comment("fresh", time=T0 + 2 * HOUR)], pushed=True)
    live.send([comment("context", time=T0)], pushed=True, backfilled_at=T0 + 2 * HOUR)
    assert (health.state()["feed"], health.state()["lag_seconds"]) == ("live", 10)


def test_a_feed_whose_records_are_refused_is_not_live_and_each_counts(live):
    letters = [dead_letter("push", None, BadRecordError("`id` is missing")) for _ in range(1250)]
    live.shard.process(Batch([], T0, letters))
    state = FeedHealth(live.store.client, live.store.clock).state("watch")
    assert (state["feed"], state["refused"]) == ("refused", 1250)
    assert state["refusal_reasons"] == ["`id` is missing"]


def test_alerts_and_forecasts_carry_on_after_a_clock_that_was_ahead(live):
    live.send([comment()])
    live.store.clock.step(3 * HOUR)
    live.send([])
    live.store.clock.step(-3 * HOUR)
    live.restart()
    live.send([comment("reply", time=T0 + 25, parent="c1"), *quarrel("a", T0 + 15)])
    assert live_alerts(live) == [("a", "angry")]
    live.send([], later=300)
    features = {(row["id"], row["horizon"]): row for row in rows(live.store, "features")}
    assert features["c1", 5]["replies"] == 1


def test_a_text_that_came_while_the_clock_was_ahead_expires_on_time(live):
    live.store.clock.step(1000 * HOUR)
    live.send([comment()], backfilled_at=T0 + 1000 * HOUR)
    live.store.clock.step(-1000 * HOUR)
    live.send([])
    assert live.on_disk() == [CALM]
    live.store.clock.sleep(48 * HOUR)
    assert live.on_disk() == [""]


@pytest.mark.parametrize("step", [3 * HOUR, -3 * HOUR])
def test_a_deletion_is_carried_out_whatever_the_clock_did(live, step):
    def delete(id_):
        live.send([], updates=[ItemUpdate(Kind.COMMENT, id_, "t1", "deleted", T0)])

    live.send([comment("a"), comment("b")])
    live.store.clock.step(max(step, 0))
    delete("a")
    live.store.clock.sleep(120)
    live.on_disk()
    live.store.clock.step(-abs(step))
    delete("b")
    assert live.on_disk() == ["", ""]


def test_a_deleted_text_does_not_come_back_after_the_numbers_have_gone(live, reader):
    deletion = ItemUpdate(Kind.COMMENT, "c1", "t1", "deleted", T0)
    live.send([comment(body=ANGRY), comment("c2")], updates=[deletion])
    live.store.clock.sleep(200 * 24 * HOUR)
    live.on_disk()
    Erasures(live.store.client, live.store.clock).retire(T0 + 20 * 24 * HOUR)
    play(live.store, reader, [comment(body=ANGRY), comment("c2")])
    assert [row["body"] for row in rows(live.store, "comments")] == [None, CALM]


@pytest.mark.parametrize("first", [post(), comment()], ids=["post", "comment"])
def test_a_lock_that_overtakes_its_thread_counts_even_after_a_crash(live, first):
    live.send([], updates=[ItemUpdate(Kind.POST, "t1", "t1", "locked", T0)])
    with (
        patch.object(live.store, "early_updates", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        live.send([first])
    live.restart()
    live.send([first])
    live.send([comment("c2")])
    assert [row["action"] for row in rows(live.store, "actions")] == ["locked"]


@pytest.mark.parametrize("size", [1, 9])
def test_one_id_in_two_threads_is_two_comments_in_any_batches(new_store, reader, size):
    records = [comment("x", "a"), comment("y", "b", T0 + 1), comment("x", "b", T0 + 2)]
    assert len(rows(play(new_store(), reader, records, size), "comments")) == 3


@pytest.mark.parametrize("new_store", ["server"], indirect=True)
def test_a_batch_of_long_ids_fits_a_server(new_store):
    store = new_store()
    (batch,) = batches([comment(f"{n:064}", f"{n:064}") for n in range(2040)], 2048)
    threads = [event.thread_id for event in batch.events]
    assert (store.known(batch.events), store.posts(threads)) == (set(), {})


def test_replays_in_any_order_or_by_two_workers_give_the_same_alerts_and_heat(new_store, reader):
    whole = results(play(new_store(), reader, CALM_DAY + ANGRY_DAY))
    backwards = play(new_store(), reader, ANGRY_DAY)
    assert rows(backwards, "alerts") != whole[0]
    assert results(play(backwards, reader, CALM_DAY)) == whole

    store = new_store()
    for number, records in enumerate([ANGRY_DAY, CALM_DAY]):
        checkpoint = Checkpoint(f"events:{number}/2/x", live=False, cursor="replay-1")
        shard = open_shard(store, reader, checkpoint, shared=True)
        shard.process_all(batches(records, 999))
        shard.finish()
    assert (results(store), store.checkpoints()) == (whole, [])


def test_a_stickied_post_that_is_replayed_later_withdraws_its_alert(new_store, reader):
    store = play(new_store(), reader, quarrel())
    assert len(rows(store, "alerts")) == 1
    assert rows(play(store, reader, [post(stickied=True)]), "alerts") == []


def test_a_replay_that_is_killed_while_it_corrects_baselines_loses_no_alert(new_store, reader):
    """The late comment changes the baseline of the thread's last comment, and not of its alert."""
    first = [*quarrel("a"), comment("last", "a", T0 + 2 * HOUR)]
    late = [comment("between", "b", T0 + HOUR)]
    store = play(new_store(), reader, first)
    crash = patch.object(ResultWriter, "raise_alerts", side_effect=KeyboardInterrupt)
    with crash, pytest.raises(KeyboardInterrupt):
        play(store, reader, late)
    open_shard(store, reader, *store.checkpoints()).finish()
    assert results(store) == results(play(new_store(), reader, first + late))
