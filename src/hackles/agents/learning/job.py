"""The learning loop: retrain, teach the online models, and measure accuracy."""

from collections.abc import Callable

from hackles.agents.job import Job
from hackles.agents.learning.learner import Learner
from hackles.agents.learning.trainer import Trainer
from hackles.agents.learning.versions import Versions

TURN_SECONDS = 5
SCORE_SECONDS = 3600
LABELS_IN_FLIGHT = 60
"""Live, learning keeps this many seconds behind, so that it overtakes no label on its way in."""


class LearningJob(Job):
    """The supervisor runs it live. A replay calls `catch_up` and `keep_score` itself."""

    name = "learning"

    def __init__(
        self, versions: Versions, learn: bool, limits: Callable[[], list[int]] = list
    ) -> None:
        """`limits` gives event times that it must not pass, besides the present."""
        self._versions, self._store = versions, versions.store
        self._learn, self._limits = learn, limits
        self.reset()

    def reset(self) -> None:
        steps: list[Trainer | Learner] = [Trainer(self._versions), Learner(self._versions)]
        self._steps = steps if self._learn else []
        self._scored = self._reached = 0

    def run(self) -> float:
        until = min([self._store.clock.now() - LABELS_IN_FLIGHT, *self._limits()])
        if until < self._reached:  # a replay of earlier times began, or the clock was set back
            self.reset()
        self._reached = until
        self.catch_up(until)
        self.keep_score(until)
        return TURN_SECONDS

    def skip(self) -> str:
        return next(filter(None, (step.skip() for step in self._steps)), "")

    def catch_up(self, until: int) -> None:
        """Learns what is known by this event time. The learner stacks on the trainer's models."""
        for step in self._steps:
            step.catch_up(until)

    def keep_score(self, until: int) -> None:
        """Brings the daily accuracy up to date with the labels known by this time."""
        if until >= self._scored + SCORE_SECONDS:
            self._store.measure_accuracy(self._scored, until)
            self._scored = until
