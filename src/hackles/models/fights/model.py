"""A logistic model of whether a hostile comment is part of a fight."""

from functools import cache
from math import exp
from pathlib import Path

import msgspec

from hackles.threads.hostility import Features

SHIPPED = Path(__file__).with_name("weights.json")


class FightClassifier(msgspec.Struct):
    """No weight is negative, so more hostility never makes a fight less likely."""

    bias: float
    weights: dict[str, float]

    def probability(self, features: Features) -> float:
        terms = (weight * getattr(features, name) for name, weight in self.weights.items())
        return 1 / (1 + exp(-self.bias - sum(terms)))


@cache
def load_fight_model() -> FightClassifier:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=FightClassifier)
