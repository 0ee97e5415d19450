from hackles.agents.alerting.poll_health import PollHealth
from hackles.agents.alerting.poll_notices import PollMonitor
from hackles.agents.alerting.store import Incidents
from hackles.app.platforms import describe
from hackles.schemas.events import PollStatus
from hackles.schemas.incidents import Scope
from tests.support.clock import FakeClock
from tests.support.records import T0

LEMMY = "https://lemmy.example/c/news"


def test_a_team_is_told_once_that_its_community_cannot_be_read_and_once_that_it_can(new_store):
    store = new_store()
    store.clock = clock = FakeClock(T0)
    stores = PollHealth(store.client, clock), Incidents(store.client, clock)
    monitor = PollMonitor(*stores, lambda name, now: ["chat"], describe, "http://c", Scope())

    def told(seconds, **states):
        clock.sleep(seconds)
        names = {"closed": "closed", "open": "open", "lemmy": LEMMY}
        store.add_statuses(
            [PollStatus(names[n], states.get(n, "live"), "Why.", T0, 0, 0, 0) for n in names]
        )
        return sorted(message.subject for message in monitor.run(clock.now()))

    assert told(60, closed="refused", lemmy="down") == ["r/closed cannot be read"]
    assert told(600, closed="refused", lemmy="down", open="down") == []
    assert told(60, closed="refused", lemmy="down") == ["!news@lemmy.example cannot be read"]
    assert told(60, lemmy="down") == ["r/closed can be read again"]
    assert told(60, lemmy="down") == []
