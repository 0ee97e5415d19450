"""What is a fight, what is said of it, and when it is a new incident."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.app.platforms import describe
from hackles.threads.engine import FOREVER, Engine
from hackles.threads.thread import START
from tests.support.hostility import ATTACK, JAB, POLITE, RANT, SCORES, THREAT, entries
from tests.support.records import T0
from tests.support.world import policies


def new_engine(closed_at=None):
    rules = AlertThresholds(policies()).rules(describe)
    closed = {"t-fight-1": closed_at}
    rules = rules._replace(closed_at=lambda alert: closed.get(alert.incident_id))
    return Engine(lambda inputs: np.zeros(len(inputs)), rules)


def play(journal, closed_at=None, emit_from=START, stored=(), live=False):
    """The alerts, and the updates that follow them."""
    engine = new_engine(closed_at)
    engine.load("t", journal, emit_from, [replace(one, live=live) for one in stored], live)
    outputs = list(engine.run(FOREVER))
    return [a for o in outputs for a in o.alerts], [u for o in outputs for u in o.fight_updates]


def chain(*texts, people="ab", start=0, parent=None):
    parents = [parent, *range(start, start + len(texts))]
    return [(people[n % len(people)], text, parents[n]) for n, text in enumerate(texts)]


CALM = [(name, POLITE, None) for name in "vwxyz"]
FIGHTS = {
    "Two people have traded 4 attacks in 3 minutes": chain(*[ATTACK] * 4),
    "One person has attacked another 4 times in 6 minutes": chain(*[POLITE, ATTACK] * 4),
    "Four people have attacked one person in 3 minutes": CALM + [(a, ATTACK, 0) for a in "abcd"],
    "One person has attacked four others in 3 minutes": CALM + [("a", ATTACK, n) for n in range(4)],
}


@pytest.mark.parametrize(("sentence", "lines"), FIGHTS.items())
def test_each_kind_of_fight_raises_one_alert_early_and_is_described(sentence, lines):
    (alert,), updates = play(entries(*lines))
    attacks = [f"c{n}" for n, (_, text, _) in enumerate(lines) if text == ATTACK]
    assert (alert.kind, alert.incident_id) == ("fight", "t-fight-1")
    assert alert.comment_id in alert.comment_ids
    assert alert.comment_ids == attacks[: len(alert.comment_ids)] != attacks
    assert (updates[-1].reasons[0], updates[-1].attack_ids) == (sentence, attacks)


def test_one_grave_threat_is_enough():
    (alert,), _ = play(entries(*chain(POLITE, THREAT)))
    assert (alert.comment_id, "threat" in alert.reasons[1]) == ("c1", True)


@pytest.mark.parametrize(
    "lines",
    [
        [(name, RANT, None) for name in "abcdefgh"],
        chain(*[POLITE] * 30),
        chain(POLITE, JAB, POLITE, POLITE),
        CALM + chain(ATTACK, POLITE, start=5, parent=0),
    ],
    ids=["shared anger", "a long civil argument", "one jab", "one attack that goes nowhere"],
)
def test_what_is_no_fight(lines):
    assert play(entries(*lines)) == ([], [])


@pytest.mark.parametrize("mark", ["bot", "moderator"])
def test_notices_are_no_attacks(mark):
    assert play([replace(e, **{mark: True}) for e in entries(*chain(*[ATTACK] * 4))]) == ([], [])


def test_jabs_bring_the_alert_forward_to_the_first_attack():
    (alert,), _ = play(entries(*chain(*[JAB] * 5, ATTACK, ATTACK)))
    assert len(alert.attack_ids) <= 1


def test_a_fight_is_found_where_no_reply_names_its_parent():
    lines = [line for name in "abab" for line in [(name, ATTACK, None), ("z", POLITE, None)]]
    (alert,), updates = play(entries(*CALM, *lines))
    assert len(alert.attack_ids) <= 3
    assert updates[-1].reasons[0] == "Two people have traded 4 attacks in 6 minutes"


def test_other_people_in_another_branch_are_a_new_incident():
    lines = chain(*[ATTACK] * 4) + chain(*[ATTACK] * 4, people="cd", start=4)
    first, second = play(entries(*lines))[0]
    assert second.incident_id == "t-fight-2"
    assert set(first.comment_ids) <= {"c0", "c1", "c2", "c3"} != set(second.comment_ids)
    assert second.comment_ids[0] == "c4"


@pytest.mark.parametrize(
    ("later", "closed", "alerts"),
    [
        ([ATTACK] * 8, False, 1),
        ([ATTACK] * 2, True, 1),
        ([ATTACK] * 8, True, 2),
        ([THREAT], True, 2),
    ],
)
def test_only_a_far_worse_turn_after_closing_is_a_new_incident(later, closed, alerts):
    found, _ = play(entries(*chain(*[ATTACK] * 4, *later)), T0 + 220 if closed else None)
    assert [alert.comment_ids[0] for alert in found] == ["c0", "c4"][:alerts]


def test_a_calm_comment_edited_into_an_attack_counts_once():
    calm = entries(*chain(POLITE, POLITE, POLITE, POLITE))
    edits = [
        replace(entry, at=entry.at + 1000 * turn, scores=SCORES[ATTACK])
        for turn in (1, 2)
        for entry in calm
    ]
    (_,), updates = play(calm + edits)
    assert updates[-1].attack_ids == ["c0", "c1", "c2", "c3"]


def edited(entry, text, later=1000):
    return replace(entry, at=entry.at + later, scores=SCORES[text], revision=1)


@pytest.mark.parametrize("before", [JAB, ATTACK])
def test_a_hostile_comment_edited_into_a_threat_is_one(before):
    journal = entries(*chain(POLITE, before))
    (alert,), _ = play([*journal, edited(journal[1], THREAT)])
    assert (alert.at, alert.comment_ids, alert.attack_ids) == (T0 + 1060, ["c1"], ["c1"])


def test_a_threat_edited_into_a_closed_fight_is_a_new_incident_once():
    journal = entries(*chain(*[ATTACK] * 4))
    journal.append(edited(journal[0], THREAT))
    first, second = play(journal, T0 + 500)[0]
    assert second.attack_ids == ["c0"]
    assert play(journal, T0 + 500, START, [first, second], live=True)[0] == []


def test_an_edit_answers_what_its_comment_answered():
    journal = entries(("a", POLITE, None), ("b", POLITE, None), ("c", THREAT, 1))
    alerts, _ = play([*journal, edited(journal[0], THREAT)])
    assert [alert.comment_ids for alert in alerts] == [["c2"], ["c0"]]


def test_the_start_of_a_fight_that_comes_late_raises_no_second_alert():
    journal = entries(*chain(*[ATTACK] * 8))
    stored, _ = play(journal[4:])
    alerts, updates = play(journal, stored=stored, live=True)
    assert (len(stored), alerts) == (1, [])
    assert (updates[-1].incident_id, len(updates[-1].attack_ids)) == ("t-fight-1", 8)


@given(st.integers(0, 2**32), st.sampled_from([0, 60]), st.sampled_from([None, T0 + 500]))
def test_a_rebuilt_thread_raises_the_same_alerts_and_none_twice(seed, gap, closed):
    rng = random.Random(seed)
    lines = [
        (rng.choice("abcdefghij"), rng.choice(list(SCORES)), rng.choice([None, *range(n)[-3:]]))
        for n in range(30)
    ]
    journal = sorted(entries(*lines, gap=gap), key=lambda entry: entry.order)
    whole, _ = play(journal, closed)
    cut = rng.randrange(30)
    later = {entry.id for entry in journal[cut:]}
    resumed, _ = play(journal, closed, journal[cut].order, whole)
    assert resumed == [alert for alert in whole if alert.comment_ids[-1] in later]
