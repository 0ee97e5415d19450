"""Two moderators at once: claims, stale pages, repeats and undoing."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.console import ago
from tests.support.hostility import fight


def threshold(live, subreddit):
    places = live.get("overview").json()["subreddits"]
    return next(one["fight_threshold"] for one in places if one["name"] == subreddit)


def test_a_claim_holds_until_it_is_taken_over(live):
    _, (thread,) = live.fights()
    assert live.act(thread, "claim", "Ünal").ok
    refused = [live.act(thread, action, "two").status_code for action in ("claim", "release")]
    assert refused == [409, 409]
    taken = live.act(thread, "take_over", "two").json()
    assert taken["handling"]["claimed_by"] == "two"
    assert live.act(thread, "release", "Ünal").status_code == 409
    assert live.act(thread, "undo", "TWO").json()["handling"]["claimed_by"] == "Ünal"
    assert live.act(thread, "release", "ünal").json()["handling"]["claimed_by"] == ""
    assert live.actions(thread) == [("Ünal", "claim"), ("Ünal", "release")]


def test_of_many_claims_at_once_one_wins(live):
    _, (thread,) = live.fights()
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda who: live.act(thread, "claim", who), "abcdef")
    assert sorted(reply.status_code for reply in replies) == [200] + 5 * [409]


def test_a_stale_page_is_refused_and_a_repeat_acts_once(live):
    subreddit, (thread,) = live.fights()
    seen = live.get(f"threads/{thread}").json()["version"]
    first, again = (live.act(thread, "useful", seen=seen).json() for _ in range(2))
    assert first == again
    stale = live.act(thread, "resolve", "two", seen=seen)
    assert (stale.status_code, "one has acted" in stale.text) == (409, True)
    assert live.act(thread, "undo", "two").status_code == 409
    resolved = live.act(thread, "resolve", seen=first["version"]).json()
    for _ in range(2):
        assert live.act(thread, "undo", seen=resolved["version"]).json() == first

    live.see(fight(thread, ago(5), name="g", people="xy", subreddit=subreddit))
    unseen = live.act(thread, "resolve", seen=first["version"])
    assert (unseen.status_code, "new alert" in unseen.text) == (409, True)
    assert live.actions(thread) == [("one", "useful")]


def test_taking_back_a_false_alarm_lowers_the_threshold_again(live):
    subreddit, (thread,) = live.fights()
    usual = threshold(live, subreddit)
    for way_back in ("undo", "reopen"):
        live.act(thread, "false_alarm")
        assert threshold(live, subreddit) > usual
        after = live.act(thread, way_back).json()
        assert (after["handling"]["verdict"], after["silenced"]) == ("", False)
        assert threshold(live, subreddit) == usual


def test_closed_alerts_hide_no_open_one_and_each_list_gives_its_true_count(live):
    subreddit, threads = live.fights(5)
    for thread in threads[:3]:
        live.act(thread, "resolve")

    def page(path, **query):
        reply = live.get(path, subreddit=subreddit, limit=2, **query)
        return [one["thread_id"] for one in reply.json()], int(reply.headers["X-Total-Count"])

    assert page("queue", state="open") == (threads[3:], 2)
    assert page("queue", state="closed", offset=2) == ([threads[2]], 3)
    assert page("queue") == (threads[:2], 5)
    assert page("threads", offset=6) == ([], 5)
    assert sorted(id_ for n in (0, 2, 4) for id_ in page("threads", offset=n)[0]) == sorted(threads)
