"""What was known about a comment at one moment."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hackles.schemas import inputs
from hackles.schemas.emotions import UNIT
from hackles.threads.tone import FeatureSum, Tone, feature_means, means

VERSION = 1
NUMBERS = (
    "predecessors",
    "predecessor_authors",
    "seconds_since_first",
    "predecessor_gap",
    "successors",
    "successor_authors",
    "seconds_to_last",
    "successor_gap",
    "depth",
    "reply_delay",
    "replies",
    "descendants",
)
TONES = (
    "predecessor_tone",
    "successor_tone",
    "parent_tone",
    "ancestor_tone",
    "reply_tone",
    "descendant_tone",
)
_FROM_TABLES = [NUMBERS.index(name) for name in inputs.FROM_TABLES]
_COUNTED = [inputs.SETS.index(name) for name in inputs.COUNTED]


class Snapshot(Struct, gc=False):
    thread_id: str
    subreddit: str
    id: str
    created_utc: int
    arrived: int
    """The comment's own `at`, which picks the models for all its horizons."""
    horizon: int
    at: int
    entries: int
    numbers: tuple[float, ...]
    """In the order of `NUMBERS`; NaN where unknown."""
    tones: tuple[Tone, ...]
    """In the order of `TONES`."""
    context: tuple[float, ...]
    """In the order of `ON_ARRIVAL`, `TEXT_FEATURES` and `CHANGING`."""
    text_features: tuple[FeatureSum, ...]
    """In the order of `SETS`."""
    heat: float = 0.0
    """It rests on forecasts, so it is set after the rest."""
    may_alert: bool = False
    """On arrival: whether this comment would raise an alert, given heat enough."""


def feature_columns(snapshots: Sequence[Snapshot]) -> dict[str, NDArray[Any]]:
    """A vector for each of `NUMBERS`, and a matrix of ten columns for each of `TONES`."""
    columns = dict(zip(NUMBERS, _matrix([s.numbers for s in snapshots]).T, strict=True))
    for index, name in enumerate(TONES):
        columns[name] = means([s.tones[index] for s in snapshots]).astype(np.float32)
    columns["heat"] = np.array([s.heat for s in snapshots], np.float32)
    columns["may_alert"] = np.array([s.may_alert for s in snapshots])
    return columns


def input_matrix(snapshots: Sequence[Snapshot]) -> NDArray[np.float32]:
    """A column for each of `INPUTS`, cut to eight significant bits, which halves their storage."""
    rows, first_feature = len(snapshots), len(inputs.ON_ARRIVAL)
    tables = _matrix([s.numbers for s in snapshots])[:, _FROM_TABLES]
    context = _matrix([s.context for s in snapshots])
    context[:, first_feature : first_feature + len(inputs.TEXT_FEATURES)] /= UNIT
    averages, sizes = feature_means(list(chain.from_iterable([s.text_features for s in snapshots])))
    parts: list[NDArray[Any]] = [
        tables,
        context,
        sizes.reshape(rows, -1)[:, _COUNTED],
        averages.reshape(rows, -1),
    ]
    matrix = np.ascontiguousarray(np.hstack(parts, dtype=np.float32))
    matrix.view(np.uint32)[:] &= 0xFFFF0000
    return matrix


def _matrix(rows: list[tuple[float, ...]]) -> NDArray[np.float32]:
    return np.fromiter(chain.from_iterable(rows), np.float32).reshape(len(rows), -1)
