"""How far a thread stands above what is usual in its subreddit, in anger and in forecasts."""

from bisect import bisect_left
from math import exp, sqrt
from typing import NamedTuple

from hackles.formatting import duration
from hackles.schemas.communities import Community
from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.inputs import HEAD_SPREAD, TOPIC
from hackles.schemas.records import Entry
from hackles.threads.hostility import ATTACK

HALF_LIFE_COMMENTS = 20
HALF_LIFE_SECONDS = 6 * 3600
DOUBT = 4.0  # holds heat down while a thread has few comments
ANGER_WEIGHT, FORECAST_WEIGHT, TOPIC_WEIGHT = 0.5, 0.2, 0.12
ANGRY = 1.0  # standard deviations above the usual
RECENT = 12
FEWEST_ANGRY = 3
AT_ODDS = 0.2  # mean rudeness of the angry comments; below it, the anger is at somebody else


def usual_forecast(usual_topic: float) -> float:
    """A subreddit's mean forecast, from its mean topic feature: a line fitted over 180 subreddits.

    >>> round(usual_forecast(0.5), 3)
    0.019
    """
    return 0.019 * exp(9.84 * (usual_topic - 0.5))


class RecentComment(NamedTuple):
    id: str
    author: int
    created_utc: int
    anger: float
    angry: bool
    times_usual_forecast: float
    rudeness: float | None
    attack: bool


class Heat:
    """heat = sum(w * z) / sqrt(sum(w ** 2) + DOUBT)

    z is how far a comment stands above the baseline, and its weight w halves with later comments
    and with time. In an ordinary thread, heat stays within a few units of zero.
    """

    __slots__ = ("_angry_ids", "_peaks", "_recent", "_squares", "_sum", "_time", "value")

    def __init__(self) -> None:
        self.value = self._sum = self._squares = 0.0
        self._time = 0
        self._recent: list[RecentComment] = []
        self._angry_ids: set[str] = set()
        self._peaks = [(0, 0.0)]

    @property
    def peak(self) -> float:
        return self._peaks[-1][1]

    def peak_before(self, time: int) -> float:
        return self._peaks[max(0, bisect_left(self._peaks, (time,)) - 1)][1]

    def add(self, comment: Entry, forecast: float) -> bool:
        """Whether it may raise an alert: it is angry, and the anger is not one person's alone.

        `forecast` is the starter's, on arrival. Bots and moderators' notices do not count.
        """
        if not comment.emotions or comment.bot or comment.moderator:
            return False
        anger, times = comment.emotions[ANGER] / UNIT, 1.0
        deviations = (anger - comment.usual_anger) / comment.anger_spread
        z, angry = ANGER_WEIGHT * deviations, deviations >= ANGRY
        if comment.usual_topic:
            times = forecast / usual_forecast(comment.usual_topic)
            topic = (comment.text_features[TOPIC] / UNIT - comment.usual_topic) / HEAD_SPREAD
            z += FORECAST_WEIGHT * (times - 1) + TOPIC_WEIGHT * topic
        elapsed = max(0, comment.created_utc - self._time)
        decay = 0.5 ** (1 / HALF_LIFE_COMMENTS + elapsed / HALF_LIFE_SECONDS)
        self._time += elapsed
        self._sum = self._sum * decay + z
        self._squares = self._squares * decay * decay + 1
        self.value = self._sum / sqrt(self._squares + DOUBT)
        if self.value > self.peak:
            self._peaks.append((comment.at, self.value))
        hostility = comment.score("rudeness"), (comment.score("attack") or 0) >= ATTACK
        self._recent.append(
            RecentComment(comment.id, comment.author, self._time, anger, angry, times, *hostility)
        )
        del self._recent[:-RECENT]
        if not angry:
            return False
        self._angry_ids.add(comment.id)
        authors = [one.author for one in self._recent if one.angry]
        return len(authors) >= FEWEST_ANGRY and len(set(authors)) > 1

    def add_edit(self, edit: Entry) -> bool:
        """As `add`. It counts only if it turns a comment angry, so no anger counts twice."""
        angry = edit.emotions[ANGER] / UNIT >= edit.usual_anger + ANGRY * edit.anger_spread
        if not angry or edit.id in self._angry_ids:
            return False
        return self.add(edit, usual_forecast(edit.usual_topic))

    def is_shared(self) -> bool:
        """Whether those who are angry are civil to each other."""
        known = [one.rudeness for one in self._recent if one.angry and one.rudeness is not None]
        return sum(known) < AT_ODDS * len(known)

    def attack_ids(self) -> list[str]:
        """Those of the recent angry comments that are attacks."""
        return [one.id for one in self._recent if one.angry and one.attack]

    def explain(self, comment: Entry, community: Community) -> tuple[list[str], str, list[str]]:
        """Reasons, the worst recent comment's id, and the ids of the angry ones."""
        recent = self._recent
        angry = [one for one in recent if one.angry]
        people = len({one.author for one in angry})
        mean = sum(one.anger for one in recent) / len(recent)
        reasons = [
            f"{len(angry)} of the last {len(recent)} {community.comment_noun}s are angry, "
            f"from {people} people in {duration(angry[-1].created_utc - angry[0].created_utc)}",
            f"Anger averages {mean:.2f} in them; "
            f"{comment.usual_anger:.2f} is usual in {community.display}",
        ]
        times = sum(one.times_usual_forecast for one in recent) / len(recent)
        if self.is_shared():
            reasons.append("The anger seems to be at something else, and not at each other")
        elif times >= 1.5 and community.has_votes:
            reasons.append(f"They are {times:.1f} times as likely as usual to split the votes")
        worst = max(angry, key=lambda one: one.anger + 2 * (one.rudeness or 0))
        return reasons, worst.id, [one.id for one in angry]
