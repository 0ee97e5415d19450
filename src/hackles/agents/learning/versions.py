"""Which periodic model holds at which time."""

from functools import lru_cache

import numpy as np

from hackles.agents.learning.store import Learning
from hackles.models.forecast.boosted import Forest, Starter
from hackles.schemas.models import Inputs, Numbers, Retraining, Whole


class Versions:
    def __init__(self, store: Learning, starter: Starter) -> None:
        self.store, self.starter = store, starter
        self._forest = lru_cache(4)(lambda version: Forest(store.trees(version)))

    def history(self) -> list[Retraining]:
        return [row for row in self.store.retrainings() if row.starter == self.starter.name]

    def at(self, times: Whole) -> Whole:
        """The version in use at each time; 0 is the starter alone."""
        versions = np.zeros(len(times), np.int64)
        for row in self.history():
            if row.promoted:
                versions[times >= row.at] = row.version
        return versions

    def added(self, versions: Whole, inputs: Inputs) -> Numbers:
        """What each row's version adds to the starter's logit."""
        logits = np.zeros(len(inputs))
        for version in np.unique(versions[versions > 0]).tolist():
            logits[versions == version] = self._forest(version).logits(inputs[versions == version])
        return logits
