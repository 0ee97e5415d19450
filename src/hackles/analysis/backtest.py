"""Measures a store's forecasts against its labels, beside the paper's models."""

from math import isnan, nan
from typing import Any

import lightgbm
import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from hackles.analysis.alerts import Level, alert_levels
from hackles.analysis.discussions import columns, load_discussions, surroundings
from hackles.analysis.enough import is_enough
from hackles.analysis.preview.summary import Volume
from hackles.analysis.study.ablation import paper_set
from hackles.analysis.study.selection import by_subreddit
from hackles.models.forecast import boosted, metrics
from hackles.models.forecast.metrics import Flags
from hackles.schemas.errors import HacklesError
from hackles.schemas.models import Numbers, Whole
from hackles.schemas.policy import Policies
from hackles.schemas.records import HORIZONS
from hackles.schemas.tables import Reader

MODELS = {
    "starter": "starter_probability",
    "lightgbm": "periodic_probability",
    "river": "probability",
}
"""Each is stacked on the one before."""
MEAN_FLAGS = 100
FOLDS = 4
Z = 1.96


class Figures(Struct):
    comments: int
    controversial: int
    roc_auc: float
    roc_auc_interval: tuple[float, float]
    average_precision: float
    top_1_percent_precision: float
    calibration_error: float
    calibration: list[tuple[float, float]]
    too_little_data: bool = False


class Result(Struct):
    model: str
    horizon: int | None
    """None for a model that sees the whole finished thread."""
    mean_roc_auc: float
    mean_roc_auc_interval: tuple[float, float]
    overall: Figures
    subreddits: dict[str, Figures]


class Backtest(Struct):
    learning: bool
    comments: int
    labelled: int
    controversial: int
    mean_over: list[str]
    """The subreddits with `MEAN_FLAGS` controversial comments."""
    results: list[Result]
    """Empty unless some comments are known to be controversial, and some known not to be."""
    alerts: list[Level]
    """Those about angry threads."""
    messages: list[Volume] = field(default_factory=list)


def backtest(read: Reader, learning: bool, policies: Policies) -> Backtest:
    comments, stored = load_discussions(read), columns(read, "probabilities")
    row_of = {id_: row for row, id_ in enumerate(stored["id"])}
    forecast = np.array([id_ in row_of for id_ in comments.id], bool)
    if not len(forecast):
        raise HacklesError("Nothing to measure: the files have no comments.")
    if not forecast.any():
        raise HacklesError("These comments were stored without forecasts. Use a new --data folder.")
    known = forecast & ~np.isnan(comments.controversial + comments.emotions[:, 0])
    flags, threads = comments.controversial[known] == 1, comments.thread[known]
    alerts = alert_levels(read, comments, policies)
    if flags.all() or not flags.any():
        return Backtest(learning, len(known), len(flags), int(flags.sum()), [], [], alerts)
    subreddits = by_subreddit(comments.where(known))
    measured = {name for name, rows in subreddits.items() if is_enough(flags[rows], threads[rows])}
    mean_over = [n for n, r in subreddits.items() if n in measured and flags[r].sum() >= MEAN_FLAGS]

    def result(model: str, horizon: int | None, chances: Numbers) -> Result:
        each = {
            n: figures(flags[r], chances[r], threads[r]) if n in measured else _unmeasured(flags[r])
            for n, r in subreddits.items()
        }
        counted = [each[name] for name in mean_over]
        mean = float(np.mean([one.roc_auc for one in counted])) if counted else nan
        reaches = [one.roc_auc - one.roc_auc_interval[0] for one in counted]
        interval = _around(mean, float(np.linalg.norm(reaches)) / max(1, len(counted)))
        return Result(model, horizon, mean, interval, figures(flags, chances, threads), each)

    order = [row_of[id_] for id_ in comments.id[known]]
    results = [
        result(model, horizon, stored[f"{column}_{horizon}"][order].astype(float))
        for horizon in (0, *HORIZONS)
        for model, column in list(MODELS.items())[: len(MODELS) if learning else 1]
    ]
    if len(np.unique(threads)) >= FOLDS:
        around = surroundings(comments).where(known)
        for name, horizon in (("h", 0), ("m", None)):
            table = paper_set(name, comments.emotions[known], around)
            results.append(result(f"paper-{name}", horizon, _out_of_fold(table, flags, threads)))
    return Backtest(learning, len(known), len(flags), int(flags.sum()), mean_over, results, alerts)


def figures(flags: Flags, chances: Numbers, threads: Whole) -> Figures:
    area, error = metrics.auc(flags, chances, threads)
    enough = is_enough(flags, threads)
    return Figures(
        len(flags),
        int(flags.sum()),
        area,
        _around(area, Z * error if enough else nan),
        *metrics.precisions(flags, chances),
        *metrics.calibration(flags, chances),
        too_little_data=not enough,
    )


def _unmeasured(flags: Flags) -> Figures:
    return Figures(len(flags), int(flags.sum()), nan, (nan, nan), nan, nan, nan, [], True)


def _around(value: float, reach: float) -> tuple[float, float]:
    return (nan, nan) if isnan(value + reach) else (max(0, value - reach), min(1, value + reach))


def _out_of_fold(table: NDArray[Any], flags: Flags, threads: Whole) -> Numbers:
    """Each thread is forecast by trees that learnt from other threads, later ones included."""
    folds = np.unique(threads, return_inverse=True)[1] % FOLDS
    small = len(flags) < 20_000
    settings = boosted.SETTINGS | {"min_data_in_leaf": 20 if small else 100, "lambda_l2": 30}
    chances = np.empty(len(flags))
    for fold in range(FOLDS):
        data = lightgbm.Dataset(table[folds != fold], flags[folds != fold])
        trees = lightgbm.train(settings, data, 50 if small else 150)
        chances[folds == fold] = trees.predict(table[folds == fold])
    return chances
