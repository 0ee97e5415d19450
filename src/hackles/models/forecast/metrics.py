"""How good forecasts are. A figure that the data cannot give is NaN."""

from math import ceil, nan, sqrt

import numpy as np
from numpy.typing import NDArray

from hackles.schemas.models import Numbers, Whole

Flags = NDArray[np.bool_]
CALIBRATION_BINS = 10


def auc(flags: Flags, scores: Numbers, threads: Whole) -> tuple[float, float]:
    """ROC-AUC, and its standard error given that a thread's comments are not independent.

    The error is DeLong's, with each thread's terms summed before they are squared.
    """
    flagged, others = np.sort(scores[flags]), np.sort(scores[~flags])
    if not len(flagged) or not len(others):
        return nan, nan
    wins = np.empty(len(scores))
    wins[flags] = _share_below(others, scores[flags])
    wins[~flags] = 1 - _share_below(flagged, scores[~flags])
    area = float(wins[flags].mean())
    if len(np.unique(threads[flags])) < 2:
        return area, nan
    terms = (wins - area) / np.where(flags, len(flagged), len(others))
    return area, standard_error(terms, threads)


def weighted_auc(flags: Flags, scores: Numbers, weights: Numbers) -> Numbers:
    """ROC-AUC for each row of weights, as for a bootstrap."""
    order = scores.argsort()
    starts = np.flatnonzero(np.diff(scores[order], prepend=-np.inf))
    flagged, others = (np.add.reduceat((weights * k)[:, order], starts, 1) for k in (flags, ~flags))
    with np.errstate(invalid="ignore"):
        wins = (flagged * (others.cumsum(1) - others / 2)).sum(1)
        return np.asarray(wins / (flagged.sum(1) * others.sum(1)))


def standard_error(terms: Numbers, threads: Whole) -> float:
    """Of a sum of centred terms, which are independent between threads only."""
    sums = np.bincount(np.unique(threads, return_inverse=True)[1], terms)
    return sqrt(np.square(sums).sum() * len(sums) / (len(sums) - 1)) if len(sums) > 1 else nan


def _share_below(ordered: Numbers, scores: Numbers) -> Numbers:
    """A tie counts as half."""
    both = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return both / (2 * len(ordered))


def precisions(flags: Flags, scores: Numbers) -> tuple[float, float]:
    """Average precision, and the precision of the highest 1% with any that tie with them."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    found = flags[order].cumsum()[ends]
    precision = found / (ends + 1)
    average = (precision * np.diff(found, prepend=0)).sum() / found[-1] if found[-1] else nan
    top = precision[ends.searchsorted(ceil(len(flags) / 100) - 1)] if len(flags) >= 100 else nan
    return float(average), float(top)


def calibration(flags: Flags, chances: Numbers) -> tuple[float, list[tuple[float, float]]]:
    """The expected calibration error over bins of equal size, and each bin's forecast and rate.

    Bins of equal width would put nearly every comment in the first, and hide the error.
    """
    bins = [rows for rows in np.array_split(chances.argsort(), CALIBRATION_BINS) if len(rows)]
    curve = [(float(chances[rows].mean()), float(flags[rows].mean())) for rows in bins]
    gaps = [abs(forecast - rate) for forecast, rate in curve]
    return float(np.average(gaps, weights=[len(rows) for rows in bins])), curve


def losses(flags: Flags, logits: Numbers) -> Numbers:
    """Each forecast's log loss."""
    return np.asarray(np.logaddexp(0, np.where(flags, -logits, logits)))
