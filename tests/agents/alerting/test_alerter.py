"""Which incidents the team is told of, and when."""

import pytest

from hackles.agents.alerting.alerter import DAY, HOUR, Alerter
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.app.platforms import describe
from hackles.schemas.incidents import Scope
from tests.support.records import ANGRY, comment, post, quarrel
from tests.support.stores import rows
from tests.support.team import NOON


def worsen(team, thread, time):
    team.see([comment(f"{thread}w{time}x{n}", thread, time + n, ANGRY) for n in range(20)])


@pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
def test_one_message_and_a_second_only_if_it_gets_clearly_worse(team):
    team = team()
    team.flare("a", NOON)
    assert [team.told(NOON + 10), team.told(NOON + 11)] == [[("alert", "a")], []]
    team.see([comment("one more", "a", NOON + 700) | {"id": "more"}])
    assert team.told(NOON + 701) == []
    worsen(team, "a", NOON + 800)
    assert team.told(NOON + 830) == [("worse", "a")]
    worsen(team, "a", NOON + 2000)
    assert team.told(NOON + 2030) + team.told(NOON + DAY) == []


@pytest.mark.parametrize("action", ["resolve", "false_alarm", "locked", "removed", "snooze"])
def test_a_thread_that_is_dealt_with_is_silent_unless_it_flares_anew(team, action):
    team = team()
    team.flare("a", NOON)
    team.told(NOON + 10)
    team.do("a", action, NOON + 20, until=NOON + 900)
    worsen(team, "a", NOON + 800)
    flared = action in ("resolve", "false_alarm")
    assert [m.id for m in team.messages(NOON + 830)] == ["alert-a-angry-2"] * flared
    assert team.told(NOON + 901) == [("worse", "a")] * (action == "snooze")


def test_the_budget_goes_to_the_worst_and_the_rest_to_one_digest(team):
    team = team(daily_alerts=3)
    for thread, size in {"a": 4, "b": 12, "c": 5, "d": 8}.items():
        team.flare(thread, NOON, size)
    assert team.told(NOON + 20) == [("alert", "b"), ("alert", "d")]
    team.flare("e", NOON + HOUR, 30)
    team.flare("other", NOON + HOUR, subreddit="elsewhere")
    assert team.told(NOON + HOUR + 40) == [("alert", "other")]
    team.do("c", "resolve", NOON + 2 * HOUR)
    assert team.told(NOON + 20 * HOUR) == []
    assert [team.told(NOON + 21 * HOUR + n) for n in (0, 60)] == [[("digest", "e", "a")], []]


def test_a_busy_subreddit_keeps_its_budget_for_threads_as_bad_as_its_usual_worst(team):
    team = team(daily_alerts=1)
    for number in range(3):
        team.flare(f"old{number}", NOON - 3 * DAY + number, 5)
    team.told(NOON - 3 * DAY + 30)
    assert [kind for kind, *_ in team.told(NOON - 2 * DAY + 60)] == ["digest"]
    team.flare("new", NOON - 2 * DAY + 100, 5)
    assert (len(rows(team.store, "alerts")), team.told(NOON - 2 * DAY + 110)) == (4, [])
    worsen(team, "new", NOON - 2 * DAY + 200)
    assert team.told(NOON - 2 * DAY + 230) == [("alert", "new")]


def test_quiet_hours_follow_the_time_zone(team):
    team = team(quiet_hours="20:30-7", timezone="Asia/Tokyo", digest_hour=7)  # 11:30 to 22:00 UTC
    team.flare("over", NOON)
    assert team.told(NOON + 10) == []
    team.flare("going", NOON + 10 * HOUR - 100)
    assert team.told(NOON + 10 * HOUR - 1) == []
    assert team.told(NOON + 10 * HOUR) == [("alert", "going"), ("digest", "over")]


@pytest.mark.parametrize(
    ("fields", "settings", "alerts"),
    [
        ({}, {}, 1),
        ({"stickied": True}, {}, 0),
        ({"stickied": True}, {"exempt": []}, 1),
        ({"author": "AutoModerator"}, {}, 0),
        ({"distinguished": "moderator"}, {}, 0),
        ({"link_flair_text": "Rant "}, {"exempt_flairs": ["rant"]}, 0),
        ({}, {"subreddits": {"/r/Testing/": {"alert_heat": 99}}}, 0),
        ({}, {"subreddits": {"other": {"alert_heat": 99}}}, 1),
    ],
)
def test_exemptions_and_a_subreddits_own_settings(team, fields, settings, alerts):
    team = team(**settings)
    team.see([post(time=NOON - 9, **fields), *quarrel(time=NOON)])
    assert len(rows(team.store, "alerts")) == alerts


def test_a_subreddits_shift_is_told_once_and_one_threads_is_not_a_shift(team):
    team = team(alert_heat=99)
    team.see(quarrel("a", NOON, 40))
    assert team.told(NOON + 60) == []
    team.see(quarrel("b", NOON + 70, 5) + quarrel("c", NOON + 70, 5))
    assert [team.told(NOON + 90), team.told(NOON + 900)] == [[("tone",)], []]


def test_a_thread_from_the_digest_alerts_if_it_flares_again(team):
    team = team(quiet_hours="11-13", digest_hour=13)
    team.flare("a", NOON)
    assert team.told(NOON + HOUR) == [("digest", "a")]
    worsen(team, "a", NOON + HOUR + 60)
    assert team.told(NOON + HOUR + 90) == [("alert", "a")]


def test_an_alert_that_shadow_mode_kept_back_is_sent_as_new_if_it_gets_worse(team):
    team = team()
    team.flare("a", NOON)
    assert team.told(NOON + 10) == [("alert", "a")]
    thresholds, writer = AlertThresholds(team.policies), MessageWriter("", describe)
    with_routes = Alerter(team.incidents, thresholds, writer, lambda _: ["a"], Scope())
    assert with_routes.run(NOON + 700) == []
    worsen(team, "a", NOON + 800)
    assert [message.id for message in with_routes.run(NOON + 830)] == ["alert-a"]
    assert (len(team.incidents.owed()), with_routes.run(NOON + 1500)) == (1, [])


def test_shadow_messages_and_other_teams_threads_cost_no_budget(team):
    team = team(daily_alerts=1)
    team.flare("pretended", NOON)
    team.told(NOON + 10)
    team.flare("real", NOON + 100, 20)
    team.flare("theirs", NOON + 100, subreddit="elsewhere")
    scope, thresholds = Scope(["testing"], "watch"), AlertThresholds(team.policies)
    sent = Alerter(
        team.incidents, thresholds, MessageWriter("", describe), lambda _: ["a"], scope
    ).run(NOON + 130)
    assert [message.id for message in sent] == ["alert-real"]
