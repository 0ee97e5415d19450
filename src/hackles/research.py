"""Hackles in a notebook. docs/researchers/notebooks.md has examples.

Bad input raises `HacklesError`, with a message that names the cause.
"""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hackles.analysis.discussions import Discussions, columns, one_spelling
from hackles.analysis.study.results import run_study
from hackles.analysis.study.selection import Choices
from hackles.analysis.study.tables import measure_rows
from hackles.app.dumps import Dumps
from hackles.app.platforms import community_name
from hackles.app.study import stored
from hackles.models.text.loading import load_scorer
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import Slice
from hackles.streams.fields import text_of
from hackles.streams.reddit.placeholders import words_of

__all__ = [
    "EMOTIONS",
    "HacklesError",
    "emotion_gap",
    "emotional_impact",
    "load_dump",
    "load_store",
    "measures",
    "score",
]
Place = str | os.PathLike[str]
_BATCH = 4096
_scorer = cache(load_scorer)


def score(
    texts: Iterable[str], model: str | None = None, device: Literal["auto", "cpu", "cuda"] = "auto"
) -> pd.DataFrame:
    """The scores of each text; NaN for `[deleted]` and `[removed]`."""
    index = texts.index if isinstance(texts, pd.Series) else None
    listed = [texts] if isinstance(texts, str) else texts
    bodies = [
        words_of(text_of({f"text {n}": t}, f"text {n}", escaped=True)) for n, t in enumerate(listed)
    ]
    parts = range(0, len(bodies) or 1, _BATCH)
    scorer = _scorer(model, device)
    scores = [scorer.score(bodies[start : start + _BATCH]) for start in parts]
    return pd.DataFrame(np.vstack(scores), index, scorer.outputs)


def load_dump(
    *files: Place, subreddits: Sequence[str] = (), data: Place | None = None
) -> pd.DataFrame:
    """The files' comments, scored. With `data`, a folder keeps the scores for the next call."""
    if not files:
        raise HacklesError("Name at least one dump file.")
    return _load(files, subreddits, data=data and os.fspath(data))


def load_store(
    data: Place | None = None, subreddits: Sequence[str] = (), clickhouse: str | None = None
) -> pd.DataFrame:
    """The comments that a data folder or a server holds; by default, the one in the settings."""
    return _load((), subreddits, data=data and os.fspath(data), clickhouse=clickhouse)


def _load(files: Sequence[Place], subreddits: Sequence[str], **flags: object) -> pd.DataFrame:
    names = list(map(community_name, [subreddits] if isinstance(subreddits, str) else subreddits))
    with stored(Dumps([os.fspath(file) for file in files], Slice(tuple(names))), flags) as (
        read,
        comments,
    ):
        texts = columns(read, "bodies", subreddits=names)
    fields = comments._asdict()
    scores = pd.DataFrame(fields.pop("emotions"), columns=EMOTIONS)
    frame = pd.DataFrame(fields).astype({"removed": bool})
    frame["position"] = frame.groupby("thread_id").cumcount()
    frame["body"] = frame["id"].map(pd.Series(texts["body"], texts["id"]))
    return pd.concat([frame, scores], axis=1)


def measures(
    comments: pd.DataFrame, min_comments: int = 5, controversial_from: int = 1, seed: int = 0
) -> pd.DataFrame:
    """Every gap and impact, with its 95% interval, by subreddit, measure and emotion."""
    if seed < 0:
        raise HacklesError("The seed must not be negative.")
    choices = Choices(min_comments, controversial_from, seed=seed)
    study = run_study(_discussions(comments), choices, own=None)
    numbers = dict.fromkeys(("value", "low", "high"), float)
    return pd.DataFrame(measure_rows(study.subreddits)).astype(numbers)


def emotion_gap(comments: pd.DataFrame, min_comments: int = 5) -> pd.DataFrame:
    """By subreddit and emotion: controversial comments' mean less the others'."""
    return _wide(measures(comments, min_comments), "emotion_gap")


def emotional_impact(comments: pd.DataFrame, min_comments: int = 5) -> pd.DataFrame:
    """By subreddit and emotion: the mean after a controversial comment less the mean before it."""
    return _wide(measures(comments, min_comments), "emotional_impact")


def _wide(tidy: pd.DataFrame, name: str) -> pd.DataFrame:
    chosen = tidy[tidy["measure"] == name]
    return chosen.pivot(index="subreddit", columns="emotion", values="value")[list(EMOTIONS)]


def _discussions(frame: pd.DataFrame) -> Discussions:
    needed = "thread_id", "subreddit", "created_utc", "controversial", *EMOTIONS
    if missing := [name for name in needed if name not in frame]:
        raise HacklesError(f"The data frame has no column {', '.join(missing)}.")
    defaults = {"id": np.arange(len(frame)), "parent_id": "", "author": 0, "removed": False}
    frame = frame.assign(**{name: value for name, value in defaults.items() if name not in frame})
    order = "position" if "position" in frame else "created_utc"
    frame = frame.sort_values(["thread_id", order], kind="stable")

    def numbers(name: str, kind: type, most: float = np.inf) -> NDArray[Any]:
        try:
            values: NDArray[Any] = frame[name].astype(kind).to_numpy()
            if not ((values < 0) | (values > most)).any():
                return values
        except (TypeError, ValueError):
            pass
        wanted = "numbers from 0 to 1, or NaN" if most == 1 else "seconds since 1970 in every row"
        raise HacklesError(f"The column {name} must hold {wanted}.")

    def ids(name: str) -> NDArray[Any]:
        """With or without Reddit's prefix, and as numbers that a NaN has made floats."""
        text = frame[name].astype(object).fillna("").astype(str)
        return np.asarray(text.str.replace(r"^t[13]_|\.0$", "", regex=True), object)

    emotions = np.column_stack([numbers(name, np.float32, 1) for name in EMOTIONS])
    if (np.isnan(emotions) != np.isnan(emotions[:, :1])).any():
        raise HacklesError("A comment must have all ten emotions, or none.")
    return Discussions(
        id=ids("id"),
        thread_id=ids("thread_id"),
        subreddit=one_spelling(ids("subreddit")),
        parent_id=ids("parent_id"),
        created_utc=numbers("created_utc", np.int64),
        author=pd.factorize(frame["author"])[0],
        removed=frame["removed"].to_numpy(bool),
        emotions=emotions,
        controversial=numbers("controversial", np.float32, 1),
    )
