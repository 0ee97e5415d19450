"""Decides which communities are polled next, and sets aside those that their site refuses."""

import logging
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hackles.clock import Clock
from hackles.schemas.communities import Describe
from hackles.schemas.events import Batch
from hackles.streams.polling import Poller
from hackles.streams.source import OutageError, UnavailableError

log = logging.getLogger(__name__)
POLLS_SHARE = 0.4  # of a site's rate limit
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 30, 600
SILENT_SECONDS = 1800


class _Turn(Struct):
    names: Sequence[str]
    due: float


class Timetable:
    def __init__(self, poller: Poller, seconds: float, describe: Describe, clock: Clock) -> None:
        """Each community is polled every so many `seconds`, or as often as the limit allows."""
        self._poller, self._describe, self._clock = poller, describe, clock
        groups = poller.source.groups(poller.communities)
        self._apart = 60 / (POLLS_SHARE * poller.source.limiter.a_minute)
        self.interval = max(seconds, self._apart * len(groups)) if len(groups) > 1 else seconds
        self._groups = [
            _Turn(names, clock.monotonic() + self.interval * number / len(groups))
            for number, names in enumerate(groups)
        ]
        self._alone: dict[str, _Turn] = {}
        self._waits: dict[str, float] = {}
        self.refusals: dict[str, str] = {}
        """Why each community that is set aside was refused."""
        self.outages: dict[str, str] = {}
        """Why a community's last poll got no answer."""

    def due_in(self) -> float:
        return self._next().due - self._clock.monotonic()

    def poll(self) -> Batch:
        """Takes the next turn. After an exception, the others come before it."""
        turn = self._next()
        turn.due = self._clock.monotonic() + self.interval
        solo = turn is self._alone.get(turn.names[0])
        names = turn.names if solo else [name for name in turn.names if name not in self._alone]
        try:
            batch = self._poller.poll(names)
        except OutageError as error:
            self.outages |= dict.fromkeys(names, str(error))
            raise
        except UnavailableError as error:
            if len(names) == 1:
                return self._set_aside(names[0], error)
            batch = None
        if batch is None:
            self._poll_alone(names)
            return Batch([], 0)
        for name in names:
            self._restore(name)
        return batch

    def check_silent(self) -> Iterator[Batch]:
        """A shared listing leaves out a community that has gone private, and does not say so."""
        shared = [name for turn in self._groups if len(turn.names) > 1 for name in turn.names]
        for name in () if self._poller.source.one_listing else shared:
            now, heard = self._clock.monotonic(), self._poller.heard_at
            silent = now - heard.get(name, now - SILENT_SECONDS) >= SILENT_SECONDS
            if silent and name in self._poller.places and name not in self._alone:
                heard[name] = now
                self._alone[name] = _Turn([name], now)
                yield Batch([], 0)

    def _next(self) -> _Turn:
        groups = (turn for turn in self._groups if not self._alone.keys() >= set(turn.names))
        return min((*groups, *self._alone.values()), key=lambda turn: turn.due)

    def _poll_alone(self, names: Sequence[str]) -> None:
        for number, name in enumerate(names):
            self._alone[name] = _Turn([name], self._clock.monotonic() + number * self._apart / 2)

    def _set_aside(self, name: str, error: UnavailableError) -> Batch:
        if name not in self.refusals:
            shown = self._describe(name).display
            log.warning("%s is set aside, and will be tried again. %s", shown, error)
        wait = min(2 * self._waits.get(name, FIRST_RETRY_SECONDS / 2), LONGEST_RETRY_SECONDS)
        self._waits[name], self.refusals[name] = wait, str(error)
        self._alone[name] = _Turn([name], self._clock.monotonic() + wait)
        return Batch([], 0, watermarks={name: 0})

    def _restore(self, name: str) -> None:
        self._alone.pop(name, None)
        self._waits.pop(name, None)
        self.outages.pop(name, None)
        if self.refusals.pop(name, None):
            log.info("%s can be read again", self._describe(name).display)
