"""Messages on their way out: real apprise, PRAW and HTTP, against loopback stand-ins."""

import hmac
import re
from contextlib import closing
from datetime import datetime

import pytest
import requests
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from hypothesis import given
from hypothesis import strategies as st

from hackles.agents.alerting import notifier as notifier_module
from hackles.agents.alerting import routes
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.notifier import Notifier
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.titles import defused
from hackles.app.alerts import Routing
from hackles.app.platforms import describe
from hackles.app.settings import Settings, load_settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Action, Incident, Scope
from tests.support.chat import SECRET
from tests.support.records import T0
from tests.support.waiting import eventually

TITLE = "@everyone <!channel> <@123> [click](https://a.example) **bold** u/someone " + "😀" * 300
LINK = "https://www.reddit.com/r/testing/comments/t1/_/c1/?context=3"
INCIDENT = Incident("t1", "testing", T0, 4.0, ["It is angry"], "c1", LINK, 9, "t1", "angry")
INCIDENT.title = TITLE
WRITER = MessageWriter("http://127.0.0.1:8470", describe)
LIVE_MARKUP = re.compile(r"@|<|\]\(|\*|://a|\bu/")


@given(st.text() | st.text("@<>[]()*_~`|\\#&:/.u \n\u202eeveryonehr"))
def test_a_title_can_neither_ping_nor_format_nor_link(title):
    assert not re.search(r"[@<>\[\]*_~`|\\#&\n\u202e]|://|\bu/|\w\.[a-z]{2}", defused(title))
    assert len(defused(title)) <= 140


def test_a_digest_of_many_fits_the_smallest_limit():
    digest = WRITER.digest([INCIDENT] * 40, datetime(2026, 1, 1), T0)
    assert len((digest.subject + digest.text).encode("utf-16-le")) / 2 < 1950
    assert digest.text.count(LINK) + int(re.search(r"And (\d+) more", digest.text)[1]) == 40


def test_every_route_gets_a_safe_message_with_both_links(chat, reddit, monkeypatch):
    def to_the_stand_in(url, post=requests.post, **content):
        return post(re.sub(r"https?://[^/]*", chat.url, url), **content)

    monkeypatch.setattr(requests, "post", to_the_stand_in)
    monkeypatch.setattr(NotifyDiscord, "notify_url", f"{chat.url}/discord")
    monkeypatch.setattr(NotifySlack, "webhook_url", f"{chat.url}/slack")
    for name, value in (reddit.settings | chat.settings).items():
        monkeypatch.setenv(name, value)
    addresses = [
        f"https://ptb.discord.com/api/v10/webhooks/{'1' * 18}/{'a' * 68}?thread_id=7",
        f"https://hooks.slack.com/services/T{'0' * 8}/B{'0' * 8}/{'a' * 24}",
        f"discord://{'1' * 18}/{'a' * 68}",
    ]
    settings = load_settings(notify=addresses, modmail=True, reddit_password="password")
    for route in Routing(settings).of("testing"):
        route.send(WRITER.alert(INCIDENT, T0))
    discord, slack, by_apprise, hook = chat.accepted
    assert discord.path.endswith("?thread_id=7&wait=true")
    assert discord.json["allowed_mentions"] == {"parse": []}
    (modmail,) = reddit.modmail
    assert (modmail["to"], len(modmail["subject"]) <= 100) == ("#testing", True)
    texts = [discord.json["content"], slack.json["text"], by_apprise.json["content"]]
    for text in (*texts, hook.json["text"], modmail["text"]):
        assert not LIVE_MARKUP.search(text)
        assert all(part in text for part in ("everyone", LINK, "8470/thread/t1", "It is angry")), (
            text
        )
        assert len(text.encode("utf-16-le")) / 2 < 1900
    signed = hook.headers["X-Hackles-Timestamp"].encode() + b"." + hook.body
    assert (
        hook.headers["X-Hackles-Signature"]
        == "sha256=" + hmac.new(SECRET.encode(), signed, "sha256").hexdigest()
    )
    assert hook.headers["X-Hackles-Id"] == hook.json["id"] == "alert-t1"


@pytest.mark.parametrize(
    ("typed", "discord", "slack"),
    [
        (123456789012345678, "<@&123456789012345678> ", ""),
        (" <@&123456789012345678>", "<@&123456789012345678> ", ""),
        ("<!subteam^S0123ABCD|mods>", "", "<!subteam^S0123ABCD> "),
    ],
)
def test_only_the_teams_role_is_pinged_and_not_by_a_digest(monkeypatch, typed, discord, slack):
    sent = []
    monkeypatch.setattr(routes, "_post", lambda url, json, **_: sent.append(json))
    addresses = [
        f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 68}",
        f"https://hooks.slack.com/services/T{'0' * 8}/B{'0' * 8}/{'a' * 24}",
    ]
    for message in WRITER.alert(INCIDENT, T0), WRITER.digest([INCIDENT], datetime(2026, 1, 1), T0):
        for route in Routing(load_settings(notify=addresses, mention=typed)).of("testing"):
            route.send(message)
    texts = [body.get("content") or body["text"] for body in sent]
    assert ["".join(re.findall("<.*?> ", text)) for text in texts] == [discord, slack, "", ""]
    assert sent[0]["allowed_mentions"].get("roles", []) == re.findall(r"\d+", discord)


def test_routes_go_by_subreddit_and_shadow_mode_has_none():
    own = {"News": {"notify": "json://127.0.0.1/news"}, "r/Quiet": {"shadow": True}}
    routing = Routing(Settings(notify=["json://127.0.0.1/all"], subreddits=own))
    (news,), (others,) = routing.names("NEWS"), routing.names("other")
    assert (news != others, routing.names("quiet")) == (True, [])
    assert (routing.find("", news).name, routing.find("quiet", others)) == (news, None)
    with pytest.raises(HacklesError, match="Address 1 in `notify`") as error:
        Routing(Settings(notify=["nosuchservice://hunter2"]))
    assert "hunter2" not in str(error.value)


@pytest.fixture
def outbox(new_store, chat, monkeypatch):
    monkeypatch.setattr(notifier_module, "LONGEST_WAIT", 0)
    store, slow = Incidents(new_store().client), chat.url.replace("http", "json") + "/slow"
    routing = Routing(Settings(notify=[slow], webhook=f"{chat.url}/hook", webhook_secret=SECRET))
    message = WRITER.alert(INCIDENT, T0)
    message.routes = routing.names("testing")
    store.add_messages([message, message])
    with closing(Notifier(store, routing.find, Scope(["testing"]))) as notifier:
        yield store, notifier


def test_a_refused_message_is_kept_and_a_slow_route_holds_up_no_other(outbox, chat):
    _, notifier = outbox
    chat.status = 429
    eventually(lambda: notifier.run() and len(chat.refused) >= 2)
    chat.status = 200
    eventually(lambda: notifier.run() and chat.accepted)
    assert [posted.path for posted in chat.accepted] == ["/hook"]
    chat.unblocked.set()
    assert notifier.flush() == 0
    assert [posted.path for posted in chat.accepted] == ["/hook", "/slow"]


def test_a_message_that_waited_is_dropped_once_its_thread_is_locked(outbox, chat):
    store, notifier = outbox
    store.add_actions([Action("t1", "testing", 1, "Reddit", "locked")])
    assert (notifier.flush(), chat.accepted) == (0, [])
