"""The console: its API over HTTP, and its pages in a real browser."""

import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from clickhouse_connect.driver.exceptions import OperationalError
from clickhouse_connect.driver.httpclient import HttpClient
from playwright.sync_api import expect

from hackles.app.console import console
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.console.server import ENDPOINTS
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, Gap
from hackles.schemas.records import Checkpoint
from tests.support.browser import chromium, problems_on
from tests.support.records import CALM, batches, comment, post, quarrel, start
from tests.support.world import open_shard

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
NOW = int(time.time())


@pytest.fixture
def live(tmp_path, reader):
    """Serves a store that is being watched. Gives the address, and a call that adds records."""

    @contextmanager
    def serve(**settings):
        settings = Settings(data=str(tmp_path / "store"), console_port=0, **settings)
        with writing(settings, "watch") as store:
            shard = open_shard(store, reader, Checkpoint("watch", live=True))

            def see(records):
                events = batches(records, 10**6)[0].events
                shard.process(
                    Batch(events, int(time.time()), gaps=[Gap("testing", NOW - 900, NOW - 800)])
                )

            calm = [comment("first", time=NOW - 700), comment("x", "t2", NOW - 700)]
            fight = quarrel(time=NOW - 600)
            fight[0]["body"] += MARKUP
            see([post(time=NOW - 800, title=MARKUP), post("t2", NOW - 800), *calm, *fight])
            with console(settings) as address:
                yield address, see

    return serve


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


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


@pytest.mark.parametrize("width", [360, 1200])
def test_each_page_fits_shows_text_as_text_and_asks_no_other_host(live, browser, width):
    with live() as (address, _), browser.new_page(viewport={"width": width, "height": 800}) as page:
        problems = problems_on(page, address)
        for path in ("/", "/queue", "/tone", "/health", "/thread/t1"):
            page.goto(address + path)
            page.wait_for_selector("html[data-ready]")
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator("main img, main script").count() == 0
            if path in ("/tone", "/health"):
                expect(page.locator("rect.gap").first).to_be_attached()
            else:
                expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator(".comment").first).to_contain_text("Anger")
        expect(page.locator(".comment").last).to_contain_text(CALM)
        page.locator(".comment button").first.click()
        expect(page.locator(".details").first).to_contain_text("Before it")
        expect(page.get_by_role("link", name="Review")).to_be_hidden()
        assert problems == []


def test_an_erased_comment_says_so(live, browser):
    with live() as (address, see), browser.new_page() as page:
        see([comment("blank", "t2", NOW - 5, body="")])
        page.goto(f"{address}/thread/t2")
        expect(page.locator("#blank .body")).to_have_text("Text erased")


def test_two_moderators_share_a_queue_by_keyboard_and_see_news_without_a_reload(live, browser):
    with live() as (address, see), browser.new_page() as one, browser.new_page() as other:
        one.goto(f"{address}/queue")
        other.goto(address)
        one.get_by_role("button", name="Claim").press("Enter")
        one.keyboard.type("synthetic_mod\n")
        expect(one.get_by_role("button", name="Release")).to_be_focused()
        see([post("t3", NOW - 20, "A new fight"), *quarrel("t3", NOW - 10, size=3)])
        expect(other.locator("main")).to_contain_text("With synthetic_mod", timeout=15_000)
        expect(other.locator("main")).to_contain_text("A new fight", timeout=15_000)
        one.locator("li", has_text=MARKUP).get_by_role("button", name="False alarm").press("Enter")
        expect(one.locator("summary")).to_have_text("1 alert closed or snoozed")
        light = one.evaluate("getComputedStyle(document.body).backgroundColor")
        one.emulate_media(color_scheme="dark")
        assert one.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_the_demo_serves_the_console_until_it_is_stopped():
    with start("demo", "--serve") as process:
        try:
            line = next(line for line in process.stderr if b"console is at" in line)
            assert len(requests.get(f"{line.split()[-1].decode()}/api/queue").json()) == 6
        finally:
            process.terminate()
        process.communicate(timeout=60)
    assert process.returncode == 0
