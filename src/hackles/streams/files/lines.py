"""Numbered lines from a file or standard input, plain or compressed."""

from collections.abc import Callable, Iterable, Iterator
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
Sift = Callable[[bytes, int], list[int] | None]
"""Takes whole lines and their number. Gives a place in each line to keep, or None to keep all."""


def read_lines(path: str) -> Iterator[list[Line]]:
    name = display_name(path)
    with opened(path) as file, closing(unpack(file, name)) as chunks:
        yield from split_lines(chunks, name)


def split_lines(
    chunks: Iterable[bytes], name: str, sift: Sift | None = None
) -> Iterator[list[Line]]:
    """The lines that are not blank, in lists of as many as can be had without waiting.

    `sift` chooses among the lines after the first list.
    """
    number, rest, sifting = 1, b"", None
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
            ends = np.flatnonzero(np.frombuffer(text, np.uint8) == 10) if sifting else ()
            if text.isspace():
                number += text.count(b"\n")
            elif sifting and (hits := sifting(text[:end], len(ends))) is not None:
                found = dict.fromkeys(np.searchsorted(ends, hits).tolist())
                yield [(number + i, text[ends[i - 1] + 1 if i else 0 : ends[i]]) for i in found]
                number += len(ends)
            else:
                lines = text[: end - 1].split(b"\n")
                yield [(n, line) for n, line in enumerate(lines, number) if _has_content(line)]
                number += len(lines)
            rest, sifting = text[end:], sift
    except BrokenOffError as error:
        raise error.after(name, number - 1) from None
    if _has_content(rest):
        yield [(number, rest + UNENDED)]


def _has_content(line: bytes) -> bool:
    return line.startswith(b"{") or bool(line.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\0\x1a"))
