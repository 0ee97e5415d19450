"""Comment bodies in, ten confidences each out."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hackles.models.text.markdown import own_words
from hackles.models.text.windows import Windows
from hackles.schemas.emotions import EMOTIONS, GONE

Matrix = NDArray[np.float32]
Pending = Callable[[], Matrix]
"""Blocks until the scores are ready, and returns them."""


class Network(Protocol):
    name: str
    typical_anger: tuple[float, float]

    def split(self, texts: Sequence[str]) -> Windows: ...

    def start(self, windows: Windows) -> Pending:
        """Begin to score the windows, and return without waiting.

        A window's row has the ten scores and then, from the shipped model, its mean vector.
        """


class Encoded(NamedTuple):
    windows: Windows
    rows: Matrix

    def scores(self) -> Matrix:
        return self._by_text(np.maximum, self.rows[:, : len(EMOTIONS)])

    def vectors(self) -> Matrix:
        sums = self._by_text(np.add, self.rows[:, len(EMOTIONS) :])
        return np.asarray(sums / self.windows.counts[:, None], np.float32)

    def _by_text(self, how: np.ufunc, rows: Matrix) -> Matrix:
        return how.reduceat(rows, self.windows.counts.cumsum() - self.windows.counts)


class Scorer:
    def __init__(self, network: Network) -> None:
        self.network = network

    def score(self, bodies: Sequence[str]) -> Matrix:
        """A row for each body; NaN if it was deleted or removed.

        A long body gets, for each emotion, the highest score of any of its windows.
        """
        return self.start(bodies)()

    def start(self, bodies: Sequence[str]) -> Pending:
        """As `score`, but the caller can work while the model runs."""
        there, encoding = self.encode(bodies)

        def finish() -> Matrix:
            scores = np.full((len(bodies), len(EMOTIONS)), np.nan, np.float32)
            if encoding:
                scores[there] = encoding().scores()
            return scores

        return finish

    def encode(
        self, bodies: Sequence[str]
    ) -> tuple[NDArray[np.bool_], Callable[[], Encoded] | None]:
        """Which bodies are still there and, if any is, a call that waits for their encoding."""
        there = np.array([body.strip() not in GONE for body in bodies], bool)
        if not there.any():
            return there, None
        windows = self.network.split([own_words(body) for body in compress(bodies, there)])
        pending = self.network.start(windows)
        return there, lambda: Encoded(windows, pending())
