"""Screened posts, and what people made of them."""

from collections.abc import Iterable
from statistics import median
from typing import Literal, get_args

from msgspec import Struct

Judgement = Literal["fine", "hard to judge", "violating"]
"""A moderator's verdict, and the model's outcome."""
JUDGEMENTS: tuple[Judgement, ...] = get_args(Judgement)
FINE, HARD, VIOLATING = JUDGEMENTS
FAILED = "failed"
"""The outcome of a post whose image could not be had."""
View = Literal["waiting", "judged", "passed"]


class Unscreened(Struct):
    thread_id: str
    subreddit: str
    title: str
    flair: str
    address: str
    expires: int
    attempts: int
    """The downloads that have failed so far."""


class Screening(Struct):
    """What stays of a screened post: no text, picture or address."""

    thread_id: str
    subreddit: str
    at: int
    attempts: int
    model: str
    encoders: str
    outcome: str
    probability: float | None = None
    taught: int = 0
    """The number of judged posts that the model had learnt from."""
    vector: list[float] = []
    problem: str = ""
    retry_at: int = 0


class Case(Struct):
    """What a moderator is shown. It is erased with the post's text."""

    thread_id: str
    subreddit: str
    expires: int
    title: str
    flair: str
    tags: list[str] = []
    weights: list[float] = []
    image: bytes = b""
    blurred: bytes = b""


class Verdict(Struct):
    thread_id: str
    subreddit: str
    at_ms: int
    who: str
    verdict: Judgement
    practice: bool


def consensus(verdicts: Iterable[Judgement]) -> Judgement:
    """The median. A team that is split down the middle has found the post hard to judge."""
    middle = median(map(JUDGEMENTS.index, verdicts))
    return FINE if middle == 0 else VIOLATING if middle == 2 else HARD
