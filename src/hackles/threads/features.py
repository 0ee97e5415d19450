"""What was known about a comment at one moment."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hackles.threads.tone import Tone, means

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
    "heat",
)
TONES = (
    "predecessor_tone",
    "successor_tone",
    "parent_tone",
    "ancestor_tone",
    "reply_tone",
    "descendant_tone",
)


class Snapshot(Struct, gc=False):
    thread_id: str
    id: str
    horizon: int
    at: int
    entries: int
    numbers: tuple[float, ...]
    """In the order of `NUMBERS`; NaN where unknown."""
    tones: tuple[Tone, ...]
    """In the order of `TONES`."""


def feature_columns(snapshots: Sequence[Snapshot]) -> dict[str, NDArray[Any]]:
    """A vector for each of `NUMBERS`, and a matrix of ten columns for each of `TONES`."""
    flat = np.fromiter(chain.from_iterable([s.numbers for s in snapshots]), np.float32)
    columns = dict(zip(NUMBERS, flat.reshape(-1, len(NUMBERS)).T, strict=True))
    for index, name in enumerate(TONES):
        columns[name] = means([s.tones[index] for s in snapshots]).astype(np.float32)
    return columns
