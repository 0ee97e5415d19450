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
ADAPTER = "adapter.safetensors"
"""Only a fine-tuned model has one."""


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    with safe_open(path, "numpy") as file:
        return {name: file.get_tensor(name) for name in file.offset_keys()}


def read_floats(folder: Path) -> dict[str, NDArray[np.float32]]:
    """The encoder's weights as torch holds them, with its integer matrices scaled back."""
    weights = read_tensors(folder / ENCODER)
    for layer in [name.removesuffix(".scale") for name in weights if name.endswith(".scale")]:
        weights[f"{layer}.weight"] = (weights[f"{layer}.weight"] * weights.pop(f"{layer}.scale")).T
    return weights


class Adapter:
    """What fine-tuning adds to tokens' vectors. It has a low rank, and leaves the table as it is,
    so that models can share one table."""

    def __init__(self, path: Path) -> None:
        parts = read_tensors(path)
        adapted = np.unpackbits(parts["tokens"])
        self._slots = adapted.cumsum(dtype=np.int32) * adapted
        self._codes, self._scale = parts["codes"], parts["scale"]
        self._basis = parts["basis"].astype(np.float32)

    def moves(self, tokens: NDArray[np.integer]) -> NDArray[np.float32]:
        # Whole numbers under 2**24 add up exactly, so the batch cannot change the result.
        # Row by row, BLAS starts no threads beside those that score.
        codes = self._codes[self._slots[tokens]].astype(np.float32)
        return np.asarray((codes[:, None] @ self._basis)[:, 0] * self._scale)


class TokenTable:
    """Every token's vector: int8 for common tokens, product-quantised for the rest."""

    def __init__(self, folder: Path, vocabulary: Path | None = None) -> None:
        """`vocabulary` is the folder of the table, if it is not beside the encoder."""
        self._parts = read_tensors((vocabulary or folder) / TABLE)
        self._adapter = Adapter(folder / ADAPTER) if (folder / ADAPTER).is_file() else None

    def __len__(self) -> int:
        return len(self._parts["slots"])

    def vectors(self, tokens: NDArray[np.integer]) -> NDArray[np.float32]:
        parts = self._parts
        slots = parts["slots"][tokens]
        vectors: NDArray[np.float32] = parts["common"][slots] * parts["scales"][slots]
        rare, books = slots == 0, parts["codebooks"]
        pieces = books[np.arange(len(books)), parts["codes"][tokens[rare]]]
        vectors[rare] = pieces.reshape(-1, vectors.shape[1])
        return vectors + self._adapter.moves(tokens) if self._adapter else vectors
