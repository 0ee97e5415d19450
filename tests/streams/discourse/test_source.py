"""What is particular to Discourse."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hackles.models.text.markdown import own_words
from hackles.schemas.events import Label
from hackles.streams.discourse.markup import from_cooked, from_raw
from hackles.streams.discourse.parsing import DiscourseParser
from hackles.streams.source import OutageError, UnavailableError
from tests.support.clock import FakeClock
from tests.support.discourse import Discourse
from tests.support.polling import Watcher, merged, source_for
from tests.support.records import HASH, T0, comment, post
from tests.support.sites import iso

QUOTE = '[quote="synthetic_user, post:3, topic:9, full:true"]\nYou fool\n\nand liar\n[/quote]'


@pytest.fixture
def forum():
    with closing(Discourse()) as server:
        server.publish([post(), comment()])
        yield server


def read(**changes):
    record = {"id": 5, "topic_id": 9, "post_number": 6, "created_at": iso(T0), "raw": "Words."}
    parser = DiscourseParser("https://forum.example", HASH, FakeClock(T0))
    return parser.read([record | changes], lambda category: "https://forum.example").batch


@pytest.mark.parametrize(
    "raw",
    [
        f"{QUOTE}\nPlease stop.",
        f"Please stop. {QUOTE}",
        f"[quote]{QUOTE} idiot[/quote]Please stop.",
    ],
)
def test_a_quotation_is_not_the_authors_and_names_nobody(raw):
    (event,) = read(raw=raw).events
    assert (own_words(event.text), "synthetic_user" in event.text) == ("Please stop.", False)
    assert event.parent_id == "t9.3@forum.example"


def test_a_quotation_that_is_never_closed_hides_nothing():
    assert own_words(from_raw("[quote]You fool")) == "You fool"


def test_html_gives_the_same_text_as_its_source():
    cooked = (
        '<aside class="quote"><div class="title">synthetic_user:</div><blockquote><p>You fool</p>'
        "</blockquote></aside><p>Stop &amp; <b>think</b>.</p>"
    )
    assert from_cooked(cooked) == from_raw("[quote=x]You fool[/quote]Stop & think.")
    assert from_cooked(f"<blockquote>{cooked}</blockquote>") == "> You fool\n\n> Stop & think."


@given(st.lists(st.sampled_from(["[quote]", "[/quote]", '[quote="name, post:2"]', "word", "\n"])))
def test_any_nesting_keeps_every_word_and_no_name(pieces):
    text = from_raw("".join(pieces))
    assert (text.count("word"), "name" in text) == (pieces.count("word"), False)


@pytest.mark.parametrize(
    ("changes", "states", "updates"),
    [
        ({"hidden": True}, ["removed"], ["removed"]),
        ({"deleted_at": iso(T0)}, ["removed"], ["removed"]),
        ({"user_deleted": True}, ["deleted"], ["deleted"]),
        ({"post_type": 4}, [], []),
        ({"post_type": 3, "action_code": "closed.enabled"}, [], ["locked"]),
    ],
)
def test_what_only_staff_can_see_is_not_kept(changes, states, updates):
    batch = read(**changes)
    assert [(event.state, event.text) for event in batch.events] == [(s, "") for s in states]
    assert [one.what for one in batch.updates] == updates


def test_a_post_goes_to_the_narrowest_category_that_is_watched(forum):
    forum.parents = {"below": "testing", "own": "testing"}
    for name in ("below", "own", "elsewhere"):
        forum.community(name)
        forum.publish([post(name, subreddit=name, title=name)])
    events = Watcher(forum, FakeClock(T0), ["testing", "own"]).run().events
    places = {event.text: event.subreddit for event in events if event.id == event.thread_id}
    assert places == dict.fromkeys(["A question", "below"], forum.community("testing")) | {
        "own": forum.community("own")
    }


def test_a_private_forum_needs_its_key(forum):
    forum.key, name = "0123abcd", forum.community("testing")
    with pytest.raises(UnavailableError, match="api_key"):
        source_for(forum, FakeClock(T0)).check(name)
    source = source_for(forum, FakeClock(T0), sites={forum.url: {"api_key": forum.key}})
    assert source.check(name) == "can be read (Discourse)"


@pytest.mark.parametrize(("age", "updates"), [(30, []), (600, ["removed", "deleted"])])
def test_a_missing_post_is_gone_unless_a_cache_may_lack_it(forum, age, updates):
    forum.comments[0]["removed"] = True
    asked = label_of(forum, forum.comments[0])
    found = merged(source_for(forum, FakeClock(T0 + age)).reread([asked]))
    assert [one.what for one in found.updates if one.id == asked.id] == updates


def label_of(forum, record):
    thread = forum.id_of(forum.posts["t1"])
    return Label(forum.id_of(record), thread, forum.community("testing"), T0, 0, None)


def test_a_topic_too_long_to_list_its_posts_has_lost_none(forum):
    _, reply = forum.answer("/t/1.json", {}, {"Api-Key": None})
    reply["post_stream"] = {"posts": reply["post_stream"]["posts"][:1], "isMegaTopic": True}
    forum.faults, asked = [(200, reply, {})], label_of(forum, forum.comments[0])
    found = merged(source_for(forum, FakeClock(T0 + 600)).reread([asked]))
    assert [one.what for one in found.updates] == ["up", "unlocked"]


def test_a_forbidden_topic_keeps_no_other_from_being_read(forum):
    source, asked = source_for(forum, FakeClock(T0)), label_of(forum, forum.comments[0])
    other = Label(f"t9.2@{forum.host}", f"t9@{forum.host}", asked.subreddit, T0, 0, None)
    forum.faults = [403]
    assert merged(source.reread([other, asked])).events[-1].id == asked.id
    forum.faults, threads = [403], {one.thread_id: one.subreddit for one in (other, asked)}
    assert [event.id for event in merged(source.posts(threads)).events] == [asked.thread_id]


def test_a_page_of_posts_that_we_may_not_see_is_not_the_end(forum):
    newest = forum.latest(forum.comments[0]) | {"id": 70}
    forum.community = lambda _: forum.url
    forum.faults = [(200, {"latest_posts": page}, {}) for page in ([newest], [])]
    pages = list(source_for(forum, FakeClock(T0)).newest([forum.url]))
    assert [len(page.batch.events) for page in pages] == [1, 2, 0]


def test_an_odd_list_of_categories_is_an_outage(forum):
    forum.faults = [(200, {"latest_posts": []}, {}), (200, {"categories": ["odd"]}, {})]
    with pytest.raises(OutageError, match="cannot be read"):
        source_for(forum, FakeClock(T0)).check(forum.community("testing"))
