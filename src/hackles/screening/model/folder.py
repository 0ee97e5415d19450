"""The folder that holds a trained screening model."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from hackles.schemas.errors import HacklesError
from hackles.screening.model.outcomes import Thresholds
from hackles.screening.model.vision import ImageEncoder

FORMAT = 1
CARD = "screen.json"
WEIGHTS = "screen.safetensors"
GRAPH = "image-encoder.onnx"
REPORT = "report.json"
FILES = (CARD, WEIGHTS, GRAPH, REPORT)

Tensors = Mapping[str, NDArray[Any]]


class _Versioned(msgspec.Struct, frozen=True):
    format: int


class Card(_Versioned, frozen=True):
    image_encoder: ImageEncoder
    text_encoder: str
    labels: list[str]
    thresholds: Thresholds
    sha256: dict[str, str]


def write(
    folder: Path,
    tensors: Tensors,
    encoders: tuple[ImageEncoder, str],
    labels: list[str],
    thresholds: Thresholds,
) -> None:
    """The folder has its image encoder already."""
    (folder / WEIGHTS).write_bytes(save({name: t.copy() for name, t in tensors.items()}))
    digests = {name: _digest(folder / name) for name in (WEIGHTS, GRAPH)}
    write_json(folder / CARD, Card(FORMAT, *encoders, labels, thresholds, digests))


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def read(folder: Path) -> tuple[Card, Tensors]:
    for name in (CARD, WEIGHTS, GRAPH):
        if not (folder / name).is_file():
            raise HacklesError(f"{folder} lacks {name}. `hackles screen train` makes a model.")
    card = _card(folder / CARD)
    for name in (WEIGHTS, GRAPH):
        if _digest(folder / name) != card.sha256.get(name):
            raise HacklesError(f"{folder / name} is not the file that the model was trained with.")
    return card, load_file(folder / WEIGHTS)


def _card(path: Path) -> Card:
    try:
        if (found := msgspec.json.decode(path.read_bytes(), type=_Versioned).format) != FORMAT:
            raise HacklesError(f"{path} has format {found}, but this Hackles reads {FORMAT}.")
        return msgspec.json.decode(path.read_bytes(), type=Card)
    except msgspec.DecodeError as error:
        raise HacklesError(f"{path} is damaged: {error}") from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
