"""The console's API as a whole: its description, its guards, and a store that is empty or down."""

from pathlib import Path

import pytest
import requests
from clickhouse_connect.driver.exceptions import OperationalError
from clickhouse_connect.driver.httpclient import HttpClient

from hackles.app.console import console
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.schemas.errors import HacklesError
from tests.support.console import live_console
from tests.support.openapi import Description
from tests.support.review import fill

MANUAL = Path(__file__).parents[2] / "docs/developers/console-api.md"
LISTS = """overview threads?hours=3&limit=9 queue?state=open tone?utc_offset=-3600 tone/hours
    tone/communities?sort=change tone/threads health health/gaps health/bad-records record
    health/messages?undelivered=true review?view=passed practice?who=new threads?id=t1&id=t2"""
ITEMS = """threads/t1 threads/t1/comments threads/t1/comments/t1q3 review/bad review/bad/blurred
    review/bad/image"""
WRITES = [
    ("threads/t1/actions", {"action": "useful", "incident_id": "t1"}),
    ("review/bad/verdicts", {"verdict": "fine", "has_image": True}),
    ("practice/bad", {"verdict": "fine", "who": "new"}),
    ("review/bad/withdrawals", {}),
]


@pytest.mark.parametrize("backend", ["embedded", "server"])
def test_every_address_answers_as_described_and_is_documented(tmp_path, reader, backend, request):
    url = request.getfixturevalue("server_url") if backend == "server" else None
    with live_console(tmp_path, reader, clickhouse=url) as live:
        fill(live.store, reader)
        described = Description(f"{live.address}/api/openapi.json")
        replies = [live.get(path) for path in f"{LISTS} {ITEMS}".split()]
        for path, body in WRITES:
            replies.append(requests.post(f"{live.address}/api/{path}", json={"who": "me"} | body))
        assert [reply.text for reply in map(described.check, replies) if not reply.ok] == []
        assert described.used == described.operations
        assert [
            one for one in described.used if f"`{' '.join(one)}`" not in MANUAL.read_text()
        ] == []
        hottest = live.get("threads", subreddit="r/Testing").json()
        assert [(t["thread_id"], len(t["course"])) for t in hottest] == [("t1", 11), ("t2", 1)]
        record = live.get("record").json()
        assert (record["useful"], record["following"]["times_as_angry"] > 5) == (1, True)


def test_an_empty_store_has_answers_too(tmp_path):
    settings = Settings(data=str(tmp_path), console_port=0)
    with writing(settings, "watch"), console(settings) as address:
        for path in LISTS.split():
            assert requests.get(f"{address}/api/{path}").status_code == 200, path


def test_an_outage_is_an_error_at_once_and_the_console_outlasts_it(
    tmp_path, reader, server_url, monkeypatch
):
    def unanswered(client, sql, *rest, **more):
        if lost in sql:
            raise OperationalError("no reply")
        return query(client, sql, *rest, **more)

    with live_console(tmp_path, reader, clickhouse=server_url) as live:
        query = HttpClient.query
        monkeypatch.setattr(HttpClient, "query", unanswered)
        for lost in ("FROM texts", "FROM actions", "FROM standing_alerts"):
            assert live.get("queue").json() == {"error": "The store is not answering."}, lost
        lost = "FROM screenings"
        assert live.get("review").status_code == 503
        assert len(live.get("queue").json()) == 1


def test_bad_and_foreign_requests_change_nothing(tmp_path, reader):
    with live_console(tmp_path, reader) as live:
        address, typed = live.address, {"Content-Type": "application/json"}
        url, claim = f"{address}/api/threads/t1/actions", {"action": "claim", "who": "one"}
        refused = [
            (400, requests.get(f"{address}/api/threads", headers={"Host": "rebound.example"})),
            (403, requests.post(url, json=claim, headers={"Origin": "https://other.example"})),
            (403, requests.post(url, json=claim, headers={"Origin": "null"})),
            (403, requests.get(f"{address}/api/threads", headers={"Sec-Fetch-Site": "same-site"})),
            (415, requests.post(url, data='{"action": "claim", "who": "one"}')),
            (413, requests.post(url, json=claim | {"more": "x" * 5000})),
            (422, live.act("t1", "locked")),
            (422, live.act("t1", "claim", who="reddit")),
            (422, requests.post(url, json={"action": "claim", "login": "admin"})),
            (422, requests.post(url, json=[])),
            (422, live.get("tone", hours=-1)),
            (422, live.get("tone", start=9, end=8)),
            (422, live.get("tone", subreddit="' OR 1")),
            (422, live.get("queue", limit=10**6)),
            (404, live.get("threads/' OR 1")),
            (404, live.act("t1", "useful", incident_id="none")),
        ]
        for body in (b"{oops", b"[" * 4000, b'{"who": "\xff"}', b'{"who": "\\ud800"}', b""):
            refused.append((422, requests.post(url, body, headers=typed)))
        described = Description(f"{address}/api/openapi.json")
        statuses = [described.check(reply).status_code for _, reply in refused]
        assert statuses == [status for status, _ in refused]
        for path in ("/static/%2e%2e/guard.py", "/api/unknown"):
            missing = requests.get(address + path)
            assert (missing.status_code, list(missing.json())) == (404, ["error"])
        assert live.actions("t1") == []


@pytest.mark.parametrize(
    "exposed", [{"console_host": "0.0.0.0"}, {"console_url": "https://a.example"}]
)
def test_any_other_address_needs_a_login(exposed):
    with pytest.raises(HacklesError, match="needs a login"), console(Settings(**exposed)):
        pass
