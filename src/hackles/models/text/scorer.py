"""Comment bodies in, named scores out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hackles.models.text.markdown import own_words
from hackles.models.text.windows import Windows

Matrix = NDArray[np.float32]
Pending = Callable[[], Matrix]
"""Blocks until the scores are ready, and returns them."""


class Network(Protocol):
    name: str
    outputs: Sequence[str]
    typical_anger: tuple[float, float]

    def split(self, texts: Sequence[str]) -> Windows: ...

    def start(self, windows: Windows) -> Pending:
        """Begin to score the windows, and return without waiting.

        A window's row has a score for each of `outputs` and then, from Hackles's own models,
        its mean vector.
        """


class Encoded(NamedTuple):
    windows: Windows
    window_scores: Matrix
    window_vectors: Matrix

    def scores(self) -> Matrix:
        return self._by_text(np.maximum, self.window_scores)

    def vectors(self) -> Matrix:
        sums = self._by_text(np.add, self.window_vectors)
        return np.asarray(sums / self.windows.counts[:, None], np.float32)

    def _by_text(self, how: np.ufunc, rows: Matrix) -> Matrix:
        return how.reduceat(rows, self.windows.counts.cumsum() - self.windows.counts)


def encode(network: Network, windows: Windows) -> Callable[[], Encoded]:
    """Starts the network, and returns a call that waits for it."""
    pending, outputs = network.start(windows), network.outputs

    def finish() -> Encoded:
        scores, vectors = np.hsplit(pending(), [len(outputs)])
        if "attack" in outputs:  # an attack is rude by definition, but the two are fitted apart
            attack, rudeness = (scores[:, outputs.index(name)] for name in ("attack", "rudeness"))
            np.maximum(attack, rudeness, out=rudeness)
        return Encoded(windows, scores, vectors)

    return finish


class Scorer:
    """Gives each of `network`'s outputs. A user's `custom` model replaces those that it has too."""

    def __init__(self, network: Network, custom: Network | None = None) -> None:
        self.network, self.outputs = network, tuple(network.outputs)
        self.custom = Scorer(custom) if custom else None
        self.emotion_model = custom or network

    def score(self, bodies: Sequence[str | None]) -> Matrix:
        """A row for each body, and a column for each of `outputs`; NaN where it is None.

        A long body gets, for each output, the highest score of any of its windows.
        """
        return self.start(bodies)()

    def start(self, bodies: Sequence[str | None]) -> Pending:
        """As `score`, but the caller can work while the model runs."""
        (there, encoding), customise = self.encode(bodies), self.start_custom(bodies)

        def finish() -> Matrix:
            scores = np.full((len(bodies), len(self.outputs)), np.nan, np.float32)
            if encoding:
                scores[there] = encoding().scores()
            return customise(scores)

        return finish

    def start_custom(self, bodies: Sequence[str | None]) -> Callable[[Matrix], Matrix]:
        """Starts the custom model, and returns a call that writes its scores over the network's."""
        if not self.custom:
            return lambda scores: scores
        pending, outputs = self.custom.start(bodies), self.custom.outputs

        def customise(scores: Matrix) -> Matrix:
            for name, column in zip(outputs, pending().T, strict=True):
                if name in self.outputs:
                    scores[:, self.outputs.index(name)] = column
            return scores

        return customise

    def encode(
        self, bodies: Sequence[str | None]
    ) -> tuple[NDArray[np.bool_], Callable[[], Encoded] | None]:
        """Which bodies are still there and, if any is, a call that waits for their encoding."""
        there = np.array([body is not None for body in bodies], bool)
        if not there.any():
            return there, None
        windows = self.network.split([own_words(body) for body in bodies if body is not None])
        return there, encode(self.network, windows)
