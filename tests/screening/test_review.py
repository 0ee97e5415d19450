"""The review queue and practice: the API over HTTP, and the pages in a real browser."""

import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from hackles.app.console import console
from hackles.app.screening import drop_unwanted_copies
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.console.server import REVIEW_ENDPOINTS
from hackles.schemas.incidents import Scope
from hackles.screening import thumbnails
from hackles.screening.records import FAILED, FINE, HARD, VIOLATING, Case, Screening, consensus
from hackles.screening.store import Screenings
from tests.support.browser import chromium, problems_on
from tests.support.media import add_posts
from tests.support.records import post
from tests.support.stores import rows

MARKUP = '<img src=x onerror="document.title=1">' + "W" * 60
POSTS = {"bad": (VIOLATING, 0.9), "hard": (HARD, 0.5), "lost": (FAILED, None), "ok": (FINE, 0.1)}


def fill(store, reader):
    now, picture = int(time.time()), Image.new("RGB", (600, 400), "skyblue")
    ImageDraw.Draw(picture).ellipse((200, 100, 400, 300), "tomato")
    add_posts(store, reader, [post(id_, now) for id_ in POSTS])
    for id_, (outcome, probability) in POSTS.items():
        case = Case(id_, "testing", now + 3600, f"{id_} {MARKUP}", "<b>Sale</b>")
        screened = Screening(id_, "testing", now, 1, "model", "encoders", outcome, probability)
        if probability:
            case.image, case.blurred = thumbnails.jpeg(picture), thumbnails.blurred(picture)
            case.tags, case.weights, screened.vector = ["<i>sale", "kite"], [0.3, -0.1], [1.0]
        else:
            screened.problem = "The host answered HTTP 404."
        Screenings(store.client).add([case], [screened])


@pytest.fixture
def handler(tmp_path, reader):
    """Serves a store with a post of each outcome. Gives the address and the store."""

    @contextmanager
    def serve(**settings):
        settings = Settings(data=str(tmp_path / "store"), console_port=0, **settings)
        with writing(settings, "watch") as store:
            fill(store, reader)
            with console(settings) as address:
                yield address, store

    return serve


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def judge(address, id_, verdict, who="one"):
    body = {"verdict": verdict, "who": who}
    return requests.post(f"{address}/api/review/{id_}/verdicts", json=body)


def listed(address, view):
    cases = requests.get(f"{address}/api/review?view={view}").json()["cases"]
    return [case["thread_id"] for case in cases]


def test_a_split_team_has_found_a_post_hard_to_judge():
    assert consensus([FINE, VIOLATING]) == consensus([HARD, VIOLATING]) == HARD
    assert consensus([FINE, VIOLATING, VIOLATING]) == VIOLATING


@pytest.mark.parametrize("backend", ["embedded", "server"])
def test_verdicts_practice_and_kept_cases(handler, backend, request, tmp_path):
    url = request.getfixturevalue("server_url") if backend == "server" else None
    with handler(clickhouse=url, screen_practice=True) as (address, store):
        assert listed(address, "waiting") == ["bad", "hard", "lost"]
        assert listed(address, "passed") == ["ok"]
        image = requests.get(f"{address}/api/review/bad/image")
        assert (image.headers["Content-Type"], image.content[:2]) == ("image/jpeg", b"\xff\xd8")

        judge(address, "bad", FINE)
        judge(address, "bad", VIOLATING, "two")
        case = judge(address, "bad", VIOLATING).json()
        assert (case["team"], [v["who"] for v in case["verdicts"]]) == (VIOLATING, ["two", "one"])
        judge(address, "ok", VIOLATING)
        assert listed(address, "judged") == ["ok", "bad"]

        params = requests.get(f"{address}/api/practice?who=new").json()
        assert (params["left"], {"team", "outcome", "tags"} & params["case"].keys()) == (2, set())
        assert requests.get(f"{address}/api/practice?who=one").json()["case"] is None
        judged = Screenings(store.client).training_examples("testing", "model")
        tries = [("bad", VIOLATING), ("bad", FINE), ("hard", FINE), ("ok", FINE)]
        replies = [
            requests.post(f"{address}/api/practice/{id_}", json={"verdict": verdict, "who": "new"})
            for id_, verdict in tries
        ]
        assert [reply.status_code for reply in replies] == [200, 409, 409, 200]
        last = replies[-1].json()
        assert (last["agreed"], last["answered"], last["case"]["team"]) == (1, 2, VIOLATING)
        assert Screenings(store.client).training_examples("testing", "model") == judged
        assert [row["mode"] for row in rows(store, "verdicts")] == 3 * ["review"] + 2 * ["practice"]

        store.client.command("OPTIMIZE TABLE cases FINAL")
        store.client.command("ALTER TABLE cases DELETE WHERE expires > 0 SETTINGS mutations_sync=1")
        for practice, kept in ((True, ["ok", "bad"]), (False, [])):
            later = Settings(data=str(tmp_path / "store"), clickhouse=url, screen_practice=practice)
            drop_unwanted_copies(Screenings(store.client), later, Scope())
            assert (listed(address, "judged"), listed(address, "waiting")) == (kept, [])


def test_nothing_is_kept_by_default_and_bad_requests_change_nothing(handler):
    manual = (Path(__file__).parents[2] / "docs/developers/console-api.md").read_text()
    assert all(f"`{endpoint}`" in manual for endpoint in REVIEW_ENDPOINTS)
    with handler() as (address, store):
        image, foreign = f"{address}/api/review/bad/image", {"Sec-Fetch-Site": "cross-site"}
        refused = [
            (422, judge(address, "bad", "remove")),
            (422, judge(address, "bad", FINE, who=" ")),
            (404, judge(address, "unknown", FINE)),
            (422, requests.get(f"{address}/api/review?view=all")),
            (422, requests.get(f"{address}/api/practice")),
            (404, requests.get(f"{address}/api/review/lost/image")),
            (403, requests.get(image, headers=foreign)),
        ]
        assert [reply.status_code for _, reply in refused] == [status for status, _ in refused]
        assert rows(store, "verdicts") == []
        assert judge(address, "bad", FINE).ok
        assert Screenings(store.client).keeping() == []

        store.client.command("TRUNCATE TABLE cases")
        overdue = Case("bad", "testing", int(time.time()) - 1, "Title", "", [], [], b"a", b"b")
        Screenings(store.client).add([overdue], [])
        assert (requests.get(image).status_code, listed(address, "judged")) == (404, [])


def test_a_phone_reviews_by_keyboard_and_gets_no_image_before_asking(handler, browser):
    with (
        handler() as (address, _),
        browser.new_page(viewport={"width": 360, "height": 740}) as page,
    ):
        problems, params = problems_on(page, address), []
        page.on("request", lambda request: params.append(request.url))
        page.goto(address)
        page.get_by_role("link", name="Review").click()
        card = page.locator(".case")
        for text in (f"bad {MARKUP}", "<b>Sale</b>", "<i>sale", "Likely violating"):
            expect(card).to_contain_text(text)
        expect(page.locator(".rows li").first).to_contain_text("Hard to judge")
        expect(card.locator("img")).to_have_js_property("naturalWidth", thumbnails.BLURRED_SIDE)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not [url for url in params if url.endswith("/image")]
        page.keyboard.press("s")
        expect(card.locator("img")).to_have_js_property("naturalWidth", 600)

        page.keyboard.press("v")
        page.keyboard.type("fvh\n")  # a name, though each letter is a verdict's key
        expect(card).to_have_attribute("data-id", "hard")
        expect(card.locator("img")).to_have_js_property("naturalWidth", thumbnails.BLURRED_SIDE)
        judge(address, "hard", FINE, "other")
        expect(card.locator(".opinions")).to_contain_text("other", timeout=10_000)
        page.keyboard.press("h")
        expect(card).to_contain_text("HTTP 404")
        page.keyboard.press("u")
        expect(card.locator("[aria-pressed=true]")).to_contain_text("Hard to judge")
        cases = requests.get(f"{address}/api/review?view=judged").json()["cases"]
        given = [[(one["who"], one["verdict"]) for one in case["verdicts"]] for case in cases]
        assert given == [[("other", FINE), ("fvh", HARD)], [("fvh", VIOLATING)]]

        page.evaluate("localStorage.who = 'new'")
        page.get_by_role("link", name="Practice").click()
        for said in ("of 1", "of 2"):
            expect(card.locator(".verdicts")).to_be_visible()
            expect(card.locator(".tag")).to_have_count(0)
            page.keyboard.press("v")
            expect(card).to_contain_text("Team:")
            expect(page.locator(".said")).to_contain_text(said)
            page.keyboard.press("j")
        expect(page.locator("main")).to_contain_text("No case is left")
        expect(page.locator(".said")).to_contain_text("1 of 2 (50%)")
        assert problems == []
