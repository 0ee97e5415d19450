"""The commit order. No other module knows it."""

import logging
from collections import Counter
from collections.abc import Callable, Container, Iterable
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.ingest.baselines import BaselineEnricher
from hackles.agents.ingest.edits import EditHandler
from hackles.agents.ingest.held import HeldSnapshots
from hackles.agents.ingest.progress import ProgressMeter
from hackles.agents.ingest.restamping import Restamper
from hackles.agents.ingest.results import Announce, ResultWriter
from hackles.agents.ingest.store import CanonicalNames
from hackles.agents.ingest.tombstones import TombstoneFilter
from hackles.agents.ingest.updates import UpdateHandler
from hackles.agents.learning.forecaster import Forecaster
from hackles.agents.retention.store import Erasures
from hackles.formatting import counted, duration
from hackles.models.forecast.text_features import Reading, TextReader
from hackles.schemas.communities import Describe
from hackles.schemas.events import Batch, Event, Order, count_kinds
from hackles.schemas.records import Checkpoint, Entry, identity
from hackles.storage.database import parts
from hackles.storage.journal import Store
from hackles.threads.engine import FOREVER, Engine
from hackles.threads.thread import START

log = logging.getLogger(__name__)
CLOCK_ERROR_SECONDS = 60
RESTAMPED_AT_ONCE = 500  # threads
_version = attrgetter("thread_id", "kind", "id", "revision")


class _Admitted(NamedTuple):
    batch: Batch
    events: list[Event]
    repeats: list[Event]
    reading: Callable[[], Reading]


class Shard:
    """Takes batches for a set of threads that no other shard writes to at the same time.

    A `shared` shard is a Kafka partition's. Its subreddits have other shards, and an owner that
    has lost it may write for a while yet.

    After an exception from any method, drop the shard: a new one recovers from the store.
    """

    def __init__(
        self,
        store: Store,
        reader: TextReader,
        forecaster: Forecaster,
        checkpoint: Checkpoint,
        thresholds: AlertThresholds,
        handler: UpdateHandler,
        text_seconds: int,
        announce: Announce,
        describe: Describe,
        shared: bool = False,
    ) -> None:
        self.checkpoint, self._shared = checkpoint, shared
        self._progress = ProgressMeter(store)
        self.counts: Counter[str] = Counter()
        self._store, self._reader = store, reader
        self._results = ResultWriter(
            store, forecaster, thresholds.policies, announce, checkpoint.live, shared
        )
        self._enricher = BaselineEnricher(store, reader.scorer, shared)
        self._engine = Engine(forecaster.starter_probabilities, thresholds.rules(describe))
        self._names = CanonicalNames(store.client, store.clock)
        self._thresholds, self._handler = thresholds, handler
        self._erasures = Erasures(store.client, store.clock, store.folder)
        self._tombstones = TombstoneFilter(self._erasures)
        self._text_seconds = text_seconds if checkpoint.live else 0
        self._edits = EditHandler(
            store, reader, self._enricher, self._tombstones, handler, text_seconds
        )
        self._held = HeldSnapshots(checkpoint.held_from and checkpoint.held_from - 1)
        thresholds.refresh()
        if checkpoint.batch:
            self._recover()
        else:
            self._save()  # so that a crash in the first batch is found too

    def process(self, batch: Batch) -> None:
        """When this returns, the source may acknowledge the batch."""
        self._commit(self._admit(batch, ()))

    def process_all(self, batches: Iterable[Batch]) -> None:
        """As `process` for each, but a batch is scored while the one before it is stored."""
        scoring: _Admitted | None = None
        for batch in batches:
            scored, scoring = scoring, self._admit(batch, scoring.events if scoring else ())
            if scored:
                self._commit(scored)
        if scoring:
            self._commit(scoring)

    def holds(self, thread_ids: Iterable[str]) -> bool:
        return any(map(self._engine.holds, thread_ids))

    def finish(self) -> None:
        """The input has ended: fire the remaining timers. More input replaces what they emit."""
        self._emit(FOREVER)
        if self._shared:  # the last of a replay's partitions to end restamps for them all
            self._save(finished=True)
            running = [c.cursor for c in self._store.checkpoints()]
            if self.checkpoint.cursor in (*running, *dict(self._store.half_begun())):
                return
            self._save(finished=False)
        self._restamp()
        self._save(finished=True)

    def _recover(self) -> None:
        """Queues again what was not emitted by the checkpoint, and the timers after its clock."""
        settled = min(self.checkpoint.clock, (self.checkpoint.held_from or FOREVER) - 1)
        unsettled = self._store.unsettled(replace(self.checkpoint, clock=settled))
        self._load({thread_id: (at, 0, 0, "") for thread_id, at in unsettled.items()})

    def _follow_clock_back(self, tick: int) -> None:
        """A clock that was ahead has been corrected. Until then, nothing would count as new."""
        ahead = self.checkpoint.clock - max(tick, self._store.clock.now())
        if self.checkpoint.live and tick and ahead > CLOCK_ERROR_SECONDS:
            log.warning("The clock has gone back by %s; following it", duration(ahead))
            self._erasures.expire_by(tick + self._text_seconds)
            self._held = HeldSnapshots(0)
            self._save(clock=tick, held_from=0)
            self._recover()

    def _restamp(self) -> None:
        """Derives heat and alerts anew wherever the order of the input has changed a baseline."""
        restamper = Restamper(self._store, self._reader.scorer, self.checkpoint)
        if stale := restamper.stale_threads():
            log.info("Earlier comments have come since: redoing %s", counted(len(stale), "thread"))
        for part in parts(stale, most=RESTAMPED_AT_ONCE):
            self._results.withdraw_alerts(part)
            entries = restamper.restamped(e for _, own in self._store.entries(part) for e in own)
            self._store.add_entries(entries, self.checkpoint.shard, self.checkpoint.batch + 1)
            self._load(dict.fromkeys(part, START))
            self._emit(FOREVER, forecasts=False)
            self._save()

    def _admit(self, batch: Batch, uncommitted: Iterable[Event]) -> _Admitted:
        # 1. Set bad records and labels aside, and drop events already seen.
        self._store.require_room()
        self._names.apply([*batch.events, *batch.labels])
        feed = self.checkpoint.shard if self.checkpoint.live else ""
        self._store.add_dead_letters(batch.dead_letters, feed)
        self._store.add_labels(self._tombstones.labels(batch.labels))
        seen = self._store.known(batch.events)
        seen.update(map(identity, uncommitted))
        events: list[Event] = []
        repeats: list[Event] = []
        for event in batch.events:
            (repeats if identity(event) in seen else events).append(event)
            seen.add(identity(event))
        self.counts["dead letters"] += len(batch.dead_letters)
        self.counts["repeats"] += len(repeats)
        # 2. Score emotions, and read text features.
        return _Admitted(
            batch, events, repeats, self._reader.start([event.words for event in events])
        )

    def _commit(self, admitted: _Admitted) -> None:
        batch, scored, repeats, read = admitted
        self._follow_clock_back(batch.tick)
        if batch.tick:
            self._held.follow(batch.watermarks)
        reading = read()
        passed = self._tombstones.events(scored)  # as late as can be: scoring takes time
        events = [event for event in passed if event]
        self.counts["forgotten"] += len(scored) - len(events)
        rows = [row for row, event in enumerate(passed) if event]
        entries = self._enricher.enrich(events, Reading._make(part[rows] for part in reading))
        self._queue(entries, repeats)
        # 3. Texts, then the journal, then updates. An event in the journal counts as seen.
        own = (
            []
            if self.checkpoint.live
            else self._tombstones.unerased(self._store.expiring_texts(repeats))
        )
        self._store.add_texts(events + own, self._text_seconds)
        self._store.add_entries(entries, self.checkpoint.shard, self.checkpoint.batch + 1)
        self._handler.file(batch.updates, self.checkpoint.live, arrived=events + repeats)
        # 4 and 5. Run the engine, and store what it derives.
        clock = max(batch.tick, self.checkpoint.clock)
        self._emit(clock)
        self._store.add_gaps(batch.gaps + self._progress.add(events, clock, self.checkpoint.live))
        self._store.add_statuses(batch.statuses)
        # 6. Edits, which are among the repeats, take steps 2 to 5 in their turn.
        if self.checkpoint.live and (edits := self._edits.file(repeats, self.checkpoint, clock)):
            self._queue(edits, [])
            self._emit(clock)
        # 7. The checkpoint.
        cursor = batch.cursor or self.checkpoint.cursor
        self._save(clock=clock, cursor=cursor, held_from=self._held.earliest())
        self.counts += count_kinds(events)

    def _queue(self, entries: list[Entry], repeats: list[Event]) -> None:
        earliest: dict[str, Order] = {}
        for entry in entries:
            order = entry.order
            earliest[entry.thread_id] = min(order, earliest.get(entry.thread_id, order))
        stale = {
            t: order
            for t, order in earliest.items()
            if not self._engine.follows(t, order) or self._held.is_outdated(t, order[0])
        }
        for thread_id in filter(self._has, self._tombstones.threads_changed()):
            after = self._held.drop(thread_id, self.checkpoint.clock + 1), 0, 0, ""
            stale[thread_id] = min(after, earliest.get(thread_id, after))
        # The partition's last owner may have stored these without telling, and may still be at it.
        for event in repeats if self._shared else ():
            at = max(event.at, self.checkpoint.clock) if event.backfilled_at else event.at
            order, thread_id = (at, 0, 0, ""), event.thread_id
            stale[thread_id] = earliest[thread_id] = min(order, earliest.get(thread_id, order))
        self._load(stale, without=set(map(_version, entries)))
        self._engine.add(entries)

    def _has(self, thread_id: str) -> bool:
        return self._engine.holds(thread_id) or self._held.is_outdated(thread_id, 0)

    def _load(self, emit_from: dict[str, Order], without: Container[object] = ()) -> None:
        stored = dict(self._store.entries(emit_from))
        alerts = self._store.alerts([thread_id for thread_id in stored if stored[thread_id]])
        for thread_id, entries in stored.items():
            others = [entry for entry in entries if _version(entry) not in without]
            self._engine.load(
                thread_id, others, emit_from[thread_id], alerts[thread_id], self.checkpoint.live
            )

    def _emit(self, until: int, forecasts: bool = True) -> None:
        live = self.checkpoint.live
        self._thresholds.refresh()
        for output in self._engine.run(until, live):
            if snapshots := self._held.sift(output.snapshots):
                self._results.add_snapshots(snapshots, forecasts)
            self._store.add_summaries(output.threads)
            if output.alerts:
                self.counts["alerts"] += self._results.raise_alerts(output.alerts)
            self._store.add_fight_updates(output.fight_updates)
        if snapshots := self._held.release(until):
            self._results.add_snapshots(snapshots, forecasts)

    def _save(self, **changes: object) -> None:
        self.checkpoint = replace(self.checkpoint, batch=self.checkpoint.batch + 1, **changes)
        self._store.add_checkpoint(self.checkpoint)
        self._progress.note(self.checkpoint)
