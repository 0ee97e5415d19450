"""The jobs of which a store has one instance."""

from hackles.agents.learner import Learner
from hackles.agents.trainer import Trainer
from hackles.agents.versions import Versions


class Keeper:
    def __init__(self, versions: Versions) -> None:
        self._jobs = Trainer(versions), Learner(versions)

    def catch_up(self, until: int) -> None:
        """Runs what is due by this event time. The learner stacks on what the trainer promotes."""
        for job in self._jobs:
            job.catch_up(until)
