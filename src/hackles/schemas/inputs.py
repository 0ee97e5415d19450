"""The names of what a forecast is made from."""

from typing import Final

VERSION: Final = 2
"""Rises when the inputs change their meaning. Models learn from this version only."""

HEADS: Final = ("contested", "downvoted", "disputing", "topic")
"""Read from the wording: that a comment will split the votes, that it will lose them, that it
answers a comment which does, and that its thread has many such. Each is 0.5 for a typical text."""
HEAD_SPREAD: Final = 1 / 12
"""A head's standard deviation, so that six either way fit between 0 and 1."""
TOPIC: Final = HEADS.index("topic")
FEELINGS: Final = ("anger", "other_negative", "love", "amusement")
SHAPES: Final = ("length", "question", "quotation", "link")
INCIVILITY: Final = ("rudeness", "attack", "toxicity")
"""Last, since what was stored with version 1 ends before them."""
TEXT_FEATURES: Final = (*HEADS, *FEELINGS, *SHAPES, *INCIVILITY)
"""Everything that a forecast knows of one text. Each runs from 0 to 1."""
SUMMED: Final = (*HEADS, "anger", "rudeness")
"""The text features that are also averaged over each of `SETS`."""

FROM_TABLES: Final = (
    "predecessors",
    "predecessor_authors",
    "seconds_since_first",
    "successors",
    "successor_authors",
    "depth",
    "reply_delay",
    "replies",
    "descendants",
)
ON_ARRIVAL: Final = (
    "post_age",
    "by_poster",
    "to_poster",
    "author_earlier",
    "exchange",
    "earlier_siblings",
    "parent_post_age",
    "branch_position",
    "share_last_hour",
    "share_last_4_hours",
    "seconds_for_last_5",
)
CHANGING: Final = (
    "horizon",
    "siblings",
    "branch_share",
    "exchange_share",
    "author_share",
    "new_authors",
    "new_repliers",
    "seconds_to_last_reply",
)
SETS: Final = (
    "parent",
    "thread",
    "author",
    "received",
    "parent_author",
    "branch",
    "descendant",
    "successor",
)
COUNTED: Final = ("author", "received", "branch")
INPUTS: Final = (
    *FROM_TABLES,
    *ON_ARRIVAL,
    *TEXT_FEATURES,
    *CHANGING,
    *(f"{name}_comments" for name in COUNTED),
    *(f"{name}_{feature}" for name in SETS for feature in SUMMED),
)
FIRST_INPUTS: Final = tuple(name for name in INPUTS if not name.endswith(INCIVILITY))
"""Those of version 1, which stores still hold."""
