"""Rows of a CSV file, as spreadsheets and people save it."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.files.lines import LONGEST_LINE
from hackles.streams.files.unpacking import (
    BrokenOffError,
    DamagedFileError,
    display_name,
    opened,
    unpack,
)

HEADER_LINES = 100
"""The header must be among this many first lines."""
_LONGEST_HEADER = 2**16
_SEPARATORS = ",;\t|"
_NAME = re.compile(r"[^\W\d][\w .:()/#-]{0,60}")
_SAVE = 'Save it as "CSV UTF-8".'
csv.field_size_limit(LONGEST_LINE)


class Header(NamedTuple):
    line: int
    names: list[str]
    separator: str
    spaced: bool
    """A space follows each separator."""


def read_rows(path: str, wanted: Collection[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with the number of its first line. `-` is standard input.

    Every row has every named column; names are stripped and in lower case, and cells are as typed.
    The header is the first row with two of the `wanted` names, or else with one. Raises
    `HacklesError`, naming the line, for anything that cannot be read without guessing.
    """
    name = display_name(path)
    with opened(path) as file, closing(unpack(file, name)) as chunks:
        for number, row in split_rows(chunks, name, wanted):
            if isinstance(row, BadRecordError):
                raise HacklesError(f"{name}, line {number:,}: {row}.")
            yield number, row


def split_rows(
    chunks: Iterable[bytes], name: str, wanted: Collection[str]
) -> Iterator[tuple[int, dict[str, str] | BadRecordError]]:
    lines = _text_lines(chunks, name)
    top = list(islice(lines, HEADER_LINES))
    if not (header := find_header(top, wanted)):
        if not "".join(top).strip():
            return
        hint = f" with any of {', '.join(sorted(wanted))}" if wanted else ""
        raise HacklesError(f"{name} has no header row{hint} in its first {HEADER_LINES} lines.")
    names = header.names
    for column in filter(None, names):
        if names.count(column) > 1 and (column in wanted or not wanted):
            raise HacklesError(f"{name}, line {header.line}: two columns are named `{column}`.")
    for number, cells in _cells(chain(top[header.line :], lines), header, name):
        if "".join(cells[len(names) :]).strip():
            yield number, BadRecordError(f"over {len(names)} cells: quote any with the separator")
        elif any(map(str.strip, cells)) and not _repeats(cells, names):
            row = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
            row.pop("", None)
            yield number, row


def find_header(lines: Iterable[str], wanted: Collection[str]) -> Header | None:
    """`lines` are a file's first. With nothing `wanted`, any row that is all names will do."""
    fallback, separators = None, _SEPARATORS
    for number, line in enumerate(lines, 1):
        if stated := re.match(r'"?sep=(.)', line, re.I):
            separators = stated[1]
        elif len(line) < _LONGEST_HEADER:
            headers = [_header(number, line, separator) for separator in separators]
            best = max(headers, key=lambda header: _known(header.names, wanted))
            if (known := _known(best.names, wanted)) > 1:
                return best
            if known and not fallback:
                fallback = best
    return fallback


def _header(number: int, line: str, separator: str) -> Header:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except (csv.Error, ValueError):  # only a `sep=` line can name a separator that is refused
        cells = []
    spaced = line.count(separator) == line.count(f"{separator} ") > 0
    return Header(number, [cell.strip().lower() for cell in cells], separator, spaced)


def _known(names: list[str], wanted: Collection[str]) -> int:
    if wanted:
        return len({name for name in names if name in wanted or name.replace(" ", "_") in wanted})
    given = list(filter(None, names))
    return len(given) if all(map(_NAME.fullmatch, given)) else 0


def _repeats(cells: list[str], names: list[str]) -> bool:
    """Files that were joined have the header again."""
    return cells[-1].strip().lower() == names[-1] and [c.strip().lower() for c in cells] == names


def _cells(lines: Iterable[str], header: Header, name: str) -> Iterator[tuple[int, list[str]]]:
    start, size = header.line + 1, 0

    def measured() -> Iterator[str]:
        nonlocal size
        for line in lines:
            if (size := size + len(line)) > LONGEST_LINE:
                raise csv.Error(f"it is over {LONGEST_LINE >> 20} MiB")
            yield line

    reader = csv.reader(
        measured(), delimiter=header.separator, skipinitialspace=header.spaced, strict=True
    )
    try:
        for cells in reader:
            yield start, cells
            start, size = header.line + reader.line_num + 1, 0
    except csv.Error as error:
        raise DamagedFileError(
            f"{name}: the row at line {start:,} has a stray or unclosed quote, or is cut off "
            f'({error}). Inside a quoted cell, write " as "".'
        ) from None


def _text_lines(chunks: Iterable[bytes], name: str) -> Iterator[str]:
    number, rest = 0, b""
    try:
        for chunk in chain(filter(None, chunks), [b""]):
            lines = (rest + chunk).splitlines(keepends=True)
            rest = lines.pop() if chunk and not chunk.endswith(b"\n") else b""
            for line in lines:
                number += 1
                yield line.decode().removeprefix("\ufeff").removesuffix("\x1a")
            if len(rest) > LONGEST_LINE:
                raise DamagedFileError(
                    f"{name}: line {number + 1:,} is over {LONGEST_LINE >> 20} MiB."
                )
    except BrokenOffError as error:
        raise error.after(name, number) from None
    except UnicodeDecodeError:
        raise HacklesError(f"{name}, line {number:,}: this is not UTF-8 text. {_SAVE}") from None
