"""What the supervisor needs of a job."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable


class Job(ABC):
    """Work that is done in rounds, on a thread of its own, for as long as a process runs."""

    name: str
    """As `status` and the console show it."""
    critical = False
    """An exception in a critical job ends the process. An optional job is tried again."""
    needs_lead = True
    """Of a cluster's keepers, only the leader runs it."""
    patience = math.inf
    """A round that takes more seconds than this means that alerts have stopped."""
    warning = ""
    """What is amiss though the job runs, for `status` and the console."""

    @abstractmethod
    def run(self) -> float:
        """Does one round, and returns the seconds to wait before the next. It may block."""

    def reset(self) -> None:  # noqa: B027
        """Drops what it has cached, since another keeper may have done this job meanwhile."""

    def skip(self) -> str:
        """Gives up the work that keeps failing, and says what that was; '' if it cannot."""
        return ""

    def close(self) -> None:  # noqa: B027
        """Called after its last round."""


class Periodic(Job):
    """Calls a function, with a fixed pause between calls."""

    def __init__(
        self,
        name: str,
        step: Callable[[], object],
        seconds: float,
        *,
        critical: bool = False,
    ) -> None:
        self.name, self._step, self._seconds = name, step, seconds
        self.critical = critical

    def run(self) -> float:
        self._step()
        return self._seconds
