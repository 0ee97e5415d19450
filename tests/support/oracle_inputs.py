"""What a forecast is made from, worked out slowly from the manual's definitions."""

from functools import cache
from itertools import accumulate
from math import inf, nan
from zlib import crc32

from hackles.schemas.events import Kind

UNIT = 10_000
TEXT_FEATURES = [
    *("contested", "downvoted", "disputing", "topic"),
    *("anger", "other_negative", "love", "amusement"),
    *("length", "question", "quotation", "link"),
    *("rudeness", "attack", "toxicity"),
]
AVERAGED = ["contested", "downvoted", "disputing", "topic", "anger", "rudeness"]
FROM_TABLES = [
    *("predecessors", "predecessor_authors", "seconds_since_first", "successors"),
    *("successor_authors", "depth", "reply_delay", "replies", "descendants"),
]
MADE_UP = inf
"""Stands for any value from 0 to 1: the engine invents features when it has no text to borrow."""


def mean(values):
    return sum(values) / len(values) if values else nan


def authors(comments):
    return len({one.author for one in comments})


def inputs(comment, known, tables, sets):
    """`known` is the thread so far, in order. `sets` are those that the tables define."""
    talk = Conversation(known)
    sets = sets | talk.sets(comment)
    found = {name: tables[name] for name in FROM_TABLES}
    found |= talk.on_arrival(comment) | talk.since(comment) | talk.text_features(comment)
    found |= {f"{name}_comments": len(sets[name]) for name in ("author", "received", "branch")}
    for name, members in sets.items():
        texts = [talk.text_features(one) for one in members]
        found |= {f"{name}_{each}": mean([text[each] for text in texts]) for each in AVERAGED}
    return found


class Conversation:
    def __init__(self, known):
        self.known = known
        self.comments = [one for one in known if one.kind == Kind.COMMENT]
        self.by_id = {one.id: one for one in self.comments}
        self.position = cache(list(self.by_id).index)

    def before(self, comment):
        return self.comments[: self.position(comment.id)]

    def answered(self, comment):
        """The comment that it replies to, if that came first."""
        parent = self.by_id.get(comment.parent_id)
        return parent if parent and self.position(parent.id) < self.position(comment.id) else None

    def branch(self, comment):
        parent = self.answered(comment)
        return self.branch(parent) if parent else self.position(comment.id)

    def exchange(self, comment):
        parent = self.answered(comment)
        mine = parent and self.answered(parent)
        traded = mine and mine.author == comment.author != parent.author
        return self.exchange(parent) + 1 if traded else 0

    def text_features(self, entry):
        """A comment whose text is gone borrows an earlier one's, picked by its id."""
        values = entry.text_features
        if not values and entry.kind == Kind.COMMENT:
            earlier = [one.text_features for one in self.before(entry) if one.text_features]
            values = earlier and earlier[crc32(entry.id.encode()) % len(earlier)]
        values = [value / UNIT for value in values] or [MADE_UP] * len(TEXT_FEATURES)
        return dict(zip(TEXT_FEATURES, values, strict=True))

    def on_arrival(self, comment):
        known, before = self.known[: self.known.index(comment) + 1], self.before(comment)
        posted = next((one.created_utc for one in known if one.kind == Kind.POST), nan)
        poster = [None, *(one.author for one in known if one.kind == Kind.POST or one.poster)][-1]
        parent = self.answered(comment)
        *times, now = accumulate((one.created_utc for one in [*before, comment]), max)
        return {
            "post_age": comment.created_utc - posted,
            "parent_post_age": parent.created_utc - posted if parent else nan,
            "by_poster": comment.author == poster,
            "to_poster": bool(parent) and parent.author == poster,
            "author_earlier": sum(one.author == comment.author for one in before),
            "exchange": self.exchange(comment),
            "earlier_siblings": sum(one.parent_id == comment.parent_id for one in before),
            "branch_position": self.branch(comment),
            "share_last_hour": sum(now - t <= 3600 for t in times) / (len(times) + 1),
            "share_last_4_hours": sum(now - t <= 4 * 3600 for t in times) / (len(times) + 1),
            "seconds_for_last_5": now - times[-5] if len(times) >= 5 else nan,
        }

    def since(self, comment):
        every, branch = self.comments, self.branch(comment)
        replies = [one for one in every if self.answered(one) is comment]
        return {
            "siblings": sum(one.parent_id == comment.parent_id for one in every) - 1,
            "branch_share": mean([self.branch(one) == branch for one in every]),
            "exchange_share": mean([self.exchange(one) > 0 for one in every]),
            "author_share": authors(every) / len(every),
            "new_authors": authors(every) - authors([*self.before(comment), comment]),
            "new_repliers": sum(
                all(other.author != one.author for other in self.before(one)) for one in replies
            ),
            "seconds_to_last_reply": (
                replies[-1].created_utc - comment.created_utc if replies else nan
            ),
        }

    def sets(self, comment):
        every, parent, branch = self.comments, self.answered(comment), self.branch(comment)
        others = [one for one in every if one is not comment]
        return {
            "thread": every,
            "author": [one for one in others if one.author == comment.author],
            "received": [
                one for one in every if (to := self.answered(one)) and to.author == comment.author
            ],
            "parent_author": [one for one in every if parent and one.author == parent.author],
            "branch": [one for one in others if self.branch(one) == branch],
        }
