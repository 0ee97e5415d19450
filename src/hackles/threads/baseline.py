"""How angry and how contentious each subreddit usually is."""

from collections import defaultdict
from collections.abc import Iterable
from math import sqrt

from hackles.schemas.emotions import UNIT

BUCKET = 600
WINDOW = 7 * 24 * 3600
PRIOR_COMMENTS = 50
LEAST_SPREAD = 0.1
TYPICAL_TOPIC = 0.5
_BUCKETS = WINDOW // BUCKET
# Bits for each of a count, a sum, a sum of squares and the topic feature's sum, as in `tone`.
_LANE = 80


class Baseline:
    """The week before the current ten minutes began, under one emotion model.

    It starts from what is typical of Reddit, which weighs as much as `PRIOR_COMMENTS`.
    """

    __slots__ = ("_bucket", "_prior", "_sums", "_total", "_value")

    def __init__(self, typical: tuple[float, float]) -> None:
        self._prior, self._value = typical, (*typical, TYPICAL_TOPIC)
        self._sums: dict[int, int] = {}
        self._bucket = self._total = 0

    def add(self, bucket: int, count: int, total: int, squares: int, topic: int) -> None:
        sums = count | total << _LANE | squares << 2 * _LANE | topic << 3 * _LANE
        self._sums[bucket] = self._sums.get(bucket, 0) + sums
        if bucket < self._bucket:
            self._bucket = 0

    def put(self, bucket: int, *sums: int) -> None:
        """In place of what the bucket held."""
        self._sums[bucket] = 0
        self.add(bucket, *sums)

    def at(self, time: int) -> tuple[float, float, float]:
        """Anger's mean and standard deviation, and the topic feature's mean."""
        bucket, sums = time // BUCKET, self._sums
        if bucket == self._bucket:
            return self._value
        if 0 < bucket - self._bucket < len(sums):
            passed = range(self._bucket, bucket)
            self._total += sum(sums.get(b, 0) - sums.get(b - _BUCKETS, 0) for b in passed)
        else:
            self._total = sum(v for b, v in sums.items() if bucket - _BUCKETS <= b < bucket)
        count, total, squares, topic = (
            self._total >> _LANE * i & (1 << _LANE) - 1 for i in range(4)
        )
        typical, spread = self._prior
        weight = count + PRIOR_COMMENTS
        mean = (total / UNIT + PRIOR_COMMENTS * typical) / weight
        square = (squares / UNIT**2 + PRIOR_COMMENTS * (spread**2 + typical**2)) / weight
        usual_topic = (topic / UNIT + PRIOR_COMMENTS * TYPICAL_TOPIC) / weight
        self._bucket = bucket
        self._value = mean, sqrt(max(square - mean**2, LEAST_SPREAD**2)), usual_topic
        return self._value


def baselines(
    typical: tuple[float, float], sums: Iterable[tuple[str, int, int, int, int, int]]
) -> dict[str, Baseline]:
    """By subreddit, from rows of a subreddit and the arguments of `Baseline.add`."""
    found: dict[str, Baseline] = defaultdict(lambda: Baseline(typical))
    for subreddit, *row in sums:
        found[subreddit].add(*row)
    return found
