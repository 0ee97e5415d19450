from contextlib import closing

import pytest

from hackles.schemas.errors import HacklesError
from hackles.streams import http
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.source import OutageError, UnavailableError
from tests.support.clock import FakeClock
from tests.support.discourse import Discourse
from tests.support.lemmy import Lemmy
from tests.support.polling import source_for
from tests.support.records import T0


@pytest.fixture
def forum():
    with closing(Discourse()) as server:
        yield server


def client(site):
    clock = FakeClock(T0)
    return http.JsonClient(site.url, RateLimiter(60, clock), clock)


def test_a_redirect_is_followed_only_within_the_site(forum):
    forum.faults = [(301, "", {"Location": "/posts.json"})]
    assert client(forum).get("/old.json") == {"latest_posts": []}
    with closing(Discourse()) as other:
        forum.faults = [(302, "", {"Location": f"{other.url}/posts.json"})]
        with pytest.raises(UnavailableError, match="redirects to another site"):
            client(forum).get("/posts.json")
        assert other.requests == []


def test_a_huge_reply_is_not_read(forum, monkeypatch):
    monkeypatch.setattr(http, "LARGEST_REPLY", 2**20)
    forum.faults = [(200, {"padding": "x" * 2**20}, {})]
    with pytest.raises(OutageError, match="over 1 MiB"):
        client(forum).get("/posts.json")


def test_an_address_of_the_wrong_shape_is_explained(forum):
    forum.community = lambda name: f"{forum.url}/c/{name}"
    with pytest.raises(UnavailableError, match="ends in a number"):
        source_for(forum, FakeClock(T0)).check(forum.community("testing"))
    with closing(Lemmy()) as lemmy:
        lemmy.community = lambda name: lemmy.url
        with pytest.raises(UnavailableError, match="name one of its communities"):
            source_for(lemmy, FakeClock(T0)).check(lemmy.url)


def test_no_login_from_netrc_is_sent(forum, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    forum.answer = lambda path, query, headers: (200, {"login": headers["Authorization"]})
    assert client(forum).get("/posts.json") == {"login": None}


def test_a_category_without_its_number_is_not_silently_left_out(forum):
    forum.community = lambda path: forum.url + path
    with pytest.raises(HacklesError, match="cannot be on one site"):
        source_for(forum, FakeClock(T0), ["", "/c/help"])
