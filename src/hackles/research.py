"""Hackles in a notebook. docs/researchers/notebooks.md has examples.

Bad input raises `HacklesError`, with a message that names the cause.
"""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Literal, TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd

from hackles.analysis import discussions
from hackles.analysis.frames import discussions_of, frame_of
from hackles.analysis.study.results import run_study
from hackles.analysis.study.selection import Choices
from hackles.analysis.study.tables import measure_rows
from hackles.app import own_columns
from hackles.app.dumps import Dumps, Replayed
from hackles.app.slices import slice_of
from hackles.app.study import stored
from hackles.formatting import counted
from hackles.models.text.card import other_scores
from hackles.models.text.loading import load_scorer
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import Slice
from hackles.schemas.tables import Reader

__all__ = [
    "EMOTIONS",
    "HacklesError",
    "emotion_gap",
    "emotional_impact",
    "fights",
    "forecasts",
    "load_dump",
    "load_store",
    "measures",
    "score",
    "threads",
]
Place = str | os.PathLike[str]
Input: TypeAlias = Place | pd.DataFrame
_BATCH = 4096
_scorer = cache(load_scorer)


class Options(TypedDict, total=False):
    subreddits: Sequence[str]
    since: object
    until: object
    columns: Mapping[str, str] | None
    """The column that holds a field, such as `{"body": "Content"}`."""
    data: Place | None
    """A folder that keeps the results for the next call."""
    clickhouse: str | None


def score(
    texts: Iterable[str | None] | pd.DataFrame,
    model: str | None = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    column: str | None = None,
) -> pd.DataFrame:
    """The scores of each text; NaN if it is missing, `[deleted]` or `[removed]`.

    A data frame comes back with the scores of its text, or of its `column`, beside its own columns.
    """
    if isinstance(texts, pd.DataFrame):
        scores = score(own_columns.text_column(texts, column), model, device)
        return own_columns.beside(texts, scores)
    index = texts.index if isinstance(texts, pd.Series) else None
    cells = enumerate([texts] if isinstance(texts, str) else texts)
    bodies = [own_columns.words_in(cell, f"text {number}") for number, cell in cells]
    scorer, starts = _scorer(model, device), range(0, len(bodies) or 1, _BATCH)
    parts = [scorer.score(bodies[start : start + _BATCH]) for start in starts]
    return pd.DataFrame(np.vstack(parts), index, scorer.outputs)


def load_dump(*files: Input, keep: bool = False, **options: Unpack[Options]) -> pd.DataFrame:
    """The comments in these files or data frames, scored.

    A frame's own columns are kept, and with `keep` a file's are too. They are never stored.
    """
    if not files:
        raise HacklesError("Name at least one dump file, or give a data frame.")
    comments, part, kept = _comments(files, options), _slice(options), []
    for given in files:
        if keep or isinstance(given, pd.DataFrame):
            source = given if isinstance(given, pd.DataFrame) else os.fspath(given)
            ids, theirs = own_columns.own_rows(source, part, options.get("columns"))
            scores = (*EMOTIONS, *other_scores())
            kept += [own_columns.joined(comments, ids, theirs, scores)] * bool(ids)
            comments = comments[~comments["id"].isin(ids)]
    has_rest = not all(keep or isinstance(given, pd.DataFrame) for given in files)
    return pd.concat(kept + [comments] * (has_rest or not kept))


def load_store(
    data: Place | None = None,
    subreddits: Sequence[str] = (),
    clickhouse: str | None = None,
    *,
    since: object = None,
    until: object = None,
) -> pd.DataFrame:
    """The comments that a data folder or a server holds; by default, the one in the settings."""
    options = Options(data=data, subreddits=subreddits, clickhouse=clickhouse)
    return _comments((), options | Options(since=since, until=until))


def fights(*files: Input, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each fight in these files or data frames or, with none, in the store."""
    alerts = _table("alerts", files, options)
    return alerts[alerts["kind"] == "fight"].drop(columns=["kind", "shared"]).reset_index(drop=True)


def forecasts(*files: Input, **options: Unpack[Options]) -> pd.DataFrame:
    """For each comment and horizon, the probability that the comment will be controversial."""
    return _table("forecasts", files, options)


def threads(*files: Input, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each thread, with its tone, its heat and its attacks."""
    return _table("threads", files, options)


def measures(
    comments: pd.DataFrame, min_comments: int = 5, controversial_from: int = 1, seed: int = 0
) -> pd.DataFrame:
    """Every gap and impact, with its 95% interval, by subreddit, measure and score."""
    if seed < 0:
        raise HacklesError("The seed must not be negative.")
    choices = Choices(min_comments, controversial_from, seed=seed)
    study = run_study(discussions_of(comments, other_scores()), choices, own=None)
    numbers = dict.fromkeys(("value", "low", "high"), float)
    return pd.DataFrame(measure_rows(study.subreddits, study.scores)).astype(numbers)


def emotion_gap(comments: pd.DataFrame, min_comments: int = 5) -> pd.DataFrame:
    """By subreddit and score: controversial comments' mean less the others'."""
    return _wide(measures(comments, min_comments), "emotion_gap")


def emotional_impact(comments: pd.DataFrame, min_comments: int = 5) -> pd.DataFrame:
    """By subreddit and score: the mean after a controversial comment less the mean before it."""
    return _wide(measures(comments, min_comments), "emotional_impact")


def _wide(tidy: pd.DataFrame, name: str) -> pd.DataFrame:
    chosen = tidy[tidy["measure"] == name]
    wide = chosen.pivot(index="subreddit", columns="emotion", values="value")
    return wide[chosen["emotion"].unique()]


def _comments(files: Sequence[Input], options: Options) -> pd.DataFrame:
    with _stored(files, options) as (read, comments):
        texts = discussions.columns(read, "bodies", subreddits=list(_slice(options).subreddits))
    return frame_of(comments, pd.Series(texts["body"], texts["id"]))


def _table(name: str, files: Sequence[Input], options: Options) -> pd.DataFrame:
    with _stored(files, options) as (read, comments):
        head, *blocks = read(name)
    rows = (row for block in blocks for row in zip(*block.columns, strict=True))
    table = pd.DataFrame(rows, columns=head.names)
    return table[table["thread_id"].isin(comments.thread_id)].reset_index(drop=True)


def _stored(
    files: Sequence[Input], options: Options
) -> AbstractContextManager[tuple[Reader, discussions.Discussions]]:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}.")
    paths = [
        own_columns.as_table(f) if isinstance(f, pd.DataFrame) else os.fspath(f) for f in files
    ]
    data = options.get("data")
    flags = {"data": data and os.fspath(data), "clickhouse": options.get("clickhouse")}
    return stored(Dumps(paths, _slice(options), options.get("columns")), flags, _warn)


def _slice(options: Options) -> Slice:
    names = options.get("subreddits", ())
    names = [names] if isinstance(names, str) else names
    return slice_of(names, options.get("since"), options.get("until"))


def _warn(replayed: Replayed) -> None:
    if count := replayed.counts["dead letters"]:
        first = replayed.first_dead_letters[0]
        left_out = f"{counted(count, 'record')} could not be read"
        warnings.warn(f"{left_out}, first {first.source}: {first.reason}.", stacklevel=2)
