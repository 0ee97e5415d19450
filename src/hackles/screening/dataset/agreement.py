"""How far raters agree, beyond chance."""

from collections.abc import Iterable, Sequence

import numpy as np


def ordinal_alpha(ratings: Iterable[Sequence[int]], levels: int) -> float | None:
    """Krippendorff's alpha, for items that each have two or more ratings from 0 to `levels` - 1.

    1 is full agreement and 0 is chance. With only one level in use, it is undefined.
    """
    pairs = np.zeros((levels, levels))
    for given in ratings:
        counts = np.bincount(given, minlength=levels)
        pairs += (np.outer(counts, counts) - np.diag(counts)) / (len(given) - 1)
    totals = pairs.sum(axis=0)
    ranks = totals.cumsum() - totals / 2
    distances = np.subtract.outer(ranks, ranks) ** 2
    by_chance = totals @ distances @ totals
    if not by_chance:
        return None
    return float(1 - (totals.sum() - 1) * (pairs * distances).sum() / by_chance)
