"""The console's API, over HTTP."""

from functools import partial
from pathlib import Path

import pytest
import requests
from clickhouse_connect.driver.exceptions import OperationalError
from clickhouse_connect.driver.httpclient import HttpClient

from hackles.app.console import console
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.console.server import ENDPOINTS
from hackles.schemas.errors import HacklesError
from tests.support.console import live_console


@pytest.fixture
def live(tmp_path, reader):
    return partial(live_console, tmp_path, reader)


@pytest.mark.parametrize("backend", ["embedded", "server"])
def test_every_address_answers_and_is_documented(live, backend, request):
    manual = (Path(__file__).parents[2] / "docs/developers/console-api.md").read_text()
    url = request.getfixturevalue("server_url") if backend == "server" else None
    with live(clickhouse=url) as (address, _):
        for endpoint in ENDPOINTS:
            verb, path = endpoint.format(thread_id="t1", comment_id="t1q3").split()
            body = {"action": "useful", "who": "synthetic_mod"} if verb == "POST" else None
            reply = requests.request(verb, address + path, json=body)
            assert (reply.status_code, bool(reply.json())) == (200, True), reply.text
            assert f"`{endpoint}`" in manual
        hottest = requests.get(f"{address}/api/threads?subreddit=r/Testing").json()
        assert [(t["thread_id"], len(t["course"])) for t in hottest] == [("t1", 11), ("t2", 1)]
        record = requests.get(f"{address}/api/record").json()
        assert (record["useful"], record["following"]["times_as_angry"] > 5) == (1, True)


def test_an_empty_store_has_answers_too(tmp_path):
    settings = Settings(data=str(tmp_path), console_port=0)
    with writing(Settings(data=str(tmp_path)), "watch"), console(settings) as address:
        for name in ("overview", "threads", "queue", "tone", "health", "record", "review"):
            assert requests.get(f"{address}/api/{name}").status_code == 200


def test_an_outage_is_an_error_at_once_and_the_console_outlasts_it(live, server_url, monkeypatch):
    def unanswered(client, sql, *rest, **more):
        if lost in sql:
            raise OperationalError("no reply")
        return query(client, sql, *rest, **more)

    with live(clickhouse=server_url) as (address, _):
        query = HttpClient.query
        monkeypatch.setattr(HttpClient, "query", unanswered)
        for lost in ("FROM texts", "FROM actions", "FROM standing_alerts"):
            reply = requests.get(f"{address}/api/queue", timeout=5)
            assert reply.json() == {"error": "The store is not answering."}, lost
        lost = "FROM screenings"
        assert requests.get(f"{address}/api/review", timeout=5).status_code == 503
        assert len(requests.get(f"{address}/api/queue", timeout=5).json()) == 1


def test_bad_and_foreign_requests_change_nothing(live):
    with live() as (address, _):
        url, claim = f"{address}/api/threads/t1/actions", {"action": "claim", "who": "one"}
        refused = [
            (400, requests.get(f"{address}/api/threads", headers={"Host": "rebound.example"})),
            (403, requests.post(url, json=claim, headers={"Origin": "https://other.example"})),
            (403, requests.post(url, json=claim, headers={"Origin": "null"})),
            (403, requests.get(f"{address}/api/threads", headers={"Sec-Fetch-Site": "same-site"})),
            (415, requests.post(url, data='{"action": "claim", "who": "one"}')),
            (413, requests.post(url, json=claim | {"more": "x" * 5000})),
            (422, requests.post(url, json=claim | {"action": "locked"})),
            (422, requests.post(url, json={"action": "claim", "user": "admin"})),
            (422, requests.post(url, json=[])),
            (422, requests.get(f"{address}/api/tone?hours=-1")),
            (422, requests.get(f"{address}/api/tone?subreddit=' OR 1")),
            (404, requests.get(f"{address}/api/threads/' OR 1")),
            (404, requests.get(f"{address}/static/%2e%2e/api.py")),
        ]
        assert [reply.status_code for _, reply in refused] == [status for status, _ in refused]
        assert requests.get(f"{address}/api/threads/t1").json()["actions"] == []
        assert requests.post(url, json=claim).json()["handling"]["claimed_by"] == "one"
        assert requests.post(url, json=claim | {"who": "two"}).status_code == 409


def test_any_other_address_needs_a_login(live):
    for exposed in ({"console_host": "0.0.0.0"}, {"console_url": "https://mods.example"}):
        with pytest.raises(HacklesError, match="needs a login"), console(Settings(**exposed)):
            pass
    with live(console_users={"synthetic_mod": "a long pässword"}) as (address, _):
        for login in (None, ("synthetic_mod", "wrong"), ("nobody", "")):
            assert requests.get(f"{address}/queue", auth=login).status_code == 401
        login, action = (
            (b"synthetic_mod", "a long pässword".encode()),
            {"action": "snooze", "who": "x"},
        )
        thread = requests.post(f"{address}/api/threads/t1/actions", json=action, auth=login).json()
        assert (thread["actions"][0]["who"], thread["silenced"]) == ("synthetic_mod", True)
