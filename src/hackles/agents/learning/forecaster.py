"""Scores snapshots with the models that held when their comments arrived."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hackles.agents.learning.versions import Versions
from hackles.models.forecast import online
from hackles.models.forecast.boosted import probabilities
from hackles.schemas.models import Inputs, Numbers, OnlineState, Whole
from hackles.threads.features import Snapshot


class Forecaster:
    """Without `learn` it uses the starter alone.

    `catch_up` is called with a time before the models that hold then are read. A replay learns in
    it, which makes its forecasts the same however it is batched or interrupted.
    """

    def __init__(
        self, versions: Versions, learn: bool, catch_up: Callable[[int], None] = lambda time: None
    ) -> None:
        self._versions, self._learn, self._catch_up = versions, learn, catch_up

    def starter_probabilities(self, inputs: Inputs) -> Numbers:
        return probabilities(self._versions.starter.forest.logits(inputs))

    def forecast(self, snapshots: Sequence[Snapshot], inputs: Inputs) -> dict[str, Any]:
        starter, times = self._versions.starter, np.array([s.arrived for s in snapshots])
        first = periodic = final = starter.forest.logits(inputs)
        versions = online_at = np.zeros(len(times), np.int64)
        if self._learn:
            self._catch_up(int(times.max()))
            versions = self._versions.at(times)
            periodic = first + self._versions.added(versions, inputs)
            states, which = self._states(snapshots, times)
            terms = online.standardised(starter, inputs, periodic)
            final = periodic + online.corrections(states, which, versions, terms).sum(1)
            online_at = np.array([state.at for state in states])[which]
        return {
            "probability": probabilities(final),
            "periodic_probability": probabilities(periodic),
            "starter_probability": probabilities(first),
            "starter": [starter.name] * len(times),
            "version": versions,
            "online_at": online_at,
        }

    def _states(
        self, snapshots: Sequence[Snapshot], times: NDArray[Any]
    ) -> tuple[list[OnlineState], Whole]:
        """Online states, and each snapshot's index into them. The first has learnt nothing."""
        names = [snapshot.subreddit for snapshot in snapshots]
        stored = self._versions.store.states(set(names), int(times.min()), int(times.max()))
        starts: dict[str, list[int]] = defaultdict(list)
        places: dict[str, list[int]] = defaultdict(lambda: [0])
        for place, state in enumerate(stored, 1):
            starts[state.subreddit].append(state.at)
            places[state.subreddit].append(place)
        pairs = zip(names, times.tolist(), strict=True)
        which = [places[name][bisect_right(starts[name], time)] for name, time in pairs]
        return [OnlineState(""), *stored], np.array(which)
