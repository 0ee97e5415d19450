"""Predecessors and successors by position in the discussion, as the paper defines them."""

from bisect import bisect_left
from math import nan

from hackles.threads.tone import Tone

Activity = tuple[int, int, float, float]
"""Comments, their distinct authors, the seconds that they span, and the mean gap between them."""


class Positions:
    """Append-only. Looking back costs O(1); so does looking ahead, in order of position."""

    __slots__ = ("_authors_before", "_cursors", "_is_latest", "_latest", "_times", "_totals")

    def __init__(self) -> None:
        self._times: list[int] = []
        self._totals: list[Tone] = [0]
        self._authors_before: list[int] = []
        self._latest: dict[int, int] = {}
        self._is_latest = bytearray()
        self._cursors: dict[int, list[int]] = {}

    def __len__(self) -> int:
        return len(self._times)

    @property
    def authors(self) -> int:
        return len(self._latest)

    @property
    def total(self) -> Tone:
        return self._totals[-1]

    @property
    def last_time(self) -> int:
        return self._times[-1] if self._times else 0

    def append(self, author: int, created_utc: int, tone: Tone) -> int:
        """Returns the position. A comment that arrives late takes the time of the one before."""
        position = len(self._times)
        self._times.append(max(created_utc, self.last_time))
        self._totals.append(self._totals[-1] + tone)
        self._authors_before.append(len(self._latest))
        previous = self._latest.get(author)
        if previous is not None:
            self._is_latest[previous] = 0
            for cursor in self._cursors.values():
                cursor[1] -= previous < cursor[0]
        self._latest[author] = position
        self._is_latest.append(1)
        return position

    def share_within(self, seconds: int) -> float:
        """The share of the comments that came this shortly before the latest."""
        times = self._times
        return 1 - (bisect_left(times, times[-1] - seconds) + 1) / len(times)

    def seconds_for(self, comments: int) -> float:
        """The time that the latest few took to come."""
        times = self._times
        return times[-1] - times[-1 - comments] if len(times) > comments else nan

    def predecessors(self, position: int) -> tuple[Activity, Tone]:
        """The span runs from the first of them to this comment."""
        times = self._times
        gap = (times[position - 1] - times[0]) / (position - 1) if position > 1 else nan
        span = times[position] - times[0]
        return (position, self._authors_before[position], span, gap), self._totals[position]

    def successors(self, position: int, reader: int) -> tuple[Activity, Tone]:
        """The span runs from this comment to the last of them.

        Each `reader` keeps its place, and pays only for the distance from its previous call.
        """
        times, first = self._times, position + 1
        count = len(times) - first
        if not count:
            return (0, 0, 0, nan), 0
        # A cursor is a position, and the number of authors who wrote only before it.
        cursor = self._cursors.setdefault(reader, [0, 0])
        place, left = cursor
        left += self._is_latest.count(1, place, first) - self._is_latest.count(1, first, place)
        cursor[:] = first, left
        gap = (times[-1] - times[first]) / (count - 1) if count > 1 else nan
        activity = count, len(self._latest) - left, times[-1] - times[position], gap
        return activity, self._totals[-1] - self._totals[first]
