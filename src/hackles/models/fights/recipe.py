"""Fits the fight model on labelled threads, and measures it on subreddits that it did not see."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hackles.models.fights.labelled import (
    FightFigures,
    FirstAlert,
    LabelledThread,
    fight_figures,
    first_fight,
)
from hackles.models.fights.model import FightClassifier
from hackles.schemas.errors import HacklesError
from hackles.schemas.models import Numbers, Whole
from hackles.threads.alerts import AlertRules
from hackles.threads.fights import Fights
from hackles.threads.hostility import Features

FOLDS = 5
FEWEST_FIGHTS = 20
PENALTY = 6.0  # on the squares of the standardised weights
SHARPNESS = 3.0  # of the soft maximum that stands for a thread's worst comment
HEAVIEST = 12.0  # a few threads stand for hundreds, and must not decide the fit


class _FightTable(NamedTuple):
    """A row for each hostile comment, but one for each thread in `fight` and `weight`."""

    features: Numbers
    thread: Whole
    in_fight: Numbers
    fight: Numbers
    weight: Numbers


def fit(threads: Sequence[LabelledThread]) -> FightClassifier:
    """Two losses, equally: a thread's worst comment should tell its verdict, and each comment
    should tell whether it is a hostile one in a fight."""
    if (fights := sum(thread.verdict == "fight" for thread in threads)) < FEWEST_FIGHTS:
        raise HacklesError(
            f"It takes {FEWEST_FIGHTS} fights to learn from, and these have {fights}."
        )
    table = _table(threads)
    mean, spread = table.features.mean(0), table.features.std(0) + 1e-9
    inputs = np.column_stack([np.ones(len(table.thread)), (table.features - mean) / spread])
    bounds = [(None, None)] + [(0, None)] * len(mean)
    found = minimize(_loss, np.zeros(len(bounds)), (inputs, table), jac=True, bounds=bounds).x
    weights = found[1:] / spread
    named = dict(zip(Features._fields, weights.round(3).tolist(), strict=True))
    return FightClassifier(round(float(found[0] - weights @ mean), 3), named)


def cross_validate(
    threads: Sequence[LabelledThread], thresholds: Sequence[float]
) -> list[FightFigures]:
    """At each threshold, with each thread judged by a model that saw nothing of its subreddit."""
    folds = [crc32(thread.entries[0].subreddit.encode()) % FOLDS for thread in threads]
    models = {
        fold: fit([thread for thread, own in zip(threads, folds, strict=True) if own != fold])
        for fold in set(folds)
    }

    def alerts(threshold: float) -> list[FirstAlert | None]:
        rules = {
            fold: AlertRules(lambda *_: threshold, m.probability) for fold, m in models.items()
        }
        return [first_fight(t, rules[fold]) for t, fold in zip(threads, folds, strict=True)]

    return [fight_figures(threads, alerts(threshold)) for threshold in thresholds]


def _table(threads: Sequence[LabelledThread]) -> _FightTable:
    rows, numbers, in_fight, kept = [], [], [], list[LabelledThread]()
    for thread in threads:
        fights = Fights(lambda features: 0)
        hostile = [exchange.comments[-1] for e in thread.entries if (exchange := fights.add(e))]
        rows += [one.features for one in hostile]
        numbers += [len(kept)] * len(hostile)
        in_fight += [thread.verdict == "fight" and thread.is_hostile(one.id) for one in hostile]
        kept += [thread] * bool(hostile)
    fight = np.array([thread.verdict == "fight" for thread in kept], float)
    weight = np.minimum([thread.weight for thread in kept], HEAVIEST)
    return _FightTable(
        np.array(rows), np.array(numbers), np.array(in_fight, float), fight, weight / weight.mean()
    )


def _loss(weights: Numbers, inputs: Numbers, table: _FightTable) -> tuple[float, Numbers]:
    """With its gradient."""
    logits, thread = inputs @ weights, table.thread
    shares = np.exp(SHARPNESS * logits)
    shares /= np.bincount(thread, shares)[thread]
    worst = np.bincount(thread, shares * logits)
    loss = table.weight @ (np.logaddexp(0, worst) - table.fight * worst)
    slopes = (table.weight * (expit(worst) - table.fight))[thread]
    slopes *= shares * (1 + SHARPNESS * (logits - worst[thread]))

    each = table.weight[thread] / np.sqrt(np.bincount(thread))[thread]
    each *= len(worst) / each.sum()
    loss += each @ (np.logaddexp(0, logits) - table.in_fight * logits)
    slopes += each * (expit(logits) - table.in_fight)

    penalised = np.append(0, weights[1:])
    return loss + PENALTY * penalised @ penalised, inputs.T @ slopes + 2 * PENALTY * penalised
