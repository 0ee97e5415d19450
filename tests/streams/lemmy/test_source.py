"""What is particular to Lemmy."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hackles.app.platforms import community_name, describe
from hackles.schemas.events import Kind
from hackles.streams.lemmy.parsing import LemmyParser
from hackles.streams.source import OutageError
from tests.support.clock import FakeClock
from tests.support.lemmy import Lemmy
from tests.support.polling import Watcher, merged, source_for
from tests.support.records import HASH, T0, comment, post
from tests.support.sites import iso

SITE = "https://lemmy.example"
PARSER = LemmyParser(SITE, HASH, FakeClock(T0))


@pytest.fixture(params=["0.19.20", "1.0.0-beta.1"])
def lemmy(request):
    with closing(Lemmy(request.param)) as server:
        server.publish([post(time=T0 - 900)])
        yield server


def view(counts=None, post=None, **changes):
    item = {"id": 7, "creator_id": 2, "published": iso(T0)}
    return {
        "comment": item | {"path": "0.3.7", "content": "Words."} | changes,
        "post": item | {"name": "A title"} | (post or {}),
        "community": {
            "id": 1,
            "name": "News",
            "local": False,
            "actor_id": "https://far.example/c/News",
        },
        "counts": counts,
    }


def test_a_comment_and_its_post_keep_apart_though_their_numbers_are_one():
    (batch, (outline,)), name = PARSER.read([view()]), f"{SITE}/c/news@far.example"
    (event,) = batch.events
    assert (event.id, event.parent_id) == ("c7@lemmy.example", "c3@lemmy.example")
    assert (outline.id, event.subreddit, event.poster) == ("p7@lemmy.example", name, True)


def test_piefeds_names_for_the_fields_are_read_too():
    item = {"id": 7, "user_id": 2, "published": iso(T0), "body": "Words."}
    changes = {
        "comment": item | {"path": "0.7"},
        "post": item | {"title": "A title", "sticky": True},
    }
    batch, (outline,) = PARSER.read([view() | changes | {"creator": {"bot": True}}])
    assert [(event.text, event.bot, event.poster) for event in batch.events] == [
        ("Words.", True, True)
    ]
    assert (outline.text, outline.stickied) == ("A title", True)


@pytest.mark.parametrize("flag", ["deleted", "removed"])
def test_a_text_that_an_admin_is_still_sent_is_not_kept(flag):
    (event,) = PARSER.read([view(**{flag: True})]).batch.events
    assert (event.text, event.state) == ("", flag)


@pytest.mark.parametrize(
    ("up", "down", "split"),
    [(3, 3, False), (4, 3, True), (4, 6, True), (7, 3, False), (0, 0, False)],
)
def test_votes_split_by_reddits_rule(up, down, split):
    updates = PARSER.read([view({"upvotes": up, "downvotes": down})]).batch.updates
    assert updates[-1].what == ("controversial" if split else "uncontroversial")


@pytest.mark.parametrize(
    ("links", "image"),
    [
        ({"url": f"{SITE}/pictrs/image/a.png"}, f"{SITE}/pictrs/image/a.png"),
        ({"url": "https://far.example/a.jpg", "thumbnail_url": f"{SITE}/b.jpg"}, f"{SITE}/b.jpg"),
        ({"url": "https://far.example/article", "thumbnail_url": f"{SITE}/b.jpg"}, ""),
    ],
)
def test_an_image_is_taken_from_the_polled_server_if_it_has_a_copy(links, image):
    assert PARSER.read([view(post=links)]).outlines[0].image == image


@given(
    st.sampled_from(["id", "path", "content", "published", "updated", "deleted"]),
    st.none() | st.text() | st.integers(),
)
def test_any_value_gives_a_comment_or_a_dead_letter(field, value):
    batch = PARSER.read([view(**{field: value})]).batch
    assert len(batch.events) + len(batch.dead_letters) == 1


def test_a_comment_that_federates_late_is_found_behind_the_first_page(lemmy):
    lemmy.publish([comment(f"c{n}", time=T0 - 100 + n) for n in range(70)])
    watcher = Watcher(lemmy, FakeClock(T0))
    watcher.run(20)
    lemmy.publish([late := comment("late", time=T0 - 600)])
    assert [(e.id, e.backfilled_at) for e in watcher.run(70).events] == [(lemmy.id_of(late), 0)]


def test_a_community_that_goes_private_is_noticed(lemmy):
    watcher = Watcher(lemmy, FakeClock(T0))
    watcher.run()
    lemmy.group = lambda name: {"id": 1, "name": name, "visibility": "private"}
    assert "is private" in watcher.run(620).statuses[-1].problem


def test_a_post_is_seen_before_anybody_comments(lemmy):
    assert [event.kind for event in Watcher(lemmy, FakeClock(T0)).run().events] == [Kind.POST]


@pytest.mark.parametrize("fate", ["removed", "deleted"])
def test_a_post_that_is_gone_was_removed_only_if_the_mod_log_says_so(lemmy, fate):
    lemmy.posts["t1"][fate] = True
    threads = {lemmy.id_of(lemmy.posts["t1"]): lemmy.community("testing")}
    found = merged(source_for(lemmy, FakeClock(T0)).posts(threads))
    assert [one.what for one in found.updates] == [fate]


def test_the_mod_log_gives_locks_and_removals_with_their_times(lemmy):
    lemmy.publish([removed := comment(time=T0 - 50, removed=True)])
    lemmy.posts["t1"]["locked"] = True
    found = merged(source_for(lemmy, FakeClock(T0)).mod_log(lemmy.community("testing")))
    assert [(one.id, one.what, one.at) for one in found.updates] == [
        (lemmy.id_of(lemmy.posts["t1"]), "locked", T0 - 899),
        (lemmy.id_of(removed), "removed", T0 - 49),
    ]


@pytest.mark.parametrize("downvotes", [True, False])
def test_it_knows_whether_an_admin_has_turned_downvotes_off(lemmy, downvotes):
    lemmy.downvotes = downvotes
    assert source_for(lemmy, FakeClock(T0)).has_downvotes() == downvotes


def test_a_failure_of_its_database_is_no_deletion(lemmy):
    source, name = source_for(lemmy, FakeClock(T0)), lemmy.community("testing")
    source.check(name)
    lemmy.faults = [(400, {"error": "unknown", "message": "Timeout"}, {})]
    with pytest.raises(OutageError, match="HTTP 400"):
        list(source.posts({lemmy.id_of(lemmy.posts["t1"]): name}))


def test_a_closed_community_keeps_no_others_post_from_being_read(lemmy):
    lemmy.private.add("closed")
    threads = dict.fromkeys([f"p8@{lemmy.host}", f"p9@{lemmy.host}"], lemmy.community("closed"))
    threads[id_ := lemmy.id_of(lemmy.posts["t1"])] = lemmy.community("testing")
    found = merged(source_for(lemmy, FakeClock(T0)).posts(threads))
    assert [event.id for event in found.events] == [id_]
    assert {one.id for one in found.updates} == {id_}


def test_a_community_in_a_saved_reply_gets_the_name_that_a_user_would_type():
    (event,) = PARSER.read([view() | {"community": {"id": 1, "name": "новости"}}]).batch.events
    assert event.subreddit == community_name(f"{SITE}/c/новости")
    assert describe(event.subreddit).display == "!новости@lemmy.example"
    odd = {"id": 1, "name": "news", "local": False, "actor_id": "https://<b> x/c/news"}
    batch = PARSER.read([view() | {"community": odd}]).batch
    assert (batch.events, len(batch.dead_letters)) == ([], 1)
