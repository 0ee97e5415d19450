"""Sums of emotions and text features over sets of comments.

A sum is one Python integer with a 64-bit lane for each emotion, one for the number of scored
comments, one for each summed feature and one for the number of all comments. Adding or subtracting
two sets is then one exact operation, and sums are shared between snapshots without copying.
"""

import struct
from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from hackles.schemas.emotions import EMOTIONS, UNIT
from hackles.schemas.inputs import SUMMED, TEXT_FEATURES

Tone = int
FeatureSum = int
"""The upper lanes of a `Tone`: the text features, and the number of all comments."""
_SCORED, _FEATURES = len(EMOTIONS), len(SUMMED)
_LANES = struct.Struct(f"<{_SCORED + _FEATURES + 2}Q")
FEATURES_SHIFT = 64 * (_SCORED + 1)
_COMMENTS_SHIFT = FEATURES_SHIFT + 64 * _FEATURES
_UNSCORED, _UNREAD = (0,) * _SCORED, (0,) * len(TEXT_FEATURES)
_summed = itemgetter(*map(TEXT_FEATURES.index, SUMMED))


def tone_of(emotions: Sequence[int], text_features: Sequence[int] = _UNREAD) -> Tone:
    """One comment's. Without emotions it counts as a comment, and in no mean of emotions."""
    lanes = _LANES.pack(*emotions or _UNSCORED, bool(emotions), *_summed(text_features), 1)
    return int.from_bytes(lanes, "little")


def size(tone: Tone) -> int:
    return tone >> _COMMENTS_SHIFT


def feature_count(text_features: FeatureSum) -> int:
    return text_features >> 64 * _FEATURES


def means(tones: Sequence[Tone]) -> NDArray[np.float64]:
    """A row of ten means for each sum; NaN where no comment was scored.

    >>> means([tone_of([1000] * 10) + tone_of([]) + tone_of([2000] * 10)])[0, :2]
    array([0.15, 0.15])
    """
    return _means(_lanes(tones, _LANES.size)[:, : _SCORED + 1])


def feature_means(sums: Sequence[FeatureSum]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A row of means for each sum, NaN where the set is empty; and the sizes of the sets."""
    lanes = _lanes(sums, 8 * (_FEATURES + 1))
    return _means(lanes), lanes[:, -1]


def _lanes(sums: Sequence[int], width: int) -> NDArray[np.int64]:
    packed = b"".join([one.to_bytes(width, "little") for one in sums])
    return np.frombuffer(packed, "<i8").reshape(-1, width // 8)


def _means(lanes: NDArray[np.int64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.asarray(lanes[:, :-1] / (lanes[:, -1:] * UNIT))
