"""Rows of a CSV file, as spreadsheets and people save it."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, zip_longest

from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.files.headers import HEADER_LINES, NAME, Header, find_header
from hackles.streams.files.lines import LONGEST_LINE
from hackles.streams.files.unpacking import (
    BrokenOffError,
    DamagedFileError,
    display_name,
    opened,
    unpack,
)

_SAVE = 'Save it as "CSV UTF-8".'
csv.field_size_limit(LONGEST_LINE)


def read_rows(path: str, wanted: Collection[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with the number of its first line. `-` is standard input.

    Every row has every named column; names are stripped and in lower case, and cells are as typed.
    The header must have one of the `wanted` names, if any are given. Raises `HacklesError`, naming
    the line, for anything that cannot be read without guessing.
    """
    name = display_name(path)

    def is_wanted(column: str) -> bool:
        if not wanted:
            return bool(NAME.fullmatch(column))
        return column.lower() in wanted or column.lower().replace(" ", "_") in wanted

    with opened(path) as file, closing(unpack(file, name)) as chunks:
        lines = text_lines(chunks, name)
        top = list(islice(lines, HEADER_LINES))
        header = find_header(top, is_wanted, lone=is_wanted)
        if not (header and any(map(is_wanted, header.names))):
            if not "".join(top).strip():
                return
            hint = f" with any of {', '.join(sorted(wanted))}" if wanted else ""
            raise HacklesError(f"{name} has no header row{hint} in its first {HEADER_LINES} lines.")
        named = {column.lower() for column in header.names if column}
        for number, row in split_rows(chain(top, lines), header, name, is_wanted):
            if isinstance(row, BadRecordError):
                raise HacklesError(f"{name}, line {number:,}: {row}.")
            yield number, {key.lower(): cell for key, cell in row.items() if key.lower() in named}


def split_rows(
    lines: Iterable[str], header: Header, name: str, matters: Callable[[str], object]
) -> Iterator[tuple[int, dict[str, str] | BadRecordError]]:
    """`lines` are all the file's. Two columns may share a name only if it does not matter."""
    names = [column.lower() for column in header.names]
    for column, count in Counter(filter(None, names)).items():
        if count > 1 and matters(column):
            raise HacklesError(f"{name}, line {header.line}: two columns are named `{column}`.")
    first = {column: place for place, column in reversed(list(enumerate(header.names)))}
    keys = [
        column if column and first[column] == place else f"{column or 'column'}_{place + 1}"
        for place, column in enumerate(header.names)
    ]
    for number, cells in _cells(islice(lines, header.line, None), header, name):
        if "".join(cells[len(names) :]).strip():
            yield number, BadRecordError(f"over {len(names)} cells: quote any with the separator")
        elif any(map(str.strip, cells)) and not _repeats(cells, names):
            yield number, dict(zip_longest(keys, cells[: len(names)], fillvalue=""))


def _repeats(cells: list[str], names: list[str]) -> bool:
    """Files that were joined have the header again."""
    if cells[0].strip().lower() != names[0] or len(names) == 1:
        return False
    return [cell.strip().lower() for cell in cells[: len(names)]] == names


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


def text_lines(chunks: Iterable[bytes], name: str) -> Iterator[str]:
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
