"""A site's past, from saved replies and from the site itself."""

import json
from contextlib import closing

import pytest

from hackles.app.dumps import Dumps, sort_dumps, sorted_batches
from hackles.app.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import Slice
from hackles.streams.files.ordering import Sorter
from tests.support.clock import FakeClock
from tests.support.discourse import Discourse
from tests.support.lemmy import Lemmy
from tests.support.polling import Watcher, merged
from tests.support.records import T0, comment, post

RECORDS = [
    post(),
    comment("a", time=T0 - 9),
    comment("b", controversiality=1),
    comment("c", parent="b"),
]


@pytest.fixture(
    params=[Lemmy, lambda: Lemmy("1.0.0"), Discourse], ids=["lemmy-0.19", "lemmy-1.0", "discourse"]
)
def site(request):
    with closing(request.param()) as server:
        server.community("testing")
        server.publish(RECORDS)
        yield server


def played(dumps):
    with closing(Sorter()) as sorter:
        sort_dumps(sorter, dumps, Settings(data="data"))
        return merged(sorted_batches(sorter))


def check(batch, site, records):
    assert [event.id for event in batch.events] == list(map(site.id_of, records))
    assert {event.subreddit for event in batch.events} == {site.community("testing")}
    split = [label.id for label in batch.labels if label.controversial]
    assert (len(batch.labels), split) == (
        (len(records) - 1, [site.id_of(RECORDS[2])]) if site.has_votes else (0, [])
    )


@pytest.mark.parametrize("indent", [None, 2])
def test_saved_replies_are_read_with_their_votes(site, tmp_path, indent):
    Watcher(site, FakeClock(T0)).run()
    replies = [
        body for path, _, body in site.replies if path.endswith(("comment/list", "/posts.json"))
    ]
    (tmp_path / "saved.json").write_text(json.dumps(replies[0], indent=indent))
    check(played(Dumps(["saved.json"], site=site.community("testing"))), site, RECORDS)
    with pytest.raises(HacklesError, match="Name its site with --site"):
        played(Dumps(["saved.json"]))


def test_an_address_is_fetched_back_to_a_time(site):
    batch = played(Dumps([site.community("testing")], Slice(since=T0)))
    check(batch, site, [RECORDS[0], *RECORDS[2:]])


def test_a_file_of_something_else_is_refused(tmp_path):
    (tmp_path / "saved.json").write_text(json.dumps(comment()))
    with pytest.raises(HacklesError, match="holds no reply of Lemmy"):
        played(Dumps(["saved.json"], site="lemmy.example"))


def test_saved_votes_of_which_none_are_split_give_no_labels(tmp_path):
    with closing(Lemmy()) as lemmy:
        lemmy.publish(RECORDS[:2])
        (tmp_path / "saved.json").write_text(json.dumps(lemmy.get_comment_list({"limit": 50})))
    batch = played(Dumps(["saved.json"], site=lemmy.url))
    assert (len(batch.events), batch.labels) == (2, [])
