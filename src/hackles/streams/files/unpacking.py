"""The bytes of a file or of standard input, plain or compressed, a chunk at a time."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any

from tqdm import tqdm

from hackles.schemas.errors import HacklesError
from hackles.streams.files.decompressors import XZ_MEMORY, read_xz, read_zst, zstd

FREE_BYTES, LARGEST_RATIO = 64 * 2**20, 500
"""A file may unpack to this many bytes, and this many times its own size on top."""
LONGEST_BLANK = 8 * 2**20
_CHUNK = 2**20
_CONTENT = re.compile(rb"[^\s\0]")
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_UNPACKERS: dict[tuple[bytes, ...], Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): read_zst,  # or a parallel packer's first frame
    (b"\x1f\x8b",): lambda file: gzip.GzipFile(fileobj=file),
    (b"BZh",): bz2.BZ2File,
    (b"\xfd7zXZ",): read_xz,
}


class DamagedFileError(HacklesError):
    """A file cannot be read to its end. What came before is good."""


class BrokenOffError(HacklesError):
    """The chunks end early. Whoever counts the lines can say where."""

    def __init__(self, problem: str, detail: object) -> None:
        super().__init__(f"{problem} ({detail})")
        self._problem, self._detail = problem, detail

    def after(self, name: str, count: int, unit: str = "line") -> DamagedFileError:
        return DamagedFileError(f"{name} {self._problem} after {unit} {count:,} ({self._detail}).")


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path.encode(errors="replace").decode()


@contextmanager
def opened(path: str) -> Iterator[io.BufferedReader]:
    try:
        file = open(0 if path == "-" else path, "rb", closefd=path != "-")  # noqa: SIM115
    except OSError as error:
        raise HacklesError(f"Cannot read {display_name(path)}: {error.strerror}.") from None
    with file:
        yield file


def check_growth(packed: int, unpacked: int) -> None:
    if unpacked > FREE_BYTES + LARGEST_RATIO * packed:
        raise BrokenOffError(
            f"unpacks to over {LARGEST_RATIO} times its size", "unpack it first if that is right"
        )


def unpack(file: IO[bytes], name: str, size: int | None = None) -> Generator[bytes, None, None]:
    """A pipe's chunks are what can be had without waiting. Raises `BrokenOffError`.

    For a member of an archive, `size` is the room that it takes there.
    """
    source, done, blank = _Counted(file), 0, 0
    try:
        stream = _unpacked(io.BufferedReader(source))
        chunks = _ahead(stream, source, name) if file.seekable() else _at_once(stream)
        with closing(chunks):
            for chunk in chunks:
                done += len(chunk)
                check_growth(min(source.count, size or source.count), done)
                blank = 0 if _CONTENT.search(chunk) else blank + len(chunk)
                if blank > LONGEST_BLANK:
                    raise BrokenOffError("is blank", f"for over {LONGEST_BLANK >> 20} MiB")
                yield chunk
    except _DAMAGE as error:
        if isinstance(error, lzma.LZMAError) and "limit" in str(error):
            raise BrokenOffError(
                f"needs over {XZ_MEMORY >> 20} MiB to unpack", "pipe it through `xz -dc`"
            ) from None
        raise BrokenOffError("is cut off or corrupt", error) from None


class _Counted(io.RawIOBase):
    """A pipe cannot tell how much of it has been read."""

    def __init__(self, file: Any) -> None:
        self._file, self.count = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        data = self._file.read1(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def _unpacked(file: io.BufferedReader) -> io.BufferedIOBase:
    head = file.peek(8)
    return next((un(file) for magic, un in _UNPACKERS.items() if head.startswith(magic)), file)


def _at_once(stream: io.BufferedIOBase) -> Generator[bytes, None, None]:
    yield from iter(partial(stream.read1, _CHUNK), b"")


def _ahead(stream: io.BufferedIOBase, source: _Counted, name: str) -> Generator[bytes, None, None]:
    """Unpacking releases the interpreter, so the next chunk is made while this one is used."""
    size, name = os.path.getsize(name) if os.path.isfile(name) else None, os.path.basename(name)
    bar = tqdm(desc=name, total=size, unit="B", unit_scale=True, disable=None, leave=False)
    with bar, ThreadPoolExecutor(1) as pool:
        coming = pool.submit(_fill, stream)
        while True:
            chunk, damage = coming.result()
            bar.update(source.count - bar.n)
            if chunk and not damage:
                coming = pool.submit(_fill, stream)
            yield chunk
            if damage:
                raise damage
            if not chunk:
                return


def _fill(stream: io.BufferedIOBase) -> tuple[bytes, Exception | None]:
    """A chunk, and what cut it short. `read` would drop the bytes that precede the damage."""
    parts, size = [], 0
    try:
        while size < 0.75 * _CHUNK and (part := stream.read1(_CHUNK)):
            parts.append(part)
            size += len(part)
    except _DAMAGE as error:
        return b"".join(parts), error
    return b"".join(parts), None
