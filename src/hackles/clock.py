"""The time. It is passed to whatever needs it, so that a test can move it."""

import sys
import threading
import time

STEP_SECONDS = 30
"""A change in the machine's time that is larger than this is doubted."""
DOUBT_SECONDS = 60
_UPTIME = time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC


class Clock:
    """The machine's clock. Only this module reads it."""

    def nanoseconds(self) -> int:
        """Since 1970. It jumps when the machine's clock is set."""
        return time.time_ns()

    def now(self) -> int:
        """Whole seconds since 1970."""
        return self.nanoseconds() // 10**9

    def monotonic(self) -> float:
        """Seconds from an arbitrary start, for durations. It never jumps."""
        return time.monotonic()

    def uptime(self) -> int:
        """Nanoseconds since the boot. Unlike `monotonic`, it counts a laptop's sleep."""
        return time.clock_gettime_ns(_UPTIME)

    def sleep(self, seconds: float) -> None:
        time.sleep(max(0, seconds))


class SteadyClock(Clock):
    """Believes a step in the machine's time only once it has lasted for a minute.

    A moment of the wrong time would otherwise fire timers, and erase texts, hours early.
    """

    def __init__(self, machine: Clock) -> None:
        self._machine, self._lock = machine, threading.Lock()
        self._offset = machine.nanoseconds() - machine.uptime()
        self._doubted_since: int | None = None

    def nanoseconds(self) -> int:
        with self._lock:
            told, uptime = self._machine.nanoseconds(), self._machine.uptime()
            if abs(told - uptime - self._offset) > STEP_SECONDS * 10**9:
                if self._doubted_since is None:
                    self._doubted_since = uptime
                if uptime - self._doubted_since < DOUBT_SECONDS * 10**9:
                    return uptime + self._offset
            self._offset, self._doubted_since = told - uptime, None
            return told


SYSTEM_CLOCK: Clock = SteadyClock(Clock())
