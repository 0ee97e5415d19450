"""Who has been hostile to whom in a thread, as the numbers that the fight model reads."""

from collections import defaultdict
from math import log1p
from typing import NamedTuple

from hackles.schemas.records import Entry

FEATURES = (
    "attack",
    "rudeness",
    "author_earlier",
    "author_received",
    "target_earlier",
    "target_received",
    "chain",
    "thread",
)
"""The comment's own scores, and sums of the hostility that came before it."""
FLOOR = 0.1
"""A comment that scores less for rudeness and for abuse is calm."""
ATTACK = 0.3
THREAT = 0.5
"""Abuse that is aimed at a participant: both scores must reach this."""
CHAIN_DECAY = 0.7  # for each reply
NOBODY = 0
"""Stands for the author of a post or a parent that has not been seen."""


class HostileComment(NamedTuple):
    id: str
    parent_id: str
    at: int
    created_utc: int
    author: int
    target: int
    attack: float
    threat: float
    features: tuple[float, ...]

    @property
    def is_attack(self) -> bool:
        return self.attack >= ATTACK

    @property
    def is_threat(self) -> bool:
        return self.threat >= THREAT


class Hostility:
    """Running sums by person and along each reply chain. A calm comment only takes its place."""

    __slots__ = (
        "_comments",
        "_counted",
        "_poster",
        "_received",
        "_total",
        "_unthreaded",
        "_written",
    )

    def __init__(self) -> None:
        self._comments: dict[str, tuple[int, float]] = {}
        """Each one's author, and the hostility of the chain that ends in it."""
        self._counted: set[str] = set()
        self._written: dict[int, float] = defaultdict(float)
        self._received: dict[int, float] = defaultdict(float)
        self._unthreaded: list[Entry] = []
        """The latest hostile comment that names no parent, of each of the last two authors."""
        self._poster, self._total = NOBODY, 0.0

    def add_post(self, post: Entry) -> None:
        self._poster = post.author

    def add(self, comment: Entry) -> HostileComment | None:
        """None if it is calm. An edit counts as a new comment, unless it was hostile already."""
        if comment.id in self._counted:
            return None
        author, rudeness = comment.author, comment.score("rudeness") or 0.0
        abuse = comment.score("abuse") or 0.0
        if comment.poster:
            self._poster = author
        target, chain = self._comments.get(comment.parent_id) or self._answered(comment)
        if max(rudeness, abuse) < FLOOR or comment.bot or comment.moderator:
            self._comments[comment.id] = author, CHAIN_DECAY * chain
            return None
        attack = comment.score("attack") or 0.0
        written, received = self._written, self._received
        earlier = (written[author], received[author], written[target], received[target])
        features = attack, rudeness, *map(log1p, (*earlier, chain, self._total))
        weight = (attack + rudeness) / 2
        written[author] += weight
        received[target] += weight
        self._total += weight
        self._comments[comment.id] = author, CHAIN_DECAY * chain + weight
        self._counted.add(comment.id)
        if not comment.parent_id:
            self._unthreaded = [*[e for e in self._unthreaded if e.author != author][-1:], comment]
        place = comment.id, comment.parent_id, comment.at, comment.created_utc
        return HostileComment(*place, author, target, attack, min(attack, abuse), features)

    def _answered(self, comment: Entry) -> tuple[int, float]:
        """Whom a comment answers if its parent does not say, and their chain's hostility.

        On a forum, those who quarrel take turns without naming a parent. Somebody who comes
        back with no parent is answering the last to be hostile that way, and not the poster.
        """
        if comment.parent_id:
            return NOBODY, 0.0
        if self._written.get(comment.author):
            for earlier in reversed(self._unthreaded):
                if earlier.author != comment.author:
                    return self._comments[earlier.id]
        return self._poster, 0.0
