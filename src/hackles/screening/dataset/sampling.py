"""Chooses the posts of a data set, after Chancellor et al.: by tags, removals and likeness."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.stats import hypergeom, rankdata
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from hackles.screening.records import FINE, VIOLATING, Judgement, consensus

TAGS_A_ROUND = 20
LUCK = 0.01
"""The most that the chance of a new tag's co-occurrence may be, were it unrelated."""
PULL = 0.25
"""How far it must move a post's chance of being in the sample towards certainty."""
Phrase = frozenset[str]
"""A post has it if it has all of its tags."""
Source = Literal["verdict", "removal", "hard negative", "ordinary"]


class Stored(Struct):
    id: str
    title: str
    flair: str
    address: str
    removed: bool | None
    verdicts: list[Judgement]
    encoders: str
    vector: bytes
    tags: frozenset[str] = frozenset()

    def has_any(self, phrases: Collection[Phrase]) -> bool:
        return any(phrase <= self.tags for phrase in phrases)


class SampledPost(Struct):
    post: Stored
    label: Judgement
    source: Source


def snowball(
    posts: Sequence[Stored], seeds: Collection[Phrase], rounds: int
) -> tuple[list[Stored], list[str]]:
    """The posts with a seed, or with a tag that goes with them; and those tags."""
    everywhere = Counter(tag for post in posts for tag in post.tags)
    sample = [post for post in posts if post.has_any(seeds)]
    added: list[str] = []
    for _ in range(rounds if sample else 0):
        shared = Counter(tag for post in sample for tag in post.tags)
        # A tag that is found only within the sample would add no post to it.
        tags = sorted(tag for tag in shared if 1 < shared[tag] < everywhere[tag])
        together, alone = (np.array([count[tag] for tag in tags]) for count in (shared, everywhere))
        luck = hypergeom.sf(together - 1, len(posts), len(sample), alone)
        base = len(sample) / len(posts)
        close = (luck <= LUCK) & (together >= alone * (base + PULL * (1 - base)))
        added += [tags[n] for n in np.argsort(luck, kind="stable") if close[n]][:TAGS_A_ROUND]
        sample = [post for post in posts if post.has_any(seeds) or post.tags.intersection(added)]
    return sample, added


def choose(
    posts: Sequence[Stored], sample: Sequence[Stored], hard: float, ordinary: float
) -> list[SampledPost]:
    """Every judged post, the sample's removals, and so many of each kind of negative for each."""
    chosen = [SampledPost(p, consensus(p.verdicts), "verdict") for p in posts if p.verdicts]
    chosen += [SampledPost(p, VIOLATING, "removal") for p in sample if p.removed and not p.verdicts]
    positives = [example.post for example in chosen if example.label != FINE]
    near = _likest_first([post for post in sample if _stayed_up(post)], positives)
    chosen += [SampledPost(p, FINE, "hard negative") for p in near[: round(hard * len(positives))]]
    taken = {example.post.id for example in chosen}
    rest = [post for post in posts if _stayed_up(post) and post.id not in taken]
    drawn = random.Random(0).sample(rest, min(len(rest), round(ordinary * len(positives))))
    return chosen + [SampledPost(post, FINE, "ordinary") for post in drawn]


def _stayed_up(post: Stored) -> bool:
    return post.removed is False and not post.verdicts


def _likest_first(posts: Sequence[Stored], positives: Sequence[Stored]) -> list[Stored]:
    """By tags, or by vectors where the text is erased. Ranks put the two on one scale."""
    ranks: dict[str, float] = {}
    measures: list[tuple[Callable[[Stored], object], Callable[[list[Stored]], Any]]] = [
        (lambda post: post.tags, _tag_rows),
        (lambda post: post.vector, _vector_rows),
    ]
    for has, to_rows in measures:
        ours, theirs = [p for p in posts if has(p) and p.id not in ranks], [*filter(has, positives)]
        if ours and theirs:
            rows = to_rows(ours + theirs)
            nearest = NearestNeighbors(n_neighbors=1, metric="cosine").fit(rows[len(ours) :])
            distances = nearest.kneighbors(rows[: len(ours)])[0].ravel()
            ranks.update(zip((p.id for p in ours), rankdata(distances) / len(ours), strict=True))
    return sorted(posts, key=lambda post: ranks.get(post.id, 1.0))


def _tag_rows(posts: list[Stored]) -> Any:
    return TfidfVectorizer(analyzer=sorted).fit_transform(post.tags for post in posts)


def _vector_rows(posts: list[Stored]) -> NDArray[np.float32]:
    return np.array([np.frombuffer(post.vector, "<f4") for post in posts])
