"""The emotion gap and emotional impact, with intervals from a bootstrap over threads.

Each measure is a difference of weighted means, so a thread enters it only through its sums. A
resample is then a weighted sum of those, and no comment is visited twice.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hackles.analysis.discussions import Discussions, Surroundings
from hackles.analysis.enough import FEWEST_THREADS, is_enough
from hackles.analysis.study.selection import Choices
from hackles.schemas.models import Numbers, Whole

RESAMPLES = 1000
POSITION_STEPS = 10


class Estimate(NamedTuple):
    """For each score. With too little data there is no interval, and perhaps no value."""

    value: Numbers
    low: Numbers
    high: Numbers
    controversial: int
    """The controversial comments, or discussions, that it rests on."""


class _Sums(NamedTuple):
    """A row for each thread."""

    totals: Numbers
    weights: Numbers


def discussion_tones(comments: Discussions, choices: Choices) -> tuple[Numbers, Numbers]:
    """Each discussion's mean emotions; and 1 if it is controversial, 0 if not, NaN if unknown."""
    thread, flags = comments.thread, comments.controversial
    sums = _sums(comments.emotions, np.ones(len(thread)), thread)
    with np.errstate(invalid="ignore"):
        tones = sums.totals / sums.weights[:, None]
    controversial = np.bincount(thread, flags == 1) >= choices.controversial_from
    return tones, np.where(np.bincount(thread, ~np.isnan(flags)) > 0, controversial, np.nan)


def measure(
    comments: Discussions, around: Surroundings, choices: Choices, random: np.random.Generator
) -> dict[str, Estimate]:
    thread, flagged, ordinary = comments.thread, *(comments.controversial == n for n in (1, 0))
    tones, kinds = discussion_tones(comments, choices)
    each = np.arange(len(tones))
    by_position = around.successor_tone - around.predecessor_tone
    by_replies = around.reply_tone - around.predecessor_tone
    strata = _strata(thread)

    def with_placebo(change: NDArray[Any]) -> tuple[_Sums, _Sums]:
        """Ordinary comments, weighted to stand where the controversial ones do."""
        defined = ~np.isnan(change[:, 0])
        wanted, have = (np.bincount(strata, kind & defined) for kind in (flagged, ordinary))
        weights = ordinary * (wanted / np.maximum(1, have))[strata]
        return _sums(change, flagged, thread), _sums(change, weights, thread)

    gap = _sums(comments.emotions, flagged, thread), _sums(comments.emotions, ordinary, thread)
    impact, replies = with_placebo(by_position), with_placebo(by_replies)
    terms: dict[str, tuple[_Sums, ...]] = {
        "emotion_gap": gap,
        "discussion_gap": (_sums(tones, kinds == 1, each), _sums(tones, kinds == 0, each)),
        "emotional_impact": impact[:1],
        "placebo_impact": impact[1:],
        "impact_beyond_placebo": impact,
        "reply_impact": replies[:1],
        "reply_impact_beyond_placebo": replies,
    }
    known = ~np.isnan(comments.controversial + comments.emotions[:, 0])
    return _bootstrap(terms, len(tones), random, enough=is_enough(flagged[known], thread[known]))


def _strata(thread: Whole) -> Whole:
    """By doublings of the thread's length, and by tenths of the way through it."""
    sizes = np.bincount(thread)
    position = np.arange(len(thread)) - (sizes.cumsum() - sizes)[thread]
    length = np.log2(sizes).astype(int)[thread]
    return np.asarray(length * POSITION_STEPS + position * POSITION_STEPS // sizes[thread])


def _sums(values: NDArray[Any], weights: NDArray[Any], thread: Whole) -> _Sums:
    weights = weights * ~np.isnan(values[:, 0])
    totals = [np.bincount(thread, np.nan_to_num(column) * weights) for column in values.T]
    return _Sums(np.column_stack(totals), np.bincount(thread, weights).astype(float))


def _bootstrap(
    terms: dict[str, tuple[_Sums, ...]], threads: int, random: np.random.Generator, *, enough: bool
) -> dict[str, Estimate]:
    def value(parts: tuple[_Sums, ...], counts: Numbers) -> Numbers:
        first, *others = (counts @ part.totals / (counts @ part.weights)[:, None] for part in parts)
        return np.asarray(first - sum(others))

    found, at_once = {}, max(1, min(RESAMPLES, 2**22 // threads))
    with np.errstate(invalid="ignore"), warnings.catch_warnings(action="ignore"):
        draws: dict[str, list[Numbers]] = {name: [] for name in terms}
        for done in range(0, RESAMPLES, at_once):
            picks = random.integers(threads, size=(min(at_once, RESAMPLES - done), threads))
            counts = np.array([np.bincount(row, minlength=threads) for row in picks], float)
            for name, parts in terms.items():
                draws[name].append(value(parts, counts))
        for name, parts in terms.items():
            low, high = np.nanquantile(np.vstack(draws[name]), [0.025, 0.975], axis=0)
            fewest = min(np.count_nonzero(part.weights) for part in parts)
            if not enough or fewest < FEWEST_THREADS:
                low = high = np.full_like(low, np.nan)
            count = round(parts[0].weights.sum())
            found[name] = Estimate(value(parts, np.ones((1, threads)))[0], low, high, count)
    return found
