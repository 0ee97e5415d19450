"""Updates one subreddit's online model with river, a label at a time."""

from collections.abc import Hashable
from math import isfinite, sqrt

import numpy as np
from msgspec.structs import replace
from river import drift, linear_model, optim
from river.utils import VectorDict

from hackles.models.forecast.metrics import losses
from hackles.models.forecast.online import TERMS
from hackles.schemas.models import OnlineState, TrackRecord

WEIGHT_RATE = 0.001
# The level's rate is 1 / (DOUBT + evidence). Evidence is the sum of p(1 - p), about the number of
# flags expected, so the level moves quickly at first and after a drift, and then settles.
DOUBT = 40
MOST_EVIDENCE = 300
EVIDENCE_A_SURPRISE = 2
MOST_SURPRISES = 60
# A sudden change of level would rank all later comments above or below the earlier ones.
PHASE_IN_SECONDS = 28 * 86_400


class OnlineModel:
    """All that it knows is in its state, so a restored model carries on exactly."""

    def __init__(self, state: OnlineState) -> None:
        self._state = replace(state)
        self._level_rate = optim.schedulers.Constant(0)
        self._model = linear_model.LogisticRegression(
            optim.SGD(WEIGHT_RATE), intercept_lr=self._level_rate
        )
        self._set_weights(state.weights)
        self._restart_detector()
        for surprise in state.surprises:
            self._watch(surprise)

    def state(self, at: int) -> OnlineState:
        """What comes into use at this time."""
        state = self._state
        step = (at - (state.at or at)) / PHASE_IN_SECONDS * (1 if state.level_record.proven else -1)
        state.at, state.phased_in = at, min(1, max(0, state.phased_in + step))
        weights = {str(name): weight for name, weight in self._model.weights.items()}
        return replace(state, weights=weights)

    def learn(self, version: int, logit: float, terms: list[float], flagged: bool) -> bool:
        """`logit` is that of the periodic model `version`. Returns whether it noticed a drift."""
        state, model = self._state, self._model
        if not isfinite(logit + sum(terms)):
            return False
        if version != state.version:  # the new trees have learnt what the weights made up for
            state.version, state.weights_record = version, TrackRecord()
            self._set_weights({})
        x: dict[Hashable, float] = dict(zip(TERMS, terms, strict=True))
        self._keep_records(logit, terms, flagged)
        model.intercept = logit + state.level
        expected = model.predict_proba_one(x)[True]
        self._level_rate.learning_rate = 1 / (DOUBT + state.evidence)
        model.learn_one(x, flagged)
        state.level, state.labels = model.intercept - logit, state.labels + 1
        variance = expected * (1 - expected)
        state.evidence = min(MOST_EVIDENCE, state.evidence + variance)
        state.excess += flagged - expected
        state.variance += variance
        if state.variance < EVIDENCE_A_SURPRISE:
            return False
        surprise = round(state.excess / sqrt(state.variance), 2)
        state.excess = state.variance = 0.0
        return self._watch(surprise)

    def _keep_records(self, logit: float, terms: list[float], flagged: bool) -> None:
        state, weights = self._state, self._model.weights
        added = sum(weights.get(name, 0.0) * term for name, term in zip(TERMS, terms, strict=True))
        logits = np.cumsum([logit, state.level, added])
        plain, levelled, weighted = losses(np.array(flagged), logits).tolist()
        state.level_record = state.level_record.after(plain - levelled)
        state.weights_record = state.weights_record.after(levelled - weighted)

    def _watch(self, surprise: float) -> bool:
        self._detector.update(surprise)
        self._state.surprises = [*self._state.surprises, surprise]
        if drifted := self._detector.drift_detected:
            self._state.drifts += 1
            self._state.evidence = 0.0
        if drifted or len(self._state.surprises) == MOST_SURPRISES:
            self._restart_detector()
        return bool(drifted)

    def _restart_detector(self) -> None:
        self._detector = drift.PageHinkley(min_instances=5, delta=0.5, threshold=12)
        self._state.surprises = []

    def _set_weights(self, weights: dict[str, float]) -> None:
        """river has no public way to do this."""
        self._model._weights = VectorDict(dict[Hashable, float](weights.items()))
