"""Runs each job on a thread of its own, so that none can hold up or stop a critical one."""

import logging
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from msgspec.structs import replace

from hackles.agents.job import Job
from hackles.agents.states import RECORD_SECONDS, JobState, JobStates
from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
TURN_SECONDS = 0.5
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 2.0, 300
TRIES = 3  # and then the work that fails is skipped
Check = Callable[[], None]
"""Call it often: it raises what has ended a thread."""


class Supervisor:
    def __init__(self, process: str, states: JobStates, term: Callable[[], int] = lambda: 1):
        """`term` is 0 while another process leads, and a new number whenever this one does."""
        self._process, self._store, self._term = process, states, term
        self._clock = states.clock
        self._states: dict[Job, JobState] = {}
        self._deadlines: dict[Job, float] = {}
        self._recorded: list[JobState] = []
        self._next_record = 0.0

    def run(self, jobs: Sequence[Job], stop: threading.Event | None = None) -> None:
        """Blocks until it is interrupted or stopped. Raises what ends a critical job."""
        self._states = {job: JobState(self._process, job.name, job.critical) for job in jobs}
        stop = stop or threading.Event()
        with running(*(partial(self._work, job) for job in jobs)) as check:
            try:
                while not stop.wait(TURN_SECONDS):
                    check()
                    self._record()
            finally:
                self._record(stopped=True)

    def stuck(self) -> list[str]:
        """The jobs whose round has outlasted their patience. It does not ask the store."""
        now = self._clock.monotonic()
        return [job.name for job, deadline in self._deadlines.copy().items() if now > deadline]

    def _work(self, job: Job, stop: threading.Event) -> None:
        pause, last_term = 0.0, 0
        with closing(job):
            while not stop.wait(pause):
                term, pause = self._term() if job.needs_lead else 1, TURN_SECONDS
                if term:
                    self._deadlines[job] = self._clock.monotonic() + job.patience
                    pause = self._round(job, reset=term != last_term)
                    self._deadlines[job] = math.inf
                last_term = term

    def _round(self, job: Job, reset: bool) -> float:
        try:
            if reset:
                job.reset()
            pause = job.run()
        except Exception as error:
            problem = str(error) if isinstance(error, HacklesError) else type(error).__name__
            self._update(job, state="failing", problem=problem)
            if job.critical:
                raise
            return self._back_off(job, error)
        cleared = {"state": "running", "failures": 0, "problem": job.warning, "next_at": 0}
        self._update(job, succeeded_at=self._clock.now(), **cleared)
        return pause

    def _back_off(self, job: Job, error: Exception) -> float:
        failures, problem = self._states[job].failures + 1, self._states[job].problem
        pause: float = min(LONGEST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 20))
        self._update(job, failures=failures, next_at=self._clock.now() + math.ceil(pause))
        bug = error if failures == 1 and not isinstance(error, HacklesError) else None
        log.error("%s failed; next try in %.0f s: %s", job.name, pause, problem, exc_info=bug)
        try:
            if failures % TRIES == 0 and (work := job.skip()):
                log.error("%s skips %s", job.name, work)
                self._update(job, skipped=f"{work} ({problem})")
        except Exception:
            log.exception("%s could not skip what fails", job.name)
        return pause

    def _update(self, job: Job, **changes: Any) -> None:
        self._states[job] = replace(self._states[job], **changes)

    def _record(self, stopped: bool = False) -> None:
        states, stuck = list(self._states.values()), self.stuck()
        states = [replace(one, state="stuck") if one.job in stuck else one for one in states]
        news = [replace(one, succeeded_at=bool(one.succeeded_at)) for one in states]
        due = stopped or news != self._recorded or self._clock.monotonic() >= self._next_record
        if due and self._term():
            self._recorded, self._next_record = news, self._clock.monotonic() + RECORD_SECONDS
            changes = {"at": self._clock.now()} | ({"state": "stopped"} if stopped else {})
            try:
                self._store.add([replace(one, **changes) for one in states])
            except Exception as error:  # the jobs report an outage of the store themselves
                log.debug("The jobs' states are not stored: %s", type(error).__name__)


def in_background(work: Callable[..., None], *arguments: Any) -> Future[None]:
    """A pool's thread would keep the process from stopping for as long as an outage lasts."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work(*arguments)
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextmanager
def running(*loops: Callable[[threading.Event], None], parting: float = 12) -> Iterator[Check]:
    """Each loop gets an event that tells it to stop, and then has `parting` seconds."""
    stop = threading.Event()
    futures = [in_background(loop, stop) for loop in loops]

    def check() -> None:
        for future in futures:
            if future.done():
                future.result()

    try:
        yield check
    finally:
        stop.set()
        wait(futures, parting)
