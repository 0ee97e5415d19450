"""An online correction changes forecasts only once it has earned that."""

import random
from math import log

import numpy as np
import pytest

from hackles.models.forecast import online
from hackles.models.forecast.learning import OnlineModel
from hackles.schemas.models import OnlineState

DAY = 86_400
ONES = np.ones((1, len(online.TERMS)))


def corrections(days, rate, model=None, first_day=1):
    """What the first term and the level add after each day of 500 labels, forecast at 3%."""
    rng, model, found = random.Random(first_day), model or OnlineModel(OnlineState("a")), []
    for day in range(first_day, first_day + days):
        for _ in range(500):
            terms = [rng.gauss(0, 1) for _ in online.TERMS]
            model.learn(0, log(0.03 / 0.97), terms, rng.random() < rate(terms))
        (added,) = online.corrections([model.state(day * DAY)], np.array([0]), np.array([0]), ONES)
        found.append((added[0], added[-1]))
    return found


def test_noise_is_never_put_in_use():
    assert corrections(14, lambda terms: 0.03) == [(0, 0)] * 14


def test_a_real_rule_is_used_and_dropped_when_it_reverses():
    model = OnlineModel(OnlineState("a"))
    assert corrections(4, lambda terms: 0.15 * (terms[0] > 0.85), model)[-1][0] > 0.05
    later = corrections(5, lambda terms: 0.15 * (terms[0] < -0.85), model, first_day=5)
    assert later[-1][0] == 0


def test_another_rate_is_phased_in_over_four_weeks():
    levels = [level for _, level in corrections(30, lambda terms: 0.12)]
    right = log(0.12 / 0.88 * 0.97 / 0.03)
    assert levels[14] == pytest.approx(right / 4, abs=0.08)
    assert levels[-1] == pytest.approx(right, abs=0.15)
