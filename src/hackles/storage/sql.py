"""Pieces of SQL that must mean the same in every query."""

from hackles.schemas.emotions import EMOTIONS, UNIT
from hackles.schemas.events import Kind
from hackles.schemas.records import Alert

COMMENT = f"kind = {Kind.COMMENT.value}"
POST = f"kind = {Kind.POST.value}"
KEY = "lower(subreddit)"
"""As `community_key`, for comparing with names that a user typed."""
SUBREDDIT = f"({{subreddit:String}} = '' OR {KEY} = lower({{subreddit:String}}))"
SUBREDDITS = f"(empty({{subreddits:Array(String)}}) OR {KEY} IN {{subreddits:Array(String)}})"
ALERT = ", ".join(Alert.__struct_fields__)
TEXT = "if((erased OR state != 'present') AND empty(text), NULL, text)"
VALUES = "{values:Array(String)}"
"""See `Database._query_each`."""
LIVE = "shard IN (SELECT shard FROM checkpoints WHERE live)"
"""The journal's rows that were not replayed."""
PEOPLE = f"{COMMENT} AND notEmpty(emotions) AND NOT bot AND NOT moderator"
"""The journal's rows that count towards tone."""
CLOCK = """greatest(
    (SELECT max(at) FROM journal), (SELECT maxIf(clock, live) FROM checkpoints FINAL)
)"""
"""The store's present. A replayed label that is due later has not been released."""


def score(name: str) -> str:
    """A journal row's score, from 0 to 1. NULL if its text was gone, or the score is newer."""
    if name in EMOTIONS:
        return f"if(empty(emotions), NULL, emotions[{EMOTIONS.index(name) + 1}] / {UNIT})"
    return f"if(mapContains(scores, '{name}'), scores['{name}'] / {UNIT}, NULL)"
