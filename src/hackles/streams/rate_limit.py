"""Keeps requests to one site within a rate, and spread over time."""

from hackles.clock import Clock

BURST = 10
RESERVED = 4  # of the burst, for polls


class RateLimiter:
    """A token bucket. In any minute it allows `a_minute` requests, and `BURST` more."""

    def __init__(self, a_minute: float, clock: Clock) -> None:
        self.a_minute, self._clock = a_minute, clock
        self._tokens, self._filled = float(BURST), clock.monotonic()

    def take(self) -> None:
        """Blocks until a request may be sent."""
        if wait := self._seconds_until(1):
            self._clock.sleep(wait)
        self._tokens -= 1

    def spare_in(self) -> float:
        """The seconds until a request that can wait may be sent."""
        return self._seconds_until(1 + RESERVED)

    def _seconds_until(self, tokens: int) -> float:
        now, rate = self._clock.monotonic(), self.a_minute / 60
        self._tokens, self._filled = min(BURST, self._tokens + (now - self._filled) * rate), now
        return round(max(0, tokens - self._tokens) / rate, 3)
