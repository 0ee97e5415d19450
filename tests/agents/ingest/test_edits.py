"""An edit is scored, can raise an alert, erases the earlier text, and changes no forecast."""

import pytest

from hackles.agents.alerting.store import Incidents
from hackles.agents.retention.store import Erasures
from hackles.schemas.events import ItemUpdate, Kind
from hackles.storage.journal import Store
from tests.support.hostility import ATTACK, POLITE, fight, give_scores
from tests.support.live import Live
from tests.support.records import ANGRY, CALM, T0, comment, post
from tests.support.stores import rows
from tests.support.world import play


@pytest.fixture
def live(new_store, reader, monkeypatch):
    give_scores(monkeypatch)
    return Live(new_store(), reader)


def test_calm_comments_edited_into_abuse_raise_a_fight_once_and_change_no_forecast(live):
    live.send([record | {"body": POLITE} for record in fight()])
    before = rows(live.store, "forecasts-with-features")
    live.send(fight(), edited_at=T0 + 15)
    live.restart()
    live.send(fight(), edited_at=T0 + 15)
    assert [(a["kind"], a["at"]) for a in rows(live.store, "alerts")] == [("fight", T0 + 20)]
    assert rows(live.store, "forecasts-with-features") == before
    assert {row["body"] for row in rows(live.store, "comments")} == {ATTACK}
    assert rows(live.store, "threads")[0]["comments"] == 4
    ((_, entries),) = live.store.entries(["t1"])
    assert [(e.revision, e.score("attack")) for e in entries[:2]] == [(0, 0.002), (1, 0.75)]


def test_comments_edited_into_anger_heat_their_thread(live):
    calm = [comment(f"c{n}") for n in range(8)]
    live.send(calm)
    live.send([record | {"body": ANGRY} for record in calm], edited_at=T0 + 15)
    (incident,) = Incidents(live.store.client).incidents(0, T0 + 99, live=True)
    assert (incident.kind, incident.heat_now >= 3.5) == ("angry", True)


@pytest.mark.parametrize("edited_at", [T0 + 15, 0], ids=["dated", "undated"])
def test_what_is_edited_out_leaves_the_disk_and_no_repeat_brings_it_back(live, reader, edited_at):
    original = comment(body=f"{ANGRY} Call 555-0100.")
    live.send([original])
    live.send([comment(body=CALM)], edited_at=edited_at)
    assert live.on_disk() == [CALM]
    live.send([original])
    play(live.store, reader, [original])
    assert live.on_disk() == [CALM]


def test_a_comment_first_seen_as_removed_is_scored_once_it_is_approved(live):
    removal = ItemUpdate(Kind.COMMENT, "c1", "t1", "removed", T0)
    live.send([comment(body="[removed]", author="[deleted]")], updates=[removal])
    live.send([comment(body=ANGRY)])
    (row,) = rows(live.store, "comments")
    assert (row["body"], row["anger"] > 0.3) == (ANGRY, True)
    done = [action.action for action in Incidents(live.store.client).actions(["t1"])["t1"]]
    assert done == ["removed_comment", "restored_comment"]


def test_a_copy_that_shows_no_text_or_author_erases_them_and_keeps_the_scores(live):
    live.send([comment(body=ANGRY, author="same"), comment("c2", body=ANGRY, author="same")])
    gone = ItemUpdate(Kind.COMMENT, "c1", "t1", "anonymous", T0)
    live.send([comment(body="[removed]", author="[deleted]")], updates=[gone])
    assert sorted(live.on_disk()) == [ANGRY, "[removed]"]
    assert live.store.client.command("SELECT uniqExact(author) FROM journal FINAL") == 2
    first, second = rows(live.store, "comments")
    assert first["anger"] == second["anger"]


def test_an_edit_does_not_undo_a_deletion(live):
    live.send([comment()], updates=[ItemUpdate(Kind.COMMENT, "c1", "t1", "deleted", T0)])
    live.send([comment(body=ANGRY)], edited_at=T0 + 15)
    assert live.on_disk() == [""]


@pytest.mark.parametrize("step", ["add_entries", "add_texts", "add_alerts"])
def test_an_edit_outlasts_a_crash(live, step):
    def crash(items, *more):
        assert not items
        return getattr(Store, step)(live.store, items, *more)

    live.send([record | {"body": POLITE} for record in fight()])
    setattr(live.store, step, crash)
    with pytest.raises(AssertionError):
        live.send(fight(), edited_at=T0 + 15)
    delattr(live.store, step)
    live.restart()
    live.send(fight(), edited_at=T0 + 15)
    assert ([a["kind"] for a in rows(live.store, "alerts")], live.on_disk()) == (
        ["fight"],
        [ATTACK] * 4,
    )
    assert len(dict(live.store.entries(["t1"]))["t1"]) == 8


def test_a_removal_does_not_let_an_edited_out_text_back(live):
    live.send([comment(body=ANGRY)])
    live.send([comment(body=CALM)], edited_at=T0 + 15)
    live.send([comment(body="[removed]")])
    live.send([comment(body=f"{ANGRY} Call 555-0100.")], edited_at=T0 + 12)
    assert live.on_disk() == ["[removed]"]


def test_an_edits_text_that_was_inserted_twice_stays(live):
    live.send([comment(body=ANGRY)])
    live.send([comment(body=CALM)], edited_at=T0 + 15)
    live.store.client.command("INSERT INTO texts SELECT * FROM texts FINAL")
    assert set(live.on_disk()) == {CALM}


def test_an_edited_title_is_the_one_announced(live):
    live.send([post(title="Call 555-0100")])
    live.send([post(title="Solved")], edited_at=T0 + 15)
    assert live.store.posts(["t1"])["t1"].title == "Solved"


def test_forgetting_a_comment_leaves_the_summary_of_a_thread_that_never_had_it(
    live, new_store, reader
):
    other = Live(new_store(), reader)
    for one, more in ((live, [comment("forgotten")]), (other, [])):
        one.send([post(), comment(), *more])
        one.send([comment(body=ANGRY)], edited_at=T0 + 15)
    Erasures(live.store.client, live.store.clock).forget("comment/forgotten", whole=True)
    live.on_disk()
    counts = "SELECT comments, participants, tone, entries FROM thread_summaries FINAL"
    assert live.store.client.command(counts) == other.store.client.command(counts)
