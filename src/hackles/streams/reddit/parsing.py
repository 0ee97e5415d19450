"""Reddit's JSON, from the API and from dumps alike, to events."""

import re
from typing import Any

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Event, Kind, Label, TextState
from hackles.streams.fields import AuthorHash, storable, text_of, yes_or_no
from hackles.streams.reddit.images import image_of
from hackles.streams.reddit.names import ID, NAME
from hackles.streams.reddit.placeholders import NOBODY, PLACEHOLDERS, placeholder
from hackles.streams.times import seconds

OPENED = 1_117_584_000  # June 2005
_BOT = re.compile(r"(?i:^automoderator$|[-_]modteam$|[-_]bot[-_\d]*$)|[a-z]Bot[-_\d]*$")
_MADE_A_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.I)


def to_event(
    record: dict[str, Any], hash_author: AuthorHash, *, escaped: bool, clock: Clock = SYSTEM_CLOCK
) -> Event:
    """Raises `BadRecordError` with the reason if the record is no usable post or comment."""
    if "link_id" in record or "body" in record:
        kind, item_id, thread_id = Kind.COMMENT, _id(record, "id")[1], _id(record, "link_id")[1]
        parent_id = _parent(record, item_id, thread_id)
        text, selftext = text_of(record, "body", escaped=escaped), ""
    elif "title" in record:
        kind, item_id, parent_id = Kind.POST, _id(record, "id")[1], ""
        thread_id, text = item_id, text_of(record, "title", escaped=escaped)
        selftext = text_of(record, "selftext", escaped=escaped) if record.get("selftext") else ""
    else:
        raise BadRecordError("neither a comment (no `body`) nor a post (no `title`)")
    subreddit = record.get("subreddit")
    if not isinstance(subreddit, str) or not NAME.fullmatch(subreddit):
        subreddit = _untidy_subreddit(subreddit)
    created = time_of(record.get("created_utc"), "created_utc", clock)
    state = _state(record, kind, text)
    name, flair = record.get("author"), kind is Kind.POST and record.get("link_flair_text")
    if "deleted" in record and yes_or_no(record["deleted"]):
        state, text, selftext, name = "deleted", text if text in PLACEHOLDERS else "", "", None
    if not name or not isinstance(name, str) or name == NOBODY:
        name = f"/{kind}/{item_id}"  # no user has this name, so deleted authors stay distinct
    edited = record.get("edited")
    return Event(
        kind=kind,
        id=item_id,
        thread_id=thread_id,
        subreddit=subreddit,
        parent_id=parent_id,
        created_utc=created,
        at=created,
        backfilled_at=0,
        author=hash_author(thread_id, name.lower()),
        bot=bool(_BOT.search(name[-32:])),
        moderator=record.get("distinguished") in ("moderator", "admin"),
        poster=kind is Kind.POST or yes_or_no(record.get("is_submitter", False)) is True,
        text=text,
        selftext=selftext,
        flair=storable(flair[:200]) if isinstance(flair, str) else "",
        stickied=kind is Kind.POST and yes_or_no(record.get("stickied")) is True,
        image=image_of(record) if kind is Kind.POST else "",
        state=state,
        edited_at=int(edited)
        if isinstance(edited, int | float) and created <= edited < 2**32
        else 0,
    )


def _state(record: dict[str, Any], kind: Kind, text: str) -> TextState:
    shown = "[" in text and placeholder(record, "title" if kind is Kind.POST else "body")
    return "present" if not shown else "deleted" if shown == "deleted" else "removed"


def time_of(value: object, name: str, clock: Clock) -> int:
    if (found := seconds(value, name, clock)) < OPENED:
        raise BadRecordError(f"`{name}` is {max(found, -(10**18))}, before Reddit opened in 2005")
    return found


def id_of(record: Any) -> str | None:
    """For a dead letter. Only a post's or a comment's: a user's `name` is the user name."""
    if not isinstance(record, dict):
        return None
    name, own = (ID.fullmatch(str(record.get(key) or "")) for key in ("name", "id"))
    if name and name[1]:
        return name[0]
    return own[0] if own and record.keys() & {"link_id", "body", "title"} else None


def flag_of(record: dict[str, Any]) -> bool | None:
    """Reddit's controversial flag; None if there is none, or the text is gone."""
    if not isinstance(record.get("body"), str) or placeholder(record, "body"):
        return None
    return yes_or_no(record.get("controversiality"))


def to_label(
    record: dict[str, Any], comment: Event, delay: int, clock: Clock = SYSTEM_CLOCK
) -> Label | None:
    """A dump's flag, released `delay` seconds after posting; None if it was read before then."""
    flag, due = flag_of(record), comment.created_utc + delay
    read = read_at(record, clock) if _fetched(record) else clock.now()
    if flag is None or read is None or read < due:
        return None
    return Label(comment.id, comment.thread_id, comment.subreddit, comment.created_utc, due, flag)


def read_at(record: dict[str, Any], clock: Clock = SYSTEM_CLOCK) -> int | None:
    """When the record was fetched from Reddit; None if it gives no usable time."""
    try:
        return time_of(fetched, "retrieved_on", clock) if (fetched := _fetched(record)) else None
    except BadRecordError:
        return None


def _fetched(record: dict[str, Any]) -> object:
    # Arctic Shift reads a comment at once, and again when its votes are in.
    meta = record.get("_meta")
    again = meta.get("retrieved_2nd_on") if isinstance(meta, dict) else None
    return again or record.get("retrieved_on") or record.get("retrieved_utc")


def _untidy_subreddit(value: object) -> str:
    name = value.strip().removeprefix("/").removeprefix("r/") if isinstance(value, str) else ""
    if not NAME.fullmatch(name):
        raise BadRecordError("`subreddit` is missing or not a subreddit's name")
    return name


def _id(record: dict[str, Any], name: str) -> tuple[str | None, str]:
    """An id's prefix, if it has one, and the rest."""
    value = record.get(name)
    match = ID.fullmatch(value) if isinstance(value, str) else None
    if not match:
        if isinstance(value, str) and _MADE_A_NUMBER.fullmatch(value):
            raise BadRecordError(f"a spreadsheet made a number of `{name}`: import it as text")
        raise BadRecordError(f"`{name}` is {'missing' if value is None else 'not a Reddit id'}")
    return match[1], match[2]


def _parent(record: dict[str, Any], item_id: str, thread_id: str) -> str:
    if record.get("parent_id") in (None, ""):
        return ""
    if type(number := record["parent_id"]) is int and 0 < number < 2**63:
        record = {"parent_id": _base36(number)}  # as in some months of the Pushshift dumps
    prefix, parent_id = _id(record, "parent_id")
    if prefix == "t3" or (prefix is None and parent_id == thread_id):
        return ""
    if parent_id == item_id:
        raise BadRecordError("the comment is its own parent")
    return parent_id


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
