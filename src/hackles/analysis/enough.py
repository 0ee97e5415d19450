"""The one rule for too little data, which the study and the backtest both follow."""

import numpy as np

from hackles.models.forecast.metrics import Flags
from hackles.schemas.models import Whole

FEWEST_FLAGS, FEWEST_THREADS = 30, 5
TOO_LITTLE = "too little data"
RULE = (
    f"A figure needs {FEWEST_FLAGS} controversial comments and {FEWEST_FLAGS} others, each from "
    f"at least {FEWEST_THREADS} threads."
)


def is_enough(flags: Flags, threads: Whole) -> bool:
    """Of the comments that have both a flag and a text."""
    return all(
        kind.sum() >= FEWEST_FLAGS and len(np.unique(threads[kind])) >= FEWEST_THREADS
        for kind in (flags, ~flags)
    )
