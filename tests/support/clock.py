"""A clock that moves only when it is told to."""

from hackles.clock import Clock


class FakeClock(Clock):
    def __init__(self, now):
        self._start, self._elapsed = now, 0.0

    def nanoseconds(self):
        return round((self._start + self._elapsed) * 10**9)

    def monotonic(self):
        return self._elapsed

    def uptime(self):
        return round(self._elapsed * 10**9)

    def sleep(self, seconds):
        self._elapsed += max(0, seconds)

    def step(self, seconds):
        """As when someone sets the machine's clock: no time passes."""
        self._start += seconds
