"""The real PRAW client, against the stand-in."""

import time
from importlib.metadata import version

import pytest

from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Gap
from hackles.streams.reddit import polling as listener_module
from hackles.streams.reddit.client import REQUESTS_A_MINUTE, Reddit
from hackles.streams.reddit.polling import Listener
from tests.support.records import HASH, comment, post


@pytest.fixture
def naps(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


@pytest.fixture
def listen(reddit):
    def make(cursor=""):
        client = Reddit("id", "secret", "synthetic_mod", reddit.url, reddit.url)
        return Listener(client, ["testing"], HASH, cursor)

    return make


def fresh(name, count, age=100, **more):
    """Their ids fall as time goes on."""
    now = int(time.time())
    return [comment(f"{name}{count - n}", time=now - age + n // 50, **more) for n in range(count)]


def ids(items):
    return sorted(item["id"] if isinstance(item, dict) else item.id for item in items)


@pytest.fixture
def started(reddit, listen):
    reddit.publish(fresh("old", 3, age=200))
    listener = listen()
    assert ids(listener.poll().events) == ["old1", "old2", "old3"]
    return listener


def test_a_quiet_poll_still_ticks(reddit, started):
    batch = started.poll()
    assert (batch.events, batch.gaps) == ([], [])
    assert batch.tick == pytest.approx(time.time(), abs=5)
    assert reddit.requests[0][1].startswith(
        f"python:hackles:{version('hackles')} (by /u/synthetic_mod)"
    )


def test_a_burst_after_a_quiet_poll_arrives_whole(reddit, started):
    previous = started.poll()
    reddit.publish(burst := fresh("new", 650))
    batch = started.poll()
    assert (ids(batch.events), batch.gaps) == (ids(burst), [])
    assert {(event.at, event.backfilled_at) for event in batch.events} == {(previous.tick, 0)}


def test_a_burst_beyond_the_listing_is_a_gap(reddit, started):
    last_seen = reddit.comments[-1]["created_utc"]
    reddit.publish(burst := fresh("new", 1200))
    batch = started.poll()
    assert ids(batch.events) == ids(burst[200:])
    assert batch.gaps == [Gap("testing", last_seen, burst[200]["created_utc"])]


def test_deleting_every_remembered_comment_changes_nothing(reddit, started):
    reddit.comments.clear()
    reddit.publish(new := fresh("new", 5))
    batch = started.poll()
    assert (ids(batch.events), batch.gaps) == (ids(new), [])


def test_a_restart_resumes_from_the_cursor(reddit, started, listen):
    cursor = started.poll().cursor
    reddit.publish(missed := fresh("new", 250))
    assert ids(listen(cursor).poll().events) == ids(missed)


def test_comments_from_an_outage_keep_their_own_times(reddit, started, monkeypatch):
    now = time.time()
    reddit.publish([comment("during", time=int(now) + 600)])
    monkeypatch.setattr(time, "time", lambda: now + 1200)
    (event,) = started.poll().events
    assert (event.at, event.backfilled_at) == (int(now) + 600, 0)


def test_a_thread_that_reddit_cannot_serve_holds_nothing_up(reddit, started, naps):
    reddit.publish([post(), *(new := fresh("new", 2))])
    reddit.broken = "/comments/t1/"
    assert ids(started.poll().events) == ids(new)
    reddit.broken = None
    reddit.publish(fresh("next", 1, age=50))
    assert {"next1", "t1"} <= set(ids(started.poll().events))


def test_comments_found_late_are_context_only(reddit, listen):
    reddit.publish(fresh("stale", 1, age=7200))
    (event,) = (batch := listen().poll()).events
    assert (event.at, event.backfilled_at) == (event.created_utc, pytest.approx(batch.tick, abs=5))


@pytest.mark.parametrize("fault", [0, 200, 429, 500, 503, 521])
def test_outages_are_waited_out(reddit, started, naps, fault):
    reddit.publish(new := fresh("new", 150))
    reddit.faults = [fault] * 7
    assert ids(started.poll().events) == ids(new)
    assert sum(naps) >= 3


@pytest.mark.parametrize(
    ("fault", "message"), [(401, "credentials"), (403, "private"), (404, "does not exist")]
)
def test_a_refusal_stops_with_its_cause(reddit, started, naps, fault, message):
    reddit.faults = [fault] * 5
    with pytest.raises(HacklesError, match=message):
        started.poll()


def test_wrong_credentials(reddit, listen):
    reddit.token_status = 401
    with pytest.raises(HacklesError, match="reddit_client_secret"):
        listen().poll()


def test_a_thread_under_way_is_backfilled_whole(reddit, listen, monkeypatch):
    monkeypatch.setattr(listener_module, "BACKFILL_SECONDS", 60)
    now = int(time.time())
    chain = [comment(f"d{n}", time=now - 900 + n, parent=n and f"d{n - 1}") for n in range(25)]
    earlier = [post(time=now - 1000), *chain, *fresh("early", 300, age=800)]
    reddit.publish([*earlier, *fresh("new", 100)])
    reddit.shown = 50
    events = listen().poll().events
    assert ids(event for event in events if event.backfilled_at) == ids(earlier)
    assert len(events) == len(earlier) + 100


def test_backfill_waits_for_spare_requests_even_across_a_restart(reddit, listen, monkeypatch):
    reddit.publish([post(time=int(time.time()) - 500), *fresh("new", 1)])
    with monkeypatch.context() as patch:
        patch.setattr(listener_module, "BACKFILL_UNDER", 0)
        batch = listen().poll()
    assert ids(batch.events) == ["new1"]
    assert ids(listen(batch.cursor).poll().events) == ["t1"]


def test_a_vanished_thread_and_a_bad_record_stop_nothing(reddit, listen):
    reddit.publish([*fresh("bad", 1, body=None), *fresh("good", 1, body="a > b &amp; c")])
    batch = listen().poll()
    assert [event.text for event in batch.events] == ["a > b &amp; c"]
    assert [letter.reason for letter in batch.dead_letters] == ["`body` is missing"]


def test_the_rate_limit_is_kept_without_headers(reddit, started, naps):
    for _ in range(REQUESTS_A_MINUTE - len(reddit.requests)):
        started.poll()
    assert naps == []
    started.poll()
    assert naps[0] > 20


def test_the_rate_limit_in_headers_is_kept(reddit, started, naps):
    limits = {"remaining": "0.0", "used": 1000, "reset": 120}
    reddit.rate_headers = {f"x-ratelimit-{name}": value for name, value in limits.items()}
    started.poll()
    started.poll()
    assert naps == [pytest.approx(120, abs=5)]
