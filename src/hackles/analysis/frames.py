"""Scored comments as a pandas data frame, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hackles.analysis.discussions import Discussions, by_name, one_spelling
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.errors import HacklesError


def frame_of(comments: Discussions, bodies: pd.Series) -> pd.DataFrame:
    """`bodies` are by id."""
    fields = comments._asdict()
    scores = dict(zip(EMOTIONS, fields.pop("emotions").T, strict=True))
    others = fields.pop("others")
    scores |= {name: others[name] for name in others.dtype.names or ()}
    frame = pd.DataFrame(fields).astype({"removed": bool})
    frame["position"] = frame.groupby("thread_id").cumcount()
    frame["body"] = frame["id"].map(bodies)
    return frame.assign(**scores)


def discussions_of(frame: pd.DataFrame, others: Sequence[str] = ()) -> Discussions:
    """`others` names the scores, besides the emotions, that it may have."""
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
    present = [name for name in others if name in frame]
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
        others=by_name({name: numbers(name, np.float32, 1) for name in present}, len(frame)),
    )
