"""A correction to a trained model from moderators' verdicts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hackles.models.text.scorer import Matrix

PULL = 5.0
"""The penalty on the correction's size. It is fixed, so that many verdicts outweigh it."""
BIAS = 0.25
"""The constant feature. It is small, so that a verdict moves similar posts and hardly others."""


def correction(features: Matrix, logits: Matrix, targets: Matrix) -> Matrix:
    """Weights of a logistic regression that starts from `logits`; it has one optimum."""
    exact = features.astype(float)

    def loss(weights: Matrix) -> tuple[float, Matrix]:
        # Unlike `@`, einsum starts no threads, which on a busy machine wait longer than they work.
        moved = logits + np.einsum("pf,f", exact, weights)
        size = (np.logaddexp(0, moved) - targets * moved).sum() + PULL * weights @ weights / 2
        return float(size), np.einsum("p,pf", expit(moved) - targets, exact) + PULL * weights

    start = np.zeros(features.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return np.asarray(found.x, np.float32)
