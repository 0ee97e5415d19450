"""Texts of any length packed into batches of one shape, with next to no padding."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hackles.models.text.recipe.loop import DEVICE

LOOK_AHEAD = 10  # texts that may wait for the next batch, while shorter ones fill this one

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
    """Deal the texts, in about this order, onto the first line of a batch that has room."""
    return plan_groups(texts, ([row] for row in order), lines, width)


def plan_groups(
    texts: Sequence[Tokens], groups: Iterable[Sequence[int]], lines: int, width: int
) -> list[Lines]:
    """As `plan`, and the texts of a group go into one batch. No group may exceed `lines`."""
    waiting, batches = deque(groups), []
    while waiting:
        batch: Lines = [[] for _ in range(lines)]
        room = [width] * lines
        passed: list[Sequence[int]] = []
        while waiting and len(passed) < LOOK_AHEAD:
            group = waiting.popleft()
            places, left = _places([len(texts[row]) for row in group], room)
            if len(places) < len(group):
                passed.append(group)
                continue
            room = left
            for line, row in zip(places, group, strict=True):
                batch[line].append(row)
        waiting.extendleft(reversed(passed))
        batches.append(batch)
    return batches


def _places(sizes: list[int], room: list[int]) -> tuple[list[int], list[int]]:
    """The first line with room for each size that fits, and the room that is then left."""
    places, left = [], room.copy()
    for size in sizes:
        line = next((line for line, free in enumerate(left) if free >= size), None)
        if line is not None:
            places.append(line)
            left[line] -= size
    return places, left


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
