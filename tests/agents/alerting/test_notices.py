"""The team is told when the feed or Hackles itself is in trouble, and when that is over."""

import pytest

from hackles.agents.alerting.feed_health import FeedHealth
from hackles.agents.alerting.notice_wording import NoticeWriter
from hackles.agents.alerting.notices import FeedMonitor
from hackles.agents.alerting.notifier import Notifier
from hackles.agents.alerting.routes import Route
from hackles.agents.alerting.store import Incidents
from hackles.schemas.events import Batch
from hackles.schemas.incidents import Message, Scope
from hackles.schemas.records import Checkpoint
from hackles.storage.journal import Store
from tests.support.clock import FakeClock
from tests.support.records import T0
from tests.support.world import open_shard

HOUR = 3600
SCOPE = Scope(["testing"], "watch")


class Watching:
    """A live shard and its monitor, on a clock that the test moves."""

    def __init__(self, store, reader):
        self.clock, self.awake = FakeClock(T0), True
        self.store = Store(store.client, self.clock)
        self.health = FeedHealth(store.client, self.clock)
        self.outbox = Incidents(store.client, self.clock)
        self.shard = open_shard(self.store, reader, Checkpoint("watch", live=True))
        self.restart()

    def restart(self):
        def routes(now):
            return ["chat"] if self.awake else None

        self.monitor = FeedMonitor(self.health, self.outbox, NoticeWriter(""), routes, SCOPE)

    def tick(self, behind=0):
        self.shard.process(Batch([], self.clock.now() - behind))

    def notices(self, seconds=0, each=lambda: None):
        """Those that come while this much time passes."""
        found = self.monitor.run(self.clock.now())
        for _ in range(seconds // 100):
            self.clock.sleep(100)
            each()
            found += self.monitor.run(self.clock.now())
        return found

    def gaps(self):
        return [(gap.reason, gap.start - T0, gap.end - T0) for gap in self.health.gaps(0)]


@pytest.fixture
def watching(new_store, reader):
    return Watching(new_store(), reader)


def kinds(messages):
    return [message.kind for message in messages]


def test_a_stall_is_told_once_and_so_is_its_end(watching):
    watching.tick()
    assert kinds(watching.notices(500)) == []
    assert kinds(watching.notices(400)) == ["stall"]
    watching.tick()
    (back,) = watching.notices(100)
    assert (back.kind, "stalled for 15 minutes" in back.text) == ("recovered", True)
    assert watching.gaps() == [("stalled", 0, 900)]


def test_a_feed_that_lags_but_moves_has_not_stalled(watching):
    assert watching.notices(800, lambda: watching.tick(behind=700)) == []


def test_a_stall_notice_that_waited_is_not_sent_once_the_feed_is_back(watching):
    watching.tick()
    watching.notices(600)
    watching.tick()
    watching.notices()
    sent = []
    route = Route("chat", sent.append)
    Notifier(watching.outbox, lambda *_: route, SCOPE, watching.monitor.is_over).flush()
    assert kinds(sent) == ["recovered"]


def test_a_keeper_that_has_lost_the_lead_sends_nothing(watching):
    watching.tick()
    watching.notices(600)
    sent = []
    route = Route("chat", sent.append)
    notifier = Notifier(watching.outbox, lambda *_: route, SCOPE, leads=lambda: 0)
    assert notifier.run() == 1
    notifier.close()
    assert (sent, len(watching.outbox.owed())) == ([], 1)


def test_the_time_that_hackles_was_down_is_a_gap_and_is_told_after_quiet_hours(watching):
    watching.tick()
    watching.notices()
    watching.clock.sleep(3 * HOUR)
    watching.restart()
    watching.awake = False
    assert watching.notices(100, watching.tick) == []
    watching.awake = True
    (notice,) = watching.notices(200, watching.tick)
    assert (notice.kind, "For 3 hours" in notice.text) == ("down", True)
    assert watching.gaps() == [("down", 0, 3 * HOUR)]


def test_a_route_that_never_had_an_alert_is_not_told_that_it_is_worse(new_store):
    outbox, sent = Incidents(new_store().client), []
    for kind, routes in (("alert", ["old"]), ("worse", ["old", "new"])):
        about = {"thread_ids": ["t1"], "incident_ids": ["t1"], "routes": routes}
        outbox.add_messages([Message(f"{kind}-t1", kind, "testing", T0, "", "", **about)])

    def find(subreddit, name):
        return Route(name, lambda message: sent.append((name, message.kind)))

    assert Notifier(outbox, find, SCOPE).flush() == 0
    assert sent == [("old", "alert"), ("old", "worse")]
