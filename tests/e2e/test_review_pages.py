"""Review and Practice in a real browser."""

import pytest
from playwright.sync_api import expect

from hackles.screening import thumbnails
from hackles.screening.records import FINE, HARD, VIOLATING
from tests.support.browser import PHONE, barriers, button, pause, poll
from tests.support.review import MARKUP, fill, judge


@pytest.fixture(autouse=True)
def cases(live, reader):
    live.store.client.command("TRUNCATE TABLE verdicts")
    fill(live.store, reader)


def given(live):
    cases = live.get("review", view="judged").json()["cases"]
    return {c["thread_id"]: [(v["who"], v["verdict"]) for v in c["verdicts"]] for c in cases}


def erase(live, id_):
    sql = f"ALTER TABLE cases DELETE WHERE thread_id = '{id_}' SETTINGS mutations_sync = 1"
    live.store.client.command(sql)


def test_a_phone_gets_no_image_before_asking_and_its_verdicts_stay_in_place(live, visit):
    page, asked = visit("/", device=PHONE), []
    page.on("request", lambda request: asked.append(request.url))
    page.get_by_role("link", name="Review").tap()
    card = page.locator(".case")
    for text in (f"bad {MARKUP}", "<b>Sale</b>", "<i>sale", "Model: likely violating"):
        expect(card).to_contain_text(text)
    expect(card.locator("img")).to_have_js_property("naturalWidth", thumbnails.BLURRED_SIDE)
    assert not [url for url in asked if url.endswith("/image")]
    place = button(page, "Fine").bounding_box()
    button(page, "Show the image").tap()
    button(page, "Enlarge").tap()
    expect(card.locator("img")).to_have_js_property("width", 600)
    for following in ("hard", "lost"):
        assert button(page, "Fine").bounding_box() == place
        pause(page)
        button(page, "Fine").tap()
        expect(card).to_have_attribute("data-id", following)
    assert (button(page, "Fine").bounding_box(), page.url) == (place, f"{live.address}/review/lost")
    expect(card).to_contain_text("HTTP 404")
    assert [url for url in asked if url.endswith("/image")] == [
        f"{live.address}/api/review/bad/image"
    ]


def test_a_double_press_judges_one_post_and_undoing_withdraws_the_verdict(live, visit):
    page = visit("/review")
    card = page.locator(".case")
    page.keyboard.press("v")
    page.wait_for_timeout(150)
    page.keyboard.press("v")
    expect(card).to_have_attribute("data-id", "hard")
    pause(page)
    assert given(live) == {"bad": [("one", VIOLATING)]}
    page.keyboard.press("u")
    expect(card).to_have_attribute("data-id", "bad")
    assert given(live) == {}


def test_an_erased_post_says_so_and_no_other_takes_its_verdict(live, visit):
    page = visit("/review/hard")
    erase(live, "hard")
    poll(page)
    expect(page.locator(".case")).to_contain_text("This post has been erased")
    page.keyboard.press("v")
    page.keyboard.press("j")
    expect(page.locator(".case")).to_have_attribute("data-id", "lost")
    assert given(live) == {}


def test_on_judged_each_verdict_opens_the_next_post(live, visit):
    for id_ in ("ok", "hard", "bad"):
        judge(live.address, id_, FINE, "two")
    live.push({"name": "t3_hard", "removed": True})
    page = visit("/review?view=judged")
    card = page.locator(".case")
    for id_ in ("bad", "hard", "ok"):
        expect(card).to_have_attribute("data-id", id_)
        expect(card).to_contain_text("Team: fine")
        expect(card.get_by_text("Removed")).to_have_count(int(id_ == "hard"))
        pause(page)
        page.keyboard.press("h")
    expect(card).to_have_attribute("data-id", "bad")
    assert list(given(live).values()) == 3 * [[("two", FINE), ("one", HARD)]]


def test_practice_goes_on_after_an_erasure_and_a_lost_reply(live, visit):
    for id_ in ("ok", "hard", "bad"):
        judge(live.address, id_, VIOLATING, "two")
    page = visit("/practice", "new")
    card = page.locator(".case")
    expect(card.locator(".tag")).to_have_count(0)
    erase(live, card.get_attribute("data-id"))
    page.keyboard.press("v")
    expect(card).to_contain_text("This post has been erased")
    page.keyboard.press("j")

    page.route("**/api/practice/*", lambda route: (route.fetch(), route.abort()), times=1)
    for key, said, score in (("v", "You agree", "1 of 1"), ("f", "You differ", "1 of 2 (50%)")):
        expect(button(card, "Fine")).to_be_enabled()
        pause(page)
        page.keyboard.press(key)
        expect(card).to_contain_text(said)
        expect(page.locator(".score")).to_contain_text(score)
        assert barriers(page) == []
        page.keyboard.press("j")
    expect(page.locator("main")).to_contain_text("No case is left")
