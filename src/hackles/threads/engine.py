"""Applies journal entries and fires timers in event time. Deterministic; does no I/O."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from hackles.schemas.events import Kind, Order
from hackles.schemas.models import Inputs, Numbers
from hackles.schemas.records import HORIZONS, Alert, Entry, ThreadSummary
from hackles.threads.alerts import SILENT, AlertRules, ThreadAlerts
from hackles.threads.features import Snapshot, input_matrix
from hackles.threads.thread import Thread, summarise

FOREVER = 2**62
RESIDENT_ENTRIES = 40_000
"""Idle threads are evicted, longest idle first, while the engine holds more entries than this."""
OUTPUT_SNAPSHOTS = 20_000
_TIMER = 0  # sorts before any entry of the same second
_Step = tuple[Thread, Entry | None, Snapshot | None]
"""A comment's arrival; with no entry, a timer; with no snapshot, a post or an edit."""


class Output(Struct):
    snapshots: list[Snapshot] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    fight_updates: list[Alert] = field(default_factory=list)
    """Fights that have had their alert, as they stand after another hostile comment."""
    threads: list[ThreadSummary] = field(default_factory=list)


class Engine:
    """A cache of the journal, by thread, with one queue for entries and timers.

    A timer fires before any entry of its own second or later, so a snapshot holds exactly what
    was known before its time, however the entries were batched.
    """

    def __init__(self, forecast: Callable[[Inputs], Numbers], rules: AlertRules = SILENT) -> None:
        """`forecast` gives each row's probability of splitting the votes."""
        self._forecast, self._rules = forecast, rules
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
        self,
        thread_id: str,
        entries: Iterable[Entry],
        emit_from: Order,
        alerts: Iterable[Alert] = (),
        live: bool = False,
    ) -> None:
        """Rebuild a thread. Entries from `emit_from` on are queued, to be emitted when reached.

        Timers later than the last entry before it are set again, whether they have fired or not.
        Only its stored `alerts` count as raised, and not what the rebuild would find under
        today's thresholds. Replayed ones from `emit_from` on are raised anew, if they still are.
        If it is `live`, replayed ones stay as they are.
        """
        if replaced := self._threads.pop(thread_id, None):
            self._resident -= replaced.entries
        ordered = sorted(entries, key=attrgetter("order"))
        past = [entry for entry in ordered if entry.order < emit_from]
        # Within the second of `emit_from`, an alert is past if the comment that raised it is.
        tied = {entry.id for entry in past if entry.at == emit_from[0]}
        raised = [
            a
            for a in alerts
            if live or a.live or a.at < emit_from[0] or tied.intersection(a.comment_ids[-1:])
        ]
        thread = self._threads[thread_id] = Thread(
            thread_id, ThreadAlerts(self._rules, raised, live)
        )
        if any(a.kind == "fight" and a.at >= emit_from[0] for a in raised):
            thread.alerts.look_ahead(ordered)
        thread.entries = len(past)
        self._resident += len(past)
        steps: list[_Step] = []
        for entry in past:
            steps.append((thread, entry, thread.apply(entry)))
            self._set_timers(thread, entry, after=past[-1].at)
        self._judge(steps, now=FOREVER)
        self.add(ordered[len(past) :])

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            thread = self._threads[entry.thread_id]
            self._threads.move_to_end(thread.id)
            thread.entries += 1
            thread.scheduled += 1
            self._resident += 1
            heappush(self._queue, (*entry.order, next(self._ticket), thread, entry))

    def run(self, until: int, live: bool = False) -> Iterator[Output]:
        """Everything queued up to and including `until`, in parts of bounded size.

        If `live`, entries that are stale by then raise no alert.
        """
        queue, threads = self._queue, self._threads
        steps: list[_Step] = []
        changed, now = {}, until if live else 0
        while queue and queue[0][0] <= until:
            work = heappop(queue)
            thread: Thread = work[-2]
            if threads.get(thread.id) is not thread:
                continue  # it has been loaded again since
            thread.scheduled -= 1
            if work[1] == _TIMER:
                steps.append((thread, None, thread.snapshot(*work[-1])))
            else:
                steps.append((thread, entry := work[-1], thread.apply(entry)))
                self._set_timers(thread, entry, after=entry.at)
                changed[thread.id] = thread
            if len(steps) >= OUTPUT_SNAPSHOTS:
                yield self._judge(steps, now)
                steps = []
        output = self._judge(steps, now)
        output.threads = summarise([t for t in changed.values() if t.applied == t.entries])
        self._evict()
        yield output

    def _judge(self, steps: list[_Step], now: int) -> Output:
        """A second pass in the same order, so that all its arrivals are forecast in one call."""
        output, arrivals = Output(), [snapshot for _, e, snapshot in steps if e and snapshot]
        forecasts = iter(self._forecast(input_matrix(arrivals)).tolist() if arrivals else ())
        for thread, entry, snapshot in steps:
            if entry:
                raised = thread.alerts.add(entry, next(forecasts) if snapshot else None, now)
                output.alerts += map(thread.stamped, raised.alerts)
                if raised.update:
                    output.fight_updates.append(thread.stamped(raised.update))
                if not snapshot or entry.backfilled_at:
                    continue
                snapshot.may_alert = raised.may_alert
            if snapshot:
                snapshot.heat = thread.alerts.heat.value
                output.snapshots.append(snapshot)
        return output

    def _set_timers(self, thread: Thread, entry: Entry, after: int) -> None:
        if entry.kind != Kind.COMMENT or entry.revision:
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
