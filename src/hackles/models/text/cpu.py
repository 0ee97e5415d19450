"""Hackles's own model in int8, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from hackles.models.runtime import open_graph
from hackles.models.text import bundle
from hackles.models.text.card import read_card
from hackles.models.text.devices import cores
from hackles.models.text.scorer import Matrix, Pending
from hackles.models.text.tokens import Tokenizer
from hackles.models.text.windows import Windows

TOKENS_AT_ONCE = 768  # a call's activations then stay in the core's own cache


class CpuNetwork:
    def __init__(self, folder: Path, vocabulary: Path | None = None) -> None:
        """`vocabulary` is the folder of the token files, if they are not beside the encoder."""
        card = read_card(folder)
        self.name, self.outputs, self.typical_anger = card.name, card.outputs, card.typical_anger
        # One spare thread keeps the cores busy while another waits for the interpreter.
        self._pool = ThreadPoolExecutor(cores() + 1, "scorer")
        self._tokenizer = Tokenizer((vocabulary or folder) / bundle.PIECES)
        self._table = bundle.TokenTable(folder, vocabulary)
        self._session = open_graph(folder / bundle.GRAPH)

    def split(self, texts: Sequence[str]) -> Windows:
        return self._tokenizer.split(texts)

    def start(self, windows: Windows) -> Pending:
        ids, starts, lengths, _ = windows
        tokens, ids = np.unique(ids, return_inverse=True)
        table = self._table.vectors(tokens)
        calls = []
        for length in np.unique(lengths)[::-1]:
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, -(-len(alike) * length // TOKENS_AT_ONCE)):
                inputs = {"table": table, "ids": ids[starts[rows, None] + np.arange(length)]}
                calls.append((rows, self._pool.submit(self._session.run, None, inputs)))

        def finish() -> Matrix:
            results = np.concatenate([np.hstack(call.result()) for _, call in calls])
            return results[np.concatenate([rows for rows, _ in calls]).argsort()]

        return finish
