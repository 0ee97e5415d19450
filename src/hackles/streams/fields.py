"""Reads the fields that every site's records have: texts, flags and authors."""

import hmac
import re
from collections.abc import Callable
from typing import Any

from hackles.schemas.errors import BadRecordError

AuthorHash = Callable[[str, str], int]
"""Takes a thread's id and a user's name."""
LONGEST_TEXT = 250_000  # characters; several times what any platform allows by default
_NEVER_IN_ESCAPED_TEXT = re.compile(r"[<>]|&(?!amp;|lt;|gt;)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORDS = dict.fromkeys(("0", "false", "f", "no", "n"), False)
_WORDS |= dict.fromkeys(("1", "true", "t", "yes", "y"), True)


def author_hash(secret: bytes) -> AuthorHash:
    """Enough to tell the people in one thread apart, and to follow nobody into another."""
    keyed = hmac.new(secret, digestmod="sha256")  # a copy takes half as long as a new one

    def hash_author(thread_id: str, name: str) -> int:
        hashed = keyed.copy()
        hashed.update(f"{thread_id}/{name}".encode(errors="replace"))
        return int.from_bytes(hashed.digest()[:8], signed=True)

    return hash_author


def text_of(record: dict[str, Any], name: str, *, escaped: bool) -> str:
    """A text field as its author typed it. `escaped` says that it may have `&gt;` for `>`."""
    text = record.get(name)
    if not isinstance(text, str):
        raise BadRecordError(f"`{name}` is {'missing' if text is None else 'not text'}")
    if len(text) > LONGEST_TEXT:
        raise BadRecordError(f"`{name}` is longer than {LONGEST_TEXT:,} characters")
    if escaped and "&" in text and not _NEVER_IN_ESCAPED_TEXT.search(text):
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return storable(text)


def storable(text: str) -> str:
    """Without the halves of characters that a text may be cut into."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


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
