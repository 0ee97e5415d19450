"""The commit order, on real ClickHouse."""

import uuid

import pytest
from msgspec.structs import replace

from hackles.schemas.events import Batch, DeadLetter
from hackles.schemas.records import Checkpoint
from hackles.storage.journal import Store
from tests.support.records import ANGRY, DAY, T0, batches, comment, post, quarrel
from tests.support.stores import everything, rows
from tests.support.world import open_shard

both_backends = pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
CYCLING = [record for record in DAY if record["subreddit"] == "demo_citycycling"]
GAMES = [record for record in DAY if record["subreddit"] == "demo_boardgames"]
WRITES = [name for name in vars(Store) if name.startswith("add_")]


class CrashError(Exception):
    pass


@pytest.fixture
def told():
    return []


@pytest.fixture
def shard(reader, told):
    return lambda store, checkpoint, heat=3.5: open_shard(
        store,
        reader,
        checkpoint,
        lambda alert, title: told.append((alert.thread_id, title)),
        alert_heat=heat,
    )


@pytest.fixture
def replay(shard):
    def run(store, records, size=64):
        for checkpoint in store.checkpoints():
            if not checkpoint.live:
                shard(store, checkpoint).finish()
        running = shard(store, Checkpoint(uuid.uuid4().hex, live=False))
        running.process_all(
            [Batch([], 0, [DeadLetter("f:1", "bad", "x")]), *batches(records, size)]
        )
        running.finish()
        return store

    return run


@pytest.fixture
def live(shard):
    def resume(store):
        stored = [checkpoint for checkpoint in store.checkpoints() if checkpoint.live]
        return shard(store, stored[0] if stored else Checkpoint("live", live=True))

    return resume


def crashing(store, step, call, after):
    """A store whose method `step` fails on one call, before or after it has done its work."""
    broken, calls = Store(store.client), iter(range(1, 10**6))

    def method(*arguments):
        failing = next(calls) == call
        if after or not failing:
            getattr(store, step)(*arguments)
        if failing:
            raise CrashError

    setattr(broken, step, method)
    return broken


@both_backends
def test_every_comment_is_stored_once_with_four_snapshots(new_store, replay, told):
    tables = everything(replay(new_store(), CYCLING + CYCLING[:40], size=7))
    ids = sorted(record["id"] for record in CYCLING if "body" in record)
    assert sorted(row["id"] for row in tables["comments"]) == ids
    assert sorted((row["id"], row["horizon"]) for row in tables["features"]) == [
        (id, horizon) for id in ids for horizon in (0, 5, 15, 60)
    ]
    assert sum(row["comments"] for row in tables["threads"]) == len(ids)
    assert told == [(r["id"], r["title"]) for r in CYCLING if r.get("link_flair_text") == "outcry"]


@pytest.mark.parametrize("after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("step", WRITES)
def test_a_replay_that_fails_at_any_step_ends_as_a_clean_one(new_store, replay, told, step, after):
    clean = everything(replay(new_store(), CYCLING))
    for call in [1] if step == "add_alerts" else [1, 2, 3, 4]:
        store = new_store()
        told.clear()
        with pytest.raises(CrashError):
            replay(crashing(store, step, call, after), CYCLING)
        assert everything(replay(store, CYCLING, size=50)) == clean
        assert len(told) == (0 if (step, after) == ("add_alerts", True) else 1)
        assert store.checkpoints() == []


@pytest.mark.parametrize("step", WRITES)
def test_a_live_shard_that_fails_at_any_step_ends_as_a_clean_one(new_store, live, step):
    feed = [*batches(CYCLING, 50), Batch([], CYCLING[-1]["created_utc"] + 3600)]
    for batch in feed:
        batch.events = [replace(event, at=batch.tick) for event in batch.events]
    clean, store = new_store(), new_store()
    running = live(clean)
    for batch in feed:
        running.process(batch)
    unacknowledged = list(feed)

    def drain(running):
        while unacknowledged:
            running.process(unacknowledged[0])
            unacknowledged.pop(0)

    with pytest.raises(CrashError):
        drain(live(crashing(store, step, 1 if step == "add_alerts" else 2, after=False)))
    drain(live(store))
    assert everything(store) == everything(clean)


@both_backends
def test_subreddits_in_either_order_and_together(new_store, replay):
    together = everything(replay(new_store(), CYCLING + GAMES))
    assert everything(replay(replay(new_store(), CYCLING), GAMES)) == together
    assert everything(replay(replay(new_store(), GAMES), CYCLING)) == together


@pytest.mark.parametrize("cut", [1, 40, 77, 120])
def test_a_file_split_in_two_is_the_whole_even_with_another_between(new_store, replay, cut):
    store = replay(replay(replay(new_store(), CYCLING[:cut]), GAMES), CYCLING[cut:])
    assert everything(store) == everything(replay(new_store(), CYCLING + GAMES))


def test_the_older_half_may_come_second(new_store, replay):
    backwards = replay(replay(new_store(), CYCLING[77:]), CYCLING[:77])
    assert everything(backwards) == everything(replay(new_store(), CYCLING))


def test_posts_may_come_after_their_comments(new_store, replay):
    comments, posts = ([r for r in CYCLING if field in r] for field in ("body", "title"))
    store = replay(replay(new_store(), comments), posts)
    assert everything(store) == everything(replay(new_store(), CYCLING))


def test_ticks_fire_timers_and_a_replay_leaves_live_ones_alone(new_store, live, replay):
    store = new_store()
    live(store).process(batches([comment()], 1)[0])
    live(store).process(Batch([], T0 + 300))
    replay(store, [comment("other", "t2", T0 + 10**6)])
    assert [row["horizon"] for row in rows(store, "features") if row["id"] == "c1"] == [0, 5]


def test_live_rows_stand_when_more_is_learnt(new_store, live, replay):
    store = new_store()
    live(store).process(Batch(batches([comment("late")], 1)[0].events, T0 + 4000))
    told_live = rows(store, "features")
    replay(store, [comment("missed", time=T0 - 10)])
    assert [row for row in rows(store, "features") if row["id"] == "late"] == told_live
    assert rows(store, "threads")[0]["comments"] == 2


def test_backfill_is_context_only(new_store, live, told):
    store, now = new_store(), T0 + 600
    earlier = [replace(e, backfilled_at=now) for e in batches(quarrel(), 99)[0].events]
    running = live(store)
    running.process(Batch(earlier, now))
    assert (told, rows(store, "features")) == ([], [])
    running.process(batches([comment("new", time=now, body=ANGRY)], 1)[0])
    running.process(Batch([], now + 3600))
    assert told == [("t1", "")]
    features = rows(store, "features")
    assert {row["horizon"] for row in features if row["id"] != "new"} == {15, 60}
    assert {row["predecessors"] for row in features if row["id"] == "new"} == {10}


def test_a_lower_threshold_does_not_use_up_the_alert_in_silence(new_store, shard, live, told):
    store = new_store()
    earlier, later = batches(quarrel(size=12), 10)
    shard(store, Checkpoint("live", live=True), heat=99).process(earlier)
    live(store).process(later)
    assert told == [("t1", "")]


def test_a_flare_found_too_late_leaves_the_alert_for_the_next(new_store, live):
    store = new_store()
    running = live(store)
    running.process(Batch(batches(quarrel(), 99)[0].events, T0 + 3600))
    running.process(batches([comment("new", time=T0 + 3601, body=ANGRY)], 1)[0])
    assert [row["at"] for row in rows(store, "alerts")] == [T0 + 3601]


def test_a_replayed_alert_falls_if_the_whole_thread_has_none(new_store, replay):
    store = replay(
        new_store(), [r | {"created_utc": T0 + 20 * n} for n, r in enumerate(quarrel(size=5))]
    )
    assert len(rows(store, "alerts")) == 1
    replay(store, [comment(f"calm{n}", time=T0 + n) for n in range(80)])
    assert rows(store, "alerts") == []


def test_an_always_angry_subreddit_stops_alerting(new_store, replay):
    records = [r for n in range(60) for r in quarrel(f"t{n}", T0 + 900 * n)]
    times = [row["at"] for row in rows(replay(new_store(), records), "alerts")]
    assert times[0] < T0 + 10
    assert times[-1] < T0 + 900 * 10


def test_two_models_never_share_a_baseline(new_store, replay, scorer, monkeypatch):
    store = replay(new_store(), quarrel(size=500))
    monkeypatch.setattr(scorer.network, "name", "another")
    replay(store, [comment("later", "t2", T0 + 7200)])
    ((_, (entry,)),) = store.entries(["t2"])
    assert entry.emotion_model == "another"
    assert entry.usual_anger == pytest.approx(scorer.network.typical_anger[0])


@both_backends
def test_odd_text_is_stored_as_it_is_and_no_name_is(new_store, replay):
    body = "it's \\n \\ \t \0 {x:String} %s '); DROP TABLE journal; -- 😀"
    records = [post(), comment(body=body + "\ud83d"), comment("c2", body="[removed]")]
    tables = everything(replay(new_store(), records))
    first, second = tables["comments"]
    assert first["body"] == body + "\ufffd"
    assert (second["body"], second["anger"]) == ("[removed]", None)
    assert (tables["threads"][0]["comments"], tables["threads"][0]["joy"]) == (2, first["joy"])
    assert "synthetic_" not in repr(tables)
