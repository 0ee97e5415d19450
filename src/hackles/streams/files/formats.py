"""Tells what kind of file some bytes are from how they start."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from hackles.streams.files.unpacking import BrokenOffError

_HEAD = 2**20
_BLANK = b"\xef\xbb\xbf \t\r\n\0"
# An element of an array may have a line to itself too, but a comma or a bracket follows it.
_OBJECT_LINE = re.compile(rb"^\{.*\}[ \t\r]*\n(?!\s*[,\]])", re.M)
_DOCUMENT = re.compile(rb"\{|\[\s*(?:[\[{\]\"]|\Z)")
_ARRAY = re.compile(rb"\[[ \t\r]*\n")


class Format(Enum):
    LINES = auto()
    DOCUMENT = auto()
    TEXT = auto()
    """A table, or lines of plain text."""
    PARQUET = auto()
    ZIP = auto()


MAGIC = {b"PAR1": Format.PARQUET, b"PK\x03\x04": Format.ZIP}


def format_of(head: bytes, has_header: Callable[[list[str]], object]) -> Format:
    """One line of JSON makes it JSON lines, since a dump may well start with a bad line."""
    if head[:4] in MAGIC:
        return MAGIC[head[:4]]
    line = _OBJECT_LINE.search(head)
    if _DOCUMENT.match(head):
        return Format.LINES if line and not _ARRAY.match(head) else Format.DOCUMENT
    if not line:
        is_utf16 = b"\0" in head[:4]
        return Format.LINES if is_utf16 or not head else Format.TEXT
    # A table's cell may hold such a line.
    above = head[: line.start()].decode(errors="replace").splitlines(keepends=True)
    return Format.TEXT if has_header(above) else Format.LINES


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough for `format_of`, and all the chunks. It waits for no more than one JSON line."""
    head, seen, broken = b"", bytearray(), None
    try:
        for chunk in chunks:
            seen += chunk
            searched, head = head.rfind(b"\n") + 1, (head + chunk).lstrip(_BLANK)
            if len(head) >= _HEAD or len(seen) >= 16 * _HEAD:
                break
            if b"\n" in chunk and _OBJECT_LINE.search(head, searched):
                break
    except BrokenOffError as error:
        broken = error

    def again() -> Iterator[bytes]:
        yield bytes(seen)
        if broken:
            raise broken
        yield from chunks

    return head, again()
