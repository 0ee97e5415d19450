"""What a later look at a post or comment, or a mod log's entry, says has become of it."""

from collections.abc import Iterator
from typing import Any

from hackles.schemas.events import Change, Event, ItemUpdate, Kind, Label
from hackles.streams.fields import yes_or_no
from hackles.streams.reddit.names import ID
from hackles.streams.reddit.parsing import flag_of, read_at, to_label
from hackles.streams.reddit.placeholders import NOBODY, placeholder, says_up

_KINDS = {"t1": Kind.COMMENT, "t3": Kind.POST}
_REMOVERS: dict[str, Change] = {
    "deleted": "deleted",
    "author": "deleted",
    "moderator": "removed",
}
_LOGGED: dict[str, Change] = {
    "lock": "locked",
    "unlock": "unlocked",
    "removelink": "removed",
    "spamlink": "removed",
    "removecomment": "removed",
    "spamcomment": "removed",
    "approvelink": "up",
    "approvecomment": "up",
}


def updates_of(record: dict[str, Any], at: int) -> list[ItemUpdate]:
    """`record` was read at `at`. It needs only an id, and the fields that tell what changed."""
    found = _subject(record)
    return [ItemUpdate(*found, what, at) for what in _changes(record, found[0])] if found else []


def logged(entry: dict[str, Any], at: int) -> list[ItemUpdate]:
    """The moderator's name is not kept."""
    found = _subject({"name": entry.get("target_fullname")})
    what = _LOGGED.get(str(entry.get("action")))
    return [ItemUpdate(*found, what, at)] if found and what else []


def archived_outcome(record: dict[str, Any], item: Event, delay: int) -> Label | ItemUpdate | None:
    """From a dump: a comment's flag, or whether a post was removed."""
    if item.kind is Kind.COMMENT:
        return to_label(record, item, delay)
    # Archives give a null category for posts from before Reddit had that field.
    what = _outcome({key: value for key, value in record.items() if value is not None}, item.kind)
    what = what or "up"
    if what not in ("removed", "up"):
        return None
    return ItemUpdate(
        item.kind, item.id, item.id, what, read_at(record) or item.created_utc + delay
    )


def _subject(record: dict[str, Any]) -> tuple[Kind, str, str] | None:
    """Its kind, its id, and its thread's id if that is told."""
    name, own, link = (
        ID.fullmatch(str(record.get(key) or "")) for key in ("name", "id", "link_id")
    )
    if not (match := name if name and name[1] else own):
        return None
    kind = _KINDS.get(match[1])
    if not kind and record.keys() & {"link_id", "body", "controversiality"}:
        kind = Kind.COMMENT
    elif not kind and record.keys() & {"title", "selftext", "removed_by_category"}:
        kind = Kind.POST
    thread_id = match[2] if kind is Kind.POST else link[2] if link else ""
    return (kind, match[2], thread_id) if kind else None


def _changes(record: dict[str, Any], kind: Kind) -> Iterator[Change]:
    if outcome := _outcome(record, kind):
        yield outcome
    if record.get("author") == NOBODY and outcome != "deleted":
        yield "anonymous"
    if kind is Kind.POST:
        if (locked := yes_or_no(record.get("locked"))) is not None:
            yield "locked" if locked else "unlocked"
    elif not outcome and (flag := flag_of({"body": ""} | record)) is not None:
        yield "controversial" if flag else "uncontroversial"


def _outcome(record: dict[str, Any], kind: Kind) -> Change | None:
    """A moderator sees a removed text whole, with flags. Anyone else sees a placeholder."""
    fields = ("title", "selftext") if kind is Kind.POST else ("body",)
    shown = {placeholder(record, field) for field in fields}
    if "deleted" in shown or yes_or_no(record.get("deleted")):
        return "deleted"
    if category := record.get("removed_by_category"):
        return _REMOVERS.get(str(category), "withheld")
    if "removed" in shown or yes_or_no(record.get("removed")) or yes_or_no(record.get("spam")):
        return "removed"
    if "withheld" in shown:
        return "withheld"
    return "up" if kind is Kind.POST and says_up(record) else None
