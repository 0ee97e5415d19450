"""The jobs of which a store has one instance."""

from hackles.agents.learning.learner import Learner
from hackles.agents.learning.trainer import Trainer
from hackles.agents.learning.versions import Versions

SCORE_SECONDS = 3600
LABELS_IN_FLIGHT = 60
"""Live, learning keeps this many seconds behind, so that it overtakes no label on its way in."""


class Keeper:
    def __init__(self, versions: Versions, learn: bool) -> None:
        self._store = versions.store
        self._jobs: list[Trainer | Learner] = (
            [Trainer(versions), Learner(versions)] if learn else []
        )
        self._scored = 0

    def catch_up(self, until: int) -> None:
        """Learns what is known by this event time. The learner stacks on the trainer's models."""
        for job in self._jobs:
            job.catch_up(until)

    def keep_score(self, until: int) -> None:
        """Brings the daily accuracy up to date with the labels known by this time."""
        if until >= self._scored + SCORE_SECONDS:
            self._store.measure_accuracy(self._scored, until)
            self._scored = until
