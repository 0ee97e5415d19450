"""The weight files in the folder of one of Hackles's own text models."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

GRAPH = "encoder.onnx"
ENCODER = "encoder.safetensors"
TABLE = "vocabulary.safetensors"
PIECES = "vocabulary.model"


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
