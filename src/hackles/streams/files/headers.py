"""Finds the line that names a table's columns, below any titles."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

HEADER_LINES = 100
"""The header must be among this many first lines."""
_LONGEST_HEADER = 2**16
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
NAME = re.compile(r"(?:[^\W\d]|[#%@]|\.\.\.)[\w .:()/#%?-]{0,63}")
_ROWS_COMPARED, _TITLE_LINES = 8, 6
Knows = Callable[[str], object]


class Header(NamedTuple):
    line: int
    names: list[str]
    separator: str
    spaced: bool
    """A space follows each separator."""


def find_header(lines: Sequence[str], knows: Knows, lone: Knows) -> Header | None:
    """`lines` are a file's first. `lone` says which names may head a table of one column.

    A title can look like a row of names. It has fewer known ones than the header, or it is not as
    wide as the rows below it.
    """
    headers = list(_candidates(lines))
    wide = [header for header in headers if _count(header, bool) > 1 and _is_names(header, knows)]
    known = [header for header in wide if _count(header, knows) > 1]
    for header in known:
        if _count(header, knows) > 2 or max(_widths(header, lines), default=0) <= len(header.names):
            return header
    for header in wide:
        # Sentences have commas too, but with a space after them, and not as many in each.
        widths = _widths(header, lines)
        if _count(header, knows):
            if 2 * widths.count(len(header.names)) >= len(widths) and _starts(header, lines):
                return header
        elif set(widths) == {len(header.names)} and not header.spaced and _starts(header, lines):
            return header
    return known[0] if known else _lone_header(headers, lines, lone)


def _candidates(lines: Sequence[str]) -> Iterator[Header]:
    separators = _SEPARATORS
    for number, line in enumerate(lines[:HEADER_LINES], 1):
        if stated := re.match(r'"?sep=(.)', line, re.I):
            separators = stated[1]
        elif len(line) < _LONGEST_HEADER:
            headers = (_header(number, line, separator) for separator in separators)
            yield max(headers, key=lambda header: len(header.names))


def _header(number: int, line: str, separator: str) -> Header:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except (csv.Error, ValueError):  # only a `sep=` line can name a separator that is refused
        cells = []
    names = [cell.strip() for cell in cells]
    spaced = line.count(separator) == line.count(f"{separator} ") > 0
    return Header(number, names, separator, spaced)


def _count(header: Header, test: Knows) -> int:
    return len({name for name in header.names if name and test(name)})


def _is_names(header: Header, knows: Knows) -> bool:
    """Beside names that are known, a few may be anything, such as a year."""
    odd = _count(header, lambda name: not NAME.fullmatch(name))
    return not odd or _count(header, knows) > (1 if header.line == 1 else 2) or (
        header.line == 1 and _count(header, knows) == 1 and not header.spaced
    )  # fmt: skip


def _widths(header: Header, lines: Sequence[str]) -> list[int]:
    widths = []
    rows = csv.reader(lines[header.line :], delimiter=header.separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in islice((row for row in rows if "".join(row).strip()), _ROWS_COMPARED):
            last = max(place for place, cell in enumerate(row, 1) if cell.strip())
            widths.append(max(last, min(len(row), len(header.names))))
    return widths


def _starts(header: Header, lines: Sequence[str]) -> bool:
    """Whether only titles are above it, and it is not one that a spreadsheet padded out."""
    above = sum(bool(line.strip(f"{_SEPARATORS} \r\n")) for line in lines[: header.line - 1])
    return above <= _TITLE_LINES and 2 * _count(header, bool) >= len(header.names)


def _lone_header(headers: list[Header], lines: Sequence[str], lone: Knows) -> Header | None:
    for header in headers:
        names = list(filter(None, header.names))
        if len(names) == 1 and NAME.fullmatch(names[0]) and lone(names[0]):
            if not _starts(header._replace(names=names), lines):
                return None
            return header if len(header.names) > 1 else header._replace(separator=_NO_SEPARATOR)
    return None
