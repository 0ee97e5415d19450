"""The JSON objects in files of saved API replies."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

from hackles.streams.files.documents import elements
from hackles.streams.files.folders import files_at
from hackles.streams.files.unpacking import unpack


def saved_replies(path: str) -> Generator[tuple[str, Any], None, None]:
    """Each with its file and line. They may stand alone, in lines or in an array."""
    for file in files_at(path):
        with file.open() as raw, closing(unpack(raw, file.name)) as chunks:
            for line, value in elements(chunks, file.name):
                # As a script that records its requests saves one.
                wrapped = isinstance(value, dict) and isinstance(value.get("body"), dict)
                yield f"{file.name}:{line}", value["body"] if wrapped else value
