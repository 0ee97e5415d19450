import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Kind
from hackles.streams.decoding import parse_json
from hackles.streams.fields import LONGEST_TEXT
from hackles.streams.reddit.names import subreddit_name
from hackles.streams.reddit.parsing import to_event
from tests.support.records import HASH, T0, comment, post

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


def event(record, escaped=True):
    return to_event(parse_json(json.dumps(record).encode()), HASH, escaped=escaped)


@pytest.mark.parametrize(
    "spelling",
    [
        {"created_utc": str(T0)},
        {"created_utc": float(T0)},
        {"created_utc": f"{T0}.0"},
        {"edited": False, "score": None},
        {"score": 900, "controversiality": 1},
        {"id": "t1_c1", "link_id": "t1", "parent_id": "t1"},
        {"parent_id": None},
    ],
)
def test_spellings_and_hindsight_make_no_difference(spelling):
    assert event(comment() | spelling) == event(comment())


def test_posts_and_replies():
    assert (event(post()).kind, event(post()).thread_id) == (Kind.POST, "t1")
    assert event(comment(parent="abc")).parent_id == "abc"
    assert event(comment(parent_id=int("dg3fwda", 36))).parent_id == "dg3fwda"


@given(st.lists(st.sampled_from([*"<>&; ag", "&gt;", "&amp;", "&lt;"])).map("".join))
def test_a_dump_and_the_api_give_the_same_text(typed):
    assert event(comment(body=html.escape(typed, quote=False))).text == typed
    assert event(comment(body=typed), escaped=False).text == typed


def test_a_dump_that_is_not_escaped_is_left_alone():
    assert event(comment(body="> type &amp; for &")).text == "> type &amp; for &"


def test_authors_are_told_apart_only_within_a_thread():
    def author(id, thread, name):
        return event(comment(id, thread, author=name)).author

    assert author("a", "t1", "synthetic_x") == author("b", "t1", "synthetic_x")
    assert author("a", "t1", "synthetic_x") != author("b", "t2", "synthetic_x")
    for nobody in ("[deleted]", None, ""):
        assert author("a", "t1", nobody) != author("b", "t1", nobody)


def test_roles_are_noted_before_the_name_goes():
    names = "AutoModerator", "synthetic_bot", "SyntheticBot", "testing-ModTeam", "synthetic_robot"
    assert [event(comment(author=name)).bot for name in names] == [True] * 4 + [False]
    assert event(comment(distinguished="moderator")).moderator
    assert event(comment(is_submitter=True)).poster


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"id": None}, "`id` is missing"),
        ({"id": "a/../b"}, "`id` is not a Reddit id"),
        ({"link_id": None}, "`link_id` is missing"),
        ({"body": 7}, "`body` is not text"),
        ({"body": "a" * (LONGEST_TEXT + 1)}, "longer than"),
        ({"subreddit": "a b"}, "`subreddit`"),
        ({"created_utc": 0}, "before Reddit"),
        ({"created_utc": T0 * 1000}, "in the future"),
        ({"created_utc": "yesterday"}, "not a number"),
        ({"created_utc": float("nan")}, "not a number"),
        ({"parent_id": "t1_c1"}, "own parent"),
    ],
)
def test_a_bad_record_says_why(change, reason):
    with pytest.raises(BadRecordError, match=reason):
        event(comment() | change)


@given(st.dictionaries(st.sampled_from([*comment(), *post(), "distinguished", "selftext"]), JSON))
def test_any_fields_give_a_storable_event_or_a_reason(changes):
    for record in (comment(), post()):
        try:
            text = event(record | changes).text
        except BadRecordError as error:
            text = str(error)
        assert text.encode().decode() == text


@given(st.binary() | st.sampled_from([b"[" * 10**5, b'{"a":' * 10**5, b"1" * 10**5]))
def test_any_bytes_give_json_or_a_reason(line):
    try:
        result = parse_json(line)
    except BadRecordError as error:
        result = str(error)
    assert isinstance(result, dict | list | str | int | float | None)


@pytest.mark.parametrize(
    "typed", ["News", "r/News", "/r/news/", " news ", "https://old.reddit.com/r/News/new?x=1"]
)
def test_ways_to_name_a_subreddit(typed):
    assert subreddit_name(typed) == "news"


@pytest.mark.parametrize("typed", ["", "a b", "..", "r/", "../api/me"])
def test_what_names_no_subreddit(typed):
    with pytest.raises(BadRecordError):
        subreddit_name(typed)
