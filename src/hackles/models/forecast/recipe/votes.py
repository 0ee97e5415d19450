"""Reads dumps with what their votes came to. Votes are targets here, and reach no feature."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata

from hackles.models.forecast.metrics import Flags
from hackles.schemas.communities import community_key
from hackles.schemas.events import Event, Kind
from hackles.schemas.models import Numbers, Whole
from hackles.schemas.records import LABEL_HOURS
from hackles.streams.fields import author_hash
from hackles.streams.reddit.parsing import to_label
from hackles.streams.reddit.saved.dumps import read_dump

HELD_OUT = 7  # one subreddit in this many


class Votes(NamedTuple):
    """For each post and comment."""

    known: Flags
    flagged: Flags
    score: Numbers
    parent: Whole
    """The row of the comment that it answers; -1 if there is none."""
    thread: Whole
    subreddit: Whole
    """An index into `names`."""
    names: list[str]

    @property
    def opposed(self) -> Flags:
        return self.flagged | (self.score <= 0)

    @property
    def lots(self) -> Whole:
        """A number for each of `names`, which deals the subreddits into parts."""
        return np.array([crc32(name.encode()) for name in self.names])

    @property
    def taught(self) -> Flags:
        """False in the subreddits that are held out."""
        return np.asarray(self.lots % HELD_OUT > 0)[self.subreddit]

    def ranks(self) -> Numbers:
        """Where each score stands in its thread, from 0 to 1."""
        ranks = rankdata(self.thread + expit(np.arcsinh(self.score) / 10))
        sizes = np.bincount(self.thread)
        return np.asarray((ranks - (sizes.cumsum() - sizes)[self.thread]) / sizes[self.thread])


def read_votes(dumps: Sequence[str]) -> tuple[list[Event], Votes]:
    def outcome(record: dict[str, Any], comment: Event) -> tuple[str, bool, float] | None:
        label, score = to_label(record, comment, 3600 * LABEL_HOURS), record.get("score")
        score = score if isinstance(score, int | float) else 1
        return (label.id, bool(label.controversial), score) if label else None

    items, outcomes = {}, {}
    for dump in dumps:
        for found in read_dump(dump, author_hash(b""), outcome=outcome):
            if isinstance(found, Event):
                items[found.kind, found.id] = found
            elif isinstance(found, tuple):
                outcomes[Kind.COMMENT, found[0]] = True, *found[1:]
    rows, events = {key: row for row, key in enumerate(items)}, list(items.values())
    marks = np.array([outcomes.get(key, (False, False, 1)) for key in items], float).reshape(-1, 3)
    names, subreddits = np.unique([community_key(e.subreddit) for e in events], return_inverse=True)
    return events, Votes(
        marks[:, 0] > 0,
        marks[:, 1] > 0,
        marks[:, 2],
        np.array([rows.get((Kind.COMMENT, event.parent_id), -1) for event in events]),
        np.unique([event.thread_id for event in events], return_inverse=True)[1],
        subreddits,
        names.tolist(),
    )


def mean_of_others(groups: Whole, values: Numbers, doubt: int = 0) -> Numbers:
    """Over the rest of each row's group. NaNs are left out, and `doubt` zeros are added."""
    known, values = ~np.isnan(values), np.nan_to_num(values)
    total, count = (np.bincount(groups, part)[groups] - part for part in (values, known * 1.0))
    return np.asarray(total / np.maximum(1, count + doubt))
