"""Tells what kind of file some bytes are from how they start."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from hackles.streams.files.rows import FIELDS
from hackles.streams.files.sheets import HEADER_LINES, find_header
from hackles.streams.files.unpacking import BrokenOffError

_HEAD = 2**20
_BLANK = b"\xef\xbb\xbf \t\r\n\0"
# An element of an array may have a line to itself too, but a comma or a bracket follows it.
_OBJECT_LINE = re.compile(rb"^\{.*\}[ \t\r]*\n(?!\s*[,\]])", re.M)
_DOCUMENT = re.compile(rb"\{|\[\s*(?:[\[{\]]|\Z)")
_ARRAY = re.compile(rb"\[[ \t\r]*\n")


class Format(Enum):
    LINES = auto()
    DOCUMENT = auto()
    CSV = auto()
    PARQUET = auto()
    ZIP = auto()


MAGIC = {b"PAR1": Format.PARQUET, b"PK\x03\x04": Format.ZIP}


def format_of(head: bytes) -> Format:
    """JSON lines unless shown otherwise, since a dump may well start with a bad line."""
    if head[:4] in MAGIC:
        return MAGIC[head[:4]]
    line = _OBJECT_LINE.search(head)
    if _DOCUMENT.match(head):
        return Format.LINES if line and not _ARRAY.match(head) else Format.DOCUMENT
    top = head[: line.start() if line else None].splitlines()[:HEADER_LINES]
    header = find_header((each.decode(errors="replace") for each in top), FIELDS)
    return Format.CSV if header and len(header.names) > 1 else Format.LINES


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
