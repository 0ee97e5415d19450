"""A table's cells, as the values that Reddit's JSON would have."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from hackles.streams.fields import yes_or_no

Picks = Iterable[tuple[str, str]]
"""Fields and their columns. Of two columns for one field, the later wins if it has a value."""
_TEXTS = {"body", "title", "selftext", "link_flair_text"}
_IDS = {"id", "link_id", "parent_id", "subreddit", "author"}
_FLAGS = {"is_submitter", "stickied", "locked", "removed", "spam", "deleted"}
_NOTHING = {"", "nan", "NaN", "NA", "N/A", "#N/A", "<NA>", "NaT", "None", "null", "NULL", "\\N"}
_ALWAYS_MEANT = {"body", "title", "id", "emotion_model"}
_SECOND_READING = re.compile(r"retrieved_2nd_on\W{1,5}(\d+)")
_SECONDS = re.compile(r"(\d{10})(?:[.,]\d+)?")
_NUMBERED_PARENT = re.compile(r"(\d{10,18})(?:\.0)?")


def is_nothing(value: object) -> bool:
    return value.strip() in _NOTHING if isinstance(value, str) else value is None or value != value


def bare_id(id_: object) -> str:
    return "" if is_nothing(id_) else str(id_).removeprefix("t1_").removeprefix("t3_")


def from_cells(row: Mapping[str, Any], picks: Picks) -> dict[str, Any]:
    """A table has every column in every row; JSON leaves some out."""
    record = {}
    for field, column in picks:
        value = row[column]
        if isinstance(value, str):
            if field not in _TEXTS:
                value = value.strip()
            if value in _NOTHING and (field not in _ALWAYS_MEANT or field in record):
                continue
        elif value is None or value != value:
            continue
        elif field in _IDS and type(value) is int:  # a column that happens to hold only digits
            value = str(value)
        record[field] = yes_or_no(value) if field in _FLAGS else value
    if numbered := _NUMBERED_PARENT.fullmatch(str(record.get("parent_id"))):
        record["parent_id"] = int(numbered[1])  # as in some months of the Pushshift dumps
    if "edited" in record and (edited := _SECONDS.fullmatch(str(record["edited"]))):
        record["edited"] = int(edited[1])
    if again := record.get("_meta.retrieved_2nd_on") or _second_reading(record.get("_meta")):
        record["_meta"] = {"retrieved_2nd_on": again}
    return record


def from_members(row: Mapping[str, Any], picks: Picks) -> dict[str, Any]:
    """The same for a JSON object, whose values need no reading."""
    return {field: value for field, column in picks if (value := row[column]) is not None}


def is_escaped(record: Mapping[str, Any]) -> bool:
    """Whether its text may have `&gt;` for `>`. Bare HTML shows that `raw_json=1` was asked for."""
    html = record.get("body_html") or record.get("selftext_html")
    is_export = "emotion_model" in record
    return not (is_export or (isinstance(html, str) and html.startswith("<")))


def _second_reading(meta: object) -> str | None:
    found = _SECOND_READING.search(meta) if isinstance(meta, str) else None
    return found[1] if found else None
