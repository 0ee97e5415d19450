"""The queue in a real browser: two moderators, double presses, and a server that fails."""

import re

from playwright.sync_api import expect

from tests.support.browser import button, pause, poll

FADED = re.compile("faded")


def test_a_claim_holds_and_its_holder_sees_it_taken_over(live, visit):
    subreddit, (thread,) = live.fights()
    one, two = (visit(f"/queue?subreddit={subreddit}", who) for who in ("", "Two"))
    two.route("**/api/queue*", lambda route: None)  # so that its page stays stale
    button(one, "Claim").press("Enter")
    one.keyboard.type("Crys\n")  # a name, though each letter is a key of the queue
    expect(button(one, "Release")).to_be_focused()
    expect(one.locator(".user")).to_have_text("Crys")

    button(two, "Resolve").click()
    expect(two.locator(".notice")).to_contain_text("Not saved. Crys has acted")
    two.unroute_all(behavior="ignoreErrors")
    poll(two)
    button(two, "Take over…").click()
    button(two, "Take over").click()
    expect(button(two, "Release")).to_be_visible()
    poll(one)
    expect(one.locator(".state")).to_contain_text("Two took this over from you")
    assert live.actions(thread) == [("Crys", "claim"), ("Two", "claim")]


def test_a_double_press_acts_once_and_can_be_undone(live, visit):
    subreddit, (first, second) = live.fights(2)
    page = visit(f"/queue?subreddit={subreddit}")
    card = page.locator("li.alert").first
    button(card, "Claim").dblclick(delay=100)
    expect(button(card, "Release")).to_be_enabled()
    button(card, "False alarm").dblclick(delay=100)
    expect(card).to_have_class(FADED)
    assert live.actions(first) == [("one", "claim"), ("one", "false_alarm")]
    button(page, "Undo").click()
    expect(card).not_to_have_class(FADED)
    assert (live.actions(first), live.actions(second)) == ([("one", "claim")], [])


def test_keys_work_and_nothing_moves_until_it_is_asked_to(live, visit):
    subreddit, (first, second) = live.fights(2)
    page = visit(f"/queue?subreddit={subreddit}")
    card = page.locator(f"[data-key={second}]")
    for key in "rjj":  # before a card has the focus, R is for none
        page.keyboard.press(key)
    expect(card).to_be_focused()
    place = card.bounding_box()
    live.act(first, "resolve", "Two")
    _, (new,) = live.fights(subreddit=subreddit)
    poll(page)
    expect(page.locator(f"[data-key={first}]")).to_contain_text("Two resolved it")
    expect(button(page, "Show 1 new")).to_be_visible()
    assert card.bounding_box() == place
    page.keyboard.press("s")
    expect(card).to_have_class(FADED)
    page.keyboard.press("n")
    expect(page.locator("li.alert .title")).to_have_text([f"Title of {new}"])
    assert page.evaluate("document.activeElement !== document.body")
    assert (live.actions(first), live.actions(second)) == (
        [("Two", "resolve")],
        [("one", "snooze")],
    )


def test_an_action_whose_reply_is_lost_says_so_and_is_safe_to_try_again(live, visit):
    subreddit, (thread,) = live.fights()
    page, held = visit(f"/queue?subreddit={subreddit}"), []
    page.route("**/actions", lambda route: held.append(route), times=1)
    button(page, "Useful").click()
    expect(page.locator(".notice")).to_contain_text("Saving")
    expect(button(page, "Resolve")).to_be_disabled()
    held[0].fetch()
    held[0].abort()
    expect(page.locator(".notice")).to_contain_text("Not saved")
    pause(page)
    button(page, "Try again").click()
    expect(page.locator(".notice")).to_contain_text("Marked useful")
    assert live.actions(thread) == [("one", "useful")]


def test_a_server_that_hangs_is_not_live_and_the_page_recovers(live, visit):
    page = visit(f"/queue?subreddit={live.fights()[0]}")
    expect(page.locator("#feed")).to_have_text("Live")
    page.route("**/api/**", lambda route: None)
    poll(page)
    age = page.locator("time").first
    expect(age).not_to_have_text(age.inner_text())
    expect(page.locator("#feed")).to_have_text("Not connected")
    expect(page.locator("#problem")).to_contain_text("not answering")
    expect(page.locator("li.alert")).to_have_count(1)
    page.unroute_all(behavior="ignoreErrors")
    expect(page.locator("#feed")).to_have_text("Live")
    expect(page.locator("#problem")).to_be_empty()


def test_a_long_queue_is_paged(live, visit):
    subreddit, threads = live.fights(27)
    page = visit(f"/queue?subreddit={subreddit}")
    expect(page.locator(".list-controls")).to_contain_text("1–25 of 27")
    button(page, "Next page").click()
    expect(page.locator("li.alert .title")).to_have_text([f"Title of {t}" for t in threads[25:]])
