"""Opens every kind of file that Hackles reads, and gives its records."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from hackles.schemas.errors import HacklesError
from hackles.streams.files.dialect import Finder
from hackles.streams.files.documents import members
from hackles.streams.files.entries import Batches, Parser
from hackles.streams.files.folders import File, files_at, in_zip
from hackles.streams.files.formats import MAGIC, Format, format_of, peek
from hackles.streams.files.sifting import Sieve
from hackles.streams.files.unpacking import BrokenOffError, DamagedFileError, unpack


class Table(NamedTuple):
    """Rows that are in memory, to be read as a file's would be."""

    name: str
    rows: Callable[[], Iterable[dict[str, Any]]]


class OpenFile(NamedTuple):
    name: str
    batches: Batches
    """Use each up before the next. In JSON lines, none waits for more input."""
    finder: Finder


def sources(
    path: str | Table,
    new_finder: Callable[[], Finder],
    sieve: Sieve | None = None,
    *,
    whole: bool = False,
) -> Generator[OpenFile, None, None]:
    """The files at `path`, each open until the next. With `whole`, no column is left unread."""
    if isinstance(path, Table):
        parser = Parser(path.name, new_finder(), sieve, whole=whole)
        yield OpenFile(path.name, parser.rows(enumerate(path.rows(), 1)), parser.finder)
        return
    for file in files_at(path):
        yield from _sources(file, lambda name: Parser(name, new_finder(), sieve, whole=whole))


def _sources(file: File, new_parser: Callable[[str], Parser]) -> Iterator[OpenFile]:
    with ExitStack() as stack:
        raw = stack.enter_context(file.open())
        unpacked = stack.enter_context(closing(unpack(raw, file.name, file.zipped)))
        (head, chunks), parser = peek(unpacked), new_parser(file.name)
        if (form := format_of(head, parser.header)) not in MAGIC.values():
            stack.callback(parser.finder.close)
            parser.finder.use_conversations(_conversations(file.conversations))
            yield OpenFile(file.name, parser.text(form, head, chunks), parser.finder)
            return
        if file.zipped is None and raw.seekable() and os.pread(raw.fileno(), 4, 0) in MAGIC:
            unpacked.close()  # which stops it reading ahead
        elif form is Format.ZIP and file.zipped is not None:
            raise HacklesError(f"{file.name} is a zip within a zip. Unzip the outer one first.")
        else:
            raw = stack.enter_context(_copied(chunks, file.name))
        if form is Format.PARQUET:
            yield OpenFile(file.name, parser.parquet(raw), parser.finder)
        else:
            for member in in_zip(raw, file.name):
                yield from _sources(member, new_parser)


def _conversations(file: File | None) -> Iterator[tuple[Any, Any]]:
    if file:
        with file.open() as raw, closing(unpack(raw, file.name, file.zipped)) as chunks:
            yield from members(chunks, file.name)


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
