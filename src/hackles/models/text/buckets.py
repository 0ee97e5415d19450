"""Runs a torch model over windows, padded to a few fixed lengths."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from hackles.models.text.scorer import Matrix, Pending
from hackles.models.text.windows import Windows
from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
STEP = 8
Forward = Callable[[Tensor, Tensor], Tensor]
"""Padded ids, and a mask that is true at real tokens, to a row of scores for each window."""


class Buckets:
    def __init__(self, forward: Forward, device: str, padding: int, graphs: bool = False) -> None:
        self.tokens_at_once = 2**16 if device == "cuda" else 2**10
        self._forward, self._device, self._padding = forward, device, padding
        self._graphs = CudaGraphs(forward) if graphs else None
        # The device has a thread of its own, so the caller can tokenise the next batch meanwhile.
        self._pool = ThreadPoolExecutor(1, "scorer")

    def start(self, windows: Windows) -> Pending:
        return self._pool.submit(self._score, windows).result

    def _score(self, windows: Windows) -> Matrix:
        while True:
            try:
                return self._attempt(windows)
            except torch.OutOfMemoryError:
                if self.tokens_at_once <= windows.lengths.max() + STEP:
                    raise HacklesError("The GPU is out of memory. Try --device cpu.") from None
            self.tokens_at_once //= 2
            self._graphs = self._graphs and CudaGraphs(self._forward)
            torch.cuda.empty_cache()
            log.warning("Out of GPU memory; now scoring %d tokens at once", self.tokens_at_once)

    @torch.inference_mode()
    def _attempt(self, windows: Windows) -> Matrix:
        order = windows.lengths.argsort(kind="stable")
        widths, counts = np.unique(-(-windows.lengths // STEP) * STEP, return_counts=True)
        ids, starts, lengths = (
            torch.from_numpy(array).to(self._device)
            for array in (windows.ids, windows.starts[order], windows.lengths[order])
        )
        # Nothing waits for the device until the last line.
        results, end = [], 0
        for width, count in zip(widths.tolist(), counts.tolist(), strict=True):
            places, most = torch.arange(width, device=self._device), self.tokens_at_once // width
            begin, end = end, end + count
            for first in range(begin, end, max(1, most)):
                rows = slice(first, min(first + max(1, most), end))
                mask = places < lengths[rows, None]
                padded = torch.where(mask, ids[(starts[rows, None] + places) * mask], self._padding)
                results.append((self._graphs or self._forward)(padded, mask))
        scores: Matrix = torch.cat(results).float().cpu().numpy()[order.argsort()]
        return scores


class CudaGraphs:
    """Records `forward` once for each shape, since a small model waits on kernel launches."""

    def __init__(self, forward: Forward) -> None:
        self._forward, self._memory = forward, torch.cuda.graph_pool_handle()
        self._recorded: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, Tensor, Tensor, Tensor]]
        self._recorded = {}

    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        rows, width = ids.shape
        shape = (1 << (rows - 1).bit_length() if rows < 128 else -(-rows // 128) * 128, width)
        if shape not in self._recorded:
            inputs = ids.new_zeros(shape), mask.new_ones(shape)
            self._forward(*inputs)  # libraries set themselves up on first use, unrecorded
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._memory, capture_error_mode="thread_local"):
                output = self._forward(*inputs)
            self._recorded[shape] = graph, *inputs, output
        graph, fixed_ids, fixed_mask, output = self._recorded[shape]
        fixed_ids[:rows], fixed_mask[:rows] = ids, mask
        graph.replay()
        return output[:rows].clone()
