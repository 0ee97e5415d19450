"""Texts of any length packed into batches of one shape, with next to no padding."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hackles.models.text.recipe.loop import DEVICE

Tokens = Sequence[int]
Lines = list[list[int]]
"""For each line of a batch, the numbers of the texts on it."""


class Packed(NamedTuple):
    rows: list[int]
    ids: Tensor
    positions: Tensor
    bias: Tensor
    """Added to attention scores, so that a text sees only itself."""
    means: Tensor
    """One row of weights for each text, which average its tokens."""

    def pool(self, hidden: Tensor) -> Tensor:
        return self.means @ hidden.flatten(0, 1)


def plan(texts: Sequence[Tokens], order: Iterable[int], lines: int, width: int) -> list[Lines]:
    """Deal the texts, in this order, onto the first line of a batch that has room."""
    batches: list[Lines] = []
    room: list[int] = []
    for row in order:
        size = len(texts[row])
        line = next((line for line, left in enumerate(room) if left >= size), None)
        if line is None:
            batches.append([[] for _ in range(lines)])
            room, line = [width] * lines, 0
        batches[-1][line].append(row)
        room[line] -= size
    return batches


def pack(texts: Sequence[Tokens], batch: Lines, width: int) -> Packed:
    ids, positions = np.zeros((2, len(batch), width), np.int64)
    owners = np.full(ids.shape, -1)
    rows: list[int] = []
    for line, members in enumerate(batch):
        end = 0
        for row in members:
            start, end = end, end + len(texts[row])
            ids[line, start:end] = texts[row]
            positions[line, start:end] = np.arange(end - start)
            owners[line, start:end] = len(rows)
            rows.append(row)
    bias = np.where(owners[:, None, :, None] == owners[:, None, None], 0, -1e4).astype(np.float32)
    owned = (np.arange(len(rows))[:, None] == owners.ravel()).astype(np.float32)
    arrays = ids, positions, bias, owned / owned.sum(1, keepdims=True)
    return Packed(rows, *(torch.from_numpy(array).to(DEVICE) for array in arrays))
