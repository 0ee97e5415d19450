"""A row of a table, or of Hackles's own export, as Reddit's JSON would have it."""

import re
from collections.abc import Mapping
from typing import Any

from hackles.streams.fields import yes_or_no

_TEXTS = {"body", "title", "selftext", "link_flair_text"}
_IDS = {"id", "link_id", "thread_id", "parent_id", "subreddit", "author"}
_FLAGS = {"is_submitter", "stickied", "locked", "removed", "spam", "deleted"}
FIELDS = _TEXTS | _IDS | _FLAGS | {
    "created_utc", "distinguished", "controversiality", "removed_by_category",
    "retrieved_on", "retrieved_utc", "_meta", "_meta.retrieved_2nd_on",
    "url", "url_overridden_by_dest", "post_hint", "body_html", "selftext_html", "emotion_model",
}  # fmt: skip
"""The columns that are read."""
_NOTHING = {"", "nan", "NaN", "NA", "N/A", "#N/A", "<NA>", "NaT", "None", "null", "NULL", "\\N"}
_ALWAYS_MEANT = {"body", "title", "id", "emotion_model"}
_SECOND_READING = re.compile(r"retrieved_2nd_on\W{1,5}(\d+)")
_NUMBERED_PARENT = re.compile(r"(\d{10,18})(?:\.0)?")


def field_name(typed: str) -> str:
    return "_".join(typed.lower().replace("-", " ").split())


def from_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """`row` is keyed by `FIELDS`. A table has every column in every row; JSON leaves some out."""
    record = {}
    for name, value in row.items():
        if isinstance(value, str):
            if name not in _TEXTS:
                value = value.strip()
            if value in _NOTHING and name not in _ALWAYS_MEANT:
                continue
        elif value is None or value != value:
            continue
        elif name in _IDS and type(value) is int:  # a column that happens to hold only digits
            value = str(value)
        record[name] = yes_or_no(value) if name in _FLAGS else value
    if record.get("title") and "link_id" not in record and str(record.get("body")) in _NOTHING:
        record.pop("body", None)  # a post, in a table that has comments too
    if numbered := _NUMBERED_PARENT.fullmatch(str(record.get("parent_id"))):
        record["parent_id"] = int(numbered[1])  # as in some months of the Pushshift dumps
    if again := record.get("_meta.retrieved_2nd_on") or _second_reading(record.get("_meta")):
        record["_meta"] = {"retrieved_2nd_on": again}
    return record


def from_export(record: dict[str, Any]) -> dict[str, Any]:
    thread = record.get("thread_id")
    return {"link_id": thread} | record if thread and "body" in record else record


def is_export(record: Mapping[str, Any]) -> bool:
    return "emotion_model" in record


def is_escaped(record: Mapping[str, Any]) -> bool:
    """Whether its text may have `&gt;` for `>`. Bare HTML shows that `raw_json=1` was asked for."""
    html = record.get("body_html") or record.get("selftext_html")
    return not (is_export(record) or (isinstance(html, str) and html.startswith("<")))


def _second_reading(meta: object) -> str | None:
    found = _SECOND_READING.search(meta) if isinstance(meta, str) else None
    return found[1] if found else None
