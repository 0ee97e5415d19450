"""Platt scaling: a strong penalty ranks posts well, but leaves their probabilities timid."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from hackles.schemas.models import Numbers
from hackles.screening.model.weights import Weights
from hackles.screening.training.encoding import EncodedPosts

SLOPES = (0.25, 4)
"""A handful of validation posts may neither turn the order round nor make the model certain."""


def calibrated(weights: Weights, validation: EncodedPosts) -> Weights:
    logits, flags = validation.logits(weights), validation.ranks > 0
    targets = np.where(flags, 1 - 1 / (flags.sum() + 2), 1 / ((~flags).sum() + 2))

    def loss(line: Numbers) -> float:
        moved = line[0] * logits + line[1]
        return float((np.logaddexp(0, moved) - targets * moved).mean())

    slope, shift = minimize(loss, [1, 0], bounds=[SLOPES, (None, None)]).x.astype(np.float32)
    old = weights.layers
    layers = replace(
        old, direct=old.direct * slope, output=old.output * slope, bias=old.bias * slope + shift
    )
    return replace(weights, tag_scores=weights.tag_scores * slope, layers=layers)
