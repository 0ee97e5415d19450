"""From a probability to one of three outcomes."""

from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from hackles.models.forecast.metrics import Flags
from hackles.schemas.models import Numbers


class Thresholds(msgspec.Struct, frozen=True):
    """The lowest probability of each outcome but the first."""

    hard: float
    violating: float

    @classmethod
    def chosen(cls, chances: Numbers, not_fine: Flags, violating: Flags, recall: float) -> Self:
        hard = for_recall(chances, not_fine, recall)
        return cls(hard, max(hard, _surest(chances, violating)))

    @property
    def middle(self) -> float:
        return (self.hard + self.violating) / 2

    def ranks(self, chances: Numbers) -> NDArray[np.intp]:
        return np.digitize(chances, [self.hard, self.violating])


def for_recall(chances: Numbers, flags: Flags, recall: float) -> float:
    """The threshold that reaches the recall, lowered as far as that costs no precision."""
    flagged, others = np.sort(chances[flags])[::-1], chances[~flags]
    needed = flagged[int(np.ceil(round(recall * len(flagged), 9))) - 1]
    below = others[others < needed].max(initial=0)
    return float((below + flagged[flagged > below].min(initial=needed)) / 2)


def _surest(chances: Numbers, flags: Flags) -> float:
    """The threshold with the best F0.5, which counts precision twice as much as recall."""
    order = np.argsort(-chances)
    ends = np.flatnonzero(np.diff(chances[order], append=-1))
    scores = flags[order].cumsum()[ends] / (flags.sum() / 4 + ends + 1)
    # Halfway to the next post, but never so far that a toss-up counts as sure.
    best = ends[scores.argmax()]
    last, following = np.append(chances[order], 0)[best : best + 2]
    return float(last - min((last - following) / 2, last / 4))
