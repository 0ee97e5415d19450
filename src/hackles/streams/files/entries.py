"""Parses one file, in whatever format, into numbered records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any, TypeVar

from hackles.schemas.errors import BadRecordError
from hackles.streams.decoding import parse_json
from hackles.streams.files.dialect import Finder
from hackles.streams.files.documents import elements
from hackles.streams.files.formats import Format
from hackles.streams.files.headers import HEADER_LINES, Header, find_header
from hackles.streams.files.lines import Line, split_lines
from hackles.streams.files.sheets import split_rows, text_lines
from hackles.streams.files.sifting import Sieve
from hackles.streams.files.unpacking import DamagedFileError
from hackles.streams.files.writers import unguarded

Entry = tuple[int, dict[str, Any] | BadRecordError, bytes, Mapping[str, Any]]
"""A line's number; a record there, or why there is none; the line, if it is all of a dump's
record; and the row or object as the file has it."""
Batches = Iterator[Iterable[Entry]]
_Rows = Iterable[tuple[int, dict[str, Any] | BadRecordError]]
T = TypeVar("T")
_BATCH, _SAMPLES = 4096, 200


class Parser:
    def __init__(self, name: str, finder: Finder, sieve: Sieve | None, *, whole: bool) -> None:
        self._name, self.finder, self._whole = name, finder, whole
        self._sieve = None if "subreddit" in finder.chosen_fields else sieve

    def header(self, lines: Sequence[str]) -> Header | None:
        field_of = self.finder.field_of
        return find_header(lines, field_of, lone=lambda name: field_of(name) in ("body", "title"))

    def text(self, form: Format, head: bytes, chunks: Iterator[bytes]) -> Batches:
        if form is Format.TEXT and not self._is_foreign(head):
            return _batched(self._text(chunks))
        if form is Format.DOCUMENT:
            values = elements(chunks, self._name)
            return _batched(e for n, value in values for e in self._value(n, value, b""))
        lists = split_lines(chunks, self._name, self._sieve.lines if self._sieve else None)
        return (self._lines(lines) for lines in lists)

    def parquet(self, file: IO[bytes]) -> Batches:
        from hackles.streams.files.parquet import read_parquet  # Arrow is slow to load

        rows = read_parquet(file, self._name, self.finder, self._sieve, whole=self._whole)
        return self.rows(rows)

    def rows(self, rows: _Rows) -> Batches:
        return _batched(self._table(rows))

    def _is_foreign(self, head: bytes) -> bool:
        """An image among a folder's files is no table in the wrong encoding, and stops nothing."""
        text = head.decode(errors="replace")
        if self.finder.texts_only or "\ufffd" not in text[:-1]:
            return False
        header = self.header(text.splitlines(keepends=True)[: 2 * HEADER_LINES])
        return not (header and any(map(self.finder.field_of, header.names)))

    def _lines(self, lines: list[Line]) -> Iterator[Entry]:
        plain = self.finder.plain
        for number, line in lines:
            try:
                value = parse_json(line)
            except BadRecordError as error:
                yield number, error, line, {}
                continue
            if record := plain(value):
                yield number, record, line, value
            else:
                yield from self._value(number, value, line)

    def _value(self, number: int, value: Any, line: bytes) -> list[Entry]:
        found = self.finder.in_json(value)
        line = line if len(found) == 1 and found[0][1] is value else b""
        return [(number, record, line, row) for record, row in found]

    def _text(self, chunks: Iterator[bytes]) -> Iterator[Entry]:
        lines = text_lines(chunks, self._name)
        top, damage = _first(lines, 2 * HEADER_LINES)
        if header := self.header(top):
            rows = split_rows(chain(top, damage, lines), header, self._name, self.finder.field_of)
            is_export = "emotion_model" in header.names
            yield from self._table(_unguarded(rows) if is_export else rows)
            return
        for number, line in enumerate(chain(top, damage, lines), 1):
            if not (text := line.rstrip("\r\n")).strip():
                continue
            if self.finder.texts_only and not self.finder.chosen_fields:
                yield number, {"body": text}, b"", {"text": text}
            else:
                yield number, BadRecordError("not JSON, and no line names columns"), b"", {}

    def _table(self, rows: _Rows) -> Iterator[Entry]:
        rows = iter(rows)
        first, damage = _first(rows, _SAMPLES)
        samples = [row for _, row in first if isinstance(row, dict)]
        read = self.finder.table(samples) if samples else None
        for number, row in chain(first, damage, rows):
            if isinstance(row, BadRecordError):
                yield number, row, b"", {}
                continue
            read = read or self.finder.table([row])
            for record, _ in read(row):
                yield number, record, b"", row


def _first(items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """Looks ahead. Damage that it meets is raised later, once what came before has been used."""
    first: list[T] = []

    def raising(error: Exception) -> Iterator[T]:
        yield from ()
        raise error

    try:
        first.extend(islice(items, count))
    except DamagedFileError as error:
        return first, raising(error)
    return first, iter(())


def _unguarded(rows: _Rows) -> _Rows:
    for number, row in rows:
        yield number, {k: unguarded(v) for k, v in row.items()} if isinstance(row, dict) else row


def _batched(entries: Iterator[Entry]) -> Batches:
    return (chain([first], islice(entries, _BATCH - 1)) for first in entries)
