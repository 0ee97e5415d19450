"""Stored comments as columns, with the paper's predecessors and successors in hindsight."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hackles.schemas.communities import community_key
from hackles.schemas.emotions import EMOTIONS, UNIT
from hackles.schemas.inputs import INPUTS
from hackles.schemas.models import Numbers, Whole
from hackles.schemas.tables import Reader, rows
from hackles.threads.positions import Positions
from hackles.threads.tone import means, tone_of
from hackles.threads.tree import Tree

Names = NDArray[np.object_]
_IDS_AT_ONCE = 5_000


class Discussions(NamedTuple):
    """A row for each comment: thread after thread, each in order of position."""

    id: Names
    thread_id: Names
    subreddit: Names
    parent_id: Names
    created_utc: Whole
    author: Whole
    removed: Whole
    """1 if a moderator, or Reddit, removed it."""
    emotions: NDArray[np.float32]
    """NaN if the text was gone."""
    controversial: NDArray[np.float32]
    """1, 0, or NaN if unknown."""
    others: NDArray[np.void]
    """The scores that are not emotions, by name. NaN if it was stored before they existed."""

    @property
    def other_names(self) -> tuple[str, ...]:
        """Those that any comment has."""
        names = self.others.dtype.names or ()
        return tuple(name for name in names if not np.isnan(self.others[name]).all())

    @property
    def thread(self) -> Whole:
        """Numbers the threads from 0."""
        return np.append(0, (self.thread_id[1:] != self.thread_id[:-1]).cumsum())[: len(self.id)]

    def where(self, chosen: NDArray[Any]) -> "Discussions":
        return Discussions._make(column[chosen] for column in self)


class Surroundings(NamedTuple):
    predecessor_activity: Numbers
    predecessor_tone: Numbers
    successor_activity: Numbers
    successor_tone: Numbers
    reply_tone: Numbers

    def where(self, chosen: NDArray[Any]) -> "Surroundings":
        return Surroundings._make(column[chosen] for column in self)


def columns(read: Reader, report: str, **parameters: Any) -> dict[str, NDArray[Any]]:
    blocks: list[dict[str, NDArray[Any]]] = [
        {
            name: np.array(values, _dtype(kind))
            for name, kind, values in zip(block.names, block.types, block.columns, strict=True)
        }
        for block in read(report, **parameters)
    ]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _dtype(kind: str) -> type:
    return object if "String" in kind else np.float32 if "Float" in kind else np.int64


def load_discussions(read: Reader, subreddits: Collection[str] = ()) -> Discussions:
    """Of these subreddits, named in lower case, or of all."""
    found = columns(read, "discussions", subreddits=list(subreddits))
    emotions = np.column_stack([found.pop(name) for name in EMOTIONS])
    others = {name: found.pop(name) for name in list(found) if name not in Discussions._fields}
    return Discussions(emotions=emotions, others=by_name(others, len(emotions)), **found)


def by_name(scores: Mapping[str, NDArray[Any]], size: int) -> NDArray[np.void]:
    table = np.zeros(size, [(name, np.float32) for name in scores])
    for name, values in scores.items():
        table[name] = values
    return table


def with_scores(comments: Discussions, names: Collection[str]) -> Discussions:
    """With these scores in the emotions' first columns, so that the same code measures them."""
    scores = np.zeros_like(comments.emotions)
    scores[:, : len(names)] = np.column_stack([comments.others[name] for name in names])
    scores[np.isnan(scores).any(1)] = np.nan
    return comments._replace(emotions=scores)


def one_spelling(subreddits: Names) -> Names:
    chosen = {community_key(name): name for name in sorted(set(subreddits), reverse=True)}
    return np.array([chosen[community_key(name)] for name in subreddits], object)


def stored_inputs(read: Reader, comments: Discussions) -> NDArray[Any] | None:
    """What their last forecasts were made from; None unless nearly all have one."""
    found: dict[str, list[float]] = {}
    for start in range(0, len(comments.id), _IDS_AT_ONCE):
        ids, times = (c[start : start + _IDS_AT_ONCE] for c in (comments.id, comments.created_utc))
        asked = rows(read("last-inputs", ids=ids.tolist(), times=times.tolist()))
        found |= {row["id"]: row["inputs"] for row in asked}
    if len(found) < 0.9 * len(comments.id):
        return None
    return np.array([found.get(id_, [np.nan] * len(INPUTS)) for id_ in comments.id], np.float32)


def surroundings(comments: Discussions) -> Surroundings:
    """From the tables that the live pipeline keeps, once each whole thread is in them."""
    size, tone = len(comments.id), len(EMOTIONS)
    found = Surroundings._make(np.empty((size, n), np.float32) for n in (4, tone, 4, tone, tone))
    scored = ~np.isnan(comments.emotions[:, 0])
    units = np.rint(np.nan_to_num(comments.emotions) * UNIT).astype(np.uint16)
    each = comments.id, comments.parent_id, comments.author, comments.created_utc, units, scored
    for start, end in pairwise(np.flatnonzero(np.diff(comments.thread, prepend=-1, append=-1))):
        table, tree, span = Positions(), Tree(), slice(start, end)
        for id_, parent, author, time, emotions, there in zip(
            *(column[span].tolist() for column in each), strict=True
        ):
            table.append(author, time, own := tone_of(emotions if there else ()))
            tree.add(id_, parent, time, own)
        before, tone_before = zip(*map(table.predecessors, range(len(table))), strict=True)
        after, tone_after = zip(*(table.successors(n, 0) for n in range(len(table))), strict=True)
        replies = [tree.nodes[id_].below[0] for id_ in comments.id[span]]
        tones = means([*tone_before, *tone_after, *replies]).reshape(3, -1, tone)
        values: tuple[Any, ...] = before, tones[0], after, tones[1], tones[2]
        for column, part in zip(found, values, strict=True):
            column[span] = part
    return found
