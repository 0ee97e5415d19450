"""Macro-F1 and macro ROC-AUC for independent labels."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, precision_recall_curve, roc_auc_score

from hackles.schemas.emotions import EMOTIONS

Matrix = NDArray[np.float32]
TEN = slice(len(EMOTIONS))


def best_thresholds(labels: Matrix, scores: Matrix) -> Matrix:
    """For each emotion, the threshold with the highest F1."""
    thresholds = []
    for truth, score in zip(labels[:, TEN].T, scores[:, TEN].T, strict=True):
        precision, recall, cuts = precision_recall_curve(truth, score)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
        thresholds.append(cuts[f1[:-1].argmax()])
    return np.array(thresholds, np.float32)


def expected_thresholds(scores: Matrix, weights: Matrix | None = None) -> Matrix:
    """The thresholds with the highest expected F1, if the scores are calibrated.

    They are steadier than `best_thresholds` for emotions that have few examples.
    """
    order = scores.argsort(0)[::-1]
    ranked = np.take_along_axis(scores, order, 0)
    sizes = (np.ones(len(scores)) if weights is None else weights)[order]
    found = (ranked * sizes).cumsum(0)
    best = (found / (sizes.cumsum(0) + found[-1])).argmax(0)
    return np.asarray(ranked[best, np.arange(ranked.shape[1])])


def f1(labels: Matrix, scores: Matrix, thresholds: Matrix) -> Matrix:
    return np.asarray(f1_score(labels[:, TEN], scores[:, TEN] >= thresholds, average=None))


def roc_auc(labels: Matrix, scores: Matrix) -> Matrix:
    return np.asarray(roc_auc_score(labels[:, TEN], scores[:, TEN], average=None))


def progress(labels: Matrix, scores: Matrix) -> str:
    """A line for the log. Its F1 flatters, as the thresholds come from the same rows."""
    best = f1(labels, scores, best_thresholds(labels, scores))
    return f"macro-F1 {best.mean():.4f}, macro ROC-AUC {roc_auc(labels, scores).mean():.4f}"
