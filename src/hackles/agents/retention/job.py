"""The job that erases what has expired or been deleted."""

from hackles.agents.job import Job
from hackles.agents.retention.store import Erasures

GLANCE_SECONDS, LONGEST_PAUSE = 2, 300
REST = 20  # times as long as a sweep took: in a large store, one rewrites whole parts
DAY = 86_400


class ErasingJob(Job):
    name, critical = "erasing", True

    def __init__(self, erasures: Erasures, number_days: int | None) -> None:
        """With `number_days`, it also drops the numbers that are older than that."""
        self._erasures, self._number_days = erasures, number_days
        self._next_retirement = 0.0

    def run(self) -> float:
        clock = self._erasures.clock
        started = clock.monotonic()
        self._erasures.sweep()
        took = clock.monotonic() - started
        if self._number_days and started >= self._next_retirement:
            self._erasures.retire(max(0, clock.now() - DAY * self._number_days))
            self._next_retirement = started + DAY
        return min(LONGEST_PAUSE, max(GLANCE_SECONDS, REST * took))
