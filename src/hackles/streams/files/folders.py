"""The files in a folder or a zip archive."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from hackles.schemas.errors import HacklesError
from hackles.streams.files.unpacking import (
    BrokenOffError,
    DamagedFileError,
    check_growth,
    display_name,
    opened,
)

_UTTERANCES = re.compile(r"utterances\.jsonl?(\.\w+)?")
_CONVERSATIONS = "conversations.json"
_BAD_ZIP = (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError, OSError)


class File(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    zipped: int | None = None
    """The room that it takes in an archive."""
    conversations: "File | None" = None
    """Where ConvoKit would keep its titles."""


def files_at(path: str) -> list[File]:
    """`path` is a folder, a file, or `-` for standard input."""
    return _in_folder(path) if path != "-" and os.path.isdir(path) else [_single_file(path)]


def _single_file(path: str) -> File:
    beside = Path(path).parent / _CONVERSATIONS
    return _on_disk(path)._replace(
        conversations=_on_disk(str(beside)) if path != "-" and beside.is_file() else None
    )


def _in_folder(path: str) -> list[File]:
    found = (each for each in Path(path).rglob("*") if each.is_file())
    return _data({each.relative_to(path): _on_disk(str(each)) for each in found})


def in_zip(file: IO[bytes], name: str) -> list[File]:
    try:
        size, archive = file.seek(0, 2), zipfile.ZipFile(file)
        check_growth(size, sum(member.file_size for member in archive.infolist()))
    except BrokenOffError as error:
        raise DamagedFileError(f"{name} {error}.") from None
    except _BAD_ZIP as error:
        raise DamagedFileError(f"{name} is cut off or corrupt ({error}).") from None
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise HacklesError(f'{name} is a workbook. Save its sheet as "CSV UTF-8".')
    files: dict[PurePath, File] = {}
    for member in archive.infolist():
        if member.file_size:
            inside = display_name(f"{name}/{member.filename}")
            open_it = partial(_member, archive, member, inside)
            files[PurePath(member.filename)] = File(inside, open_it, member.compress_size)
    return _data(files)


def _on_disk(path: str) -> File:
    return File(display_name(path), partial(opened, path))


@contextmanager
def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Iterator[IO[bytes]]:
    # `zipfile` unpacks the other methods with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or (
        member.flag_bits & 1
    ):
        raise HacklesError(f"{name} is encrypted, or packed in an unusual way. Unzip it first.")
    try:
        file = archive.open(member)
    except _BAD_ZIP as error:
        raise DamagedFileError(f"{name} is cut off or corrupt ({error}).") from None
    with file:
        yield file


def _data(files: dict[PurePath, File]) -> list[File]:
    """Less hidden files, markers such as `_SUCCESS`, and what ConvoKit keeps beside utterances."""
    corpora = {path.parent for path in files if _UTTERANCES.fullmatch(path.name)}
    return [
        files[path]._replace(conversations=files.get(path.parent / _CONVERSATIONS))
        for path in sorted(files)
        if not any(part.startswith((".", "_")) for part in path.parts)
        and (path.parent not in corpora or _UTTERANCES.fullmatch(path.name))
    ]
