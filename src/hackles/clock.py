"""The time. It is passed to whatever needs it, so that a test can move it."""

import time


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

    def sleep(self, seconds: float) -> None:
        time.sleep(max(0, seconds))


SYSTEM_CLOCK = Clock()
