"""Records with Reddit's field names, from every kind of file that Hackles reads."""

import os
import re
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.decoding import parse_json
from hackles.streams.files.convokit import Corpus, is_utterance
from hackles.streams.files.documents import elements, members
from hackles.streams.files.folders import File, in_folder, in_zip, single_file
from hackles.streams.files.formats import MAGIC, Format, format_of, peek
from hackles.streams.files.lines import Line, split_lines
from hackles.streams.files.rows import FIELDS, field_name, from_export, from_row, is_export
from hackles.streams.files.sheets import split_rows
from hackles.streams.files.unpacking import BrokenOffError, DamagedFileError, unpack
from hackles.streams.files.writers import unguarded
from hackles.streams.reddit.listings import listed_records

Entry = tuple[int, dict[str, Any] | BadRecordError, bytes]
"""A line's number; a record there, or why there is none; and the line, if it is a dump's."""
_BATCH = 4096


class Source(NamedTuple):
    name: str
    batches: Iterator[Iterable[Entry]]
    """Use each up before the next. In JSON lines, none waits for more input."""


def sources(path: str, subreddits: Collection[str] = ()) -> Generator[Source, None, None]:
    """The files at `path`, each open until the next. Other subreddits may be left out."""
    for file in in_folder(path) if path != "-" and os.path.isdir(path) else [single_file(path)]:
        yield from _sources(file, subreddits)


def _sources(file: File, subreddits: Collection[str]) -> Iterator[Source]:
    with ExitStack() as stack:
        raw = stack.enter_context(file.open())
        unpacked = stack.enter_context(closing(unpack(raw, file.name, file.zipped)))
        head, chunks = peek(unpacked)
        if (form := format_of(head)) not in MAGIC.values():
            corpus = stack.enter_context(closing(Corpus(_conversations(file.conversations))))
            yield Source(file.name, _text(form, head, chunks, file.name, subreddits, corpus))
            return
        if file.zipped is None and raw.seekable() and os.pread(raw.fileno(), 4, 0) in MAGIC:
            unpacked.close()  # which stops it reading ahead
        elif form is Format.ZIP and file.zipped is not None:
            raise HacklesError(f"{file.name} is a zip within a zip. Unzip the outer one first.")
        else:
            raw = stack.enter_context(_copied(chunks, file.name))
        if form is Format.PARQUET:
            yield Source(file.name, _batched(_parquet(raw, file.name, subreddits)))
        else:
            for member in in_zip(raw, file.name):
                yield from _sources(member, subreddits)


def _text(
    form: Format,
    head: bytes,
    chunks: Iterator[bytes],
    name: str,
    subreddits: Collection[str],
    corpus: Corpus,
) -> Iterator[Iterable[Entry]]:
    if form is Format.CSV:
        return _batched(_csv(chunks, name))
    if form is Format.DOCUMENT:
        found = (_inside(number, value, corpus) for number, value in elements(chunks, name))
        return _batched(chain.from_iterable(found))
    mention = _mention(subreddits) if subreddits and b'breddit"' in head else None
    return (_lines(lines, corpus) for lines in split_lines(chunks, name, mention))


def _mention(subreddits: Collection[str]) -> re.Pattern[bytes]:
    names = "|".join(map(re.escape, subreddits))
    # The search is fastest when it starts at a rare letter.
    return re.compile(rf'breddit"\s*:\s*"(?i:{names})"'.encode())


def _lines(lines: list[Line], corpus: Corpus) -> Iterator[Entry]:
    for number, line in lines:
        try:
            value = parse_json(line)
        except BadRecordError as error:
            yield number, error, line
            continue
        if type(value) is not dict or "id" not in value or value.get("replies"):
            yield from _inside(number, value, corpus)
        elif "link_id" in value:
            yield number, value, line
        else:
            yield number, _record(value, corpus), b"" if is_utterance(value) else line


def _inside(number: int, value: Any, corpus: Corpus) -> Iterator[Entry]:
    for node in listed_records(value):
        if isinstance(node, dict):
            yield number, _record(node, corpus), b""
        else:
            yield number, BadRecordError("not a JSON object"), b""


def _record(node: dict[str, Any], corpus: Corpus) -> dict[str, Any]:
    if "id" not in node:
        node = {field_name(name): value for name, value in node.items()}
    return corpus.record(node) if is_utterance(node) else from_export(node)


def _csv(chunks: Iterator[bytes], name: str) -> Iterator[Entry]:
    columns: dict[str, str] = {}
    for number, cells in split_rows(chunks, name, FIELDS):
        if isinstance(cells, BadRecordError):
            yield number, cells, b""
            continue
        columns = columns or {field_name(c): c for c in cells if field_name(c) in FIELDS}
        row = {field: cells[column] for field, column in columns.items()}
        if is_export(row):
            row = {field: unguarded(cell) for field, cell in row.items()}
        yield number, from_export(from_row(row)), b""


def _parquet(file: IO[bytes], name: str, subreddits: Collection[str]) -> Iterator[Entry]:
    from hackles.streams.files.parquet import read_parquet  # Arrow is slow to load

    for number, row in read_parquet(file, name, subreddits):
        yield number, from_export(from_row(row)), b""


def _conversations(file: File | None) -> Iterator[tuple[Any, Any]]:
    if file:
        with file.open() as raw, closing(unpack(raw, file.name, file.zipped)) as chunks:
            yield from members(chunks, file.name)


def _batched(entries: Iterator[Entry]) -> Iterator[Iterable[Entry]]:
    return (chain([first], islice(entries, _BATCH - 1)) for first in entries)


@contextmanager
def _copied(chunks: Iterator[bytes], name: str) -> Iterator[IO[bytes]]:
    """Parquet and zip are read from the end, so a piped or packed one is copied first."""
    with TemporaryFile() as copy:
        try:
            copy.writelines(chunks)
            copy.flush()
        except BrokenOffError as error:
            raise DamagedFileError(f"{name} {error}.") from None
        except OSError as error:
            raise HacklesError(f"Cannot copy {name} to TMPDIR: {error.strerror}.") from None
        yield copy
