"""What follows an alert, at each sensitivity, beside simpler rules that alert as often."""

from collections.abc import Callable
from math import nan
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.signal import lfilter

from hackles.analysis.discussions import Discussions, columns
from hackles.analysis.enough import FEWEST_THREADS, is_enough
from hackles.schemas.emotions import ANGER
from hackles.schemas.models import Numbers, Whole
from hackles.schemas.policy import SENSITIVITIES, Policies, Post
from hackles.schemas.tables import Reader, rows

FOLLOWING = 20
REFERENCE_SHARE = 0.05
AVERAGE_HALF_LIFE = 10  # comments


class Outcome(Struct):
    rule: str
    alerts: int
    times_as_controversial: float
    times_as_angry: float
    """Of the `FOLLOWING` comments, against their subreddits' means, pooled over alerts."""
    minutes_of_warning: float
    """The median time from an alert until half of its thread's later controversial comments."""


class Level(Struct):
    sensitivity: str
    alerts: int
    share_of_threads: float
    alerts_a_day: dict[str, float]
    """By subreddit, before its budget."""
    outcomes: list[Outcome]


def alert_levels(read: Reader, comments: Discussions, policies: Policies) -> list[Level]:
    course, thread, time = columns(read, "heats"), comments.thread, comments.created_utc
    heat_of = dict(zip(course["id"], course["heat"].tolist(), strict=True))
    heat = np.array([heat_of.get(id_, -np.inf) for id_ in comments.id])
    exempt = [
        post["thread_id"]
        for post in rows(read("post-marks"))
        if policies.of(post["subreddit"]).exempts(Post(**{f: post[f] for f in Post._fields[1:]}))
    ]
    allowed = ~np.isin(comments.thread_id.astype(str), exempt)
    names, place = np.unique(comments.subreddit.astype(str), return_inverse=True)
    over = heat / np.array([policies.of(name).alert_heat for name in names])[place]
    rules = _baselines(comments, place)
    starts = np.flatnonzero(np.diff(thread, prepend=-1))
    judge = _judge(comments, place)

    def first_crossings(scores: Numbers, count: int, bar: float | None = None) -> Whole:
        """In the `count` threads that peak highest: the first to reach `bar`, or the least peak."""
        scores = np.where(allowed, scores, -np.inf)
        peaks = np.maximum.reduceat(scores, starts)
        chosen = np.argsort(-peaks, kind="stable")[: min(count, np.isfinite(peaks).sum())]
        bar = bar or peaks[chosen].min(initial=np.inf)
        crossing = np.flatnonzero((scores >= bar) & np.isin(thread, chosen))
        return crossing[np.unique(thread[crossing], return_index=True)[1]]

    counts = {
        name: len(np.unique(thread[allowed & (over >= factor)]))
        for name, factor in SENSITIVITIES.items()
    } | {f"{REFERENCE_SHARE:.0%} of threads": round(REFERENCE_SHARE * len(starts))}
    days = [max(1, np.ptp(time[place == n]) / 86_400) for n in range(len(names))]
    levels = []
    for name, count in counts.items():
        ours = first_crossings(over, count, SENSITIVITIES.get(name))
        daily = np.bincount(place[ours], minlength=len(names)) / days
        outcomes = [judge("hackles", ours)]
        outcomes += [judge(rule, first_crossings(s, len(ours))) for rule, s in rules.items()]
        each = dict(zip(names.tolist(), daily.tolist(), strict=True))
        levels.append(Level(name, len(ours), len(ours) / len(starts), each, outcomes))
    return levels


def _baselines(comments: Discussions, place: Whole) -> dict[str, Numbers]:
    """The average is standardised in hindsight, which favours it."""
    anger, thread = comments.emotions[:, ANGER].astype(float), comments.thread
    centred = anger - _means(anger, place)
    z = np.nan_to_num(centred / np.maximum(1e-6, np.sqrt(_means(centred**2, place))))
    keep = 0.5 ** (1 / AVERAGE_HALF_LIFE)
    parts = np.split(z, np.flatnonzero(np.diff(thread)) + 1)
    clock = np.maximum.accumulate(thread * 2**33 + comments.created_utc)
    return {
        "comments in the last hour": np.arange(len(z)) + 1.0 - clock.searchsorted(clock - 3600),
        "one very angry comment": np.nan_to_num(anger),
        "moving average of anger": np.concatenate([lfilter([1], [1, -keep], p) for p in parts]),
    }


def _judge(comments: Discussions, place: Whole) -> Callable[[str, Whole], Outcome]:
    anger, time, thread = comments.emotions[:, ANGER], comments.created_utc, comments.thread
    flags = np.where(np.isnan(anger), nan, comments.controversial)
    usual = [(values, _means(values, place)) for values in (flags, anger)]

    def judge(rule: str, alerts: Whole) -> Outcome:
        if len(alerts) < FEWEST_THREADS:
            return Outcome(rule, len(alerts), nan, nan, nan)
        following, waits = [np.array([], int)], []
        for alert in alerts:
            later = np.arange(alert + 1, thread.searchsorted(thread[alert], "right"))
            following.append(later[~np.isnan(anger[later])][:FOLLOWING])
            if len(trouble := time[later[flags[later] == 1]]):
                waits.append((np.median(trouble) - time[alert]) / 60)
        pooled, lifts = np.concatenate(following), []
        for values, means in usual:
            known = pooled[~np.isnan(values[pooled])]
            lifts.append(
                float(values[known].sum() / total) if (total := means[known].sum()) else nan
            )
        flagged = pooled[~np.isnan(flags[pooled])]
        lift = lifts[0] if is_enough(flags[flagged] == 1, thread[flagged]) else nan
        wait = float(np.median(waits)) if len(waits) >= FEWEST_THREADS else nan
        return Outcome(rule, len(alerts), lift, lifts[1], wait)

    return judge


def _means(values: NDArray[Any], groups: Whole) -> Numbers:
    """For each row, its group's mean of the known values."""
    sums, known = (np.bincount(groups, part) for part in (np.nan_to_num(values), ~np.isnan(values)))
    return np.asarray(sums / np.maximum(1, known))[groups]
