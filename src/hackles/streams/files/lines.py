"""Numbered lines from a file or standard input, plain or compressed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np

from hackles.streams.files.unpacking import (
    BrokenOffError,
    DamagedFileError,
    display_name,
    opened,
    unpack,
)

LONGEST_LINE = 8 * 2**20
UNENDED = b"\n"
"""Ends a last line that had no line break of its own. No other line has one."""
Line = tuple[int, bytes]


def read_lines(path: str) -> Iterator[list[Line]]:
    name = display_name(path)
    with opened(path) as file, closing(unpack(file, name)) as chunks:
        yield from split_lines(chunks, name)


def split_lines(
    chunks: Iterable[bytes], name: str, containing: re.Pattern[bytes] | None = None
) -> Iterator[list[Line]]:
    """The lines that are not blank, in lists of as many as can be had without waiting.

    With `containing`, lines after the first list are left out unless it matches in them.
    """
    number, rest, pattern = 1, b"", None
    try:
        for chunk in chunks:
            if len(rest) + len(chunk) > LONGEST_LINE and (
                chunk.find(b"\n", 0, LONGEST_LINE - len(rest) + 1) < 0
            ):
                raise DamagedFileError(f"{name}: line {number:,} is over {LONGEST_LINE >> 20} MiB.")
            text, end = rest + chunk, len(rest) + chunk.rfind(b"\n") + 1
            if end == len(rest):
                rest = text
                continue
            if text.isspace():
                number += text.count(b"\n")
            elif pattern:
                ends = np.flatnonzero(np.frombuffer(text, np.uint8) == 10)
                hits = [match.start() for match in pattern.finditer(text, 0, end)]
                found = dict.fromkeys(ends.searchsorted(hits).tolist())
                yield [(number + i, text[ends[i - 1] + 1 if i else 0 : ends[i]]) for i in found]
                number += len(ends)
            else:
                lines = text[: end - 1].split(b"\n")
                yield [(n, line) for n, line in enumerate(lines, number) if _has_content(line)]
                number += len(lines)
            rest, pattern = text[end:], containing
    except BrokenOffError as error:
        raise error.after(name, number - 1) from None
    if _has_content(rest):
        yield [(number, rest + UNENDED)]


def _has_content(line: bytes) -> bool:
    return line.startswith(b"{") or bool(line.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\0\x1a"))
