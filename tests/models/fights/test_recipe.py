"""The fight model's recipe, and the figures that it is judged by."""

import random

import pytest
from msgspec.structs import replace

from hackles.models.fights.labelled import FirstAlert, LabelledThread, fight_figures, read_labels
from hackles.models.fights.model import load_fight_model
from hackles.models.fights.recipe import cross_validate, fit
from hackles.schemas.errors import HacklesError
from hackles.threads.hostility import Features
from tests.support.hostility import ATTACK, JAB, POLITE, entries


def thread(texts, verdict, weight=1.0, subreddit="testing"):
    lines = [("ab"[n % 2], text, n - 1 if n else None) for n, text in enumerate(texts)]
    attacks, jabs = ({f"c{n}" for n, t in enumerate(texts) if t == kind} for kind in (ATTACK, JAB))
    journal = [replace(entry, subreddit=subreddit) for entry in entries(*lines)]
    return LabelledThread("t", verdict, attacks, jabs, set(), weight, journal)


def test_it_learns_that_a_fight_takes_more_than_one_attack():
    rng, threads = random.Random(0), []
    for number in range(120):
        texts = [ATTACK] * (1 + number % 2 * 3) + rng.choices([POLITE, POLITE, JAB], k=3)
        rng.shuffle(texts)
        threads.append(thread(texts, ("borderline", "fight")[number % 2], 1, f"r{number // 4}"))
    assert min(fit(threads).weights.values()) >= 0
    (figures,) = cross_validate(threads, [0.8])
    assert (figures.precision > 0.9, figures.recall > 0.9, figures.hostile_links) == (True, True, 1)
    with pytest.raises(HacklesError, match="these have 5"):
        fit(threads[:10])


def test_figures_count_each_thread_by_its_weight():
    threads = [
        thread([JAB, ATTACK, ATTACK, ATTACK, ATTACK], "fight", 3),
        thread([ATTACK, ATTACK], "fight", 2),
        thread([POLITE], "calm", 1),
        thread([POLITE], "calm", 4),
    ]
    alerts = [FirstAlert("c1", "c0"), None, FirstAlert("c0", "c0"), None]
    assert fight_figures(threads, alerts) == pytest.approx((2, 0.4, 0.75, 0.6, 0.75, 0.75))


def test_the_shipped_model_weighs_every_feature_and_none_against_a_fight():
    weights = load_fight_model().weights
    assert (tuple(weights), min(weights.values()) >= 0) == (Features._fields, True)


def test_a_file_that_holds_no_labels_is_named(tmp_path):
    (path := tmp_path / "labels").write_text('{"thread_id": "t", "verdict": "brawl"}\n')
    with pytest.raises(HacklesError, match=r"labels is not .* 'brawl'"):
        read_labels([path])
