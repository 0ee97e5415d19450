"""How well each of the paper's feature sets tells controversial comments from others."""

from collections.abc import Callable
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from hackles.analysis.discussions import Discussions, Surroundings
from hackles.analysis.enough import is_enough
from hackles.models.forecast.metrics import Flags, auc, weighted_auc
from hackles.schemas.emotions import EMOTIONS, NEGATIVE, POSITIVE
from hackles.schemas.models import Numbers, Whole

FOLDS = 10
MOST_FLAGS = 20_000
RESAMPLES = 200
DEPTHS, TREES = (2, 4), (25, 50, 100)
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "min_data_in_leaf": 10,
    "min_data_in_bin": 1,
    "feature_fraction": 0.7,
    "lambda_l2": 5,
    "max_bin": 31,
    "is_unbalance": True,  # or a fold's own share of flags would show in its scores
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
SETS = {
    "a": "predecessors' activity",
    "b": "a + predecessors' emotions",
    "c": "a + predecessors' positive emotions",
    "d": "a + predecessors' negative emotions",
    "e": "a + the comment's emotions",
    "f": "a + the comment's positive emotions",
    "g": "a + the comment's negative emotions",
    "h": "all that is known at posting time",
    "i": "predecessors' and successors' activity",
    "j": "i + successors' emotions",
    "k": "i + successors' positive emotions",
    "l": "i + successors' negative emotions",
    "m": "all activity and emotions",
    "m+hostility": "m + hostility, of the comment and around it",
    "hackles": "Hackles's own features, at 60 minutes",
}
PAPER_SETS = tuple(name for name in SETS if len(name) == 1)
_VALENCES = [[EMOTIONS.index(name) for name in group] for group in (EMOTIONS, POSITIVE, NEGATIVE)]


class Score(NamedTuple):
    value: float
    low: float
    high: float
    draws: tuple[float, ...] = ()
    """On each resample. Sets that were scored with equal generators share their resamples."""


NO_SCORE = Score(np.nan, np.nan, np.nan)


def paper_set(name: str, emotions: NDArray[Any], around: Surroundings) -> NDArray[Any]:
    before, after = around.predecessor_activity, around.successor_activity
    parts: dict[str, list[NDArray[Any]]] = {
        "a": [before],
        "h": [before, around.predecessor_tone, emotions],
        "i": [before, after],
        "m": [before, after, around.predecessor_tone, emotions, around.successor_tone],
    }
    added = {"bcd": around.predecessor_tone, "efg": emotions, "jkl": around.successor_tone}
    for names, tone in added.items():
        if name in names:
            base = parts["i" if names == "jkl" else "a"]
            return np.hstack([*base, tone[:, _VALENCES[names.index(name)]]])
    return np.hstack(parts[name])


def hostility_features(scores: NDArray[Any], around: Surroundings, count: int) -> NDArray[Any]:
    """What set m has for each emotion, for the first `count` of these scores."""
    parts = around.predecessor_tone, scores, around.successor_tone
    return np.hstack([part[:, :count] for part in parts])


def balanced(comments: Discussions, random: np.random.Generator) -> Whole:
    """The rows of as many ordinary comments as controversial ones; none if there are too few."""
    scored = ~np.isnan(comments.emotions[:, 0])
    kinds = [np.flatnonzero(scored & (comments.controversial == flag)) for flag in (1, 0)]
    count = min(MOST_FLAGS, *map(len, kinds))
    known = np.concatenate(kinds)
    count *= is_enough(comments.controversial[known] == 1, comments.thread[known])
    return np.sort(np.concatenate([random.permutation(rows)[:count] for rows in kinds]))


def by_comment(flags: Flags, threads: Whole, random: np.random.Generator) -> Whole | None:
    """The paper's folds, each with an equal share of both classes."""
    return np.asarray(np.lexsort((random.random(len(flags)), flags)).argsort() % FOLDS)


def by_thread(flags: Flags, threads: Whole, random: np.random.Generator) -> Whole | None:
    """Folds that keep a thread together; None if too few threads have a controversial comment."""
    groups = np.unique(threads, return_inverse=True)[1]
    flagged = np.bincount(groups, flags)
    if np.count_nonzero(flagged) < FOLDS:
        return None
    return np.asarray(np.lexsort((random.random(len(flagged)), flagged)).argsort()[groups] % FOLDS)


FOLDINGS: dict[str, Callable[[Flags, Whole, np.random.Generator], Whole | None]] = {
    "auc": by_comment,
    "auc_by_thread": by_thread,
}


def cross_validate(table: NDArray[Any], flags: Flags, folds: Whole, seed: int) -> Numbers:
    """Out-of-fold scores. Each fold's come from the grid's point that did best on the others."""
    scores = np.empty((len(DEPTHS), len(TREES), len(flags)))
    for fold in range(FOLDS):
        held = folds == fold
        data = lightgbm.Dataset(table[~held], flags[~held], params=_SETTINGS, free_raw_data=False)
        for d, depth in enumerate(DEPTHS):
            shape = {"max_depth": depth, "num_leaves": 2**depth, "seed": seed % 2**31}
            trees = lightgbm.train(_SETTINGS | shape, data, max(TREES), keep_training_booster=True)
            for t, count in enumerate(TREES):
                scores[d, t, held] = trees.predict(table[held], num_iteration=count, num_threads=1)
    grid, chosen = scores.reshape(-1, len(flags)), np.empty(len(flags))
    for fold in range(FOLDS):
        others = folds != fold
        best = np.argmax([auc(flags[others], point[others], folds[others])[0] for point in grid])
        chosen[~others] = grid[best, ~others]
    return chosen


def score(flags: Flags, scores: Numbers, threads: Whole, random: np.random.Generator) -> Score:
    groups = np.unique(threads, return_inverse=True)[1]
    count = groups.max() + 1
    weights = random.multinomial(count, np.full(count, 1 / count), RESAMPLES)[:, groups]
    value, *draws = weighted_auc(flags, scores, np.vstack([np.ones(len(flags)), weights]))
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return Score(float(value), float(low), float(high), tuple(draws))
