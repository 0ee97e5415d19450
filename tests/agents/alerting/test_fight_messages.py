"""Fights, from the shard to the team's messages, and back from their verdicts."""

import pytest

from hackles.agents.alerting.alerter import DAY, HOUR
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.ingest.updates import UpdateHandler
from hackles.app.platforms import describe
from hackles.schemas.events import ItemUpdate, Kind
from hackles.schemas.incidents import Action
from tests.support.hostility import INSULT, RANT, fight
from tests.support.records import comment
from tests.support.stores import rows
from tests.support.team import NOON


def rant(thread, time):
    return [comment(f"{thread}r{n}", thread, time + n, RANT) for n in range(8)]


@pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
def test_the_message_tells_the_fight_as_it_stands_and_its_age(team):
    team = team()
    team.see(fight("a", NOON))
    (message,) = team.messages(NOON + 2 * HOUR + 3)
    (alert,) = rows(team.store, "alerts")
    assert (message.subject, message.alert_kind) == ("Fight in r/testing", "fight")
    assert "Two people have traded 4 attacks in a minute." in message.text
    assert "% sure that this is a fight.\nThe latest attack was 2 hours ago." in message.text
    assert (alert["kind"], alert["comment_id"] in alert["comment_ids"]) == ("fight", True)
    assert f"/{alert['comment_id']}/?context=3" in message.link
    assert team.told(NOON + 2 * HOUR + 60) == []


def test_a_fight_gets_one_more_message_if_it_grows_much_worse(team):
    team = team()
    team.see(fight("a", NOON, 3))
    assert team.told(NOON + 10) == [("alert", "a")]
    team.see(fight("a", NOON + 700, 2, "g", "af2"))
    assert team.told(NOON + 710) == []
    team.see(fight("a", NOON + 800, 4, "h", "ag1"))
    assert [team.told(NOON + 810), team.told(NOON + 2000)] == [[("worse", "a")], []]


@pytest.mark.parametrize(("sent", "expected"), [(False, "digest"), (True, "alert")])
def test_shared_anger_waits_for_the_digest_unless_the_team_wants_it(team, sent, expected):
    team = team(send_shared_anger=sent)
    team.see(rant("a", NOON))
    assert [(one["kind"], one["shared"]) for one in rows(team.store, "alerts")] == [("angry", True)]
    assert team.told(NOON + 20) + team.told(NOON + DAY) == [(expected, "a")]
    assert sent or team.told(NOON + 30) == []


@pytest.mark.parametrize("answered", [True, False])
def test_an_angry_thread_with_an_attack_waits_to_see_if_it_is_a_fight(team, answered):
    team = team(send_shared_anger=True)
    team.see([comment("first", "a", NOON - 1, INSULT, author="b"), *rant("a", NOON)])
    assert team.told(NOON + 20) == []
    team.see(fight("a", NOON + 60, 3, parent="first") * answered, NOON + 70)
    sent = team.messages(NOON + 70) + team.messages(NOON + 620)
    assert [message.alert_kind for message in sent] == ["fight" if answered else "angry"]


def test_angry_threads_leave_part_of_the_budget_to_fights(team):
    team = team(daily_alerts=3)
    for thread in "abc":
        team.flare(thread, NOON)
    assert len(team.told(NOON + 20)) == 2
    team.see(fight("f", NOON + 30) + fight("g", NOON + 30, 3))
    assert team.told(NOON + 40) == [("alert", "f")]
    (digest,) = team.messages(NOON + 22 * HOUR)
    assert digest.subject == "Digest for r/testing: 1 fight and 1 angry thread"


@pytest.mark.parametrize("incident", ["", "a-fight-1"], ids=["the thread", "the incident"])
@pytest.mark.parametrize("action", ["false_alarm", "resolve", "locked"])
def test_a_thread_flares_again_unless_it_is_locked(team, action, incident):
    team = team()
    team.see(fight("a", NOON, 3))
    team.told(NOON + 10)
    team.do("a", action, NOON + 20, incident="" if action == "locked" else incident)
    team.see(fight("a", NOON + 100, 1, "g", "af2"))
    assert team.told(NOON + 110) == []
    team.see(fight("a", NOON + 200, 4, "h", "ag0") + fight("a", NOON + 300, 4, "i", people="cd"))
    expected = [] if action == "locked" else ["alert-a-fight-2", "alert-a-fight-3"]
    assert sorted(message.id for message in team.messages(NOON + 310)) == expected


def test_a_fight_closes_when_its_attacks_are_all_removed_and_opens_with_another(team):
    def remove(*ids):
        done = [Action("a", "testing", 1000 * NOON, "Reddit", "removed_comment", 0, i) for i in ids]
        team.incidents.add_actions(done)

    def silenced():
        return team.incidents.of_threads(["a"])["a"][0].handling.silenced(NOON)

    team = team()
    team.see(fight("a", NOON, 3))
    remove("af0", "af1")
    assert not silenced()
    remove("af2")
    assert (silenced(), team.told(NOON + 10)) == (True, [])
    team.see(fight("a", NOON + 100, 1, "g", "af2"))
    assert team.told(NOON + 110) == [("alert", "a")]


@pytest.mark.parametrize("fates", [["removed", "withheld", "deleted"], ["deleted"] * 3])
def test_an_attack_that_was_deleted_or_withheld_needs_no_removal(team, fates):
    team = team()
    team.see(fight("a", NOON, 3))
    updates = [ItemUpdate(Kind.COMMENT, f"af{n}", "a", it, NOON + 5) for n, it in enumerate(fates)]
    UpdateHandler(team.store, DAY, describe).file(updates)
    assert team.incidents.of_threads(["a"])["a"][0].handling.cleared


def test_verdicts_move_only_their_own_kind_and_subreddit(team):
    def moved():
        thresholds.refresh(now=True)
        places = ("testing", "fight"), ("testing", "angry"), ("other", "fight")
        return [thresholds.of(name, kind) / usual.threshold(kind) for name, kind in places]

    team = team(sensitivity="low", fight_sensitivity="high")
    thresholds, usual = AlertThresholds(team.policies, team.incidents), team.policies.default
    team.see(fight("f", NOON))
    for thread in "ab":
        team.flare(thread, NOON + 10, 8)
    team.do("a", "false_alarm", NOON + 30)
    team.do("b", "useful", NOON + 30)
    assert moved() == pytest.approx([1, 1.04 * 0.98, 1])
    team.do("f", "false_alarm", NOON + 40, incident="f-fight-1")
    assert moved()[0] > 1.03
    assert moved()[1:] == pytest.approx([1.04 * 0.98, 1])
    assert rows(team.store, "labels") == []


@pytest.mark.parametrize(("closed", "expected"), [(False, []), (True, [("alert", "a")])])
def test_a_fight_that_is_closed_and_over_hides_no_later_anger(team, closed, expected):
    team = team()
    team.see(fight("a", NOON, 3))
    team.told(NOON + 10)
    if closed:
        team.do("a", "false_alarm", NOON + 20)
    team.flare("a", NOON + 2 * HOUR, 12)
    assert [one["kind"] for one in rows(team.store, "alerts")] == ["fight", "angry"]
    assert team.told(NOON + 2 * HOUR + 20) == expected


def test_a_fight_that_flares_after_its_attacks_were_removed_is_a_new_incident(team):
    team = team()
    team.see(fight("a", NOON, 3))
    team.told(NOON + 10)
    updates = [ItemUpdate(Kind.COMMENT, f"af{n}", "a", "removed", NOON + 60) for n in range(3)]
    UpdateHandler(team.store, DAY, describe).file(updates)
    team.see(fight("a", NOON + 100, 3, "g", "af2"))
    assert [message.id for message in team.messages(NOON + 110)] == ["alert-a-fight-2"]
