"""Numbered lines from a file or standard input, plain or compressed."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from hackles.schemas.errors import HacklesError
from hackles.streams.zst import ZstReader, zstd

LONGEST_LINE = 8 * 2**20
_CHUNK = 2**20
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_UNPACKERS: dict[tuple[bytes, ...], Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): ZstReader,  # or a parallel packer's first frame
    (b"\x1f\x8b",): lambda file: gzip.GzipFile(fileobj=file),
    (b"BZh",): bz2.BZ2File,
    (b"\xfd7zXZ",): lzma.LZMAFile,
}

UNENDED = b"\n"
"""Ends a last line that had no line break of its own. No other line has one."""
Line = tuple[int, bytes]


class DamagedFileError(HacklesError):
    """A file cannot be read to its end. What came before is good."""


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path.encode(errors="replace").decode()


def read_lines(path: str, containing: re.Pattern[bytes] | None = None) -> Iterator[list[Line]]:
    """The lines that are not blank, in lists of as many as can be had without waiting.

    With `containing`, lines after the first list are left out unless it matches in them.
    """
    number, rest, pattern = 1, b"", None
    try:
        for chunk in _chunks(path):
            if b"\n" not in chunk and len(rest) + len(chunk) > LONGEST_LINE:
                raise DamagedFileError(
                    f"{display_name(path)}: line {number:,} is over {LONGEST_LINE >> 20} MiB. "
                    "Hackles reads JSON lines: one post or comment on each line."
                )
            text, end = rest + chunk, len(rest) + chunk.rfind(b"\n") + 1
            if end == len(rest):
                rest = text
                continue
            if pattern:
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
    except _DAMAGE as error:
        raise DamagedFileError(
            f"{display_name(path)} is cut off or corrupt after line {number - 1:,} ({error})."
        ) from None
    if _has_content(rest):
        yield [(number, rest + UNENDED)]


def _has_content(line: bytes) -> bool:
    return line.startswith(b"{") or bool(line.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\0\x1a"))


def _chunks(path: str) -> Iterator[bytes]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(0 if path == "-" else path, "rb", closefd=path != "-"))
        except OSError as error:
            raise HacklesError(f"Cannot read {display_name(path)}: {error.strerror}.") from None
        head = file.peek(8)
        stream = next(
            (un(file) for magic, un in _UNPACKERS.items() if head.startswith(magic)), file
        )
        if not file.seekable():
            yield from iter(partial(stream.read1, _CHUNK), b"")
            return
        size, name = Path(path).stat().st_size if path != "-" else None, Path(path).name
        bar = tqdm(desc=name, total=size, unit="B", unit_scale=True, disable=None, leave=False)
        stack.enter_context(bar)
        # Unpacking releases the interpreter, so the next chunk is made while this one is used.
        pool = stack.enter_context(ThreadPoolExecutor(1))
        coming = pool.submit(_fill, stream)
        while True:
            chunk, damage = coming.result()
            bar.update(file.tell() - bar.n)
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
