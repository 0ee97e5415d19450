"""Windows of token ids as arrays."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


class Flat(NamedTuple):
    ids: Indices
    starts: Indices
    lengths: Indices


def flatten(windows: list[list[int]]) -> Flat:
    lengths = np.fromiter(map(len, windows), np.int64, len(windows))
    ids = np.fromiter(chain.from_iterable(windows), np.int64, lengths.sum())
    return Flat(ids, lengths.cumsum() - lengths, lengths)
