"""The online model: for each subreddit, a logistic regression stacked on the periodic model.

    logit = periodic logit + level + weights . standardised inputs

The weights and the level each change no forecast until their track record has earned it.
Serving needs only its numbers, and not river.
"""

from collections.abc import Sequence

import numpy as np

from hackles.models.forecast.boosted import Starter
from hackles.schemas.inputs import INPUTS, TEXT_FEATURES
from hackles.schemas.models import Inputs, Numbers, OnlineState, Whole

TERMS = (
    *TEXT_FEATURES,
    "depth",
    "by_poster",
    "share_last_4_hours",
    "exchange_share",
    "parent_downvoted",
    "thread_topic",
    "author_downvoted",
    "received_disputing",
    "descendant_disputing",
    "logit",
)
FARTHEST = 3  # deviations
_COLUMNS = [INPUTS.index(name) for name in TERMS[:-1]]


def standardised(starter: Starter, inputs: Inputs, logits: Numbers) -> Numbers:
    """A column for each of `TERMS`. Whatever is missing or wild, every value is finite."""
    centre, spread = np.array([starter.scales[name] for name in TERMS]).T
    terms = (np.column_stack([inputs[:, _COLUMNS], logits]) - centre) / (spread + 1e-6)
    return np.asarray(np.nan_to_num(terms).clip(-FARTHEST, FARTHEST))


def corrections(
    states: Sequence[OnlineState], which: Whole, versions: Whole, terms: Numbers
) -> Numbers:
    """What each term and, last, the level adds to a logit. `which` picks each row's state."""
    weights = np.array([[state.weights.get(name, 0.0) for name in TERMS] for state in states])
    levels, learnt_on = np.array([(s.level * s.phased_in**2, s.version) for s in states]).T
    proven = np.array([state.weights_record.proven for state in states])
    current = proven[which] & (learnt_on[which] == versions)
    return np.column_stack([terms * weights[which] * current[:, None], levels[which]])
