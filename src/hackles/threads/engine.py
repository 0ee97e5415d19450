"""Applies journal entries and fires timers in event time. Deterministic; does no I/O."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from hackles.schemas.communities import Describe, without_site
from hackles.schemas.events import Kind, Order
from hackles.schemas.models import Inputs, Numbers
from hackles.schemas.records import HORIZONS, Alert, Entry, ThreadSummary
from hackles.threads.features import Snapshot, input_matrix
from hackles.threads.thread import Thread, summarise

FOREVER = 2**62
RESIDENT_ENTRIES = 40_000
"""Idle threads are evicted, longest idle first, while the engine holds more entries than this."""
OUTPUT_SNAPSHOTS = 20_000
_TIMER = 0  # sorts before any entry of the same second
_Step = tuple[Thread, Entry | None, Snapshot]
"""A comment's arrival or, with no entry, a timer."""


class Output(Struct):
    snapshots: list[Snapshot] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    threads: list[ThreadSummary] = field(default_factory=list)


class Engine:
    """A cache of the journal, by thread, with one queue for entries and timers.

    A timer fires before any entry of its own second or later, so a snapshot holds exactly what
    was known before its time, however the entries were batched.
    """

    def __init__(
        self,
        forecast: Callable[[Inputs], Numbers],
        threshold: Callable[[str], float],
        describe: Describe = without_site,
    ) -> None:
        """`forecast` gives probabilities, and `threshold` a subreddit's heat for an alert."""
        self._forecast, self._threshold, self._describe = forecast, threshold, describe
        self._threads: OrderedDict[str, Thread] = OrderedDict()
        self._resident = 0
        self._queue: list[tuple[Any, ...]] = []
        self._ticket = count()

    def follows(self, thread_id: str, order: Order) -> bool:
        """Whether an entry can be added as it is. If not, `load` its thread first."""
        thread = self._threads.get(thread_id)
        return thread is not None and thread.last < order

    def holds(self, thread_id: str) -> bool:
        return thread_id in self._threads

    def load(
        self, thread_id: str, entries: Iterable[Entry], emit_from: Order, alerted_at: int = FOREVER
    ) -> None:
        """Rebuild a thread. Entries from `emit_from` on are queued, to be emitted when reached.

        Timers later than the last entry before it are set again, whether they have fired or not.
        `alerted_at` is the time of its stored alert. Only that, and not what the rebuild finds
        under today's threshold, uses up the thread's one alert.
        """
        if replaced := self._threads.pop(thread_id, None):
            self._resident -= replaced.entries
        thread = self._threads[thread_id] = Thread(thread_id)
        ordered = sorted(entries, key=attrgetter("order"))
        past = [entry for entry in ordered if entry.order < emit_from]
        thread.entries = len(past)
        self._resident += len(past)
        steps: list[_Step] = []
        for entry in past:
            if snapshot := thread.apply(entry):
                steps.append((thread, entry, snapshot))
            self._set_timers(thread, entry, after=past[-1].at)
        self._heat(steps, alert_from=0)
        # Within the second of `emit_from`, only the rebuild can tell on which side the alert lies.
        thread.alerted = alerted_at < emit_from[0] or (
            alerted_at == emit_from[0] and thread.alerted
        )
        self.add(ordered[len(past) :])

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            thread = self._threads[entry.thread_id]
            self._threads.move_to_end(thread.id)
            thread.entries += 1
            thread.scheduled += 1
            self._resident += 1
            heappush(self._queue, (*entry.order, next(self._ticket), thread, entry))

    def run(self, until: int, alert_from: int = 0) -> Iterator[Output]:
        """Everything queued up to and including `until`, in parts of bounded size.

        Entries before `alert_from` raise no alert.
        """
        queue, threads = self._queue, self._threads
        steps: list[_Step] = []
        changed = {}
        while queue and queue[0][0] <= until:
            work = heappop(queue)
            thread: Thread = work[-2]
            if threads.get(thread.id) is not thread:
                continue  # it has been loaded again since
            thread.scheduled -= 1
            if work[1] == _TIMER:
                steps.append((thread, None, thread.snapshot(*work[-1])))
            else:
                if snapshot := thread.apply(entry := work[-1]):
                    steps.append((thread, entry, snapshot))
                self._set_timers(thread, entry, after=entry.at)
                changed[thread.id] = thread
            if len(steps) >= OUTPUT_SNAPSHOTS:
                yield self._heat(steps, alert_from)
                steps = []
        output = self._heat(steps, alert_from)
        output.threads = summarise([t for t in changed.values() if t.applied == t.entries])
        self._evict()
        yield output

    def _heat(self, steps: list[_Step], alert_from: int) -> Output:
        """A second pass in the same order, so that all its arrivals are forecast in one call."""
        output, arrivals = Output(), [snapshot for _, entry, snapshot in steps if entry]
        forecasts = iter(self._forecast(input_matrix(arrivals)).tolist() if arrivals else ())
        for thread, entry, snapshot in steps:
            if entry:
                snapshot.may_alert = thread.heat.add(entry, next(forecasts))
                if entry.backfilled_at:
                    continue
                fresh = snapshot.may_alert and not thread.alerted and entry.at >= alert_from
                if fresh and thread.heat.value >= self._threshold(thread.subreddit):
                    output.alerts.append(thread.alert(entry, self._describe(thread.subreddit)))
            snapshot.heat = thread.heat.value
            output.snapshots.append(snapshot)
        return output

    def _set_timers(self, thread: Thread, entry: Entry, after: int) -> None:
        if entry.kind != Kind.COMMENT:
            return
        position = len(thread.positions) - 1
        for horizon in HORIZONS:
            due = max(entry.created_utc + 60 * horizon, entry.at + 1)
            if due > after and due > entry.backfilled_at:
                thread.scheduled += 1
                timer = entry.id, position, horizon, due
                heappush(self._queue, (due, _TIMER, next(self._ticket), thread, timer))

    def _evict(self) -> None:
        idle = []
        for thread in self._threads.values():
            if self._resident <= RESIDENT_ENTRIES:
                break
            if not thread.scheduled:
                idle.append(thread.id)
                self._resident -= thread.entries
        for thread_id in idle:
            del self._threads[thread_id]
