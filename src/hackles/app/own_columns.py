"""Reads a notebook's data frames as files, and joins the caller's own columns to the results.

Those columns, and so the authors' names, never reach the store.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any

import pandas as pd

from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import Slice
from hackles.streams.fields import text_of
from hackles.streams.files.records import Table, sources
from hackles.streams.reddit.placeholders import words_of
from hackles.streams.reddit.saved.columns import Columns
from hackles.streams.reddit.saved.dumps import new_reading
from hackles.streams.reddit.saved.layout import TEXT_NEEDS, Layout
from hackles.streams.reddit.saved.nesting import without_replies

NAME = "the data frame"
_THEIRS_WINS = ("author", "body")
"""Ours are only a hash, and the same text."""


def as_table(frame: pd.DataFrame) -> Table:
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise HacklesError(f"The data frame has two columns named `{twice}`.")
    if all(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    names = list(map(str, frame.columns))

    def rows() -> Iterator[dict[str, Any]]:
        cells = frame.astype(object).where(frame.notna(), "")
        return (dict(zip(names, row, strict=True)) for row in cells.itertuples(False, None))

    return Table(NAME, rows)


def text_column(frame: pd.DataFrame, column: str | None) -> pd.Series:
    """The one that is named, or the one that `hackles score` would choose."""
    if column is None:
        samples = list(as_table(frame.head(200)).rows()) or [dict.fromkeys(map(str, frame), "")]
        columns = Columns(list(samples[0]), samples, (), TEXT_NEEDS)
        layout = Layout(columns, texts_only=True, is_table=True)
        column = None if layout.doubts else layout.own.get("body")
    if column not in frame:
        names = ", ".join(f"`{name}`" for name in frame)
        raise HacklesError(f"Say which column holds the text, with column=NAME. It has {names}.")
    return frame[column]


def words_in(cell: Any, name: str) -> str | None:
    """None for a text that is missing or gone."""
    if (pd.api.types.is_scalar(cell) and pd.isna(cell)) or (isinstance(cell, str) and not cell):
        return None
    return words_of(text_of({name: cell}, name, escaped=True))


def beside(theirs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Both have the same rows."""
    renamed = theirs.rename(columns=lambda name: f"input_{name}" if name in scores else name)
    return renamed.assign(**{name: scores[name].to_numpy() for name in scores})


def own_rows(
    given: str | pd.DataFrame, part: Slice, columns: Mapping[str, str] | None
) -> tuple[list[str], pd.DataFrame]:
    """The ids of its comments, and their rows as it has them."""
    is_frame = isinstance(given, pd.DataFrame)
    found: dict[str, Any] = {}
    path = given if isinstance(given, str) else as_table(given)
    with closing(sources(path, new_reading(part, columns).new_finder, whole=True)) as files:
        for source in files:
            for number, record, _, row in chain.from_iterable(source.batches):
                if isinstance(record, dict) and "body" in record and record.get("id"):
                    id_ = str(record["id"]).removeprefix("t1_")
                    found.setdefault(id_, number - 1 if is_frame else without_replies(row))
    places = list(found.values())
    return list(found), pd.DataFrame(places) if isinstance(given, str) else given.iloc[places]


def joined(
    comments: pd.DataFrame, ids: list[str], theirs: pd.DataFrame, scores: Collection[str]
) -> pd.DataFrame:
    """The comments with these ids, in their order and with their index."""
    ours = comments.drop_duplicates("id").set_index("id", drop=False)
    found = pd.Index(ids).isin(ours.index)
    ours, theirs = ours.loc[pd.Index(ids)[found]], theirs[found]
    ours.loc[ours["body"] == "", list(scores)] = float("nan")
    ours = ours.drop(columns=[name for name in _THEIRS_WINS if name in theirs])
    same = [name for name in theirs if name in ours and _same(theirs[name], ours[name])]
    return beside(theirs.drop(columns=same), ours)


def _same(one: pd.Series, other: pd.Series) -> bool:
    return bool(one.tolist() == other.tolist())
