"""What the moderation poller learns from Reddit, and what follows from it."""

import pytest

from hackles.agents.alerting.live_threads import LiveThreads
from hackles.agents.alerting.moderation import ModerationPoller
from hackles.schemas.incidents import handling
from hackles.streams.scheduler import Scheduler, Task
from tests.support.clock import FakeClock
from tests.support.polling import merged, source_for
from tests.support.records import comment, post
from tests.support.stores import rows
from tests.support.team import NOON


def poller_of(team, reddit, clock, password="password"):
    source = source_for(reddit, clock, reddit_password=password)
    store = LiveThreads(team.store.client, clock)
    return ModerationPoller(source, store, lambda: ["testing"], 86_400), source


@pytest.mark.parametrize("log", [True, False], ids=["with the mod log", "without"])
def test_locks_and_removals_are_read(team, reddit, log):
    team, clock = team(), FakeClock(NOON + 10)
    for thread in "abc":
        team.flare(thread, NOON)
    reddit.publish([post("a", locked=True), post("b", removed_by_category="moderator"), post("c")])
    entry = {"created_utc": NOON + 5.0, "action": "removecomment", "target_fullname": "t1_cq1"}
    reddit.mod_log = [entry, {"action": "banuser", "created_utc": NOON}] if log else None
    poller, _ = poller_of(team, reddit, clock)
    for _ in range(2):
        team._shard.process(merged(poller.run()))
        clock.sleep(60)
    assert {thread for _, thread in team.told(NOON + 130)} == {"c"}
    done = sorted((row["thread_id"], row["action"]) for row in rows(team.store, "actions"))
    assert done == [("a", "locked"), ("b", "removed"), ("c", "removed_comment")][: 2 + log]
    reddit.publish([post("a", locked=False)])
    team._shard.process(merged(poller.run()))
    assert not handling(team.incidents.actions(["a"])["a"]).locked


def test_an_edit_in_an_active_thread_is_passed_on_once(team, reddit):
    team, record = team(), comment(time=NOON)
    team.see([record])
    reddit.publish([record])
    poller, _ = poller_of(team, reddit, FakeClock(NOON + 100))
    merged(poller.run())
    record |= {"body": "Second thoughts.", "edited": NOON + 90}
    found = [[(e.text, e.edited_at) for e in merged(poller.run()).events] for _ in range(2)]
    assert found == [[("Second thoughts.", NOON + 90)], []]


def test_a_wrong_password_stops_nothing(team, reddit, caplog):
    team, clock, reddit.token_status = team(), FakeClock(NOON + 10), 401
    team.flare("a", NOON)
    poller, source = poller_of(team, reddit, clock, "wrong")
    scheduler = Scheduler(source.limiter, None, [Task("Locks", poller.run, 60)], clock)
    assert (scheduler.step(), scheduler.due_in()) == (None, 60)
    assert "refused the credentials" in caplog.text
