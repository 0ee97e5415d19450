"""One suite for every source: the real clients, against loopback stand-ins."""

from contextlib import closing
from importlib.metadata import version

import pytest

from hackles.app.platforms import describe, target_name
from hackles.schemas.events import VOTES, Kind, Label
from hackles.streams.history import fetch_history
from hackles.streams.kafka import wire
from tests.support.clock import FakeClock
from tests.support.discourse import Discourse
from tests.support.lemmy import Lemmy
from tests.support.polling import Watcher, merged, source_for
from tests.support.records import T0, comment, post
from tests.support.reddit import StandIn

SITES = {
    "reddit": StandIn,
    "lemmy-0.19": Lemmy,
    "lemmy-1.0": lambda: Lemmy("1.0.0-beta.1"),
    "discourse": Discourse,
}


@pytest.fixture(params=SITES)
def site(request, monkeypatch):
    monkeypatch.setattr("prawcore.sessions.RetryStrategy.sleep", lambda _: None)
    with closing(SITES[request.param]()) as server:
        server.community("testing")
        server.publish([post(time=T0 - 300), comment("old", time=T0 - 200)])
        yield server


@pytest.fixture
def clock():
    return FakeClock(T0)


@pytest.fixture
def watcher(site, clock):
    started = Watcher(site, clock)
    assert ids(started.run().events) == ids([site.posts["t1"], *site.comments], site)
    return started


def burst(count, start, **more):
    return [comment(f"n{start}x{n}", time=start + n // 50, **more) for n in range(count)]


def ids(items, site=None):
    return sorted(site.id_of(item) if site else item.id for item in items)


def told(batch, site, record):
    return {one.what for one in batch.updates if one.id == site.id_of(record)}


def stored(site, *records):
    thread, name = site.id_of(site.posts["t1"]), site.community("testing")
    return [Label(site.id_of(r), thread, name, r["created_utc"], 0, None) for r in records]


def test_a_new_reply_comes_within_one_poll_and_once(site, watcher, clock):
    site.publish([reply := comment("new", time=clock.now(), body="a > b &amp; c", parent="old")])
    (event,) = (batch := watcher.run(5)).events
    assert (event.id, event.parent_id) == (site.id_of(reply), site.id_of(site.comments[0]))
    assert (event.thread_id, event.subreddit) == (
        site.id_of(site.posts["t1"]),
        site.community("testing"),
    )
    assert (event.text, event.backfilled_at) == ("a > b &amp; c", 0)
    assert batch.watermarks == {site.community("testing"): batch.tick}
    assert (later := watcher.run(70)).events == later.gaps == []
    assert later.tick >= clock.now() - 5


def test_a_link_opens_the_comment_and_names_it_to_forget(site, watcher, clock):
    site.publish([new := comment("new", time=clock.now())])
    (event,) = watcher.run().events
    link = describe(event.subreddit).link(event.thread_id, event.id)
    assert link == site.link_to(new)
    assert (target_name(link), target_name(event.id, "comment")) == (f"comment/{event.id}",) * 2
    assert (
        target_name(describe(event.subreddit).link(event.thread_id)) == f"thread/{event.thread_id}"
    )
    assert describe(event.subreddit).has_votes == site.has_votes


def test_what_it_gives_can_travel_through_kafka(site, clock):
    batch = Watcher(site, clock).run()
    record = wire.Record(wire.VERSION, wire.LIVE, batch.events, updates=batch.updates)
    assert wire.decode(wire.encode(record), clock) == record


def test_it_says_who_it_is(site, watcher):
    assert all(version("hackles") in agent and "ackles" in agent for _, agent in site.requests)


def test_bots_and_moderators_are_marked_and_people_told_apart(site, watcher, clock):
    roles = [
        {"author": "synthetic_bot"},
        {"distinguished": "moderator"},
        *[{"author": "synthetic_x"}] * 2,
    ]
    site.publish(
        [comment(f"r{n}", time=clock.now() - 4 + n, **role) for n, role in enumerate(roles)]
    )
    events = sorted(watcher.run().events, key=lambda event: event.created_utc)
    assert [(e.bot, e.moderator) for e in events[:3]] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert events[1].author != events[2].author == events[3].author


def test_a_restart_resumes_and_a_burst_arrives_whole(site, watcher, clock):
    cursor = watcher.cursor()
    site.publish(missed := burst(260, clock.now()))
    clock.sleep(600)
    batch = Watcher(site, clock, cursor=cursor).run(20)
    live = [event for event in batch.events if event.created_utc >= T0]
    assert (ids(live), batch.gaps) == (ids(missed, site), [])
    assert {(event.at - event.created_utc, event.backfilled_at) for event in live} == {(0, 0)}


def test_more_than_a_poll_reaches_is_a_gap(site, watcher, clock):
    watcher.source.most_pages = 2
    site.publish(burst(260, clock.now() - 6))
    (gap,) = watcher.run().gaps
    assert (gap.subreddit, gap.start) == (site.community("testing"), T0 - 200)
    assert T0 < gap.end <= clock.now()


def test_a_thread_under_way_is_fetched_whole_as_context(site, clock):
    site.publish([*burst(60, T0 - 150), *burst(100, T0 - 50)])
    events = Watcher(site, clock).run(90).events
    assert ids(events) == ids([site.posts["t1"], *site.comments], site)
    assert all(
        e.backfilled_at for e in events if e.kind is Kind.COMMENT and e.created_utc < T0 - 50
    )


def test_an_edit_and_a_deletion_show_in_the_next_poll(site, watcher, clock):
    (old,) = site.comments
    old |= {"body": "Second thoughts.", "edited": clock.now()}
    (event,) = watcher.run().events
    assert (event.id, event.text, event.edited_at) == (site.id_of(old), old["body"], old["edited"])
    old["deleted"] = True
    batch = watcher.run()
    assert ([(e.text, e.state) for e in batch.events], told(batch, site, old)) == (
        [("", "deleted")],
        {"deleted"},
    )


def test_a_second_look_finds_edits_removals_votes_and_locks(site, clock):
    site.publish(burst(70, T0 - 190))
    edited, removed, split = site.comments[0], site.comments[-1], site.comments[40]
    edited |= {"body": "Second thoughts.", "edited": T0}
    removed["removed"] = split["controversiality"] = site.posts["t1"]["locked"] = True
    source = source_for(site, clock)
    batch = merged(source.reread(stored(site, edited, removed, split)))
    assert {e.id: e.text for e in batch.events}[site.id_of(edited)] == "Second thoughts."
    assert ("removed" in told(batch, site, removed), "removed" in told(batch, site, split)) == (
        True,
        False,
    )
    votes = [told(batch, site, record) & VOTES.keys() for record in (edited, split)]
    assert votes == ([{"uncontroversial"}, {"controversial"}] if site.has_votes else [set(), set()])
    posts = merged(source.posts({site.id_of(site.posts["t1"]): site.community("testing")}))
    assert "locked" in told(posts, site, site.posts["t1"])


@pytest.mark.parametrize("fault", [0, 200, 429, 503])
def test_an_outage_is_reported_and_waited_out(site, watcher, clock, fault):
    site.publish(new := burst(3, clock.now()))
    site.faults = [fault] * 6
    batch = watcher.run(200)
    assert ids(batch.events) == ids(new, site)
    assert {status.state for status in batch.statuses if status.problem} == {"down"}
    assert batch.statuses[-1].state == "live"


def test_it_waits_as_long_as_the_site_asks(site, watcher, clock):
    site.faults, before = [site.too_fast] * 2, clock.monotonic()
    next(batch for batch in watcher.batches(200) if batch.tick)
    assert (site.faults, clock.monotonic() - before >= 14) == ([], True)


def test_a_refused_community_is_set_aside_and_tried_again(site, clock):
    site.private.add("closed")
    site.publish([post("t2", subreddit="closed"), hidden := comment("h", "t2", subreddit="closed")])
    watcher = Watcher(site, clock, ["testing", "closed"])
    batch = watcher.run(20)
    assert site.id_of(site.comments[0]) in ids(batch.events)
    states = {status.subreddit: status.state for status in batch.statuses}
    assert states == {site.community("testing"): "live", site.community("closed"): "refused"}
    site.private.clear()
    assert site.id_of(hidden) in ids(watcher.run(700).events)


def test_a_new_community_fills_with_no_gap(site, clock):
    site.comments.clear()
    site.posts.clear()
    watcher = Watcher(site, clock)
    watcher.run()
    site.publish(new := [post("t2", clock.now()), comment("first", "t2", clock.now())])
    assert (ids((batch := watcher.run(20)).events), batch.gaps) == (ids(new, site), [])


def test_an_outage_is_no_shorter_for_a_community_that_is_set_aside(site, clock):
    site.private.add("closed")
    watcher = Watcher(site, clock, ["testing", "closed"])
    watcher.run(20)
    site.faults = [503] * 99
    states = [
        one.state for one in watcher.run(100).statuses if one.subreddit == site.community("testing")
    ]
    assert set(states) == {"down"}


def test_the_rate_limit_is_kept(site, clock):
    source = source_for(site, clock)
    while clock.monotonic() < 20:
        source.check(site.community("testing"))
    assert len(site.requests) <= 12 + source.limiter.a_minute / 3


def test_history_reaches_back_as_far_as_asked(site, clock):
    site.publish([*burst(120, T0 - 150), *(recent := burst(130, T0 - 100))])
    batch = merged(
        fetch_history(source_for(site, clock), [site.community("testing")], T0 - 100, clock)
    )
    assert ids(batch.events) == ids([site.posts["t1"], *recent], site)
