"""What is particular to polling Reddit: the real PRAW client, against the stand-in."""

import time

import pytest

from benchmarks.subreddits import simulate
from hackles.schemas.events import Gap, Kind
from tests.support.clock import FakeClock
from tests.support.polling import Watcher
from tests.support.records import T0, comment, post

MANY = [f"s{number}" for number in range(12)]


@pytest.fixture
def clock(monkeypatch):
    fake = FakeClock(T0)
    monkeypatch.setattr(time, "sleep", fake.sleep)  # PRAW's own waits
    return fake


@pytest.fixture
def watcher(reddit, clock):
    reddit.publish([comment("old", time=T0 - 200)])
    started = Watcher(reddit, clock)
    started.run()
    return started


def burst(count, name="n", **more):
    """Their ids fall as time goes on."""
    return [comment(f"{name}{count - n}", time=T0 - 100 + n // 50, **more) for n in range(count)]


def ids(items):
    return sorted(item["id"] if isinstance(item, dict) else item.id for item in items)


def test_a_burst_beyond_the_listing_is_a_gap(reddit, watcher):
    reddit.publish(new := burst(1200))
    batch = watcher.run()
    assert ids(batch.events) == ids(new[200:])
    assert batch.gaps == [Gap("testing", T0 - 200, new[200]["created_utc"])]


def test_deleting_every_comment_that_was_seen_changes_nothing(reddit, watcher):
    reddit.comments.clear()
    reddit.publish(new := burst(5))
    assert (ids((batch := watcher.run()).events), batch.gaps) == (ids(new), [])


def test_a_cursor_of_the_last_release_is_resumed(reddit, clock):
    reddit.publish([comment("old", time=T0 - 200), *burst(250)])
    cursor = f'{{"tick":{T0},"places":{{"testing":{{"ids":["old"],"newest":{T0 - 200}}}}}}}'
    assert len(Watcher(reddit, clock, cursor=cursor).run().events) == 251


def test_comments_found_late_are_context_only(reddit, clock):
    reddit.publish([comment(time=T0 - 7200)])
    (event,) = Watcher(reddit, clock).run().events
    assert (event.at, event.backfilled_at) == (T0 - 7200, T0)


def test_folded_and_deep_replies_are_backfilled(reddit, clock):
    chain = [comment(f"d{n}", time=T0 - 900 + n, parent=n and f"d{n - 1}") for n in range(25)]
    reddit.publish([post(time=T0 - 1000), *chain, *burst(400)])
    reddit.shown = 50
    assert len(Watcher(reddit, clock).run(20).events) == 1 + 25 + 400


def test_a_post_that_cannot_be_fetched_gets_its_title_from_a_comment(reddit, clock):
    reddit.publish([comment(link_title="Told by the comment")])
    posts = [event for event in Watcher(reddit, clock).run().events if event.kind is Kind.POST]
    assert [(event.id, event.text) for event in posts] == [("t1", "Told by the comment")]


def test_a_bad_record_stops_nothing(reddit, watcher):
    reddit.publish([*burst(1, "bad", body=None), *burst(1, "good")])
    batch = watcher.run(20)
    assert ids(batch.events) == ["good1"]
    assert [(one.source, one.reason) for one in batch.dead_letters] == [
        ("r/testing:'t1_bad1'", "`body` is missing")
    ]


def test_wrong_credentials_are_named(reddit, clock):
    reddit.token_status = 401
    watcher = Watcher(reddit, clock)
    assert watcher.run().statuses[-1].state == "refused"
    assert "reddit_client_secret" in str(watcher.reader.refusal)


def test_the_rate_limit_in_headers_is_kept(reddit, watcher, clock):
    limits = {"remaining": "0.0", "used": 1000, "reset": 120}
    reddit.rate_headers, before = (
        {f"x-ratelimit-{k}": v for k, v in limits.items()},
        len(reddit.requests),
    )
    watcher.run(100)
    assert len(reddit.requests) - before == 2


def test_a_shared_listing_that_overflows_is_read_one_by_one(reddit, clock):
    watcher = Watcher(reddit, clock, MANY)
    watcher.run(30)
    reddit.publish([*burst(600, "a", subreddit="s0"), *burst(600, "b", subreddit="s6")])
    assert (len((batch := watcher.run(60)).events), batch.gaps) == (1200, [])


def test_a_private_subreddit_is_noticed_though_its_listing_is_shared(reddit, clock):
    reddit.private.add("s7")
    states = {one.subreddit: one.state for one in Watcher(reddit, clock, MANY).run(120).statuses}
    assert states == dict.fromkeys(MANY, "live") | {"s7": "refused"}


def test_a_hundred_subreddits_are_read_whole_and_soon():
    found = simulate(subreddits=100, minutes=4, label_minutes=1)
    assert (found["comments missed"], found["posts missed"], found["labels missed"]) == (0, 0, 0)
    assert (found["median delay"] < 30, found["most requests in a minute"] <= 100) == (True, True)
