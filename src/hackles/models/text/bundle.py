"""The folder that holds one of Hackles's own emotion models."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

SHIPPED = Path(__file__).parent / "weights"
CARD = "hackles.json"
GRAPH = "encoder.onnx"
ENCODER = "encoder.safetensors"
TABLE = "vocabulary.safetensors"
PIECES = "vocabulary.model"


@dataclass
class Card:
    name: str
    """Changes whenever the weights do."""
    encoder: dict[str, Any]
    """Arguments for `transformers.BertConfig`."""
    thresholds: dict[str, float]
    """For each emotion, the cut with the best expected F1 on GoEmotions' dev split."""
    typical_anger: tuple[float, float]
    """Mean and standard deviation over Reddit comments."""


def read_card(folder: Path) -> Card:
    return Card(**json.loads((folder / CARD).read_bytes()))


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD).write_text(json.dumps(asdict(card), indent=2) + "\n")


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    with safe_open(path, "numpy") as file:
        return {name: file.get_tensor(name) for name in file.offset_keys()}


class TokenTable:
    """Every token's vector: int8 for common tokens, product-quantised for the rest."""

    def __init__(self, folder: Path) -> None:
        self._parts = read_tensors(folder / TABLE)

    def __len__(self) -> int:
        return len(self._parts["slots"])

    def vectors(self, tokens: NDArray[np.integer]) -> NDArray[np.float32]:
        parts = self._parts
        slots = parts["slots"][tokens]
        vectors: NDArray[np.float32] = parts["common"][slots] * parts["scales"][slots]
        rare, books = slots == 0, parts["codebooks"]
        pieces = books[np.arange(len(books)), parts["codes"][tokens[rare]]]
        vectors[rare] = pieces.reshape(-1, vectors.shape[1])
        return vectors
