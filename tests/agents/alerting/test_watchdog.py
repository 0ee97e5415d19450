"""Trouble that the outbox cannot carry is told directly, and stops the heartbeat."""

import pytest

from hackles.agents.alerting import routes
from hackles.agents.alerting.notice_wording import NoticeWriter
from hackles.agents.alerting.watchdog import Heartbeat, Watchdog, tell_of_stop
from hackles.schemas.errors import HacklesError
from hackles.storage.folder import Folder
from tests.support.chat import SECRET
from tests.support.clock import FakeClock
from tests.support.records import T0


def test_each_outage_is_told_once_even_if_the_route_refuses_at_first(chat):
    troubles, route = [], routes.webhook(chat.url, SECRET)
    watchdog = Watchdog(lambda: troubles, lambda now: [route], NoticeWriter(""), FakeClock(T0))
    watchdog.run()
    troubles[:], chat.status = ["its database"], 503
    with pytest.raises(HacklesError, match="503"):
        watchdog.run()
    chat.status = 200
    for troubles[:] in (["its database"], ["its database"], [], ["Kafka"]):
        watchdog.run()
    assert [posted.json["subject"] for posted in chat.accepted] == [
        "Hackles cannot reach its database",
        "Hackles cannot reach Kafka",
    ]


def test_the_heartbeat_goes_only_while_all_is_well_and_its_address_is_not_shown(chat):
    troubles = ["alerting"]
    heartbeat = Heartbeat(f"{chat.url}/ping/hunter2", lambda: troubles)
    heartbeat.run()
    assert chat.accepted == []
    troubles.clear()
    assert (heartbeat.run(), chat.accepted[0].path) == (60, "/ping/hunter2")
    chat.status = 404
    with pytest.raises(HacklesError, match="404") as error:
        heartbeat.run()
    assert "hunter2" not in str(error.value)


def test_a_full_disk_is_told_once_however_often_hackles_restarts(tmp_path):
    sent, writer = [], NoticeWriter("")
    for hour in (100, 101, 106):
        tell_of_stop(
            writer.full_disk(3600 * hour), [routes.Route("a", sent.append)], Folder(tmp_path)
        )
    assert [notice.at // 3600 for notice in sent] == [100, 106]
