"""What Health explains."""

import pytest

from hackles.agents.alerting.store import Incidents
from hackles.schemas.incidents import Action, Delivery, Message
from tests.support.console import ago, live_console


@pytest.fixture(scope="module")
def live(tmp_path_factory, reader):
    settings = {"shadow": True, "notify": ["json://127.0.0.1:9/hook"]}
    with live_console(tmp_path_factory.mktemp("console"), reader, **settings) as served:
        yield served


def test_newer_messages_hide_no_failing_one_and_shadow_names_thread_and_route(live):
    outbox = Incidents(live.store.client)
    failing = Message("old", "alert", "testing", 1, "Subject", "Text", ["t1"], routes=["Chat"])
    newer = [Message(f"m{n}", "alert", "testing", 9 + n, "S", "T", ["t2"]) for n in range(40)]
    outbox.add_messages([failing, *newer])
    outbox.add_delivery(Delivery("old", "Chat", 3, "waiting", 500, "HTTP 500"))
    (found,) = live.get("health/messages", undelivered="true").json()
    tried = {"route": "Chat", "state": "waiting", "problem": "HTTP 500"}
    assert found["tried"] == [tried | {"attempts": 3, "next_at": 500}]
    reply = live.get("health/messages", limit=1)
    (shadow,) = reply.json()
    assert (reply.headers["X-Total-Count"], shadow["shadow"]) == ("41", True)
    assert (shadow["threads"][0]["title"], shadow["would_take"][0][:4]) == ("A question", "JSON")


def test_bad_records_by_reason(live):
    live.push(7, 8, {"id": "bad"})
    reasons = live.get("health/bad-records").json()
    assert [row["records"] for row in reasons] == [2, 1]
    assert reasons[0]["reason"] == "not a JSON object"


def test_an_alert_is_not_credited_with_an_earlier_removal(live):
    subreddit, (early, late) = live.fights(2)
    Incidents(live.store.client).add_actions(
        [
            Action(thread, subreddit, 1000 * time, "Reddit", "removed_comment", 0, "other")
            for thread, time in ((early, ago(600)), (late, ago(0)))
        ]
    )
    record = live.get("record", subreddit=subreddit).json()
    assert (record["alerts"], record["moderated"]) == (2, 1)
