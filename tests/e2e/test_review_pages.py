"""The review queue and practice in a real browser."""

from functools import partial

import pytest
import requests
from playwright.sync_api import expect

from hackles.screening import thumbnails
from hackles.screening.records import FINE, HARD, VIOLATING
from tests.support.browser import problems_on
from tests.support.review import MARKUP, judge, review_console


@pytest.fixture
def handler(tmp_path, reader):
    return partial(review_console, tmp_path, reader)


def test_a_phone_reviews_by_keyboard_and_gets_no_image_before_asking(handler, browser):
    with (
        handler() as (address, _),
        browser.new_page(viewport={"width": 360, "height": 740}) as page,
    ):
        problems, asked = problems_on(page, address), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(address)
        page.get_by_role("link", name="Review").click()
        card = page.locator(".case")
        for text in (f"bad {MARKUP}", "<b>Sale</b>", "<i>sale", "Likely violating"):
            expect(card).to_contain_text(text)
        expect(page.locator(".rows li").first).to_contain_text("Hard to judge")
        expect(card.locator("img")).to_have_js_property("naturalWidth", thumbnails.BLURRED_SIDE)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not [url for url in asked if url.endswith("/image")]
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
