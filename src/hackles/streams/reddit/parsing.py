"""Reddit's JSON, from the API and from dumps alike, to events."""

import hmac
import re
import time
from collections.abc import Callable
from typing import Any

from hackles.schemas.emotions import GONE
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Event, Kind, Label
from hackles.streams.reddit.images import image_of
from hackles.streams.times import seconds

AuthorHash = Callable[[str, str], int]
LONGEST_TEXT = 250_000  # characters; Reddit allows 10,000 in a comment and 40,000 in a post

ID = re.compile(r"(?:(t[13])_)?([\w-]{1,64})", re.ASCII)
SUBREDDIT = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_SUBREDDIT_PLACE = re.compile(r"(?:(?:https?://)?[\w.]*reddit\.com)?/?r/([^/?#]*).*", re.I)
_BOT = re.compile(r"(?i:^automoderator$|[-_]modteam$|[-_]bot[-_\d]*$)|[a-z]Bot[-_\d]*$")
_NEVER_IN_ESCAPED_TEXT = re.compile(r"[<>]|&(?!amp;|lt;|gt;)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORDS = dict.fromkeys(("0", "false", "f", "no", "n"), False)
_WORDS |= dict.fromkeys(("1", "true", "t", "yes", "y"), True)
_MADE_A_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.I)


def author_hash(secret: bytes) -> AuthorHash:
    """Enough to tell the people in one thread apart, and to follow nobody into another."""
    keyed = hmac.new(secret, digestmod="sha256")  # a copy takes half as long as a new one

    def hash_author(thread_id: str, name: str) -> int:
        hashed = keyed.copy()
        hashed.update(f"{thread_id}/{name}".encode(errors="replace"))
        return int.from_bytes(hashed.digest()[:8], signed=True)

    return hash_author


def subreddit_name(typed: str) -> str:
    """`ItemUpdate`, `r/News`, `/r/news/` and the subreddit's address are all `news`."""
    place = _SUBREDDIT_PLACE.fullmatch(typed.strip())
    name = place[1] if place else typed.strip()
    if not SUBREDDIT.fullmatch(name) or not name.strip("."):
        raise BadRecordError(f"{typed!r} is not the name of a subreddit")
    return name.lower()


def text_of(record: dict[str, Any], name: str, *, escaped: bool) -> str:
    """A text field as its author typed it. `escaped` says that it may have `&gt;` for `>`."""
    text = record.get(name)
    if not isinstance(text, str):
        raise BadRecordError(f"`{name}` is {'missing' if text is None else 'not text'}")
    if len(text) > LONGEST_TEXT:
        raise BadRecordError(f"`{name}` is longer than {LONGEST_TEXT:,} characters")
    if escaped and "&" in text and not _NEVER_IN_ESCAPED_TEXT.search(text):
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def to_event(record: dict[str, Any], hash_author: AuthorHash, *, escaped: bool) -> Event:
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
    if not isinstance(subreddit, str) or not SUBREDDIT.fullmatch(subreddit):
        subreddit = _untidy_subreddit(subreddit)
    created = seconds(record.get("created_utc"), "created_utc")
    name, flair = record.get("author"), kind is Kind.POST and record.get("link_flair_text")
    if not name or not isinstance(name, str) or name == "[deleted]":
        name = f"/{kind}/{item_id}"  # no user has this name, so deleted authors stay distinct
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
        flair=_SURROGATE.sub("\ufffd", flair[:200]) if isinstance(flair, str) else "",
        stickied=kind is Kind.POST and yes_or_no(record.get("stickied")) is True,
        image=image_of(record) if kind is Kind.POST else "",
    )


def flag_of(record: dict[str, Any]) -> bool | None:
    """Reddit's controversial flag; None if there is none, or the text is gone."""
    body = record.get("body")
    if not isinstance(body, str) or body.strip() in GONE:
        return None
    return yes_or_no(record.get("controversiality"))


def to_label(record: dict[str, Any], comment: Event, delay: int) -> Label | None:
    """A dump's flag, released `delay` seconds after posting; None if it was read before then."""
    flag, due = flag_of(record), comment.created_utc + delay
    read = read_at(record) if _fetched(record) else time.time()
    if flag is None or read is None or read < due:
        return None
    return Label(comment.id, comment.thread_id, comment.subreddit, comment.created_utc, due, flag)


def read_at(record: dict[str, Any]) -> int | None:
    """When the record was fetched from Reddit; None if it gives no usable time."""
    try:
        return seconds(fetched, "retrieved_on") if (fetched := _fetched(record)) else None
    except BadRecordError:
        return None


def _fetched(record: dict[str, Any]) -> object:
    # Arctic Shift reads a comment at once, and again when its votes are in.
    meta = record.get("_meta")
    again = meta.get("retrieved_2nd_on") if isinstance(meta, dict) else None
    return again or record.get("retrieved_on") or record.get("retrieved_utc")


def yes_or_no(value: object) -> bool | None:
    """A flag as JSON, a database or a spreadsheet writes it; None if it is neither."""
    if isinstance(value, str):
        if (word := value.strip().lower()) in _WORDS:
            return _WORDS[word]
        try:
            value = float(word.replace(",", "."))
        except ValueError:
            return None
    return bool(value) if value in (0, 1) else None


def _untidy_subreddit(value: object) -> str:
    name = value.strip().removeprefix("/").removeprefix("r/") if isinstance(value, str) else ""
    if not SUBREDDIT.fullmatch(name):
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
