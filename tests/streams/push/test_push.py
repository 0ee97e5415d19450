"""The push source: its parser, its endpoint, and `watch` behind it."""

import gzip
import socket
import threading
import time
from contextlib import contextmanager

import jsonschema
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import encode

from hackles.agents.learning.job import LearningJob
from hackles.app.models import load_versions
from hackles.app.score_service import text_scorer
from hackles.app.settings import load_settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.records import Checkpoint
from hackles.streams import inbox as inbox_module
from hackles.streams.inbox import Inbox
from hackles.streams.kafka import wire
from hackles.streams.push import endpoint
from hackles.streams.push.openapi import ITEMS, PushedPost
from hackles.streams.push.receiver import MOST_ITEMS
from hackles.streams.push.scoring import MOST_TEXTS, SCORE
from hackles.web.server import serving
from tests.support.clock import FakeClock
from tests.support.openapi import Description
from tests.support.pushing import TOKEN
from tests.support.receiver import receiver
from tests.support.records import ANGRY, CALM, comment, ndjson, post, quarrel
from tests.support.reddit import listing
from tests.support.stores import rows
from tests.support.world import DAY_SECONDS, open_shard

NOW = int(time.time())
YESTERDAY = NOW - DAY_SECONDS - 60


def read(items, subreddits=(), **clock):
    return receiver(subreddits, **clock).read(encode(items), lines=False)


@contextmanager
def serving_pushes(keep=None, path=ITEMS):
    """Gives a call that posts, and checks each request and reply against the description.

    Without `keep`, nothing drains the inbox.
    """
    inbox, stop = Inbox(), threading.Event()

    def drain():
        while keep and not stop.is_set():
            try:
                inbox.drain(keep, 0.05)
            except HacklesError:
                return

    app = endpoint.push_application(TOKEN, receiver(), inbox, text_scorer(load_settings()))
    with socket.create_server(("127.0.0.1", 0)) as listening, serving(app, listening):
        threading.Thread(target=drain).start()
        with requests.Session() as session:
            session.headers["Authorization"] = f"Bearer {TOKEN}"
            address = f"http://127.0.0.1:{listening.getsockname()[1]}"
            try:
                described = Description(f"{address}/openapi.json")
                yield lambda **content: described.check(session.post(address + path, **content))
            finally:
                stop.set()


@pytest.mark.parametrize(
    ("item", "updates"),
    [
        (comment(time=NOW, controversiality=0), []),
        (comment(time=YESTERDAY, controversiality=1), ["controversial"]),
        (comment(time=YESTERDAY, controversiality=0, retrieved_on=YESTERDAY + 9), []),
        (comment(time=YESTERDAY, body="[deleted]", controversiality=1), ["deleted"]),
        (comment(time=NOW, author="[deleted]"), ["anonymous"]),
        (comment(time=NOW, author="[deleted]", body="[removed]"), ["removed", "anonymous"]),
        (comment(time=NOW, deleted=1), ["deleted"]),
        (comment(time=NOW, deleted="true"), ["deleted"]),
        (comment(time=NOW, author="[deleted]", body="[deleted]", removed=False), ["deleted"]),
        (post(time=NOW, selftext="[removed]", removed=False), []),
        (post(time=NOW, title="[deleted]", removed_by_category=None), []),
        (post(time=NOW, selftext="[removed]"), ["removed"]),
        (comment(time=NOW, removed=True), ["removed"]),
        (post(time=NOW, selftext="[deleted]"), ["deleted"]),
        (post(time=NOW, removed_by_category="deleted", locked=True), ["deleted", "locked"]),
        (post(time=NOW, removed_by_category="moderator"), ["removed"]),
        (post(time=NOW, removed_by_category="automod_filtered"), ["withheld"]),
        ({"name": "t1_c1", "controversiality": 0}, ["uncontroversial"]),
        ({"id": "c1", "body": "[deleted]"}, ["deleted"]),
        ({"kind": "t3", "data": {"id": "t1", "deleted": True}}, ["deleted"]),
        ({"action": "spamcomment", "target_fullname": "t1_c1"}, ["removed"]),
    ],
)
def test_what_an_item_tells(item, updates):
    batch, receipt = read(item)
    assert ([one.what for one in batch.updates], receipt.refused) == (updates, 0)


def test_a_subreddit_in_any_spelling_is_taken_and_an_unclear_time_is_not():
    assert read(comment(subreddit="r/Testing"), ["testing"])[1].comments == 1
    batch, receipt = read(
        comment(time=YESTERDAY, controversiality=0, retrieved_on=1000 * YESTERDAY)
    )
    assert (batch.updates, "milliseconds" in receipt.reasons[0].reason) == ([], True)


def test_a_retried_post_undoes_no_removal_and_an_approval_does(new_store, reader):
    store, first = new_store(), post(time=NOW, locked=False, removed_by_category=None)
    shard = open_shard(store, reader, Checkpoint("watch", live=True))
    for item in (first, first | {"locked": True, "removed_by_category": "moderator"}, first):
        shard.process(read(item)[0])
    assert sorted(row["action"] for row in rows(store, "actions")) == ["locked", "removed"]
    assert store.removed(["t1"]) == {"t1"}
    shard.process(read({"action": "approvelink", "target_fullname": "t3_t1"})[0])
    assert (store.removed(["t1"]), rows(store, "actions")[-1]["action"]) == (set(), "restored")


def test_a_comment_that_is_flagged_as_deleted_comes_without_its_text():
    (event,) = read(comment(time=NOW, deleted="true"))[0].events
    assert (event.text, event.state) == ("", "deleted")


def test_a_dead_letter_keeps_no_user_name():
    batch, _ = read({"kind": "t2", "data": {"id": "abc", "name": "synthetic_user"}})
    assert [letter.source for letter in batch.dead_letters] == ["push:None"]


def test_a_closed_inbox_fails_what_waits_and_what_comes():
    inbox = Inbox()
    waiting = inbox.put(read([])[0])
    inbox.close()
    for future in (waiting, inbox.put(read([])[0])):
        assert "stopping" in str(future.exception(0))


def test_bad_items_are_named_and_the_rest_are_taken():
    astray = {"id": "c3", "body": "secret words", "controversiality": 0}
    items = [comment(time=NOW), 7, astray, comment("c4"), comment("c5", subreddit="other")]
    batch, receipt = read(listing(items), ["testing"])
    assert [(event.id, bool(event.backfilled_at)) for event in batch.events] == [
        ("c1", False),
        ("c4", True),
    ]
    assert (receipt.comments, receipt.late, receipt.ignored) == (2, 1, 1)
    assert [refusal.item for refusal in receipt.reasons] == [1, 2]
    assert "secret" not in repr(batch.dead_letters)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats()
    | st.text(max_size=9)
    | st.sampled_from(["t1_a", "t3_b", "[deleted]", "moderator", "lock", NOW, YESTERDAY]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)
FIELDS = [*PushedPost.__struct_fields__, *comment()]
FIELDS += ["name", "action", "target_fullname", "kind", "data", "preview", "gallery_data"]


@given(
    st.sampled_from([{}, comment(time=NOW), post(time=NOW)]),
    st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=4),
)
def test_whatever_is_taken_can_pass_through_kafka(base, changes):
    batch, _ = read(base | changes)
    record = wire.Record(1, wire.LIVE, batch.events, batch.tick, updates=batch.updates)
    assert wire.decode(wire.encode(record)) == record


def test_each_form_of_request_gives_the_same_items():
    kept, items = [], [post(time=NOW), comment(time=NOW, body="a &gt; b")]
    with serving_pushes(kept.append) as send:
        packed = {"Content-Encoding": "gzip", "Content-Type": "application/x-ndjson"}
        for reply in (
            send(json=items),
            send(json=listing([{"kind": "t1", "data": item} for item in items])),
            send(data=b"\xef\xbb\xbf" + encode(items)),
            send(data=iter([gzip.compress(ndjson(items) + b"\r\n")]), headers=packed),
        ):
            assert (reply.status_code, reply.json()["posts"], reply.json()["comments"]) == (
                200,
                1,
                1,
            )
        assert send(json=[]).status_code == 200
    assert [[event.text for event in b.events] for b in kept] == [["A question", "a > b"]] * 4 + [
        []
    ]


def test_the_description_admits_each_kind_of_item_and_not_everything():
    updates = [{"name": "t1_c1", "removed": True}, {"action": "lock", "target_fullname": "t3_t1"}]
    with serving_pushes(lambda batch: None) as send:
        assert send(json=[post(time=NOW), comment(time=NOW), *updates]).json()["updates"] == 2
        with pytest.raises(jsonschema.ValidationError):
            send(json=[comment(time=NOW), {"id": "no item"}])


def test_texts_are_scored_and_not_stored():
    kept = []
    with serving_pushes(kept.append, SCORE) as send:
        angry, calm, *gone = send(json={"texts": [ANGRY, CALM, None, "[deleted]"]}).json()["scores"]
        assert angry["anger"] > 0.5 > calm["anger"]
        assert [set(scores.values()) for scores in gone] == [{None}] * 2
        assert send(json={"texts": []}).json()["scores"] == []
        refused = [
            send(json={"texts": [CALM]}, headers={"Authorization": None}),
            send(json={"text": CALM}),
            send(json={"texts": [7]}),
            send(json={"texts": [""] * (MOST_TEXTS + 1)}),
        ]
    assert ([reply.status_code for reply in refused], kept) == ([401, 400, 400, 413], [])


def test_what_is_refused_is_refused_with_its_cause():
    kept, large = [], endpoint.LARGEST_REQUEST + 1
    with serving_pushes(kept.append) as send:
        packed = {"Content-Encoding": "gzip"}
        refused = [
            (401, "token", send(json=comment(), headers={"Authorization": "Bearer guéss"})),
            (401, "token", send(json=comment(), headers={"Authorization": None})),
            (400, "not JSON", send(data=b"{oops")),
            (400, "nested", send(data=b"[" * 200_000)),
            (400, "gzip", send(data=b"[]", headers=packed)),
            (400, "gzip", send(data=gzip.compress(b"[]")[:-4], headers=packed)),
            (415, "gzip", send(data=b"[]", headers={"Content-Encoding": "br"})),
            (413, "16 MiB", send(data=b" " * large)),
            (413, "16 MiB", send(data=gzip.compress(b" " * 4 * large), headers=packed)),
            (413, "10,000 items", send(json=[1] * (MOST_ITEMS + 1))),
            (413, "commas", send(data=b"[" + b"[]," * 10**6 + b"[]]")),
        ]
        assert kept == []
        for status, cause, reply in refused:
            assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text
        reply = send(json=comment(body="x" * 300_000))
        assert (reply.status_code, "longer than" in reply.text) == (422, True)


def test_no_answer_comes_before_the_store_and_a_full_inbox_pushes_back(monkeypatch):
    monkeypatch.setattr(endpoint, "STORING_SECONDS", 0.3)
    monkeypatch.setattr(inbox_module, "MOST_WAITING", 15)
    with serving_pushes() as send:
        replies = [send(json=quarrel(time=NOW)) for _ in range(3)]
    assert [(reply.status_code, reply.headers["Retry-After"]) for reply in replies] == [
        (503, "30"),
        (503, "30"),
        (429, "5"),
    ]


def test_a_failure_to_store_is_not_acknowledged():
    def keep(batch):
        raise HacklesError("The disk is full.")

    with serving_pushes(keep) as send:
        reply = send(json=comment())
    assert (reply.status_code, "disk is full" in reply.text) == (503, True)


def test_pushed_outcomes_are_learnt_once_and_silence_alerts(new_store, reader):
    store = new_store()
    shard = open_shard(store, reader, Checkpoint("watch", live=True))
    earlier = [post(time=YESTERDAY - 30), *quarrel(time=YESTERDAY - 20)]
    shard.process(read(earlier, clock=FakeClock(YESTERDAY))[0])
    shard.process(read(comment("young", time=NOW))[0])
    outcomes = [{"name": f"t1_t1q{n}", "controversiality": n % 2} for n in range(10)]
    outcomes += [{"name": "t1_young", "controversiality": 0}, {"name": "t1_none", "removed": True}]
    outcomes += [{"name": "t3_t1", "locked": True, "removed_by_category": "moderator"}]
    outcomes += [{"action": "removecomment", "target_fullname": "t1_t1q0"}]
    for _ in range(2):
        shard.process(read(outcomes)[0])
    shard.process(read(post(time=YESTERDAY - 30, locked=False, retrieved_on=YESTERDAY))[0])
    assert [row["controversial"] for row in rows(store, "labels")] == [0, 1] * 5
    done = sorted(row["action"] for row in rows(store, "actions"))
    assert done == ["locked", "removed", "removed_comment"]
    assert store.client.query("SELECT thread_id, removed FROM fates FINAL").result_rows == [
        ("t1", True)
    ]
    versions = load_versions(store)
    LearningJob(versions, learn=True).catch_up(int(time.time()) + 1200)
    assert [row["labels"] for row in rows(store, "online", starter=versions.starter.name)] == [10]
