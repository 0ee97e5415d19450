"""The console's pages in a real browser: their layout, a thread's page, the filters and Tone."""

import pytest
import requests
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, barriers, button, poll
from tests.support.console import MARKUP, ago
from tests.support.hostility import POLITE, fight
from tests.support.records import comment, post, start
from tests.support.review import fill

MARKDOWN = "> quoted\n\n**bold** [here](https://example.org/a_(b)) [no](javascript:x) <i>x</i>"


@pytest.fixture(scope="module", autouse=True)
def buried_fight(live, reader):
    """Thread `long` has a fight in the middle of 120 calm comments."""
    calm = [comment(f"calm{n}", "long", ago(500 - 3 * n), POLITE) for n in range(120)]
    start = comment("start", "long", ago(320), MARKDOWN, author="a")
    own = post("long", ago(600), selftext="The post's *own* text")
    live.see([own, *calm, start, *fight("long", ago(100), parent="start", people="ba")])
    fill(live.store, reader)


@pytest.mark.parametrize(("device", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_each_page_fits_is_accessible_and_shows_text_as_text(live, visit, device, scheme):
    page = visit("/", device=device, color_scheme=scheme)
    for path in ("/", "/queue", "/thread/t1", "/thread/long", "/tone", "/health", "/review"):
        page.goto(live.address + path)
        page.wait_for_selector("html[data-ready]")
        page.evaluate("scrollTo(0, 0)")
        assert (path, barriers(page)) == (path, [])
        assert page.locator("main img[onerror], main script").count() == 0
        if path in ("/", "/queue", "/thread/t1"):
            expect(page.locator("main")).to_contain_text(MARKUP)
        elif path in ("/tone", "/health"):
            expect(page.locator("rect.gap").first).to_be_attached()


def test_a_phone_opens_on_the_first_attack_and_steps_through_the_fight(visit):
    page = visit("/thread/long", device=PHONE)
    box = page.locator("#comment-longf0 .body").bounding_box()
    toolbar, bottom = (page.locator(bar).bounding_box() for bar in (".toolbar", "nav"))
    assert toolbar["y"] + toolbar["height"] < box["y"] < bottom["y"] - box["height"]
    expect(page.locator(".marked")).to_have_count(4)
    button(page, "Next marked comment").tap()
    expect(page.locator("#comment-longf1")).to_be_focused()
    expect(page.locator(".position")).to_have_text("Fight 2 of 4")

    page.locator("#comment-longf1 .person").tap()
    expect(page.locator(".position")).to_contain_text("2 of 3")
    expect(page.locator("#comment-calm0")).to_have_count(0)
    page.locator(".fold button").first.tap()
    expect(page.locator("#comment-calm0")).to_be_focused()

    body = page.locator("#comment-start .body")
    expect(body.locator("blockquote, strong")).to_have_text(["quoted", "bold"])
    expect(body.locator("a")).to_have_attribute("href", "https://example.org/a_(b)")
    expect(body).to_contain_text("here (example.org) [no](javascript:x) <i>x</i>")
    expect(page.locator("main")).to_contain_text("The post's own text")


def test_comments_load_at_once_when_the_thread_is_the_last_to_answer(live, visit):
    _, (thread,) = live.fights()
    page, held = visit("/"), []
    page.route(f"**/api/threads/{thread}", lambda route: held.append(route), times=1)
    with page.expect_response("**/api/overview"):
        page.goto(f"{live.address}/thread/{thread}")
    page.wait_for_timeout(300)
    page.route("**/api/overview", lambda route: None)  # so that no later poll can start them
    held[0].continue_()
    expect(page.locator(f"#comment-{thread}f0")).to_be_visible()


def test_an_open_thread_outlasts_failed_requests_and_learns_what_changed(live, visit):
    subreddit, (thread,) = live.fights()
    page = visit("/")
    for failing in (f"**/api/threads/{thread}", "**/comments", "**/comments/*"):
        page.route(failing, lambda route: route.abort(), times=1)
    page.goto(f"{live.address}/thread/{thread}")
    first, second = (page.locator(f"#comment-{thread}f{n}") for n in range(2))
    button(first, "Details").click()
    expect(first).to_contain_text("Before it")

    live.push(
        {"name": f"t1_{thread}f0", "removed": True}, {"name": f"t1_{thread}f1", "deleted": True}
    )
    live.erase()
    edit = {"body": "Sorry.", "edited": ago(0)}
    live.push(fight(thread, ago(30), subreddit=subreddit)[2] | edit)
    live.see([comment("latest", thread, ago(0), POLITE, subreddit=subreddit)])
    poll(page)
    expect(first).to_contain_text("Removed")
    expect(second.locator(".body")).to_have_text("Text erased")
    expect(page.locator(f"#comment-{thread}f2")).to_contain_text("EditedDetailsSorry.")
    live.push({"action": "approvecomment", "target_fullname": f"t1_{thread}f0"})
    poll(page)
    expect(first).not_to_contain_text("Removed")
    expect(page.locator("#comment-latest")).to_have_count(0)
    button(page, "1 new").click()
    expect(page.locator("#comment-latest")).to_be_focused()


def test_filters_last_do_not_reload_and_say_when_they_are_unknown(visit):
    page = visit("/?subreddit=nowhere&hours=many")
    expect(page.locator(".callout")).to_contain_text(["hours=many is unknown", "“nowhere”"])
    page.evaluate("window.unreloaded = true")
    page.get_by_label("Community").select_option("testing")
    page.get_by_label("Time span").press("ArrowDown")
    expect(page.get_by_label("Time span")).to_be_focused()
    assert page.evaluate("window.unreloaded")
    page.get_by_role("link", name="Queue").click()
    page.get_by_role("link", name="Health").click()
    expect(page.get_by_label("Community")).to_have_value("testing")
    expect(page.get_by_label("Time span")).to_have_value("24")


def test_tone_names_its_zone_and_a_tap_shows_a_value_and_its_threads(visit):
    page = visit("/tone?hours=168&subreddit=testing", device=PHONE, timezone_id="Asia/Tokyo")
    expect(page.locator(".heading")).to_contain_text("Asia/Tokyo")
    expect(page.get_by_role("heading", name="Anger in each 3 h")).to_be_visible()
    page.get_by_role("slider", name="Anger over time").tap()
    expect(page.locator(".readout").first).to_contain_text("comments")
    expect(page.locator("#peak .title").first).to_have_text(MARKUP)
    with page.expect_download() as saved:
        page.get_by_role("link", name="Communities as CSV").click()
    assert "r/testing" in saved.value.path().read_text()
    page.get_by_label("From", exact=True).fill("2020-02-03")
    expect(page.locator(".heading")).to_contain_text("2020")
    expect(page.locator("main")).to_contain_text("No comments")


def test_the_demo_serves_the_console_until_it_is_stopped():
    with start("demo", "--serve") as process:
        try:
            line = next(line for line in process.stderr if b"console is at" in line)
            assert requests.get(f"{line.split()[-1].decode()}/api/queue").json()
        finally:
            process.terminate()
        process.communicate(timeout=60)
    assert process.returncode == 0
