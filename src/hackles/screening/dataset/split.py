"""Holds out a fifth of a data set, with duplicates on one side."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import radius_neighbors_graph
from sklearn.preprocessing import normalize

HELD_OUT = 0.2
FINGERPRINT_SIDE = 16
SAME_PICTURE = 0.95
"""The correlation between two fingerprints from which their pictures are near-duplicates."""
Fingerprint = NDArray[np.float64]


def fingerprint(picture: Image.Image) -> Fingerprint:
    """A grey thumbnail, which is nearly the same after a picture is resized or saved again."""
    small = np.asarray(picture.convert("L").resize((FINGERPRINT_SIDE,) * 2), float).ravel()
    return np.asarray(small - small.mean())


def near_duplicates(fingerprints: Sequence[Fingerprint]) -> csr_array:
    """A matrix that marks each pair of near-duplicate pictures."""
    radius = math.sqrt(2 * (1 - SAME_PICTURE))  # between unit vectors that correlate so well
    return csr_array(radius_neighbors_graph(normalize(fingerprints), radius))


def same_pictures(fingerprints: dict[str, Fingerprint]) -> dict[str, int]:
    """A number for each post, which it shares with its near-duplicates."""
    if not fingerprints:
        return {}
    _, groups = connected_components(near_duplicates(list(fingerprints.values())))
    return dict(zip(fingerprints, groups.tolist(), strict=True))


def held_out(labels: Sequence[str], groups: Sequence[Hashable]) -> set[int]:
    """The positions of whole groups, with about a fifth of each label and never all of one."""
    members = defaultdict(list)
    for position, group in enumerate(groups):
        members[group].append(position)
    room = Counter({k: min(n - 1, math.ceil(HELD_OUT * n)) for k, n in Counter(labels).items()})
    chosen: set[int] = set()
    for positions in random.Random(0).sample(list(members.values()), len(members)):
        if (needed := Counter(labels[position] for position in positions)) <= room:
            room -= needed
            chosen.update(positions)
    return chosen
