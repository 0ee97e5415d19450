"""Stored comments as columns, with the paper's predecessors and successors in hindsight."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hackles.schemas.emotions import EMOTIONS, UNIT
from hackles.schemas.models import Numbers, Whole
from hackles.schemas.tables import Reader
from hackles.threads.positions import Positions
from hackles.threads.tone import means, tone_of

Names = NDArray[np.object_]


class Discussions(NamedTuple):
    """A row for each comment: thread after thread, each in order of position."""

    id: Names
    thread_id: Names
    subreddit: Names
    parent_id: Names
    created_utc: Whole
    author: Whole
    emotions: NDArray[np.float32]
    """NaN if the text was gone."""
    controversial: NDArray[np.float32]
    """1, 0, or NaN if unknown."""

    @property
    def thread(self) -> Whole:
        """Numbers the threads from 0."""
        return np.append(0, (self.thread_id[1:] != self.thread_id[:-1]).cumsum())[: len(self.id)]


class Surroundings(NamedTuple):
    predecessor_activity: Numbers
    predecessor_tone: Numbers
    successor_activity: Numbers
    successor_tone: Numbers


def columns(read: Reader, report: str) -> dict[str, NDArray[Any]]:
    blocks: list[dict[str, NDArray[Any]]] = [
        {
            name: np.array(values, _dtype(kind))
            for name, kind, values in zip(block.names, block.types, block.columns, strict=True)
        }
        for block in read(report)
    ]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _dtype(kind: str) -> type:
    return object if "String" in kind else np.float32 if "Float" in kind else np.int64


def load_discussions(read: Reader) -> Discussions:
    found = columns(read, "discussions")
    return Discussions(emotions=np.column_stack([found.pop(e) for e in EMOTIONS]), **found)


def surroundings(comments: Discussions) -> Surroundings:
    """From the table that the live pipeline keeps, once each whole thread is in it."""
    size = len(comments.id)
    found = Surroundings._make(np.empty((size, n), np.float32) for n in (4, len(EMOTIONS)) * 2)
    scored = ~np.isnan(comments.emotions[:, 0])
    units = np.rint(np.nan_to_num(comments.emotions) * UNIT).astype(np.uint16)
    for start, end in pairwise(np.flatnonzero(np.diff(comments.thread, prepend=-1, append=-1))):
        table, rows = Positions(), slice(start, end)
        parts = (c[rows].tolist() for c in (comments.author, comments.created_utc, units, scored))
        for author, time, emotions, there in zip(*parts, strict=True):
            table.append(author, time, tone_of(emotions if there else ()))
        before, tone_before = zip(*map(table.predecessors, range(len(table))), strict=True)
        after, tone_after = zip(*(table.successors(n, 0) for n in range(len(table))), strict=True)
        values: tuple[Any, ...] = before, means(tone_before), after, means(tone_after)
        for column, part in zip(found, values, strict=True):
            column[rows] = part
    return found
