"""Posts to screen or to learn from, in a CSV file."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hackles.formatting import plain
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.files.sheets import read_rows
from hackles.streams.files.unpacking import display_name

_COLUMNS = ("id", "image", "text", "label", "tags", "vector", "encoders")


class PostExample(NamedTuple):
    file: str
    line: int
    id: str
    image: str
    text: str
    label: str
    tags: str
    vector: str
    encoders: str

    @property
    def place(self) -> str:
        return f"{display_name(self.file)}, line {self.line:,}"

    def image_bytes(self, most: int) -> bytes:
        """At most that many. The path is relative to the file, and may be written for Windows."""
        if "://" in self.image:
            raise BadRecordError("The image must be a file, not a link.")
        try:
            with (Path(self.file).parent / self.image.replace("\\", "/")).open("rb") as file:
                return file.read(most)
        except (OSError, ValueError) as error:
            raise BadRecordError(f"The image cannot be read: {error}.") from error

    def numbers(self) -> NDArray[np.float32]:
        try:
            return np.frombuffer(base64.b64decode(self.vector, validate=True), "<f4")
        except ValueError as error:
            raise BadRecordError("The vector is not base64 of float32 numbers.") from error

    def rank(self, labels: Sequence[str]) -> int:
        """The label's place among them, whatever its case and spacing."""
        known = [label_key(label) for label in labels]
        if label_key(self.label) not in known:
            found = f"`{plain(self.label, 60)}`" if self.label else "empty"
            raise BadRecordError(f"The label is {found}, but --labels gives {', '.join(labels)}.")
        return known.index(label_key(self.label))


def label_key(label: str) -> str:
    return " ".join(label.casefold().split())


def read_examples(path: str, labelled: bool) -> Iterator[PostExample]:
    needed = _COLUMNS[: 4 if labelled else 3]
    for line, cells in read_rows(path, _COLUMNS):
        if missing := [name for name in needed if name not in cells]:
            raise HacklesError(
                f"{display_name(path)}: the header above line {line:,} lacks "
                f"{', '.join(f'`{name}`' for name in missing)}. It needs {', '.join(needed)}; "
                "a post may leave its image or its text empty."
            )
        yield PostExample(path, line, *(cells.get(name, "").strip() for name in _COLUMNS))


class Ids:
    """Those met so far in a file."""

    def __init__(self) -> None:
        self._lines: dict[str, int] = {}

    def check(self, example: PostExample) -> None:
        if not example.id:
            raise BadRecordError("The id is empty.")
        if (first := self._lines.setdefault(example.id, example.line)) != example.line:
            raise BadRecordError(f"The id {plain(example.id, 60)} is on line {first:,} too.")
