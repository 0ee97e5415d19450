"""Token ids cut into windows that a model can read."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


class Windows(NamedTuple):
    ids: Indices
    """Every window, end to end."""
    starts: Indices
    lengths: Indices
    counts: Indices
    """How many of the windows each text has. Even an empty text has one."""


def cut(
    texts: Sequence[Sequence[int]], size: int, before: Sequence[int], after: Sequence[int] = ()
) -> Windows:
    """All of each text, in the fewest even parts that fit `size` with their marks around them."""
    totals = np.fromiter(map(len, texts), np.int64, len(texts))
    counts = np.maximum(1, -(-totals // (size - len(before) - len(after))))
    part = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    total, parts = totals.repeat(counts), counts.repeat(counts)
    lengths = total * (part + 1) // parts - total * part // parts + len(before) + len(after)
    starts = lengths.cumsum() - lengths

    ids = np.full(lengths.sum(), -1)
    ids[starts[:, None] + np.arange(len(before))] = before
    ids[(starts + lengths)[:, None] + np.arange(-len(after), 0)] = after
    ids[ids < 0] = np.fromiter(chain.from_iterable(texts), np.int64, totals.sum())
    return Windows(ids, starts, lengths, counts)
