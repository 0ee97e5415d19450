"""Tells what Reddit shows in place of a text from the same words typed by an author."""

from typing import Any

from hackles.schemas.events import Change
from hackles.streams.fields import yes_or_no

NOBODY = "[deleted]"
"""In place of an author."""
PLACEHOLDERS: dict[str, Change] = {
    "[deleted]": "deleted",
    "[deleted by user]": "deleted",
    "[removed]": "removed",
    "[ Removed by moderator ]": "removed",
    "[ Removed by Reddit ]": "withheld",
    "[ Removed by Reddit on account of violating the [content policy](/help/contentpolicy). ]": (
        "withheld"
    ),
}


def placeholder(record: dict[str, Any], field: str) -> Change | None:
    """What became of this field's text, if a placeholder stands there.

    Anyone can type `[removed]`, so the record's own word that the item is up comes first.
    """
    text = record.get(field)
    shown = PLACEHOLDERS.get(text.strip()) if isinstance(text, str) else None
    if not shown or not says_up(record):
        return shown
    # `removed` speaks only of the moderators, and is false when the author or Reddit acted.
    if shown == "deleted":
        return shown if record.get("author", NOBODY) in (NOBODY, None) else None
    return shown if shown == "withheld" and field == "body" else None


def words_of(text: str) -> str | None:
    """Of a text that comes without its record; None for a placeholder."""
    return None if text.strip() in PLACEHOLDERS else text


def says_up(record: dict[str, Any]) -> bool:
    removed = yes_or_no(record.get("removed"))
    if removed or yes_or_no(record.get("spam")) or record.get("removed_by_category"):
        return False
    return removed is False or ("removed_by_category" in record and "body" not in record)
