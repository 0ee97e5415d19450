"""Shares one site's requests between its polls and the work that can wait."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from hackles.clock import Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.source import OutageError
from hackles.streams.timetable import Timetable

log = logging.getLogger(__name__)
LONGEST_BACK_OFF = 120
FAILED_TASK_SECONDS = 60
MOST_POLLS_IN_A_ROW = 4


class Task:
    """Work that is done in rounds, a request at a time."""

    def __init__(self, name: str, rounds: Callable[[], Iterator[Batch]], seconds: float) -> None:
        """A round begins `seconds` after the last began, or when that has ended."""
        self.name, self.due = name, -math.inf
        self._rounds, self._seconds = rounds, seconds
        self._round: Iterator[Batch] | None = None
        self._began = 0.0

    def step(self, now: float) -> Batch | None:
        """An exception ends the round."""
        if not self._round:
            self._round, self._began = self._rounds(), now
        if (batch := next(self._round, None)) is None:
            self._round, self.due = None, self._began + self._seconds
        return batch

    def postpone(self, until: float) -> None:
        self._round, self.due = None, until


class Scheduler:
    """Polls go first. Tasks take turns with what is left, so that none can starve another."""

    def __init__(
        self, limiter: RateLimiter, timetable: Timetable | None, tasks: Iterable[Task], clock: Clock
    ) -> None:
        self._limiter, self._timetable, self._clock = limiter, timetable, clock
        self._tasks = deque(tasks)
        self._resume_at, self._failures, self._polls_in_a_row = -math.inf, 0, 0
        self.outage = ""
        """Why the last poll failed, if it did."""

    def due_in(self) -> float:
        """The seconds until `step` has something to do."""
        work = min(self._poll_in(), max(self._task_in(), self._limiter.spare_in()))
        return max(0, work, self._resume_at - self._clock.monotonic())

    def step(self) -> Batch | None:
        """Sends a few requests at most. Raises `HacklesError` if the credentials are refused."""
        if self.due_in():
            return None
        starving = self._polls_in_a_row >= MOST_POLLS_IN_A_ROW and self._task_in() <= 0
        if self._timetable and self._poll_in() <= 0 and not starving:
            self._polls_in_a_row += 1
            return self._poll(self._timetable)
        self._polls_in_a_row = 0
        return self._work()

    def _poll_in(self) -> float:
        if not self._timetable:
            return math.inf
        return 0 if self.outage else round(self._timetable.due_in(), 3)

    def _task_in(self) -> float:
        due = min((task.due for task in self._tasks), default=math.inf)
        return math.inf if self.outage else round(due - self._clock.monotonic(), 3)

    def _poll(self, timetable: Timetable) -> Batch | None:
        try:
            batch = timetable.poll()
        except OutageError as error:
            self.back_off(error, error.wait)
            return None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            # One site's odd reply must not stop the others.
            if not self._failures:
                log.exception("A poll failed")
            self.back_off(
                OutageError("The site", f"an unexpected reply: {type(error).__name__}"), 0
            )
            return None
        self._failures, self.outage = 0, ""
        return batch

    def back_off(self, error: HacklesError, at_least: float) -> None:
        wait = max(at_least, min(LONGEST_BACK_OFF, 2 ** min(self._failures, 10)))
        self._failures, self.outage = self._failures + 1, str(error)
        self._resume_at = self._clock.monotonic() + wait
        log.warning("%s Trying again in %.0f s.", error, wait)

    def _work(self) -> Batch | None:
        now = self._clock.monotonic()
        task = next(task for task in self._tasks if round(task.due - now, 3) <= 0)
        self._tasks.remove(task)
        self._tasks.append(task)
        try:
            return task.step(now)
        except Exception as error:  # no task may stop the polls
            bug = None if isinstance(error, HacklesError) else error
            log.warning("%s will be read later. %s", task.name, error, exc_info=bug)
            task.postpone(self._clock.monotonic() + FAILED_TASK_SECONDS)
            if isinstance(error, OutageError):
                self._resume_at = self._clock.monotonic() + error.wait
        return None
