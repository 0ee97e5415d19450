import pytest

from hackles.agents.alerting.messages import MessageWriter
from hackles.app.platforms import community_name, describe, target_name
from hackles.cli.inputs import names_to_watch, subreddit_names
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Incident

NEWS, HELP = "https://lemmy.example/c/news", "https://forum.example/c/help/12"


@pytest.mark.parametrize(
    ("typed", "name", "display"),
    [
        ("https://old.reddit.com/r/News/", "news", "r/news"),
        ("reddit.com", "reddit.com", "r/reddit.com"),
        (" HTTPS://Lemmy.Example:443/c/News/?sort=New ", NEWS, "!news@lemmy.example"),
        ("lemmy.example/c/news", NEWS, "!news@lemmy.example"),
        ("!news@lemmy.example", NEWS, "!news@lemmy.example"),
        (f"{NEWS}@lemmy.example", NEWS, "!news@lemmy.example"),
        (f"{NEWS}%40far.example", f"{NEWS}@far.example", "!news@far.example"),
        ("http://localhost:8536/c/196", "http://localhost:8536/c/196", "!196@localhost:8536"),
        ("https://forum.example/latest", "https://forum.example", "forum.example"),
        ("https://example.org/forum/", "https://example.org/forum", "example.org/forum"),
        (f"{HELP}/l/top?period=week", HELP, "help on forum.example"),
    ],
)
def test_a_community_has_one_name_however_it_is_typed(typed, name, display):
    assert (community_name(typed), community_name(name), describe(name).display) == (
        name,
        name,
        display,
    )


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("http://lemmy.example/c/news", "write https://lemmy.example/c/news"),
        ("https://name:secret@forum.example", "must not hold a user name"),
        ("https://forum.example/t/a-topic/9", "is not a subreddit, nor"),
        ("https://lemmy.example/post/9", "is not a subreddit, nor"),
        ("https://www.reddit.com/", "not the name of a subreddit"),
        ("https://", "not an address"),
    ],
)
def test_what_is_no_community_is_refused(typed, reason):
    with pytest.raises(HacklesError, match=reason):
        community_name(typed)


@pytest.mark.parametrize(
    ("typed", "kind", "name"),
    [
        ("https://lemmy.example/post/4/7", "", "comment/c7@lemmy.example"),
        ("https://lemmy.example/post/4/7", "thread", "thread/p4@lemmy.example"),
        ("https://lemmy.example/comment/7", "thread", None),
        ("!news@lemmy.example", "", f"community/{NEWS}"),
        ("https://forum.example/t/a-topic/9/3?u=someone", "", "comment/t9.3@forum.example"),
        ("https://forum.example/t/a-topic/9/1", "", "thread/t9@forum.example"),
        (HELP, "subreddit", f"community/{HELP}"),
    ],
)
def test_an_address_names_what_to_forget(typed, kind, name):
    assert target_name(typed, kind) == name


def test_a_bare_host_is_a_forum_only_when_it_is_watched():
    typed = ["Forum.Example.org,news", "r/my.feed"]
    assert names_to_watch(typed) == ["https://forum.example.org", "news", "my.feed"]
    assert subreddit_names(typed) == ["forum.example.org", "news", "my.feed"]


@pytest.mark.parametrize(
    ("name", "thread", "comment"), [(NEWS, "thread", "comment"), (HELP, "topic", "post")]
)
def test_messages_use_the_platforms_own_words(name, thread, comment):
    writer = MessageWriter("", describe)
    angry = Incident("t9", name, 0, 0, [], "", "", 0, "t9", "angry")
    told = writer.alert(angry, 0)
    assert told.subject == f"Angry {thread} in {describe(name).display}"
    assert f"0 {comment}s since the alert" in writer.worse(angry, told, 60).text
    assert f"90 {comment}s, across several {thread}s" in writer.tone(name, 90, 0.4, 0.1, 0).text
