"""Holds out a fifth of a data set, with duplicates on one side."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.cluster import DBSCAN

HELD_OUT = 0.2
LIKENESS_SIDE = 12
SAME_PICTURE = 4
"""The most that two likenesses of one picture differ, as a root mean square out of 255."""


def likeness(picture: Image.Image) -> NDArray[np.float32]:
    """Nearly the same after a picture is resized or saved again."""
    small = picture.resize((LIKENESS_SIDE, LIKENESS_SIDE), Image.Resampling.BOX)
    return np.asarray(small, np.float32).ravel()


def same_pictures(likenesses: dict[str, NDArray[np.float32]]) -> dict[str, int]:
    """A number for each post, which it shares with its duplicates."""
    if not likenesses:
        return {}
    rows = np.array(list(likenesses.values()))
    groups = DBSCAN(SAME_PICTURE * math.sqrt(rows.shape[1]), min_samples=1).fit_predict(rows)
    return dict(zip(likenesses, groups.tolist(), strict=True))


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
