"""Sums of emotions over sets of comments.

A sum is one Python integer with a 64-bit lane for each emotion, one for the number of scored
comments and one for the number of all comments. Adding or subtracting two sets is then a single
exact operation, and sums are shared between snapshots without copying.
"""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hackles.schemas.emotions import EMOTIONS, UNIT

Tone = int
_SCORED = len(EMOTIONS)
_LANES = struct.Struct(f"<{_SCORED + 2}Q")
_COMMENTS_SHIFT = 64 * (_SCORED + 1)


def tone_of(emotions: Sequence[int]) -> Tone:
    """One comment's. Without emotions it counts as a comment, and in no mean."""
    if not emotions:
        return 1 << _COMMENTS_SHIFT
    return int.from_bytes(_LANES.pack(*emotions, 1, 1), "little")


def size(tone: Tone) -> int:
    return tone >> _COMMENTS_SHIFT


def means(tones: Sequence[Tone]) -> NDArray[np.float64]:
    """A row of ten means for each sum; NaN where no comment was scored.

    >>> means([tone_of([1000] * 10) + tone_of([]) + tone_of([2000] * 10)])[0, :2]
    array([0.15, 0.15])
    """
    width = _LANES.size
    packed = b"".join([tone.to_bytes(width, "little") for tone in tones])
    lanes = np.frombuffer(packed, "<i8").reshape(-1, _SCORED + 2)
    with np.errstate(invalid="ignore"):
        return np.asarray(lanes[:, :_SCORED] / (lanes[:, _SCORED, None] * UNIT))
