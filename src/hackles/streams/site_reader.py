"""Reads one site for as long as a process runs, and says how each of its communities is doing."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping

from hackles.clock import Clock
from hackles.schemas.communities import Describe
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, PollState, PollStatus
from hackles.streams.polling import Poller
from hackles.streams.scheduler import Scheduler, Task
from hackles.streams.timetable import Timetable

log = logging.getLogger(__name__)
STATUS_SECONDS = 30
BACKFILL_SECONDS, POSTS_SECONDS, LATE_SECONDS, SILENT_SECONDS = 1, 30, 60, 60
REFUSED_SECONDS = 600
POST_POLLS_A_MINUTE = 10


class SiteReader:
    def __init__(
        self,
        poller: Poller,
        poll_seconds: float,
        describe: Describe,
        clock: Clock,
        screened: Collection[str] = (),
        tasks: Iterable[Task] = (),
        labels_due: Callable[[], Mapping[str, int]] = dict,
    ) -> None:
        """Of the `screened`, new posts are polled on any site. `tasks` use its spare requests."""
        self.poller, self._describe, self._clock = poller, describe, clock
        self.timetable = Timetable(poller, poll_seconds, describe, clock)
        posting = poller.communities if poller.source.polls_posts else screened
        posts_seconds = max(POSTS_SECONDS, 60 * len(posting) / POST_POLLS_A_MINUTE)
        own = [
            Task("Earlier comments", poller.earlier_comments, BACKFILL_SECONDS),
            Task("New posts", lambda: poller.new_posts(posting), posts_seconds),
            Task("Silent communities", self.timetable.check_silent, SILENT_SECONDS),
        ]
        if poller.source.late_seconds:
            own.append(Task("Late comments", poller.late_comments, LATE_SECONDS))
        self._scheduler = Scheduler(poller.source.limiter, self.timetable, [*own, *tasks], clock)
        self._labels_due, self._next_status = labels_due, 0.0
        self._states: dict[str, PollState] = {}
        self._since: dict[str, int] = {}
        self.refusal: HacklesError | None = None
        """Of the credentials, at the last poll."""

    def due_in(self) -> float:
        return min(self._scheduler.due_in(), max(0, self._next_status - self._clock.monotonic()))

    def step(self) -> Batch | None:
        """Does what is due. Returns what must be stored before the next step."""
        try:
            batch = self._scheduler.step() or Batch([], 0)
            self.refusal = self.refusal if self._scheduler.outage else None
        except HacklesError as error:
            batch = Batch([], 0, watermarks=dict.fromkeys(self.poller.communities, 0))
            self.refusal = error
            self._scheduler.back_off(error, REFUSED_SECONDS)
        for gap in batch.gaps:
            shown, seconds = self._describe(gap.subreddit).display, gap.end - gap.start
            log.warning("%s no longer lists %d s of comments; recorded as a gap", shown, seconds)
        batch.statuses = self._statuses()
        return None if batch == Batch([], 0) else batch

    def hopeless(self) -> str:
        """Why the credentials are refused, or every community is and none was ever read."""
        refusals = list(self.timetable.refusals.copy().values())
        typos = len(refusals) == len(self.poller.communities) and not self.poller.places
        return str(self.refusal or "") or ("\n".join(refusals) if typos else "")

    def _statuses(self) -> list[PollStatus]:
        """When a state changes, and now and then."""
        names, now = self.poller.communities, self._clock.now()
        states = {name: self._state(name) for name in names}
        changed = [name for name in names if states[name] != self._states.get(name)]
        if not changed and self._clock.monotonic() < self._next_status:
            return []
        self._states, self._next_status = states, self._clock.monotonic() + STATUS_SECONDS
        self._since |= dict.fromkeys(changed, now)
        places, threads, labels = (
            self.poller.places,
            self.poller.backfill.waiting(),
            self._labels_due(),
        )
        return [
            PollStatus(
                name,
                states[name],
                self.timetable.refusals.get(name) or self._outage(name),
                self._since[name],
                places[name].polled if name in places else 0,
                threads[name],
                labels.get(name, 0),
            )
            for name in names
        ]

    def _state(self, name: str) -> PollState:
        if self.refusal or name in self.timetable.refusals:
            return "refused"
        return "down" if self._outage(name) else "live"

    def _outage(self, name: str) -> str:
        return self.timetable.outages.get(name) or self._scheduler.outage
