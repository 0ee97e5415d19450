"""Fits the heads that read text features from a text: ridge regressions, dense and then sparse."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from hackles.models.forecast.metrics import Flags
from hackles.models.forecast.recipe.votes import Votes, mean_of_others
from hackles.models.forecast.text_features import SLOTS, Heads, TextVectors
from hackles.models.text.scorer import Matrix
from hackles.schemas.inputs import HEAD_SPREAD, HEADS

DENSE_PENALTY = 20_000
GRAM_PENALTIES = {"contested": 60, "downvoted": 30, "disputing": 50, "topic": 30}
RAREST_GRAM = 20  # texts


def targets(votes: Votes) -> Matrix:
    """A column for each of `HEADS`, centred; NaN where unknown."""
    flagged = np.where(votes.known, votes.flagged, np.nan)
    opposed = np.where(votes.known, votes.opposed, np.nan)
    above = np.append(flagged + 0.4 * opposed, np.nan)[votes.parent]

    # The first three are measured from their subreddit's rate, so they cannot learn its jargon.
    own = [
        t - mean_of_others(votes.subreddit, t) for t in (flagged + 0.3 * opposed, opposed, above)
    ]
    topic = np.where(votes.known, mean_of_others(votes.thread, opposed, doubt=5), np.nan)
    return np.column_stack([*own, topic - np.nanmean(topic)]).astype(np.float32)


def fit_heads(words: TextVectors, wanted: Matrix, rows: Flags) -> Heads:
    """From these rows alone."""
    dense, grams, wanted = words.dense[rows], words.grams[rows], wanted[rows]
    centre, spread = dense.mean(0), dense.std(0) + 1e-6
    dense = (dense - centre) / spread
    common = np.flatnonzero(np.bincount(grams.indices, minlength=SLOTS) >= RAREST_GRAM)
    grams = grams[:, common]
    table = np.zeros((SLOTS, len(HEADS)), np.float32)
    weights, biases = [], []
    for column, (on_dense, on_grams) in enumerate(_ridges(dense, grams, wanted)):
        outputs = dense @ on_dense + grams @ on_grams
        scale = HEAD_SPREAD / outputs.std()
        weights.append(scale * on_dense / spread)
        biases.append(0.5 - scale * outputs.mean() - weights[-1] @ centre)
        table[common, column] = (scale * on_grams).astype(np.float16)
    return Heads(np.array(weights, np.float32), np.array(biases, np.float32), table)


def _ridges(dense: Matrix, grams: csr_array, wanted: Matrix) -> Iterator[tuple[Matrix, Matrix]]:
    for name, target in zip(HEADS, wanted.T, strict=True):
        known = ~np.isnan(target)
        x, y = dense[known], target[known]
        penalty = DENSE_PENALTY * np.eye(x.shape[1])
        weights = np.linalg.solve(x.T @ x + penalty, x.T @ y).astype(np.float32)
        yield weights, _sparse_ridge(grams[known], y - x @ weights, GRAM_PENALTIES[name])


def _sparse_ridge(x: csr_array, y: NDArray[np.float32], penalty: float) -> Matrix:
    shape, diagonal = (x.shape[1],) * 2, x.power(2).sum(0) + penalty
    normal = LinearOperator(shape, lambda w: x.T @ (x @ w) + penalty * w, dtype=np.float32)
    scaling = LinearOperator(shape, lambda w: w / diagonal, dtype=np.float32)
    return np.asarray(cg(normal, x.T @ y, M=scaling, maxiter=15)[0], np.float32)
