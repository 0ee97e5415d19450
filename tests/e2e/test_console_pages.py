"""The console's pages in a real browser."""

from functools import partial

import pytest
import requests
from playwright.sync_api import expect

from tests.support.browser import problems_on
from tests.support.console import MARKUP, NOW, live_console
from tests.support.records import CALM, comment, post, quarrel, start


@pytest.fixture
def live(tmp_path, reader):
    return partial(live_console, tmp_path, reader)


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
