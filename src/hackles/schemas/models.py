"""What learning reads and writes."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Inputs = NDArray[np.float32]
"""A row for each forecast, and a column for each of `INPUTS`."""
Numbers = NDArray[np.float64]
Whole = NDArray[np.int64]
_PROOF = 3  # standard errors: a record that is read after every label would often pass two by luck
_FADE = 1 - 1 / 20_000  # for each label, so that a correction can lose its place again


class Examples(NamedTuple):
    """Forecasts' inputs joined with their comments' labels."""

    inputs: Inputs
    controversial: NDArray[np.bool_]
    weight: Numbers
    """How many forecasts each stands for, where they are a sample."""
    subreddit: NDArray[np.object_]
    thread_id: NDArray[np.object_]
    thread_start: Whole
    at: Whole
    """When the label became known."""

    def where(self, rows: NDArray[np.bool_]) -> "Examples":
        return Examples._make(column[rows] for column in self)


class Retraining(Struct):
    """One run of the periodic trainer, or one rollback."""

    number: int
    at: int
    """If promoted, it is in use for comments that arrive from this time on."""
    starter: str
    """The shipped model that its trees are added to."""
    version: int
    """Whose trees it puts in use: its own `number`, an earlier one, or 0 for none."""
    promoted: bool
    note: str
    labels: int = 0
    loss: float | None = None
    auc: float | None = None
    incumbent_loss: float | None = None
    incumbent_auc: float | None = None
    """The last four are measured on the latest threads, which neither model learnt from."""


class TrackRecord(Struct, frozen=True, gc=False):
    """What a correction would have saved in log loss, on labels that it had not yet learnt."""

    gain: float = 0.0
    variance: float = 0.0

    @property
    def proven(self) -> bool:
        return bool(self.gain > _PROOF * sqrt(self.variance))

    def after(self, gain: float) -> "TrackRecord":
        return TrackRecord(_FADE * self.gain + gain, _FADE**2 * self.variance + gain**2)


class OnlineState(Struct, gc=False):
    """One subreddit's online model. It has learnt every label known before `at`, and no other."""

    subreddit: str
    at: int = 0
    version: int = 0
    """The periodic model that `weights` correct. `level` holds for any."""
    labels: int = 0
    level: float = 0.0
    weights: dict[str, float] = {}
    weights_record: TrackRecord = TrackRecord()
    level_record: TrackRecord = TrackRecord()
    phased_in: float = 0.0
    """From 0 to 1. Its square is the share of `level` that is in use, so that it starts gently."""
    evidence: float = 0.0
    drifts: int = 0
    surprises: list[float] = []
    """What the drift detector has been shown since it last began."""
    excess: float = 0.0
    variance: float = 0.0
    """Flags less those expected, and its variance, since the last of `surprises`."""
