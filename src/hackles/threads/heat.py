"""How far a thread's recent anger stands above what is usual in its subreddit."""

from math import sqrt
from typing import NamedTuple

from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.records import Entry
from hackles.schemas.words import duration

HALF_LIFE_COMMENTS = 20
HALF_LIFE_SECONDS = 6 * 3600
DOUBT = 4.0  # holds heat down while a thread has few comments
ANGRY = 1.0  # standard deviations above the usual
RECENT = 12
FEWEST_ANGRY = 4


class Reading(NamedTuple):
    id: str
    author: int
    created_utc: int
    anger: float
    angry: bool


class Heat:
    """heat = sum(w * z) / sqrt(sum(w ** 2) + DOUBT)

    z is a comment's anger in standard deviations from the baseline, and its weight w halves with
    later comments and with time. In an ordinary thread, heat stays within a few units of zero.
    """

    __slots__ = ("_recent", "_squares", "_sum", "_time", "peak", "value")

    def __init__(self) -> None:
        self.value = self.peak = self._sum = self._squares = 0.0
        self._time = 0
        self._recent: list[Reading] = []

    def add(self, comment: Entry) -> bool:
        """Whether the comment is angry. Bots and moderators' notices do not count."""
        if not comment.emotions or comment.bot or comment.moderator:
            return False
        anger = comment.emotions[ANGER] / UNIT
        z = (anger - comment.usual_anger) / comment.anger_spread
        elapsed = max(0, comment.created_utc - self._time)
        decay = 0.5 ** (1 / HALF_LIFE_COMMENTS + elapsed / HALF_LIFE_SECONDS)
        self._time += elapsed
        self._sum = self._sum * decay + z
        self._squares = self._squares * decay * decay + 1
        self.value = self._sum / sqrt(self._squares + DOUBT)
        self.peak = max(self.peak, self.value)
        self._recent.append(Reading(comment.id, comment.author, self._time, anger, z >= ANGRY))
        del self._recent[:-RECENT]
        return z >= ANGRY

    def explain(self, comment: Entry) -> tuple[list[str], str] | None:
        """Reasons and the angriest comment's id, unless the anger is one remark or one person's."""
        recent = self._recent
        angry = [reading for reading in recent if reading.angry]
        people = len({reading.author for reading in angry})
        if len(angry) < FEWEST_ANGRY or people < 2:
            return None
        mean = sum(reading.anger for reading in recent) / len(recent)
        reasons = [
            f"{len(angry)} of the last {len(recent)} comments are angry, from {people} people "
            f"in {duration(angry[-1].created_utc - angry[0].created_utc)}",
            f"Anger averages {mean:.2f} in them; "
            f"{comment.usual_anger:.2f} is usual in r/{comment.subreddit}",
        ]
        return reasons, max(angry, key=lambda reading: reading.anger).id
