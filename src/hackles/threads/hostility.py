"""Who has been hostile to whom in a thread, as the numbers that the fight model reads."""

from collections import defaultdict, deque
from math import log1p
from typing import NamedTuple
from zlib import crc32

from hackles.schemas.emotions import UNIT
from hackles.schemas.records import Entry

FLOOR = 0.05
"""A comment that scores less for rudeness is calm."""
ATTACK = 0.25
THREAT_ABUSE, THREAT_PRODUCT = 0.03, 0.015
"""Abuse aimed at a participant: its score, and that times attack. Being rare, it scores low."""
CHAIN_DECAY = 0.85  # for each reply
RECENT_DECAY = 0.5 ** (1 / 30)  # for each comment
DEEPEST = 6
NEARBY = 4  # comments, among which a parent is guessed
UNTHREADED = 0.15
"""The share of comments with no parent that are by somebody who has already spoken, on a forum."""
NOBODY = 0
"""Stands for the author of a post that has not been seen."""


class Features(NamedTuple):
    """A comment's own scores, and the hostility that came before it. Sums are logarithmic."""

    attack: float
    rudeness: float
    toxicity: float
    parent_toxicity: float
    depth: float
    chain: float
    """The comments that it descends from, the nearest counting most."""
    people: float
    """All that its author and its target have written or received."""
    worst: float
    """The highest score for attack among those."""
    recent: float
    """The whole thread, the latest comments counting most."""


class HostileComment(NamedTuple):
    id: str
    parent_id: str
    """Guessed, if it names none. Empty if it answers the post."""
    at: int
    created_utc: int
    author: int
    target: int
    is_threat: bool
    features: Features

    @property
    def attack(self) -> float:
        return self.features.attack

    @property
    def is_attack(self) -> bool:
        return self.attack >= ATTACK or self.is_threat


class _Link(NamedTuple):
    """What a reply inherits from a comment."""

    id: str
    author: int
    chain: float = 0.0
    toxicity: float = 0.0
    depth: int = 0
    parent_id: str = ""


class Hostility:
    """Running sums by person and along each reply chain. A calm comment only takes its place."""

    def __init__(self) -> None:
        self._post = _Link("", NOBODY)
        self._links: dict[str, _Link] = {}
        self._nearby: deque[_Link] = deque(maxlen=NEARBY)
        self._spoken: set[int] = set()
        self._parentless = self._returns = 0
        self._counted: dict[str, tuple[bool, bool]] = {}
        """Of each hostile comment: whether it is a threat, and whether an attack."""
        self._involved: dict[int, float] = defaultdict(float)
        self._between: dict[frozenset[int], float] = defaultdict(float)
        self._worst: dict[int, float] = defaultdict(float)
        self._recent = 0.0

    def add_post(self, post: Entry) -> None:
        self._post = _Link("", post.author)

    def add(self, comment: Entry) -> HostileComment | None:
        """None if it is calm. An edit counts as a new comment, if it is of a graver kind."""
        scores = {} if comment.bot or comment.moderator else comment.scores
        attack, toxicity = scores.get("attack", 0) / UNIT, scores.get("toxicity", 0) / UNIT
        rudeness = max(attack, scores.get("rudeness", 0) / UNIT)  # every attack is rude
        abuse = scores.get("abuse", 0) / UNIT
        threat = abuse >= THREAT_ABUSE and attack * abuse >= THREAT_PRODUCT
        gravity = threat, attack >= ATTACK
        if comment.id in self._counted and gravity <= self._counted[comment.id]:
            return None
        if comment.poster:
            self.add_post(comment)
        parent = self._parent_of(comment)
        weight = (attack + rudeness) / 2 if rudeness >= FLOOR else 0.0
        chain = CHAIN_DECAY * parent.chain + weight
        link = _Link(comment.id, comment.author, chain, toxicity, parent.depth + 1, parent.id)
        self._links[comment.id] = link
        self._nearby.append(link)
        self._spoken.add(comment.author)
        self._recent *= RECENT_DECAY
        if not weight:
            return None
        features = Features(attack, rudeness, toxicity, *self._before(comment.author, parent))
        self._count(comment, parent.author, attack, weight)
        self._counted[comment.id] = gravity
        place = comment.id, parent.id, comment.at, comment.created_utc, comment.author
        return HostileComment(*place, parent.author, threat, features)

    def _before(self, author: int, parent: _Link) -> tuple[float, ...]:
        pair = frozenset((author, parent.author))
        people = sum(self._involved[one] for one in pair) - self._between[pair] * (len(pair) - 1)
        worst = max(self._worst[one] for one in pair)
        sums = map(log1p, (min(parent.depth, DEEPEST), parent.chain, people))
        return parent.toxicity, *sums, worst, log1p(self._recent)

    def _count(self, comment: Entry, target: int, attack: float, weight: float) -> None:
        pair = frozenset((comment.author, target))
        for one in pair:
            self._involved[one] += weight
            self._worst[one] = max(self._worst[one], attack)
        self._between[pair] += weight
        self._recent += weight

    def _parent_of(self, comment: Entry) -> _Link:
        """On a forum, people answer each other without naming a parent.

        Somebody who has spoken before, and again names none, is taken to answer the most hostile
        of the last few comments. So is everybody, once that is common in the thread.
        """
        edited = self._links.get(comment.id)
        if parent_id := edited.parent_id if edited else comment.parent_id:
            return self._links.get(parent_id) or _Link(parent_id, crc32(parent_id.encode()))
        if edited:
            return self._post
        returning = comment.author in self._spoken
        self._parentless += 1
        self._returns += returning
        if not returning and self._returns < max(2, UNTHREADED * self._parentless):
            return self._post
        others = [one for one in reversed(self._nearby) if one.author != comment.author]
        return max(others, key=lambda one: one.chain, default=self._post)
