"""Erasure, `forget`, the retention of numbers, a full disk and backups."""

import re
import shutil
import time
from importlib.resources import files
from types import SimpleNamespace

import pytest

from hackles.agents.alerting.alerter import Alerter
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.retention.store import Erasures
from hackles.app.platforms import describe, target_name
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, ItemUpdate, Kind
from hackles.schemas.incidents import Scope
from hackles.storage.migrate import migrate
from tests.support.erasure import NOW, live, numbers
from tests.support.hostility import give_scores
from tests.support.records import (
    T0,
    batches,
    comment,
    post,
    quarrel,
)
from tests.support.stores import everything, rows
from tests.support.world import DAY_SECONDS, play, policies

both_backends = pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
# Parts that a rewrite has replaced are not read by a query, so each is decompressed by itself.


def authors(store):
    return dict(store.client.query("SELECT id, author FROM journal FINAL").result_rows)


@both_backends
def test_live_text_goes_after_48_hours_and_all_else_stays(new_store, reader):
    store, then = play(new_store(), reader, [comment("replayed", "t9")]), NOW - 48 * 3600 - 60
    old = [post(time=then, title="Old “title”", selftext="Words"), *quarrel(time=then + 1)]
    young = [comment("young", "t2", then + 1200), comment("gone", "t2", then, "[removed]")]
    live(store, reader, old + young)
    incidents = Incidents(store.client)
    thresholds = AlertThresholds(policies(send_shared_anger=True))
    Alerter(incidents, thresholds, MessageWriter("", describe), lambda _: [], Scope()).run(
        then + 20
    )
    before, people = numbers(store), authors(store)
    Erasures(store.client).sweep()
    kept = {row["id"] for row in rows(store, "comments") if row["body"] is not None}
    assert kept == {"replayed", "young", "gone"}
    assert [(row["title"], row["selftext"]) for row in rows(store, "posts")] == [(None, "")]
    assert (numbers(store), authors(store)) == (before, people)
    (message,) = incidents.messages(0, NOW)
    assert ("title" in message.text, "comments are angry" in message.text) == (False, True)


@both_backends
def test_a_deletion_takes_the_text_and_the_author_even_if_it_comes_first(new_store, reader):
    store, same = new_store(), {"time": NOW, "author": "synthetic_same"}
    shard = live(store, reader, [comment("kept", **same), comment("deleted", **same)])
    updates = [ItemUpdate(Kind.COMMENT, id, "", "deleted", NOW) for id in ("deleted", "late")]
    shard.process(Batch([], NOW, updates=updates))
    Erasures(store.client).sweep()
    shard.process(batches([comment("deleted", **same), comment("late", **same)], 9)[0])
    found = {row["id"]: row for row in rows(store, "comments")}
    assert (found["deleted"]["body"], found["late"]["body"]) == (None, None)
    assert found["deleted"]["joy"] == found["kept"]["joy"]
    assert len(set(authors(store).values())) == 3


@both_backends
@pytest.mark.parametrize(
    ("name", "mark"),
    [("comment/t1q3", "'t1q3'"), ("thread/t1", "'t1"), ("community/testing", "'t[12]")],
)
def test_what_is_forgotten_leaves_every_table_and_stays_away(new_store, reader, name, mark):
    records = [post(time=NOW - 99), *quarrel(time=NOW - 60), comment("t2c", "t2", NOW - 60)]
    records.append(comment("elsewhere", "t3", NOW - 60, subreddit="other"))
    store = new_store()
    shard, erasures = live(store, reader, records), Erasures(store.client)
    store.keep_early_updates([ItemUpdate(Kind.COMMENT, "t1q3", "t1", "up", NOW)])
    erasures.forget(name, whole=True)
    erasures.sweep()
    shard.process(Batch(batches(records, 99)[0].events, NOW + 4000))
    play(store, reader, [record | {"controversiality": 1} for record in records])
    for (table,) in store.client.query("SHOW TABLES").result_rows:
        found = repr(store.client.query(f"SELECT * FROM {table}").result_rows)
        assert table == "erasures" or not re.search(mark, found), table
    left = {"comment/t1q3": 11, "thread/t1": 2, "community/testing": 1}[name]
    assert (
        len(rows(store, "comments")) == sum(t["comments"] for t in rows(store, "threads")) == left
    )
    assert len(rows(store, "forecasts")) == 4 * left


def test_a_thread_is_counted_on_after_some_of_it_is_forgotten(new_store, reader):
    store = new_store()
    shard, erasures = live(store, reader, quarrel(time=NOW - 60)), Erasures(store.client)
    for n in range(5):
        erasures.forget(f"comment/t1q{n}", whole=True)
    erasures.sweep()
    assert [(t["comments"], t["heat"] > 1) for t in rows(store, "threads")] == [(5, True)]
    shard.process(batches([comment(time=NOW)], 1)[0])
    assert [thread["comments"] for thread in rows(store, "threads")] == [6]


def test_a_replay_makes_live_items_the_users_own_unless_they_are_erased(new_store, reader):
    store, records = new_store(), [comment(), comment("deleted"), comment("unseen", "t2")]
    live(store, reader, records[:2]).process(
        Batch([], T0, updates=[ItemUpdate(Kind.COMMENT, "deleted", "", "deleted", T0)])
    )
    erasures = Erasures(store.client)
    erasures.forget("thread/t2", whole=False)
    erasures.sweep()
    play(store, reader, records)
    erasures.sweep()
    erasures.retire(NOW)
    assert [row["body"] for row in rows(store, "comments")] == [
        records[0]["body"],
        None,
        None,
    ]


def test_a_forgotten_subreddits_new_threads_are_stored(new_store, reader):
    store = play(new_store(), reader, [comment()])
    Erasures(store.client).forget("community/testing", whole=True)
    Erasures(store.client).sweep()
    live(store, reader, [comment("new", "t2", int(time.time()) + 5), comment("old", "t3")])
    assert [row["id"] for row in rows(store, "comments")] == ["new"]


@both_backends
def test_old_live_numbers_are_dropped_and_replayed_ones_are_not(new_store, reader):
    store = play(new_store(), reader, [comment("replayed", "t9"), comment("mixed", "t8")])
    going_on = [comment("first", "t2"), comment("latest", "t2", T0 + 9 * DAY_SECONDS)]
    live(store, reader, [post(), *quarrel(), *going_on, comment("joined", "t8", T0 + 1)])
    Erasures(store.client).retire(T0 + DAY_SECONDS)
    kept = {"replayed", "mixed", "joined", "first", "latest"}
    for table in ("journal", "texts", "snapshots", "inputs", "forecasts"):
        assert set(store.client.query(f"SELECT id FROM {table}").result_columns[0]) == kept
    assert (rows(store, "alerts"), len(rows(store, "threads"))) == ([], 3)


@pytest.mark.parametrize(
    ("typed", "kind", "name"),
    [
        ("t1_abc", "", "comment/abc"),
        ("t3_abc", "", "thread/abc"),
        ("abc", "comment", "comment/abc"),
        ("/r/News/", "", "community/news"),
        ("News", "subreddit", "community/news"),
        ("https://www.reddit.com/r/news/comments/abc/a_title/", "", "thread/abc"),
        ("https://old.reddit.com/r/news/comments/abc/comment/def/?context=3", "", "comment/def"),
        ("https://www.reddit.com/r/news/comments/abc/a_title/def/", "thread", "thread/abc"),
        ("abc", "", None),
        ("t3_abc", "comment", None),
        ("r/news", "thread", None),
        ("https://www.reddit.com/r/news/s/AbCd", "", None),
        ("https://www.reddit.com/r/news/comments/abc/", "subreddit", None),
    ],
)
def test_a_target_is_never_guessed(typed, kind, name):
    assert target_name(typed, kind) == name


def test_a_full_disk_stops_ingestion_and_loses_nothing(tmp_path, reader, monkeypatch):
    with writing(Settings(data=str(tmp_path / "store")), "watch") as store:
        shard = live(store, reader, quarrel(time=NOW))
        before = everything(store)
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2**20))
        with pytest.raises(HacklesError, match="is full: 1 MiB"):
            shard.process(batches([comment(time=NOW)], 1)[0])
        assert everything(store) == before


def test_a_format_4_store_opens_whole_and_its_live_text_has_two_days(
    new_store, reader, monkeypatch
):
    give_scores(monkeypatch)  # that format had no hostility
    source, store = play(new_store(), reader, [comment("replayed", "t9")]), new_store()
    live(source, reader, [post(), *quarrel()])
    client, old = store.client, f"{store.client.database}_format_4"
    client.command(f"CREATE DATABASE {old}")
    client.database = old
    for script in sorted(files("hackles.storage").joinpath("migrations").iterdir())[:4]:
        for statement in filter(str.strip, script.read_text().split(";\n")):
            client.command(statement)
    for (table,) in client.query("SHOW TABLES NOT LIKE 'standing%'").result_rows:
        described = client.query(f"DESCRIBE {table}").result_rows
        kept = ", ".join(row[0] for row in described if not row[2])
        client.command(f"INSERT INTO {table} SELECT {kept} FROM {source.client.database}.{table}")
    client.command("CREATE TABLE migrations ENGINE = TinyLog AS SELECT 4::UInt32 AS version")
    migrate(client)
    Erasures(client).sweep()
    newer = "CLEAR COLUMN comment_ids, CLEAR COLUMN shared"
    source.client.command(f"ALTER TABLE alerts {newer} SETTINGS mutations_sync = 2")
    assert everything(store) == everything(source)
    expiry = dict(client.query("SELECT id, expires FROM texts").result_rows)
    assert expiry.pop("replayed") == 0
    assert {round((at - time.time()) / 3600) for at in expiry.values()} == {48}
