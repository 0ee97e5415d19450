"""The small network over a post's image, text and tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hackles.models.text.scorer import Matrix

REDUCED = 128
"""How many numbers stand for each of the image, the text and the tags."""
PARTS = ("image", "text", "tags")


def standardised(vectors: Matrix, centre: Matrix) -> Matrix:
    """Centred and of unit length. A missing part stays zero, which is then the average one."""
    offsets = (vectors - centre) * vectors.any(1, keepdims=True)
    return np.asarray(offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-9))


@dataclass(frozen=True)
class Reducer:
    """Each part's first principal components."""

    centres: Sequence[Matrix]
    axes: Sequence[Matrix]

    def __call__(self, parts: Sequence[Matrix]) -> tuple[Matrix, Matrix]:
        """The parts side by side: whole, and reduced."""
        whole = [standardised(*pair) for pair in zip(parts, self.centres, strict=True)]
        return np.hstack(whole), np.hstack([w @ a for w, a in zip(whole, self.axes, strict=True)])


@dataclass(frozen=True)
class Layers:
    """A linear path from the whole parts, beside a hidden layer over the reduced ones."""

    direct: Matrix
    hidden: Matrix
    hidden_bias: Matrix
    output: Matrix
    bias: Matrix

    def logits(self, whole: Matrix, reduced: Matrix) -> Matrix:
        hidden = np.maximum(reduced @ self.hidden + self.hidden_bias, 0)
        return np.asarray(whole @ self.direct + hidden @ self.output + self.bias)
